"""A weighted sum of several kinds of evidence. `benchmarks/fit_combiner.py` fits the weights."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cefrlp.lexicon import evidence
from cefrlp.records import Target

from ..folder import fingerprint
from .checkpoints import load_encoder, load_masked_model
from .comparing import ENCODER, Comparer
from .masking import MASKED_MODEL, MaskedModel

WEIGHTS = Path(__file__).with_name("combiner.json")
SIGNALS = ("similarity", "masked_fit", "several_pieces", *evidence.FEATURES)


class Signals:
    """All the evidence on each candidate. None of it was fitted to labelled data."""

    def __init__(self) -> None:
        self._comparer = Comparer(load_encoder(ENCODER))
        self._masked = MaskedModel(load_masked_model(MASKED_MODEL))
        self.version = f"{self._comparer.version}+{self._masked.version}"

    def of(self, targets: Sequence[Target]) -> list[NDArray[np.float64]]:
        """For each target, a row of `SIGNALS` for each candidate."""
        found = zip(targets, self._comparer.score(targets), self._masked.fits(targets), strict=True)
        return [
            np.column_stack(
                [
                    similarities,
                    [fit.log_probability for fit in fits],
                    [fit.pieces > 1 for fit in fits],
                    evidence.evidence(
                        t.lemma.lower(), t.pos, [c.word.lower() for c in t.candidates]
                    ),
                ]
            )
            for t, similarities, fits in found
        ]


class Combiner:
    def __init__(self, signals: Signals) -> None:
        stored = json.loads(WEIGHTS.read_text(encoding="utf-8"))
        self._signals = signals
        self._weights = np.array([stored["weights"].get(name, 0) for name in SIGNALS])
        self.fitted_on = ", ".join(stored["fitted_on"])
        self.version = f"{signals.version}+{fingerprint(WEIGHTS)[:8]}"

    def score(self, targets: Sequence[Target]) -> list[list[float]]:
        return [(rows @ self._weights).tolist() for rows in self._signals.of(targets)]
