"""CEFR levels by lemma and part of speech: cefrpy's, the CEFR-J lists', or a curator's own."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Protocol

from cefrlp.errors import InputError
from cefrlp.files.tables import read_table
from cefrlp.lexicon.entries import ALIASES, Origin, is_other_pos, own_file, pos_in, word_in
from cefrlp.records import Level, Pos
from cefrlp.resources import fetch

_LEVELS = list(Level)
_TAGS = {Pos.NOUN: "NN", Pos.VERB: "VB", Pos.ADJECTIVE: "JJ", Pos.ADVERB: "RB"}


class Levels(Protocol):
    origins: tuple[Origin, ...]

    def level(self, word: str, pos: Pos) -> Level | None: ...


def load_levels(name: str = "cefrpy", folder: Path = Path()) -> Levels:
    """The levels that the setting `candidates.levels` names."""
    if name == "cefrpy":
        return EstimatedLevels()
    if name == "cefr-j":
        lists = ("cefr-j", "octanove")
        return ListedLevels([fetch(n) for n in lists], [Origin.of("levels", n) for n in lists])
    path = folder / name
    if not path.exists():
        raise InputError(path, 'there is no such file; levels are "cefrpy", "cefr-j" or a path.')
    return ListedLevels([path], [own_file("levels", path)])


class EstimatedLevels:
    """CEFR-J's levels, and cefrpy's estimates from frequency for the words that it lacks."""

    def __init__(self) -> None:
        credit = "cefrpy, from the CEFR-J Wordlist (Yukio Tono, TUFS) and word frequencies"
        self.origins: tuple[Origin, ...] = (
            Origin("levels (estimated)", "cefrpy", version("cefrpy"), "MIT", credit),
        )

    def level(self, word: str, pos: Pos) -> Level | None:
        value = estimated_level(word.lower(), pos)
        return None if value is None else _LEVELS[round(value) - 1]


@cache
def estimated_level(word: str, pos: Pos) -> float | None:
    """From 1 (A1) to 6 (C2)."""
    from cefrpy import CEFRAnalyzer

    if not (word.isascii() and word.isalpha()):
        return None
    try:
        levels: dict[str, float] = CEFRAnalyzer().get_pos_level_dict_for_word(word, True, True)
    except IndexError:  # cefrpy's search for a very long word runs off the end of its table
        return None
    return next((levels[tag] for tag in sorted(levels) if tag.startswith(_TAGS[pos])), None)


class ListedLevels:
    """Tables of word, pos and level. A row with no part of speech holds for all four.

    A word that is listed twice takes the lower level: that is when a learner first meets it.
    """

    def __init__(self, paths: list[Path], origins: list[Origin]) -> None:
        self.origins = tuple(origins)
        self._levels: dict[tuple[str, Pos | None], Level] = {}
        for path in paths:
            for key, level in _listed(path):
                self._levels[key] = min(level, self._levels.get(key, level))
        if not self._levels:
            raise InputError(paths[0], "it gives no level for a noun, verb, adjective or adverb.")

    def level(self, word: str, pos: Pos) -> Level | None:
        return self._levels.get((word.lower(), pos)) or self._levels.get((word.lower(), None))


def _listed(path: Path) -> Iterator[tuple[tuple[str, Pos | None], Level]]:
    for row in read_table(path, ["word", "level"], aliases=ALIASES):
        if is_other_pos(row):
            continue
        pos = pos_in(row)
        if row["level"].upper() not in _LEVELS:
            raise row.error(f"level is {row['level']!r}; it must be one of {', '.join(Level)}.")
        for spelling in word_in(row, "word").split("/"):
            yield (spelling.strip(), pos), Level(row["level"].upper())
