"""F within ten on ProLex (Zhang, Chen and Yu, 2024), whose paper says soft and hard."""

from collections.abc import Sequence

from cefrlp.records import Target

from .base import Scheme, Tally, distinct, f_at_10


def tally(target: Target, answers: Sequence[str]) -> Tally:
    weights = {candidate.word.lower(): candidate.weight or 0 for candidate in target.candidates}
    strict = distinct([answer.lower() for answer in answers], but=target.word.lower())
    lists = {"strict": strict, "lenient": [word for word in strict if word in weights]}
    return {
        f"{mode}_{kind}_f@10": f_at_10(words, [w for w in weights if weights[w] >= least])
        for mode, words in lists.items()
        for kind, least in (("p", 2), ("a", 1))
    }


SCHEME = Scheme(
    protocol="words in lower case, pooled",
    tally=tally,
    headline=("strict_p_f@10", "strict_a_f@10", "lenient_p_f@10", "lenient_a_f@10"),
    meaning="F within 10 answers, against substitutes that are acceptable (a), or also no easier "
    "than the target (p). Lenient first drops answers that nobody judged.",
    lemmas=False,
)
