"""The one marker: which words and phrases of a text are above a level, in their senses there."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from cefrlp.english import wordnet
from cefrlp.english.fixed_terms import WORD, is_name
from cefrlp.english.forms import lemmas_of
from cefrlp.english.frequency import zipf
from cefrlp.english.lemmas import lemma_of_word, possible_lemmas
from cefrlp.english.meanings import cued_meaning, meanings_of
from cefrlp.english.phrases import Phrase, phrases_in
from cefrlp.english.prose import Placed, Prose, is_in_a_dictionary
from cefrlp.english.senses import SenseChances, senses_of, shares_of_use
from cefrlp.english.spelling import folded
from cefrlp.english.tagging import as_target, lemma_of, pos_of, retagged, tag
from cefrlp.levels.grader import Grade, Levels
from cefrlp.levels.senses import sense_level
from cefrlp.progress import track
from cefrlp.records import Level, LevelSource, Pos, Target

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

# Gives each target the chances of its senses in its sentence.
SenseReader = Callable[[Sequence[Target]], Sequence[SenseChances]]

_NUMBER = re.compile(
    r"(?:hundred|thousand|[mb]illion|trillion|ten)s?|half|twice|(?:one|two|three)-\w+(?:ths?|rds?)"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)t(?:y|ies)(?:-\w+)?"
    r"|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w+teen|\w+tie)th|\w{3,5}teen(?<!canteen)"
)
# On the Zipf scale. The lists have "many" and "around", but not as the tagger sees them.
_COMMON = {5.3: Level.A1, 5.0: Level.A2}
_FUNCTION_WORD = 4.3  # a rarer word that the tagger takes for one is a slip of the tagger's
_SELDOM = 0.025  # of a word's use. No course teaches such a sense, as "dear" for expensive
_SURE = 0.6  # the chance from which a hard sense makes an easy word hard


@dataclass(frozen=True, kw_only=True)
class Word:
    """A word or phrase in its place. `grade` is its lemma's, and `level` that of its sense here.

    `meaning` is that of a phrase in our table, or an easy word's hard one. `entry` is what it
    matched in a user's list. `head` is a phrase's verb, where that is hard by itself.
    """

    tokens: tuple[Token, ...]
    sentence: Placed
    lemma: str
    pos: Pos
    grade: Grade
    level: Level
    senses: SenseChances = field(default_factory=dict)
    is_phrase: bool = False
    meaning: str = ""
    entry: str = ""
    head: Word | None = None

    @property
    def spans(self) -> list[tuple[int, int]]:
        """Where each of its tokens stands in the text."""
        return [self.sentence.span(t.idx, t.idx + len(t)) for t in self.tokens]

    @cached_property
    def target(self) -> Target:
        """Of a phrase whose words are apart, it covers the first of them."""
        first = self.tokens[0]
        length = sum(token.i == first.i + n for n, token in enumerate(self.tokens))
        level, source = self.grade
        return as_target(first, self.pos, length=length, level=level, level_source=source)


@dataclass(frozen=True, slots=True, kw_only=True)
class Marked:
    """`profile` counts the graded words and phrases by level, and `running` all the words."""

    words: list[Word]
    profile: Counter[Level]
    running: int


class WordList:
    """A user's words and phrases, which are found in any form and in either spelling."""

    def __init__(self, entries: Iterable[str] = ()) -> None:
        self._by_first: dict[str, list[tuple[str, list[set[str]]]]] = defaultdict(list)
        for entry in entries:
            parts = [_lemmas(part) for part in re.findall(rf"{WORD.pattern}|['’]s\b", entry)]
            for lemma in parts[0] if parts else ():
                self._by_first[lemma].append((entry, parts))

    def at(self, token: Token) -> tuple[str, int] | None:
        """The longest entry that begins at the token, and its length."""
        found = []
        for lemma in sorted(_lemmas(token.text)) if self._by_first else ():
            for entry, parts in self._by_first.get(lemma, ()):
                run = [_lemmas(other.text) for other in token.doc[token.i : token.i + len(parts)]]
                if len(run) == len(parts) and all(map(set.intersection, parts, run)):
                    found.append((entry, len(parts)))
        return max(found, key=lambda it: (it[1], it[0].lower() == token.lower_), default=None)

    def named(self, lemma: str) -> str:
        """The entry that is this lemma. A phrase whose words are apart is found so."""
        entries = self._by_first.get(folded(lemma.partition(" ")[0]), ())
        return next((entry for entry, _ in entries if folded(entry) == folded(lemma)), "")


def hard_words(
    prose: Prose,
    max_level: Level,
    levels: Levels,
    *,
    read_senses: SenseReader | None = None,
    always: WordList | None = None,
) -> Marked:
    """What is above the level, and what is in `always`. Names and numbers have no level.

    Without `read_senses`, every word is taken in its commonest sense.
    """
    words, running = graded_words(prose, levels, always)
    for n, word in enumerate(words):
        if word.head and word.head.level <= max(max_level, Level.B1):
            words[n] = replace(word, head=None)
        if not word.is_phrase and (cued := cued_meaning(word.tokens, word.lemma, word.pos)):
            words[n] = replace(word, meaning=cued, level=max(word.level, Level.B2))
    asked = [n for n, word in enumerate(words) if _sense_matters(word, max_level)]
    targets = [replace(words[n].target, lemma=words[n].lemma) for n in asked]
    found = read_senses(targets) if read_senses else [words[n].senses for n in asked]
    for n, chances in zip(asked, found, strict=True):
        words[n] = replace(words[n], senses=chances, level=_in_its_sense(words[n], chances))
    return Marked(
        words=[word for word in words if word.level > max_level or word.entry],
        profile=Counter(word.level for word in words),
        running=running,
    )


def graded_words(
    prose: Prose, levels: Levels, always: WordList | None = None
) -> tuple[list[Word], int]:
    """Each content word and phrase, at its lemma's level, and the number of running words."""
    sentences, words, running = list(prose.sentences()), list[Word](), 0
    written = Counter(word for sentence in sentences for word in WORD.findall(sentence.text))
    within = {w for s in sentences for w in re.findall(r"(?<=[a-z,.] )[A-Z][a-z]+", s.text)}
    names = {w for w in written if w.istitle() and not written[w.lower()]}
    names = {name for name in names if name in within or not is_in_a_dictionary(name.lower())}
    for sentence in track(sentences, "Reading"):
        doc = retagged(tag(sentence.text))
        running += sum(token.text[0].isalnum() and not _is_clitic(token) for token in doc)
        words += _words_of(doc, sentence, levels, names, always or WordList())
    return words, running


def extents(words: Sequence[Word]) -> list[tuple[int, int]]:
    """The start and end of each. A phrase covers its object, unless that has one of these words."""
    spans = [word.spans for word in words]
    limits = [own[0][0] for own in spans[1:]] + [math.inf]
    return [
        (own[0][0], max(end for start, end in own if start < limit or start == own[0][0]))
        for own, limit in zip(spans, limits, strict=False)
    ]


def graded_parts(written: str, levels: Levels) -> dict[str, Level]:
    """Of a word that its writer made with hyphens, such as "state-owned". No dictionary has it."""
    word = written.lower()
    lemmas = possible_lemmas(word) if "-" in word else ()
    if not lemmas or any(meanings_of(w, pos) or senses_of(w, pos) for w in lemmas for pos in Pos):
        return {}
    parts = (part for part in word.split("-") if part[2:] and not _NUMBER.fullmatch(part))
    grades = {part: _grade(part, part, Pos.NOUN, levels) for part in parts}
    return {part: grade.level for part, grade in grades.items() if grade}


def _words_of(
    doc: Doc, sentence: Placed, levels: Levels, names: set[str], always: WordList
) -> Iterator[Word]:
    phrases, taken = {phrase.tokens[0].i: phrase for phrase in phrases_in(doc)}, set[int]()
    for token in (token for token in doc if token.i not in taken):
        entry, length = always.at(token) or ("", 0)
        phrase = phrases.get(token.i)
        if phrase and len(phrase.tokens) >= length and not taken & {t.i for t in phrase.tokens}:
            word: Word | None = _of_phrase(phrase, sentence, levels)
            entry = always.named(phrase.lemma) or entry * (length == len(phrase.tokens))
        elif entry:
            word = _of_entry(tuple(doc[token.i : token.i + length]), sentence, levels)
        else:
            word = None if token.text in names else _of_word(token, sentence, levels)
        if word:
            taken.update(part.i for part in word.tokens)
            yield replace(word, entry=entry) if entry else word


def _of_phrase(phrase: Phrase, sentence: Placed, levels: Levels) -> Word:
    """A level that people gave it comes before ours, and it is no easier than its first word."""
    grade = levels.grade(phrase.lemma, phrase.pos)
    if not grade or grade.source is LevelSource.ESTIMATE:
        grade = Grade(phrase.level, LevelSource.ESTIMATE)
    first = _of_word(phrase.tokens[0], sentence, levels) if phrase.pos is Pos.VERB else None
    if first:
        grade = max(grade, first.grade, key=lambda each: each.level)
    word = _word(phrase.tokens, sentence, phrase.lemma, phrase.pos, grade)
    return replace(word, is_phrase=True, meaning=phrase.meaning, head=first)


def _of_entry(tokens: tuple[Token, ...], sentence: Placed, levels: Levels) -> Word:
    if len(tokens) == 1 and (word := _of_word(tokens[0], sentence, levels)):
        return word
    parts = filter(None, (_of_word(token, sentence, levels) for token in tokens))
    level = max((part.level for part in parts), default=Level.A1)
    pos = Pos.VERB if tokens[0].tag_.startswith("VB") else Pos.NOUN
    lemma = as_target(tokens[0], pos, length=len(tokens)).lemma
    return _word(tokens, sentence, lemma, pos, Grade(level, LevelSource.ESTIMATE))


def _of_word(token: Token, sentence: Placed, levels: Levels) -> Word | None:
    if len(token) < 3 or is_name(token) or token.like_num or _NUMBER.fullmatch(token.lower_):
        return None
    if token.lower_ in ("that", "this"):  # the lists grade "that big", but the tagger guesses
        return None
    if not (pos := pos_of(token) or _despite_its_tag(token)):
        return None
    lemma = lemma_of(token, pos)
    if not (grade := _grade(token.lower_, lemma, pos, levels)):
        return None
    if grade.source is LevelSource.ESTIMATE and (parts := graded_parts(token.text, levels)):
        grade = min(grade, grade._replace(level=max(parts.values())))
    for start in range(max(0, token.i - 1), min(token.i + 1, len(token.doc) - 1)):
        left, right = token.doc[start : start + 2]  # "cream" is no harder than "ice cream"
        pair = f"{left.lower_} {right.lemma_}"
        whole = levels.grade(pair, Pos.NOUN) if wordnet.has(pair, Pos.NOUN) else None
        if whole and whole.source is not LevelSource.ESTIMATE:
            grade = min(grade, whole)
    return _word((token,), sentence, lemma, pos, grade)


def _word(tokens: tuple[Token, ...], sentence: Placed, lemma: str, pos: Pos, grade: Grade) -> Word:
    return Word(
        tokens=tokens,
        sentence=sentence,
        lemma=lemma,
        pos=pos,
        grade=grade,
        level=grade.level,
        senses=shares_of_use(lemma, pos),
    )


def _despite_its_tag(token: Token) -> Pos | None:
    """The tagger takes many a rare word for a name or a preposition."""
    word = token.lower_
    if not word.replace("-", "").isalpha() or zipf(word) > _FUNCTION_WORD:
        return None
    shares = {pos: wordnet.pos_share(lemma_of_word(word, pos), pos) for pos in Pos}
    return max(shares, key=shares.__getitem__) if token.is_lower or any(shares.values()) else None


def _grade(word: str, lemma: str, pos: Pos, levels: Levels) -> Grade | None:
    """What no list has as this part of speech is as easy as its easiest reading that a list has.

    That covers participles, as in "increased demand", and most of the tagger's slips.
    """
    grade = levels.grade(lemma, pos)
    if grade and grade.source is not LevelSource.ESTIMATE:
        return grade
    if grade and "-" in word and meanings_of(lemma, pos):  # "trade-off" is harder than its parts
        return grade._replace(level=max(grade.level, Level.B2))
    readings = (levels.grade(w, other) for other in Pos for w in (word, *lemmas_of(word, other)))
    grades = [found for found in readings if found and found.source is not LevelSource.ESTIMATE]
    if grade and _is_made_from_a_noun(word, lemma, pos, levels):
        grades = []
    if grade:
        common = (level for least, level in _COMMON.items() if zipf(word) >= least)
        grades.append(grade._replace(level=min([grade.level, *common])))
    return min(grades, key=lambda found: found.level, default=None)


def _is_made_from_a_noun(word: str, lemma: str, pos: Pos, levels: Levels) -> bool:
    """To "air" a view is no easier for knowing "air". "Talented" is an adjective of its own."""
    other = levels.grade(word, Pos.ADJECTIVE)
    is_adjective = other is not None and other.source is not LevelSource.ESTIMATE
    return pos is Pos.VERB and word != lemma and wordnet.has(lemma, pos) and not is_adjective


def _sense_matters(word: Word, max_level: Level) -> bool:
    """For a hard word's gloss, or since an easy word has a meaning that is hard."""
    if word.meaning or len(word.senses) < 2:
        return False
    if word.level > max_level:
        return True
    others = (sense for each in meanings_of(word.lemma, word.pos)[1:] for sense in each.senses)
    return any(_in_its_sense(word, {sense: 1}) > max_level for sense in others)


def _in_its_sense(word: Word, chances: SenseChances) -> Level:
    """A learner who knows a word knows its usual meaning, in all its shades, and common others."""
    for meaning in meanings_of(word.lemma, word.pos)[1:]:
        if meaning.chance(chances) >= _SURE and all(each.is_uncommon for each in meaning.senses):
            level = sense_level(word.level, chances) or word.level
            return max(level, Level.B2) if meaning.chance(word.senses) < _SELDOM else level
    return word.level


def _is_clitic(token: Token) -> bool:
    return (
        token.lower_ in ("n't", "n’t", "not") and bool(token.i) and not token.nbor(-1).whitespace_
    )


def _lemmas(word: str) -> set[str]:
    word = word.lower()
    return set(map(folded, (*possible_lemmas(word), word.removesuffix("s") or word)))
