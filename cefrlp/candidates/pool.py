"""The words and phrases that are worth scoring as a lemma's candidates."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache

from cefrlp.candidates.entries import load_entries
from cefrlp.english import vectors, wordnet
from cefrlp.english.forms import lemmas_of
from cefrlp.english.frequency import zipf
from cefrlp.english.moby import load_moby
from cefrlp.records import Pos

# What can follow a verb to make one phrase with it, or open a phrase that is an adverb.
PARTICLES = frozenset(
    {"about", "across", "after", "against", "ahead", "along", "apart", "around", "aside", "at",
     "away", "back", "beyond", "by", "down", "for", "forth", "forward", "from", "in", "into", "of",
     "off", "on", "onto", "out", "over", "through", "to", "together", "under", "up", "upon", "with",
     "within", "without"}
)  # fmt: skip
_PREPOSITIONS = frozenset(
    {"amid", "among", "concerning", "considering", "despite", "during", "excepting", "excluding",
     "following", "given", "regarding", "toward", "unlike", "versus", "via"}
)  # fmt: skip
_ALSO_ADVERBS = ("before", "behind", "beside", "besides", "near", "notwithstanding", "since")
_BEFORE_PREPOSITIONS = frozenset(
    {"according", "as", "because", "close", "contrary", "due", "except", "instead", "next", "owing",
     "prior", "regardless", "irrespective", "subsequent", "thanks"}
)  # fmt: skip
_COMPANY, _NEAREST = 250, 100
_PLAIN = re.compile(r"[a-z]+(?:[ -][a-z]+){0,3}")
# A dictionary's stand-ins, as in "make up ones mind", cannot go into a sentence.
_STAND_IN = re.compile(r"\b(?:ones|oneself|someones?|somebodys?)\b.|. (?:oneself|someone)$")
_RAREST = 2.0  # the Zipf frequency of a word that WordNet does not vouch for


@cache
def headword(lemma: str, pos: Pos) -> str:
    """The lemma as WordNet spells it: "re-enact" is there as "reenact"."""
    spellings = (lemma, lemma.replace("-", ""), lemma.replace("-", " "), lemma.replace(" ", "-"))
    return next((word for word in spellings if wordnet.pos_share(word, pos)), lemma)


@lru_cache(maxsize=256)
def listed(lemma: str, pos: Pos) -> Mapping[str, str]:
    """The words of this part of speech that WordNet or Moby lists for a lemma, and which does."""
    lemma = headword(lemma, pos)
    in_wordnet, in_moby = nearest(lemma, pos), set(load_moby().listed(lemma))
    return {
        word: "+".join(["wordnet"] * (word in in_wordnet) + ["moby"] * (word in in_moby))
        for word in sorted(in_wordnet | in_moby)
        if suits(word, lemma, pos)
    }


def nearest(lemma: str, pos: Pos) -> set[str]:
    """The words of a lemma's senses in WordNet, and of the senses next to those."""
    near = wordnet.related(headword(lemma, pos), pos)
    return {w for r in wordnet.DIRECT for synset in near[r] for w in wordnet.words_of(synset)}


def pool(lemma: str, pos: Pos) -> set[str]:
    """Everything that is listed for the lemma or only near it, and can be this part of speech."""
    if not is_known(lemma := headword(lemma, pos), pos):
        return set()
    synsets = (synset for synsets in wordnet.related(lemma, pos).values() for synset in synsets)
    words = {word for synset in synsets for word in wordnet.words_of(synset)}
    words.update(load_moby().listed(lemma), load_moby().near(lemma, _COMPANY))
    words.update(*map(wordnet.terms_of, wordnet.entry(lemma, pos).senses))
    words.update(vectors.load_vectors().near(lemma, _NEAREST))
    if pos is Pos.ADVERB and (adjective := adjective_of(lemma)):
        for word in pool(adjective, Pos.ADJECTIVE):
            words.update(_adverbs().get(word, ()))
    return {word for word in words if suits(word, lemma, pos)} - {lemma}


def is_known(lemma: str, pos: Pos) -> bool:
    """Whether WordNet has the lemma as this part of speech, or Moby has it and it could be one."""
    possible = can_be(lemma, pos) or is_linking(lemma, pos)
    return bool(wordnet.pos_share(lemma, pos)) or (possible and lemma in load_moby())


def suits(word: str, lemma: str, pos: Pos) -> bool:
    """Whether the word is of the lemma's kind. "In spite of" needs "despite", not an adverb."""
    if is_linking(lemma, pos):
        return is_linking(word, pos) or word in PARTICLES or word in _ALSO_ADVERBS
    return can_be(word, pos)


def is_linking(word: str, pos: Pos) -> bool:
    """Whether it is a preposition, or a phrase that works as one. A target calls it an adverb."""
    if pos is not Pos.ADVERB:
        return False
    first, *rest = word.split() or [""]
    if not rest:
        return first in _PREPOSITIONS
    opens = first in PARTICLES or first in _BEFORE_PREPOSITIONS
    return opens and rest[-1] in ("of", "to", "with", "from", "for")


@cache
def can_be(word: str, pos: Pos) -> bool:
    """Whether WordNet has the word as this part of speech, or else its shape allows that.

    Moby gives no parts of speech, and most of its phrases are not in WordNet.
    """
    if not _PLAIN.fullmatch(word) or _STAND_IN.search(word):
        return False
    if load_entries().has(word, pos):
        return True
    if load_entries().has(word) or zipf(word) < _RAREST:
        return False
    first, *rest = word.split()
    if not rest:
        is_participle = word.endswith(("ed", "ing")) and bool(lemmas_of(word, Pos.VERB))
        return pos is Pos.ADJECTIVE and (is_participle or "-" in word)
    if pos is Pos.VERB:
        return first not in PARTICLES and wordnet.pos_share(first, pos) > 0.2
    if pos is Pos.NOUN:
        opens = wordnet.pos_share(first, Pos.ADJECTIVE) + wordnet.pos_share(first, pos) > 0.6
        return opens and first not in PARTICLES and wordnet.pos_share(rest[-1], pos) > 0.5
    opens = first in PARTICLES or first == "as" or wordnet.pos_share(first, Pos.ADVERB) > 0.3
    return opens and rest[-1] not in PARTICLES


@cache
def adjective_of(adverb: str) -> str:
    """Empty for an adverb that is not made with -ly."""
    endings = (("ily", "y"), ("ly", ""), ("ly", "le"), ("ally", ""), ("ly", "e"), ("ly", "l"))
    stems = (re.sub(f"{old}$", new, adverb) for old, new in endings if adverb.endswith(old))
    return next((stem for stem in stems if wordnet.pos_share(stem, Pos.ADJECTIVE)), "")


@cache
def _adverbs() -> dict[str, list[str]]:
    """The adverbs made from each adjective."""
    made: dict[str, list[str]] = {}
    for adverb in wordnet.lemma_names(Pos.ADVERB):
        made.setdefault(adjective_of(adverb), []).append(adverb)
    return made
