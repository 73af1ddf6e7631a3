"""`bench`: rankers and predictions files against datasets."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cefrlp.datasets import loading
from cefrlp.datasets.registry import PUBLISHED
from cefrlp.errors import CefrlpError
from cefrlp.garbage_collection import garbage_collection_paused
from cefrlp.records import Dataset
from cefrlp.scoring.resampling import holm, paired_test

from .caveats import caveats
from .evaluation import Evaluation
from .report.formats import as_text
from .report.output import target_rows, write_output
from .report.ranking_tables import ranking_tables
from .results import Comparison, Findings, Result
from .systems import free_name, named_ranker, read_files

if TYPE_CHECKING:
    import pandas as pd

DatasetLike = str | PathLike[str] | Dataset


class Report(Findings):
    """A benchmark run. Print it, or `write` it."""

    def __str__(self) -> str:
        return as_text(ranking_tables(self))

    def write(self, path: str | PathLike[str], *, digits: int = 2, force: bool = False) -> None:
        """Save as .json, .md, .tex, .html or .txt, or each target's GAP as .csv or the like."""
        write_output(Path(path), self, ranking_tables(self, digits), force=force)

    def to_frame(self) -> "pd.DataFrame":
        """A row for each dataset, ranker and scored target."""
        import pandas as pd

        return pd.DataFrame(target_rows(self))


def bench(
    datasets: DatasetLike | Iterable[DatasetLike],
    rankers: object = (),
    *,
    predictions: str | PathLike[str] | Iterable[str | PathLike[str]] = (),
    baseline: str | None = None,
    sample: int | None = None,
    all_candidates: bool = False,
    seed: int = 0,
    cache: bool = True,
) -> Report:
    """GAP with intervals, breakdowns and paired tests.

    `rankers` is one ranker, a list, or a dictionary by name. A ranker is a name, an object with
    `score(targets)`, or a function from a target to a score for each of its candidates:

    >>> def shorter(target):
    ...     return [-len(candidate.word) for candidate in target.candidates]
    >>> print(bench("cefr-lp", [shorter, "frequency"]))

    Every pair of rankers is tested, or with `baseline` each ranker against the one of that name.
    """
    paths = [Path(path) for path in _listed(predictions)]
    with garbage_collection_paused():
        loaded = _load(_listed(datasets), sample, all_candidates, seed)
        evaluations = [Evaluation(dataset, seed) for dataset in loaded]
        files = read_files(paths, loaded)
    if isinstance(rankers, Mapping):
        named = [named_ranker(ranker, seed, name) for name, ranker in rankers.items()]
    else:
        given = _listed(rankers) or ([] if paths else ["random", "frequency"])
        named = [named_ranker(ranker, seed) for ranker in given]
    names = [*(r.name for r in named), *(file.name for some in files for file in some), "random"]
    if baseline is not None and baseline not in names:
        known = ", ".join(dict.fromkeys(names))
        raise CefrlpError(f"The baseline {baseline!r} is not among those scored: {known}.")

    results: list[Result] = []
    comparisons: list[Comparison] = []
    references = [evaluation.reference() for evaluation in evaluations]
    for evaluation, reference, own_files in zip(evaluations, references, files, strict=True):
        found: list[Result] = []
        scored = (r.score(evaluation.targets, seed=seed, cache=cache) for r in named)
        for system in (system for source in (scored, own_files) for system in source):
            name = free_name(system.name, [result.ranker for result in found])
            found.append(evaluation.result(replace(system, name=name)))
        results += found
        comparisons += _compare(evaluation, _pairs(found, reference.random, baseline))
    return Report(
        results=tuple(results),
        comparisons=tuple(comparisons),
        datasets=tuple(references),
        warnings=tuple(
            caveat for reference in references for caveat in caveats(reference, results)
        ),
    )


def _listed(given: Any) -> list[Any]:
    is_many = isinstance(given, Iterable) and not isinstance(given, str | Dataset)
    return list(given) if is_many and not hasattr(given, "score") else [given]


def _load(
    given: Sequence[DatasetLike], sample: int | None, all_candidates: bool, seed: int
) -> list[Dataset]:
    if not given:
        raise CefrlpError(f"Give a dataset: a path, or one of {', '.join(PUBLISHED)}.")
    datasets: list[Dataset] = []
    for one in given:
        dataset = as_dataset(one, all_candidates=all_candidates)
        if sample is not None:
            dataset = loading.sample(dataset, sample, seed=seed)
        datasets.append(replace(dataset, name=free_name(dataset.name, [d.name for d in datasets])))
    return datasets


def as_dataset(given: DatasetLike, *, all_candidates: bool = False) -> Dataset:
    if isinstance(given, Dataset):
        return given
    return loading.load(given, all_candidates=all_candidates)


def _pairs(
    results: Sequence[Result], random: Result, baseline: str | None
) -> list[tuple[Result, Result]]:
    """Oracles see the weights, so they are not tested. A lone ranker is tested against chance."""
    fair = [result for result in results if not result.oracle]
    if baseline is None and len(fair) > 1:
        return list(combinations(sorted(fair, key=lambda result: -result.gap), 2))
    bases = [result for result in (*results, random) if result.ranker == (baseline or "random")]
    return [(result, base) for base in bases[:1] for result in fair if result is not base]


def _compare(evaluation: Evaluation, pairs: Sequence[tuple[Result, Result]]) -> list[Comparison]:
    def gaps(result: Result) -> Any:
        return np.fromiter(result.target_gaps.values(), dtype=float)

    tests = [
        paired_test(gaps(a), gaps(b), evaluation.lemmas, seed=evaluation.seed) for a, b in pairs
    ]
    corrected = holm([test.p for test in tests]) if tests else []
    return [
        Comparison(
            dataset=first.dataset,
            ranker=first.label,
            against=second.label,
            difference=test.difference,
            ci95=test.ci95,
            p=test.p,
            p_holm=p_holm,
        )
        for (first, second), test, p_holm in zip(pairs, tests, corrected, strict=True)
    ]
