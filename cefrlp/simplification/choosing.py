"""Which substitute stands for each marked word, given the text's other uses of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter

from cefrlp.english.senses import likeliest
from cefrlp.records import Pos

from .offers import Offered, Offers
from .staying import Mark, Reason

# A use of a word joins in the choice for its other uses if that choice has this much of the chance
# of its own best substitute, and of the threshold. Otherwise it is another sense.
_SAME_SENSE = 0.85
_BY_ITSELF = (None, Reason.PHRASE)  # and not by a teacher's wish, or the place where it stands
_chance = attrgetter("chance")


def choose(
    marks: Sequence[Mark], offers: Sequence[Offers], threshold: float
) -> list[Offered | None]:
    """For each word its substitute, which is the same for all its uses in one sense."""
    uses = defaultdict(list)
    for n, mark in enumerate(marks):
        uses[mark.word.target.lemma, mark.word.target.pos].append(n)
    chosen: list[Offered | None] = [None] * len(marks)
    for (_, pos), own in uses.items():
        for sense in _senses({n: offers[n] for n in own}, threshold):
            if sum(map(_chance, sense.values())) >= threshold * len(sense):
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


def _senses(offers: dict[int, Offers], threshold: float) -> Iterator[dict[int, Offered]]:
    """The uses of one word in groups, each with the substitute that suits it best as a whole."""
    suited: dict[str, dict[int, Offered]] = defaultdict(dict)
    for n, own in offers.items():
        least = _SAME_SENSE * max([threshold, *map(_chance, own)])
        for substitute in (each for each in own if each.chance >= least):
            suited[substitute.lemma][n] = substitute
    while groups := [group for group in suited.values() if group]:
        yield (best := dict(max(groups, key=lambda group: sum(map(_chance, group.values())))))
        for group in groups:
            for n in best:
                group.pop(n, None)


def _without_repeats(marks: Sequence[Mark], chosen: list[Offered | None]) -> None:
    """Two words of a sentence may not become one, as in "big and big"."""
    taken: dict[tuple[int, str], str] = {}
    for n, (mark, substitute) in enumerate(zip(marks, chosen, strict=True)):
        key = (mark.word.sentence.offsets[0], substitute.lemma if substitute else "")
        if taken.setdefault(key, mark.word.target.lemma) != mark.word.target.lemma:
            chosen[n] = None
