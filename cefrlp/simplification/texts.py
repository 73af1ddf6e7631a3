"""The text that a command is given: itself, a file, or standard input."""

import re
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from cefrlp.errors import InputError
from cefrlp.files.text import decode_lines, read_text
from cefrlp.progress import notice
from cefrlp.records import Source

_DOCUMENTS = (".docx", ".pdf", ".html", ".htm", ".xhtml", ".epub")


def text_of(argument: str) -> str:
    if argument == "-":
        return "".join(decode_lines(sys.stdin.buffer, "standard input"))
    if path := file_named(argument):
        return read_prose(path)
    return argument.encode(errors="replace").decode()


def file_named(argument: str) -> Path | None:
    """A name that is mistyped is still a file's, and must not be taken for the text."""
    path = Path(argument)
    try:
        is_file = path.is_file()
    except (OSError, ValueError):  # too long for a name
        return None
    named = (
        path.suffix.lower() in (".txt", ".md", ".csv", *_DOCUMENTS) and len(argument.split()) == 1
    )
    return path if is_file or named else None


def read_prose(path: Path) -> str:
    """Plain text and Markdown as they are. Of any other document, its paragraphs."""
    if path.suffix.lower() not in _DOCUMENTS:
        return read_text(path)
    from cefrlp.corpus.documents.reading import document_passages
    from cefrlp.corpus.passages import LINK, MATHS

    left_out = Counter[str]()
    passages = document_passages(path, Source(book=path.stem), left_out)
    text = "\n\n".join(paragraph for passage in passages for paragraph in passage.paragraphs)
    if not text:
        raise InputError(path, "no running prose was found in it; save it as plain text.")
    if left_out:
        notice(f"Only the paragraphs of {path} are read. Left out: {', '.join(left_out)}.")
    return text.replace(MATHS, "[formula]").replace(LINK, "[link]") + "\n"


def keep_list(arguments: Iterable[str]) -> list[str]:
    """Each argument, or the file that it names, has entries parted by commas or line breaks."""
    lists = (read_text(path) if (path := file_named(each)) else each for each in arguments)
    return [entry for text in lists for entry in re.split(r"[,;\t\n]", text) if entry.strip()]
