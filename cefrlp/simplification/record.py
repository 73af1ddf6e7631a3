"""How often each substitute of a word was right, in sentences that a model labelled.

`recipes/simplifying.py` counts them.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cefrlp.english.spelling import folded
from cefrlp.levels.hard_words import Word

RECORD = Path(__file__).with_suffix(".tsv")


class Tally(NamedTuple):
    right: int = 0
    doubtful: int = 0
    wrong: int = 0

    @property
    def share(self) -> float:
        """Doubt counts as half, and a short record is drawn towards a half."""
        return (self.right + self.doubtful / 2 + 0.5) / (sum(self) + 1)


Record = Mapping[str, Tally]


def name_of(word: Word) -> str:
    return f"{folded(word.lemma)}.{word.pos}"


def record_of(word: Word) -> Record:
    cells = (cell.rsplit(" ", 3) for cell in _rows().get(name_of(word), "").split("\t") if cell)
    return {substitute: Tally(*map(int, counts)) for substitute, *counts in cells}


def row_for(name: str, record: Record) -> str:
    """The word's name, and then each substitute with its counts, best first."""
    best = sorted(record, key=lambda substitute: (-record[substitute].share, substitute))
    return "\t".join([name, *(" ".join(map(str, (each, *record[each]))) for each in best)])


@cache
def _rows() -> dict[str, str]:
    return dict(line.split("\t", 1) for line in RECORD.read_text(encoding="utf-8").splitlines())
