"""What WordNet says of a word, and of how two words are related."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from wordfreq import zipf_frequency

from cefrlp.lexicon.forms import lemmas_of
from cefrlp.records import Pos
from cefrlp.resources import load_wordnet

Synset = Any

RELATIONS = ("synonym", "similar", "hypernym", "hyponym", "sibling", "grandparent", "derived")
# The relations whose words count as listed for a lemma.
DIRECT = RELATIONS[:4]

_LETTERS = {Pos.NOUN: "n", Pos.VERB: "v", Pos.ADJECTIVE: "a", Pos.ADVERB: "r"}
_KEY_POS = {"1": Pos.NOUN, "2": Pos.VERB, "3": Pos.ADJECTIVE, "4": Pos.ADVERB, "5": Pos.ADJECTIVE}
_OFFENSIVE = {"obscenity.n.02", "ethnic_slur.n.01"}
_MOST_SIBLINGS = 60


@dataclass(frozen=True, slots=True)
class Entry:
    """A word's senses, the words of their definitions, and their fields, each with its share."""

    senses: dict[Synset, float]
    gloss: dict[str, float]
    fields: dict[str, float]


@cache
def lemma_names(pos: Pos) -> frozenset[str]:
    """In lower case, with spaces between the words of a phrase."""
    names = load_wordnet().all_lemma_names(_LETTERS[pos])
    return frozenset(name.replace("_", " ") for name in names)


@cache
def _sense_counts() -> tuple[dict[str, int], Counter[tuple[str, Pos]]]:
    """How often each sense, and each lemma, is tagged in SemCor. nltk seeks each one on disk."""
    by_key, by_lemma = {}, Counter[tuple[str, Pos]]()
    with load_wordnet().open("cntlist.rev") as file:
        for key, _, count in map(str.split, file.read().splitlines()):
            lemma, _, sense = key.partition("%")
            by_key[key] = int(count)
            by_lemma[lemma.replace("_", " "), _KEY_POS[sense[0]]] += int(count)
    return by_key, by_lemma


def tagged_count(word: str, pos: Pos) -> int:
    return _sense_counts()[1][word, pos]


@cache
def pos_share(word: str, pos: Pos) -> float:
    """How much of the word's use is as this part of speech."""
    counts = {p: tagged_count(word, p) + (word in lemma_names(p)) for p in Pos}
    return counts[pos] / (sum(counts.values()) or 1)


@cache
def entry(word: str, pos: Pos) -> Entry:
    """Senses that WordNet spells with a capital are names, and are left out."""
    name = word.replace(" ", "_")
    found = load_wordnet().lemmas(name, _LETTERS[pos]) if word in lemma_names(pos) else []
    weights = {
        lemma.synset(): _sense_counts()[0].get(lemma.key(), 0) ** 0.7 + 1 / rank
        for rank, lemma in enumerate((lemma for lemma in found if lemma.name() == name), 1)
    }
    total = sum(weights.values())
    senses = {synset: weight / total for synset, weight in weights.items()}
    gloss, fields = defaultdict[str, float](float), defaultdict[str, float](float)
    for synset, share in senses.items():
        fields[synset.lexname()] += share
        for term in _terms(synset):
            gloss[term] += share
    return Entry(senses, dict(gloss), dict(fields))


def is_offensive(word: str, pos: Pos) -> bool:
    """Whether WordNet marks much of the word's use as an obscenity or a slur."""
    senses = entry(word, pos).senses
    return sum(share for synset, share in senses.items() if _is_marked(synset)) > 0.25


@cache
def _is_marked(synset: Synset) -> bool:
    return any(domain.name() in _OFFENSIVE for domain in synset.usage_domains())


def words_of(synset: Synset) -> list[str]:
    return [name.replace("_", " ") for name in synset.lemma_names()]


@lru_cache(maxsize=16)
def related(word: str, pos: Pos) -> dict[str, dict[Synset, float]]:
    """By relation, the synsets near a word's senses, each with the share of those senses."""
    found = {relation: defaultdict[Synset, float](float) for relation in RELATIONS}
    for sense, share in entry(word, pos).senses.items():
        for relation, synsets in zip(RELATIONS, _neighbours(sense), strict=True):
            for synset in set(synsets):
                found[relation][synset] += share
    return {relation: dict(synsets) for relation, synsets in found.items()}


def _neighbours(sense: Synset) -> Iterator[list[Synset]]:
    parents = sense.hypernyms()
    yield [sense]
    yield sense.similar_tos() + sense.also_sees() + sense.verb_groups()
    yield parents
    yield sense.hyponyms()
    heads = sense.similar_tos() if sense.pos() == "s" else []
    families = [p.hyponyms() for p in parents] + [h.similar_tos() for h in heads]
    yield [s for family in families if len(family) <= _MOST_SIBLINGS for s in family if s != sense]
    yield [s for parent in parents + heads for s in parent.hypernyms() + parent.also_sees()]
    # "decide" and "determine" are synonyms, and so "decision" is near "determination".
    yield [s for root in _derived(sense) for s in _derived(root) if s.pos() == sense.pos()]


def _derived(synset: Synset) -> list[Synset]:
    return [d.synset() for lemma in synset.lemmas() for d in lemma.derivationally_related_forms()]


def antonyms(word: str, pos: Pos) -> set[str]:
    """The words of the opposite senses, and of the senses similar to those."""
    senses = [s for sense in entry(word, pos).senses for s in (sense, *sense.similar_tos())]
    opposite = {a.synset() for s in senses for lemma in s.lemmas() for a in lemma.antonyms()}
    return {w for synset in opposite for s in (synset, *synset.similar_tos()) for w in words_of(s)}


@cache
def _terms(synset: Synset) -> tuple[str, ...]:
    words = re.findall(r"[a-z]+", re.sub(r"\(.*?\)", "", synset.definition()))
    terms = (term for word in words for term in _with_lemmas(word))
    return tuple(dict.fromkeys([*terms, *words_of(synset)]))


@cache
def _with_lemmas(word: str) -> tuple[str, ...]:
    return (word, *lemmas_of(word, Pos.NOUN), *lemmas_of(word, Pos.VERB))


@cache
def gloss_vector(word: str, pos: Pos) -> dict[str, float]:
    """The words of its definitions, with more weight on rare ones, at unit length."""
    vector = {t: math.sqrt(share) * _rarity(t) for t, share in entry(word, pos).gloss.items()}
    length = math.hypot(*vector.values()) or 1
    return {term: value / length for term, value in vector.items() if value}


@cache
def _rarity(term: str) -> float:
    return min(2.5, max(0.0, 6 - float(zipf_frequency(term, "en"))))
