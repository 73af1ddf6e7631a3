"""A document's passages, by its suffix."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from cefrlp import limits
from cefrlp.corpus.documents.blocks import Block, passages
from cefrlp.corpus.documents.epub import read_epub
from cefrlp.corpus.documents.html import html_blocks, parse_html
from cefrlp.corpus.licences import licence_in, stricter
from cefrlp.corpus.passages import Passage
from cefrlp.corpus.xml import text_of
from cefrlp.files.text import check_file, read_text
from cefrlp.records import Source

_MARKDOWN = (".md", ".markdown")
_LIBRARIES = {".docx": "mammoth", ".pdf": "pdfminer"}  # of the documents extra
SUFFIXES = (*_MARKDOWN, ".html", ".htm", ".xhtml", ".epub", *_LIBRARIES)


def can_read(path: Path) -> bool:
    """Whether the library for this kind of document is installed."""
    return bool(find_spec(_LIBRARIES.get(path.suffix.lower(), "lxml")))


def document_passages(path: Path, source: Source, left_out: Counter[str]) -> Iterator[Passage]:
    blocks: Iterable[Block]
    if path.suffix.lower() == ".pdf":
        from cefrlp.corpus.documents.pdf import pdf_blocks

        blocks = pdf_blocks(path, left_out)
    elif path.suffix.lower() == ".epub":
        blocks, source = read_epub(path, source, left_out)
    else:
        root = parse_html(_as_html(path))
        links = [licence_in(x.get("href", "")) for x in root.iterfind(".//*[@rel='license']")]
        title = text_of(root.find("head/title"))
        source = replace(source, title=title, licence=stricter(source.licence, *links))
        blocks = html_blocks(root, left_out)
    return passages(blocks, source, left_out)


def _as_html(path: Path) -> str:
    if path.suffix.lower() == ".docx":
        from cefrlp.corpus.documents.docx import docx_html

        return docx_html(path)
    check_file(path, limits.DOCUMENT_BYTES)
    if path.suffix.lower() in _MARKDOWN:
        from cefrlp.corpus.documents.markdown import markdown_html

        return markdown_html(read_text(path))
    return read_text(path)
