"""Raw evidence that one word can stand for another. Nothing here is fitted to labelled data."""

from collections import defaultdict
from functools import lru_cache

import numpy as np

from cefrlp.candidates.entries import OF_A_PAIR, OF_A_WORD, load_entries, negates
from cefrlp.candidates.pool import PARTICLES, adjective_of, headword, is_linking
from cefrlp.english import moby, vectors, wordnet
from cefrlp.english.moby import Floats, load_moby
from cefrlp.records import Pos

# The labelled data has no phrase as a target, so only a candidate's shape is evidence.
_OF_A_SHAPE = ("phrase", "long_phrase", "particle", "hyphen")
_OF_A_PAIR = (
    *OF_A_PAIR[:-4],
    "antonym",
    *OF_A_PAIR[-4:],
    *("same_stem", "direct_antonym", "negation", "holds_lemma"),
)
# A phrase is judged by its words too: "search for" is near "seek" because "search" is.
_OF_ITS_WORDS = ("moby_listed", "moby_company_of_best", "vectors_cosine", "synonym_both")
_PAIR_FEATURES = (
    *(f"moby_{name}" for name in moby.FEATURES),
    *(f"vectors_{name}" for name in vectors.FEATURES),
    *_OF_A_PAIR,
)
FEATURES = (
    *_PAIR_FEATURES,
    *(f"part_{name}" for name in _OF_ITS_WORDS),
    *(f"word_{name}" for name in (*OF_A_WORD, *_OF_A_SHAPE)),
    *(f"lemma_{name}" for name in OF_A_WORD),
    *(f"is_{pos.name.lower()}" for pos in Pos),
)


def evidence(lemma: str, pos: Pos, words: list[str]) -> Floats:
    """A row of `FEATURES` for each word. A row does not depend on the other words."""
    known = _known_rows(lemma := headword(lemma, pos), pos)
    if new := [word for word in words if word not in known]:
        known |= zip(new, _rows(lemma, pos, new), strict=True)
    return np.array([known[word] for word in words], np.float32).reshape(-1, len(FEATURES))


@lru_cache(maxsize=256)
def _known_rows(lemma: str, pos: Pos) -> dict[str, Floats]:
    """The combiner asks again for the words that the thesaurus has just scored."""
    return {}


def _rows(lemma: str, pos: Pos, words: list[str]) -> Floats:
    parts = {n: _content_words(word, lemma) for n, word in enumerate(words) if not word.isalpha()}
    every = list(dict.fromkeys([*words, *(part for own in parts.values() for part in own)]))
    pairs = _pair_features(lemma, pos, every)
    if pos is Pos.ADVERB and (adjective := adjective_of(lemma)):
        # Both thesauri say little of adverbs: "quickly" is as near "rapidly" as "quick" is "rapid".
        adjectives = [adjective_of(word) for word in every]
        pairs = np.maximum(pairs, _pair_features(adjective, Pos.ADJECTIVE, adjectives))
    at = {word: n for n, word in enumerate(every)}
    some = pairs[:, [_PAIR_FEATURES.index(name) for name in _OF_ITS_WORDS]]
    of_parts = np.zeros((len(words), len(_OF_ITS_WORDS)), np.float32)
    if found := [(n, at[part]) for n, own in parts.items() for part in own]:
        phrases, places = np.array(found).T
        firsts = np.flatnonzero(np.diff(phrases, prepend=-1))
        of_parts[phrases[firsts]] = np.maximum.reduceat(some[places], firsts)
    singles = _word_features([lemma, *words], pos)
    shared = np.tile([*singles[0], *(pos is p for p in Pos)], (len(words), 1))
    shapes = np.zeros((len(words), len(_OF_A_SHAPE)), np.float32)
    for n in parts:
        shapes[n] = _shape(words[n])
    columns = (pairs[[at[word] for word in words]], of_parts, singles[1:], shapes, shared)
    return np.hstack(columns, dtype=np.float32)


def as_if_unknown(rows: Floats, *, in_wordnet_only: bool) -> Floats:
    """The rows as they would be for a lemma that WordNet lacks, or that every source lacks."""
    lost = [name for name in _OF_A_PAIR if name not in ("same_stem", "negation", "holds_lemma")]
    lost += ["part_synonym_both", "lemma_pos_share", "lemma_senses", "lemma_tagged"]
    lost += [name for name in FEATURES if "vectors_" in name]
    if not in_wordnet_only:
        lost += [n for n in FEATURES if "moby_" in n and n != "moby_word_lists"]
    return np.where([name in lost for name in FEATURES], 0, rows)


def is_opposite(word: str, lemma: str, pos: Pos) -> bool:
    """Whether WordNet opposes the two, and gives them no sense in common."""
    if word not in _direct_antonyms(headword(lemma, pos), pos):
        return False
    return not wordnet.entry(word, pos).senses.keys() & wordnet.entry(lemma, pos).senses


def _content_words(phrase: str, lemma: str) -> list[str]:
    """None for a single word."""
    parts = phrase.replace("-", " ").split()
    return [w for w in parts if len(parts) > 1 and w != lemma and w not in PARTICLES]


def _pair_features(lemma: str, pos: Pos, words: list[str]) -> Floats:
    opposite, direct = _antonyms(lemma, pos), _direct_antonyms(lemma, pos)
    by_spelling, stem = np.zeros((len(words), 4), np.float32), lemma[:4]
    for n, word in enumerate(words):  # any other word's row is all zeros
        if stem in word or word in lemma or word in direct or word.endswith(("ful", "less")):
            by_spelling[n] = _spelled_alike(word, lemma, word in direct)
    related, defined = np.hsplit(np.sqrt(load_entries().pair_features(lemma, pos, words)), [-4])
    synonyms: dict[str, float] = defaultdict(float)
    for synset, share in wordnet.entry(lemma, pos).senses.items():
        for word in wordnet.words_of(synset):
            synonyms[word] += share
    columns = (
        load_moby().features(lemma, words),
        vectors.load_vectors().features(lemma, words, synonyms, sorted(direct)),
        *(related, np.array([word in opposite for word in words])[:, None], defined, by_spelling),
    )
    return np.hstack(columns, dtype=np.float32)


def _spelled_alike(word: str, lemma: str, is_opposed: bool) -> tuple[bool, ...]:
    return (
        len(word) >= 4 and lemma[:4] == word[:4],
        is_opposed,
        negates(word, lemma) or negates(lemma, word),
        lemma in word.replace("-", " ").split(),
    )


_antonyms = lru_cache(maxsize=256)(wordnet.antonyms)
_direct_antonyms = lru_cache(maxsize=256)(wordnet.direct_antonyms)


def _word_features(words: list[str], pos: Pos) -> Floats:
    rows = load_entries().word_features(words, pos)
    if pos is Pos.ADVERB:  # WordNet has no prepositions, so its silence says nothing
        linking = np.array([is_linking(word, pos) for word in words])
        for name, value in (("pos_share", 1), ("senses", np.log(2))):
            column = rows[:, OF_A_WORD.index(name)]
            column[linking & (column == 0)] = value
    return rows


def _shape(word: str) -> tuple[bool, ...]:
    ends_in_particle = " " in word and word.rpartition(" ")[2] in PARTICLES
    return " " in word, word.count(" ") > 1, ends_in_particle, "-" in word
