"""SemEval-2016 Task 11's format: sentence, word, index, and a label from each annotator."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cefrlp import limits
from cefrlp.errors import InputError
from cefrlp.files.tables import read_table
from cefrlp.resources import fetch

_COLUMNS = ("sentence", "word", "index", "label")
_FORMAT = "Each line needs a sentence, a word, its index and a label, with tabs between them."
_WHOLE_NUMBER = re.compile(r"([0-9]{1,9})")
_LABEL = re.compile(r"(1|true)|0|false", re.IGNORECASE)


@dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    """`tokens[index]`, and for each annotator whether they found it complex."""

    tokens: tuple[str, ...]
    index: int
    labels: tuple[bool, ...]

    @property
    def word(self) -> str:
        return self.tokens[self.index]


def gold(rows: Sequence[Row]) -> NDArray[np.bool_]:
    """The task's rule: a word is complex if any of its annotators said so."""
    return np.array([any(row.labels) for row in rows], dtype=bool)


def sentence_numbers(rows: Sequence[Row]) -> NDArray[np.int64]:
    """For each row a number from 0, shared by the rows of one sentence."""
    numbers: dict[tuple[str, ...], int] = {}
    return np.array([numbers.setdefault(row.tokens, len(numbers)) for row in rows])


def task_rows(resource: str) -> list[Row]:
    """One of the task's own files: `cwi-train`, `cwi-train-labels` or `cwi-test`."""
    return read_rows(fetch(resource))


def read_rows(path: Path) -> list[Row]:
    """A file in the task's format, bare or zipped, or a table with `_COLUMNS` as its header."""
    rows: list[Row] = []
    for record in read_table(path, _COLUMNS, headerless=True):
        further = [name for name in record.cells if re.fullmatch(r"label_?\d+", name)]
        numbers = map(record.id, ("index", "label", *further))
        try:
            rows.append(_parse_cells([record["sentence"], record["word"], *numbers]))
        except ValueError as problem:
            raise record.error(str(problem)) from None
    if not rows:
        raise InputError(path, f"there are no rows. {_FORMAT}")
    return rows


def _parse_cells(cells: list[str]) -> Row:
    while cells and not cells[-1]:
        cells.pop()
    for column, cell in zip_longest(_COLUMNS, cells[: len(_COLUMNS)]):
        if not cell:
            raise ValueError(f"this row has no {column}. {_FORMAT}")
    sentence, word, position, *labels = cells
    if len(sentence) > limits.SENTENCE_CHARACTERS:
        raise ValueError(
            f"the sentence is over the limit of {limits.SENTENCE_CHARACTERS:,} characters."
        )
    if not (number := _WHOLE_NUMBER.fullmatch(position)):
        raise ValueError(f"the index is {position[:40]!r}; it must be a whole number from 0.")
    tokens, index = _tokens(sentence), int(number[1])
    if index >= len(tokens):
        raise ValueError(f"the index is {index}, but the last token is number {len(tokens) - 1}.")
    # Without regard to case, since a spreadsheet turns the word false into FALSE.
    if tokens[index].casefold() != word.casefold():
        raise ValueError(
            f"the word is {word[:40]!r}, but token {index} is {tokens[index][:40]!r}. "
            "Count tokens from 0, with spaces between them."
        )
    return Row(tokens=tokens, index=index, labels=tuple(map(_label, labels)))


@lru_cache(maxsize=1024)  # a sentence's rows share one tuple
def _tokens(sentence: str) -> tuple[str, ...]:
    return tuple(sentence.split())


def _label(cell: str) -> bool:
    if not (match := _LABEL.fullmatch(cell)):
        raise ValueError(f"a label is {cell[:40]!r}; it must be 1 (complex) or 0.")
    return bool(match[1])
