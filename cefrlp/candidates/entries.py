"""WordNet's entries in an index, so that a lemma is compared with hundreds of words at once."""

import math
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cefrlp.english import forms, synsets, wordnet
from cefrlp.english.frequency import zipf
from cefrlp.english.moby import Floats, looked_up
from cefrlp.records import Pos
from cefrlp.resources import fetch
from cefrlp.resources.indexes import Arrays, Keys, load_index

OF_A_WORD = ("frequency", "pos_share", "senses", "tagged", "inflected", "length", "negative")
OF_A_PAIR = (
    *(f"{relation}{side}" for relation in wordnet.RELATIONS for side in ("", "_sense", "_both")),
    *("in_gloss", "glossed_by", "gloss_overlap", "same_field"),
)
_NEGATIVE = ("un", "in", "im", "il", "ir", "dis", "non", "non-", "anti", "mis")
_COLUMN = {pos: n for n, pos in enumerate(Pos)}

_Ids = NDArray[np.int64]


class _Table:
    """For each entry, some numbered things in ascending order, and a value for each."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        self._starts, self._things = arrays[f"{name}_starts"], arrays[name]
        self._values = arrays[f"{name}_values"]

    @staticmethod
    def arrays(name: str, rows: Sequence[Mapping[Any, float]]) -> Arrays:
        return {
            name: np.array([thing for row in rows for thing in row], np.int32),
            f"{name}_starts": np.cumsum([0, *map(len, rows)]),
            f"{name}_values": np.array([v for row in rows for v in row.values()], np.float32),
        }

    def __getitem__(self, entry: int) -> tuple[_Ids, Floats]:
        own = slice(self._starts[entry], self._starts[entry + 1])
        return self._things[own], self._values[own]

    def of(self, entries: _Ids) -> tuple[_Ids, _Ids, Floats]:
        """End to end: the place in `entries` that each thing belongs to, the thing, its value."""
        firsts = self._starts[entries]
        lengths = self._starts[entries + 1] - firsts
        owners = np.repeat(np.arange(len(entries)), lengths)
        at = np.arange(len(owners)) + (firsts - lengths.cumsum() + lengths)[owners]
        return owners, self._things[at], self._values[at]


class Entries:
    """An entry is a word as one part of speech. Entry 0 is empty, and stands for all unknown."""

    def __init__(self, arrays: Arrays) -> None:
        self._arrays, self._words = arrays, Keys(arrays, "words")
        self._senses, self._gloss = _Table(arrays, "senses"), _Table(arrays, "gloss")
        self._number = lru_cache(maxsize=2**17)(self._find)

    def has(self, word: str, pos: Pos | None = None) -> bool:
        """As this part of speech, or as any."""
        if (n := self._number(word)) < 0:
            return False
        entries = self._arrays["entries"][n].tolist()
        return any(entries) if pos is None else bool(entries[_COLUMN[pos]])

    def word_features(self, words: Sequence[str], pos: Pos) -> Floats:
        """A row of `OF_A_WORD` for each word."""
        rows: Floats = self._arrays["features"][self._numbers(words, pos)[1]]
        for n in np.flatnonzero(np.isnan(rows[:, 0])).tolist():
            rows[n] = _word_features(words[n], pos)
        return rows

    def pair_features(self, lemma: str, pos: Pos, words: Sequence[str]) -> Floats:
        """A row of `OF_A_PAIR` for each word."""
        [term], [own] = self._numbers([lemma], pos)
        terms, entries = self._numbers(words, pos)
        columns: list[NDArray[np.floating]] = []

        def total(owners: _Ids, values: NDArray[np.floating]) -> NDArray[np.floating]:
            return np.asarray(np.bincount(owners, values, len(words)), float)

        owners, senses, shares = self._senses.of(entries)
        for related in wordnet.related(lemma, pos).values():
            near, best = looked_up(*_in_order(related), senses), np.zeros(len(words), np.float32)
            np.maximum.at(best, owners, near)
            columns += (best, total(owners, shares * (near > 0)), total(owners, shares * near))
        field_of = self._arrays["fields"]
        own_senses, own_shares = self._senses[own]
        fields = np.bincount(field_of[own_senses], own_shares, 256)
        same_field = total(owners, shares * fields[field_of[senses]])

        # Rare words of two definitions count for more, and each has unit length.
        owners, used, shares = self._gloss.of(entries)
        rarity, lengths = self._arrays["rarity"][used], self._arrays["gloss_lengths"]
        both = np.sqrt(shares * looked_up(*self._gloss[own], used)) * rarity**2
        overlap = total(owners, both) / (lengths[own] * lengths[entries])
        in_gloss = looked_up(*self._gloss[own], terms)
        columns += (in_gloss, total(owners, shares * (used == term)), overlap, same_field)
        return np.array(columns, np.float32).T

    def _numbers(self, words: Sequence[str], pos: Pos) -> tuple[_Ids, _Ids]:
        """Of each word, and of its entry."""
        numbers = np.fromiter(map(self._number, words), int, len(words))
        return numbers, self._arrays["entries"][numbers, _COLUMN[pos]] * (numbers >= 0)

    def _find(self, word: str) -> int:
        return -1 if (n := self._words.find(word)) is None else n


def negates(word: str, other: str) -> bool:
    prefixed = word.endswith(other) and word.removesuffix(other) in _NEGATIVE
    return prefixed or (word.endswith("less") and other.removesuffix("ful") == word[:-4])


@lru_cache(maxsize=2**14)
def _word_features(word: str, pos: Pos) -> tuple[float, ...]:
    opposites = wordnet.direct_antonyms(word, pos) if word.startswith(_NEGATIVE) else ()
    return (
        zipf(word),
        wordnet.pos_share(word, pos),
        math.log1p(len(wordnet.sense_shares(word, pos))),
        math.log1p(wordnet.tagged_count(word, pos)),
        bool(forms.lemmas_of(word, pos)) or not forms.is_lemma(word, pos),
        math.log1p(len(word)),
        word.endswith("less") or any(negates(word, other) for other in opposites),
    )


def _in_order(shares: Mapping[synsets.Synset, float]) -> tuple[_Ids, Floats]:
    things = np.array(list(shares), int)
    order = things.argsort()
    return things[order], np.array(list(shares.values()), np.float32)[order]


@cache
def load_entries() -> Entries:
    code = [Path(str(module.__file__)) for module in (forms, synsets, wordnet)]
    return Entries(load_index("entries", [fetch("wordnet") / "index.sense", *code], _build))


def _build() -> Arrays:
    named = ((word, pos) for pos in Pos for word in sorted(wordnet.lemma_names(pos)))
    shares = {entry: own for entry in named if (own := wordnet.sense_shares(*entry))}
    every = list(synsets.every_synset())
    terms = [wordnet.terms_of(synset) for synset in every]
    words = Keys.ordered({term for own in terms for term in own})
    numbers = {word: n for n, word in enumerate(words)}

    rarity = (6 - np.array([zipf(word) for word in words], np.float32)).clip(0, 2.5)

    arrays = _Table.arrays("senses", [{}, *(dict(sorted(own.items())) for own in shares.values())])
    owners, senses, weights = _Table(arrays, "senses").of(np.arange(len(shares) + 1))
    defined = _Table.arrays("terms", [{numbers[term]: 1 for term in own} for own in terms])
    of_sense, used, _ = _Table(defined, "terms").of(senses)
    cells, places = np.unique(owners[of_sense] * len(words) + used, return_inverse=True)
    owners, used = np.divmod(cells, len(words))
    gloss = np.bincount(places, weights[of_sense]).astype(np.float32)
    lengths = np.sqrt(np.bincount(owners, gloss * rarity[used] ** 2)).astype(np.float32)

    entries = np.zeros((len(words), len(Pos)), np.int32)
    features = np.full((len(shares) + 1, len(OF_A_WORD)), np.nan, np.float32)
    for n, (word, pos) in enumerate(shares, 1):
        entries[numbers[word], _COLUMN[pos]] = n
        features[n] = _word_features(word, pos)
    fields = np.unique([synset.lexname() for synset in every], return_inverse=True)[1]
    return {
        **arrays,
        **Keys.arrays("words", words),
        "entries": entries,
        "features": features,
        "fields": fields.astype(np.uint8),
        "rarity": rarity,
        "gloss": used.astype(np.int32),
        "gloss_starts": owners.searchsorted(np.arange(len(shares) + 2)),
        "gloss_values": gloss,
        "gloss_lengths": np.where(lengths > 0, lengths, np.float32(1)),
    }
