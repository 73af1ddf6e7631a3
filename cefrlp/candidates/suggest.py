"""Substitutes for a word or phrase of a sentence, ranked in context, with levels."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from cefrlp.candidates.brought import MASKED, BroughtCandidates
from cefrlp.candidates.generator import CandidateGenerator
from cefrlp.candidates.lexicon import Lexicon
from cefrlp.candidates.senses import CandidateInSense, level_here
from cefrlp.english.senses import SenseChances, sense_with_key
from cefrlp.english.tagging import target_in
from cefrlp.errors import CefrlpError, InputError
from cefrlp.language import language as language_of
from cefrlp.language import standard_code, substitute
from cefrlp.protocols import Evidence, Oracle, Ranker
from cefrlp.records import Candidate, Level, LevelSource, Pos, SenseSource, Target
from cefrlp.settings.targets import CandidateSettings, GeneratorName

IN_CONTEXT: GeneratorName = "encoder"
THESAURUS: GeneratorName = "thesaurus"
_FLOOR = 0.005  # the lowest chance that is worth showing, unless nothing has more

# The UI calls from several threads, and neither the tagger nor the encoders can be shared.
one_at_a_time = threading.RLock()


@dataclass(frozen=True, slots=True, kw_only=True)
class Substitute:
    """`word` is `lemma` in the form that the sentence needs, and `sentence` has it in place.

    `chance` is how likely people are to accept it. `score` is the same, or a named ranker's score.
    `level` is the lemma's, and `sense_level` an estimate for the `sense` that it has here.
    """

    word: str
    lemma: str
    level: Level | None
    score: float
    sentence: str
    level_source: LevelSource | None = None
    chance: float | None = None
    sense: str | None = None
    sense_level: Level | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Suggestions:
    """Substitutes for `sentence[start:end]`, best first, inflected to the Penn tag `tag`.

    `note` says why there are none, or why the context was not used; otherwise it is empty.
    `sense` is the word's WordNet 3.0 sense key here, and `sense_level` an estimate of its level.
    """

    sentence: str
    word: str
    start: int
    end: int
    lemma: str
    pos: Pos
    level: Level | None
    ranker: str
    note: str
    substitutes: tuple[Substitute, ...]
    tag: str = ""
    level_source: LevelSource | None = None
    sense: str | None = None
    sense_level: Level | None = None
    sense_confidence: float | None = None
    sense_source: SenseSource | None = None
    definition: str = ""


def suggest(
    sentence: str,
    word: str,
    *,
    max_level: Level | str | None = None,
    min_level: Level | str | None = None,
    top: int = 10,
    occurrence: int = 1,
    pos: Pos | str | None = None,
    ranker: str | None = None,
    levels: str | Path | None = None,
    device: str | None = None,
    language: str = "en",
) -> Suggestions:
    """The `top` substitutes for a word or phrase, from `min_level` to `max_level` if given.

    A substitute must be at or under `max_level` in the sense that it has here, too.
    `ranker` is any of `cefrlp bench`, or "thesaurus" for an order that ignores the context. The
    default is "encoder", and the thesaurus, with a note, where that cannot be loaded. `pos`
    overrules the tagger. `levels` is as the setting `candidates.levels`. In another `language`, a
    masked model proposes the words, and they have no levels.

    >>> suggest("They purchased a house.", "purchased", max_level="A2").substitutes[0].word
    'bought'
    """
    if pos is not None and pos not in list(Pos):
        raise CefrlpError(f"{pos!r} is not among the parts of speech: {', '.join(Pos)}.")
    if not (own := language_of(standard_code(language))).is_english:
        if max_level or min_level or ranker or levels:
            own.require_english("A choice of levels or of the ranker")
        return _unsupported(own.target_in(sentence, word, occurrence), top, device)
    own.refuse_foreign([sentence], "The sentence", only="suggest without --language")
    suggester = Suggester(ranker=ranker, levels=levels, device=device)
    with one_at_a_time:
        target = target_in(sentence, word, occurrence, pos=Pos(pos) if pos else None)
        target = target if pos else suggester.best_reading(target)
        return suggester.suggest([target], max_level=max_level, min_level=min_level, top=top)[0]


def _unsupported(target: Target, top: int, device: str | None) -> Suggestions:
    source = BroughtCandidates(CandidateSettings(), Path(), language=target.language, device=device)
    [scores] = source.proposals([target])
    offered = replace(target, candidates=tuple(Candidate(word=word) for word in scores))
    return _suggestions(offered, list(scores.values()), top, MASKED, "")


class Suggester:
    """`suggest` for many targets at once, which is several times as fast as one by one."""

    def __init__(
        self,
        *,
        ranker: str | None = None,
        levels: str | Path | None = None,
        device: str | None = None,
    ) -> None:
        self._ranker, self._device = ranker, device
        self._levels = str(levels or CandidateSettings().levels)

    @property
    def ranker(self) -> str:
        """The name of the one that is used."""
        return self._chosen[0]

    @property
    def note(self) -> str:
        """Why that is a second best, if it is."""
        return self._chosen[1]

    @property
    def lexicon(self) -> Lexicon:
        return self._generator(THESAURUS).lexicon

    def best_reading(self, target: Target) -> Target:
        return self._generator(THESAURUS).best_reading(target)

    def senses(self, targets: Sequence[Target]) -> list[SenseChances]:
        """How likely each sense of each target is. A sentence is read once for all its words."""
        with one_at_a_time:
            return self._reading_generator.senses.chances(targets) if targets else []

    def evidence(self, targets: Sequence[Target], most: int) -> list[tuple[Target, Evidence]]:
        """The generator's, on the targets' own candidates. A named ranker keeps the `most` best."""
        with one_at_a_time:
            if targets and self.ranker not in (IN_CONTEXT, THESAURUS):
                pairs = zip(targets, self._scores(self.ranker, targets), strict=True)
                targets = [replace(t, candidates=_best(t, scores)[:most]) for t, scores in pairs]
            return self._reading_generator.evidence(targets) if targets else []

    def read(self, table: Path) -> list[Target]:
        """A target for each row of `sentence` and `word`, with `pos` and `occurrence` if given."""
        from cefrlp.candidates import target_rows as columns
        from cefrlp.candidates.target_rows import read_target, refuse_foreign
        from cefrlp.files.tables import account, read_table

        read = read_table(
            table,
            columns.COLUMNS,
            optional=columns.OPTIONAL,
            lists=columns.LISTS,
            aliases=columns.ALIASES,
            headerless=True,
        )
        refuse_foreign(rows := list(read), only="suggest --file")
        found = [(row, read_target(row, unstated_occurrence=1)) for row in rows]
        account(read, targets=len(found))
        if not found:
            raise InputError(table, "it has no row; give a sentence and a word on each.")
        return [target if row["pos"] else self.best_reading(target) for row, target in found]

    def suggest(
        self,
        targets: Sequence[Target],
        *,
        max_level: Level | str | None = None,
        min_level: Level | str | None = None,
        top: int = 10,
    ) -> list[Suggestions]:
        lowest, highest = level_named(min_level or Level.A1), level_named(max_level or Level.C2)
        if lowest > highest:
            raise CefrlpError(f"The lowest level, {lowest}, is above the highest, {highest}.")
        if top < 1:
            raise CefrlpError(f"top is {top}; ask for at least 1 substitute.")

        def wanted(_: Target, candidate: Candidate) -> bool:
            return candidate.level is not None and lowest <= candidate.level <= highest

        with one_at_a_time:
            name, generator = self.ranker, self._reading_generator
            bare = [replace(target, candidates=()) for target in targets]
            ranked = generator.ranked(bare, wanted=wanted, depth=top, in_senses=True)
            narrowed = bool(min_level or max_level)
            ranked = [_likely(_under(t, highest), at_least_one=not narrowed) for t in ranked]
            found = []
            for target, scores in zip(ranked, self._scores(name, ranked), strict=True):
                why = "" if target.candidates else self._why_none(target, lowest, highest)
                found.append(_suggestions(target, scores, top, name, why or self.note))
            return found

    def _generator(self, name: GeneratorName) -> CandidateGenerator:
        own = Path(self._levels.removesuffix("+estimates"))
        edition = (own.resolve(), own.read_bytes()) if own.is_file() else None
        return _generator(name, self._levels, self._device, edition)

    @property
    def _reading_generator(self) -> CandidateGenerator:
        return self._generator(IN_CONTEXT if self.ranker == IN_CONTEXT else THESAURUS)

    @cached_property
    def _chosen(self) -> tuple[str, str]:
        if self._ranker not in (None, IN_CONTEXT):
            return str(self._ranker), ""
        generator = self._generator(IN_CONTEXT)
        try:
            generator.model  # noqa: B018
        except CefrlpError as error:
            if self._ranker or self._device:
                raise
            note = "Substitutes are in the thesaurus's order, as the encoder could not be loaded."
            return THESAURUS, f"{note} {error}"
        return IN_CONTEXT, ""

    def _scores(self, name: str, targets: Sequence[Target]) -> list[list[float]]:
        if name in (IN_CONTEXT, THESAURUS):
            return [[candidate.chance or 0 for candidate in t.candidates] for t in targets]
        from cefrlp.scoring.running import run

        scores = iter(
            run(_ranker(name, self._device), [t for t in targets if t.candidates], name=name)
        )
        return [next(scores) if target.candidates else [] for target in targets]

    def _why_none(self, target: Target, lowest: Level, highest: Level) -> str:
        [offered] = self._generator(THESAURUS).ranked([target])
        levels = [c.level for c in _likely(offered, at_least_one=True).candidates if c.level]
        if not levels:
            return f"The thesaurus has nothing for the {target.pos.name.lower()} {target.lemma!r}."
        if min(levels) > highest:
            return f"No substitute is at or under {highest}; the easiest is at {min(levels)}."
        if max(levels) < lowest:
            return f"No substitute is at or above {lowest}; the hardest is at {max(levels)}."
        return f"No substitute from {lowest} to {highest} is likely to fit this sentence."


def level_named(name: str) -> Level:
    if name.upper() not in list(Level):
        raise CefrlpError(f"{name!r} is not among the levels: {', '.join(Level)}.")
    return Level(name.upper())


def _best(target: Target, scores: Sequence[float]) -> tuple[Candidate, ...]:
    pairs = sorted(zip(scores, target.candidates, strict=True), key=lambda pair: -pair[0])
    return tuple(candidate for _, candidate in pairs)


def _under(target: Target, highest: Level) -> Target:
    kept = (c for c in target.candidates if (level_here(c) or highest) <= highest)
    return replace(target, candidates=tuple(kept))


def _likely(target: Target, *, at_least_one: bool) -> Target:
    likely = tuple(c for c in target.candidates if (c.chance or 0) >= _FLOOR)
    return replace(target, candidates=likely or target.candidates[: int(at_least_one)])


def _suggestions(
    target: Target, scores: Sequence[float], top: int, ranker: str, note: str
) -> Suggestions:
    pairs = sorted(zip(scores, target.candidates, strict=True), key=lambda pair: -pair[0])
    substitutes = []
    # A ranker scores -inf for a word that it does not know.
    for score, candidate in (pair for pair in pairs[:top] if pair[0] > float("-inf")):
        placed = substitute(target, candidate.word)
        substitutes.append(
            Substitute(
                word=placed.word,
                lemma=candidate.word,
                level=candidate.level,
                level_source=candidate.level_source,
                sense=candidate.sense if isinstance(candidate, CandidateInSense) else None,
                sense_level=level_here(candidate),
                score=score,
                chance=candidate.chance,
                sentence=placed.text,
            )
        )
    return Suggestions(
        sentence=target.text,
        word=target.word,
        start=target.start,
        end=target.end,
        lemma=target.lemma,
        pos=target.pos,
        tag=target.tag,
        level=target.level,
        level_source=target.level_source,
        sense=target.sense,
        sense_level=target.sense_level,
        sense_confidence=target.sense_confidence,
        sense_source=target.sense_source,
        definition=sense.definition if (sense := sense_with_key(target.sense)) else "",
        ranker=ranker,
        note=note,
        substitutes=tuple(substitutes),
    )


@lru_cache(maxsize=8)
def _generator(
    name: GeneratorName, levels: str, device: str | None, _edition: object
) -> CandidateGenerator:
    """`_edition` tells a list of levels from the same path's earlier contents."""
    return CandidateGenerator(CandidateSettings(generator=name, levels=levels), device=device)


@lru_cache(maxsize=2)
def _ranker(name: str, device: str | None) -> Ranker:
    from cefrlp.scoring.lookup import find_ranker

    found = find_ranker(name, device=device)
    if isinstance(found, Oracle):
        raise CefrlpError(f"{name} needs annotators' weights to choose, so it cannot suggest.")
    return found
