"""A PDF's lines of text, through pdfminer, in the order in which they were set."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LAParams, LTChar, LTComponent, LTContainer, LTPage, LTTextLine
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.psexceptions import PSException

from cefrlp.corpus.passages import LINK, MATHS, raised_or_lowered, tidy
from cefrlp.errors import InputError
from cefrlp.files.text import check_file

_BOLD = re.compile("bold|black|heavy|semi|demi|medi|cmbx|sfbx", re.IGNORECASE)
_ITALIC = re.compile("ital|oblique|cmti|sfti|-it$", re.IGNORECASE)
_MATHS = re.compile("math|cmmi|cmex", re.IGNORECASE)
_MARGIN = 0.12  # of a page's height, where running heads and page numbers stand

logging.getLogger("pdfminer").setLevel(logging.ERROR)  # it warns of every odd font and colour


@dataclass(frozen=True, slots=True, kw_only=True)
class Line:
    """Measures are in points. `style` is "bold" or "italic" if the whole line is."""

    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float
    style: str
    in_margin: bool


def read_pages(path: Path) -> list[list[Line]]:
    check_file(path)
    resources = PDFResourceManager()
    # Without layout analysis, which guesses a reading order and is often wrong about columns.
    device = PDFPageAggregator(resources, laparams=None)
    interpreter, pages = PDFPageInterpreter(resources, device), []
    try:
        with path.open("rb") as file:
            for number, page in enumerate(PDFPage.get_pages(file)):
                interpreter.process_page(page)
                pages.append(list(_lines(device.get_result(), number)))
    except PDFEncryptionError:
        raise InputError(path, "this PDF has a password; save a copy without one.") from None
    except (
        PSException,
        ValueError,
        LookupError,
        TypeError,
        AssertionError,
        RecursionError,
    ) as error:
        problem = f"this is not a readable PDF ({error!s:.80}); get it again."
        raise InputError(path, problem) from None
    return pages


def _lines(page: LTPage, number: int) -> Iterator[Line]:
    if characters := list(_characters(page)):
        for line in page.group_objects(LAParams(char_margin=6, line_overlap=0.3), characters):
            if inked := [c for c in line if isinstance(c, LTChar) and c.get_text().strip()]:
                size = Counter(round(c.size, 1) for c in inked).most_common(1)[0][0]
                baseline = next(c.matrix[5] for c in inked if round(c.size, 1) == size)
                fonts = {c.fontname for c in inked if c.get_text().isalpha()} or {""}
                bold, italic = all(map(_BOLD.search, fonts)), all(map(_ITALIC.search, fonts))
                yield Line(
                    text=_text(line, size, baseline),
                    page=number,
                    left=inked[0].x0,
                    right=inked[-1].x1,
                    baseline=baseline,
                    size=size,
                    style="bold" if bold else "italic" if italic else "",
                    in_margin=not _MARGIN < baseline / (page.height or 1) < 1 - _MARGIN,
                )


def _characters(container: LTContainer[LTComponent]) -> Iterator[LTChar]:
    for item in container:
        if isinstance(item, LTChar) and item.upright:
            yield item
        elif isinstance(item, LTContainer):
            yield from _characters(item)


def _text(line: LTTextLine, size: float, baseline: float) -> str:
    text = script = side = ""
    for item in line:
        character = re.sub(r"\(cid:\d+\)", LINK, item.get_text())
        if isinstance(item, LTChar):
            if item.size < 0.85 * size and abs(shift := item.matrix[5] - baseline) > 0.1 * size:
                script, side = script + character, "sup" if shift > 0 else "sub"
                continue
            if _MATHS.search(item.fontname) and character.isalnum():
                character = MATHS
        text += (raised_or_lowered(script, side, text) if script else "") + character
        script = ""
    text += raised_or_lowered(script, side, text) if script else ""
    return tidy(re.sub(r"\xad\s*$", "-", text))
