"""Files and folders that appear whole or not at all."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A hidden path beside `path`: make a file or a folder there, and it moves into place.

    A file replaces an older one. The hidden name is fixed and locked, so two writers take turns,
    and a rerun clears what a killed one left.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    lock = path.with_name(f".{path.name}.lock")
    with FileLock(lock):
        try:
            _remove(partial)
            yield partial
            for file in partial.rglob("*") if partial.is_dir() else [partial]:
                if file.is_file():
                    with file.open("rb+") as handle:
                        os.fsync(handle.fileno())
            # Where another process has just made the same folder, its copy stands.
            if not (partial.is_dir() and path.is_dir() and any(path.iterdir())):
                partial.replace(path)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            problem = f"{os.strerror(error.errno)}. Free some space; nothing was written to"
            raise OSError(error.errno, problem, str(path)) from None
        finally:
            _remove(partial)
            with suppress(OSError):
                lock.unlink()


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
