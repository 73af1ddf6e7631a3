"""The fast path: an encoder of BERT's family, run so that a sentence is read only once.

A sentence's keys and values are kept. Words that are put in a target's place later attend to
those, and cost only their own pieces. Only attention sees padding, and only the layers that are
used are loaded. transformers can do none of this, and takes seconds to import.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from cefrlp.english.moby import Floats

Indices = NDArray[np.int64]

_BUCKETS, _FARTHEST = 32, 128  # of MPNet's relative positions
_ROW_PIECES = 48  # of inserts that attend side by side; attention costs the square of this
_RUN_ROWS = 12  # so that a layer's outputs stay in the processor's cache
_HIDDEN = np.float32(-1e9)


class Insert(NamedTuple):
    """Pieces that stand in place of a sentence's from `start` to `stop`, and cannot see those.

    The last `word` of them are the word itself. Any before those are a mended "a" or "an".
    """

    sentence: int
    ids: tuple[int, ...]
    start: int
    stop: int
    word: int


class Run(NamedTuple):
    """Pieces end to end, and the padded rows in which they attend."""

    ids: Indices
    positions: Indices
    queries: Indices  # (rows, attending), into the pieces
    keys: Indices  # (rows, attended), into the memory and then the pieces
    bias: Floats  # (heads or 1, rows, attending, attended)
    cells: Indices  # where each piece is in the flattened `queries`
    wanted: Indices  # the pieces whose last state is needed; any other's may be left as NaN


class Layers(Protocol):
    """The arithmetic, in int8 on a CPU and in floats elsewhere."""

    precision: str
    relative_bias: Floats | None  # (heads, buckets)

    def run(self, run: Run, memory: Sequence[Any], depth: int) -> tuple[Floats, list[Any]]:
        """The states, (the embedding and each layer, pieces, width), and each layer's memory."""

    def logits(self, states: Floats) -> Floats:
        """A masked model's, (states, vocabulary)."""


@dataclass(frozen=True, slots=True)
class Reading:
    """Sentences that have been read. Sentence n's pieces begin at `starts[n]`."""

    states: Floats
    starts: list[int]
    memory: list[Any]

    def words(self, spans: Sequence[tuple[int, int, int]]) -> Floats:
        """(layers, spans, width) for spans of sentence, start and stop."""
        sentence, start, stop = np.array(spans).T
        return _means(self.states, np.array(self.starts)[sentence] + start, stop - start)


class Transformer:
    def __init__(self, layers: Layers, depth: int) -> None:
        self.layers, self.depth = layers, depth

    def read(
        self, sentences: Sequence[Sequence[int]], spans: Sequence[tuple[int, int, int]] = ()
    ) -> Reading:
        """Given `spans` of sentence, start and stop, only those get their last layer's states."""
        lengths = np.array([len(ids) for ids in sentences])
        starts = [0, *accumulate(lengths.tolist())]
        owner, pieces = _packed(lengths)
        places, present = np.arange(lengths.max())[None], owner >= 0
        cells = np.flatnonzero(present)[pieces[present].argsort()]
        wanted = [starts[n] + place for n, start, stop in spans for place in range(start, stop)]
        run = Run(
            ids=np.array([piece for ids in sentences for piece in ids], np.int64),
            positions=np.arange(starts[-1]) - np.repeat(starts[:-1], lengths),
            queries=pieces,
            keys=pieces,
            bias=self._bias(places, places, owner[..., None] == owner[:, None]),
            cells=cells,
            wanted=np.unique(wanted) if spans else np.arange(starts[-1]),
        )
        states, memory = self.layers.run(run, (), self.depth)
        return Reading(states, starts, memory)

    def read_inserts(self, reading: Reading, inserts: Sequence[Insert], depth: int) -> Floats:
        """Each insert's word, up to a layer: (layers, inserts, width)."""
        rows, found = list(_rows(inserts)), [reading.states[: depth + 1, :0]]
        for first in range(0, len(rows), _RUN_ROWS):
            some = rows[first : first + _RUN_ROWS]
            states, _ = self.layers.run(self._inserted(reading, some), reading.memory, depth)
            lengths, words = np.array([(len(i.ids), i.word) for row in some for i in row]).T
            found.append(_means(states, lengths.cumsum() - words, words))
        return np.concatenate(found, axis=1)

    def predict(self, last_states: Floats) -> Floats:
        """A masked model's log-probabilities, (states, vocabulary)."""
        logits = self.layers.logits(last_states)
        logits -= logits.max(1, keepdims=True)
        return np.asarray(logits - np.log(np.exp(logits).sum(1, keepdims=True)))

    def _inserted(self, reading: Reading, rows: Sequence[Sequence[Insert]]) -> Run:
        pieces = [
            [
                (piece, each.start + offset, owner, each.start, each.stop)
                for owner, each in enumerate(row, 1)
                for offset, piece in enumerate(each.ids)
            ]
            for row in rows
        ]
        width = max(map(len, pieces))
        padded = np.array([[*row, *[(0,) * 5] * (width - len(row))] for row in pieces], np.int64)
        ids, positions, owner, start, stop = padded.transpose(2, 0, 1)
        cells = np.flatnonzero(owner)
        queries = np.zeros_like(ids)
        queries.flat[cells] = np.arange(len(cells))

        sentences, starts = np.array([[row[0].sentence] for row in rows]), np.array(reading.starts)
        lengths = np.diff(starts)[sentences]
        places = np.tile(np.arange(lengths.max()), (len(rows), 1))
        present, at = places < lengths, places[:, None]
        around = present[:, None] & ((at < start[..., None]) | (at >= stop[..., None]))
        sees = np.concatenate([around, owner[..., None] == owner[:, None]], axis=2)
        return Run(
            ids=ids.flat[cells],
            positions=positions.flat[cells],
            queries=queries,
            keys=np.hstack([(starts[sentences] + places) * present, starts[-1] + queries]),
            bias=self._bias(positions, np.hstack([places, positions]), sees),
            cells=cells,
            wanted=np.arange(len(cells)),
        )

    def _bias(self, attending: Indices, attended: Indices, sees: NDArray[np.bool_]) -> Floats:
        bias = np.where(sees, np.float32(0), _HIDDEN)[None]
        if (table := self.layers.relative_bias) is None:
            return bias
        distances = (attending[..., None] - attended[:, None]).clip(-_FARTHEST, _FARTHEST)
        return np.asarray(bias + table[:, _BUCKET_OF].take(distances + _FARTHEST, axis=1))


def _packed(lengths: Indices) -> tuple[Indices, Indices]:
    """Rows as long as the longest sentence, which short ones share: each cell's sentence and piece.

    An empty cell's sentence is -1.
    """
    owner = np.full((len(lengths), lengths.max()), -1)
    pieces, filled, ends = np.zeros_like(owner), np.zeros_like(lengths), lengths.cumsum()
    for n in np.argsort(-lengths, kind="stable"):
        row = np.argmax(filled + lengths[n] <= owner.shape[1])
        own = slice(filled[row], filled[row] + lengths[n])
        owner[row, own], pieces[row, own] = n, np.arange(ends[n] - lengths[n], ends[n])
        filled[row] = own.stop
    return owner[filled > 0], pieces[filled > 0]


def _rows(inserts: Sequence[Insert]) -> Iterator[list[Insert]]:
    for _, own in groupby(inserts, lambda insert: insert.sentence):
        row: list[Insert] = []
        pieces = 0
        for insert in own:
            if row and pieces + len(insert.ids) > _ROW_PIECES:
                yield row
                row, pieces = [], 0
            row.append(insert)
            pieces += len(insert.ids)
        yield row


def _means(states: Floats, firsts: Indices, lengths: Indices) -> Floats:
    means = states.take(firsts, axis=1)
    for n in np.flatnonzero(lengths > 1).tolist():
        means[:, n] = states[:, firsts[n] : firsts[n] + lengths[n]].mean(1)
    return means


def _buckets(distances: Indices) -> Indices:
    """One for each short distance, and wider ones for longer; half for either direction."""
    half, exact, length = _BUCKETS // 2, _BUCKETS // 4, np.abs(distances)
    spread = np.log(length.clip(1) / exact) / math.log(_FARTHEST / exact) * (half - exact)
    far = (exact + (spread + 1e-6).astype(np.int64)).clip(max=half - 1)
    return np.asarray((distances < 0) * half + np.where(length < exact, length, far))


_BUCKET_OF = _buckets(np.arange(-_FARTHEST, _FARTHEST + 1))
