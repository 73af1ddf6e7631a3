"""An OpenStax repository: `META-INF/books.xml` lists collections, and they list modules."""

import os
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from cefrlp.corpus.licences import licence_in, stricter
from cefrlp.corpus.xml import Element, read_xml, text_of
from cefrlp.errors import InputError
from cefrlp.files.text import read_lines
from cefrlp.records import Source

INDEX = "META-INF/books.xml"
LICENCE = "LICENSE"


@dataclass(frozen=True, slots=True, kw_only=True)
class Book:
    """A book and its files, in reading order."""

    source: Source
    files: tuple[Path, ...]


def collections(root: Path) -> dict[str, Path]:
    """Each book's collection file, by the book's name."""
    found = {}
    for book in read_xml(root / INDEX).iter("{*}book"):
        path = _inside(root, f"META-INF/{book.get('href', '')}", root / INDEX)
        found[book.get("slug") or path.name.partition(".")[0]] = path
    if not found:
        raise InputError(root / INDEX, "it lists no book.")
    return found


def read_book(root: Path, name: str, collection_file: Path) -> Book:
    collection = read_xml(collection_file)
    modules = dict.fromkeys(m.get("document", "") for m in collection.iter("{*}module"))
    if odd := [module for module in modules if not re.fullmatch(r"\w[\w.-]*", module)]:
        raise InputError(collection_file, f"{odd[0]!r} is not a module's id.")
    title = text_of(collection.find("{*}metadata/{*}title")) or name
    credit = text_of(collection.find("{*}metadata/{*}publisher"))
    # OpenStax's collections name no publisher, and its LICENSE can disagree with them.
    source = Source(
        book=name,
        title=title,
        licence=stricter(declared_licence(collection), folder_licence(root)),
        credit=credit,
    )
    files = (_inside(root, f"modules/{module}/index.cnxml", collection_file) for module in modules)
    return Book(source=source, files=tuple(files))


def declared_licence(document: Element) -> str:
    """The licence in a collection's or a module's metadata."""
    licence = document.find("{*}metadata/{*}license")
    return "" if licence is None else licence_in(f"{licence.get('url')} {text_of(licence)}")


def folder_licence(folder: Path) -> str:
    files = [file for file in sorted(folder.glob("LICEN[CS]E*")) if file.is_file()]
    return stricter(*(licence_in("".join(islice(read_lines(file), 40))) for file in files))


def _inside(root: Path, relative: str, named_in: Path) -> Path:
    path = Path(os.path.normpath(root / relative))
    if not path.resolve().is_relative_to(root.resolve()):
        raise InputError(named_in, f"the path {relative!r} leads outside the repository.")
    return path
