"""The `encoder` as the candidate generator's context model."""

from collections.abc import Sequence

import numpy as np

from cefrlp.records import Target

from .combiner import Combiner, Signals


class EncoderContext:
    credit = "all-mpnet-base-v2 (Sentence Transformers) and roberta-base (Liu et al. 2019)"

    def __init__(self, *, device: str | None = None) -> None:
        self._ranker = Combiner(Signals())
        self.version = self._ranker.version

    def chances(self, targets: Sequence[Target]) -> list[list[float]]:
        found = []
        for target, scores in zip(targets, self._ranker.score(targets), strict=True):
            prior = np.array([c.chance for c in target.candidates], float)
            centred = np.array(scores) - (np.mean(scores) if scores else 0)
            odds = centred + 0.7 * np.log(prior / (1 - prior)) - 1
            found.append((1 / (1 + np.exp(-odds))).tolist())
        return found
