"""Text as people save it: UTF-8, UTF-16 or Windows-1252, any byte-order mark, any line ends."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import chardet

from cefrlp import limits
from cefrlp.errors import InputError

# With other code pages on offer, chardet takes one short Windows-1252 file in six for one of them.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SAMPLE_BYTES = 2**25
# What no Western word holds, and another code page gives: didnÕt, ŽR“c, Ma³gorzata, Dvoøák.
_GARBLED = re.compile(
    r"[a-z][À-ÞŠŒŽŸ]|[À-ÿ¡-¾]{3}|[Ÿƒ†‡ˆ‰˜‚¤¦¨¬¯¸]|\w[“‘„‹«¡¿][a-zA-ZÀ-ÿ]|[£¥³¹¼¾±¶][a-zà-ÿ]|[a-z]{3}[³¹]"
    r"|^[À-ÿ]{2}\W|â€|ø[áíé]|[ìù][a-z]|iæ|[À-ÞŠŽ][À-Þ¡-¿]\W|[À-ÿ][¡¢¥§©¬±µ¶¸¼½¾]|[—–•™][À-ÿ]\W"
)
_REMEDY = "It may be Shift-JIS, GBK, Windows-1250, Mac Roman or a mix; save it as UTF-8."


def check_file(path: Path, most: int = limits.FILE_BYTES) -> None:
    if path.is_dir():
        raise InputError(path, "this is a folder; give a file.")
    if not path.exists():
        raise InputError(path, "there is no such file.")
    if path.stat().st_size > most:
        raise InputError(path, f"this is over the limit of {most // 2**20:,} MiB; split it.")


def decode_lines(stream: IO[bytes], name: str | Path, *, mixed: bool = False) -> Iterator[str]:
    """A binary stream's lines, each ending in a plain newline (the last may not)."""
    buffered = io.BufferedReader(stream, _SAMPLE_BYTES)  # type: ignore[type-var]
    encoding = _encoding(buffered.peek(), name, mixed)
    with io.TextIOWrapper(buffered, encoding) as text:
        try:
            for number, line in enumerate(
                iter(lambda: text.readline(limits.LINE_CHARACTERS), ""), 1
            ):
                if len(line) == limits.LINE_CHARACTERS:
                    problem = f"a line is over the limit of {len(line):,} characters."
                    raise InputError(name, problem, number)
                if "\0" in line:
                    raise InputError(name, "this is not text; save it as UTF-8 text.", number)
                # Marks also turn up mid-file, where files were joined.
                yield line.lstrip("\ufeff").rstrip("\x1a")
        except UnicodeError:
            raise InputError(name, f"its encoding is not {encoding}. {_REMEDY}") from None


def read_lines(path: Path, *, mixed: bool = False) -> Iterator[str]:
    """A `mixed` file, UTF-8 with stray bytes, comes as Latin-1, for `ftfy` to mend."""
    check_file(path)
    with path.open("rb") as stream:
        yield from decode_lines(stream, path, mixed=mixed)


def read_text(path: Path) -> str:
    return "".join(read_lines(path))


def _encoding(sample: bytes, name: str | Path, mixed: bool) -> str:
    found = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)[
        "encoding"
    ]
    if found == "Windows-1252":
        if mixed:
            return "latin-1"
        words = [
            w for w in re.split("[ \t\r\n,;]", sample.decode(found, "replace")) if not w.isascii()
        ]
        if 3 * len(garbled := [w for w in words if _GARBLED.search(f"{w} ")]) > len(words):
            raise InputError(name, f"its encoding is not {found}: {garbled[0]!r:.40}. {_REMEDY}")
    return found if found and found != "ascii" else "utf-8"
