"""Table 7 as a plot."""

from collections.abc import Sequence
from pathlib import Path

import altair as alt

from cefrlp.errors import InputError
from cefrlp.files.atomic import atomic

from .experiments import Figure


def check_plot_name(path: Path) -> None:
    if path.suffix.lower() not in (".png", ".svg") or path.is_dir():
        raise InputError(path, "a plot is a file whose name ends in .png or .svg.")


def plot_learning_curve(figures: Sequence[Figure], path: Path) -> None:
    check_plot_name(path)
    points = [
        {"added": int(figure.row), "g": g, "source": source}
        for figure in figures
        if figure.table == 7
        for source, g in (("cefrlp", figure.ours), ("Kuru (2016)", figure.paper))
    ]
    title = alt.Title("nativeLin with more training data", subtitle="On 1,000 held-out sentences")
    chart = (
        alt.Chart({"values": points}, title=title, width=440, height=260)
        .mark_line(point=True)
        .encode(
            alt.X("added:O", title="Test sentences added to the 200 training sentences").axis(
                labelAngle=0, format=","
            ),
            alt.Y("g:Q", title="G-score").scale(zero=False),
            alt.Color("source:N", title=None),
            alt.StrokeDash("source:N", title=None),
        )
    )
    with atomic(path) as partial:
        if path.suffix.lower() == ".png":
            chart.save(partial, format="png", scale_factor=2)
        else:
            chart.save(partial, format="svg")
