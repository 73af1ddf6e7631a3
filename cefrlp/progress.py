"""Progress bars and notices, on stderr."""

import json
import os
import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

from rich import progress
from rich.console import Console
from rich.markup import escape

T = TypeVar("T")

# With this variable set, progress is written for a program to read: after this name, on a line of
# its own, a JSON list of the description, the count done and the total.
REPORT = "CEFRLP_PROGRESS"

stderr = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """`items`, with a bar while a terminal is watching."""
    if REPORT in os.environ:
        return _reported(items, description, len(items) if isinstance(items, Sized) else total)
    if not stderr.is_terminal:
        return items
    return progress.track(items, escape(description), total=total, console=stderr, transient=True)


def _reported(items: Iterable[T], description: str, total: int | None) -> Iterator[T]:
    due = 0.0
    for done, item in enumerate(items):
        if time.monotonic() >= due:
            print(REPORT, json.dumps([description, done, total]), file=sys.stderr, flush=True)
            due = time.monotonic() + 0.25
        yield item


def notice(message: str) -> None:
    stderr.print(message)
