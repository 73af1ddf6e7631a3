"""Substitutes for a word of a sentence: from the thesaurus, ranked in context, with levels."""

from __future__ import annotations

import threading
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from cefrlp.errors import CefrlpError
from cefrlp.lexicon.inflection import substitute
from cefrlp.lexicon.lexicon import Lexicon
from cefrlp.protocols import Oracle, Ranker
from cefrlp.records import Level, Pos, Target
from cefrlp.scoring.lookup import find_ranker
from cefrlp.scoring.running import run
from cefrlp.selection.tagging import target_in

IN_CONTEXT = "encoder"
THESAURUS = "thesaurus"
_RANKED = 40  # of the thesaurus's best, unless more are asked for

# The UI calls from several threads, and nltk's WordNet reader shares its open files.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True, slots=True, kw_only=True)
class Substitute:
    """`word` is `lemma` in the form that the sentence needs, and `sentence` has it in place."""

    word: str
    lemma: str
    level: Level | None
    score: float
    sentence: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Suggestions:
    """Substitutes for `sentence[start:end]`, best first.

    `note` says why there are none, or why the context was not used; otherwise it is empty.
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


def suggest(
    sentence: str,
    word: str,
    *,
    max_level: Level | str | None = None,
    top: int = 10,
    occurrence: int = 1,
    pos: Pos | str | None = None,
    ranker: str | None = None,
) -> Suggestions:
    """The `top` substitutes for a word, at or under `max_level` if that is given.

    `ranker` is any of `cefrlp bench`, or "thesaurus" for an order that ignores the context. The
    default is "encoder", and the thesaurus, with a note, where that cannot be loaded. `pos`
    overrules the tagger.

    >>> suggest("They purchased a house.", "purchased", max_level="A2").substitutes[0].word
    'bought'
    """
    if top < 1:
        raise CefrlpError(f"top is {top}; ask for at least 1 substitute.")
    if max_level is not None and max_level.upper() not in list(Level):
        raise CefrlpError(f"{max_level!r} is not among the levels: {', '.join(Level)}.")
    if pos is not None and pos not in list(Pos):
        raise CefrlpError(f"{pos!r} is not among the parts of speech: {', '.join(Pos)}.")
    with _one_at_a_time:
        target = target_in(sentence, word, occurrence, pos=Pos(pos) if pos else None)
        target, note = _with_candidates(target, max_level and max_level.upper(), max(top, _RANKED))
        if ranker is None:
            ranker, note = _default_ranker() if target.candidates else (THESAURUS, note)
        return Suggestions(
            sentence=target.text,
            word=target.word,
            start=target.start,
            end=target.end,
            lemma=target.lemma,
            pos=target.pos,
            level=target.level,
            ranker=ranker,
            note=note,
            substitutes=_ranked(target, ranker)[:top],
        )


def _with_candidates(target: Target, max_level: str | None, most: int) -> tuple[Target, str]:
    """The target with its level and candidates, and the reason if it has none."""
    offered = _lexicon().offer(target.lemma, target.pos).candidates
    easy = [c for c in offered if not max_level or (c.level and c.level <= max_level)]
    note = ""
    if not offered:
        note = f"The thesaurus has nothing for the {target.pos.name.lower()} {target.lemma!r}."
    elif not easy:
        lowest = min(c.level for c in offered if c.level)
        note = f"No substitute is at or under {max_level}; the easiest is at {lowest}."
    level = _lexicon().level(target.lemma, target.pos)
    return replace(target, level=level, candidates=tuple(easy[:most])), note


def _default_ranker() -> tuple[str, str]:
    try:
        _ranker(IN_CONTEXT)
    except CefrlpError as error:
        return THESAURUS, f"These are in the thesaurus's order, whatever the context. {error}"
    return IN_CONTEXT, ""


def _ranked(target: Target, ranker: str) -> tuple[Substitute, ...]:
    if not target.candidates:
        return ()
    if ranker == THESAURUS:
        scores = _lexicon().scores(target.lemma, target.pos, [c.word for c in target.candidates])
    else:
        [scores] = run(_ranker(ranker), [target], name=ranker)
    found: dict[str, Substitute] = {}
    for score, candidate in sorted(
        zip(scores, target.candidates, strict=True), key=lambda pair: -pair[0]
    ):
        placed = substitute(target, candidate.word)
        # Two lemmas can share a form, and a ranker scores -inf for a word that it does not know.
        if placed.word not in (target.word, *found) and score > float("-inf"):
            found[placed.word] = Substitute(
                word=placed.word,
                lemma=candidate.word,
                level=candidate.level,
                score=score,
                sentence=placed.text,
            )
    return tuple(found.values())


@cache
def _lexicon() -> Lexicon:
    return Lexicon()


@lru_cache(maxsize=2)
def _ranker(name: str) -> Ranker:
    found = find_ranker(name)
    if isinstance(found, Oracle):
        raise CefrlpError(f"{name} needs annotators' weights to choose, so it cannot suggest.")
    return found
