"""The results of ranking as tables, the same in every format."""

from collections.abc import Iterator, Sequence

from cefrlp.plurals import counted
from cefrlp.scoring.resampling import RESAMPLES

from ..caveats import annotator_caveats, caveats
from ..results import Findings, Reference, Result
from .cells import (
    KINDS,
    breakdowns,
    grouped,
    interval_text,
    kind,
    published_rows,
    system_notes,
    tests_table,
)
from .formats import Best, Table, number


def ranking_section(reference: Reference) -> str:
    return f"Ranking on {reference.dataset}"


def ranking_tables(report: Findings, digits: int) -> Iterator[Table]:
    if len(report.datasets) > 1:
        yield _summary(report, digits)
    for reference in report.datasets:
        results, section = results_with_references(report, reference), ranking_section(reference)
        yield _main(reference, results, digits)
        tests = [t for t in report.comparisons if t.dataset == reference.dataset]
        yield from tests_table([test for test in tests if test.metric == "gap"], digits, section)
        yield from breakdowns(reference, results, "GAP", digits, section)


def results_with_references(report: Findings, reference: Reference) -> list[Result]:
    """A dataset's results in the order of the tables, with the references among them."""
    results = report.ranking_results(reference.dataset)
    asked = {result.spec for result in results}
    results += (r for r in (reference.thesaurus, reference.random) if r and r.spec not in asked)
    return sorted(results, key=lambda result: KINDS.index(kind(result)))


def _gap(result: Result, rivals: Sequence[Result], digits: int) -> str:
    fair = [r.gap for r in rivals if r.dataset == result.dataset and not r.oracle]
    is_best = not result.oracle and len(fair) > 1 and result.gap == max(fair)
    return (Best if is_best else str)(number(result.gap, digits))


def _summary(report: Findings, digits: int) -> Table:
    results = [
        r for reference in report.datasets for r in results_with_references(report, reference)
    ]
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
        rows=grouped(list({result.label: result for result in results}.values()), cells),
        notes=[
            f"Protocols: {protocols}.",
            *(f"{name} was fitted on {data}." for name, data in fitted.items()),
            *report.warnings,
        ],
    )


def _main(reference: Reference, results: Sequence[Result], digits: int) -> Table:
    def cells(result: Result) -> list[str]:
        return [
            _gap(result, results, digits),
            interval_text(result.ci95, digits),
            number(result.precision_at_1, digits),
            number(result.precision_at_3, digits),
        ]

    rows, floor = grouped(results, cells), reference.random
    notes = [
        f"{counted(floor.scored, 'target')} scored, and {floor.skipped:,} skipped that have no "
        f"candidate with weight. Intervals: {RESAMPLES:,} resamples of lemmas.",
        *system_notes(results),
    ]
    if own := reference.annotators:
        people = not annotator_caveats(reference.dataset, reference.annotator_kinds)
        label = "annotators" if people else f"annotators ({', '.join(reference.annotator_kinds)})"
        rows.append([label, number(own.gap, digits), interval_text(own.ci95, digits), "-", "-"])
        notes.append(
            "Annotators: each one's labels, ties and all, against the sum of the others'. "
            "That is a harder test than the rankers', not a ceiling."
        )
    if reference.protocol.startswith("strings as given"):
        notes.append("Published figures on Swords follow another protocol: give --merge-lemmas.")
    return Table(
        title=f"GAP on {reference.dataset} ({reference.protocol})",
        columns=["Ranker", "GAP", "95% interval", "P@1", "P@3"],
        align="lrrrr",
        rows=rows + published_rows(reference, ["gap", "", "", ""]),
        notes=[*notes, *caveats(reference, results)],
        section=ranking_section(reference),
    )
