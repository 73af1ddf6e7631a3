"""What must be said beside a figure: who gave the labels, and whether a ranker has seen them."""

import re
from collections.abc import Iterable, Sequence

from cefrlp.records import AnnotatorKind

from .results import Reference, Result

# For each published dataset, the others that share targets with it.
_OVERLAPS = {
    "ls-se": ("ls-se-trial", "ls-se-test"),
    "ls-se-trial": ("ls-se",),
    "ls-se-test": ("ls-se",),
    "ls-cic": ("ls-cic-dev", "ls-cic-test", "swords-dev", "swords-test"),
    "ls-cic-dev": ("ls-cic",),
    "ls-cic-test": ("ls-cic", "swords-dev"),
    "swords-dev": ("ls-cic", "ls-cic-test"),
    "swords-test": ("ls-cic",),
}


def annotator_caveats(dataset: str, kinds: Sequence[AnnotatorKind]) -> list[str]:
    words = {AnnotatorKind.MODEL: "models", AnnotatorKind.SIMULATED: "simulated"}
    if not (others := [word for kind, word in words.items() if kind in kinds]):
        return []
    share = "Some of the" if AnnotatorKind.PERSON in kinds else "The"
    return [
        f"{share} annotators of {dataset} are {' or '.join(others)}: "
        "its figures do not measure people's judgments."
    ]


def caveats(reference: Reference, results: Iterable[Result]) -> list[str]:
    """The caveats of one dataset."""
    dataset = reference.dataset
    found = annotator_caveats(dataset, reference.annotator_kinds)
    shared = {dataset, *_OVERLAPS.get(dataset, ())}
    for result in results:
        fitted = re.sub(r"[ _](trial|dev|test)\b", r"-\1", (result.fitted_on or "").lower())
        seen = sorted(shared.intersection(re.findall(r"[\w-]+", fitted)))
        if seen and result.dataset == dataset:
            found.append(
                f"{result.label} was fitted on {seen[0]}, so its figure on {dataset} "
                "is not a test result."
            )
    return found
