"""Word lists and thesauri, laid out as their publishers lay them out, and their origin."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from cefrlp.files.tables import Row, read_table
from cefrlp.files.text import check_file
from cefrlp.records import Pos, UsedResource
from cefrlp.resources.download import checksum
from cefrlp.resources.table import RESOURCES

_POS_NAMES = {
    **dict.fromkeys(("n", "nn", "noun"), Pos.NOUN),
    # "vern" is a slip in the published Octanove list.
    **dict.fromkeys(("v", "vb", "verb", "vern", "phrasal verb"), Pos.VERB),
    # WordNet calls most adjectives satellites.
    **dict.fromkeys(("j", "jj", "a", "s", "adj", "adjective", "satellite"), Pos.ADJECTIVE),
    **dict.fromkeys(("r", "rb", "adv", "adverb"), Pos.ADVERB),
}
_ALIASES = {
    "word": (
        "words", "headword", "head_word", "base_word", "baseword", "lemma", "target",
        "lexical_item",
    ),
    "level": ("cefr", "cefr_level", "cefr-level", "cefrlevel", "cefr-j", "cefr-j_level"),
    "candidate": ("candidates", "synonym", "synonyms", "substitute", "substitutes"),
}  # fmt: skip
WORD_COLUMNS = frozenset({"word", *_ALIASES["word"]})
_POS_COLUMNS = (
    "pos", "part_of_speech", "part-of-speech", "partofspeech", "parts_of_speech", "word_class",
    "wordclass", "word_type", "pos_tag", "upos",
)  # fmt: skip
# These hold parts of speech in some lists, and something else in others.
_MAYBE_POS = ("class", "type", "category", "tag")
_OTHER_POS = re.compile(
    r"pron(oun)?|prep(osition)?|det(erminer)?|[cs]?conj(unction)?|interj(ection)?|int[j]?|adp|aux"
    r"|exclam(ation)?|num(ber|eral)?|art|part(icle)?|propn|prefix|suffix|abbr(eviation)?"
    r"|(\w+ )?(article|number|auxiliary|pronoun|determiner)|(modal|auxiliary|aux)[ -]v(erb)?"
    r"|infinitive\W\w+|modal|proper noun"
)
_ANY_POS = ("", "phrase", "idiom", "expression", "collocation")
_ASIDES = re.compile(r"\(.*?\)|\[.*?\]|(?<=[a-z]{2})[ _#]?[1-9]$")
_PLACEHOLDERS = re.compile(r" (sb|sth|somebody|something)(/(sb|sth|somebody|something))?\b")


def published(role: str, name: str) -> UsedResource:
    resource = RESOURCES[name]
    return UsedResource(role, name, resource.sha256, resource.licence, resource.credit)


def own_file(role: str, path: Path) -> UsedResource:
    check_file(path)
    return UsedResource(role, path.name, checksum(path))


def parse_pos(name: str) -> Pos | None:
    return _POS_NAMES.get(name.strip().lower().rstrip("."))


class ListRows:
    """The rows for content words of a list with the columns `word` and `value`."""

    def __init__(self, path: Path, value: str, language: str = "en") -> None:
        required = tuple(dict.fromkeys(("word", value)))
        self.table = read_table(
            path,
            required,
            optional=(*_POS_COLUMNS, *_MAYBE_POS),
            lists=("candidate",) if value == "candidate" else (),
            aliases={alias: name for name in required for alias in _ALIASES[name]},
            language=language,
        )

    def __iter__(self) -> Iterator[tuple[Row, list[str], Sequence[Pos | None]]]:
        """Each row, its word's spellings, and its parts of speech (`None` for any)."""
        rows = list(self.table)
        column = _pos_column(rows)
        for row in rows:
            parts = _parts_of_speech(narrow(row[column]))
            if parts is None:
                self.table.skip(row, "with an unknown part of speech", row[column])
            elif not (words := spellings_in(narrow(row["word"]))):
                self.table.skip(row, "with no word")
            elif not parts:
                self.table.skip(row, "with no noun, verb, adjective or adverb", row["word"])
            else:
                yield row, words, parts


def plain_word(text: str) -> str:
    """In lower case, which also undoes a spreadsheet's `FALSE`, and without asides in brackets."""
    return without_asides(text.lower()).replace("’", "'")


def without_asides(text: str) -> str:
    return " ".join(_ASIDES.sub("", text).replace("_", " ").split())


def narrow(cell: str) -> str:
    """Full-width letters, as a Japanese keyboard types them, made plain."""
    return unicodedata.normalize("NFKC", cell)


def spellings_in(cell: str) -> list[str]:
    """Two spellings are written "color/colour", and "put sth off" stands for "put off"."""
    cell = _PLACEHOLDERS.sub("", _ASIDES.sub("", cell))
    return [word for part in re.split("[/,]", cell) if (word := " ".join(part.split()))]


def _pos_column(rows: Sequence[Row]) -> str:
    for column in _POS_COLUMNS:
        if any(row[column] for row in rows):
            return column
    for column in _MAYBE_POS:
        cells = [row[column] for row in rows if row[column]]
        if 2 * sum(_parts_of_speech(cell) is not None for cell in cells) > len(cells):
            return column
    return "pos"


def _parts_of_speech(cell: str) -> Sequence[Pos | None] | None:
    """Empty for a pronoun or the like, and `None` for a cell that names no part of speech."""
    cell = cell.lower().strip("()[] ")
    names = [name.strip(" .") for name in re.split(r"[,;/|&]| and | or ", _ASIDES.sub("", cell))]
    if all(name in _ANY_POS for name in names):
        return [None]
    content = [name for name in names if not _OTHER_POS.fullmatch(name)]
    # The last word that names one decides: "linking verb", "noun plural", "adjective satellite".
    found = [
        next(filter(None, map(parse_pos, reversed(re.findall(r"[a-z]+", name)))), None)
        for name in content
    ]
    return None if content and not any(found) else list(dict.fromkeys(filter(None, found)))
