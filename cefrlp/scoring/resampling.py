"""Intervals and paired tests on per-target values.

Targets of one lemma share their candidates, and are not independent. So whole lemmas are
resampled: a percentile bootstrap for intervals, and approximate randomisation for tests.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cefrlp.scoring.gap import Floats

RESAMPLES = 2_000
PERMUTATIONS = 10_000
_BLOCK_CELLS = 2**16  # fits in the processor's cache

Interval = tuple[float, float]


@dataclass(frozen=True, slots=True, kw_only=True)
class PairedTest:
    """The first system's mean less the second's, its 95% interval, and the two-sided p."""

    difference: float
    ci95: Interval | None
    p: float


def interval(values: Floats, lemmas: Sequence[str], *, seed: int = 0) -> Interval | None:
    """The 95% interval of the mean, leaving NaN out. `None` with fewer than two lemmas."""
    sums, counts = _by_lemma(values, lemmas)
    if len(sums) < 2:
        return None
    random = np.random.default_rng(seed)
    both = sums + 1j * counts  # so that one look-up fetches the two
    means = []
    for rows in _blocks(RESAMPLES, len(sums)):
        totals = both.take(random.integers(len(sums), size=(rows, len(sums)))).sum(axis=1)
        means.append(totals.real / totals.imag)
    low, high = np.percentile(np.concatenate(means), [2.5, 97.5])
    return float(low), float(high)


def paired_test(
    first: Floats, second: Floats, lemmas: Sequence[str], *, seed: int = 0
) -> PairedTest:
    """Swap the two systems' values at random, lemma by lemma. A system against itself has p = 1."""
    differences = np.asarray(first, dtype=float) - np.asarray(second, dtype=float)
    sums, counts = _by_lemma(differences, lemmas)
    if not len(sums):
        raise ValueError("no target has a value from both systems")
    observed = sums.sum()
    # A swap that mirrors the observed difference must count, whatever the rounding.
    bar = abs(observed) - 1e-9 * np.abs(sums).sum()
    random = np.random.default_rng(seed)
    extreme = 0
    for rows in _blocks(PERMUTATIONS, len(sums)):
        swapped = random.integers(2, size=(rows, len(sums)), dtype=np.bool_)
        extreme += int((np.abs(observed - 2 * (swapped.astype(float) @ sums)) >= bar).sum())
    return PairedTest(
        difference=float(observed / counts.sum()),
        ci95=interval(differences, lemmas, seed=seed),
        p=(extreme + 1) / (PERMUTATIONS + 1),
    )


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction. (statsmodels has it too, at seconds an import.)"""
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [min(1.0, float(stepped[place])) for place in np.argsort(order)]


def _by_lemma(values: Floats, lemmas: Sequence[str]) -> tuple[Floats, Floats]:
    """The sum and the count of each lemma's defined values, in the lemmas' alphabetical order."""
    values = np.asarray(values, dtype=float)
    defined = ~np.isnan(values)
    _, groups = np.unique(np.asarray(lemmas, dtype=object)[defined], return_inverse=True)
    return np.bincount(groups, values[defined]).astype(float), np.bincount(groups).astype(float)


def _blocks(rows: int, columns: int) -> Iterator[int]:
    step = max(1, _BLOCK_CELLS // columns)
    return (min(step, rows - done) for done in range(0, rows, step))
