"""The (word, dependency-word) pairs that DMSE gives a vector each."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..corpus.prepared import PreparedCorpus
from ..corpus.vocabulary import UNKNOWN
from .batches import Examples, Ints

_OCCURRENCES_AT_ONCE = 2**25


def pair_keys(words: Ints, dependency_words: Ints) -> Ints:
    return words.astype(np.int64) << 32 | dependency_words


def find(keys: Ints, wanted: Ints) -> Ints:
    """The index in sorted `keys` of each of `wanted`, or `len(keys)` where it is absent."""
    at = np.searchsorted(keys, wanted)
    return np.where(keys.take(at, mode="clip") == wanted, at, len(keys))


@dataclass(frozen=True)
class Pairs:
    """Contextualised vectors, as differences from the word's own target vector.

    With a `basis` [rank, target], `differences` are coordinates in it.
    """

    keys: Ints  # sorted
    differences: Tensor
    basis: Tensor | None = None

    def __len__(self) -> int:
        return len(self.keys)

    def lookup(self, words: Ints, dependency_words: Ints) -> tuple[Tensor, Tensor]:
        """Each pair's difference, which is zero if it has no vector; and whether it has."""
        at = torch.from_numpy(find(self.keys, pair_keys(words, dependency_words)))
        found = at < len(self)
        rows = self.differences[at.clamp(max=len(self) - 1)] * found[..., None]
        return (rows if self.basis is None else rows @ self.basis), found

    def in_full(self) -> Tensor:
        return self.differences if self.basis is None else self.differences @ self.basis


def occurrences(words: Ints, links: Ints) -> tuple[Ints, Ints]:
    """The position and key of each pair in flat `words`: a link makes one at each of its ends."""
    dependents = np.flatnonzero(links)
    heads = dependents + links[dependents]
    known = (words[dependents] != UNKNOWN) & (words[heads] != UNKNOWN)
    dependents, heads = dependents[known], heads[known]
    here, there = np.concatenate([dependents, heads]), np.concatenate([heads, dependents])
    return here, pair_keys(words[here], words[there])


def count_pairs(corpus: PreparedCorpus, *, min_count: int) -> tuple[Ints, Ints]:
    """The sorted keys of the pairs seen `min_count` times, and their counts.

    A large corpus is read several times, for a part of the keys each, so that the many pairs that
    will be dropped are never in memory together.
    """
    tokens = sum(corpus.shard_tokens[index] for index in corpus.parsed)
    parts = tokens // _OCCURRENCES_AT_ONCE + 1

    def keys_in(part: int) -> Iterator[Ints]:
        for shard in map(corpus.shard, corpus.parsed):
            assert shard.links is not None
            keys = occurrences(shard.words, shard.links)[1]
            yield keys[((keys >> 32) + (keys & 0xFFFFFFFF)) % parts == part]

    kept = []
    for part in range(parts):
        counted = np.stack(np.unique(np.concatenate([*keys_in(part)]), return_counts=True))
        kept.append(counted[:, counted[1] >= min_count])
    keys, counts = np.concatenate(kept, 1)
    order = keys.argsort()
    return keys[order], counts[order]


def pair_examples(keys: Ints) -> Examples:
    """Post-training's examples: each occurrence of a kept pair, labelled with its index."""

    def examples(words: Ints, links: Ints, _rng: np.random.Generator) -> tuple[Ints, Ints]:
        positions, seen = occurrences(words.ravel(), links.ravel())
        labels = find(keys, seen)
        kept = np.flatnonzero(labels < len(keys))
        kept = kept[positions[kept].argsort(kind="stable")]
        return positions[kept], labels[kept]

    return examples
