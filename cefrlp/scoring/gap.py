"""Generalized average precision (Kishida, 2005; Thater et al., 2009), from 0 to 100.

With weights x in the order of the ranking, and y in the ideal order:

    GAP = 100 * sum(mean(x[:i]) for i where x[i] > 0) / sum(mean(y[:i]) for i where y[i] > 0)

Candidates with equal scores get the exact expectation over their orders, so the order of a file
never counts, and a constant scorer gets the random score.

>>> gap(weights=[3, 0, 1], scores=[0.9, 0.1, 0.5])
100.0
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Rows = Sequence[Sequence[float]]

_BLOCK_CELLS = 2**18  # bounds the memory, whatever the number of targets


@dataclass(frozen=True, slots=True)
class Measures:
    """A value for each target, from 0 to 100; NaN where no candidate has weight.

    Precision at k is the share of the first k candidates (or of all, if fewer) that have weight.
    """

    gap: Floats
    precision_at_1: Floats
    precision_at_3: Floats


def gap(weights: Sequence[float], scores: Sequence[float]) -> float | None:
    """One target's GAP; `None` if no candidate has weight."""
    value = float(measure([weights], [scores]).gap[0])
    return None if np.isnan(value) else value


def measure(weights: Rows, scores: Rows, *, unranked: Sequence[float] | None = None) -> Measures:
    """The measures of many targets, given a row of weights and a row of scores for each.

    `unranked` gives each target one more weight, which only the ideal ranking holds.
    """
    outside = np.zeros(len(weights)) if unranked is None else np.array(unranked, dtype=float)
    by_length = defaultdict(list)
    for number, (row, scored) in enumerate(zip(weights, scores, strict=True)):
        if len(row) != len(scored):
            raise ValueError(f"target {number} has {len(row)} weights and {len(scored)} scores")
        if len(row):
            by_length[len(row)].append(number)
    values = np.full((3, len(weights)), np.nan)
    for length, numbers in by_length.items():
        step = max(1, _BLOCK_CELLS // length)
        for first in range(0, len(numbers), step):
            block = numbers[first : first + step]
            values[:, block] = _measure_block(
                np.array([weights[number] for number in block], dtype=float),
                np.array([scores[number] for number in block], dtype=float),
                outside[block],
            )
    # Rounding removes the last bit's noise, so that a perfect ranking scores exactly 100.
    return Measures(*np.round(100 * values, 10))


def _measure_block(weights: Floats, scores: Floats, unranked: Floats) -> Floats:
    """(targets, candidates) twice, and (targets,) -> (3, targets)."""
    if np.isnan(scores).any() or not (weights >= 0).all():
        raise ValueError("a score is NaN, or a weight is NaN or negative")
    order = np.argsort(-scores, axis=1)
    x, scores = (np.take_along_axis(values, order, axis=1) for values in (weights, scores))
    rank = np.arange(1, x.shape[1] + 1)

    # Each place's tie is the run of places from `first` up to, but without, `stop`.
    differs = scores[:, 1:] != scores[:, :-1]
    opens = np.pad(differs, ((0, 0), (1, 0)), constant_values=True)
    closes = np.pad(differs, ((0, 0), (0, 1)), constant_values=True)
    first = np.maximum.accumulate(np.where(opens, rank - 1, 0), axis=1)
    stop = np.minimum.accumulate(np.where(closes, rank, rank[-1])[:, ::-1], axis=1)[:, ::-1]

    def above_and_within(values: Floats) -> tuple[Floats, Floats]:
        sums = np.pad(values.cumsum(axis=1), ((0, 0), (1, 0)))
        above = np.take_along_axis(sums, first, axis=1)
        return above, np.take_along_axis(sums, stop, axis=1) - above

    size = stop - first
    above, within = above_and_within(x)
    _, positives = above_and_within((x > 0).astype(float))
    chance = positives / size  # that this place holds a candidate with weight
    # Such a candidate counts the weight above its tie, its own, and the tied weight before it.
    before = (rank - 1 - first) * (positives - 1) / np.maximum(size - 1, 1)
    expected = ((chance * above + within / size * (1 + before)) / rank).sum(axis=1)

    y = -np.sort(-np.column_stack([weights, unranked]), axis=1)
    ideal = ((y > 0) * y.cumsum(axis=1) / np.arange(1, y.shape[1] + 1)).sum(axis=1)
    defined = np.where(ideal > 0, 1.0, np.nan)
    values = [expected / (ideal * defined), chance[:, 0], chance[:, :3].mean(axis=1)]
    return np.array([value * defined for value in values])
