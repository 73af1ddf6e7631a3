"""Targets on demand. Word lists say where they may be, so that few sentences need to be tagged."""

from __future__ import annotations

import math
import re
import threading
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from cefrlp.candidates.lexicon import Lexicon
from cefrlp.english import tagging
from cefrlp.english.fixed_terms import WORD
from cefrlp.english.forms import all_forms, lemmas_of
from cefrlp.english.lemmas import lemma_of_word
from cefrlp.records import Pos, Sentence, Target
from cefrlp.study.quotas import PHRASAL, Cell

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

# Why a word makes no target, or "" if it makes one.
Objection = Callable[["Span", Target], str]

_USED_ENOUGH = "lemma used enough"
_CLAUSE_TAGS = ("VB", "VBD", "VBP", "VBZ", "MD")
_PARTICLES = frozenset(
    {"about", "along", "apart", "around", "aside", "away", "back", "down", "forth", "forward", "in",
     "off", "on", "out", "over", "through", "together", "up"}
)  # fmt: skip
_TAGGED_TOGETHER = 4
_SHORT = 90  # characters, which are enough to show a sense
_SURVEYED = 200  # of a word's sentences, among which those that are unlike each other are sought


class Word(NamedTuple):
    lemma: str
    pos: Pos
    cell: Cell


class _Lead(NamedTuple):
    """Words from `start` that may be a target. The tagger decides, and gives a missing `pos`."""

    sentence: Sentence
    start: int
    lemma: str
    pos: Pos | None


class _Book:
    """One book's sentences in random order, and the leads in those that were looked at."""

    def __init__(self, sentences: list[Sentence], rng: Random) -> None:
        self.unread = rng.sample(sentences, len(sentences))
        # Long books give more targets than short ones, but not in proportion.
        self.share = math.sqrt(len(sentences))
        self.leads: dict[Cell, deque[_Lead]] = defaultdict(deque)
        self.second_choice: dict[Cell, deque[_Lead]] = defaultdict(deque)


class Supply:
    """Gives each occurrence once, and no lemma more often than `most`, counting `earlier` ones.

    If `varied`, `take` repeats a lemma only when there is no other. No target has a level yet.
    """

    def __init__(
        self,
        sentences: Sequence[Sentence],
        earlier: Sequence[Target],
        lexicon: Lexicon,
        objection: Objection,
        *,
        most: int,
        seed: int,
        varied: bool,
    ) -> None:
        self.skipped = Counter[str]()
        self.without_level: set[tuple[str, Pos]] = set()
        self.rng, self._varied = Random(seed), varied
        self._sentences, self._lexicon, self._objection = sentences, lexicon, objection
        by_book = defaultdict(list)
        for sentence in sentences:
            by_book[sentence.source.book].append(sentence)
        self._books = {name: _Book(by_book[name], self.rng) for name in sorted(by_book)}
        self._docs: dict[str, Doc] = {}
        self._tagging = threading.Lock()
        self._readings: dict[str, list[Word]] = {}
        self._most, self._by_lemma, self._by_book = most, Counter[str](), Counter[str]()
        self._used: dict[str, list[range]] = {}
        for target in earlier:
            self.use(target)

    def take(self, cell: Cell) -> Target | None:
        """A cell's next target, or `None` once there are no more."""
        found = ((lead.lemma, self._follow(lead)) for lead in self._leads(cell))
        # The cell of "larger" may not be that of "large".
        target = next((own for lemma, own in found if own and own.lemma == lemma), None)
        if target:
            self.use(target)
        return target

    def uses(self, lemma: str, pos: Pos | None, most: int | None = None) -> Iterator[Target]:
        """A word's or phrase's targets in any form, those in unlike places first. None is taken.

        Given the `most` places to try, they are in its shorter sentences, which cost less to read.
        Several threads may each go through one word's, as long as none is taken meanwhile.
        """
        parts = [set().union(*(all_forms(part, p) for p in Pos)) for part in lemma.split()]
        rarest = min(parts, key=lambda forms: sum(len(self._index.get(f, ())) for f in forms))
        numbers = sorted({n for form in rarest for n in self._index.get(form, ())})
        self.rng.shuffle(numbers)
        found = [self._sentences[n] for n in numbers]
        if most:
            found = sorted(found[:_SURVEYED], key=lambda s: abs(len(s.text) - _SHORT))[: 2 * most]
        runs = (found[first : first + _SURVEYED] for first in range(0, len(found), _SURVEYED))
        places = islice((place for run in runs for place in self._unlike(run, parts)), most)
        leads = self._tagged(_Lead(*place, lemma, pos) for place in places)
        return filter(None, map(self._follow, leads))

    def _tagged(self, leads: Iterator[_Lead]) -> Iterator[_Lead]:
        while some := list(islice(leads, _TAGGED_TOGETHER)):
            with self._tagging:
                texts = [lead.sentence.text for lead in some]
                new = [text for text in texts if text not in self._docs]
                self._docs |= zip(new, tagging.tag_all(new), strict=True)
            yield from some

    def repeated_words(self, is_wanted: Callable[[str, Pos], bool]) -> Counter[Word]:
        """The words that may stand in several sentences, each with the number of those."""
        counts = Counter[tuple[str, Pos]]()
        for spelling, sentences in self._index.items():
            for pos in Pos:
                for lemma in (spelling, *lemmas_of(spelling, pos)):
                    counts[lemma, pos] += len(sentences)
        wanted = ((self._word(*w), n) for w, n in counts.items() if n > 1 and is_wanted(*w))
        return Counter({word: count for word, count in wanted if word})

    def room(self, lemma: str) -> int:
        return self._most - self._by_lemma[lemma]

    def is_free(self, target: Target) -> bool:
        used = self._used.get(target.text, ())
        is_taken = any(own.start < target.end and target.start < own.stop for own in used)
        return self.room(target.lemma) > 0 and not is_taken

    def use(self, target: Target) -> None:
        self._count(target, 1)
        self._used.setdefault(target.text, []).append(range(target.start, target.end))

    def pass_over(self, target: Target, reason: str) -> None:
        """A target that was taken is no good after all. It is not given again."""
        self.skipped[reason] += 1
        self._count(target, -1)

    def _count(self, target: Target, change: int) -> None:
        self._by_lemma[target.lemma] += change
        self._by_book[target.source.book if target.source else ""] += change

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for n, sentence in enumerate(self._sentences):
            for spelling in dict.fromkeys(WORD.findall(sentence.text.lower())):
                index[spelling].append(n)
        return dict(index)

    def _unlike(
        self, sentences: list[Sentence], parts: list[set[str]]
    ) -> Iterator[tuple[Sentence, int]]:
        """A word tends to keep its sense in one chapter, and beside the same words."""
        places = []
        for sentence in sentences:
            matches = list(WORD.finditer(sentence.text))
            words, source = ["", *(match[0].lower() for match in matches), ""], sentence.source
            for n in range(1, len(words) - len(parts)):
                if all(map(set.__contains__, parts, words[n : n + len(parts)])):
                    beside = (f"<{words[n - 1]}", words[n], f">{words[n + len(parts)]}")
                    cues = (*beside, (source.book,), (source.book, source.module))
                    places.append((sentence, matches[n - 1].start(), cues))
        seen = Counter[object]()
        while places:
            place = min(places, key=lambda p: (p[0].text in self._used, sum(seen[c] for c in p[2])))
            places.remove(place)
            seen.update(place[2])
            yield place[:2]

    def _leads(self, cell: Cell) -> Iterator[_Lead]:
        """From the book that is most behind; from a sentence already used, only at the last."""
        names = sorted(self._books, key=lambda name: self._by_book[name] / self._books[name].share)
        books = [self._books[name] for name in names]
        for book in books:
            while book.leads[cell] or book.unread:
                if not book.leads[cell]:
                    self._look_at(book.unread.pop(), book)
                elif self._is_repeat(lead := book.leads[cell].popleft()):
                    book.second_choice[cell].append(lead)
                else:
                    yield lead
        for book in books:
            while book.second_choice[cell]:
                yield book.second_choice[cell].popleft()

    def _is_repeat(self, lead: _Lead) -> bool:
        return lead.sentence.text in self._used or (self._varied and self._by_lemma[lead.lemma] > 0)

    def _look_at(self, sentence: Sentence, book: _Book) -> None:
        words, found = list(WORD.finditer(sentence.text)), []
        for n, match in enumerate(words):
            found += [(match.start(), word) for word in self._readings_of(match[0].lower())]
            if n and match[0] in _PARTICLES and (verb := self._phrasal_verb(words[n - 1 : n + 2])):
                found.append((words[n - 1].start(), verb))
        self.rng.shuffle(found)
        for start, word in found:
            book.leads[word.cell].append(_Lead(sentence, start, word.lemma, word.pos))

    def _readings_of(self, spelling: str) -> list[Word]:
        if spelling not in self._readings:
            lemmas = ((w, pos) for pos in Pos for w in (spelling, *lemmas_of(spelling, pos)))
            found = (self._word(*lemma) for lemma in lemmas)
            self._readings[spelling] = list(filter(None, found))
        return self._readings[spelling]

    def _word(self, lemma: str, pos: Pos) -> Word | None:
        """If it is a content word that the thesaurus knows, and has a level."""
        lexicon, is_phrase = self._lexicon, " " in lemma
        if lemma.split()[0] in tagging.FUNCTION_WORDS or len(lemma) < 2:
            return None
        if not (lexicon.knows(lemma, pos) and lexicon.is_usual(lemma, pos)):
            return None
        if level := lexicon.level(lemma, pos):
            return Word(lemma, pos, (level, PHRASAL if is_phrase else pos))
        self.without_level.add((lemma, pos))
        return None

    def _phrasal_verb(self, words: Sequence[re.Match[str]]) -> Word | None:
        """The longer of "come up with" and "come up" that the thesaurus knows."""
        verb, *rest = (word[0].lower() for word in words)
        parts = [lemma_of_word(verb, Pos.VERB), *rest]
        return next(filter(None, (self._word(" ".join(parts[:n]), Pos.VERB) for n in (3, 2))), None)

    def _follow(self, lead: _Lead) -> Target | None:
        with self._tagging:
            found = self._target(lead)
            if isinstance(found, Target):
                return found
            self.skipped.update([found] if found else [])
            return None

    def _target(self, lead: _Lead) -> Target | str:
        """The target, or why there is none. A wrong guess at the word needs no reason."""
        sentence, length = lead.sentence, len(lead.lemma.split())
        if any(lead.start in used for used in self._used.get(sentence.text, ())):
            return ""
        if self.room(lead.lemma) < 1:
            return _USED_ENOUGH
        if sentence.text not in self._docs:
            self._docs[sentence.text] = tagging.tag(sentence.text)
        doc = self._docs[sentence.text]
        first = next((token.i for token in doc if token.idx == lead.start), len(doc))
        span = doc[first : first + length]
        if len(span) < length:
            return ""
        if not (pos := tagging.pos_of(span[0]) if length == 1 else tagging.pos_of_span(span)):
            return ""
        target = tagging.as_target(span[0], pos, length=length, source=sentence.source)
        if lead.pos not in (None, pos) or lead.lemma not in (target.lemma, target.word.lower()):
            return ""
        if not self.is_free(target):
            return "" if self.room(target.lemma) > 0 else _USED_ENOUGH
        if not any(token.tag_ in _CLAUSE_TAGS for token in doc):
            return "sentence has no verb"
        return self._objection(span, target) or replace(
            target, before=sentence.before, after=sentence.after
        )


def with_neighbours(target: Target) -> Target:
    """Its neighbouring sentences as tokens too, which only a target that is kept needs."""
    before, after = map(tagging.tokens_of, (target.before, target.after))
    return replace(target, before_tokens=before, after_tokens=after)
