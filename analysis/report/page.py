"""One self-contained HTML page: tables, plots, and the best and worst rankings."""

from collections.abc import Sequence
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from cefrlp import __version__

from ..results import Findings
from .formats import Best, Heading, Table
from .ranking_tables import results_with_floor


def as_html(tables: Sequence[Table], report: Findings | None = None) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.tests["best"] = lambda cell: isinstance(cell, Best)
    environment.tests["heading"] = lambda row: isinstance(row, Heading)
    template = files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        tables=tables,
        sections=_sections(report) if report else [],
        warnings=report.warnings if report else (),
        version=__version__,
    )


def _sections(report: Findings) -> list[dict[str, object]]:
    from .plots import gap_plot, level_plot

    return [
        {
            "dataset": reference.dataset,
            "results": results,
            "gap_plot": gap_plot(results, reference),
            "level_plot": level_plot(results) if reference.random.by_level else "",
        }
        for reference in report.datasets
        for results in [results_with_floor(report, reference)]
    ]
