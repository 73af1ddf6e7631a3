"""Our table of the easier words that can stand for a hard one. A model wrote it."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from cefrlp.english.spelling import folded
from cefrlp.levels.hard_words import Word

TABLE = Path(__file__).with_suffix(".tsv")


class Row(NamedTuple):
    """`equivalents` can stand for the word, and `near` words at times, `unless` a cue is there."""

    equivalents: tuple[str, ...] = ()
    near: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()


def row_of(word: Word) -> Row:
    return _table().get((folded(word.lemma), word.pos), Row())


@cache
def _table() -> dict[tuple[str, str], Row]:
    table = {}
    for line in TABLE.read_text(encoding="utf-8").splitlines()[1:]:
        word, pos, *columns = line.split("\t")
        exact, near, cues = [*columns, "", "", ""][:3]
        lists = [tuple(folded(w) for w in own.split(", ") if w) for own in (exact, near)]
        table[folded(word), pos] = Row(lists[0], lists[1], tuple(cues.split()))
    return table
