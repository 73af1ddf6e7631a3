"""The task's measures (Paetzold and Specia 2016), and thresholds chosen for them.

G is the harmonic mean of accuracy and recall, as F is of precision and recall. Gold may be the
share of annotators who found each word complex: the counts are then those over all their labels.
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Measure = Literal["g", "f"]
Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Scores:
    """From 0 to 1. As in the task's scorer, a share of nothing counts as 0."""

    accuracy: float
    recall: float
    precision: float
    f_score: float
    g_score: float


def score(gold: ArrayLike, marked: ArrayLike) -> Scores:
    shares, marks = np.asarray(gold, dtype=float), np.asarray(marked, dtype=bool)
    measures = _measures(shares, shares[marks].sum(), marks.sum())
    return Scores(**{name: float(value) for name, value in measures.items()})


def best_threshold(
    gold: ArrayLike, values: ArrayLike, measure: Measure = "g", *, tolerance: float = 0
) -> float:
    """The threshold for which `values >= threshold` scores best.

    With a `tolerance`, the middle one of all that come that near the best, since the very top of
    a flat curve is placed by noise.
    """
    shares = np.asarray(gold, dtype=float)
    negated, groups = np.unique(-np.asarray(values, dtype=float), return_inverse=True)
    hits, marked = np.bincount(groups, shares).cumsum(), np.bincount(groups).cumsum()
    curve = _measures(shares, hits, marked)[f"{measure}_score"]
    near = np.flatnonzero(curve >= curve.max() - tolerance)
    return float(-negated[near[len(near) // 2]])


def _measures(shares: Floats, hits: Any, marked: Any) -> dict[str, Floats]:
    complex_words = shares.sum()
    accuracy = 1 - _ratio(marked + complex_words - 2 * hits, len(shares))
    recall, precision = _ratio(hits, complex_words), _ratio(hits, marked)
    return {
        "accuracy": accuracy,
        "recall": recall,
        "precision": precision,
        "f_score": _ratio(2 * precision * recall, precision + recall),
        "g_score": _ratio(2 * accuracy * recall, accuracy + recall),
    }


def _ratio(part: Any, whole: Any) -> Floats:
    return np.asarray(part / np.where(whole > 0, whole, np.inf))
