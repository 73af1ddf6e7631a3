"""A release's files, whether it is a zip, was unzipped, or was zipped again."""

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import is_zipfile

from cefrlp.datasets.release_format import layout
from cefrlp.errors import InputError
from cefrlp.files.archives import is_litter, open_zip
from cefrlp.files.text import check_file, decode_lines


@dataclass(frozen=True)
class ReleaseFiles:
    """`members` maps a name in the release, such as `readme.txt`, to what `opener` takes."""

    path: Path
    members: dict[str, str]
    opener: Callable[[str], IO[bytes]]
    lone: bool = False  # one file was named, to be read as it is

    def __contains__(self, name: str) -> bool:
        return name in self.members

    def where(self, name: str) -> Path:
        """The file's name for a message."""
        return self.path / self.members.get(name, name)

    def lines(self, name: str) -> Iterator[str]:
        if name not in self:
            raise InputError(self.path, f"{name} is missing from this release; get it again.")
        with self.opener(self.members[name]) as stream:
            yield from decode_lines(stream, self.where(name))

    def text(self, name: str) -> str:
        return "".join(self.lines(name))

    def has_checksum(self, name: str, sha256: str) -> bool:
        """Whether the file is as exported, but for its encoding and line ends."""
        with self.opener(self.members[name]) as stream:
            if hashlib.file_digest(stream, "sha256").hexdigest() == sha256:  # type: ignore[call-overload]
                return True
        digest = hashlib.sha256()
        for line in self.lines(name):
            digest.update(line.encode())
        return digest.hexdigest() == sha256


@contextmanager
def open_release(path: Path) -> Iterator[ReleaseFiles]:
    """A file that is no zip is taken as a lone `targets.jsonl` or `CEFR-LP.tsv`.

    The manifest beside it still says whose labels they are.
    """
    if path.is_dir():
        names = [file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file()]
        yield ReleaseFiles(path, _members(path, names), lambda name: (path / name).open("rb"))
        return
    check_file(path)
    if is_zipfile(path) or path.suffix.lower() == ".zip":
        with open_zip(path) as archive:
            yield ReleaseFiles(path, _members(path, archive.namelist()), archive.open)
    else:
        role = layout.TARGETS if path.suffix.lower() == ".jsonl" else layout.TSV
        members = {role: path.name}
        if _is_manifest(path.with_name(layout.MANIFEST)):
            members[layout.MANIFEST] = layout.MANIFEST
        yield ReleaseFiles(path.parent, members, lambda name: path.with_name(name).open("rb"), True)


def _is_manifest(path: Path) -> bool:
    """Whether a file of this common name is a release's."""
    return path.is_file() and b"cefrlp " in path.read_bytes()[:200].replace(b"\0", b"")


def _members(path: Path, names: list[str]) -> dict[str, str]:
    plain = {name.replace("\\", "/"): name for name in names if not is_litter(name)}
    marks = [PurePosixPath(name) for name in plain if name.endswith((layout.TSV, layout.TARGETS))]
    roots = {mark.parent for mark in marks if mark.name in (layout.TSV, layout.TARGETS)}
    if len(roots) != 1:
        problem = f"it holds {len(roots)} releases" if roots else f"it holds no {layout.TSV}"
        raise InputError(path, f"{problem}; give one release's zip or folder.")
    prefix = re.sub(r"^\./", "", f"{roots.pop()}/")
    return {
        name.removeprefix(prefix): own for name, own in plain.items() if name.startswith(prefix)
    }
