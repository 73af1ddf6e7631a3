"""Scoring on some of each target's candidates, such as those that a learner could use."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property

from cefrlp.records import Candidate, Level, Target
from cefrlp.scoring.gap import Rows

# The candidates that are scored, each with the places of the target's own that it stands for.
Choice = Callable[[Target], list[tuple[Candidate, tuple[int, ...]]]]


@cache
def _alone(place: int) -> tuple[int]:
    """Shared, since a large dataset needs millions."""
    return (place,)


def by_level(max_level: Level | None = None, *, simpler: bool = False) -> Choice:
    """Candidates at or under `max_level`, and with `simpler` under the target's own level."""

    def choose(target: Target) -> list[tuple[Candidate, tuple[int, ...]]]:
        return [
            (c, _alone(place))
            for place, c in enumerate(target.candidates)
            if c.level
            and (not max_level or c.level <= max_level)
            and (not simpler or (target.level and c.level < target.level))
        ]

    return choose


LEVEL_CHOICES = {level.value: by_level(level) for level in Level if level < Level.C2} | {
    "simpler": by_level(simpler=True)
}


class Subset:
    """The targets that leave something to rank: `least` chosen candidates, and one with weight."""

    def __init__(self, targets: Sequence[Target], choose: Choice, least: int = 2) -> None:
        self._whole, self._choose = targets, choose
        self.numbers: list[int] = []
        self.weights: list[list[float]] = []
        self._places: list[list[tuple[int, ...]]] = []
        for number, target in enumerate(targets):
            chosen = choose(target)
            weights = [candidate.weight or 0.0 for candidate, _ in chosen]
            if len(weights) >= least and any(weights):
                self.numbers.append(number)
                self.weights.append(weights)
                self._places.append([places for _, places in chosen])

    @cached_property
    def targets(self) -> list[Target]:
        kept = (self._whole[number] for number in self.numbers)
        return [replace(t, candidates=tuple(c for c, _ in self._choose(t))) for t in kept]

    def scores(self, rows: Rows) -> Rows:
        """From the scores of all candidates. One that stands for several takes their highest."""
        return [
            [max(map(rows[number].__getitem__, places)) for places in own]
            for number, own in zip(self.numbers, self._places, strict=True)
        ]
