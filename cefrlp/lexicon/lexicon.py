"""Candidates and levels for a lemma and its part of speech."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cefrlp.lexicon import evidence, scorer, wordnet
from cefrlp.lexicon.entries import Origin, own_file
from cefrlp.lexicon.forms import all_forms, lemmas_of
from cefrlp.lexicon.levels import load_levels
from cefrlp.lexicon.offensive import is_offensive
from cefrlp.lexicon.own_thesaurus import read_thesaurus
from cefrlp.records import Candidate, Level, Pos
from cefrlp.resources.download import checksum
from cefrlp.settings.targets import CandidateSettings

_RARE_READING = 0.03
# British and American spellings fold together, so that nobody is paid to judge both.
_SPELLINGS = (
    (r"(?<=\w\w)our", "or"),
    (r"(?<=\w{3}[iy])s(?=e|ing|ation)", "z"),
    (r"(?<=\w\w[bt])re$", "er"),
    (r"(?<=\w{3}en)ce$", "se"),
    (r"(?<=\w{3})ll(?=$|ed|ing|er|ous|ment|ful|or)", "l"),
    (r"(?<=\w{3})ogue$", "og"),
    (r"^(en|in)(?=quir|clos)", "in"),
    (r"(?<=dg)e(?=ment)|(?<=ward)s$|(?<=gram)me$|[- ]", ""),
    ("^grey", "gray"),
    ("^scept", "skept"),
    ("^practise$", "practice"),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Offer:
    """A lemma's candidates, best first, and the listed words left out for having no level."""

    candidates: tuple[Candidate, ...]
    without_level: tuple[str, ...]
    best_score: float | None  # a curator's thesaurus and the paper's rule use no scores


class Lexicon:
    """WordNet and Moby merged, or the curator's own thesaurus, with CEFR levels.

    >>> [c.word for c in Lexicon().candidates("big", Pos.ADJECTIVE, most=1)]
    ['large']
    """

    def __init__(self, settings: CandidateSettings | None = None, folder: Path = Path()) -> None:
        self.settings = settings or CandidateSettings()
        self._levels = load_levels(self.settings.levels, folder)
        self._path = folder / self.settings.thesaurus if self.settings.thesaurus else None
        self._own = read_thesaurus(self._path) if self._path else None
        self._offers: dict[tuple[str, Pos], Offer] = {}

    @cached_property
    def origins(self) -> tuple[Origin, ...]:
        if self._path:
            return (own_file("thesaurus", self._path), *self._levels.origins)
        fitted = Origin("thesaurus", "candidate scorer", checksum(scorer.WEIGHTS), "MIT", "cefrlp")
        merged = (Origin.of("thesaurus", "wordnet"), Origin.of("thesaurus", "moby"), fitted)
        return (*merged, *self._levels.origins)

    def level(self, word: str, pos: Pos) -> Level | None:
        return self._levels.level(word, pos)

    def knows(self, lemma: str, pos: Pos) -> bool:
        """Whether the thesaurus has this lemma as this part of speech."""
        return lemma in wordnet.lemma_names(pos) if self._own is None else (lemma, pos) in self._own

    def lemma(self, word: str, pos: Pos) -> str:
        """The word itself if the thesaurus has it, else a lemma that it is a form of."""
        word = " ".join(word.lower().split())
        return next((w for w in (word, *lemmas_of(word, pos)) if self.knows(w, pos)), word)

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
            self._offers[key] = self._offer(*key)
        return self._offers[key]

    def scores(self, lemma: str, pos: Pos, words: Sequence[str]) -> list[float]:
        """Each word's chance of being accepted. Fitted on Swords dev, so no ranker may use it."""
        rows = evidence.evidence(lemma.lower(), pos, [word.lower() for word in words])
        return list(scorer.load_scorer().chances(rows).tolist())

    def _offer(self, lemma: str, pos: Pos) -> Offer:
        scores: dict[str, float] = {}
        if self._own is not None:
            words = self._own.get((lemma, pos), [])
            listed = dict.fromkeys(words, "own")
        elif self.knows(lemma, pos):
            listed = evidence.listed(lemma, pos)
            scores = self._ranked(lemma, pos, listed)
            words = list(scores)
        else:
            words, listed = [], {}
        grade = self._levels.grade if self._own is None else self._levels.grade_own
        grades = {word: found for word in words if (found := grade(word, pos))}
        kept = _distinct(lemma, list(grades))
        return Offer(
            candidates=tuple(
                Candidate(
                    word=word,
                    level=grades[word].level,
                    level_source=grades[word].source,
                    origin=listed.get(word, "near"),
                    chance=scores.get(word),
                )
                for word in kept
            ),
            without_level=tuple(word for word in listed if not grade(word, pos)),
            best_score=scores.get(kept[0]) if kept and self.settings.rule == "best" else None,
        )

    def _ranked(self, lemma: str, pos: Pos, listed: dict[str, str]) -> dict[str, float]:
        best = self.settings.rule == "best"
        pool = evidence.pool(lemma, pos) if best else listed
        words = sorted(w for w in pool if self.level(w, pos) and wordnet.entry(w, pos).senses)
        scores = dict(zip(words, self.scores(lemma, pos, words), strict=True))
        words = [word for word in words if not best or scores[word] >= self.settings.floor]
        words.sort(key=lambda word: -scores[word])
        return {word: scores[word] for word in words if not is_offensive(word, pos, lemma)}


def _distinct(lemma: str, words: list[str]) -> list[str]:
    """The words that are not the lemma, a form of it, or a better word spelled another way."""
    forms = {form for pos in Pos for form in (*all_forms(lemma, pos), *lemmas_of(lemma, pos))}
    taken = set(map(_folded, forms))
    kept = []
    for word in words:
        if (folded := _folded(word)) not in taken:
            taken.add(folded)
            kept.append(word)
    return kept


def _folded(word: str) -> str:
    for pattern, plain in _SPELLINGS:
        word = re.sub(pattern, plain, word)
    return word
