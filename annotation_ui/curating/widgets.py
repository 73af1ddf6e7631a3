"""What the curator's pages share."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import streamlit as st

from cefrlp.errors import CefrlpError
from cefrlp.records import Pos, Target

from ..plain_text import note, shown

T = TypeVar("T")

_COLOUR = "#4b87ee"


def held(key: object, read: Callable[[], T]) -> T:
    """What a page shows, read once. Work that arrives meanwhile must not move it under a click."""
    kept: dict[object, T] = st.session_state.setdefault("held", {})
    if key not in kept:
        kept[key] = read()
    return kept[key]


def refresh() -> None:
    st.session_state.pop("held", None)


@contextmanager
def changing(done: str) -> Iterator[None]:
    """Make a change, and draw the page anew. A refusal is shown in place, and keeps the form."""
    try:
        yield
    except CefrlpError as error:
        note(str(error), bad=True)
    else:
        st.session_state.outcome = done
        refresh()
        st.rerun()


def show_outcome() -> None:
    if outcome := st.session_state.pop("outcome", None):
        note(outcome)


def figures(values: Mapping[str, object]) -> None:
    for column, (name, value) in zip(st.columns(len(values)), values.items(), strict=True):
        column.metric(name, shown(value))


def chart(values: Mapping[Any, float | None], x: str, y: str, *, points: bool = False) -> None:
    """Bars in the given order, or `points` on a numbered axis."""
    rows = [{"x": key, "y": value} for key, value in values.items() if value is not None]
    across: dict[str, Any] = {"type": "nominal", "sort": None, "axis": {"labelAngle": 0}}
    if points:
        across = {"type": "quantitative", "axis": {"tickMinStep": 1, "format": "d"}}
    specification = {
        "mark": {"type": "circle" if points else "bar", "color": _COLOUR, "tooltip": True},
        "encoding": {
            "x": {"field": "x", "title": x, **across},
            "y": {"field": "y", "title": y, "type": "quantitative"},
        },
        # A thousand points are slow to draw as SVG.
        "usermeta": {"embedOptions": {"renderer": "canvas" if points else "svg"}},
    }
    st.vega_lite_chart(rows, specification, height=260)


def stacked_bar(parts: Mapping[str, int], title: str) -> None:
    """Three counts as shares of one bar, from dark to light."""
    rows = [
        {"part": f"{count:,} {name}", "count": count, "order": order}
        for order, (name, count) in enumerate(parts.items())
    ]
    shades = {"domain": [row["part"] for row in rows], "range": [_COLOUR, "#a9c5f7", "#8884"]}
    legend = {"title": title, "orient": "top", "titleOrient": "left"}
    specification = {
        "mark": {"type": "bar", "height": 14},
        "encoding": {
            "x": {"field": "count", "type": "quantitative", "stack": "normalize", "axis": None},
            "color": {"field": "part", "scale": shades, "legend": legend},
            "order": {"field": "order"},
        },
    }
    st.vega_lite_chart(rows, specification, height=70)


def page_of(count: int, size: int, what: str, key: str) -> slice:
    """Asks which page of `count` things to show."""
    pages = max(1, -(-count // size))
    st.session_state[key] = min(st.session_state.get(key, 1), pages)
    label = f"Page of {pages:,} ({count:,} {what})"
    page = st.number_input(label, min_value=1, max_value=pages, key=key, width=260)
    return slice((page - 1) * size, page * size)


def pos_name(pos: Pos) -> str:
    return pos.name.lower()


def title(target: Target) -> str:
    return f"Target {target.id}: {target.lemma} ({pos_name(target.pos)}, {shown(target.level)})"
