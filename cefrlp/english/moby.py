"""The Moby Thesaurus: 30,000 long lists of related words, with no senses or parts of speech.

A list alone says little. Two words are close when the same lists hold both.
"""

from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cefrlp.resources import fetch
from cefrlp.resources.indexes import Arrays, Keys, load_index

Floats = NDArray[np.float32]
_Ids = NDArray[np.int32]

FEATURES = (
    "listed",
    "lists_back",
    "company",
    "company_of_best",
    "company_rank",
    "share_of_lemma",
    "share_of_word",
    "overlap",
    "overlap_of_best",
    "lemma_lists",
    "word_lists",
)


class _Tally(NamedTuple):
    """Words' numbers in ascending order, each with a value. Any other word's is zero."""

    words: _Ids
    values: Floats

    def of(self, words: NDArray[np.integer]) -> Floats:
        return looked_up(self.words, self.values, words)


class _Nearness(NamedTuple):
    shared: _Tally  # the worth of the lists that hold both a word and the lemma
    companies: Floats  # of all other words, in ascending order
    overlap: _Tally


class _Rows:
    """A row of word numbers for each word, stored end to end."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        self._members, self._starts = arrays[name], arrays[f"{name}_starts"]
        self.lengths = np.diff(self._starts)

    def __getitem__(self, n: int) -> _Ids:
        return self._members[self._starts[n] : self._starts[n + 1]]

    def tally(self, rows: _Ids, weights: Floats | None = None) -> _Tally:
        """How many of these rows hold each word, or their total weight."""
        members = np.concatenate([self._members[:0], *map(self.__getitem__, rows.tolist())])
        each = None if weights is None else np.repeat(weights, self.lengths[rows])
        totals = np.bincount(members, each)
        words = np.flatnonzero(totals > 0).astype(np.int32)
        return _Tally(words, totals[words].astype(np.float32))


class Moby:
    def __init__(self, arrays: Arrays) -> None:
        self._words = Keys(arrays, "words")
        self._lists, self._holders = _Rows(arrays, "lists"), _Rows(arrays, "holders")
        self._worth, self._held = arrays["worth"], arrays["held"]
        self._root_held = np.sqrt(self._held)
        self._root_length = np.sqrt(self._lists.lengths + 5, dtype=np.float32)
        self._id = lru_cache(maxsize=2**16)(self._find)
        self._word = lru_cache(maxsize=2**16)(self._words.__getitem__)
        self._nearness = lru_cache(maxsize=256)(self._find_nearness)

    def __contains__(self, word: str) -> bool:
        return self._words.find(word) is not None

    def listed(self, lemma: str) -> list[str]:
        """The words in the lemma's own list, in alphabetical order."""
        return sorted(map(self._word, self._lists[self._id(lemma)].tolist()))

    def holders(self, word: str) -> int:
        """How many lists hold the word."""
        return int(self._holders.lengths[self._id(word)])

    def near(self, lemma: str, count: int) -> list[str]:
        """The words whose lists hold the lemma, and the `count` that keep most company with it."""
        own = self._id(lemma)
        shared = self._nearness(own).shared
        some, company = shared.words, shared.values / self._root_held[shared.words]
        if len(some) > count:
            kept = company >= np.partition(company, -count)[-count]
            some, company = some[kept], company[kept]
        best = some[np.argsort(-company, kind="stable")[:count]]
        return [*map(self._word, (*self._holders[own].tolist(), *best.tolist()))]

    def features(self, lemma: str, words: list[str]) -> Floats:
        """A row of `FEATURES` for each word."""
        own, ids = self._id(lemma), np.array([self._id(word) for word in words], dtype=int)
        near, is_other = self._nearness(own), ids != own
        shared, order = near.shared.of(ids), near.companies
        company = shared / (self._root_held[ids] * self._root_held[own]) * is_other
        overlap = near.overlap.of(ids)
        rank = len(order) - np.searchsorted(order, company, side="right")
        columns = (
            np.isin(ids, self._lists[own], kind="table"),
            np.isin(ids, self._holders[own], kind="table"),
            company,
            company / (order.max(initial=0) + 1e-6),
            1 / np.log2(2 + np.where(company > 0, rank, 1e6)),
            shared / self._held[own],
            shared / self._held[ids],
            overlap,
            overlap / (near.overlap.values.max(initial=0) + 1e-6),
            np.full(len(ids), np.log(self._held[own])),
            np.log(self._held[ids]),
        )
        return np.array(columns, dtype=np.float32).T

    def _find_nearness(self, own: int) -> _Nearness:
        holders = self._holders[own]
        shared = self._lists.tally(holders, self._worth[holders])
        company = shared.values / (self._root_held[shared.words] * self._root_held[own])
        words, counts = self._holders.tally(self._lists[own])
        overlap = counts / (self._root_length[words] * self._root_length[own]) * (words != own)
        return _Nearness(shared, np.sort(company[shared.words != own]), _Tally(words, overlap))

    def _find(self, word: str) -> int:
        """The last row is empty, and stands for every unknown word."""
        found = self._words.find(word)
        return len(self._words) if found is None else found


def looked_up(things: NDArray[np.integer], values: Floats, wanted: NDArray[np.integer]) -> Floats:
    """The things are in ascending order. Zero for what is not among them."""
    if not len(things):
        return np.zeros(len(wanted), np.float32)
    at = np.minimum(things.searchsorted(wanted.astype(things.dtype)), len(things) - 1)
    return np.asarray(values[at] * (things[at] == wanted))


@cache
def load_moby() -> Moby:
    source = fetch("moby")
    return Moby(load_index("moby", [source], lambda: _build(source)))


def _build(source: Path) -> Arrays:
    lines = source.read_text(encoding="utf-8").splitlines()
    words = Keys.ordered({word for line in lines for word in line.split(",")})
    ids = {word: n for n, word in enumerate(words)}
    rows = [np.array([ids[word] for word in line.split(",")], np.int32) for line in lines]
    heads = np.repeat([row[0] for row in rows], [len(row) for row in rows])
    size = len(words) + 1
    heads, members = np.divmod(np.unique(heads * np.int64(size) + np.concatenate(rows)), size)
    # Sharing a short list says more than sharing a long one.
    worth = (100 / (np.bincount(heads, minlength=size) + 20)).astype(np.float32)
    held = np.bincount(members, worth[heads], size).astype(np.float32) + np.float32(1)
    arrays = Keys.arrays("words", words) | {"worth": worth, "held": held}
    for name, keys, values in (("lists", heads, members), ("holders", members, heads)):
        order = np.argsort(keys, kind="stable")
        arrays[name] = values[order].astype(np.int32)
        arrays[f"{name}_starts"] = np.searchsorted(keys[order], range(size + 1)).astype(np.int32)
    return arrays
