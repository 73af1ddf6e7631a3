"""What the two encoders say of each candidate in its sentence.

Each reads a sentence once, as it is. RoBERTa then reads a mask in the target's place, which tells
of all candidates at once: these are the quick signals. For the deep ones, both encoders read each
candidate in that place, and its state is compared with the target's, layer by layer.
"""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from cefrlp.english.moby import Floats
from cefrlp.language import Substitution, substitute
from cefrlp.records import Target

from .pieces import Place
from .published import MASKED_MODEL, pinned_folder
from .reader import DEPTH, Reader, Sentences, cosines, load_reader, parts
from .sense_signals import SENSES, sense_signals
from .transformer import Insert

_MASKED_DEPTH = 12
_COMPARED_DEPTH = 8  # of RoBERTa, for candidates
_PROPOSALS, _RANKED = 100, 1000
_LEAST = -20.0  # a log-probability

QUICK = (
    *("fit", "fit_of_first_piece", "fit_of_several", "fit_rank", "several_pieces", "pieces"),
    *(
        "mended",
        "contrast",
        "strong_contrast",
        "target_fit",
        "target_pieces",
        "best_fit",
        "entropy",
    ),
)
OF_ROBERTA = tuple(
    f"{of}_{n}" for of in ("roberta", "beyond_mask", "mask") for n in range(_COMPARED_DEPTH + 1)
)
DEEP = (*(f"mpnet_{n}" for n in range(DEPTH + 1)), *OF_ROBERTA, *SENSES)

Flags = NDArray[np.bool_]


@lru_cache(maxsize=1)
def load_masked_reader(device: str | None) -> Reader:
    return Reader(pinned_folder(MASKED_MODEL), _MASKED_DEPTH, device)


class Signals:
    """Of a few targets. Its methods take any of the same targets, with any candidates."""

    def __init__(self, targets: Sequence[Target], device: str | None) -> None:
        self._targets, count = targets, len(targets)
        self._numbers = {key_of(target): n for n, target in enumerate(targets)}
        self._plain, self._masked = load_reader(device), load_masked_reader(device)
        assert self._masked.vocabulary.mask is not None
        self._mask, network = self._masked.vocabulary.mask, self._masked.network
        self._places = self._masked.places(targets)
        read = self._masked.read([*self._places, *map(self._contrast, targets)])
        self._reading, self._spans, states = read.reading, read.spans[:count], read.states
        self._own = states[: _COMPARED_DEPTH + 1, :count]
        self._blanks = [Insert(n, (self._mask,), start, stop, 1) for n, start, stop in self._spans]
        self._masks = network.read_inserts(self._reading, self._blanks, _MASKED_DEPTH)
        predicted = network.predict(np.vstack([self._masks[-1], states[-1, count:]]))
        self._fits = dict(zip(self._blanks, predicted[:count], strict=True))
        self._contrasts = predicted[count:]
        self._placed: dict[tuple[int, str], Substitution] = {}

    def proposals(self) -> list[dict[str, float]]:
        """The masked model's likeliest words, with their log-probabilities."""
        found = []
        for target, blank in zip(self._targets, self._blanks, strict=True):
            fits = self._fits[blank]
            best = np.argpartition(-fits, _PROPOSALS)[:_PROPOSALS]
            best = best[np.argsort(fits[best])]
            follows_space = target.text[: target.start][-1:].isspace()
            spelled = map(self._masked.vocabulary.spelled, best.tolist())
            found.append(
                {
                    word.strip().lower(): fit
                    for word, fit in zip(spelled, fits[best].tolist(), strict=True)
                    if word.strip().isalpha() and word.startswith(" ") == follows_space
                }
            )
        return found

    def quick(self, targets: Sequence[Target]) -> list[Floats]:
        """For each target, a row of `QUICK` for each candidate."""
        inserts = [self._inserts(self._masked, self._spans, target) for target in targets]
        blanks = dict.fromkeys(self._blank(insert) for own in inserts for insert in own)
        if mended := [blank for blank in blanks if blank not in self._fits]:  # "an" for "a"
            last = self._masked.network.read_inserts(self._reading, mended, _MASKED_DEPTH)[-1]
            self._fits |= zip(mended, self._masked.network.predict(last), strict=True)
        return list(map(self._quick, targets, inserts))

    def deep(self, targets: Sequence[Target], likely: Sequence[Flags] = ()) -> list[Floats]:
        """For each target, a row of `DEEP` for each candidate.

        Given which are `likely`, RoBERTa reads only those, and the others' columns of it are zero.
        """
        likely = likely or [np.ones(len(target.candidates), bool) for target in targets]
        spans, some = self._sentences.spans, map(only, targets, likely)
        plain = [each for t in targets for each in self._inserts(self._plain, spans, t)]
        masked = [each for t in some for each in self._inserts(self._masked, self._spans, t)]
        in_plain = self._plain.network.read_inserts(self._sentences.reading, plain, DEPTH)
        in_masked = self._masked.network.read_inserts(self._reading, masked, _COMPARED_DEPTH)
        own, rows = self._sentences.states, []
        for target, is_read, compared, others in zip(
            targets,
            likely,
            parts(in_plain, list(map(len, likely))),
            parts(in_masked, list(map(sum, likely))),
            strict=True,
        ):
            n = self._numbers[key_of(target)]
            word, mask = self._own[:, n], self._masks[: _COMPARED_DEPTH + 1, n]
            sides = ((word, others), (word - mask, others - mask[:, None]), (mask, others))
            by_masked = np.zeros((len(is_read), len(OF_ROBERTA)), np.float32)
            by_masked[is_read] = np.hstack([cosines(*side) for side in sides])
            columns = (cosines(own[:, n], compared), by_masked, sense_signals(target, own[-1, n]))
            rows.append(np.hstack(columns))
            self._plain.remember(target, np.vstack([own[-1, n], compared[-1]]))
        return rows

    @cached_property
    def _sentences(self) -> Sentences:
        return self._plain.read(self._plain.places(self._targets))

    def _inserts(
        self, reader: Reader, spans: Sequence[tuple[int, int, int]], target: Target
    ) -> list[Insert]:
        """Each candidate, inflected, as this encoder reads it."""
        n, words = self._numbers[key_of(target)], [c.word for c in target.candidates]
        self._placed |= {(n, w): substitute(target, w) for w in words if (n, w) not in self._placed}
        return [reader.insert(spans[n], target, self._placed[n, word]) for word in words]

    def _quick(self, target: Target, inserts: Sequence[Insert]) -> Floats:
        n = self._numbers[key_of(target)]
        fits, (ids, start, stop) = self._fits[self._blanks[n]], self._places[n]
        best = np.sort(np.partition(fits, -_RANKED)[-_RANKED:])
        own = max(_LEAST, fits[list(ids[start:stop])].mean())
        rows = np.zeros((len(inserts), len(QUICK)), np.float32)
        rows[:, -4:] = own, stop - start > 1, best[-1], -float(np.exp(fits) @ fits)
        for row, insert, candidate in zip(rows, inserts, target.candidates, strict=True):
            there = self._fits[self._blank(insert)]
            pieces = [max(_LEAST, there.item(piece)) for piece in insert.ids[-insert.word :]]
            several, mean = len(pieces) > 1, sum(pieces) / len(pieces)
            row[:3] = (0, pieces[0], mean) if several else (mean, 0, 0)
            rank = _RANKED - best.searchsorted(np.float32(mean), "right")
            row[3:7] = math.log1p(rank), several, math.log(len(pieces)), insert.start < start
            first, *rest = self._masked.vocabulary.word(f" {candidate.word.strip()}")
            contrast = _LEAST if rest else self._contrasts[n].item(first)
            row[7:9] = max(-10, contrast), math.exp(contrast / 2)
        return rows

    def _blank(self, insert: Insert) -> Insert:
        return insert._replace(ids=(*insert.ids[: -insert.word], self._mask), word=1)

    def _contrast(self, target: Target) -> Place:
        """The gap in "Both TARGET and ___", where opposites are at home."""
        text = f"Both {target.lemma} and x."
        ids, start, stop = self._masked.vocabulary.place(text, len(text) - 2, len(text) - 1)
        return Place((*ids[:start], self._mask, *ids[stop:]), start, start + 1)


def only(target: Target, kept: Iterable[object]) -> Target:
    return replace(target, candidates=tuple(compress(target.candidates, kept)))


def key_of(target: Target) -> Hashable:
    """All of a target that its signals depend on, but for its candidates."""
    return target.text, target.start, target.end, target.lemma, target.pos, target.tag
