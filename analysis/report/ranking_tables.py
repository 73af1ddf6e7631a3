"""A benchmark report as tables, the same in every format."""

from collections.abc import Callable, Iterator, Sequence

from cefrlp.records import Pos
from cefrlp.scoring.resampling import PERMUTATIONS, RESAMPLES, Interval

from ..caveats import annotator_caveats, caveats
from ..results import Findings, Part, Reference, Result
from .formats import Best, Heading, Table, number

KINDS = ("Untrained", "Fitted", "Fitting not stated", "Oracle", "Reference")
_POS_NAMES = {pos.value: pos.name.lower() for pos in Pos}


def ranking_tables(report: Findings, digits: int = 2) -> list[Table]:
    tables = [_summary(report, digits)] if len(report.datasets) > 1 else []
    for reference in report.datasets:
        results = results_with_floor(report, reference)
        tables.append(_main(reference, results, digits))
        tables += _tests(report, reference, digits)
        tables += _breakdown(reference, results, "level", lambda r: r.by_level, digits)
        tables += _breakdown(reference, results, "part of speech", lambda r: r.by_pos, digits)
    signatures = [result.signature for result in report.results]
    return [*tables, Table(title="Signatures", verbatim=signatures)]


def results_with_floor(report: Findings, reference: Reference) -> list[Result]:
    """A dataset's results in the order of the tables, with the random floor among them."""
    results = [result for result in report.results if result.dataset == reference.dataset]
    if not any(map(_is_floor, results)):
        results.append(reference.random)
    return sorted(results, key=lambda result: KINDS.index(kind(result)))


def kind(result: Result) -> str:
    if _is_floor(result):
        return "Reference"
    if result.oracle:
        return "Oracle"
    if result.fitted_on is None:
        return "Fitting not stated"
    return "Fitted" if result.fitted_on else "Untrained"


def _is_floor(result: Result) -> bool:
    return result.ranker == "random" and result.fitted_on == ""


def _grouped(
    results: Sequence[Result], cells: Callable[[Result], Sequence[str]]
) -> list[Sequence[str] | Heading]:
    rows: list[Sequence[str] | Heading] = []
    for heading in KINDS:
        if group := [[r.label, *cells(r)] for r in results if kind(r) == heading]:
            rows += [Heading(heading), *group]
    return rows


def _interval(ci95: Interval | None, digits: int) -> str:
    return "-" if ci95 is None else f"[{ci95[0]:.{digits}f}, {ci95[1]:.{digits}f}]"


def _gap(result: Result, rivals: Sequence[Result], digits: int) -> str:
    fair = [r.gap for r in rivals if r.dataset == result.dataset and not r.oracle]
    is_best = not result.oracle and len(fair) > 1 and result.gap == max(fair)
    return (Best if is_best else str)(number(result.gap, digits))


def _kind_notes(results: Sequence[Result]) -> Iterator[str]:
    if any(kind(result) in ("Untrained", "Fitted") for result in results):
        yield "An untrained ranker has seen no substitution labels."
    if any(result.oracle for result in results):
        yield "An oracle sees the weights and keeps its best ranking: a bound, not a system."


def _summary(report: Findings, digits: int) -> Table:
    results = [r for reference in report.datasets for r in results_with_floor(report, reference)]
    found = {(result.label, result.dataset): result for result in results}

    def cells(row: Result) -> list[str]:
        line = (found.get((row.label, reference.dataset)) for reference in report.datasets)
        return [_gap(result, results, digits) if result else "-" for result in line]

    fitted = {r.label: r.fitted_on for r in results if r.fitted_on}
    protocols = "; ".join(f"{d.dataset}: {d.protocol}" for d in report.datasets)
    return Table(
        title="GAP",
        columns=["Ranker", *(reference.dataset for reference in report.datasets)],
        align="l" + "r" * len(report.datasets),
        rows=_grouped(list({result.label: result for result in results}.values()), cells),
        notes=[
            f"Protocols: {protocols}.",
            *(f"{name} was fitted on {data}." for name, data in fitted.items()),
            *report.warnings,
        ],
    )


def _main(reference: Reference, results: Sequence[Result], digits: int) -> Table:
    texts: dict[str, Callable[[Result], str]] = {
        "Fitted on": lambda r: r.fitted_on or "",
        "Coverage": lambda r: ", ".join(
            f"{name.replace('_', ' ')} {share:.1%}" for name, share in r.coverage.items()
        ),
    }
    texts = {column: text for column, text in texts.items() if any(map(text, results))}

    def cells(result: Result) -> list[str]:
        return [
            _gap(result, results, digits),
            _interval(result.ci95, digits),
            number(result.precision_at_1, digits),
            number(result.precision_at_3, digits),
            *(text(result) for text in texts.values()),
        ]

    rows, floor = _grouped(results, cells), reference.random
    notes = [
        f"{floor.scored:,} targets scored, and {floor.skipped:,} skipped that have no candidate "
        f"with weight. Intervals: {RESAMPLES:,} resamples of lemmas.",
        *_kind_notes(results),
    ]
    if own := reference.annotators:
        people = not annotator_caveats(reference.dataset, reference.annotator_kinds)
        label = "annotators" if people else f"annotators ({', '.join(reference.annotator_kinds)})"
        figures = [number(own.gap, digits), _interval(own.ci95, digits), "-", "-"]
        rows.append([label, *figures, *[""] * len(texts)])
        notes.append(
            "Annotators: each one's labels, ties and all, against the sum of the others'. "
            "That is a harder test than the rankers', not a ceiling."
        )
    notes += caveats(reference, results)
    return Table(
        title=f"GAP on {reference.dataset} ({reference.protocol})",
        columns=["Ranker", "GAP", "95% interval", "P@1", "P@3", *texts],
        align="lrrrr" + "l" * len(texts),
        rows=rows,
        notes=notes,
        dataset=reference.dataset,
    )


def _tests(report: Findings, reference: Reference, digits: int) -> Iterator[Table]:
    rows = [
        [
            test.ranker,
            test.against,
            f"{test.difference:+.{digits}f}",
            _interval(test.ci95, digits),
            f"{test.p:.4f}",
            f"{test.p_holm:.4f}",
        ]
        for test in report.comparisons
        if test.dataset == reference.dataset
    ]
    if rows:
        yield Table(
            title=f"Paired tests on {reference.dataset}",
            columns=["Ranker", "Against", "Difference", "95% interval", "p", "p (Holm)"],
            align="llrrrr",
            rows=rows,
            notes=[f"Two-sided, from {PERMUTATIONS:,} random swaps of whole lemmas."],
            dataset=reference.dataset,
        )


def _breakdown(
    reference: Reference,
    results: Sequence[Result],
    name: str,
    parts: Callable[[Result], dict[str, Part]],
    digits: int,
) -> Iterator[Table]:
    if groups := parts(reference.random):
        rows = _grouped(results, lambda r: [number(part.gap, digits) for part in parts(r).values()])
        yield Table(
            title=f"GAP on {reference.dataset} by the target's {name}",
            columns=["Ranker", *(_POS_NAMES.get(group, group) for group in groups)],
            align="l" + "r" * len(groups),
            rows=[*rows, ["scored targets", *(f"{part.scored:,}" for part in groups.values())]],
            notes=annotator_caveats(reference.dataset, reference.annotator_kinds),
            dataset=reference.dataset,
        )
