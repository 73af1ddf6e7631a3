"""`source_info.txt`, a numbered entry for each book, and `source_index.txt`, a line a row."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cefrlp.datasets.release_format.files import ReleaseFiles
from cefrlp.datasets.release_format.layout import SOURCE_INDEX, SOURCE_INFO
from cefrlp.errors import InputError
from cefrlp.records import Source, Target

_UNKNOWN = Source(book="unknown")


def books(targets: Sequence[Target]) -> dict[str, Source]:
    """Each book once, by its key, in the order of first use."""
    found: dict[str, Source] = {}
    for source in dict.fromkeys(t.source or _UNKNOWN for t in targets):
        found.setdefault(_key(source), replace(source, module=""))
    return found


def _key(source: Source) -> str:
    return f"{source.book} {source.licence}"


def source_info(targets: Sequence[Target]) -> Iterator[str]:
    for number, book in enumerate(books(targets).values(), 1):
        entry = {
            "Title": book.title or book.book,
            "License": book.licence or "unknown",
            "Authors": book.credit,
            "URL": book.url,
        }
        lines = (f"{name} : {' '.join(value.split())}\n" for name, value in entry.items())
        yield f"({number})\n{''.join(lines)}\n"


def source_index(targets: Sequence[Target]) -> Iterator[str]:
    numbers = {key: number for number, key in enumerate(books(targets), 1)}
    return (f"{numbers[_key(t.source or _UNKNOWN)]}\n" * len(t.candidates) for t in targets)


def read_sources(files: ReleaseFiles, row_ids: Sequence[str]) -> dict[str, Source]:
    """The book of each target id; empty where the two files are absent."""
    if SOURCE_INFO not in files or SOURCE_INDEX not in files:
        return {}
    _, *parts = re.split(r"^\((\d+)\)\s*$", files.text(SOURCE_INFO), flags=re.MULTILINE)
    known = {number: _book(entry) for number, entry in zip(parts[::2], parts[1::2], strict=True)}
    numbers = files.text(SOURCE_INDEX).split()
    if len(numbers) != len(row_ids) or not known.keys() >= set(numbers):
        problem = f"it needs a number from {SOURCE_INFO} for each of the {len(row_ids):,} rows."
        raise InputError(files.where(SOURCE_INDEX), problem)
    return {id: known[number] for id, number in zip(row_ids, numbers, strict=True)}


def _book(entry: str) -> Source:
    pairs = (line.partition(":") for line in entry.splitlines())
    fields = {name.strip(): value.strip() for name, _, value in pairs}
    title, licence = fields.get("Title", "unknown"), fields.get("License", "unknown")
    if match := re.fullmatch(r"Creative Commons .*\((by[a-z-]* [\d.]+)\)", licence):
        licence = f"CC {match[1].upper()}"
    return Source(
        book=re.sub(r"\W+", "-", title.lower()).strip("-"),
        title=title,
        licence="" if licence == "unknown" else licence,
        credit=fields.get("Authors", ""),
        url=fields.get("URL", ""),
    )
