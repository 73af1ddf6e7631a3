"""Targets, and substitutes in their place, in their senses: "draws" for "attracts" is no A1."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Protocol

from cefrlp import plugins
from cefrlp.english.senses import SenseChances, likeliest, shares_of_use
from cefrlp.english.synsets import Synset
from cefrlp.levels.senses import sense_level, sense_origins, with_sense
from cefrlp.records import Candidate, Level, Target, UsedResource

# A substitute means what its target does. So a sense that WordNet joins to the target's, or puts
# next to it, is this many times as likely as the sentence alone makes it.
_SAME, _NEXT = 10, 4
_READ = 0.05  # the encoder may not have read a candidate with less chance, and it is not worth it


class SenseModel(Protocol):
    """The `cefrlp.senses` entry point `encoder` names a class that takes `device`."""

    version: str
    credit: str

    def senses(self, targets: Sequence[Target]) -> Sequence[Sequence[SenseChances]]:
        """For each target, how likely its senses are, and then those of each candidate there."""


@dataclass(frozen=True, slots=True, kw_only=True)
class CandidateInSense(Candidate):
    sense: str | None
    sense_level: Level | None


class Senses:
    """By a model that `reads` the sentence, which is loaded when it is needed; or the commonest."""

    def __init__(self, *, reads: bool, device: str | None = None) -> None:
        self.reads, self._device = reads, device

    @property
    def model(self) -> SenseModel:
        return _model(self._device)

    @property
    def origins(self) -> tuple[UsedResource, ...]:
        if not self.reads:
            return sense_origins()
        own = UsedResource("senses", "encoder", self.model.version, "", self.model.credit)
        return (*sense_origins(), own)

    def chances(self, targets: Sequence[Target]) -> list[SenseChances]:
        if self.reads and targets:
            return [
                own[0] for own in self.model.senses([replace(t, candidates=()) for t in targets])
            ]
        return [shares_of_use(target.lemma, target.pos) for target in targets]

    def given(self, targets: Sequence[Target], *, to_candidates: bool) -> list[Target]:
        """Each target with its sense. This is nearly free just after the encoder has weighed it."""
        if not self.reads:
            return [with_sense(_graded(t, {}, {}) if to_candidates else t) for t in targets]
        likely = (
            [c for c in t.candidates if to_candidates and (c.chance or 0) >= _READ] for t in targets
        )
        asked = [replace(t, candidates=tuple(own)) for t, own in zip(targets, likely, strict=True)]
        found = []
        for target, read, (own, *others) in zip(
            targets, asked, self.model.senses(asked), strict=True
        ):
            by_word = {c.word: each for c, each in zip(read.candidates, others, strict=True)}
            found.append(
                with_sense(_graded(target, own, by_word) if to_candidates else target, own)
            )
        return found


def _graded(target: Target, own: SenseChances, read: Mapping[str, SenseChances]) -> Target:
    gains: dict[Synset, float] = {}
    for sense, chance in ((s, p) for s, p in own.items() if p > 1 / _SAME**2):
        same = sense.synset
        near = (*same.hypernyms(), *same.hyponyms(), *same.similar_tos(), *same.verb_groups())
        for synset, times in (dict.fromkeys(near, _NEXT) | {same: _SAME}).items():
            gains[synset] = gains.get(synset, 1) + chance * (times - 1)

    def graded(candidate: Candidate) -> Candidate:
        alone = read.get(candidate.word) or shares_of_use(candidate.word, target.pos)
        odds = {sense: chance * gains.get(sense.synset, 1) for sense, chance in alone.items()}
        total = sum(odds.values())
        best = likeliest(chances := {sense: each / total for sense, each in odds.items()})
        return CandidateInSense(
            **{field.name: getattr(candidate, field.name) for field in fields(Candidate)},
            sense=best.key if best else None,
            sense_level=sense_level(candidate.level, chances),
        )

    return replace(target, candidates=tuple(map(graded, target.candidates)))


@lru_cache(maxsize=1)
def _model(device: str | None) -> SenseModel:
    model: SenseModel = plugins.load("senses", "encoder")(device=device)
    return model


def level_here(candidate: Candidate) -> Level | None:
    return candidate.sense_level if isinstance(candidate, CandidateInSense) else candidate.level
