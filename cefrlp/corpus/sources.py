"""From what the user names (a catalogue book, folder, archive or file) to passages."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from tempfile import TemporaryDirectory

from cefrlp.corpus.catalogue import CATALOGUE, fetch_book
from cefrlp.corpus.cnxml import module_passages
from cefrlp.corpus.documents.reading import SUFFIXES, can_read, document_passages
from cefrlp.corpus.licences import stricter
from cefrlp.corpus.passages import Passage
from cefrlp.corpus.plain_text import text_passages
from cefrlp.corpus.repository import (
    INDEX,
    Book,
    collections,
    declared_licence,
    folder_licence,
    read_book,
)
from cefrlp.corpus.xml import name_of, read_xml, text_of
from cefrlp.errors import InputError
from cefrlp.files.archives import is_litter, unpack
from cefrlp.progress import notice
from cefrlp.records import Source

SAMPLE = Path(__file__).with_name("sample")
_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".xz", ".bz2")
_CNXML = (".cnxml", ".xml")
_TEXT = (".txt", ".text", "")
_LOOSE = (".txt", *SUFFIXES)
_NOT_BOOKS = ("LICENSE", "LICENCE", "README", "~$")  # the last is Word's lock file
_WANTED = (*_CNXML, *_LOOSE, *map(str.upper, _LOOSE), "LICENSE", "LICENCE")


def locate(name: str | Path) -> Path | None:
    """The path that a source names, or `None` for a catalogue book."""
    if Path(name).exists():
        return Path(name)
    if name == "sample":
        return SAMPLE
    if name in CATALOGUE:
        return None
    close = [book for book in CATALOGUE if str(name) in book][:3]
    close = close or get_close_matches(str(name), CATALOGUE, n=1)
    hint = f"Did you mean {' or '.join(close)}?" if close else "See: cefrlp extract --list"
    raise InputError(name, f"there is no such file, folder or catalogue book. {hint}")


@contextmanager
def open_books(name: str | Path) -> Iterator[list[Book]]:
    """The books of a source. An archive's files last as long as the block."""
    path = locate(name)
    if path is None:
        books = _repository_books(fetch_book(CATALOGUE[str(name)]), only=str(name))
        url = CATALOGUE[str(name)].url
        yield [replace(book, source=replace(book.source, url=url)) for book in books]
    elif path.is_dir():
        yield _folder_books(path)
    elif path.suffix.lower() in _ARCHIVES:
        with TemporaryDirectory(prefix="cefrlp-") as scratch:
            try:
                unpack(path, Path(scratch), _WANTED)
                yield _folder_books(Path(scratch), path.name.partition(".")[0])
            except InputError as error:
                file = error.file.replace(scratch, str(path))
                raise InputError(file, error.problem, error.line) from None
    elif path.suffix.lower() in _CNXML + _TEXT + SUFFIXES:
        yield [_loose_book(path, _name(path))]
    else:
        kinds = "a folder, an archive, or a .cnxml, .txt, .md, .html, .docx, .epub or .pdf file"
        raise InputError(path, f"sentences are not read from {path.suffix} files; give {kinds}.")


def file_passages(path: Path, source: Source, left_out: Counter[str]) -> Iterator[Passage]:
    source = replace(source, module=_name(path))
    if path.suffix.lower() in SUFFIXES:
        return document_passages(path, source, left_out)
    if path.suffix.lower() not in _CNXML:
        return text_passages(path, source, left_out)
    root = read_xml(path)
    if name_of(root) != "document":
        problem = f"this is a <{name_of(root)}>, not a CNXML module; give the repository's folder."
        raise InputError(path, problem)
    source = replace(
        source,
        title=source.title or text_of(root.find("{*}title")),
        licence=stricter(source.licence, declared_licence(root)),
    )
    return module_passages(root, source, left_out)


def _name(path: Path) -> str:
    return path.absolute().parent.name if path.stem == "index" else path.stem


def _folder_books(folder: Path, name: str = "") -> list[Book]:
    if indexes := _find(folder, INDEX):
        return [book for index in indexes for book in _repository_books(index.parents[1])]
    modules = tuple(_find(folder, "*.cnxml"))
    source = Source(book=name or folder.resolve().name, licence=folder_licence(folder))
    books = [Book(source=source, files=modules)] if modules else []
    for path in _find(folder, "*.*"):
        if path.suffix.lower() not in _LOOSE or path.stem.upper().startswith(_NOT_BOOKS):
            continue
        if can_read(path):
            books.append(_loose_book(path, path.stem, folder_licence(path.parent)))
        else:
            notice(f"{path.name} is passed over: it needs the [documents] extra.")
    if not books:
        raise InputError(folder, f"it holds no {INDEX}, .cnxml file, .txt file or document.")
    return books


def _loose_book(path: Path, name: str, licence: str = "") -> Book:
    return Book(source=Source(book=name, licence=licence), files=(path,))


def _find(folder: Path, pattern: str) -> list[Path]:
    paths = (path for path in folder.rglob(pattern) if path.is_file())
    return sorted(path for path in paths if not is_litter(path.relative_to(folder).as_posix()))


def _repository_books(root: Path, only: str | None = None) -> list[Book]:
    books = []
    for name, collection in collections(root).items():
        if only in (None, name):
            book = read_book(root, name, collection)
            if name in CATALOGUE:
                url = f"https://openstax.org/details/books/{name}"
                credit = book.source.credit or "OpenStax, Rice University"
                book = replace(book, source=replace(book.source, url=url, credit=credit))
            books.append(book)
    return books
