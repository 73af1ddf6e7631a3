"""Word vectors in word2vec's text format."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from cefrlp.errors import InputError
from cefrlp.files.atomic import atomic
from cefrlp.files.text import check_file, decode_lines

_MAX_BYTES = 16 * 2**30


@dataclass(frozen=True)
class WordVectors:
    words: list[str]
    vectors: Tensor

    def rows(self, words: Iterable[str]) -> tuple[Tensor, Tensor]:
        """Which of `words` have a vector, as indices; and those vectors."""
        ids = {word: row for row, word in enumerate(self.words)}
        found = [(index, ids[word]) for index, word in enumerate(words) if word in ids]
        indices, rows = torch.tensor(found, dtype=torch.long).reshape(-1, 2).T
        return indices, self.vectors[rows]


def write_vectors(file: Path, vectors: WordVectors) -> None:
    with atomic(file) as partial, partial.open("w", encoding="utf-8", newline="\n") as stream:
        count, units = vectors.vectors.shape
        stream.write(f"{count} {units}\n")
        numbers = " %.6g" * units
        for word, row in zip(vectors.words, vectors.vectors.numpy(), strict=True):
            stream.write(word + numbers % tuple(row.tolist()) + "\n")


def read_vectors(file: Path) -> WordVectors:
    """The heading is optional, as in GloVe's files. Words are lower-cased; the first one stands."""
    rows: dict[str, np.ndarray] = {}
    promised = units = None
    seen = 0
    for number, (word, *fields) in _records(file):
        if units is None and len(fields) == 1 and (word + fields[0]).isdecimal():
            promised, units = int(word), int(fields[0])
            continue
        units = units or len(fields)
        try:
            row = np.array(fields, np.float64)
        except ValueError:
            row = np.array([np.nan])
        if not units or len(row) != units or not (np.abs(row) < 1e30).all():
            problem = f"expected a word and {units or 'its'} numbers, as in word2vec's text format."
            raise InputError(file, problem, number)
        rows.setdefault(word.lower(), row.astype(np.float32))
        seen += 1
    if not rows:
        raise InputError(file, "there are no vectors here.")
    if promised not in (None, seen):
        raise InputError(file, f"the first line promises {promised:,} vectors; there are {seen:,}.")
    return WordVectors(list(rows), torch.from_numpy(np.stack(list(rows.values()))))


def _records(file: Path) -> Iterator[tuple[int, list[str]]]:
    check_file(file, _MAX_BYTES)
    with file.open("rb") as stream:
        for number, line in enumerate(decode_lines(stream, file), 1):
            # Only spaces and tabs divide: published vocabularies hold other white space.
            if line.strip():
                yield number, [*filter(None, line.rstrip("\n").replace("\t", " ").split(" "))]


def principal_components(vectors: Tensor, units: int) -> Tensor:
    """The vectors, centred, along their `units` main directions, or padded with zeros."""
    centred = vectors - vectors.mean(0)
    directions = torch.linalg.eigh(centred.T @ centred).eigenvectors.flip(1)[:, :units]
    return torch.nn.functional.pad(centred @ directions, (0, units - directions.shape[1]))
