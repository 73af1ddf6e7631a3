"""An encoder that reads targets' sentences, and then other words in their places."""

import ctypes
import os
import sys
import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, compress, pairwise
from pathlib import Path

import numpy as np

from cefrlp.english.moby import Floats
from cefrlp.language import Substitution, substitute
from cefrlp.records import Target
from cefrlp.threads import in_batches

from .int8 import Int8Layers
from .pieces import Place, Vocabulary
from .published import ENCODER, checksums, pinned_folder
from .transformer import Insert, Reading, Transformer

DEPTH = 8  # later layers serve a model's own task
BATCH = 12  # sentences that are read together
_REMEMBERED = 8192  # words' states

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Sentences:
    """Words' sentences, each read once. `spans` has each word's sentence, start and stop there."""

    reading: Reading
    spans: list[tuple[int, int, int]]

    @property
    def states(self) -> Floats:
        """(layers, words, width)"""
        return self.reading.words(self.spans)


class Reader:
    """`version` changes with the weights, and with the precision that they run in."""

    def __init__(self, folder: Path, depth: int, device: str | None = None) -> None:
        self.network, self.vocabulary = _load_transformer(folder, depth, device), Vocabulary(folder)
        self.version = f"{checksums(folder)[-1][:8]}/{self.network.layers.precision}"
        self._remembered: OrderedDict[tuple[str, int, int, str], Floats] = OrderedDict()
        self._lock = threading.Lock()

    def word_states(self, texts: Sequence[tuple[str, Sequence[Span]]]) -> list[Floats]:
        """For each text, the last layer's state of the word at each span: (spans, width)."""

        def states_of(some: Sequence[tuple[str, Sequence[Span]]]) -> list[Floats]:
            places = [self.vocabulary.place(text, *span) for text, spans in some for span in spans]
            return parts(self.read(places).states[-1].copy(), [len(spans) for _, spans in some])

        found = iter(in_batches(states_of, [t for t in texts if t[1]], BATCH, "Reading sentences"))
        return [next(found) if spans else np.zeros((0, 0), np.float32) for _, spans in texts]

    def states(self, targets: Sequence[Target]) -> list[Floats]:
        """For each target, the last layer's state of its word, and then of each candidate there."""
        return in_batches(self._states, targets, 4 * BATCH, "Reading sentences")

    def _states(self, targets: Sequence[Target]) -> list[Floats]:
        with self._lock:
            found = {key: self._remembered.get(key) for target in targets for key in _keys(target)}
        new = []
        for target in targets:
            own, *others = (found[key] is None for key in _keys(target))
            if own or any(others):
                new.append(replace(target, candidates=tuple(compress(target.candidates, others))))
        if new:
            sentences = self.read(self.places(new))
            pairs = zip(sentences.states[-1], self.candidates(sentences, new), strict=True)
            for target, (word, candidates) in zip(new, pairs, strict=True):
                found |= zip(_keys(target), [word, *candidates[-1]], strict=True)
        return [np.array([found[key] for key in _keys(target)]) for target in targets]

    def remember(self, target: Target, states: Floats) -> None:
        """Keeps what `states` would give for the target, so that it need not be read again."""
        with self._lock:
            self._remembered.update(zip(_keys(target), states, strict=True))
            while len(self._remembered) > _REMEMBERED:
                self._remembered.popitem(last=False)

    def places(self, targets: Sequence[Target]) -> list[Place]:
        return [self.vocabulary.place(t.text, t.start, t.end) for t in targets]

    def read(self, places: Sequence[Place]) -> Sentences:
        numbers = {ids: n for n, ids in enumerate(dict.fromkeys(place.ids for place in places))}
        spans = [(numbers[place.ids], place.start, place.stop) for place in places]
        return Sentences(self.network.read(list(numbers), spans), spans)

    def candidates(self, sentences: Sentences, targets: Sequence[Target]) -> list[Floats]:
        """For each target, its candidates' states in its place: (layers, candidates, width)."""
        inserts = [
            self.insert(span, target, substitute(target, candidate.word))
            for span, target in zip(sentences.spans, targets, strict=True)
            for candidate in target.candidates
        ]
        states = self.network.read_inserts(sentences.reading, inserts, self.network.depth)
        return parts(states, [len(target.candidates) for target in targets])

    def insert(self, span: tuple[int, int, int], target: Target, placed: Substitution) -> Insert:
        """A mended "a" or "an" goes with the word; a "more" that "better" takes away is hidden."""
        sentence, start, stop = span
        was, left = target.text[: target.start], placed.text[: placed.start]
        word = self.vocabulary.word(" " * left[-1:].isspace() + placed.word)
        if left == was:
            return Insert(sentence, word, start, stop, len(word))
        same = max(0, os.path.commonprefix([was, left]).rfind(" "))  # noqa: RUF071
        gone, mended = (
            self.vocabulary.word(text[same:].rstrip()) if text[same:].strip() else ()
            for text in (was, left)
        )
        return Insert(sentence, mended + word, max(1, start - len(gone)), stop, len(word))


@lru_cache(maxsize=1)
def _load_reader(device: str | None) -> Reader:
    return Reader(pinned_folder(ENCODER), DEPTH, device)


def load_reader(device: str | None = None) -> Reader:
    """MPNet's first eight layers, which the combiner and the senses are fitted to."""
    return _load_reader(device)


def _load_transformer(folder: Path, depth: int, device: str | None) -> Transformer:
    """In int8 on a CPU, where PyTorch is then not imported at all."""
    if device not in (None, "auto", "cpu") or (device != "cpu" and _has_cuda_driver()):
        from ..devices import choose_device

        if (chosen := choose_device(device)).type != "cpu":
            from .floats import FloatLayers

            return Transformer(FloatLayers(folder, depth, chosen), depth)
    return Transformer(Int8Layers(folder, depth), depth)


def _has_cuda_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


def parts(states: Floats, lengths: Sequence[int]) -> list[Floats]:
    """(..., words, width), cut into runs of words."""
    return [states[..., a:b, :] for a, b in pairwise([0, *accumulate(lengths)])]


def cosines(one: Floats, others: Floats) -> Floats:
    """Of (layers, width) with each of (layers, words, width): (words, layers)."""
    lengths = np.sqrt(np.einsum("lnw,lnw->nl", others, others) * (one * one).sum(1))
    return np.asarray(np.einsum("lnw,lw->nl", others, one) / (lengths + 1e-9))


def _keys(target: Target) -> Iterator[tuple[str, int, int, str]]:
    for word in ("", *(candidate.word for candidate in target.candidates)):
        yield target.text, target.start, target.end, word
