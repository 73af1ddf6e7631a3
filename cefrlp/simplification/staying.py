"""Which of a text's hard words must stay as they are, and why."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from cefrlp.english import wordnet
from cefrlp.english.fixed_terms import FixedTerms
from cefrlp.english.forms import all_forms
from cefrlp.english.frequency import zipf
from cefrlp.english.prose import Prose, Setting
from cefrlp.levels.estimator import family_of
from cefrlp.levels.hard_words import Marked, Word, WordList
from cefrlp.records import LevelSource, Pos

# A noun is one of the text's terms if the text uses it this often: within a paragraph's length,
# or many times as often as English at large does. The general vocabulary, which is what CEFR-J
# lists, needs more uses, and a word of one subject needs fewer.
_USES, _GENERAL_USES, _TECHNICAL_USES = 3, 4, 2
_RATIO, _PARAGRAPH = 25, 1000
_DEFINES = re.compile(
    r"(?:\b(?:called|termed|the terms?|known as|referred to as)(?: an?| the)? [“\"]?)"
    r"(?:[\w-]+ )?$|\bthe (?:process|concept|principle|law|theory) of $"
)
_IS_DEFINED = re.compile(r" (?:refers? to|(?:is|are) defined as)\b")
_LONGEST_ENTRY = 6  # words
_CHANGED_WITH_IT = re.compile(r"\b(?:an?|more|most) \W?$", re.IGNORECASE)
_FIXED = FixedTerms([])


class Reason(StrEnum):
    """Why a marked word stays."""

    GLOSSARY = "glossary"
    KEEP_LIST = "keep-list"
    QUOTATION = "quotation"
    LINK = "link"
    HEADING = "heading"
    TERM = "term"
    PHRASE = "phrase"
    NO_SUBSTITUTE = "no substitute"
    CHOICE = "choice"


@dataclass(frozen=True, slots=True, kw_only=True)
class Mark:
    """`stays` is `None` where the word may be replaced.

    A hard verb may be replaced within its phrase, which is then `whole`: "devote time to".
    """

    word: Word
    stays: Reason | None
    whole: Word | None = None

    @property
    def start(self) -> int:
        return self.word.spans[0][0]


def marks_of(
    marked: Marked, prose: Prose, keep: WordList | None = None, free: Collection[Setting] = ()
) -> list[Mark]:
    """Words in one of the `free` settings may change as other prose does."""
    terms = _terms(marked.words, marked.running)

    def reason(word: Word) -> Reason | None:
        if word.entry:
            return Reason.GLOSSARY
        if keep and _is_listed(word, keep):
            return Reason.KEEP_LIST
        if settings := [each for each in prose.settings(*_reach(word)) if each not in free]:
            return Reason(settings[0])
        if family_of(word.lemma) in terms and word.pos is not Pos.ADVERB:
            return Reason.TERM
        opens_a_compound = word.pos is Pos.NOUN and noun_after(word)
        if word.is_phrase or opens_a_compound or _FIXED.binds(word.tokens[0]):
            return Reason.PHRASE
        has_markup_inside = re.search(r"[*_<\[\]]", prose.text[slice(*word.spans[0])])
        return Reason.NO_SUBSTITUTE if has_markup_inside else None

    def mark(word: Word) -> Mark:
        stays = reason(word)
        if stays is Reason.PHRASE and word.head and not reason(word.head):
            return Mark(word=replace(word.head, level=word.level), stays=None, whole=word)
        return Mark(word=word, stays=stays)

    return list(map(mark, marked.words))


def is_technical(word: Word) -> bool:
    """Whether it names a thing or a measure that has one name. A decade is no century."""
    fields = wordnet.entry(word.lemma, word.pos).fields
    is_a_measure = fields.get("noun.time", 0) + fields.get("noun.quantity", 0) > 0.6
    return is_a_measure or _FIXED.is_technical(word.target)


def _reach(word: Word) -> tuple[int, int]:
    """All that a replacement could change, with the "a" before it."""
    at = word.tokens[0].idx
    before = _CHANGED_WITH_IT.search(word.sentence.text, max(0, at - 8), at)
    return word.sentence.offsets[before.start() if before else at], word.spans[-1][1]


def _is_listed(word: Word, listed: WordList) -> bool:
    first = word.tokens[0]
    for token in first.doc[max(0, first.i - _LONGEST_ENTRY) : word.tokens[-1].i + 1]:
        if (found := listed.at(token)) and token.i + found[1] > first.i:
            return True
    return bool(listed.named(word.lemma))


def noun_after(word: Word) -> str:
    following = word.tokens[-1].doc[word.tokens[-1].i + 1 :][:1]
    return "".join(token.lemma_ for token in following if token.tag_ in ("NN", "NNS"))


def _terms(words: Sequence[Word], length: int) -> set[str]:
    """The families of the words that the text defines or repeats: a lesson is about those."""
    uses = defaultdict(list)
    for word in words:
        if not word.is_phrase and word.pos in (Pos.NOUN, Pos.ADJECTIVE):
            uses[word.lemma, word.pos].append(word)
    return {
        family_of(lemma)
        for (lemma, _), own in uses.items()
        if any(map(_is_defined, own)) or _is_repeated(own, length)
    }


def _is_repeated(uses: Sequence[Word], length: int) -> bool:
    word = uses[0]
    if word.grade.source is LevelSource.CEFR_J:
        least = _GENERAL_USES
    else:
        least = _TECHNICAL_USES if len(uses) > 1 and is_technical(word) else _USES
    if word.pos is Pos.ADJECTIVE and least != _TECHNICAL_USES:
        # Only as part of one term, such as "operant response".
        nouns = list(map(noun_after, uses))
        uses = [use for use in uses if (noun := noun_after(use)) and nouns.count(noun) >= least]
    starts = [use.spans[0][0] for use in uses]
    is_dense = any(b - a < _PARAGRAPH for a, b in zip(starts, starts[least - 1 :], strict=False))
    usual = length * sum(10 ** (zipf(form) - 9) for form in all_forms(word.lemma, word.pos))
    return is_dense or len(uses) >= max(least, _RATIO * usual)


def _is_defined(word: Word) -> bool:
    text, token = word.sentence.text, word.tokens[0]
    before = text[max(0, token.idx - 60) : token.idx]
    return bool(_DEFINES.search(before) or _IS_DEFINED.match(text, token.idx + len(token)))
