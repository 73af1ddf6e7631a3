"""Candidates for a word in its sentence: the one generator behind `select`, `add` and `suggest`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from cefrlp import plugins
from cefrlp.errors import CefrlpError
from cefrlp.lexicon.entries import Origin
from cefrlp.lexicon.lexicon import Lexicon
from cefrlp.protocols import ContextModel
from cefrlp.records import Candidate, Target
from cefrlp.settings.targets import CandidateSettings

BATCH = 32  # targets that are read together
_READ = 48  # of the thesaurus's best are read in the sentence

Wanted = Callable[[Candidate], bool]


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
        self._chooses = self.settings.rule == "best" and not self.settings.thesaurus
        self.in_context = self._chooses and self.settings.generator != "thesaurus"

    @cached_property
    def model(self) -> ContextModel:
        model: ContextModel = plugins.load("context", self.settings.generator)(device=self._device)
        return model

    @property
    def origins(self) -> tuple[Origin, ...]:
        """What to record with the targets, so that a release says how its candidates came."""
        if not self.in_context:
            return self.lexicon.origins
        name, model = self.settings.generator, self.model
        return (*self.lexicon.origins, Origin("generator", name, model.version, "", model.credit))

    def fill(self, targets: Sequence[Target]) -> list[Target]:
        """Each target with the candidates that are worth paying for, best first.

        A target that already has candidates keeps them as given; they gain a chance, and a level
        where they have none.
        """
        if self.in_context and targets:
            self._require_model()
        given = iter(self._rated([t for t in targets if t.candidates]))
        made = iter(self.ranked([t for t in targets if not t.candidates]))
        return [next(given) if t.candidates else self._cut(next(made)) for t in targets]

    def ranked(
        self, targets: Sequence[Target], *, wanted: Wanted | None = None, depth: int = 0
    ) -> list[Target]:
        """Each target with all the candidates that were weighed, best first.

        Only those that are `wanted` are weighed, and `depth` asks for more than are usual.
        """
        depth = max(depth, _READ, self.settings.most)
        pooled = [self._pooled(target, wanted, depth) for target in targets]
        return [_best_first(t) for t in self._in_context(pooled)] if self.in_context else pooled

    def _pooled(self, target: Target, wanted: Wanted | None, depth: int) -> Target:
        offered = list(filter(wanted, self.lexicon.offer(target.lemma, target.pos).candidates))
        kept = offered[:depth] if self._chooses else offered
        return replace(self._graded(target), candidates=tuple(kept))

    def _graded(self, target: Target) -> Target:
        return replace(target, level=target.level or self.lexicon.level(target.lemma, target.pos))

    def _rated(self, targets: Sequence[Target]) -> list[Target]:
        rated = []
        for t in targets:
            chances = self.lexicon.scores(t.lemma, t.pos, [c.word for c in t.candidates])
            candidates = (
                replace(c, level=c.level or self.lexicon.level(c.word, t.pos), chance=chance)
                for c, chance in zip(t.candidates, chances, strict=True)
            )
            rated.append(replace(self._graded(t), candidates=tuple(candidates)))
        return self._in_context(rated) if self.in_context else rated

    def _in_context(self, targets: Sequence[Target]) -> list[Target]:
        found = []
        for first in range(0, len(targets), BATCH):
            batch = targets[first : first + BATCH]
            for target, chances in zip(batch, self.model.chances(batch), strict=True):
                pairs = zip(target.candidates, chances, strict=True)
                found.append(
                    replace(target, candidates=tuple(replace(c, chance=p) for c, p in pairs))
                )
        return found

    def _cut(self, target: Target) -> Target:
        most = self.settings.most
        if self.settings.rule == "paper" and len(target.candidates) > most:
            return replace(target, candidates=())
        return replace(target, candidates=target.candidates[:most])

    def _require_model(self) -> None:
        try:
            self.model  # noqa: B018
        except CefrlpError as error:
            remedy = 'To do without it, set candidates.generator = "thesaurus" in cefrlp.toml.'
            raise CefrlpError(f"{error}\n{remedy}") from None


def _best_first(target: Target) -> Target:
    ordered = sorted(target.candidates, key=lambda candidate: -(candidate.chance or 0))
    return replace(target, candidates=tuple(ordered))
