"""The model-labelled replacements, their sentences, and the record that `simplify` has of them."""

import csv
import hashlib
import lzma
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from safetensors.numpy import save

import cefrlp
from cefrlp.english.fixed_terms import WORD
from cefrlp.english.moby import Floats
from cefrlp.english.synsets import every_synset
from cefrlp.files.atomic import atomic, write_text
from cefrlp.model.encoder.reader import load_reader
from cefrlp.simplification import record
from cefrlp.store.sentences import read_sentences

LABELS = Path(__file__).with_suffix(".tsv.xz")
BOOKS = (
    "us-history", "introduction-sociology-3e", "psychology-2e", "principles-economics-3e",
    "biology-2e", "chemistry-2e", "college-physics-2e", "introductory-statistics-2e",
)  # fmt: skip
NAMED = {"right": record.RIGHT, "doubtful": record.DOUBTFUL, "wrong": record.WRONG}
_AXES = 96
_STEP = 0.335  # the best even step for four bits, in standard deviations


class Labelled(NamedTuple):
    """The `word` at `start` of the sentence with this key, and each substitute's label."""

    word: str
    sentence: str
    start: int
    drawn: str
    labels: Mapping[str, str]


def read_labels() -> Iterator[Labelled]:
    with lzma.open(LABELS, "rt", encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            labels = {w: it for name, it in NAMED.items() for w in row[name].split(", ") if w}
            yield Labelled(row["word"], row["sentence"], int(row["start"]), row["drawn"], labels)


def key_of(sentence: str) -> str:
    return hashlib.sha256(sentence.encode()).hexdigest()[:12]


def sentences(wikipedia: Path) -> Iterator[str]:
    with TemporaryDirectory() as folder:
        cefrlp.extract(project := cefrlp.Project.create(folder), BOOKS)
        with project.reading() as db:
            yield from [sentence.text for sentence in read_sentences(db)]
    for dataset in ("ls-se-trial", "ls-cic-dev"):
        yield from (target.text for target in cefrlp.load(dataset))
    for synset in every_synset():
        yield from synset.examples()
    with lzma.open(wikipedia, "rt", encoding="utf-8") as lines:
        for line in lines:
            yield from re.split(r"(?<=[a-z)][.!?]) (?=[A-Z])", line.strip())


def states_of(rows: Sequence[Labelled], texts: Mapping[str, str]) -> Floats:
    """The encoder's state of each word in its sentence."""
    found = ((texts[row.sentence], row.start) for row in rows)
    words = [(text, [next(WORD.finditer(text, start)).span()]) for text, start in found]
    return np.vstack(load_reader().word_states(words))


def uses_by_word(rows: Sequence[Labelled]) -> dict[str, list[int]]:
    uses = defaultdict(list)
    for n, row in enumerate(rows):
        uses[row.word].append(n)
    return dict(uses)


def record_text(rows: Sequence[Labelled]) -> str:
    lines, first = [], 0
    for word, uses in uses_by_word(rows).items():
        own = [rows[n].labels for n in uses]
        labels = {
            other: "".join(use.get(other, record.UNLABELLED) for use in own)
            for other in sorted({other for use in own for other in use})
        }
        best = sorted(labels.items(), key=lambda it: -record.share_right(it[1]))
        lines.append("\t".join([word, str(first), *map(" ".join, best)]) + "\n")
        first += len(uses)
    return "".join(lines)


def write_record(rows: Sequence[Labelled], states: Floats) -> None:
    """The axes are those on which one word's uses differ most, made nearer to one size."""
    uses = uses_by_word(rows).values()
    within = np.vstack([states[own] - states[own].mean(0) for own in uses])
    variances, axes = np.linalg.eigh(within.T @ within)
    axes, mean = axes[:, -_AXES:] / variances[-_AXES:] ** 0.25, states.mean(0)
    projected = (states[np.concatenate([*uses])] - mean) @ axes
    steps = _STEP * np.sqrt((projected**2).mean(1, keepdims=True))
    high, low = np.hsplit((projected / steps + record.MIDDLE).round().clip(0, 15).astype("u1"), 2)
    stored = {"codes": high << 4 | low, "mean": mean, "axes": axes}
    with atomic(record.USES) as draft:
        draft.write_bytes(save({name: np.ascontiguousarray(a) for name, a in stored.items()}))
    write_text(record.RECORD, record_text(rows))
