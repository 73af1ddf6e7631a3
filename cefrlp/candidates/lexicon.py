"""Candidates and levels for a lemma and its part of speech."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from cefrlp.candidates import evidence, pool, thesaurus
from cefrlp.candidates.own_thesaurus import read_thesaurus
from cefrlp.english import wordnet
from cefrlp.english.forms import all_forms, lemmas_of
from cefrlp.english.lemmas import lemma_of_word
from cefrlp.english.offensive import is_offensive
from cefrlp.english.spelling import folded
from cefrlp.levels.grader import load_levels
from cefrlp.progress import notice
from cefrlp.records import Candidate, Level, Pos, UsedResource
from cefrlp.resources.download import checksum
from cefrlp.resources.word_lists import own_file, published
from cefrlp.settings.targets import CandidateSettings

_RARE_READING = 0.03


@dataclass(frozen=True, slots=True, kw_only=True)
class Offer:
    """A lemma's candidates, best first, and the listed words left out for having no level."""

    candidates: tuple[Candidate, ...]
    without_level: tuple[str, ...]
    best_score: float | None  # a curator's thesaurus and the paper's rule use no scores


class Lexicon:
    """WordNet and Moby merged, or the curator's own thesaurus, with CEFR levels.

    >>> "large" in [c.word for c in Lexicon().candidates("big", Pos.ADJECTIVE, most=3)]
    True
    """

    def __init__(self, settings: CandidateSettings | None = None, folder: Path = Path()) -> None:
        self.settings = settings or CandidateSettings()
        self.levels = load_levels(self.settings.levels, folder)
        self._path = folder / self.settings.thesaurus if self.settings.thesaurus else None
        self._own = read_thesaurus(self._path) if self._path else None
        self._offers: dict[tuple[str, Pos], Offer] = {}

    @cached_property
    def origins(self) -> tuple[UsedResource, ...]:
        if self._path:
            return (own_file("thesaurus", self._path), *self.levels.origins)
        version = checksum(thesaurus.WEIGHTS)
        fitted = UsedResource("thesaurus", "candidate scorer", version, "MIT", "cefrlp")
        merged = (published("thesaurus", "wordnet"), published("thesaurus", "moby"), fitted)
        return (*merged, *self.levels.origins)

    def level(self, word: str, pos: Pos) -> Level | None:
        return self.levels.level(word, pos)

    def knows(self, lemma: str, pos: Pos) -> bool:
        """Whether the thesaurus has this lemma as this part of speech."""
        return (
            bool(wordnet.pos_share(lemma, pos)) if self._own is None else (lemma, pos) in self._own
        )

    def lemma(self, word: str, pos: Pos) -> str:
        """The lemma of a word that is given with no sentence."""
        word = " ".join(word.lower().split())
        usual, (first, _, rest) = lemma_of_word(word, pos), word.partition(" ")
        # "Leaves" is a plural, though WordNet has it; "found" may be meant as it is.
        guesses = [usual, word] if pos is Pos.NOUN and self._own is None else [word, usual]
        guesses += [*lemmas_of(word, pos), f"{lemma_of_word(first, pos)} {rest}"]
        return next((guess for guess in guesses if self.knows(guess, pos)), word)

    def is_usual(self, lemma: str, pos: Pos) -> bool:
        """False for a reading so rare, like the verb "people", that it is a tagger's slip."""
        return self._own is not None or wordnet.pos_share(lemma, pos) >= _RARE_READING

    def candidates(self, lemma: str, pos: Pos, most: int | None = None) -> tuple[Candidate, ...]:
        """Best first. Under the paper's rule, a lemma that has too many gets none."""
        found, most = self.offer(lemma, pos).candidates, most or self.settings.most
        return () if self.settings.rule == "paper" and len(found) > most else found[:most]

    def offer(self, lemma: str, pos: Pos) -> Offer:
        """The candidates before the limit on their number."""
        key = (" ".join(lemma.lower().split()), Pos(pos))
        if key not in self._offers:
            self._offers[key] = self._own_offer(*key) if self._path else self._offer(*key)
        return self._offers[key]

    def scores(self, lemma: str, pos: Pos, words: Sequence[str]) -> list[float]:
        """Each word's chance of being accepted, whatever the sentence."""
        return thesaurus.chances(lemma.lower(), pos, [word.lower() for word in words])

    def admitted(
        self, lemma: str, pos: Pos, scored: Iterable[tuple[str, float]], *, unlisted: str = "near"
    ) -> Iterator[Candidate]:
        """Those that may be offered: with a level, and neither offensive nor the lemma's opposite.

        `unlisted` is the origin of a word that no thesaurus lists for the lemma.
        """
        listed, taken = pool.listed(lemma, pos), _spellings(lemma)
        for word, chance in scored:
            if folded(word) in taken or (not word.isalpha() and not self.settings.phrases):
                continue
            if evidence.is_opposite(word, lemma, pos) or is_offensive(word, pos, lemma):
                continue
            if grade := self.levels.grade(word, pos):
                taken.add(folded(word))
                yield Candidate(
                    word=word,
                    level=grade.level,
                    level_source=grade.source,
                    origin=listed.get(word, unlisted),
                    chance=chance,
                )

    def _offer(self, lemma: str, pos: Pos) -> Offer:
        listed, best = pool.listed(lemma, pos), self.settings.rule == "best"
        if best:
            scored = thesaurus.scored_pool(lemma, pos).items()
            likely = dict(takewhile(lambda pair: pair[1] >= self.settings.floor, scored))
        else:
            likely = thesaurus.best_first(lemma, pos, list(listed))
        kept = tuple(self.admitted(lemma, pos, likely.items()))
        return Offer(
            candidates=kept,
            without_level=tuple(w for w in likely if w in listed and not self.level(w, pos)),
            best_score=kept[0].chance if kept and best else None,
        )

    def _own_offer(self, lemma: str, pos: Pos) -> Offer:
        taken, kept, ungraded = _spellings(lemma), [], []
        for word in (self._own or {}).get((lemma, pos), []):
            if not (grade := self.levels.grade_own(word, pos)):
                ungraded.append(word)
            elif folded(word) not in taken:
                taken.add(folded(word))
                level, source = grade.level, grade.source
                kept.append(Candidate(word=word, level=level, level_source=source, origin="own"))
        if ungraded:
            notice(
                f"Left out of the candidates of {lemma!r}, with no level: {', '.join(ungraded)}."
            )
        return Offer(candidates=tuple(kept), without_level=tuple(ungraded), best_score=None)


def _spellings(lemma: str) -> set[str]:
    """The lemma and its forms, each with its British and American spellings folded."""
    return {folded(w) for pos in Pos for w in (*all_forms(lemma, pos), *lemmas_of(lemma, pos))}
