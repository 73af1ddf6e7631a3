"""Targets on demand, by level and part of speech.

Word lists say where to look, so only the sentences that are about to be used are tagged.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from cefrlp.lexicon.forms import lemmas_of
from cefrlp.lexicon.lexicon import Lexicon
from cefrlp.records import Level, Pos, Sentence, Target
from cefrlp.selection import tagging
from cefrlp.selection.fixed_terms import WORD, FixedTerms, is_name

if TYPE_CHECKING:
    from spacy.tokens import Doc

Cell = tuple[Level, Pos]

_CLAUSE_TAGS = ("VB", "VBD", "VBP", "VBZ", "MD")


class _Lead(NamedTuple):
    """A word of a sentence that may turn out to be a target with this lemma."""

    sentence: Sentence
    start: int
    lemma: str


class _Shelf:
    """One book's sentences in random order, and the leads in those that were looked at."""

    def __init__(self, sentences: list[Sentence], rng: Random) -> None:
        self.unread = rng.sample(sentences, len(sentences))
        # Long books give more targets than short ones, but not in proportion.
        self.share = math.sqrt(len(sentences))
        self.leads: dict[Cell, deque[_Lead]] = defaultdict(deque)
        self.second_choice: dict[Cell, deque[_Lead]] = defaultdict(deque)


class Supply:
    """Gives each occurrence once, and no lemma more often than `most`, counting `earlier` ones."""

    def __init__(
        self,
        sentences: Sequence[Sentence],
        earlier: Sequence[Target],
        lexicon: Lexicon,
        *,
        most: int,
        seed: int,
    ) -> None:
        self.skipped = Counter[str]()
        self.without_level: set[tuple[str, Pos]] = set()
        self._lexicon, self._most, self._rng = lexicon, most, Random(seed)
        self._terms = FixedTerms(sentence.text for sentence in sentences)
        by_book = defaultdict(list)
        for sentence in sentences:
            by_book[sentence.source.book].append(sentence)
        self._shelves = {book: _Shelf(by_book[book], self._rng) for book in sorted(by_book)}
        self._readings: dict[str, list[tuple[str, Cell]]] = {}
        self._docs: dict[str, Doc] = {}
        self._lemmas, self._books = Counter[str](), Counter[str]()
        self._used: dict[str, set[int]] = {}
        for target in earlier:
            self._count(target)

    def take(self, cell: Cell) -> Target | None:
        """The next target of a level and part of speech, or `None` once there are no more."""
        for lead in self._leads(cell):
            found = self._follow(lead, cell)
            if isinstance(found, Target):
                self._count(found)
                return found
            if found:
                self.skipped[found] += 1
        return None

    def _count(self, target: Target) -> None:
        self._lemmas[target.lemma] += 1
        self._books[target.source.book if target.source else ""] += 1
        self._used.setdefault(target.text, set()).add(target.start)

    def _leads(self, cell: Cell) -> Iterator[_Lead]:
        """From the book that is most behind; from a sentence already used, only at the last."""
        books = sorted(self._shelves, key=lambda b: self._books[b] / self._shelves[b].share)
        shelves = [self._shelves[book] for book in books]
        for shelf in shelves:
            while shelf.leads[cell] or shelf.unread:
                if not shelf.leads[cell]:
                    self._look_at(shelf.unread.pop(), shelf)
                elif (lead := shelf.leads[cell].popleft()).sentence.text in self._used:
                    shelf.second_choice[cell].append(lead)
                else:
                    yield lead
        for shelf in shelves:
            while shelf.second_choice[cell]:
                yield shelf.second_choice[cell].popleft()

    def _look_at(self, sentence: Sentence, shelf: _Shelf) -> None:
        words = list(WORD.finditer(sentence.text))
        self._rng.shuffle(words)
        for word in words:
            for lemma, cell in self._readings_of(word[0].lower()):
                shelf.leads[cell].append(_Lead(sentence, word.start(), lemma))

    def _readings_of(self, word: str) -> list[tuple[str, Cell]]:
        if word not in self._readings:
            self._readings[word] = []
            for pos in Pos:
                for lemma in (word, *lemmas_of(word, pos)):
                    if lemma in tagging.FUNCTION_WORDS or not self._lexicon.knows(lemma, pos):
                        continue
                    if level := self._lexicon.level(lemma, pos):
                        self._readings[word].append((lemma, (level, pos)))
                    else:
                        self.without_level.add((lemma, pos))
        return self._readings[word]

    def _follow(self, lead: _Lead, cell: Cell) -> Target | str:
        """The target, or why there is none. A wrong guess at the word needs no reason."""
        (level, pos), sentence = cell, lead.sentence
        if lead.start in self._used.get(sentence.text, ()) or len(lead.lemma) < 2:
            return ""
        if self._lemmas[lead.lemma] >= self._most:
            return "lemma used enough"
        if not self._lexicon.is_usual(lead.lemma, pos):
            return ""
        if sentence.text not in self._docs:
            self._docs[sentence.text] = tagging.tag(sentence.text)
        token = next((t for t in self._docs[sentence.text] if t.idx == lead.start), None)
        if token is None or tagging.pos_of(token) is not pos:
            return ""
        if tagging.lemma_of(token, pos) != lead.lemma:
            return ""
        if not any(t.tag_ in _CLAUSE_TAGS for t in token.doc):
            return "sentence has no verb"
        if is_name(token):
            return "name"
        if self._terms.holds(token):
            return "part of a fixed term"
        if reason := self._lacks_candidates(lead.lemma, pos):
            return reason
        return replace(
            tagging.as_target(token, pos),
            level=level,
            before=sentence.before,
            after=sentence.after,
            before_tokens=tagging.tokens_of(sentence.before),
            after_tokens=tagging.tokens_of(sentence.after),
            source=sentence.source,
            candidates=self._lexicon.candidates(lead.lemma, pos),
        )

    def _lacks_candidates(self, lemma: str, pos: Pos) -> str | None:
        offer, settings = self._lexicon.offer(lemma, pos), self._lexicon.settings
        self.without_level.update((word, pos) for word in offer.without_level)
        if len(offer.candidates) < settings.fewest:
            return "too few candidates"
        if not self._lexicon.candidates(lemma, pos):
            return "too many candidates"
        if offer.best_score is not None and offer.best_score < settings.promise:
            return "no promising candidate"
        return None
