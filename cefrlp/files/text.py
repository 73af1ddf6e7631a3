"""Text as people save it: UTF-8, UTF-16 or Windows-1252, any byte-order mark, any line ends."""

import codecs
import io
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from cefrlp import limits
from cefrlp.errors import InputError


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("cefrlp-1252", _as_windows_1252)


def check_file(path: Path, most: int = limits.FILE_BYTES) -> None:
    if path.is_dir():
        raise InputError(path, "this is a folder; give a file.")
    if not path.exists():
        raise InputError(path, "there is no such file.")
    if path.stat().st_size > most:
        raise InputError(path, f"this is over the limit of {most // 2**20:,} MiB; split it.")


def decode_lines(stream: IO[bytes], name: str | Path) -> Iterator[str]:
    """A binary stream's lines, each ending in a plain newline (the last may not)."""
    buffered = io.BufferedReader(stream)  # type: ignore[type-var]
    encoding = _encoding(buffered.peek(512)[:512])
    errors = "cefrlp-1252" if encoding == "utf-8" else "strict"
    number = 0
    with io.TextIOWrapper(buffered, encoding, errors) as text:
        try:
            while line := text.readline(limits.LINE_CHARACTERS):
                number += 1
                if len(line) == limits.LINE_CHARACTERS:
                    problem = f"a line is over the limit of {len(line):,} characters."
                    raise InputError(name, problem, number)
                if "\0" in line:
                    raise InputError(name, "this is not text; save it as UTF-8 text.", number)
                # Marks also turn up mid-file, where files were joined.
                yield line.lstrip("\ufeff").rstrip("\x1a")
        except UnicodeError:
            raise InputError(name, f"this {encoding} text is damaged; save it as UTF-8.") from None


def read_lines(path: Path) -> Iterator[str]:
    check_file(path)
    with path.open("rb") as stream:
        yield from decode_lines(stream, path)


def read_text(path: Path) -> str:
    return "".join(read_lines(path))


def _encoding(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if start[1::2].count(0) > len(start) / 4:
        return "utf-16-le"
    if start[::2].count(0) > len(start) / 4:
        return "utf-16-be"
    return "utf-8"
