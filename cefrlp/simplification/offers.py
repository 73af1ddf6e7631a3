"""Which substitutes may stand for each marked word, and how likely each is to be right."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile
from typing import NamedTuple

from cefrlp.candidates import thesaurus
from cefrlp.candidates.lexicon import Lexicon
from cefrlp.candidates.senses import level_here
from cefrlp.candidates.suggest import Suggester
from cefrlp.candidates.usable import admitter
from cefrlp.english import wordnet
from cefrlp.english.fixed_terms import WORD
from cefrlp.english.forms import all_forms
from cefrlp.english.frequency import zipf
from cefrlp.english.meanings import cue_strength
from cefrlp.english.spelling import folded
from cefrlp.levels.hard_words import Word
from cefrlp.records import Candidate, Level, Pos, Target

from .complements import complement_of, fits_its_frame, follows_a_light_verb, takes
from .equivalents import row_of
from .record import DOUBTFUL, RIGHT, name_of, record_of
from .staying import Mark, is_technical
from .trust import trust

_WEIGHED, _RANKED = 6, 3  # a word's substitutes, and those of them that a named ranker keeps
_LEAST = 0.05  # a word with a lower chance in the thesaurus is not even worth listing
# On the Zipf scale. Whatever the lists say, "subsequent" is no help for "later".
_RARER = 0.7
_NEAR = 6  # words either side, in which a substitute may not stand already


class Offered(NamedTuple):
    """`level` is that of its sense in the sentence, and `chance` that of its being right there."""

    lemma: str
    level: Level
    chance: float


Offers = Sequence[Offered]


def weigh(marks: Sequence[Mark], max_level: Level, suggester: Suggester) -> list[Offers]:
    """Each word's substitutes at or under the level, best first; a word that stays has none."""
    asked = {
        n: replace(mark.word.target, candidates=own)
        for n, mark in enumerate(marks)
        if not mark.stays and (own := _candidates(mark, max_level, suggester.lexicon))
    }
    offers: list[Offers] = [()] * len(marks)
    uses = Counter(mark.word.lemma for mark in marks)
    found = suggester.evidence(list(asked.values()), most=_RANKED)
    for n, (target, evidence) in zip(asked, found, strict=True):
        word, words = marks[n].word, [candidate.word for candidate in target.candidates]
        chances = trust(marks[n], words, evidence, uses[word.lemma])
        if cue_strength(word.tokens, row_of(word).unless):  # "potential energy"
            chances = [0] * len(chances)
        levels = (level_here(candidate) or max_level for candidate in target.candidates)
        own_offers = (it for it in map(Offered, words, levels, chances) if it.level <= max_level)
        offers[n] = sorted(own_offers, key=lambda offered: -offered.chance)
    return offers


def _candidates(mark: Mark, max_level: Level, lexicon: Lexicon) -> tuple[Candidate, ...]:
    """Those that have been right for the word, or else the thesaurus's best."""
    word, target = mark.word, mark.word.target
    lemma, admits = target.lemma.lower(), admitter(target)

    def allowed(words: Sequence[str]) -> Iterator[Candidate]:
        for each in lexicon.admitted(lemma, word.pos, ((other, 1) for other in words)):
            is_easy = each.level is not None and each.level <= max_level
            is_free = is_easy and (not mark.whole or _keeps_its_phrase(each.word, mark))
            if is_free and _is_safe(each.word, word) and admits(each.word):
                yield each

    labels = record_of(name_of(word)).labels
    known = [other for other, own in labels.items() if RIGHT in own or DOUBTFUL in own]
    if found := tuple(islice(allowed([*known, *row_of(word).equivalents]), _WEIGHED)):
        return found
    scored = thesaurus.scored_pool(lemma, word.pos)
    likely = list(takewhile(lambda other: scored[other] >= _LEAST, scored))
    return tuple(islice(allowed(likely), _WEIGHED))


def _is_safe(candidate: str, word: Word) -> bool:
    target, token = word.target, word.tokens[0]
    senses = wordnet.entry(target.lemma, target.pos).senses.keys()
    is_synonym = bool(senses & wordnet.entry(candidate, target.pos).senses.keys())
    is_listed = folded(candidate) in (*row_of(word).equivalents, *row_of(word).near)
    if not (is_synonym or is_listed) and (is_technical(word) or _is_opposite(candidate, target)):
        return False
    if word.pos is Pos.NOUN and " " in candidate and not is_listed:
        return False  # "life scientist" is a gloss, and no one's word for a biologist
    if follows_a_light_verb(word) and folded(candidate) not in row_of(word).equivalents:
        return False
    is_rarer = _frequency(candidate, target.pos) < _frequency(target.lemma, target.pos) - _RARER
    if is_rarer and not (is_listed and word.grade.level > Level.B1):
        return False
    near = target.words[max(0, target.index - _NEAR) : target.index + _NEAR + 1]
    repeats = not all_forms(candidate, target.pos).isdisjoint(map(str.lower, near))
    is_free = not repeats and fits_its_frame(candidate, token)
    return is_free and takes(candidate, target, complement_of(token))


def _keeps_its_phrase(candidate: str, mark: Mark) -> bool:
    """The phrase's gloss has it, or it is an equivalent and only a preposition follows."""
    whole = mark.whole or mark.word
    is_plain = [token.tag_ for token in whole.tokens[1:]] in (["IN"], ["TO"])
    is_equivalent = folded(candidate) in row_of(mark.word).equivalents
    return candidate in WORD.findall(whole.meaning) or (is_plain and is_equivalent)


def _frequency(lemma: str, pos: Pos) -> float:
    return max(map(zipf, (lemma, *all_forms(lemma, pos))))


def _is_opposite(candidate: str, target: Target) -> bool:
    """Or the word's own stem, which drops what a prefix says: "react" is not "act"."""
    is_stem = any(target.lemma.endswith(part) for part in WORD.findall(candidate) if part[2:])
    is_stem |= target.lemma.startswith(("vice-", "ex-", "co-")) and candidate in target.lemma
    return is_stem or candidate in wordnet.antonyms(target.lemma, target.pos)
