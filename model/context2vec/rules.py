"""Equation 1 of Ashihara et al. (2019), and the rules that choose a dependency-word for it.

With K dependency-words and C candidates, `target` is [K, D], `candidates` is [K, C, D] and
`context` is [D]. Ties go to the earlier dependency-word: the head, then dependents left to right.
"""

from enum import StrEnum

from torch import Tensor
from torch.nn.functional import normalize


class Rule(StrEnum):
    MAXC = "maxc"  # the dependency-word that gives the candidate its highest score
    TAR = "tar"  # the one under which the target fits the context best
    CAN = "can"  # the one under which the candidate fits the context best


def cosine(one: Tensor, other: Tensor) -> Tensor:
    return (normalize(one, dim=-1) * normalize(other, dim=-1)).sum(-1)


def equation_1(target: Tensor, candidates: Tensor, context: Tensor) -> Tensor:
    """(cos(target, candidate) + 1) (cos(candidate, context) + 1), as [K, C]."""
    return (cosine(target[:, None], candidates) + 1) * (cosine(candidates, context) + 1)


def select(rule: Rule, target: Tensor, candidates: Tensor, context: Tensor) -> Tensor:
    """The dependency-word chosen for each candidate, as indices [C]."""
    match rule:
        case Rule.MAXC:
            return equation_1(target, candidates, context).argmax(0)
        case Rule.TAR:
            return cosine(target, context).argmax().expand(candidates.shape[1])
        case Rule.CAN:
            return cosine(candidates, context).argmax(0)
