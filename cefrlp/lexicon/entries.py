"""What word lists share: their columns, their names for parts of speech, and their origin."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from cefrlp.files.tables import Row
from cefrlp.files.text import check_file
from cefrlp.records import Pos
from cefrlp.resources.download import checksum
from cefrlp.resources.table import RESOURCES

ALIASES = {
    **dict.fromkeys(("headword", "lemma", "target"), "word"),
    **dict.fromkeys(("part_of_speech", "part-of-speech", "word_class"), "pos"),
    **dict.fromkeys(("cefr", "cefr_level"), "level"),
    **dict.fromkeys(("candidates", "synonym", "synonyms", "substitute"), "candidate"),
}
_POS_NAMES = {
    **dict.fromkeys(("n", "nn", "noun"), Pos.NOUN),
    # "vern" is a slip in the published Octanove list.
    **dict.fromkeys(("v", "vb", "verb", "vern", "phrasal verb"), Pos.VERB),
    **dict.fromkeys(("j", "jj", "a", "adj", "adjective"), Pos.ADJECTIVE),
    **dict.fromkeys(("r", "rb", "adv", "adverb"), Pos.ADVERB),
}
_OTHER_POS = re.compile(
    r"pron(oun)?|prep(osition)?|det(erminer)?|conj(unction)?|interjection|exclamation|num(ber)?"
    r"|(\w+ )?(article|number|auxiliary)|(modal|auxiliary|be|do|have)[ -]verb|infinitive\W\w+"
    r"|phrase|modal|proper noun"
)


class Origin(NamedTuple):
    """A resource that a lexicon draws on, as a release's manifest records it."""

    role: str
    name: str
    version: str
    licence: str = ""
    credit: str = ""

    @classmethod
    def of(cls, role: str, name: str) -> Origin:
        resource = RESOURCES[name]
        return cls(role, name, resource.sha256, resource.licence, resource.credit)


def own_file(role: str, path: Path) -> Origin:
    check_file(path)
    return Origin(role, path.name, checksum(path))


def parse_pos(name: str) -> Pos | None:
    return _POS_NAMES.get(name.strip().lower().rstrip("."))


def is_other_pos(row: Row) -> bool:
    """Whether the row is for a pronoun, a preposition or the like."""
    return bool(_OTHER_POS.fullmatch(row["pos"].lower().rstrip(".")))


def pos_in(row: Row) -> Pos | None:
    """`None` for an empty cell."""
    if (pos := parse_pos(row["pos"])) or not row["pos"]:
        return pos
    raise row.error(f"pos is {row['pos']!r}; it must be noun, verb, adjective or adverb.")


def word_in(row: Row, column: str) -> str:
    """In lower case, which also undoes a spreadsheet's `FALSE`."""
    if not row[column]:
        raise row.error(f"{column} is empty; fill it in, or remove the row.")
    return " ".join(row[column].lower().replace("’", "'").split())
