"""Zip and tar archives, opened within limits and never outside their folder."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from shutil import copyfileobj
from typing import IO

from cefrlp import limits
from cefrlp.errors import InputError
from cefrlp.files.text import check_file

_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError)


class _Allowance:
    """Counts an archive's members against the limits before any is unpacked."""

    def __init__(self, path: Path) -> None:
        self.path, self.bytes, self.members = path, 0, 0
        by_ratio = max(64 * 2**20, path.stat().st_size * limits.ARCHIVE_RATIO)
        self.most = min(limits.ARCHIVE_BYTES, by_ratio)

    def add(self, name: str, size: int) -> None:
        self.bytes += size
        self.members += 1
        if self.bytes > self.most:
            raise InputError(self.path, f"it unpacks to over its limit of {self.most >> 20:,} MiB.")
        if self.members > limits.ARCHIVE_MEMBERS:
            raise InputError(
                self.path, f"it is over the limit of {limits.ARCHIVE_MEMBERS:,} files."
            )
        if (path := PureWindowsPath(name)).anchor or ".." in path.parts:
            raise InputError(self.path, f"the path {name!r} leads outside the archive.")


def is_litter(name: str) -> bool:
    """Whether this is one of the files that macOS adds to folders and archives."""
    parts = name.split("/")
    return any(part in ("__MACOSX", ".DS_Store") or part.startswith("._") for part in parts)


@contextmanager
def _damage_named(path: Path) -> Iterator[None]:
    check_file(path)
    try:
        yield
    except (*_DAMAGE, NotImplementedError) as error:
        problem = f"this is not a whole archive ({str(error).splitlines()[0]}); get it again."
        raise InputError(path, problem) from None


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    with _damage_named(path), zipfile.ZipFile(path) as archive:
        allowance = _Allowance(path)
        for member in archive.infolist():
            allowance.add(member.filename, member.file_size)
            if member.flag_bits & 1:
                raise InputError(path, "it has a password; zip it again without one.")
        yield archive


def members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """The name and contents of each ordinary file in a zip or tar archive. Links are left out."""
    check_file(path)
    if zipfile.is_zipfile(path):
        with open_zip(path) as zipped:
            for info in zipped.infolist():
                if not info.is_dir() and not is_litter(info.filename):
                    yield info.filename.replace("\\", "/"), zipped.open(info)
        return
    with _damage_named(path), tarfile.open(path) as tarred:
        allowance = _Allowance(path)
        for member in tarred:
            allowance.add(member.name, member.size)
            if member.isfile() and not is_litter(member.name):
                yield member.name, tarred.extractfile(member)  # type: ignore[misc]


def unpack(path: Path, folder: Path, suffixes: tuple[str, ...] = ("",)) -> None:
    """Unpack the files whose names end in one of `suffixes`."""
    with _damage_named(path):
        for name, stream in members(path):
            if name.endswith(suffixes):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with (folder / name).open("wb") as file:
                    copyfileobj(stream, file)
