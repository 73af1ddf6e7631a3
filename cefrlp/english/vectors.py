"""Small word vectors, trained on no labelled data by `recipes/word_vectors.py`."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from cefrlp.english.moby import Floats
from cefrlp.files.word_vectors import WordVectors

VECTORS = Path(__file__).with_name("vectors.safetensors")
FEATURES = ("known", "cosine", "rank", "cosine_of_synonyms", "cosine_of_antonyms")

_RANKED = 2000
_ROUNDING = np.float32(3e-7)  # so that no word ranks behind itself


class LemmaVectors(WordVectors):
    """They have unit length."""

    def near(self, lemma: str, count: int) -> list[str]:
        if lemma not in self.rows:
            return []
        nearest, _ = self._nearest(self.centre({lemma: 1.0}).tobytes())
        return [self.words[n] for n in nearest[-count:].tolist()]

    @cached_property
    def _nearest(self) -> Callable[[bytes], tuple[NDArray[np.intp], Floats]]:
        """The words nearest to a direction, and their cosines, in ascending order."""

        @lru_cache(maxsize=256)
        def nearest(direction: bytes) -> tuple[NDArray[np.intp], Floats]:
            cosines = self.matrix @ np.frombuffer(direction, np.float32)
            best = np.argpartition(cosines, -min(_RANKED, len(cosines)))[-_RANKED:]
            best = best[np.argsort(cosines[best])]
            return best, cosines[best]

        return nearest

    def centre(self, weights: Mapping[str, float]) -> Floats:
        """The direction of a weighted mean of words."""
        return _unit(np.array(list(weights.values()), np.float32) @ self.of(weights))

    def features(
        self, lemma: str, words: list[str], synonyms: dict[str, float], antonyms: list[str]
    ) -> Floats:
        """A row of `FEATURES` for each word. `synonyms` are the lemma's, with their weights."""
        # A phrase or a rare word stands where its synonyms do.
        own, theirs = self.centre({lemma: 1.0} if lemma in self.rows else synonyms), self.of(words)
        cosines, known = theirs @ own, theirs.any(1) & own.any()
        _, best = self._nearest(own.tobytes())
        rank = np.where(known, _RANKED - best.searchsorted(cosines + _ROUNDING), _RANKED)
        centres = (self.centre(synonyms), self.centre(dict.fromkeys(antonyms, 1.0)))
        columns = (known, cosines, 1 / np.log2(2 + rank), *(theirs @ each for each in centres))
        return np.array(columns, dtype=np.float32).T


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))


@cache
def load_vectors(path: Path = VECTORS) -> LemmaVectors:
    stored = load_file(path)
    words = stored["words"].tobytes().decode().split()
    return LemmaVectors(words, _unit(stored["vectors"].astype(np.float32)))
