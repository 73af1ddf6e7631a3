"""A document as a run of headings and paragraphs, and the running prose among them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cefrlp.corpus.passages import END_TITLE, Passage, is_prose
from cefrlp.records import Source

LOWEST = 99  # the level of a heading that is not marked as one
_NUMBERED = re.compile(r"^(?:[A-Z]|\d+)(?:\.\d+)*[.):]?\s+")
_MATTER = re.compile(
    r"(appendix|index|(table of )?contents|(foot|end)?notes|answer key|copyright|colophon"
    r"|about the authors?|see also|external links)( [A-Z\d]\b.*|:.*)?",
    re.IGNORECASE,
)
_CAPTION = re.compile(
    r"(?:Figure|FIGURE|Fig\.|Table|TABLE|Exhibit|Box) ?\d+(?:[.-]\d+)*(?:[.:]| [–—-])? [A-Z(“\"]"
    r"|(?:Source|Credit|Photo)s?: "
)
_ITEM = re.compile(r"[•◦▪■●‣·*\uf0a7\uf0b7] ?|[-–] |\(?(?:\d{1,2}|[a-z])[.)] ")
_LONGEST_HEADING = 130


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, or with a `level` from 1 a heading. Level 0 ends every section."""

    text: str
    level: int | None = None


def passages(blocks: Iterable[Block], source: Source, left_out: Counter[str]) -> Iterator[Passage]:
    """The paragraphs of each section, but for captions, lists, and front and end matter."""
    paragraphs: list[str] = []
    skipping: int | None = None  # the level of the heading, such as References, being passed over
    for block in [*blocks, Block("", 0)]:
        text, level = block.text, block.level
        if level is None and _CAPTION.match(text):
            left_out["caption"] += 1
        elif level is None and _ITEM.match(text) and not _is_end_title(text):
            left_out["list"] += 1
        elif level is None and (is_prose(text) or len(text) > _LONGEST_HEADING):
            if skipping is None:
                paragraphs.append(text)
            else:
                left_out["exercises, summary or references"] += 1
        else:
            if paragraphs:
                yield Passage(paragraphs=tuple(paragraphs), source=source)
            paragraphs, level = [], LOWEST if level is None else level
            if skipping is None or level <= skipping:
                skipping = level if _is_end_title(text) else None


def _is_end_title(heading: str) -> bool:
    title = _NUMBERED.sub("", heading).rstrip(":. ")
    return bool(END_TITLE.fullmatch(title) or _MATTER.fullmatch(title))
