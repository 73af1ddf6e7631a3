"""Progress bars and notices, on stderr."""

from collections.abc import Iterable
from typing import TypeVar

from rich import progress
from rich.console import Console
from rich.markup import escape

T = TypeVar("T")

stderr = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """`items`, with a bar while a terminal is watching."""
    if not stderr.is_terminal:
        return items
    return progress.track(items, escape(description), total=total, console=stderr, transient=True)


def notice(message: str) -> None:
    stderr.print(message)
