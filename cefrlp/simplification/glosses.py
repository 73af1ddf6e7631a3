"""The gloss of each marked word: the meaning that it has in its sentence."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cefrlp.english import wordnet
from cefrlp.english.lemmas import lemma_of_word
from cefrlp.english.meanings import likely_meanings, meanings_of
from cefrlp.english.senses import Sense, SenseChances, likeliest, shares_of_use
from cefrlp.english.tagging import pos_of, readings
from cefrlp.levels.grader import Levels
from cefrlp.levels.hard_words import Word
from cefrlp.records import Level, Pos

from .choosing import Offers, chance_of, near_words
from .definitions import Explainer

_VOTES = 4  # how many times likelier a sense is made by a substitute that surely fits
_ELSEWHERE = 0.5  # what the word's other uses in the text count for, beside this one
_PASSAGE = 12  # marked words either side, whose sentences tell what the passage is about
_SYNONYM = 0.3  # the chance from which a substitute may stand in a gloss
_SELDOM = 0.1  # of a word's use. The tagger is seldom right about such a part of speech
_BEFORE_AN_ADJECTIVE = re.compile(
    "very|so|too|more|most|less|quite|rather|seem|feel|look|become|remain|sound|appear"
)
_PREFIXES = {"non": "not", "anti": "against", "pro": "in support of", "pre": "before",
             "post": "after", "ex": "former", "semi": "partly", "mid": "the middle of"}  # fmt: skip


class Gloss(NamedTuple):
    """`sense` is a WordNet sense key."""

    text: str
    sense: str | None = None


def glosses(
    words: Sequence[Word], offers: Sequence[Offers], max_level: Level, levels: Levels
) -> list[Gloss]:
    """The text is empty for a word that no dictionary has."""
    explainer, uses = Explainer(max_level, levels), defaultdict(list)
    chances = [_voted(word, own) for word, own in zip(words, offers, strict=True)]
    for word, own in zip(words, chances, strict=True):
        uses[word.lemma, word.pos].append(own)
    explained: dict[Sense, str] = {}

    def define(sense: Sense, lemma: str, pos: Pos, offered: Offers = ()) -> str:
        if sense not in explained:
            fitting = (each.lemma for each in offered if chance_of(each) >= _SYNONYM)
            synonyms = [other for other in fitting if other in near_words(sense)]
            explained[sense] = explainer.explain(sense, lemma, pos, synonyms)
        return explained[sense]

    def gloss(word: Word, own: SenseChances, offered: Offers, topic: set[str]) -> Gloss:
        if word.meaning:
            return Gloss(word.meaning)
        compound = _compound_of(word)
        lemma, pos = (compound, Pos.NOUN) if compound else _reading(word)
        if (lemma, pos) == (word.lemma, word.pos):
            own = _with_other_uses(own, uses[lemma, pos])
        else:
            own, offered = shares_of_use(lemma, pos), ()
        found, known = [], word.grade.level <= max_level < word.level
        for meaning in likely_meanings(word.tokens, lemma, pos, own, is_known=known, topic=topic):
            best = likeliest({sense: own.get(sense, 0) for sense in meaning.senses})
            text = meaning.text or (define(best, lemma, pos, offered) if best else "")
            found.append(Gloss(text, best.key if best else None))
        text = "; or: ".join(dict.fromkeys(each.text for each in found))
        text = text or _by_prefix(word.target.word.lower())
        return Gloss(f"{compound}: " * bool(compound) + text, found[0].sense if found else None)

    return list(map(gloss, words, chances, offers, _topics(words)))


def _topics(words: Sequence[Word]) -> Iterator[set[str]]:
    """For each word, the lemmas of the content words in the sentences around it."""
    docs = [word.tokens[0].doc for word in words]
    lemmas = {doc: {t.lemma_.lower() for t in doc if pos_of(t)} for doc in set(docs)}
    for n in range(len(words)):
        yield set().union(*map(lemmas.__getitem__, {*docs[max(0, n - _PASSAGE) : n + _PASSAGE]}))


def _by_prefix(written: str) -> str:
    prefix, _, rest = written.partition("-")
    return f"{_PREFIXES[prefix]} {rest}" if rest and prefix in _PREFIXES else ""


def _reading(word: Word) -> tuple[str, Pos]:
    """The dictionary entry to look at: "relieved" may be an adjective, and "damp" is no verb."""
    written = word.tokens[0].lower_
    if word.pos is Pos.VERB and meanings_of(written, Pos.ADJECTIVE) and _describes(word):
        return written, Pos.ADJECTIVE
    if word.pos is Pos.NOUN and not word.is_phrase and meanings_of(written, Pos.NOUN):
        return written, Pos.NOUN  # "nerves" has meanings that "nerve" lacks
    own = (word.lemma, word.pos)
    is_gerund = word.pos is Pos.NOUN and written.endswith("ing")
    if meanings_of(*own) or (word.senses and wordnet.pos_share(*own) >= _SELDOM and not is_gerund):
        return own
    others = [(other.lemma, other.pos) for other in readings(word.target)]
    listed = [each for each in others if meanings_of(*each)]
    return next(iter(listed if word.senses else listed + others), own)


def _describes(word: Word) -> bool:
    """Whether it is a participle that stands where an adjective does."""
    token = word.tokens[0]
    if word.is_phrase or word.target.tag not in ("VBN", "VBG"):
        return False
    before = list(token.doc[max(0, token.i - 3) : token.i])
    if before and _BEFORE_AN_ADJECTIVE.fullmatch(before[-1].lemma_):
        return True
    last = next((other for other in reversed(before) if other.tag_[:2] != "RB"), None)
    after = next((other.tag_ for other in token.doc[token.i + 1 :][:1]), ".")
    if last and last.tag_.startswith(("DT", "PRP$", "JJ", "POS")):
        return True
    if last and last.tag_ == "CC" and any(t.tag_ == "JJ" for t in before[-2:-1]):
        return True  # "wary and shaken"
    is_state = last is not None and last.lemma_ == "be" and last.lower_ not in ("been", "being")
    is_predicate = not last or is_state or last.tag_ == ","
    return is_predicate and after in (".", ",", ":", "CC")


def _voted(word: Word, offers: Offers) -> SenseChances:
    """The substitutes that fit the sentence tell which sense it has."""
    weights = {}
    for sense, chance in word.senses.items():
        near = near_words(sense) if offers else ()
        vote = max((chance_of(each) for each in offers if each.lemma in near), default=0)
        weights[sense] = chance * (1 + _VOTES * vote)
    total = sum(weights.values()) or 1
    return {sense: weight / total for sense, weight in weights.items()}


def _with_other_uses(own: SenseChances, uses: Sequence[SenseChances]) -> SenseChances:
    """A text mostly keeps to one sense of a word, which settles a use that is in doubt."""
    near = uses[:50]
    return {
        sense: (chance + _ELSEWHERE * sum(use.get(sense, 0) for use in near) / len(near))
        / (1 + _ELSEWHERE)
        for sense, chance in own.items()
    }


def _compound_of(word: Word) -> str:
    """One that our dictionary has, as "death penalty", or one of WordNet's that the word opens.

    WordNet's is no help where the word has only one meaning.
    """
    token, pairs = word.tokens[0], []
    for start in range(token.i, max(0, token.i - 1) - 1, -1):
        pair = token.doc[start : start + 2]
        if len(pair) == 2 and pair[1].tag_.startswith("NN") and not word.is_phrase:
            pairs.append((start, f"{pair[0].lower_} {lemma_of_word(pair[1].lower_, Pos.NOUN)}"))
    listed = [pair for _, pair in pairs if meanings_of(pair, Pos.NOUN)]
    if len(meanings_of(word.lemma, word.pos)) != 1:
        listed += [
            pair for start, pair in pairs if start == token.i and wordnet.has(pair, Pos.NOUN)
        ]
    return next(iter(listed), "")
