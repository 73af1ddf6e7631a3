"""What our system knows of a word. All of it comes with the installed packages."""

import math
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np
import snowballstemmer
from wordfreq import top_n_list, word_frequency

from cefrlp.lexicon.forms import lemmas_of
from cefrlp.lexicon.levels import load_levels
from cefrlp.records import Level, Pos

from .scores import Floats

FEATURES = (
    "frequency",
    "lemma_frequency",
    "family_frequency",
    "family_rarity",
    "level",
    "length",
    "syllables",
)
_LEVELS = load_levels("cefrpy")
_FAMILY_WORDS = 80_000
_RARE = 3.0  # on the Zipf scale: once in a million words
_LONGEST = 20  # letters; the training data says nothing of longer words


def plain(word: str) -> str:
    """A word as the word lists spell it."""
    word = unicodedata.normalize("NFKC", word).lower().replace("’", "'").replace("\u2010", "-")
    return re.sub("[\xad\u200b-\u200d\u2060]", "", word)


def feature_matrix(words: Iterable[str]) -> Floats:
    """A row for each word, a column for each of `FEATURES`."""
    return np.array([_features(word) for word in words]).reshape(-1, len(FEATURES))


def easiest_level(word: str) -> Level | None:
    """The lowest level of the word, or of a word that it is a form of, in any part of speech."""
    word = plain(word)
    levels = (_LEVELS.level(lemma, pos) for pos in Pos for lemma in (word, *lemmas_of(word, pos)))
    return min(filter(None, levels), default=None)


@lru_cache(maxsize=2**17)
def _features(written: str) -> tuple[float, ...]:
    word = plain(written)
    lemmas = {word, *(lemma for pos in Pos for lemma in lemmas_of(word, pos))}
    frequencies = {lemma: word_frequency(lemma, "en") for lemma in lemmas}
    family = _zipf(max(_family_frequency(word), *frequencies.values()))
    of_lemma, level = _zipf(max(frequencies.values())), easiest_level(word)
    return (
        _zipf(frequencies[word]),
        of_lemma,
        family,
        max(_RARE - family, 0),
        # Function words and compounds have no level; two levels go with a tenfold frequency.
        list(Level).index(level) if level else min(max(2 * (5.5 - of_lemma), 0), 5),
        len(word[:_LONGEST]),
        len(re.findall("[aeiouy]+", word[:_LONGEST])),
    )


def _zipf(frequency: float) -> float:
    return math.log10(1 + 1e9 * frequency)


def _family_frequency(word: str) -> float:
    """Of all words with this one's stem: "magically" is rare, but a reader knows "magic"."""
    stem = _stem(word)
    if len(stem) < 3 or len(word) > 2 * _LONGEST:
        return 0
    # Stemming can rewrite a last letter ("happy", "happi"), so a long stem's is not compared.
    prefix = stem[:-1] if len(stem) > 4 else stem
    words = _common_words()
    near = words[bisect_left(words, prefix) : bisect_left(words, prefix + "\uffff")]
    return sum(word_frequency(other, "en") for other in near if _stem(other) == stem)


@lru_cache(maxsize=2**17)
def _stem(word: str) -> str:
    # A stemmer holds state, and the UI calls from several threads.
    return str(snowballstemmer.stemmer("english").stemWord(word[: 2 * _LONGEST]))


@cache
def _common_words() -> list[str]:
    return sorted(top_n_list("en", _FAMILY_WORDS))
