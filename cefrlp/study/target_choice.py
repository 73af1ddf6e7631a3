"""Which words make targets: those that are free to change, and have a likely substitute."""

from __future__ import annotations

import math
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from cefrlp.candidates import thesaurus
from cefrlp.candidates.generator import SIFTED_TOGETHER, CandidateGenerator, Sifted
from cefrlp.english.fixed_terms import FixedTerms, has_one_name, is_name, is_used_as_an_adjective
from cefrlp.english.senses import senses_of
from cefrlp.records import Pos, Sentence, Target
from cefrlp.settings.targets import SelectionSettings
from cefrlp.study import contrast
from cefrlp.study.contrast import Use
from cefrlp.study.own_words import ListedWord
from cefrlp.study.quotas import Cell, Quotas
from cefrlp.study.supply import Supply, Word, with_neighbours
from cefrlp.threads import in_batches

if TYPE_CHECKING:
    from spacy.tokens import Span

_UNPROMISING, _TECHNICAL = "no promising candidate", "technical term"
_ALIKE = "no contrast in its substitutes"
# Reading is most of the cost, so a lemma is given up once it has failed this much more than passed.
_MISSES = 2
_MOST_TAGGED = 18  # of the sentences of a word that is tried for a group
# The search ends once this many words are tried in vain. One that gives a group makes up for four.
_PATIENCE, _WORTH = 60, 4
_TRIED_TOGETHER, _SEARCHED_TOGETHER = 48, 12  # words
_OTHER_SENSE = 0.5  # the share of the promise that is asked of all but one target of a group
_READ_FOR_A_TARGET, _MOST_READ = 5, 40  # of a listed word's sentences

Drawn = list[tuple[Cell, list[Target]]]


class Chooser:
    """Draws targets by the quotas or, given `words`, from that list.

    A listed word is the curator's choice, so it is not passed over as technical or unpromising.
    """

    def __init__(
        self,
        sentences: Sequence[Sentence],
        earlier: Sequence[Target],
        generator: CandidateGenerator,
        settings: SelectionSettings,
        *,
        words: Collection[ListedWord] | None,
        seed: int,
    ) -> None:
        self._generator, self._settings, self._words = generator, settings, words
        self._earlier, self._senses, self._terms = earlier, generator.senses, FixedTerms(sentences)
        self._is_picky = words is None and generator.chooses
        lexicon, most = generator.lexicon, settings.sentences_per_lemma
        self._supply = Supply(
            sentences,
            earlier,
            lexicon,
            self._objection,
            most=most,
            seed=seed,
            varied=settings.contrast > 0,
        )
        self.skipped, self.without_level = self._supply.skipped, self._supply.without_level
        self.not_found: list[ListedWord] = []
        self._misses = Counter[tuple[str, Pos]]()
        self._waiting = deque[tuple[Cell, list[Target]]]()  # drawn, and not yet sifted

    def choose(self, total: int) -> Iterator[Target]:
        """Up to `total` targets with their candidates, which are found a batch at a time."""
        self._generator.load()
        found = self._listed(self._words, total) if self._words else self._by_quota(total)
        return map(with_neighbours, found)

    def _by_quota(self, total: int) -> Iterator[Target]:
        """Groups come first, since few cells have many; single targets then fill the quotas.

        A word that gives a group is tried again after all the others.
        """
        s = self._settings
        quotas = Quotas(total, s.levels, s.pos, s.phrasal_verbs)
        grouped = round(total * s.contrast)
        words, in_vain = contrast.worth_trying(self._supply) if grouped > 1 else deque(), 0

        def groups() -> Drawn:
            nonlocal in_vain
            room = min(grouped, total) - self._held()
            while in_vain < _PATIENCE and (tried := list(self._to_try(quotas, words, room))):
                drawn = list(self._draw_groups(quotas, tried, room))
                words.extend(Word(own[0].lemma, own[0].pos, cell) for cell, own in drawn)
                in_vain += len(tried) - len(drawn)
                if drawn:
                    return drawn
            return []

        def singles() -> Drawn:
            return list(self._draw(quotas, min(total - self._held(), SIFTED_TOGETHER)))

        for draw in (groups, singles):
            for cell, (seen, kept) in self._sifted(draw):
                if draw is groups and len(kept) == 1 and total <= grouped:
                    kept = []  # what a group that fails leaves is not wanted
                in_vain = max(0, in_vain - _WORTH) if kept[1:] else in_vain + 1
                self._account(seen, kept)
                quotas.count(cell, len(kept) - len(seen))
                grouped, total = grouped - len(kept) * (len(kept) > 1), total - len(kept)
                yield from kept

    def _sifted(self, draw: Callable[[], Drawn]) -> Iterator[tuple[Cell, Sifted]]:
        """What `draw` gives, until it gives nothing though all that failed has been passed over."""

        def next_round() -> list[list[Target]]:
            self._waiting.extend(drawn := draw())
            return [own for _, own in drawn]

        for sifted in self._generator.sift(iter(next_round, None), self._good):
            yield from ((self._waiting.popleft()[0], each) for each in sifted)

    def _held(self) -> int:
        return sum(len(own) for _, own in self._waiting)

    def _draw(self, quotas: Quotas, count: int) -> Iterator[tuple[Cell, list[Target]]]:
        while count and quotas.cells:
            cell = quotas.most_behind()
            if target := self._supply.take(cell):
                quotas.count(cell, 1)
                count -= 1
                yield cell, [target]
            else:
                quotas.cells.remove(cell)

    def _to_try(self, quotas: Quotas, words: deque[Word], wanted: int) -> Iterator[Word]:
        """Each word holds two places of its cell until `_draw_groups` has tried it."""
        waiting = []  # for a place that another word holds, and may give back
        count = min(wanted, _TRIED_TOGETHER) if wanted > 1 else 0
        while count > 0 and words:
            if self._room(quotas, word := words.popleft()) < 2:
                waiting.append(word)
            elif contrast.may_differ(word, self._senses):
                quotas.count(word.cell, 2)
                count -= 1
                yield word
        words.extendleft(reversed(waiting))

    def _draw_groups(
        self, quotas: Quotas, words: Sequence[Word], count: int
    ) -> Iterator[tuple[Cell, list[Target]]]:
        def fitting(word: Word, uses: Iterator[Target]) -> Iterator[Target]:
            if not self._objection_to_word(word.lemma, word.pos, in_haste=True):
                yield from (target for target in uses if target.lemma == word.lemma)

        uses = [fitting(w, self._supply.uses(w.lemma, w.pos, most=_MOST_TAGGED)) for w in words]
        search = partial(contrast.find_groups, senses=self._senses)
        found = in_batches(search, uses, _SEARCHED_TOGETHER, "")
        for word, group in zip(words, found, strict=True):
            quotas.count(word.cell, -2)
            group = list(filter(self._supply.is_free, group))[
                : min(count, self._room(quotas, word))
            ]
            if group[1:]:
                for target in group:
                    self._supply.use(target)
                quotas.count(word.cell, len(group))
                count -= len(group)
                yield word.cell, group

    def _room(self, quotas: Quotas, word: Word) -> int:
        room = quotas.room(word.cell, self._settings.contrast)
        return max(0, min(room, self._supply.room(word.lemma)))

    def _account(self, seen: Sequence[Target], kept: Sequence[Target]) -> None:
        places = {(target.text, target.start) for target in kept}
        for target in seen:
            is_kept = (target.text, target.start) in places
            self._note(target, "" if is_kept else self._lack(target) or _ALIKE)

    def _good(self, own: list[Target]) -> list[Target]:
        """A group that fails leaves its best target."""
        promising = [target for target in own if not self._lack(target)]
        if not (promising and own[1:]):
            return promising
        # A word's other senses seldom have substitutes as sure as its usual one has.
        good = [target for target in own if not self._lack(target, _OTHER_SENSE)]
        good = contrast.with_reversals(good) if self._generator.in_context else good
        return contrast.as_group(good) if good[1:] else promising[:1]

    def _listed(self, words: Collection[ListedWord], total: int) -> Iterator[Target]:
        """Every word gets its first target before any gets a second."""
        each = min(math.ceil(total / len(words)), self._settings.sentences_per_lemma)
        supplies = {word: self._over_its_senses(word, each) for word in words}
        taken, has_groups = dict.fromkeys(words, 0), self._settings.contrast > 0
        while total and supplies:
            drawn, left = defaultdict(list), total
            while left and supplies:
                word = min(supplies, key=taken.__getitem__)
                if use := next(supplies[word], None):
                    drawn[word].append(use)
                    taken[word], left = taken[word] + 1, left - 1
                else:
                    del supplies[word]
            weighed = iter(self._generator.weigh([u.target for own in drawn.values() for u in own]))
            kept = []
            for word, uses in drawn.items():
                pairs = zip(uses, weighed, strict=False)
                good = [Use(t, use.senses) for use, t in pairs if self._note(t, self._lack(t))]
                taken[word] -= len(uses) - len(good)
                alone = [use.target for use in good]
                kept.append(contrast.grouped(good, self._senses) if has_groups else alone)
            total -= sum(map(len, kept))
            in_turn = sorted((pair for own in kept for pair in enumerate(own)), key=lambda p: p[0])
            yield from self._generator.cut([target for _, target in in_turn])
        self.not_found = [word for word in words if not taken[word] and word not in supplies]

    def _over_its_senses(self, word: ListedWord, wanted: int) -> Iterator[Use]:
        found = self._supply.uses(word.word, word.pos)
        keys = [t.sense for t in self._earlier if t.lemma == word.word and t.sense]
        has_several = any(senses_of(word.word, pos)[1:] for pos in Pos if word.pos in (None, pos))
        is_worth_reading = self._senses.reads and has_several and (wanted > 1 or keys)
        count = min(wanted * _READ_FOR_A_TARGET, _MOST_READ) if is_worth_reading else 1
        while some := list(islice(found, max(count, wanted))):
            for use in contrast.spread(list(map(Use, some, self._senses.chances(some))), keys):
                if self._supply.is_free(use.target):
                    self._supply.use(use.target)
                    yield use

    def _note(self, target: Target, lack: str) -> bool:
        """Whether it passes."""
        if lack:
            self._supply.pass_over(target, lack)
        self._misses[target.lemma, target.pos] += 1 if lack else -1
        return not lack

    def _objection(self, span: Span, target: Target) -> str:
        if is_name(span[0]):
            return "name"
        if self._words:
            return self._objection_to_listed(span, target)
        if target.length > 1:
            if not any(token.tag_ == "RP" for token in span):
                return "no phrasal verb here"
        elif self._terms.holds(span[0]):
            return "part of a fixed term"
        elif is_used_as_an_adjective(span[0]):
            return "verb used as an adjective"
        elif self._is_picky and self._terms.is_technical(target):
            return _TECHNICAL
        return self._objection_to_word(target.lemma, target.pos)

    def _objection_to_listed(self, span: Span, target: Target) -> str:
        level = self._generator.lexicon.levels.grade_own(target.lemma, target.pos)
        if not level:
            self.without_level.add((target.lemma, target.pos))
            return "listed word with no level"
        if not (self._settings.levels.get(level.level) and self._settings.pos.get(target.pos)):
            return "another level or part of speech"
        return "part of a fixed term" if target.length == 1 and self._terms.binds(span[0]) else ""

    def _objection_to_word(self, lemma: str, pos: Pos, *, in_haste: bool = False) -> str:
        """What can be known of a word and its candidates before any sentence is read.

        `in_haste`, only WordNet's nearest words may show its promise, which spares the whole pool.
        """
        settings = self._generator.settings
        if self._is_picky and " " not in lemma and has_one_name(lemma, pos):
            return _TECHNICAL
        if self._generator.in_context:
            if self._misses[lemma, pos] >= _MISSES:
                return _UNPROMISING
            best = thesaurus.best_of_wordnet(lemma, pos)
            if best < settings.promise and not in_haste:
                best = next(iter(thesaurus.scored_pool(lemma, pos).values()), 0)
            return _UNPROMISING if best < settings.promise else ""
        offer = self._generator.lexicon.offer(lemma, pos)
        self.without_level.update((word, pos) for word in offer.without_level)
        if settings.rule == "paper" and len(offer.candidates) > settings.most:
            return "too many candidates"
        return ""

    def _lack(self, weighed: Target, share_of_promise: float = 1) -> str:
        settings, [target] = self._generator.settings, self._generator.cut([weighed])
        if len(target.candidates) < settings.fewest:
            return "too few candidates"
        best = max(candidate.chance or 0 for candidate in target.candidates)
        least = settings.promise_in_sentence if self._generator.in_context else settings.promise
        return _UNPROMISING if self._is_picky and best < least * share_of_promise else ""
