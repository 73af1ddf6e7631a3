"""Which substitutes may stand for each marked word, and which one does."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from cefrlp.candidates.suggest import THESAURUS, Substitute, Suggester
from cefrlp.english import wordnet
from cefrlp.english.fixed_terms import WORD
from cefrlp.english.forms import all_forms
from cefrlp.english.frequency import zipf
from cefrlp.english.meanings import Meaning, cue_strength, likely_meanings, meanings_of
from cefrlp.english.senses import Sense, likeliest
from cefrlp.english.spelling import folded
from cefrlp.levels.hard_words import Word
from cefrlp.records import Level, Pos, Target

from .complements import complement_of, fits_its_frame, takes
from .definitions import names_a_thing
from .staying import Mark, Reason, is_technical

THRESHOLDS = Path(__file__).with_name("thresholds.json")
EQUIVALENTS = Path(__file__).with_name("equivalents.tsv")
_WEIGHED = 12
_LEAST = 0.1  # a lower chance is not even worth listing
# On the Zipf scale. Whatever the lists say, "subsequent" is no help for "later".
_RARER = 0.7
_NEAR = 6  # words either side, in which a substitute may not stand already
# A use of a word joins in the choice for its other uses if that choice has this much of the chance
# of its own best substitute, and of the threshold. Otherwise it is another sense.
_SAME_SENSE = 0.75
# The powers of a chance: for one of our table's equivalents, for a word of the meaning's gloss or
# of its senses, and for any other. Each doubt multiplies them.
_EQUIVALENT, _RELATED, _OTHER = 0.55, 2, 3
_DOUBT = 1.6
_RELATED_VERB = 1.3  # read in context, a verb's near words are exact more often than a noun's
_LIGHT_VERBS = ("make", "take", "do", "pay")
_BY_ITSELF = (None, Reason.PHRASE)  # and not by a teacher's wish, or the place where it stands

Offers = Sequence[Substitute]


@cache
def threshold_for(ranker: str) -> float:
    """The least score for a replacement. `recipes/simplifying.py` sets it."""
    thresholds: dict[str, float] = json.loads(THRESHOLDS.read_text(encoding="utf-8"))["thresholds"]
    return thresholds.get(ranker, thresholds["thesaurus"])


def weigh(
    marks: Sequence[Mark], max_level: Level, suggester: Suggester
) -> tuple[list[Offers], str, str]:
    """Each word's substitutes at or under the level, best first; a word that stays has none.

    Each one's `score` is its chance, less what is in doubt. With them come their ranker's name, and
    its note if it is a second best.
    """
    free = list(dict.fromkeys(mark.word.target for mark in marks if not mark.stays))
    suggested = suggester.suggest(free, max_level=max_level, top=_WEIGHED, least=_LEAST)
    found, offers = dict(zip(free, suggested, strict=True)), list[Offers]()
    ranker = next((each.ranker for each in found.values()), "")
    is_read = ranker != THESAURUS
    for mark in marks:
        own = () if mark.stays else found[mark.word.target].substitutes
        safe = (each for each in own if _is_safe(each.lemma, mark.word))
        scored = (replace(s, score=_trust(s, mark.word, max_level, is_read)) for s in safe)
        offers.append(sorted(scored, key=_score, reverse=True))
    return offers, ranker, next((each.note for each in found.values() if each.substitutes), "")


@cache
def near_words(sense: Sense) -> frozenset[str]:
    """The words of the sense, of those like it, and of the next wider."""
    own = sense.synset
    near = (own, *own.similar_tos(), *own.verb_groups(), *own.hypernyms())
    return frozenset(word for synset in near for word in synset.words())


def _trust(substitute: Substitute, word: Word, max_level: Level, is_read: bool) -> float:
    """Its chance, to a power that grows with each doubt.

    People accept a near word, such as "machine" for "engine", that a teacher would not.
    """
    if _has_no_equal(word):
        return 0
    meanings = likely_meanings(word.tokens, word.lemma, word.pos, word.senses)
    own = meanings[0] if meanings else Meaning((), "")
    senses = [s for n, s in enumerate(own.senses) if not n or word.senses.get(s, 0) > _LEAST]
    has_several = len(meanings_of(word.lemma, word.pos)) > 1
    is_everyday = word.grade.level <= Level.B1  # it has many uses, and does little harm
    doubts = [
        len(meanings) > 1,
        is_everyday or max_level < Level.B1,
        is_read and max_level < Level.B1,  # the few words that are left are seldom exact
        *[_follows_a_light_verb(word)] * 3,
        *[has_several and not is_read] * 3,
    ]
    if folded(substitute.lemma) in _equivalents(word.lemma, word.pos):
        power, doubts = _EQUIVALENT, [*doubts, has_several]
    elif is_everyday or max_level < Level.B1:  # under B1, even the nearest word is often far
        return 0
    else:
        related = {*re.findall(r"\w+", own.text), *(w for s in senses for w in s.synset.words())}
        near = _RELATED_VERB if is_read and word.pos is Pos.VERB else _RELATED
        power = near if substitute.lemma in related else _OTHER
        doubts.append(any(names_a_thing(sense.synset) for sense in senses[:1]))
    return float(chance_of(substitute) ** (power * _DOUBT ** sum(doubts)))


def _follows_a_light_verb(word: Word) -> bool:
    """Such a verb goes with some nouns only: one makes inquiries, but not questions."""
    token = word.tokens[0]
    before = reversed(token.doc[max(0, token.i - 3) : token.i])
    verb = next((t for t in before if not t.tag_.startswith(("DT", "JJ", "PRP$"))), None)
    return word.pos is Pos.NOUN and verb is not None and verb.lemma_ in _LIGHT_VERBS


def _equivalents(lemma: str, pos: Pos) -> list[str]:
    return _table().get((folded(lemma), pos), ([], []))[0]


def _has_no_equal(word: Word) -> bool:
    """Our table lists it with no equivalent, or with a cue that is there: "potential energy"."""
    if not (row := _table().get((folded(word.lemma), word.pos))):
        return False
    return not row[0] or cue_strength(word.tokens, row[1]) > 0


@cache
def _table() -> dict[tuple[str, str], tuple[list[str], list[str]]]:
    """A model wrote it: for common hard words, those that can stand in their place as they are."""
    table = {}
    for line in EQUIVALENTS.read_text(encoding="utf-8").splitlines()[1:]:
        word, pos, own, cues = [*line.split("\t"), "", ""][:4]
        table[folded(word), pos] = ([folded(w) for w in own.split(", ") if w], cues.split())
    return table


def _is_safe(candidate: str, word: Word) -> bool:
    target, token = word.target, word.tokens[0]
    senses = wordnet.entry(target.lemma, target.pos).senses.keys()
    is_synonym = bool(senses & wordnet.entry(candidate, target.pos).senses.keys())
    is_synonym |= folded(candidate) in _equivalents(word.lemma, word.pos)
    if not is_synonym and (is_technical(word) or _is_opposite(candidate, target)):
        return False
    if _frequency(candidate, target.pos) < _frequency(target.lemma, target.pos) - _RARER:
        return False
    near = target.words[max(0, target.index - _NEAR) : target.index + _NEAR + 1]
    repeats = not all_forms(candidate, target.pos).isdisjoint(map(str.lower, near))
    is_free = not repeats and fits_its_frame(candidate, token)
    return is_free and takes(candidate, target, complement_of(token))


def _frequency(lemma: str, pos: Pos) -> float:
    return max(map(zipf, (lemma, *all_forms(lemma, pos))))


def _is_opposite(candidate: str, target: Target) -> bool:
    """Or the word's own stem, which drops what a prefix says: "react" is not "act"."""
    is_stem = any(target.lemma.endswith(part) for part in WORD.findall(candidate) if part[2:])
    return is_stem or candidate in wordnet.antonyms(target.lemma, target.pos)


def choose(
    marks: Sequence[Mark], offers: Sequence[Offers], threshold: float
) -> list[Substitute | None]:
    """For each word its substitute, which is the same for all its uses in one sense."""
    uses = defaultdict(list)
    for n, mark in enumerate(marks):
        uses[mark.word.target.lemma, mark.word.target.pos].append(n)
    chosen: list[Substitute | None] = [None] * len(marks)
    for (_, pos), own in uses.items():
        for sense in _senses({n: offers[n] for n in own}, threshold):
            if sum(map(_score, sense.values())) >= threshold * len(sense):
                for n, substitute in sense.items():
                    chosen[n] = substitute
        if pos is Pos.NOUN:  # a thing that keeps its name in one place has one name throughout
            kept = {
                likeliest(marks[n].word.senses)
                for n in own
                if not chosen[n] and marks[n].stays in _BY_ITSELF
            }
            for n in (n for n in own if likeliest(marks[n].word.senses) in kept):
                chosen[n] = None
    _without_repeats(marks, chosen)
    return chosen


def _senses(offers: dict[int, Offers], threshold: float) -> Iterator[dict[int, Substitute]]:
    """The uses of one word in groups, each with the substitute that suits it best as a whole."""
    suited: dict[str, dict[int, Substitute]] = defaultdict(dict)
    for n, own in offers.items():
        least = _SAME_SENSE * max([threshold, *map(_score, own)])
        for substitute in (each for each in own if each.score >= least):
            suited[substitute.lemma][n] = substitute
    while groups := [group for group in suited.values() if group]:
        yield (best := dict(max(groups, key=lambda group: sum(map(_score, group.values())))))
        for group in groups:
            for n in best:
                group.pop(n, None)


def _without_repeats(marks: Sequence[Mark], chosen: list[Substitute | None]) -> None:
    """Two words of a sentence may not become one, as in "big and big"."""
    taken: dict[tuple[int, str], str] = {}
    for n, (mark, substitute) in enumerate(zip(marks, chosen, strict=True)):
        key = (mark.word.sentence.offsets[0], substitute.lemma if substitute else "")
        if taken.setdefault(key, mark.word.target.lemma) != mark.word.target.lemma:
            chosen[n] = None


def chance_of(substitute: Substitute) -> float:
    return substitute.chance or 0


def _score(substitute: Substitute) -> float:
    return substitute.score
