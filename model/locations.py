"""Where corpora and models live, and who may write there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from cefrlp.errors import InputError


def locate(kind: Literal["corpora", "models"], name_or_folder: str | os.PathLike[str]) -> Path:
    """A folder as given; or, for a bare name that is no folder here, its place in the cache."""
    text = os.fspath(name_or_folder)
    if not isinstance(name_or_folder, str) or Path(text).name != text or Path(text).exists():
        return Path(text).expanduser()
    from cefrlp.resources import cache_dir

    return cache_dir() / kind / text


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Make `folder`, and refuse a second command that would write there meanwhile."""
    if folder.exists() and not folder.is_dir():
        raise InputError(folder, "this is a file; name a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(folder, "another command is writing here; let it finish.") from None
    with lock:
        yield
