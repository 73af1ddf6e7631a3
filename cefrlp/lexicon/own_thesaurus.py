"""A curator's own thesaurus: a table of word, pos and candidate, the best candidates first."""

import re
from pathlib import Path

from cefrlp.errors import InputError
from cefrlp.lexicon.list_rows import ListRows, plain_word
from cefrlp.records import Pos

# An item of a list as JSON or Python writes it.
_QUOTED = re.compile(r"""(["'])(.*?)(?<!\\)\1(?=\s*(?:[,\])}"']|$))""")
_OPPOSITE = re.compile(r"\((antonym|opposite)s?\)", re.IGNORECASE)


def read_thesaurus(path: Path) -> dict[tuple[str, Pos], list[str]]:
    """A row with no part of speech holds for all four."""
    rows = ListRows(path, "candidate")
    entries: dict[tuple[str, Pos], dict[str, None]] = {}
    for row, words, parts, cell in rows:
        if not (candidates := _candidates(cell)):
            rows.skip(row, "no candidate")
            continue
        for key in ((plain_word(w), pos) for w in words for pos in Pos if {pos, None} & {*parts}):
            entries.setdefault(key, {}).update(dict.fromkeys(candidates))
    if not entries:
        problem = f"it has no row for a noun, verb, adjective or adverb. {rows.skipped()}"
        raise InputError(path, problem.strip())
    rows.report()
    return {key: list(words) for key, words in entries.items()}


def _candidates(cell: str) -> list[str]:
    """A cell holds a list, or words parted by commas, semicolons, bars or line breaks."""
    if cell[:1] in "[{" and cell[-1:] in "]}":
        cell = ";".join(item.replace("\\", "") for _, item in _QUOTED.findall(cell)) or cell[1:-1]
    items = (item for item in re.split(r"[,;|\n](?![^(]*\))", cell) if not _OPPOSITE.search(item))
    return [word for item in items if (word := plain_word(item))]
