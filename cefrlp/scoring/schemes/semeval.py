"""`best` and `oot` (out of ten) of SemEval-2007 Task 10 (McCarthy and Navigli, 2007).

These are the task's recalls: a target without an answer earns nothing. Unlike the task's scorer,
we give no second credit for an answer that is repeated.
"""

from collections import defaultdict
from collections.abc import Sequence

from cefrlp.records import Target

from .base import Scheme, Tally


def _spelled(word: str) -> str:
    return " ".join(word.replace("-", " ").split())


def tally(target: Target, answers: Sequence[str], *, guesses: int | None = 1) -> Tally:
    """`best` shares its credit among the first `guesses` answers."""
    gold: dict[str, float] = defaultdict(float)
    for candidate in target.candidates:
        # `pn` marks a proper name, and the task's scorer does not read a word of one letter.
        if candidate.weight and candidate.word != "pn" and len(candidate.word) > 1:
            gold[_spelled(candidate.word)] += candidate.weight
    if (total := sum(gold.values())) < 2:
        return {}
    modes = [word for word, count in gold.items() if count == max(gold.values())]
    has_mode = len(modes) == 1
    answers = list(dict.fromkeys(map(_spelled, answers)))
    best, ten = answers[:guesses], answers[:10]
    return {
        "best": (sum(gold[word] for word in best) / total / max(1, len(best)), 1),
        "best_mode": (has_mode and modes == best[:1], has_mode),
        "oot": (sum(gold[word] for word in ten) / total, 1),
        "oot_mode": (has_mode and modes[0] in ten, has_mode),
    }


def tally_of_task(task: str, target: Target, answers: Sequence[str]) -> Tally:
    """A submission is for one task, and all of its answers are guesses."""
    found = tally(target, answers, guesses=None)
    return {name: pair for name, pair in found.items() if name.startswith(task)}


SCHEME = Scheme(
    protocol="SemEval-2007",
    tally=tally,
    headline=("best", "best_mode", "oot", "oot_mode"),
    meaning="The share of the annotators' responses that the first answer matches (best), or the "
    "first ten (oot). A mode measure asks for the one commonest response.",
    lemmas=True,
)
