"""Candidates in a language that we have no lexicon for: the curator's, or a masked model's."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from cefrlp import plugins
from cefrlp.candidates.own_thesaurus import read_thesaurus
from cefrlp.levels.grader import load_levels
from cefrlp.records import Candidate, Pos, Target, UsedResource
from cefrlp.resources.word_lists import own_file, plain_word
from cefrlp.settings.targets import CandidateSettings

MASKED = "masked"


class BroughtCandidates:
    """Gives targets what the curator's thesaurus and level list have for them, word for word.

    If the settings name the encoder, a masked model serves the targets that still have none.
    """

    def __init__(
        self, settings: CandidateSettings, folder: Path, *, language: str, device: str | None = None
    ) -> None:
        self.settings, self.levels = settings, load_levels(settings.levels, folder, language)
        self._path = folder / settings.thesaurus if settings.thesaurus else None
        self._entries = read_thesaurus(self._path, language) if self._path else {}
        self._device = device
        self._model: Any = None

    @property
    def origins(self) -> tuple[UsedResource, ...]:
        found = [own_file("thesaurus", self._path)] if self._path else []
        if model := self._model:
            found.append(UsedResource("generator", MASKED, model.version, "", model.credit))
        return (*found, *self.levels.origins)

    def best_reading(self, target: Target) -> Target:
        return target

    def fill(self, targets: Sequence[Target]) -> list[Target]:
        filled = [replace(t, candidates=t.candidates or self._listed(t)) for t in targets]
        bare = [n for n, target in enumerate(filled) if not target.candidates]
        if bare and self.settings.generator != "thesaurus":
            for n, scores in zip(bare, self.proposals([filled[n] for n in bare]), strict=True):
                best = (Candidate(word=word, origin="proposed") for word in scores)
                filled[n] = replace(filled[n], candidates=tuple(islice(best, self.settings.most)))
        return list(map(self.levels.graded, filled))

    def proposals(self, targets: Sequence[Target]) -> list[dict[str, float]]:
        """The masked model's words with their scores, best first."""
        self._model = _masked_generator(self._device)
        found = self._model.generate(targets)
        return [dict(sorted(scores.items(), key=lambda pair: -pair[1])) for scores in found]

    def _listed(self, target: Target) -> tuple[Candidate, ...]:
        """The entry for the word as it is written, whose forms will fit; or else its lemma's."""
        for head in map(plain_word, (target.word, target.lemma)):
            listed = (self._entries.get((head, p), ()) for p in Pos if target.pos in (p, ""))
            words = {word.lower(): word for words in listed for word in words}
            if found := [word for key, word in words.items() if key != target.word.lower()]:
                return tuple(Candidate(word=w, origin="own") for w in found[: self.settings.most])
        return ()


@lru_cache(maxsize=1)
def _masked_generator(device: str | None) -> Any:
    return plugins.load("generators", MASKED)(variant=None, weights=None, seed=0, device=device)
