"""Picks targets from a project's sentences, gives them candidates, and packs annotation sets."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import ValidationError

from cefrlp import plugins
from cefrlp.errors import CefrlpError
from cefrlp.garbage_collection import garbage_collection_paused
from cefrlp.lexicon.entries import Origin
from cefrlp.lexicon.lexicon import Lexicon
from cefrlp.progress import track
from cefrlp.project import Project
from cefrlp.protocols import Difficulty
from cefrlp.records import Level, Pos, Target, UsedResource
from cefrlp.selection.quotas import apportion, fill
from cefrlp.selection.supply import Supply
from cefrlp.settings import describe
from cefrlp.settings.targets import SelectionSettings
from cefrlp.store.history import log, record_resource
from cefrlp.store.sentences import read_sentences
from cefrlp.store.sets import pack_drafts
from cefrlp.store.targets import add_targets, read_targets

# To prefer complex words, this many times the targets are drawn, and the hardest are kept.
_OVERDRAW = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class SelectReport:
    """What one selection added. `sets` counts the drafts now packed, earlier ones included.

    `skipped` counts the occurrences that were tried and passed over, and `without_level` the
    distinct words that were met, as targets or candidates, and left out for having no level.
    """

    requested: int
    targets: int
    candidates: int
    sets: int
    judgments: int
    hours: float
    lemmas: int
    levels: dict[Level, int]
    pos: dict[Pos, int]
    books: dict[str, int]
    skipped: dict[str, int]
    without_level: int


@garbage_collection_paused()
def select(
    project: Project,
    *,
    targets: int,
    seed: int = 0,
    levels: Mapping[Level, float] | None = None,
    pos: Mapping[Pos, float] | None = None,
    prefer: Literal["complex"] | None = None,
) -> SelectReport:
    """Add up to `targets` targets. `levels` and `pos` are shares that replace the settings'."""
    if targets < 1:
        raise CefrlpError(f"targets is {targets}; it must be 1 or more.")
    if prefer not in (None, "complex"):
        raise CefrlpError(f"prefer is {prefer!r}; the only choice is 'complex'.")
    quotas = _quotas(project.settings.selection, levels, pos)
    with project.reading() as db:
        sentences, earlier = read_sentences(db), read_targets(db, withdrawn=True)
    if not sentences:
        raise CefrlpError("The project has no sentences. Add some: cefrlp extract SOURCE")
    lexicon = Lexicon(project.settings.candidates, project.folder)
    difficulty: Difficulty | None = plugins.load("difficulty", "default")() if prefer else None
    drawn = targets * _OVERDRAW if difficulty else targets
    while True:
        supply = Supply(sentences, earlier, lexicon, most=quotas.sentences_per_lemma, seed=seed)
        picks = fill(drawn, quotas.levels, quotas.pos, supply.take)
        chosen = list(track(picks, "Selecting", total=drawn))
        if not chosen:
            why = ", ".join(f"{reason} ({n:,})" for reason, n in supply.skipped.most_common())
            raise CefrlpError(
                f"No word is left that could be a target. Passed over: {why or 'none'}. "
                "Extract more sentences, or widen the quotas or the candidates' settings."
            )
        if difficulty:
            chosen = _hardest(chosen, targets, quotas.pos, difficulty)
        with project.writing() as db:
            now = read_targets(db, withdrawn=True)
            if len(now) == len(earlier):
                add_targets(db, chosen)
                drafts = pack_drafts(db, project.settings.annotation.set_size)
                for origin in (Origin.of("tagger", "spacy"), *lexicon.origins):
                    record_resource(db, UsedResource(**origin._asdict()))
                details = quotas.model_dump(mode="json")
                log(db, "select", targets=len(chosen), seed=seed, prefer=prefer, **details)
                return _report(project, targets, chosen, len(drafts), supply)
        earlier = now  # another command added targets meanwhile, so choose around them


def _quotas(
    settings: SelectionSettings,
    levels: Mapping[Level, float] | None,
    pos: Mapping[Pos, float] | None,
) -> SelectionSettings:
    given = {"levels": levels or settings.levels, "pos": pos or settings.pos}
    try:
        return SelectionSettings.model_validate(settings.model_dump() | given)
    except ValidationError as error:
        raise CefrlpError(describe(error)) from None


def _hardest(
    drawn: Sequence[Target], count: int, shares: Mapping[Pos, float], difficulty: Difficulty
) -> list[Target]:
    """The hardest of each part of speech, in the order drawn. The level quotas give way."""
    chances, room = difficulty.probabilities(drawn), apportion(count, shares)
    within, beyond = list[int](), list[int]()
    for n in sorted(range(len(drawn)), key=lambda n: -chances[n]):
        room[drawn[n].pos] -= 1
        (within if room[drawn[n].pos] >= 0 else beyond).append(n)
    return [drawn[n] for n in sorted((within + beyond)[:count])]


def _report(
    project: Project, requested: int, chosen: Sequence[Target], sets: int, supply: Supply
) -> SelectReport:
    annotation = project.settings.annotation
    candidates = sum(len(target.candidates) for target in chosen)
    judgments = candidates * annotation.annotators
    return SelectReport(
        requested=requested,
        targets=len(chosen),
        candidates=candidates,
        sets=sets,
        judgments=judgments,
        hours=judgments * annotation.seconds_per_judgment / 3600,
        lemmas=len({target.lemma for target in chosen}),
        levels={level: sum(t.level is level for t in chosen) for level in Level},
        pos={pos: sum(t.pos is pos for t in chosen) for pos in Pos},
        books=dict(Counter(t.source.book for t in chosen if t.source).most_common()),
        skipped=dict(supply.skipped.most_common()),
        without_level=len(supply.without_level),
    )
