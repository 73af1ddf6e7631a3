"""Raw evidence that one word can stand for another. Nothing here is fitted to labelled data."""

import math
import re
from collections import defaultdict
from functools import cache

import numpy as np

from cefrlp.lexicon import moby, vectors, wordnet
from cefrlp.lexicon.forms import is_lemma, lemmas_of
from cefrlp.lexicon.frequency import zipf
from cefrlp.lexicon.levels_cefrpy import cefrpy_level
from cefrlp.lexicon.moby import Floats, load_moby
from cefrlp.records import Pos

_OF_A_WORD = ("frequency", "level", "pos_share", "senses", "tagged", "inflected", "length")
_OF_A_PAIR = (
    *(f"{relation}{side}" for relation in wordnet.RELATIONS for side in ("", "_sense", "_both")),
    "antonym",
    "in_gloss",
    "glossed_by",
    "gloss_overlap",
    "same_field",
    "same_stem",
)
FEATURES = (
    *(f"moby_{name}" for name in moby.FEATURES),
    *(f"vectors_{name}" for name in vectors.FEATURES),
    *_OF_A_PAIR,
    *(f"word_{name}" for name in _OF_A_WORD),
    *(f"lemma_{name}" for name in _OF_A_WORD),
    *(f"is_{pos.name.lower()}" for pos in Pos),
)
_COMPANY, _NEAREST = 250, 100


def listed(lemma: str, pos: Pos) -> dict[str, str]:
    """The words of this part of speech that WordNet or Moby lists for a lemma, and which does."""
    near = wordnet.related(lemma, pos)
    in_wordnet = {w for r in wordnet.DIRECT for synset in near[r] for w in wordnet.words_of(synset)}
    in_moby = set(load_moby().listed(lemma))
    return {
        word: "+".join(["wordnet"] * (word in in_wordnet) + ["moby"] * (word in in_moby))
        for word in sorted((in_wordnet | in_moby) & wordnet.lemma_names(pos))
    }


def pool(lemma: str, pos: Pos) -> set[str]:
    """Every word of this part of speech that is worth scoring, listed or only near."""
    synsets = (synset for synsets in wordnet.related(lemma, pos).values() for synset in synsets)
    words = {word for synset in synsets for word in wordnet.words_of(synset)}
    words.update(load_moby().listed(lemma), load_moby().near(lemma, _COMPANY))
    words.update(wordnet.entry(lemma, pos).gloss, vectors.load_vectors().near(lemma, _NEAREST))
    if pos is Pos.ADVERB and (adjective := _adjective_of(lemma)):
        for word in pool(adjective, Pos.ADJECTIVE):
            words.update(_adverbs().get(word, ()))
    return words & wordnet.lemma_names(pos)


def evidence(lemma: str, pos: Pos, words: list[str]) -> Floats:
    """A row of `FEATURES` for each word. A row does not depend on the other words."""
    pairs = _pair_features(lemma, pos, words)
    if pos is Pos.ADVERB and (adjective := _adjective_of(lemma)):
        # Both thesauri say little of adverbs: "quickly" is as near "rapidly" as "quick" is "rapid".
        adjectives = [_adjective_of(word) for word in words]
        pairs = np.maximum(pairs, _pair_features(adjective, Pos.ADJECTIVE, adjectives))
    shared = (*_word_features(lemma, pos), *(pos is p for p in Pos))
    singles = np.array([(*_word_features(word, pos), *shared) for word in words], np.float32)
    return np.hstack([pairs, singles.reshape(len(words), len(FEATURES) - pairs.shape[1])])


def _pair_features(lemma: str, pos: Pos, words: list[str]) -> Floats:
    own, gloss = wordnet.entry(lemma, pos), wordnet.gloss_vector(lemma, pos)
    opposite = wordnet.antonyms(lemma, pos)
    near: dict[wordnet.Synset, list[tuple[int, float]]] = {}
    for n, synsets in enumerate(wordnet.related(lemma, pos).values()):
        for synset, share in synsets.items():
            near.setdefault(synset, []).append((3 * n, share))
    rows = []
    for word in words:
        other, other_gloss = wordnet.entry(word, pos), wordnet.gloss_vector(word, pos)
        row = [0.0] * (3 * len(wordnet.RELATIONS))
        for synset, other_share in other.senses.items():
            for column, share in near.get(synset, ()):
                row[column] = max(row[column], share)
                row[column + 1] += other_share
                row[column + 2] += share * other_share
        row += (
            word in opposite,
            own.gloss.get(word, 0),
            other.gloss.get(lemma, 0),
            _dot(gloss, other_gloss),
            _dot(own.fields, other.fields),
            len(word) >= 4 and lemma[:4] == word[:4],
        )
        rows.append(row)
    from_wordnet = np.sqrt(np.array(rows, np.float32).reshape(len(words), len(_OF_A_PAIR)))
    synonyms: dict[str, float] = defaultdict(float)
    for synset, share in own.senses.items():
        for word in wordnet.words_of(synset):
            synonyms[word] += share
    from_vectors = vectors.load_vectors().features(lemma, words, synonyms)
    return np.hstack([load_moby().features(lemma, words), from_vectors, from_wordnet])


def _dot(left: dict[str, float], right: dict[str, float]) -> float:
    return math.fsum(left[key] * right[key] for key in left.keys() & right.keys())


@cache
def _word_features(word: str, pos: Pos) -> tuple[float, ...]:
    return (
        zipf(word),
        cefrpy_level(word, pos) or 6,
        wordnet.pos_share(word, pos),
        math.log1p(len(wordnet.entry(word, pos).senses)),
        math.log1p(wordnet.tagged_count(word, pos)),
        bool(lemmas_of(word, pos)) or not is_lemma(word, pos),
        math.log1p(len(word)),
    )


@cache
def _adjective_of(adverb: str) -> str:
    """Empty for an adverb that is not made with -ly."""
    endings = (("ily", "y"), ("ly", ""), ("ly", "le"), ("ally", ""), ("ly", "e"), ("ly", "l"))
    stems = (re.sub(f"{old}$", new, adverb) for old, new in endings if adverb.endswith(old))
    return next((stem for stem in stems if stem in wordnet.lemma_names(Pos.ADJECTIVE)), "")


@cache
def _adverbs() -> dict[str, list[str]]:
    """The adverbs made from each adjective."""
    made: dict[str, list[str]] = {}
    for adverb in wordnet.lemma_names(Pos.ADVERB):
        made.setdefault(_adjective_of(adverb), []).append(adverb)
    return made
