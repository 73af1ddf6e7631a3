"""A simplified text, and how it is put together from a choice for each marked word."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from cefrlp.english.inflection import inflect, substitute
from cefrlp.english.lemmas import lemma_of_word
from cefrlp.english.spelling import respelled
from cefrlp.errors import CefrlpError
from cefrlp.files.atomic import atomic
from cefrlp.levels.grader import Levels
from cefrlp.levels.hard_words import Word, extents
from cefrlp.plurals import counted
from cefrlp.records import Level, LevelSource, Pos

from .page import page
from .staying import Mark, Reason
from .texts import Document, check_output_name
from .word_file import Edit, WordFile

_DENYING = frozenset({"no", "not", "never", "nothing", "little", "less", "few", "hardly"})


@dataclass(frozen=True, slots=True, kw_only=True)
class Option:
    """`word` is `lemma` in the form that the sentence needs, and `level` is of its sense there.

    `chance` is that of its being right, which the threshold is set against.
    """

    word: str
    lemma: str
    level: Level | None
    chance: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class MarkedWord:
    """`word` is `original[start:end]`, and what stands for it is `text[new_start:new_end]`.

    `level` is its lemma's, and `sense_level`, by which it was marked, is that of its `sense` here.
    """

    word: str
    start: int
    end: int
    new_start: int
    new_end: int
    lemma: str
    pos: Pos
    level: Level
    level_source: LevelSource | None
    sense: str | None
    sense_level: Level
    options: tuple[Option, ...]

    @property
    def name(self) -> str:
        """The `word`, or its phrase where that is cut short or denied: "paid little attention"."""
        own, cited = self.word.lower().split(), self.lemma.split()
        is_denied = not _DENYING.isdisjoint({*own[1:]} - {*cited})
        return self.lemma if is_denied or len(own) < len(cited) else self.word


@dataclass(frozen=True, slots=True, kw_only=True)
class Change(MarkedWord):
    substitute: str
    substitute_lemma: str
    substitute_level: Level | None
    chance: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Kept(MarkedWord):
    reason: Reason
    gloss: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Weighed:
    """A marked word, with all that a choice for it needs."""

    mark: Mark
    options: tuple[Option, ...]
    sense: str | None
    gloss: str | None
    proposed: Option | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Draft:
    """What is known of a text before anyone has had a say."""

    document: Document
    british: bool | None
    max_level: Level
    words: Sequence[Weighed]
    profile: Counter[Level]
    running: int
    levels: Levels
    ranker: str
    threshold: float
    note: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Simplified:
    """The new `text`, with each word or phrase that was above the level in `changes` or in `kept`.

    `edits` turn the original into it; they include an "a" that became "an". `before` and `after`
    count the graded words and phrases of each level, and the two shares are of the `running_words`
    that are at or under the level. `note` says why the context was not used, if it was not.
    """

    text: str
    changes: tuple[Change, ...]
    kept: tuple[Kept, ...]
    edits: tuple[Edit, ...]
    before: dict[Level, int]
    after: dict[Level, int]
    running_words: int
    share_before: float
    share_after: float
    original: str
    max_level: Level
    ranker: str
    threshold: float
    note: str
    _draft: Draft = field(repr=False, compare=False)

    @property
    def words(self) -> list[Change | Kept]:
        """All that were marked, in order."""
        words: list[Change | Kept] = [*self.changes, *self.kept]
        return sorted(words, key=lambda word: word.start)

    @property
    def summary(self) -> str:
        if not (hard := sum(word.sense_level > self.max_level for word in self.words)):
            return f"No word is above {self.max_level}."
        counts = f"{len(self.changes):,} replaced, {hard - len(self.changes):,} kept"
        return f"{counted(hard, 'word')} above {self.max_level}: {counts}. {self.coverage}"

    @property
    def coverage(self) -> str:
        # Rounded down, so that a text with a hard word is never said to be at 100%.
        before, after = (int(1000 * share) / 10 for share in (self.share_before, self.share_after))
        return f"Running words at or under {self.max_level}: {before}% before, {after}% after."

    def revised(
        self, choices: Mapping[int, str | None], glosses: Mapping[int, str] | None = None
    ) -> Simplified:
        """The proposal with your own say: by a word's `start`, its substitute or `None` to keep it,
        and its gloss."""
        return assemble(self._draft, choices, glosses or {})

    def html(self) -> str:
        """One page that needs no other file. It prints as a handout: the text and a glossary."""
        spans = [(word.new_start, word.new_end) for word in self.words]
        return page(self.text, spans, is_markdown=self._draft.document.is_markdown, it=self)

    def docx(self, *, tracked: bool = False) -> bytes:
        """A Word file: the one that came, with its formatting, or else a plain one."""
        word_file = self._draft.document.word_file or WordFile.of_text(self.original)
        return word_file.edited(self.edits, tracked=tracked)

    def save(self, path: str | Path, *, tracked: bool = False) -> None:
        """Write the new text, as a Word file if the name ends in .docx."""
        check_output_name(path := Path(path))
        is_word = path.suffix.lower() == ".docx"
        content = self.docx(tracked=tracked) if is_word else self._draft.document.saved(self.text)
        with atomic(path) as partial:
            partial.write_bytes(content)


def assemble(
    draft: Draft, choices: Mapping[int, str | None], glosses: Mapping[int, str]
) -> Simplified:
    starts = [each.mark.start for each in draft.words]
    if unknown := {*choices, *glosses} - set(starts):
        raise CefrlpError(f"No marked word starts at character {min(unknown)}.")
    original, edits, options = draft.document.prose.text, list[Edit](), []
    for each, start in zip(draft.words, starts, strict=True):
        option = _option(each, choices[start], draft.levels) if start in choices else each.proposed
        options.append(option)
        edits += _edits(each.mark.word, option, original, draft.british) if option else ()
    edits.sort(key=lambda edit: edit.start)
    # A word that the teacher replaces may have begun as the "more" of the next.
    edits = [b for a, b in pairwise([Edit(0, 0, ""), *edits]) if b.start >= a.end]
    text, moved = _applied(original, edits)

    changes, kept, after = [], [], draft.profile.copy()
    hard_before = hard_after = 0
    spans = extents([each.mark.word for each in draft.words])
    for each, option, (start, end) in zip(draft.words, options, spans, strict=True):
        word = each.mark.word
        about: dict[str, Any] = dict(
            word=original[start:end],
            start=start,
            end=end,
            new_start=moved(start),
            new_end=moved(end),
            lemma=word.lemma,
            pos=word.pos,
            level=word.grade.level,
            level_source=word.grade.source,
            sense=each.sense,
            sense_level=word.level,
            options=each.options,
        )
        level = (option and option.level) or word.level
        after.update({word.level: -1})
        after.update([level])
        hard_before += len(word.tokens) * (word.level > draft.max_level)
        hard_after += len(word.tokens) * (level > draft.max_level)
        if option:
            changes.append(
                Change(
                    **about,
                    substitute=text[moved(start) : moved(end)],
                    substitute_lemma=option.lemma,
                    substitute_level=option.level,
                    chance=option.chance,
                )
            )
        else:
            reason = Reason.CHOICE if each.proposed else each.mark.stays or Reason.NO_SUBSTITUTE
            gloss = " ".join(glosses[start].split()) if start in glosses else each.gloss
            kept.append(Kept(**about, reason=reason, gloss=gloss or None))
    return Simplified(
        text=text,
        changes=tuple(changes),
        kept=tuple(kept),
        edits=tuple(edits),
        before={level: draft.profile[level] for level in Level},
        after={level: after[level] for level in Level},
        running_words=draft.running,
        share_before=max(0, 1 - hard_before / (draft.running or 1)),
        share_after=max(0, 1 - hard_after / (draft.running or 1)),
        original=original,
        max_level=draft.max_level,
        ranker=draft.ranker,
        threshold=draft.threshold,
        note=draft.note,
        _draft=draft,
    )


def _applied(original: str, edits: Sequence[Edit]) -> tuple[str, Callable[[int], int]]:
    """The new text, and the place in it of a place in the old."""
    ends = [edit.end for edit in edits]
    between = zip([0, *ends], edits, strict=False)
    text = "".join(original[at : edit.start] + edit.text for at, edit in between)
    shifts = [0, *accumulate(len(edit.text) - (edit.end - edit.start) for edit in edits)]
    return text + original[max(ends, default=0) :], lambda at: at + shifts[bisect_right(ends, at)]


def _option(weighed: Weighed, choice: str | None, levels: Levels) -> Option | None:
    word, typed = weighed.mark.word, " ".join((choice or "").split())
    if typed.lower() in ("", word.target.word.lower(), word.lemma):
        return None
    for option in filter(None, (weighed.proposed, *weighed.options)):
        if typed.lower() in (option.word.lower(), option.lemma):
            return option
    level = levels.level(lemma_of_word(typed.lower(), word.pos), word.pos)
    return Option(word=inflect(typed, word.target), lemma=typed, level=level, chance=None)


def _edits(word: Word, option: Option, original: str, british: bool | None) -> Iterator[Edit]:
    """An "a" or a "more" before the word, where it must change or go, and then the word."""
    target, placed = word.target, substitute(word.target, option.lemma)
    old, new = target.text[: target.start], placed.text[: placed.start]
    (first, *rest), is_typed = word.spans, option.chance is None
    is_loud = original[slice(*first)].isupper() and first[1] - first[0] > 1
    if old != new:
        differs = next((n for n, letter in enumerate(new) if old[n : n + 1] != letter), len(new))
        same = len(old[:differs].rstrip("aAnN"))
        stay = new[same:].split(" ")[:-1]
        for n, gone in enumerate(old[same:].split(" ")[:-1]):
            start, end = word.sentence.span(same, same + len(gone))
            while n >= len(stay) and original[end].isspace():
                end += 1
            text = stay[n] if n < len(stay) else ""
            yield Edit(start, end, text.upper() if is_loud and original[start].isupper() else text)
            same += len(gone) + 1
    written = placed.word if is_typed else respelled(placed.word, british, word.pos)
    yield Edit(*first, written.upper() if is_loud else written)
    for start, end in rest:  # the other words of a phrase go, each with the space before it
        yield Edit(len(original[:start].rstrip()), end, "")
