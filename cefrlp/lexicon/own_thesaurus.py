"""A curator's own thesaurus: a table of word, pos and candidate, the best candidates first."""

import re
from pathlib import Path

from cefrlp.errors import InputError
from cefrlp.files.tables import read_table
from cefrlp.lexicon.entries import ALIASES, is_other_pos, pos_in, word_in
from cefrlp.records import Pos


def read_thesaurus(path: Path) -> dict[tuple[str, Pos], list[str]]:
    """A cell may hold several candidates, parted by commas, semicolons or bars."""
    entries: dict[tuple[str, Pos], dict[str, None]] = {}
    for row in read_table(path, ["word", "pos", "candidate"], aliases=ALIASES):
        if is_other_pos(row):
            continue
        if not (pos := pos_in(row)):
            raise row.error("pos is empty; it must be noun, verb, adjective or adverb.")
        words = (word.strip() for word in re.split("[,;|]", word_in(row, "candidate")))
        entries.setdefault((word_in(row, "word"), pos), {}).update(dict.fromkeys(words))
    if not entries:
        raise InputError(path, "it has no row for a noun, verb, adjective or adverb.")
    return {key: list(filter(None, words)) for key, words in entries.items()}
