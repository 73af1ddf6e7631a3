"""`reproduce`: the paper's Tables 3, 4, 6 and 7, beside our figures."""

from collections.abc import Mapping, Sequence

from cefrlp.datasets import loading
from cefrlp.errors import CefrlpError

from . import paper
from .caveats import caveats
from .dataset_stats import stats
from .evaluation import Evaluation
from .options import Options
from .results import Census, Reproduction
from .systems import named_ranker


def reproduce(
    rankers: Sequence[str] = (),
    *,
    sample: int | None = None,
    seed: int = 0,
    cache: bool = True,
    device: str | None = None,
) -> Reproduction:
    """`rankers` add rows, or choose the weights of the paper's. `sample` is of LS-CIC alone."""
    datasets = [loading.load(name) for name in paper.DATASETS]
    counted: dict[str, Census] = {dataset.name: stats(dataset) for dataset in datasets}
    if sample:
        datasets = [
            loading.sample(d, sample, seed=seed) if d.name == "ls-cic" else d for d in datasets
        ]
    options = Options(seed=seed, cache=cache, device=device)
    evaluations = [Evaluation(dataset, options) for dataset in datasets]
    given = [paper.row_of(spec) for spec in rankers]
    results, not_run = [], {}
    # One ranker at a time is in memory. The user's come first, so that a mistake shows at once.
    for spec in [*rankers, *(name for name in paper.GAP if name not in given)]:
        try:
            ranker = named_ranker(spec, options)
        except CefrlpError as error:
            if spec in rankers:
                raise
            not_run[spec] = str(error)
            continue
        results += [e.result(ranker.score(e.shown)) for e in evaluations]
    references = [evaluation.reference() for evaluation in evaluations]
    warnings = [warning for reference in references for warning in caveats(reference, results)]
    warnings += [f"Ours on {d.name}: {d.protocol}." for d in datasets if "sample" in d.protocol]
    return Reproduction(
        stats=counted,
        results=(*results, *(reference.random for reference in references)),
        not_run=not_run,
        warnings=tuple(warnings),
        paper={
            "gap": _keyed(paper.GAP, paper.DATASETS),
            "gap_by_level": _keyed(paper.GAP_BY_LEVEL, paper.LEVELS),
        },
    )


def _keyed(rows: Mapping[str, Sequence[float]], keys: Sequence[str]) -> dict[str, dict[str, float]]:
    return {name: dict(zip(keys, row, strict=True)) for name, row in rows.items()}
