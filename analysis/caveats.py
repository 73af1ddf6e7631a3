"""What must be said beside a figure: who gave the labels, and whether a ranker has seen them."""

import re
from collections.abc import Iterable, Sequence

from cefrlp.datasets.registry import PUBLISHED
from cefrlp.records import AnnotatorKind

from .results import Reference, Result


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
    shared = {dataset, *(PUBLISHED[dataset].overlaps if dataset in PUBLISHED else ())}
    for result in results:
        fitted = re.sub(r"[ _](trial|dev|test)\b", r"-\1", (result.fitted_on or "").lower())
        seen = sorted(shared.intersection(re.findall(r"[\w-]+", fitted)))
        if seen and result.dataset == dataset:
            found.append(
                f"{result.label} was fitted on {seen[0]}, so its figure on {dataset} "
                "is not a test result."
            )
    return found
