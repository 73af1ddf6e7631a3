"""Which substitutes may stand for each marked word, and which one does."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cefrlp.candidates.suggest import THESAURUS, Substitute, Suggester
from cefrlp.english import wordnet
from cefrlp.english.fixed_terms import WORD
from cefrlp.english.forms import all_forms
from cefrlp.english.frequency import zipf
from cefrlp.english.meanings import cue_strength
from cefrlp.english.senses import likeliest
from cefrlp.english.spelling import folded
from cefrlp.levels.hard_words import Word
from cefrlp.records import Level, Pos, Target

from .complements import complement_of, fits_its_frame, follows_a_light_verb, takes
from .equivalents import row_of
from .staying import Mark, Reason, is_technical
from .trust import signs_of, trust

_WEIGHED = 12
_LEAST = 0.1  # a lower chance is not even worth listing
# On the Zipf scale. Whatever the lists say, "subsequent" is no help for "later".
_RARER = 0.7
_NEAR = 6  # words either side, in which a substitute may not stand already
# A use of a word joins in the choice for its other uses if that choice has this much of the score
# of its own best substitute, and of the threshold. Otherwise it is another sense.
_SAME_SENSE = 0.85
_BY_ITSELF = (None, Reason.PHRASE)  # and not by a teacher's wish, or the place where it stands

Offers = Sequence[Substitute]


def weigh(
    marks: Sequence[Mark], max_level: Level, suggester: Suggester
) -> tuple[list[Offers], str, str]:
    """Each word's substitutes at or under the level, best first; a word that stays has none.

    Each one's `score` is its `trust`. With them come their ranker's name, and its note if it
    is a second best.
    """
    free = list(dict.fromkeys(mark.word.target for mark in marks if not mark.stays))
    suggested = suggester.suggest(free, max_level=max_level, top=_WEIGHED, least=_LEAST)
    found, offers = dict(zip(free, suggested, strict=True)), list[Offers]()
    ranker = next((each.ranker for each in found.values()), "")
    uses = Counter(mark.word.lemma for mark in marks)
    for mark in marks:
        own = () if mark.stays else found[mark.word.target].substitutes
        safe = [each for each in own if _is_safe(each.lemma, mark.word)]
        safe = [each for each in safe if not mark.whole or _keeps_its_phrase(each.lemma, mark)]
        offers.append(_scored(safe, mark, uses[mark.word.lemma], is_read=ranker != THESAURUS))
    return offers, ranker, next((each.note for each in found.values() if each.substitutes), "")


def _scored(own: Offers, mark: Mark, uses: int, *, is_read: bool) -> Offers:
    if own and cue_strength(mark.word.tokens, row_of(mark.word).unless):  # "potential energy"
        return [replace(each, score=0) for each in own]
    signs = (signs_of(mark, each.lemma, chance_of(each), is_read=is_read) for each in own)
    scored = (replace(each, score=trust(it, uses)) for each, it in zip(own, signs, strict=True))
    return sorted(scored, key=_score, reverse=True)


def _is_safe(candidate: str, word: Word) -> bool:
    target, token = word.target, word.tokens[0]
    senses = wordnet.entry(target.lemma, target.pos).senses.keys()
    is_synonym = bool(senses & wordnet.entry(candidate, target.pos).senses.keys())
    is_listed = folded(candidate) in (*row_of(word).equivalents, *row_of(word).near)
    if not (is_synonym or is_listed) and (is_technical(word) or _is_opposite(candidate, target)):
        return False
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
