"""Options and output that commands share."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    from cefrlp.project import Project

HERE = Path()
ProjectOption = Annotated[Path, typer.Option("--project", "-p", help="The project's folder.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the report as JSON.")]
DeviceOption = Annotated[
    str | None, typer.Option(help="Where models run: cpu, cuda or mps. Default: the fastest found.")
]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace a file of another kind.")]
SeedOption = Annotated[int, typer.Option("--seed", min=0, help="The same seed, the same result.")]


def open_project(folder: Path) -> Project:
    from cefrlp.project import Project

    return Project(folder)


def print_json(report: object) -> None:
    """Print dataclasses, mappings and lists as JSON. Undefined is `null`, never `NaN`."""
    print(json.dumps(report, indent=2, ensure_ascii=False, allow_nan=False, default=_plain))


def _plain(value: object) -> object:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        shown = (field.name for field in dataclasses.fields(value) if field.repr)
        return {name: getattr(value, name) for name in shown}
    return value.tolist() if hasattr(value, "tolist") else str(value)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Print a table. Cells are literal text; `None` shows as a dash."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        table.add_column(Text(column), overflow="fold")
    for row in rows:
        table.add_row(*(Text(cell_text(cell)) for cell in row))
    if title:
        print(title)
    console = Console()
    (console if console.is_terminal else Console(width=200)).print(table)


def cell_text(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.4f}"
    return f"{value:,}" if type(value) is int else str(value)
