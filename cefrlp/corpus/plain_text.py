"""Plain text, with a paragraph a line or wrapped at a margin. Headings part its sections."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from cefrlp.corpus.passages import Passage, tidy
from cefrlp.errors import InputError
from cefrlp.files.text import read_lines
from cefrlp.lexicon.forms import is_word
from cefrlp.records import Source

_ENDED = re.compile(r"[.?!:…][\"'”’)\]]{0,3}$")
_ITEM = re.compile(r"#|[-*•] |\d{1,2}[.)] ")
_NOT_TEXT = re.compile(r"%PDF|\{\\rtf|<(\?xml|!doctype|html|document)", re.IGNORECASE)
_WIDEST_MARGIN = 130


def text_passages(path: Path, source: Source, left_out: Counter[str]) -> Iterator[Passage]:
    lines = [tidy(line) for line in read_lines(path)]
    if _NOT_TEXT.match(next(filter(None, lines), "")):
        raise InputError(path, "this is PDF, RTF, HTML or XML; save it as plain text.")
    paragraphs: list[str] = []
    for block in _unwrapped(lines):
        if block.startswith("#") or (len(block) < _WIDEST_MARGIN and not _has_ended(block)):
            left_out["heading"] += 1
            if paragraphs:
                yield Passage(paragraphs=tuple(paragraphs), source=source)
            paragraphs = []
        else:
            paragraphs.append(block)
    if paragraphs:
        yield Passage(paragraphs=tuple(paragraphs), source=source)


def _has_ended(text: str) -> bool:
    return bool(_ENDED.search(text[-4:])) or ". " in text.lstrip("0123456789. ")[20:]


def _unwrapped(lines: list[str]) -> Iterator[str]:
    lengths = sorted(map(len, filter(None, lines)))
    margin = lengths[len(lengths) * 9 // 10] if lengths else 0
    block: list[str] = []
    gap = False
    for line in lines:
        if line:
            if block and not _runs_on(block[-1], line, gap, margin):
                yield _joined(block)
                block = []
            block.append(line)
        gap = not line
    if block:
        yield _joined(block)


def _runs_on(line: str, following: str, gap: bool, margin: int) -> bool:
    if line.startswith("#"):
        return False
    if following[0].islower():
        return not (gap and _ENDED.search(line[-4:]))
    # A wrapped line is one on which the next word would not have fitted.
    full = len(line) + 1 + len(following.partition(" ")[0]) > 0.85 * margin
    item = _ITEM.match(following) and (following[0] == "#" or _ENDED.search(line[-4:]))
    return not gap and not item and full and margin <= _WIDEST_MARGIN


def _joined(lines: list[str]) -> str:
    parts = lines[:1]
    for line in lines[1:]:
        if broken := re.search(r"([A-Za-z]+)-$", parts[-1][-40:]):
            if is_word((broken[1] + re.split(r"\W", line, maxsplit=1)[0]).lower()):
                parts[-1] = parts[-1][:-1]
        elif not parts[-1].endswith("—"):
            parts.append(" ")
        parts.append(line)
    return "".join(parts)
