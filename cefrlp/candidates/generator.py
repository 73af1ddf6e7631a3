"""Candidates for a word in its sentence: the one generator behind `select`, `add` and `suggest`.

The thesaurus offers its best words for the lemma. A context model, if the settings name one, adds
words that fit the sentence, and then gives each candidate its chance there.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from cefrlp import plugins
from cefrlp.candidates import pool, thesaurus
from cefrlp.candidates.cut import best_first, with_best_words
from cefrlp.candidates.entries import load_entries
from cefrlp.candidates.lexicon import Lexicon
from cefrlp.candidates.senses import Senses
from cefrlp.candidates.usable import admitter
from cefrlp.english.lemmas import lemma_of_word
from cefrlp.english.tagging import readings
from cefrlp.errors import CefrlpError
from cefrlp.progress import notice
from cefrlp.protocols import Context, ContextModel, Evidence
from cefrlp.records import Candidate, Target, UsedResource
from cefrlp.settings.targets import CandidateSettings
from cefrlp.threads import in_batches, in_rounds

_READ_TOGETHER, SIFTED_TOGETHER = 12, 8
FROM_THESAURUS, PROPOSED = 44, 12  # the candidates that are weighed in the sentence
# Among proposals, what the log-probability of fitting counts for beside the thesaurus's log-odds.
_FIT = 0.5
# The candidates that are read in full: for each place in a list, and to tell a target's worth.
_READ_FOR_A_PLACE, _GLANCED = 2, 6
_SPARE = 12  # more than are needed get their senses, since a sense may be above the level

Wanted = Callable[[Target, Candidate], bool]
Keep = Callable[[list[Target]], list[Target]]


class Sifted(NamedTuple):
    """One word's targets as they were first `seen`, and those that are `kept`, with their lists."""

    seen: list[Target]
    kept: list[Target]


class CandidateGenerator:
    """Gives targets their level, and candidates that each have a level and a chance.

    The context model is loaded when it is first needed.
    """

    def __init__(
        self,
        settings: CandidateSettings | None = None,
        folder: Path = Path(),
        *,
        device: str | None = None,
    ) -> None:
        self.lexicon = Lexicon(settings, folder)
        self.settings, self._device = self.lexicon.settings, device
        # A curator's own thesaurus and the paper's rule give lists that no model may change.
        self.chooses = self.settings.rule == "best" and not self.settings.thesaurus
        self.in_context = self.chooses and self.settings.generator != "thesaurus"
        self.senses = Senses(reads=self.settings.generator != "thesaurus", device=device)
        self._name, _, fitted = self.settings.generator.partition("@")
        self._fitted = folder / Path(fitted).expanduser() if fitted else None
        self._named: set[tuple[str, str]] = set()

    @cached_property
    def model(self) -> ContextModel:
        options = {"folder": self._fitted} if self._fitted else {}
        model: ContextModel = plugins.load("context", self._name)(device=self._device, **options)
        return model

    @property
    def origins(self) -> tuple[UsedResource, ...]:
        """What to record with the targets, so that a release says how its candidates came."""
        if not self.in_context:
            return (*self.lexicon.origins, *self.senses.origins)
        name, model = self._name, self.model
        own = UsedResource("generator", name, model.version, "", model.credit)
        return (*self.lexicon.origins, *self.senses.origins, own)

    def best_reading(self, target: Target) -> Target:
        """The target, or another part of speech of it where the thesaurus has only that."""
        if self.lexicon.knows(pool.headword(target.lemma, target.pos), target.pos):
            return target
        return next((r for r in readings(target) if self.lexicon.knows(r.lemma, r.pos)), target)

    def fill(self, targets: Sequence[Target]) -> list[Target]:
        """Each target with the candidates that are worth paying for, best first.

        A target that already has candidates keeps them as given; they gain a chance, and a level
        where they have none.
        """
        pairs = list(zip(targets, self.weigh(targets), strict=True))
        kept = iter(self.cut([new for old, new in pairs if not old.candidates]))
        return [new if old.candidates else next(kept) for old, new in pairs]

    def weigh(self, targets: Sequence[Target]) -> list[Target]:
        """The first half of `fill`: each target with its sense, and all that could be offered."""
        if targets:
            self.load()
        return self._weighed(targets, None, 0, most=self._most_read(1))

    def sift(
        self, rounds: Iterable[Sequence[Sequence[Target]]], keep: Keep
    ) -> Iterator[list[Sifted]]:
        """`fill` for those targets that are worth it, which spares much reading.

        A round has some words, each with its targets. `keep` gets a word's targets with their
        senses and first chances, and returns the good ones. `in_rounds` draws them.
        """

        def sift(some: Sequence[Sequence[Target]]) -> Iterable[Sifted]:
            targets = [self._graded(target) for own in some for target in own]
            context = model.read(targets) if model else None
            glanced = _weighed_in(context, self.pooled(targets, context), most=_GLANCED)
            seen = _regrouped(self.senses.given(glanced, to_candidates=False), some)
            kept = list(map(keep, seen))
            for size in {len(own) for own in kept if own}:
                alike = [target for own in kept if len(own) == size for target in own]
                read = iter(_weighed_in(context, alike, most=self._most_read(size)))
                kept = [list(islice(read, size)) if len(own) == size else own for own in kept]
            cut = self.cut([target for own in kept for target in own], context)
            return map(Sifted, seen, _regrouped(cut, kept))

        model = self._loaded_model()
        return in_rounds(sift, rounds, SIFTED_TOGETHER)

    def _most_read(self, sentences: int) -> int:
        """Of the candidates of a target that shares its list among this many."""
        return max(_GLANCED, self.settings.most * _READ_FOR_A_PLACE // sentences)

    def cut(self, weighed: Sequence[Target], context: Context | None = None) -> list[Target]:
        """The second half. The targets of a contrast group get one list."""
        most = self.settings.most
        if not self.chooses:
            is_paper = self.settings.rule == "paper"
            lists = (() if is_paper and t.candidates[most:] else t.candidates for t in weighed)
            pairs = zip(weighed, lists, strict=True)
            return [replace(t, candidates=best_first(own[:most])) for t, own in pairs]
        kept = with_best_words(weighed, self.settings)
        unweighed = [tuple(c for c in t.candidates if c.chance is None) for t in kept]
        asked = [replace(t, candidates=own) for t, own in zip(kept, unweighed, strict=True) if own]
        read = _weighed_in(context, asked) if context else self._weighed(asked, None, 0)
        late = (target.candidates for target in read)
        found = []
        for target, own in zip(kept, unweighed, strict=True):
            known = [candidate for candidate in target.candidates if candidate not in own]
            found.append(replace(target, candidates=best_first([*known, *(own and next(late))])))
        return found

    def ranked(
        self,
        targets: Sequence[Target],
        *,
        wanted: Wanted | None = None,
        depth: int = 0,
        in_senses: bool = False,
    ) -> list[Target]:
        """Each target with all the candidates that were weighed, best first.

        Only those that are `wanted` are weighed, and `depth` asks for more than are usual.
        `in_senses` gives each its sense; a model then keeps only a few more than `depth`.
        """
        found = self._weighed(targets, wanted, depth, in_senses)
        return [replace(t, candidates=best_first(t.candidates)) for t in found]

    def evidence(self, targets: Sequence[Target]) -> list[tuple[Target, Evidence]]:
        """Each target with its own candidates in their senses, and the evidence on them."""

        def read(some: Sequence[Target]) -> Iterable[tuple[Target, Evidence]]:
            unread = (Evidence(thesaurus.evidence_on(target)) for target in some)
            found = model.evidence(some) if model else unread
            return zip(self.senses.given(some, to_candidates=True), found, strict=True)

        model = self._loaded_model()
        return in_batches(read, targets, _READ_TOGETHER, "Weighing substitutes")

    def _weighed(
        self,
        targets: Sequence[Target],
        wanted: Wanted | None,
        depth: int,
        in_senses: bool = False,
        *,
        most: int | None = None,
    ) -> list[Target]:
        def weigh(some: Sequence[Target]) -> Iterable[Target]:
            context = model.read(some) if model else None
            pooled = self.pooled(some, context, wanted=wanted, depth=depth)
            pooled = _weighed_in(context, pooled, most)
            if context and in_senses:
                kept = depth + _SPARE
                pooled = [replace(t, candidates=best_first(t.candidates)[:kept]) for t in pooled]
            return self.senses.given(pooled, to_candidates=in_senses)

        if not targets:
            return []
        model, graded = self._loaded_model(), [*map(self._graded, targets)]
        return in_batches(weigh, graded, _READ_TOGETHER, "Finding candidates")

    def _loaded_model(self) -> ContextModel | None:
        """What is loaded on first use is loaded here, before the threads start."""
        if self.chooses:
            load_entries()
        self.senses.origins  # noqa: B018
        return self.model if self.in_context else None

    def pooled(
        self,
        targets: Sequence[Target],
        context: Context | None = None,
        *,
        wanted: Wanted | None = None,
        depth: int = 0,
    ) -> list[Target]:
        """Each target with the thesaurus's best in its order, and then the model's proposals."""
        proposals = context.proposals() if context else [{}] * len(targets)
        depth = max(depth, FROM_THESAURUS, self.settings.most)
        pooled = []
        for target, proposed in zip(map(self._graded, targets), proposals, strict=True):
            if target.candidates:
                candidates = list(self._given(target))
            elif self.chooses:
                candidates = self._drawn(target, proposed, wanted, depth)
            else:
                candidates = self._listed(target)
            pooled.append(replace(target, candidates=tuple(candidates)))
        return pooled

    def _graded(self, target: Target) -> Target:
        if target.level or not (grade := self.lexicon.levels.grade_own(target.lemma, target.pos)):
            return target
        return replace(target, level=grade.level, level_source=grade.source)

    def _given(self, target: Target) -> Iterator[Candidate]:
        words = [candidate.word for candidate in target.candidates]
        chances = self.lexicon.scores(target.lemma, target.pos, words)
        for candidate, chance in zip(target.candidates, chances, strict=True):
            grade = self.lexicon.levels.grade_own(candidate.word, target.pos)
            if grade and not candidate.level:
                candidate = replace(candidate, level=grade.level, level_source=grade.source)
            yield replace(candidate, chance=chance)

    def _listed(self, target: Target) -> list[Candidate]:
        """All of a list that can stand in the sentence. A curator is told what cannot."""
        offered = self.lexicon.offer(target.lemma, target.pos).candidates
        admits = admitter(target)
        kept = [candidate for candidate in offered if admits(candidate.word)]
        lost = {(target.word, c.word) for c in offered if c not in kept} - self._named
        if lost and self.settings.thesaurus:
            self._named |= lost
            words = ", ".join(sorted(word for _, word in lost))
            notice(f"Left out for {target.word!r}, as a repeat or in no fitting form: {words}.")
        return kept

    def _drawn(
        self,
        target: Target,
        proposals: Mapping[str, float],
        wanted: Wanted | None,
        depth: int,
    ) -> list[Candidate]:
        lemma, pos = target.lemma.lower(), target.pos
        scored, admits = thesaurus.scored_pool(lemma, pos), admitter(target)

        def first(count: int, offered: Iterable[Candidate]) -> list[Candidate]:
            asked = (c for c in offered if not wanted or wanted(target, c))
            return list(islice((c for c in asked if admits(c.word)), count))

        kept = first(depth, self.lexicon.admitted(lemma, pos, scored.items()))
        fits = _by_lemma(target, proposals, but={candidate.word for candidate in kept})
        new = [word for word in fits if word not in scored]
        chances = {word: scored[word] for word in fits if word in scored}
        chances |= thesaurus.best_first(lemma, pos, new) if new else {}
        likely = sorted(chances.items(), key=lambda it: -math.log(it[1]) - _FIT * fits[it[0]])
        proposed = self.lexicon.admitted(lemma, pos, likely, unlisted="proposed")
        count = depth + PROPOSED if kept else FROM_THESAURUS // 2
        return kept + first(count - len(kept), proposed)

    def load(self) -> None:
        """Load the models that the settings name, or say how to do without them."""
        try:
            self.origins  # noqa: B018
        except CefrlpError as error:
            remedy = 'To do without the encoder, set candidates.generator = "thesaurus".'
            raise CefrlpError(f"{error}\n{remedy}") from None


def _weighed_in(
    context: Context | None, targets: list[Target], most: int | None = None
) -> list[Target]:
    if not (context and targets):
        return targets
    return list(map(_with_chances, targets, context.chances(targets, most)))


def _regrouped(targets: Iterable[Target], like: Iterable[Sized]) -> list[list[Target]]:
    left = iter(targets)
    return [list(islice(left, len(own))) for own in like]


def _with_chances(target: Target, chances: Sequence[float]) -> Target:
    pairs = zip(target.candidates, chances, strict=True)
    return replace(target, candidates=tuple(replace(c, chance=chance) for c, chance in pairs))


def _by_lemma(target: Target, proposals: Mapping[str, float], but: set[str]) -> dict[str, float]:
    """Proposals come as they would be written, and in any part of speech."""
    fits: dict[str, float] = {}
    for word, fit in proposals.items():
        lemma = lemma_of_word(word, target.pos, target.tag)
        if lemma not in but and pool.suits(lemma, target.lemma.lower(), target.pos):
            fits[lemma] = max(fit, fits.get(lemma, fit))
    return fits
