"""Filling quotas by level and part of speech."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import TypeVar

from cefrlp.records import Level, Pos, Target

K = TypeVar("K", Level, Pos)


def apportion(total: int, shares: Mapping[K, float]) -> dict[K, int]:
    """Whole numbers in these proportions that add up to `total`, by largest remainder."""
    whole = sum(shares.values())
    exact = {key: total * (share / whole) for key, share in sorted(shares.items()) if share}
    counts = {key: int(value) for key, value in exact.items()}
    for key in sorted(exact, key=lambda k: counts[k] - exact[k])[: total - sum(counts.values())]:
        counts[key] += 1
    return counts


def fill(
    total: int,
    level_shares: Mapping[Level, float],
    pos_shares: Mapping[Pos, float],
    take: Callable[[tuple[Level, Pos]], Target | None],
) -> Iterator[Target]:
    """Up to `total` targets, each from the level and part of speech that are most behind.

    Where the books cannot fill a quota, the others that have a share make up the number.
    """
    level_quota, pos_quota = apportion(total, level_shares), apportion(total, pos_shares)
    cells = list(product(level_quota, pos_quota))
    taken = Counter[object]()

    def progress(cell: tuple[Level, Pos]) -> tuple[int, float]:
        level, pos = cell
        full = (taken[level] >= level_quota[level]) + (taken[pos] >= pos_quota[pos])
        return full, (taken[cell] + 0.5) / level_shares[level] / pos_shares[pos]

    while cells and total:
        cell = min(cells, key=progress)
        if target := take(cell):
            taken.update([cell, *cell])
            total -= 1
            yield target
        else:
            cells.remove(cell)
