"""Where each substitute of a word was right, among the uses that a model labelled.

`record.tsv` has a row for each word: its name, the number of its first use, and each substitute
with a label for each use. `uses.safetensors` has the encoder's state of the word in each use, in
four bits an axis. `recipes/simplifying.py` writes both.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file

from cefrlp.english.moby import Floats
from cefrlp.english.spelling import folded
from cefrlp.levels.hard_words import Word
from cefrlp.resources.indexes import Arrays

RECORD = Path(__file__).with_suffix(".tsv")
USES = RECORD.with_name("uses.safetensors")
RIGHT, DOUBTFUL, WRONG, UNLABELLED = "+", "?", "-", "."
WORTH = {RIGHT: 1, DOUBTFUL: 0.5, WRONG: 0}
MIDDLE = 7.5  # of a code's sixteen values


class Record(NamedTuple):
    """`labels` has the best substitute first, and `uses` a unit vector for each use."""

    labels: Mapping[str, str]
    uses: Floats


def share_right(labels: str) -> float:
    """A short record is drawn towards a half."""
    worths = [WORTH[label] for label in labels if label in WORTH]
    return (sum(worths) + 0.5) / (len(worths) + 1)


def name_of(word: Word) -> str:
    return f"{folded(word.lemma)}.{word.pos}"


def record_of(name: str) -> Record:
    first, *cells = _rows().get(name, "0").split("\t")
    labels = dict(cell.rsplit(" ", 1) for cell in cells)
    codes = _stored()["codes"][int(first) :][: max(map(len, labels.values()), default=0)]
    return Record(labels, _unit(np.hstack([codes >> 4, codes & 15]) - np.float32(MIDDLE)))


def use_of(state: Floats) -> Floats:
    """The encoder's state of a word, as one of a record's `uses`."""
    return _unit((state - _stored()["mean"]) @ _stored()["axes"])


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32)


@cache
def _rows() -> dict[str, str]:
    return dict(line.split("\t", 1) for line in RECORD.read_text(encoding="utf-8").splitlines())


@cache
def _stored() -> Arrays:
    return load_file(USES)
