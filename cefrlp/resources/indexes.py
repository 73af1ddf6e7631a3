"""Indexes that are built once into the cache, and then mapped into memory instead of read.

An index is one NumPy record with a field for each array. Its file is named for its sources and the
code that builds it, so an outdated one is never opened. A checksum finds a damaged one.
"""

import hashlib
import inspect
import zlib
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cefrlp.files.atomic import atomic
from cefrlp.progress import notice, stderr
from cefrlp.resources import cache_dir

Arrays = dict[str, NDArray[Any]]

_KEPT = 3  # versions of an index, since several installations may share the cache
_HASHED_BYTES = 2**19  # a larger source is known by its size and date
_CHECKSUM = np.dtype("<u8")


def load_index(name: str, sources: Iterable[Path], build: Callable[[], Arrays]) -> Arrays:
    """The read-only arrays that `build` makes from the files in `sources`."""
    path = cache_dir() / "indexes" / f"{name}-{_fingerprint(sources, build)}.npy"
    if arrays := _mapped(path):
        return arrays
    if stderr.is_terminal:
        notice(f"Building the {name} index, which is done once...")
    arrays = build()
    with suppress(OSError):  # a full or read-only cache costs only time
        _save(arrays, path)
        by_age = sorted(path.parent.glob(f"{name}-*.npy"), key=lambda file: -file.stat().st_mtime)
        for outdated in by_age[_KEPT:]:
            outdated.unlink()
    return _mapped(path) or arrays


def package_file(package: str, name: str = "__init__.py") -> Path:
    """A file of an installed package, which is found without importing it."""
    spec = find_spec(package)
    if not (spec and spec.origin):
        raise ModuleNotFoundError(f"No module named {package!r}", name=package)
    return Path(spec.origin).parent / name


def _fingerprint(sources: Iterable[Path], build: Callable[[], Arrays]) -> str:
    digest = hashlib.sha256()
    for file in (Path(__file__), Path(inspect.getfile(build)), *sources):
        stat = file.stat()
        large = stat.st_size > _HASHED_BYTES
        digest.update(f"{stat.st_size} {stat.st_mtime_ns}".encode() if large else file.read_bytes())
    return digest.hexdigest()[:12]


def _save(arrays: Arrays, path: Path) -> None:
    fields = [(name, array.dtype, array.shape) for name, array in arrays.items()]
    record = np.zeros(1, np.dtype(fields, align=True))
    for name, array in arrays.items():
        record[name][0] = array
    with atomic(path) as partial, partial.open("wb+") as file:
        np.save(file, record)
        file.seek(0)
        checksum = 0
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
        file.write(np.array(checksum, _CHECKSUM).tobytes())


def _mapped(path: Path) -> Arrays | None:
    with suppress(OSError, ValueError):
        whole = np.memmap(path, mode="r").data
        end = len(whole) - _CHECKSUM.itemsize
        if end > 0 and zlib.crc32(whole[:end]) == np.frombuffer(whole[end:], _CHECKSUM)[0]:
            record = np.asarray(np.load(path, mmap_mode="r"))
            return {name: record[name][0] for name in record.dtype.names or ()}
    return None


class Strings:
    """A list of strings inside an index."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        self._text, self._starts = arrays[name].data, arrays[f"{name}_starts"].data

    @staticmethod
    def arrays(name: str, strings: Iterable[str]) -> Arrays:
        encoded = [string.encode() for string in strings]
        return {
            name: np.frombuffer(b"".join(encoded), np.uint8),
            f"{name}_starts": np.cumsum([0, *map(len, encoded)], dtype=np.uint32),
        }

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, n: int) -> str:
        return str(self._text[self._starts[n] : self._starts[n + 1]], "utf-8")


class Keys(Strings):
    """Distinct strings that can be looked up. They must be stored in the order of `ordered`."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        super().__init__(arrays, name)
        self._hashes = arrays[f"{name}_hashes"].data

    @staticmethod
    def ordered(keys: Iterable[str]) -> list[str]:
        return sorted(sorted(keys), key=_hash)

    @staticmethod
    def arrays(name: str, strings: Iterable[str]) -> Arrays:
        keys = list(strings)
        hashes = np.array([_hash(key) for key in keys], np.uint32)
        return Strings.arrays(name, keys) | {f"{name}_hashes": hashes}

    def find(self, key: str) -> int | None:
        hashes, wanted = self._hashes, _hash(key)
        n = bisect_left(hashes, wanted)
        while n < len(hashes) and hashes[n] == wanted:
            if self[n] == key:
                return n
            n += 1
        return None


class Lookup:
    """A mapping from strings to strings inside an index."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        self._keys, self._values = Keys(arrays, name), Strings(arrays, f"{name}_values")

    @staticmethod
    def arrays(name: str, mapping: Mapping[str, str]) -> Arrays:
        keys = Keys.ordered(mapping)
        return Keys.arrays(name, keys) | Strings.arrays(
            f"{name}_values", map(mapping.__getitem__, keys)
        )

    def get(self, key: str) -> str | None:
        n = self._keys.find(key)
        return None if n is None else self._values[n]


def _hash(key: str) -> int:
    return zlib.crc32(key.encode(errors="replace"))
