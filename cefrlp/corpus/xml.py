"""XML from strangers: within limits, and with no entity expanded or fetched."""

from pathlib import Path
from typing import Any
from zipfile import ZipFile

from lxml import etree

from cefrlp import limits
from cefrlp.errors import InputError
from cefrlp.files.text import check_file, decode_lines, read_text

Element = etree._Element

_TOO_DEEP = etree.XPath("boolean(" + "/*" * (limits.XML_DEPTH + 1) + ")")
_DEPTH_PROBLEM = f"its elements nest deeper than the limit of {limits.XML_DEPTH}."


def read_xml(path: Path) -> Element:
    check_file(path, limits.XML_BYTES)
    return _parsed(read_text(path), path)


def zipped_xml(archive: ZipFile, name: str, path: Path) -> Element:
    """A part of the document at `path`, which is a zip archive."""
    return _parsed(zipped_text(archive, name, path), path / name)


def zipped_text(archive: ZipFile, name: str, path: Path) -> str:
    if name not in archive.namelist():
        raise InputError(path, f"its part {name!r} is missing; save the document again.")
    if archive.getinfo(name).file_size > limits.XML_BYTES:
        raise InputError(
            path, f"{name} is over the limit of {limits.XML_BYTES >> 20} MiB; split it."
        )
    with archive.open(name) as stream:
        return "".join(decode_lines(stream, path / name))


def _parsed(text: str, path: Path) -> Element:
    # Editors change a file's encoding and leave its declaration, so the bytes decide.
    parser = etree.XMLParser(
        encoding="utf-8",
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(text.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        problem = f"this is not well-formed XML ({error.msg})."
        if "Excessive depth" in error.msg:
            problem = _DEPTH_PROBLEM
        raise InputError(path, problem, error.lineno or None) from None
    declared: Any = root.getroottree().docinfo.internalDTD
    if (declared is not None and declared.entities()) or list(root.iter(etree.Entity)):
        raise InputError(path, "it has XML entities, which are never expanded; write them out.")
    if _TOO_DEEP(root):
        raise InputError(path, _DEPTH_PROBLEM)
    return root


def name_of(element: Element) -> str:
    """The tag without its namespace."""
    return str(element.tag).rpartition("}")[2]


def text_of(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(map(str, element.itertext())).split())
