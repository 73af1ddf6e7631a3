"""What is benchmarked: rankers and predictions files, behind one face."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cefrlp.datasets.predictions import is_meant_for, read_predictions
from cefrlp.errors import InputError
from cefrlp.protocols import Oracle, Ranker
from cefrlp.records import Dataset, Target, is_scorable
from cefrlp.scoring.gap import Rows
from cefrlp.scoring.lookup import as_ranker, find_ranker
from cefrlp.scoring.rankers import FrequencyRanker
from cefrlp.scoring.running import blind, run


@dataclass(frozen=True, slots=True, kw_only=True)
class Scored:
    """A system's scores for the scorable targets of a dataset, and what it says of itself."""

    name: str
    scores: Rows
    version: str | None = None
    oracle: bool = False
    fitted_on: str | None = None
    coverage: Mapping[str, float] | None = None


@dataclass(frozen=True, slots=True)
class NamedRanker:
    name: str
    ranker: Ranker | Oracle
    identity: str  # what the cache knows it by

    def score(self, targets: Sequence[Target], *, seed: int, cache: bool) -> Scored:
        ranker = self.ranker
        cache = cache and not isinstance(ranker, FrequencyRanker)  # quicker than a look-up
        scores = run(ranker, targets, name=self.identity, seed=seed, cache=cache)
        coverage = None
        if hasattr(ranker, "coverage"):
            shares = ranker.coverage([blind(target) for target in targets])
            coverage = {name: float(v) for name, v in shares.items() if math.isfinite(v)}
        version = getattr(ranker, "version", None)
        # Our own rankers say so if they are fitted; of others nothing is assumed.
        ours = type(ranker).__module__.startswith("cefrlp.")
        fitted_on = getattr(ranker, "fitted_on", "" if ours else None)
        if not isinstance(fitted_on, str | None):
            fitted_on = ", ".join(fitted_on)
        return Scored(
            name=self.name,
            scores=scores,
            version=None if version is None else str(version),
            oracle=isinstance(ranker, Oracle),
            fitted_on=fitted_on,
            coverage=coverage,
        )


def named_ranker(given: object, seed: int, name: str | None = None) -> NamedRanker:
    if isinstance(given, str):
        return NamedRanker(name or given, find_ranker(given, seed=seed), given)
    origin = given if hasattr(given, "__qualname__") else type(given)
    own = getattr(origin, "__name__", "ranker").strip("<>")
    # Two objects of one class and version may differ, so the name that the user gave counts too.
    return NamedRanker(name or own, as_ranker(given), f"{origin.__module__}:{name or own}")


def read_files(paths: Sequence[Path], datasets: Sequence[Dataset]) -> list[list[Scored]]:
    """For each dataset, the files that are meant for it. A file must fit at least one."""
    from cefrlp.resources.download import checksum

    found: list[list[Scored]] = [[] for _ in datasets]
    names = Counter(path.name for path in set(paths))
    for path in paths:
        misfits = []
        for dataset, files in zip(datasets, found, strict=True):
            try:
                rows = read_predictions(path, dataset)
            except InputError as error:
                if len(datasets) == 1 or is_meant_for(path, dataset):
                    raise
                misfits.append(f"for {dataset.name}, {error.problem}")
                continue
            scores = [row for target, row in zip(dataset, rows, strict=True) if is_scorable(target)]
            name = path.name if names[path.name] == 1 else str(path)
            files.append(Scored(name=name, scores=scores, version=checksum(path)[:12]))
        if len(misfits) == len(datasets):
            raise InputError(path, f"it fits none of the datasets: {misfits[0]}")
    return found


def free_name(name: str, taken: Sequence[str]) -> str:
    names = (name, *(f"{name} ({number})" for number in range(2, len(taken) + 2)))
    return next(name for name in names if name not in taken)
