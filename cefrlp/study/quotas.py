"""Quotas of level and part of speech, and which of them to fill next."""

import math
from collections import Counter
from collections.abc import Mapping
from itertools import product
from typing import Literal, TypeVar

from cefrlp.records import Level, Pos

Kind = Pos | Literal["phrasal verb"]
Cell = tuple[Level, Kind]
PHRASAL: Kind = "phrasal verb"
_LEEWAY = 0.3
K = TypeVar("K", bound=str)


def apportion(total: int, shares: Mapping[K, float]) -> dict[K, int]:
    """Whole numbers in these proportions that add up to `total`, by largest remainder."""
    whole = sum(shares.values())
    exact = {key: total * (share / whole) for key, share in sorted(shares.items()) if share}
    counts = {key: int(value) for key, value in exact.items()}
    for key in sorted(exact, key=lambda k: counts[k] - exact[k])[: total - sum(counts.values())]:
        counts[key] += 1
    return counts


class Quotas:
    """A cell that has run dry is taken from `cells`, and the others make it up."""

    def __init__(
        self, total: int, levels: Mapping[Level, float], pos: Mapping[Pos, float], phrasal: float
    ) -> None:
        verbs = pos.get(Pos.VERB, 0)
        kinds: dict[Kind, float] = {part: share for part, share in pos.items()}  # noqa: C416
        kinds |= {Pos.VERB: verbs * (1 - phrasal), PHRASAL: verbs * phrasal}
        by_level, by_kind = apportion(total, levels), apportion(total, kinds)
        self.cells: list[Cell] = list(product(by_level, by_kind))
        self._quotas: dict[str, int] = dict([*by_level.items(), *by_kind.items()])
        scale = total / sum(levels.values()) / sum(kinds.values())
        self._due = {
            (level, kind): levels[level] * kinds[kind] * scale for level, kind in self.cells
        }
        self._taken = Counter[Cell | str]()

    def most_behind(self) -> Cell:
        def progress(cell: Cell) -> tuple[int, float, float]:
            full = sum(self._taken[part] >= self._quotas[part] for part in cell)
            level = (self._taken[cell[0]] + 0.5) / (self._quotas[cell[0]] or 0.5)
            return full, level, (self._taken[cell] + 0.5) / self._due[cell]

        return min(self.cells, key=progress)

    def room(self, cell: Cell, share: float) -> int:
        """How many a cell may take out of turn, while `share` of the targets are drawn so.

        It may pass its due by one. Some of each quota is left, for the cells that have few words.
        """
        if cell not in self._due:
            return 0
        own = math.ceil(self._due[cell]) + 1 - self._taken[cell]
        allowed = min(1, share + _LEEWAY)
        return min(own, *(round(self._quotas[p] * allowed) - self._taken[p] for p in cell))

    def count(self, cell: Cell, change: int) -> None:
        self._taken.update(dict.fromkeys([cell, *cell], change))
