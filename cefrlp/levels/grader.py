"""CEFR levels by lemma and part of speech, each with its source: people's lists come first."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from cefrlp.english.lemmas import dictionary_form
from cefrlp.english.spelling import both_spellings
from cefrlp.errors import CefrlpError, InputError
from cefrlp.language import language
from cefrlp.levels import estimator
from cefrlp.levels.lists import (
    LISTS,
    PublishedLists,
    load_published,
    published_if_at_hand,
    read_levels,
)
from cefrlp.levels.lists import Grade as Grade
from cefrlp.records import Level, LevelSource, Pos, Target, UsedResource
from cefrlp.resources import fetch
from cefrlp.resources.download import checksum
from cefrlp.resources.word_lists import narrow, own_file, published
from cefrlp.settings import Settings

DEFAULT = "cefr-j+estimates"
_THEN_ESTIMATES = "+estimates"


class Levels:
    """The CEFR-J and Octanove lists, and estimates for what they lack."""

    def __init__(self) -> None:
        self._grades: dict[tuple[str, Pos], Grade | None] = {}

    @property
    def origins(self) -> tuple[UsedResource, ...]:
        fitted = checksum(estimator.WEIGHTS)
        credit = "cefrlp, fitted on the CEFR-J and Octanove lists"
        own = UsedResource("levels (estimated)", "level estimator", fitted, "CC BY-SA 4.0", credit)
        return (*self._list_origins(), own)

    def grade(self, word: str, pos: Pos) -> Grade | None:
        """The level of a lemma or a phrase, and who gave it."""
        if (word, pos) not in self._grades:
            self._grades[word, pos] = self._grade(_plain(word), Pos(pos))
        return self._grades[word, pos]

    def level(self, word: str, pos: Pos) -> Level | None:
        grade = self.grade(word, pos)
        return grade.level if grade else None

    def grade_own(self, word: str, pos: Pos) -> Grade | None:
        """For a word that the curator chose, which may be inflected."""
        return self._listed(_plain(word), pos) or self.grade(dictionary_form(word, pos), pos)

    def graded(self, target: Target) -> Target:
        """The target, with a level for itself and each candidate that lacks one, if there is."""

        def found(word: str) -> dict[str, Any]:
            grade = self.grade_own(word, target.pos)
            return {"level": grade.level, "level_source": grade.source} if grade else {}

        offered = tuple(c if c.level else replace(c, **found(c.word)) for c in target.candidates)
        return replace(target, candidates=offered, **({} if target.level else found(target.lemma)))

    @cached_property
    def _lists(self) -> PublishedLists | None:
        return published_if_at_hand()

    def _list_origins(self) -> tuple[UsedResource, ...]:
        return tuple(published("levels", source.value) for source in LISTS if self._lists)

    def _grade(self, word: str, pos: Pos) -> Grade | None:
        return self._listed(word, pos) or self._estimated(word, pos)

    def _listed(self, word: str, pos: Pos) -> Grade | None:
        if not self._lists:
            return None
        for written in (word, word.replace("-", " "), word.replace(" ", "-")):
            listed = (self._lists.grade(each, pos) for each in both_spellings(written, pos))
            if grade := min(filter(None, listed), default=None):
                return grade
        return None

    def _estimated(self, word: str, pos: Pos) -> Grade | None:
        if not any(map(str.isalpha, word)):
            return None
        relatives = self._lists.relatives if self._lists else None
        commoner = both_spellings(word, pos)[0]
        return Grade(estimator.estimate(commoner, pos, relatives), LevelSource.ESTIMATE)


class ListedLevels(Levels):
    """The CEFR-J and Octanove lists alone."""

    @property
    def origins(self) -> tuple[UsedResource, ...]:
        return self._list_origins()

    @cached_property
    def _lists(self) -> PublishedLists:
        return load_published()

    def _grade(self, word: str, pos: Pos) -> Grade | None:
        return self._listed(word, pos)


class EstimatedLevels(Levels):
    """Estimates alone, which need no download."""

    _lists = None


class NoLevels(Levels):
    """For a language that has no lists."""

    @property
    def origins(self) -> tuple[UsedResource, ...]:
        return ()

    def grade_own(self, word: str, pos: Pos) -> Grade | None:
        return None

    def _grade(self, word: str, pos: Pos) -> Grade | None:
        return None


class OwnLevels(Levels):
    """A curator's table, and `then` other levels for what it lacks."""

    def __init__(self, path: Path, code: str, then: Levels) -> None:
        super().__init__()
        self._path, self._language, self._then = path, language(code), then
        self._own = read_levels(path, code)

    @property
    def origins(self) -> tuple[UsedResource, ...]:
        return (own_file("levels", self._path), *self._then.origins)

    def grade_own(self, word: str, pos: Pos) -> Grade | None:
        own = self._listed(word, pos) or self._listed(self._language.lemma(word, pos), pos)
        return own or self._then.grade_own(word, pos)

    def _grade(self, word: str, pos: Pos) -> Grade | None:
        return self._listed(word, pos) or self._then.grade(word, pos)

    def _listed(self, word: str, pos: Pos) -> Grade | None:
        """A word with no part of speech takes the lowest of its levels."""
        word = _plain(narrow(word))
        for written in (word, *(both_spellings(word, pos) if self._language.code == "en" else ())):
            listed = (self._own.get((written, part)) for part in ([pos] if pos else Pos))
            if level := min(filter(None, listed), default=self._own.get((written, None))):
                return Grade(level, LevelSource.OWN)
        return None


def load_levels(name: str = DEFAULT, folder: Path = Path(), code: str = "en") -> Levels:
    """The levels that the setting `candidates.levels` names, for the language with this code."""
    usual: type[Levels] = resolve_name(language(code).levels)
    named = {DEFAULT: usual, "cefr-j": ListedLevels, "estimates": EstimatedLevels}
    if name in named:
        return named[name]() if code == "en" else usual()
    path = folder / name.removesuffix(_THEN_ESTIMATES)
    if not path.exists():
        choices = ", ".join(f'"{choice}"' for choice in named)
        raise InputError(path, f"there is no such file; levels are {choices} or a path.")
    return OwnLevels(path, code, usual() if name.endswith(_THEN_ESTIMATES) else NoLevels())


def study_levels(settings: Settings, folder: Path) -> Levels:
    """A project's levels, whole."""
    require_lists(settings.candidates.levels, settings.language)
    return load_levels(settings.candidates.levels, folder, settings.language)


def require_lists(name: str, code: str) -> None:
    """A study is graded by estimates alone only where the curator chose that."""
    try:
        for source in LISTS if code == "en" and name.endswith(_THEN_ESTIMATES) else ():
            fetch(source.value)
    except CefrlpError as error:
        raise CefrlpError(
            f"{error}\nWithout the level lists every level would be an estimate, so nothing was "
            'done. To go on so, set candidates.levels = "estimates" in cefrlp.toml. Once '
            "the lists can be had, set it back and run: cefrlp recut"
        ) from None


def _plain(word: str) -> str:
    return " ".join(word.lower().replace("’", "'").split())
