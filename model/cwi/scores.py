"""The tasks' measures, and thresholds chosen for them.

SemEval-2016 ranks by G, CWI 2018 by macro F1, and CompLex by Pearson's correlation.
G is the harmonic mean of accuracy and recall, as F is of precision and recall. Gold may be the
share of annotators who found each word complex: the counts are then those over all their labels.
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Measure = Literal["g_score", "f_score", "macro_f1"]
Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Scores:
    """From 0 to 1. As in the task's scorer, a share of nothing counts as 0."""

    accuracy: float
    recall: float
    precision: float
    f_score: float
    g_score: float
    macro_f1: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Correlations:
    """`None` where either side is constant."""

    pearson: float | None
    spearman: float | None


def score(gold: ArrayLike, marked: ArrayLike) -> Scores:
    shares, marks = np.asarray(gold, dtype=float), np.asarray(marked, dtype=bool)
    measures = _measures(shares, shares[marks].sum(), marks.sum())
    return Scores(**{name: float(value) for name, value in measures.items()})


def best_threshold(
    gold: ArrayLike, values: ArrayLike, measure: Measure = "g_score", *, tolerance: float = 0
) -> float:
    """The threshold for which `values >= threshold` scores best.

    With a `tolerance`, the middle one of all that come that near the best, since the very top of
    a flat curve is placed by noise.
    """
    shares = np.asarray(gold, dtype=float)
    negated, groups = np.unique(-np.asarray(values, dtype=float), return_inverse=True)
    hits, marked = np.bincount(groups, shares).cumsum(), np.bincount(groups).cumsum()
    curve = _measures(shares, hits, marked)[measure]
    near = np.flatnonzero(curve >= curve.max() - tolerance)
    return float(-negated[near[len(near) // 2]])


def auc(gold: ArrayLike, values: ArrayLike) -> float | None:
    """The chance that a complex word has a higher value than a simple one, with a tie as half."""
    shares = np.asarray(gold, dtype=float)
    groups = np.unique(np.asarray(values), return_inverse=True)[1]
    hard, easy = np.bincount(groups, shares), np.bincount(groups, 1 - shares)
    pairs = hard.sum() * easy.sum()
    return float(hard @ (easy.cumsum() - easy / 2) / pairs) if pairs else None


def correlations(gold: ArrayLike, values: ArrayLike) -> Correlations:
    from scipy.stats import pearsonr, spearmanr

    if not (np.ptp(gold) and np.ptp(values)):
        return Correlations(pearson=None, spearman=None)
    pearson, spearman = (float(test(gold, values).statistic) for test in (pearsonr, spearmanr))
    return Correlations(pearson=pearson, spearman=spearman)


def _measures(shares: Floats, hits: Any, marked: Any) -> dict[str, Floats]:
    complex_words = shares.sum()
    wrong = marked + complex_words - 2 * hits
    accuracy, passed = 1 - _ratio(wrong, len(shares)), len(shares) - hits - wrong
    recall, precision = _ratio(hits, complex_words), _ratio(hits, marked)
    return {
        "accuracy": accuracy,
        "recall": recall,
        "precision": precision,
        "f_score": _ratio(2 * precision * recall, precision + recall),
        "g_score": _ratio(2 * accuracy * recall, accuracy + recall),
        "macro_f1": _ratio(hits, 2 * hits + wrong) + _ratio(passed, 2 * passed + wrong),
    }


def _ratio(part: Any, whole: Any) -> Floats:
    return np.asarray(part / np.where(whole > 0, whole, np.inf))
