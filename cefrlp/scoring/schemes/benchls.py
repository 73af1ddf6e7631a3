"""The measures of substitution generation on BenchLS (Paetzold and Specia, 2016), within ten."""

from collections.abc import Sequence

from cefrlp.records import Target

from .base import Scheme, Tally, distinct, hits


def tally(target: Target, answers: Sequence[str]) -> Tally:
    own = target.word.lower()
    gold = distinct([candidate.word.lower() for candidate in target.candidates], but=own)
    ten = distinct([answer.lower() for answer in answers], but=own)[:10]
    found = hits(ten, gold)
    return {
        "acc@1": (hits(ten[:1], gold), 1),
        "potential@10": (found > 0, 1),
        "precision@10": (found, len(ten)),
        "recall@10": (found, len(gold)),
        "f@10": (2 * found, len(ten) + len(gold)),
    }


SCHEME = Scheme(
    protocol="ten answers, pooled",
    tally=tally,
    headline=("f@10", "acc@1", "potential@10"),
    meaning="Precision, recall and F of the first ten answers, over all targets together. acc@1: "
    "the first answer is in the gold. potential@10: one of the ten is.",
    lemmas=False,
    scale=1,
)
