"""`reproduce`: the paper's Tables 3, 4, 6 and 7, beside our figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cefrlp.datasets import loading
from cefrlp.errors import CefrlpError
from cefrlp.records import Level

from . import paper
from .caveats import caveats
from .dataset_stats import Stats, stats
from .evaluation import Evaluation
from .formats import Heading, Table, number
from .report_tables import KINDS, kind
from .results import FORMAT, Result
from .systems import named_ranker


@dataclass(frozen=True, slots=True, kw_only=True)
class Reproduction:
    """`not_run` gives each of the paper's rankers that could not be built, and the remedy."""

    format: int = FORMAT
    stats: dict[str, Stats]
    results: tuple[Result, ...]
    not_run: dict[str, str]
    warnings: tuple[str, ...]
    paper: dict[str, object]


def reproduce(
    rankers: Sequence[str] = (), *, sample: int | None = None, seed: int = 0, cache: bool = True
) -> Reproduction:
    """`rankers` add rows, or choose the weights of the paper's. `sample` is of LS-CIC alone."""
    datasets = [loading.load(name) for name in paper.DATASETS]
    counted = {dataset.name: stats(dataset) for dataset in datasets}
    if sample:
        datasets = [
            loading.sample(d, sample, seed=seed) if d.name == "ls-cic" else d for d in datasets
        ]
    evaluations = [Evaluation(dataset, seed) for dataset in datasets]
    given = [_paper_name(spec) for spec in rankers]
    results, not_run = [], {}
    # One ranker at a time is in memory. The user's come first, so that a mistake shows at once.
    for spec in [*rankers, *(name for name in paper.GAP if name not in given)]:
        try:
            ranker = named_ranker(spec, seed)
        except CefrlpError as error:
            if spec in rankers:
                raise
            not_run[spec] = str(error)
            continue
        results += [e.result(ranker.score(e.targets, seed=seed, cache=cache)) for e in evaluations]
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


def _paper_name(spec: str) -> str:
    name = spec.partition("@")[0]
    return {"context2vec+dmse:can": "context2vec+dmse", "dmse:maxc": "dmse"}.get(name, name)


def _keyed(rows: Mapping[str, Sequence[float]], keys: Sequence[str]) -> dict[str, dict[str, float]]:
    return {name: dict(zip(keys, row, strict=True)) for name, row in rows.items()}


def reproduction_tables(found: Reproduction) -> list[Table]:
    by_dataset: dict[str, dict[str, float]] = {}
    by_level = {}
    for result in found.results:
        by_dataset.setdefault(result.ranker, {})[result.dataset] = result.gap
        if result.by_level:
            by_level[result.ranker] = {level: part.gap for level, part in result.by_level.items()}
    fitted = {r.label: r.fitted_on for r in found.results if r.fitted_on}
    tables = [
        _counts(found.stats),
        _levels(found.stats["cefr-lp"]),
        Table(
            title="Table 6: GAP, ours (the paper's)",
            columns=["Ranker", *paper.DATASETS],
            align="lrrr",
            rows=_gap_rows(found.results, by_dataset, paper.GAP, paper.DATASETS),
            notes=[
                "The paper's models were trained on 61.6 M sentences. An oracle sees the weights.",
                *(f"{name} was fitted on {data}." for name, data in fitted.items()),
                *found.warnings,
            ],
        ),
        Table(
            title="Table 7: GAP on cefr-lp by the target's level, ours (the paper's)",
            columns=["Ranker", *paper.LEVELS],
            align="lrrrrr",
            rows=_gap_rows(found.results, by_level, paper.GAP_BY_LEVEL, paper.LEVELS),
        ),
    ]
    if found.not_run:
        reasons = [f"{name}: {reason}" for name, reason in found.not_run.items()]
        tables.append(Table(title="Not run", verbatim="\n".join(reasons).splitlines()))
    return [*tables, Table(title="Signatures", verbatim=[r.signature for r in found.results])]


def _counts(counted: dict[str, Stats]) -> Table:
    def cell(measure: str, dataset: str, theirs: str) -> str:
        digits = len(theirs.partition(".")[2])
        return f"{number(getattr(counted[dataset], measure), digits)} ({theirs})"

    rows = [
        [
            name.replace("_", " "),
            *(cell(name, *pair) for pair in zip(paper.DATASETS, row, strict=True)),
        ]
        for name, row in paper.COUNTS.items()
    ]
    kappa = f"{number(counted['cefr-lp'].kappa, 4)} ({paper.KAPPA})"
    return Table(
        title="Table 3: basic statistics, ours (the paper's)",
        columns=["Measure", *paper.DATASETS],
        align="lrrr",
        rows=[*rows, ["Fleiss' kappa", "-", "-", kappa]],
        notes=["The paper's ls-cic seems to leave out the 68 targets whose lemma is a phrase."],
    )


def _levels(counted: Stats) -> Table:
    rows = [
        [
            level.value,
            f"{counted.target_levels[level]:,} ({targets:,})",
            f"{counted.candidate_levels[level]:,} ({candidates:,})",
        ]
        for level, targets, candidates in zip(
            Level, paper.TARGET_LEVELS, paper.CANDIDATE_LEVELS, strict=True
        )
    ]
    return Table(
        title="Table 4: CEFR levels in cefr-lp, ours (the paper's)",
        columns=["Level", "Targets", "Candidates"],
        align="lrr",
        rows=rows,
    )


def _gap_rows(
    results: Sequence[Result],
    ours: Mapping[str, Mapping[str, float]],
    theirs: Mapping[str, Sequence[float]],
    columns: Sequence[str],
) -> list[Sequence[str] | Heading]:
    """The paper's rankers in its order, whether run or not, then the others; grouped by kind."""
    kinds = {result.ranker: kind(result) for result in results}
    run = set(map(_paper_name, kinds))
    kinds |= {n: "Oracle" if n in paper.ORACLES else "Untrained" for n in theirs if n not in run}
    order = {name: place for place, name in enumerate(paper.GAP)}
    names = sorted(kinds, key=lambda name: order.get(_paper_name(name), len(order)))

    def row(name: str) -> list[str]:
        cells = [number(ours.get(name, {}).get(column), 1) for column in columns]
        if figures := theirs.get(_paper_name(name)):
            cells = [f"{cell} ({figure})" for cell, figure in zip(cells, figures, strict=True)]
        return [f"{name} (oracle)" if kinds[name] == "Oracle" else name, *cells]

    rows: list[Sequence[str] | Heading] = []
    for heading in KINDS:
        if group := [row(name) for name in names if kinds[name] == heading]:
            rows += [Heading(heading), *group]
    return rows
