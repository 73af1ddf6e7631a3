"""All the evidence on a candidate, weighed by a small network. `recipes/combiner.py` fits it.

It is the default ranker, and the candidate generator's context model. For the generator, a second
network goes first with the quick evidence alone, and hopeless candidates are read no further.
Unlikely ones are read by MPNet alone, and weighed by a third.
"""

import hashlib
from collections.abc import Hashable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors import SafetensorError

from cefrlp.candidates import thesaurus
from cefrlp.candidates.entries import load_entries
from cefrlp.candidates.scorer import Scorer, load_scorer
from cefrlp.english.moby import Floats
from cefrlp.errors import InputError
from cefrlp.protocols import Evidence
from cefrlp.records import Target
from cefrlp.resources.download import checksum
from cefrlp.threads import in_batches

from ..seen import RECORD, Seen
from . import senses
from .reader import BATCH, load_reader
from .signals import DEEP, QUICK, Signals, key_of, load_masked_reader, only

WEIGHTS = Path(__file__).with_name("combiner.safetensors")
QUICK_WEIGHTS = WEIGHTS.with_name("quick.safetensors")
UNLIKELY_WEIGHTS = WEIGHTS.with_name("unlikely.safetensors")
QUICK_FEATURES = (*QUICK, *thesaurus.EVIDENCE)
FEATURES = (*QUICK_FEATURES, *DEEP)
EVIDENCE = (*FEATURES, "combiner_log_odds")
HOPELESS, LIKELY = 0.015, 0.1  # chances by the quick evidence


class Combiner:
    """The shipped one, or the one in a `folder` that `model fit` made."""

    credit = "all-mpnet-base-v2 (Sentence Transformers) and roberta-base (Liu et al. 2019)"
    english_only = True

    def __init__(self, *, device: str | None = None, folder: Path | None = None) -> None:
        self._device, self._file = device, folder / WEIGHTS.name if folder else WEIGHTS
        self._seen: Seen | None = None
        self._scorer: Scorer = load_scorer(WEIGHTS)
        if folder:
            self._seen, self._scorer = _fitted(folder)
        self._readers = load_reader(device), load_masked_reader(device)
        self.fitted_on = ", ".join(self._scorer.fitted_on)
        if self._seen:
            self.credit += f", fitted on {self._seen.release}"

    @cached_property
    def version(self) -> str:
        files = (self._file, QUICK_WEIGHTS, UNLIKELY_WEIGHTS, thesaurus.WEIGHTS, senses.WEIGHTS)
        fitted = hashlib.sha256("".join(map(checksum, files)).encode()).hexdigest()[:12]
        return "+".join([*(reader.version for reader in self._readers), fitted])

    def coverage(self, targets: Sequence[Target]) -> dict[str, float]:
        return self._seen.coverage(targets) if self._seen else {}

    def score(self, targets: Sequence[Target]) -> list[list[float]]:
        """Among candidates that someone has listed already."""
        return [self._scorer.log_odds(rows, "ranked").tolist() for rows in self.rows(targets)]

    def evidence(self, targets: Sequence[Target]) -> list[Evidence]:
        """The rows are of `EVIDENCE`, and the state is MPNet's, which it has just remembered."""
        found = self.rows(targets)
        return [
            Evidence(np.column_stack([rows, self._scorer.log_odds(rows, "accepted")]), states[0])
            for rows, states in zip(found, self._readers[0].states(targets), strict=True)
        ]

    def rows(self, targets: Sequence[Target], description: str = "") -> list[Floats]:
        """For each target, a row of `FEATURES` for each candidate."""

        def rows_of(some: Sequence[Target]) -> list[Floats]:
            context = self.read(some)
            pairs = zip(context.quick_rows(some), context.deep(some), strict=True)
            return [np.hstack(pair) for pair in pairs]

        load_entries()
        return in_batches(rows_of, targets, BATCH, description)

    def read(self, targets: Sequence[Target]) -> "Context":
        return Context(targets, self._device, self._scorer)


class Context(Signals):
    def __init__(self, targets: Sequence[Target], device: str | None, scorer: Scorer) -> None:
        super().__init__(targets, device)
        self._scorer = scorer
        self._quick_rows: dict[tuple[Hashable, str], Floats] = {}
        self._chances: dict[tuple[Hashable, str], float] = {}

    def chances(self, targets: Sequence[Target], most: int | None = None) -> list[list[float]]:
        """Among the generator's candidates, which hold opposites and mere neighbours too."""
        new = [only(t, (key not in self._quick_rows for key in _keys(t))) for t in targets]
        new = [target for target in new if target.candidates]
        for target, rows in zip(new, self.quick_rows(new), strict=True):
            self._quick_rows |= zip(_keys(target), rows, strict=True)
        guesses = [load_scorer(QUICK_WEIGHTS).chances(self._known(t)) for t in targets]
        hopeful, likely = [], []
        for target, own in zip(targets, guesses, strict=True):
            lowest = max(HOPELESS, np.sort(own)[::-1][:most].min(initial=1))
            is_new = np.array([key not in self._chances for key in _keys(target)], bool)
            hopeful.append(only(target, is_read := (own >= lowest) & is_new))
            likely.append(own[is_read] >= LIKELY)
        for target, is_likely, deep in zip(
            hopeful, likely, self.deep(hopeful, likely), strict=True
        ):
            rows = np.hstack([self._known(target), deep])
            chances = load_scorer(UNLIKELY_WEIGHTS).chances(rows)
            chances[is_likely] = self._scorer.chances(rows[is_likely])
            self._chances |= zip(_keys(target), chances.tolist(), strict=True)
        return [
            list(map(self._chances.get, _keys(target), own.tolist()))
            for target, own in zip(targets, guesses, strict=True)
        ]

    def _known(self, target: Target) -> Floats:
        rows = [self._quick_rows[key] for key in _keys(target)]
        return np.array(rows, np.float32).reshape(-1, len(QUICK_FEATURES))

    def quick_rows(self, targets: Sequence[Target]) -> list[Floats]:
        """For each target, a row of `QUICK_FEATURES` for each candidate."""
        pairs = zip(self.quick(targets), map(thesaurus.evidence_on, targets), strict=True)
        return [np.hstack(pair) for pair in pairs]


def _keys(target: Target) -> list[tuple[Hashable, str]]:
    own = key_of(target)
    return [(own, candidate.word) for candidate in target.candidates]


def _fitted(folder: Path) -> tuple[Seen, Scorer]:
    remedy = f"Make one with: cefrlp model fit RELEASE --ranker encoder -o {folder}"
    if not (seen := Seen.read(folder)):
        raise InputError(folder, f"there is no fitted encoder here (no {RECORD}). {remedy}")
    if seen.ranker != "encoder":
        raise InputError(folder, f"this model was fitted as {seen.ranker}; name that ranker.")
    try:
        scorer = Scorer.read(folder / WEIGHTS.name)
    except (OSError, KeyError, TypeError, ValueError, SafetensorError):
        raise InputError(folder, f"this model is damaged; delete it. {remedy}") from None
    if scorer.features != FEATURES:
        raise InputError(folder, f"another version of cefrlp fitted this; delete it. {remedy}")
    return seen, scorer
