"""Plots as SVG, drawn here so that the page needs no script and no network."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import vl_convert

from ..results import Reference, Result
from .formats import printable
from .ranking_tables import kind

_COLOURS = {
    "Untrained": "#1f66a8",
    "Fitted": "#c2570c",
    "Fitting not stated": "#11806a",
    "Oracle": "#8a4fb0",
    "Reference": "#6b7280",
}


def gap_plot(results: Sequence[Result], reference: Reference) -> str:
    """Each ranker's GAP and interval, with a line at the random floor."""
    rows = [_row(result.label, kind(result), result.gap, result.ci95) for result in results]
    if own := reference.annotators:
        rows.append(_row("annotators", "Reference", own.gap, own.ci95))
    floor = alt.Chart(_data([{"gap": reference.random.gap}]))
    rule = floor.mark_rule(strokeDash=[4, 3], color=_COLOURS["Reference"]).encode(x="gap:Q")
    return _svg((rule + _intervals(rows, "GAP, with its 95% interval")).properties(width=520))


def level_plot(results: Sequence[Result]) -> str:
    """The same in a panel for each level."""
    rows = [
        _row(result.label, kind(result), part.gap, part.ci95) | {"level": level}
        for result in results
        for level, part in result.by_level.items()
    ]
    panels = _intervals(rows, "GAP").properties(width=115)
    return _svg(panels.facet(column=alt.Column("level:N", title=None), spacing=14))


def _row(ranker: str, group: str, gap: float, ci95: tuple[float, float] | None) -> dict[str, Any]:
    low, high = ci95 or (gap, gap)
    # A control character in a label aborts the renderer, and the whole process with it.
    return {"ranker": printable(ranker), "kind": group, "gap": gap, "low": low, "high": high}


def _data(rows: list[dict[str, Any]]) -> Any:
    return {"values": rows}


def _intervals(rows: list[dict[str, Any]], title: str) -> Any:
    kinds = [name for name in _COLOURS if any(row["kind"] == name for row in rows)]
    order = list(dict.fromkeys(row["ranker"] for row in rows))
    base = alt.Chart().encode(
        y=alt.Y("ranker:N", title=None, scale=alt.Scale(domain=order)).axis(labelLimit=240),
        color=alt.Color("kind:N", title=None)
        .scale(domain=kinds, range=[_COLOURS[name] for name in kinds])
        .legend(orient="bottom"),
    )
    low = alt.X("low:Q", title=title, scale=alt.Scale(zero=False, padding=8))
    bars = base.mark_rule(strokeWidth=2).encode(x=low, x2="high:Q")
    points = base.mark_circle(size=70, opacity=1).encode(x="gap:Q")
    return alt.layer(bars, points, data=_data(rows))


def _svg(chart: Any) -> str:
    styled = chart.configure_axis(labelFontSize=12, titleFontWeight="normal", gridColor="#eceef1")
    return vl_convert.vegalite_to_svg(styled.to_dict(), allowed_base_urls=[])
