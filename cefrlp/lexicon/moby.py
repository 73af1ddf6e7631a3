"""The Moby Thesaurus: 30,000 long lists of related words, with no senses or parts of speech.

A list alone says little. Two words are close when the same lists hold both.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from cefrlp.resources import fetch

Floats = NDArray[np.float32]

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


class Moby:
    def __init__(self, text: str) -> None:
        lists = [line.split(",") for line in text.splitlines()]
        self._ids: dict[str, int] = {}
        ids = self._ids
        heads = np.array([ids.setdefault(words[0], len(ids)) for words in lists])
        members = np.array([ids.setdefault(w, len(ids)) for words in lists for w in words])
        self._words = list(ids)
        # The last row and column stay empty, and stand for every unknown word.
        size = len(ids) + 1
        rows = np.repeat(heads, [len(words) for words in lists])
        ones = np.ones(len(rows), np.float32)
        self._lists = sparse.csr_array((ones, (rows, members)), shape=(size, size)).sign()
        self._holders = self._lists.T.tocsr()
        self._length = self._lists.sum(axis=1)
        # Sharing a short list says more than sharing a long one.
        self._worth = (100 / (self._length + 20)).astype(np.float32)
        self._held = self._holders @ self._worth + np.float32(1)

    def listed(self, lemma: str) -> list[str]:
        """The words in the lemma's own list."""
        return [self._words[n] for n in self._row(self._lists, lemma)]

    def near(self, lemma: str, count: int) -> list[str]:
        """The words whose lists hold the lemma, and the `count` that keep most company with it."""
        company = self._shared(lemma) / np.sqrt(self._held)
        some = np.flatnonzero(company)
        best = some[np.argsort(-company[some], kind="stable")[:count]]
        return [self._words[n] for n in (*self._row(self._holders, lemma), *best)]

    def features(self, lemma: str, words: list[str]) -> Floats:
        """A row of `FEATURES` for each word."""
        own = self._ids.get(lemma, len(self._ids))
        ids = np.array([self._ids.get(word, len(self._ids)) for word in words], dtype=int)
        listed, shared = self._row(self._lists, lemma), self._shared(lemma)
        company = shared / np.sqrt(self._held * self._held[own])
        overlap = self._holders[listed].T @ np.ones(len(listed), np.float32)
        overlap /= np.sqrt((self._length + 5) * (self._length[own] + 5))
        company[own] = overlap[own] = 0
        order = np.sort(company[company > 0])
        rank = len(order) - np.searchsorted(order, company[ids], side="right")
        columns = (
            np.isin(ids, listed),
            np.isin(ids, self._row(self._holders, lemma)),
            company[ids],
            company[ids] / (company.max() + 1e-6),
            1 / np.log2(2 + np.where(company[ids] > 0, rank, 1e6)),
            shared[ids] / self._held[own],
            shared[ids] / self._held[ids],
            overlap[ids],
            overlap[ids] / (overlap.max() + 1e-6),
            np.full(len(ids), np.log(self._held[own])),
            np.log(self._held[ids]),
        )
        return np.array(columns, dtype=np.float32).T

    def _row(self, matrix: sparse.csr_array, word: str) -> NDArray[np.int_]:
        n = self._ids.get(word, len(self._ids))
        return np.asarray(matrix.indices[matrix.indptr[n] : matrix.indptr[n + 1]])

    def _shared(self, lemma: str) -> Floats:
        """For every word, the worth of the lists that hold both it and the lemma."""
        holders = self._row(self._holders, lemma)
        return np.asarray(self._lists[holders].T @ self._worth[holders])


@cache
def load_moby() -> Moby:
    return Moby(fetch("moby").read_text(encoding="utf-8"))
