"""Word vectors as tensors: those that training starts from, and those that it exports."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from .vector_files import Floats, read_vector_file, write_vector_file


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
    write_vector_file(file, vectors.words, vectors.vectors.numpy())


def read_vectors(file: Path) -> WordVectors:
    """Words are lower-cased, as a corpus's are; the first spelling stands."""
    rows: dict[str, Floats] = {}
    for word, row in read_vector_file(file).items():
        rows.setdefault(word.lower(), row)
    return WordVectors(list(rows), torch.from_numpy(np.stack(list(rows.values()))))


def principal_components(vectors: Tensor, units: int) -> Tensor:
    """The vectors, centred, along their `units` main directions, or padded with zeros."""
    centred = vectors - vectors.mean(0)
    directions = torch.linalg.eigh(centred.T @ centred).eigenvectors.flip(1)[:, :units]
    return torch.nn.functional.pad(centred @ directions, (0, units - directions.shape[1]))
