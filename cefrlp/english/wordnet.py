"""What WordNet says of a word, and of how two words are related."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from cefrlp.english import synsets
from cefrlp.english.lemmas import possible_lemmas
from cefrlp.english.synsets import Synset as Synset
from cefrlp.english.synsets import lemma_names as lemma_names
from cefrlp.english.synsets import pos_share as pos_share
from cefrlp.english.synsets import tagged_count as tagged_count
from cefrlp.records import Pos

RELATIONS = ("synonym", "similar", "hypernym", "hyponym", "sibling", "grandparent", "derived")
# The relations whose words count as listed for a lemma.
DIRECT = RELATIONS[:4]

_MOST_SIBLINGS = 60


@dataclass(frozen=True, slots=True)
class Entry:
    """A word's senses and their fields, each with its share."""

    senses: dict[Synset, float]
    fields: dict[str, float]


@cache
def has(word: str, pos: Pos) -> bool:
    """Whether it is a word of this part of speech, and not only a name."""
    return bool(synsets.senses(word, pos, names=False))


def sense_shares(word: str, pos: Pos) -> dict[Synset, float]:
    """Senses that WordNet spells with a capital are names, and are left out."""
    found = synsets.senses(word, pos, names=False)
    weights = {synset: count**0.7 + 1 / rank for rank, (synset, count) in enumerate(found, 1)}
    total = sum(weights.values())
    return {synset: weight / total for synset, weight in weights.items()}


@cache
def entry(word: str, pos: Pos) -> Entry:
    senses = sense_shares(word, pos)
    fields = defaultdict[str, float](float)
    for synset, share in senses.items():
        fields[synset.lexname()] += share
    return Entry(senses, dict(fields))


def topic_share(word: str, pos: Pos) -> float:
    """How much of the word's use belongs to a subject, such as anatomy or law."""
    return sum(share for synset, share in entry(word, pos).senses.items() if synset.topic_domains())


def words_of(synset: Synset) -> list[str]:
    return list(synset.words())


@lru_cache(maxsize=256)
def related(word: str, pos: Pos) -> dict[str, dict[Synset, float]]:
    """By relation, the synsets near a word's senses, each with the share of those senses."""
    found = {relation: defaultdict[Synset, float](float) for relation in RELATIONS}
    for sense, share in entry(word, pos).senses.items():
        for relation, near in zip(RELATIONS, neighbours(sense), strict=True):
            for synset in set(near):
                found[relation][synset] += share
    return {relation: dict(near) for relation, near in found.items()}


def neighbours(sense: Synset) -> Iterator[list[Synset]]:
    """Under each of `RELATIONS`."""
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
    yield [s for root in sense.derived() for s in root.derived() if s.pos() == sense.pos()]


def direct_antonyms(word: str, pos: Pos) -> set[str]:
    """The words of the senses that WordNet opposes to one of the word's own."""
    return {w for sense in entry(word, pos).senses for s in sense.opposites() for w in s.words()}


def antonyms(word: str, pos: Pos) -> set[str]:
    """The words of the opposite senses, and of the senses similar to those."""
    senses = [s for sense in entry(word, pos).senses for s in (sense, *sense.similar_tos())]
    opposite = {other for sense in senses for other in sense.opposites()}
    return {w for synset in opposite for s in (synset, *synset.similar_tos()) for w in words_of(s)}


@lru_cache(maxsize=2**14)
def terms_of(synset: Synset) -> tuple[str, ...]:
    """The words of its definition, their lemmas, and its own words."""
    words = re.findall(r"[a-z]+", re.sub(r"\(.*?\)", "", synset.definition()))
    terms = (term for word in words for term in possible_lemmas(word, (Pos.NOUN, Pos.VERB)))
    return tuple(dict.fromkeys([*terms, *words_of(synset)]))
