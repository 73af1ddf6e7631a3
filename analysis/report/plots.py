"""Plots as SVG, drawn here so that the page needs no script and no network.

Each is as narrow as a phone, with a label over each interval, and the page scales it up.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import altair as alt
import vl_convert

from cefrlp.scoring.resampling import Interval

from .formats import printable

_WIDTH = 300
_COLOURS = {
    "Untrained": "#1f66a8",
    "Fitted": "#c2570c",
    "Fitting not stated": "#11806a",
    "Oracle": "#8a4fb0",
    "Reference": "#6b7280",
    "Published": "#1b1f24",
}


class Mark(NamedTuple):
    label: str
    kind: str
    value: float
    ci95: Interval | None = None


def span(marks: Sequence[Mark]) -> tuple[float, float]:
    ends = [end for mark in marks for end in mark.ci95 or (mark.value,)]
    return min(ends), max(ends)


def interval_plot(
    marks: Sequence[Mark], title: str, *, within: tuple[float, float] | None = None
) -> str:
    """Each value and its interval. Plots that share an axis, `within`, have no legend."""
    rows = [
        # A control character in a label aborts the renderer, and the whole process with it.
        {"row": row, "label": printable(mark.label), "kind": mark.kind, "value": mark.value}
        | dict(zip(("low", "high"), mark.ci95 or (mark.value, mark.value), strict=True))
        for row, mark in enumerate(marks)
    ]
    kinds = [name for name in _COLOURS if any(mark.kind == name for mark in marks)]
    legend = None if within else alt.Legend(orient="bottom", columns=3, columnPadding=20)
    base = alt.Chart().encode(y=alt.Y("row:O", axis=None))
    coloured = base.encode(
        color=alt.Color("kind:N", title=None, legend=legend).scale(
            domain=kinds, range=[_COLOURS[name] for name in kinds]
        )
    )
    scale = alt.Scale(domain=list(within or span(marks)), zero=False, padding=8)
    data: Any = {"values": rows}
    chart = alt.layer(
        base.mark_rule(color="#c9ced6", strokeDash=[1, 3], yOffset=7),
        coloured.mark_rule(strokeWidth=2, yOffset=7).encode(
            x=alt.X("low:Q", title=printable(title), scale=scale).axis(tickCount=5), x2="high:Q"
        ),
        coloured.mark_circle(size=60, opacity=1, yOffset=7).encode(x="value:Q"),
        base.mark_text(align="left", x=3, dy=-6, limit=_WIDTH - 6).encode(text="label:N"),
        data=data,
    ).properties(width=_WIDTH, height=alt.Step(30))
    styled = chart.configure_axis(titleFontWeight="normal", gridColor="#eceef1")
    return vl_convert.vegalite_to_svg(styled.to_dict(validate=False), allowed_base_urls=[])
