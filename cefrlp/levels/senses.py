"""The level of a word in one of its senses, which is always an estimate.

It is the lemma's level, raised by how far the sense lies above the lemma's easiest in
CEFR-Annotated WordNet (Kikuchi et al. 2025). A sense that is not there goes by its share of use.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

from cefrlp.english.senses import Sense, SenseChances, likeliest, senses_of, shares_of_use
from cefrlp.english.synsets import lemma_of_key
from cefrlp.records import Level, SenseSource, Target, UsedResource
from cefrlp.resources.fetching import fetch_if_possible
from cefrlp.resources.word_lists import published

LIKELY = 0.5  # a level rises only as far as the word is this likely to be that hard

_RESOURCE = "cefr-wordnet"
_WITHOUT = "the level of a sense goes by its share of use alone"
_LEVELS = list(Level)
# Under each of these shares a sense is one level harder. They follow the mean rises of the senses
# that CEFR-Annotated WordNet has, which are under half a level for words from B2 up.
_RARE = {Level.A1: (0.2, 0.02), Level.A2: (0.2,), Level.B1: (0.1,)}


def sense_level(level: Level | None, chances: SenseChances) -> Level | None:
    """The level, in its likeliest sense, of a word whose lemma is at `level`.

    For a sense that is certain, give `{sense: 1}`. A word with no sense keeps its level.
    """
    if level is None or not (sense := likeliest(chances)):
        return level
    rise = _rise(sense, level)
    while rise and sum(p for other, p in chances.items() if _rise(other, level) >= rise) < LIKELY:
        rise -= 1
    return _above(level, rise)


def with_sense(
    target: Target, chances: SenseChances | None = None, source: SenseSource = SenseSource.MODEL
) -> Target:
    """The target in its likeliest sense. Without `chances` that is the commonest, and marked so."""
    if chances is None:
        chances, source = shares_of_use(target.lemma, target.pos), SenseSource.COMMONEST
    sense = likeliest(chances)
    return replace(
        target,
        sense=sense.key if sense else None,
        sense_level=sense_level(target.level, chances),
        sense_confidence=round(chances[sense], 3) if sense and source != SenseSource.OWN else None,
        sense_source=source if sense or source == SenseSource.OWN else None,
    )


def with_own_sense(target: Target, sense: Sense | None) -> Target:
    """The target in the sense that a curator chose. `None` says that WordNet has none that fits."""
    return with_sense(target, {sense: 1} if sense else {}, SenseSource.OWN)


def with_level(target: Target, level: Level | None) -> Target:
    """The target with another level for its lemma, which the level of its sense follows."""
    old, in_sense = target.level, target.sense_level
    rise = _LEVELS.index(in_sense) - _LEVELS.index(old) if old and in_sense else 0
    has_one = level and (in_sense or target.sense_source)
    return replace(
        target, level=level, sense_level=_above(level, rise) if level and has_one else None
    )


def sense_origins() -> tuple[UsedResource, ...]:
    """What to record beside the levels of senses."""
    listed = [published("sense levels", _RESOURCE)] if _annotated() else []
    return published("senses", "wordnet"), *listed


def _above(level: Level, rise: int) -> Level:
    return _LEVELS[min(_LEVELS.index(level) + rise, len(_LEVELS) - 1)]


def _rise(sense: Sense, level: Level) -> int:
    annotated = _annotated()
    if sense.key not in annotated:
        return sum(sense.number > 1 and sense.share < share for share in _RARE.get(level, ()))
    others = (
        annotated.get(other.key, len(_LEVELS)) for other in senses_of(*lemma_of_key(sense.key))
    )
    return annotated[sense.key] - min(others)


def _annotated() -> dict[str, int]:
    path = fetch_if_possible(_RESOURCE, without=_WITHOUT)
    return _read(path) if path else {}


@cache
def _read(path: Path) -> dict[str, int]:
    """A sense that is listed twice takes the lower level, as a word does."""
    rows = sorted(map(str.split, path.read_text(encoding="utf-8").splitlines()), reverse=True)
    return {key: _LEVELS.index(Level(level)) for key, level in rows}
