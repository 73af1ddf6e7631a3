"""The gloss of each marked word: the meaning that it has in its sentence."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from cefrlp.english import wordnet
from cefrlp.english.frequency import zipf
from cefrlp.english.inflection import article_for
from cefrlp.english.lemmas import lemma_of_word
from cefrlp.english.meanings import likely_meanings, meanings_of
from cefrlp.english.prose import is_in_a_dictionary
from cefrlp.english.senses import Sense, SenseChances, likeliest, shares_of_use
from cefrlp.english.tagging import pos_of, readings
from cefrlp.levels.grader import Levels
from cefrlp.levels.hard_words import Word, graded_parts
from cefrlp.records import Level, Pos

from .complements import describes
from .definitions import Explainer
from .offers import Offers

_ELSEWHERE = 0.5  # what the word's other uses in the text count for, beside this one
_PASSAGE = 12  # marked words either side, whose sentences tell what the passage is about
_SYNONYM = 0.3  # the chance from which a substitute may stand in a gloss
_SELDOM = 0.1  # of a word's use. The tagger is seldom right about such a part of speech
_COMMON = 3.5  # on the Zipf scale
_AFFIXES = {
    r"(?:non|un)-?(.{4,})": "not {}",
    r"anti-?(.{3,})": "against {}",
    r"pro-(.+)": "in support of {}",
    r"pre-?(.{3,})(?<!ed)": "before {}",
    r"post-(.+)": "after {}",
    r"ex-(.+)": "former {}",
    r"(?:semi|quasi)-?(.+)": "partly {}",
    r"mid-(.+)": "the middle of {}",
    r"mini-?(.+)": "small {}",
    r"re-?(.{5,})": "{} again",
    r"(.{3,}?)-?less": "with no {}",
    r"(.{3,})ish": "a little {}",
    r"(.{3,}?)(?:(?<=ic)al)?ly": "in {a} {} way",
    r"(.{3,})ness": "being {}",
    r"(.{3,})able": "that you can {}",
}


class Gloss(NamedTuple):
    """`sense` is a WordNet sense key."""

    text: str
    sense: str | None = None


def glosses(
    words: Sequence[Word], offers: Sequence[Offers], max_level: Level, levels: Levels
) -> list[Gloss]:
    """The text is empty for a word that no dictionary has."""
    explainer, uses = Explainer(max_level, levels), defaultdict(list)
    for word in words:
        uses[word.lemma, word.pos].append(word.senses)
    explained: dict[Sense, str] = {}

    def define(sense: Sense, lemma: str, pos: Pos, offered: Offers = ()) -> str:
        if sense not in explained:
            fitting = (each.lemma for each in offered if each.chance >= _SYNONYM)
            synonyms = [other for other in fitting if other in _near_words(sense)]
            explained[sense] = explainer.explain(sense, lemma, pos, synonyms)
        return explained[sense]

    def looked_up(
        word: Word, lemma: str, pos: Pos, offered: Offers, topic: set[str]
    ) -> Iterator[Gloss]:
        if (lemma, pos) == (word.lemma, word.pos):
            own = _with_other_uses(word.senses, uses[lemma, pos])
        else:
            own, offered = shares_of_use(lemma, pos), ()
        known = word.grade.level <= max_level < word.level
        for meaning in likely_meanings(word.tokens, lemma, pos, own, is_known=known, topic=topic):
            best = likeliest({sense: own.get(sense, 0) for sense in meaning.senses})
            text = meaning.text or (define(best, lemma, pos, offered) if best else "")
            yield Gloss(text, best.key if best else None)

    def of_parts(word: Word, topic: set[str]) -> Iterator[str]:
        for part, level in graded_parts(word.target.word, levels).items():
            if level > max_level:
                lemma, pos = _entry_of_part(part)
                if (found := next(looked_up(word, lemma, pos, (), topic), None)) and found.text:
                    yield f"{lemma}: {found.text}"

    def gloss(word: Word, offered: Offers, topic: set[str]) -> Gloss:
        if word.meaning:
            return Gloss(word.meaning)
        if whole := _with_its_g(word):
            return Gloss(whole)
        compound = _compound_of(word)
        lemma, pos = (compound, Pos.NOUN) if compound else _reading(word)
        found = list(looked_up(word, lemma, pos, offered, topic))
        text = "; or: ".join(dict.fromkeys(each.text for each in found))
        text = text or _by_its_making(word.target.word.lower()) or "; ".join(of_parts(word, topic))
        return Gloss(f"{compound}: " * bool(compound) + text, found[0].sense if found else None)

    return list(map(gloss, words, offers, _topics(words)))


@cache
def _near_words(sense: Sense) -> frozenset[str]:
    """The words of the sense, of those like it, and of the next wider."""
    own = sense.synset
    near = (own, *own.similar_tos(), *own.verb_groups(), *own.hypernyms())
    return frozenset(word for synset in near for word in synset.words())


def _topics(words: Sequence[Word]) -> Iterator[set[str]]:
    """For each word, the lemmas of the content words in the sentences around it."""
    docs = [word.tokens[0].doc for word in words]
    lemmas = {doc: {t.lemma_ for t in doc if pos_of(t)} for doc in set(docs)}
    for n in range(len(words)):
        yield set().union(*map(lemmas.__getitem__, {*docs[max(0, n - _PASSAGE) : n + _PASSAGE]}))


def _with_its_g(word: Word) -> str:
    """Speech may have "takin'", which is no antelope."""
    target, whole = word.target, f"{word.target.word.lower()}g"
    is_cut = whole.endswith("ing") and target.text[target.end :].startswith(("'", "’"))
    is_owner = target.text[target.end + 1 :].startswith("s")
    return whole if is_cut and not is_owner and is_in_a_dictionary(whole) else ""


def _by_its_making(written: str) -> str:
    """For a word that no dictionary has: "windowless", "talkin", "gunbattles"."""
    if written.endswith("in") and is_in_a_dictionary(f"{written}g"):
        return f"{written}g"
    for affix, meaning in _AFFIXES.items():
        if (found := re.fullmatch(affix, written)) and is_in_a_dictionary(found[1]):
            return meaning.format(found[1], a=article_for(found[1]))
    halves = ((written[:n], written[n:]) for n in range(3, len(written) - 2))
    words = (pair for pair in halves if all(map(_is_a_common_noun, pair)))
    return " ".join(next(words, ()))


def _is_a_common_noun(word: str) -> bool:
    if word in ("ship", "self", "hood"):
        return False
    return (
        zipf(word) >= _COMMON and wordnet.tagged_count(lemma_of_word(word, Pos.NOUN), Pos.NOUN) > 1
    )


def _entry_of_part(part: str) -> tuple[str, Pos]:
    """The likeliest entry for a part of a word such as "scandal-marred"."""
    entries = [(lemma_of_word(part, pos), pos) for pos in Pos]
    return max(entries, key=lambda it: (bool(meanings_of(*it)), wordnet.tagged_count(*it)))


def _reading(word: Word) -> tuple[str, Pos]:
    """The dictionary entry to look at: "relieved" may be an adjective, and "damp" is no verb."""
    written = word.tokens[0].lower_
    if word.pos is Pos.VERB and meanings_of(written, Pos.ADJECTIVE) and describes(word):
        return written, Pos.ADJECTIVE
    if word.pos is Pos.NOUN and not word.is_phrase and meanings_of(written, Pos.NOUN):
        return written, Pos.NOUN  # "nerves" has meanings that "nerve" lacks
    own = (word.lemma, word.pos)
    is_unheard_of = not (meanings_of(*own) or wordnet.tagged_count(*own))
    if word.pos is Pos.NOUN and is_unheard_of and meanings_of(written, Pos.ADJECTIVE):
        return written, Pos.ADJECTIVE  # an "equatorial" is a telescope only to WordNet
    is_a_verbs_form = word.pos is not Pos.VERB and written.endswith(("ing", "ed"))
    is_usual = word.senses and wordnet.pos_share(*own) >= _SELDOM and not is_a_verbs_form
    if meanings_of(*own) or is_usual:
        return own
    others = [(other.lemma, other.pos) for other in readings(word.target)]
    others += [(written, pos) for pos in Pos if meanings_of(written, pos)]
    listed = [each for each in others if meanings_of(*each)]
    is_possible = word.senses and wordnet.pos_share(*own) >= _SELDOM
    return next(iter(listed if is_possible else listed + others), own)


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
