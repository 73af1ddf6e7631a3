"""The ten measures of TSAR-2022 (Saggion et al., 2022). Strings match exactly."""

from collections.abc import Sequence

from cefrlp.records import Target

from .base import Scheme, Tally, distinct, hits


def tally(target: Target, answers: Sequence[str]) -> Tally:
    gold = {c.word: c.weight or 0 for c in target.candidates if c.word != target.word}
    commonest = {word for word, count in gold.items() if count == max(gold.values())}
    answers = distinct(answers, but=target.word)
    precisions = [(w in gold) * hits(answers[:n], gold) / n for n, w in enumerate(answers[:10], 1)]
    return {
        "acc@1": (hits(answers[:1], gold), 1),
        **{f"acc@{k}@top1": (hits(answers[:k], commonest) > 0, 1) for k in (1, 2, 3)},
        **{f"map@{k}": (sum(precisions[:k]) / k, 1) for k in (3, 5, 10)},
        **{f"potential@{k}": (hits(answers[:k], gold) > 0, 1) for k in (3, 5, 10)},
    }


SCHEME = Scheme(
    protocol="TSAR-2022",
    tally=tally,
    headline=("acc@1", "map@3", "potential@3"),
    meaning="acc@1: the first answer is in the gold. acc@k@top1: one of the first k is the gold's "
    "commonest. map@k: mean average precision. potential@k: one of the first k is in the gold.",
    lemmas=False,
    scale=1,
    cut=4,
)
