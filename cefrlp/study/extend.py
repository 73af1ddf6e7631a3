"""`extend`: more candidates or more annotators for open sets, such as an imported release's.

Labels that are there stay as they are, and so do the weights of the candidates that have them,
until more annotators have judged them too.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from cefrlp.annotation.items import Items
from cefrlp.errors import CefrlpError, InputError
from cefrlp.files.tables import account, read_table
from cefrlp.levels.grader import Levels, study_levels
from cefrlp.pay.planner import estimate_sets
from cefrlp.plurals import counted
from cefrlp.project import Project
from cefrlp.records import Level, Target
from cefrlp.settings import Settings
from cefrlp.settings.annotation import AnnotationSettings
from cefrlp.store.drafts import add_candidates
from cefrlp.store.history import log, record_resource
from cefrlp.store.needs import count_extra_places
from cefrlp.store.places import count_places
from cefrlp.store.releases import add_pool
from cefrlp.store.sets import add_anchors, add_sets, change_set, open_sets, pack, set_ids_in_use
from cefrlp.store.targets import change_candidate, read_targets
from cefrlp.study.corrections import correct_level
from cefrlp.study.own_candidates import CandidateList
from cefrlp.study.pool import Additions, Pool, choose_anchors, pool

_Corrections = dict[tuple[int, str], Level]


@dataclass(frozen=True, slots=True, kw_only=True)
class Extension:
    """`sets` are the new ones, of the added `candidates` and the `anchors` asked beside them.

    They take `judgments`, which `cost` that much on the project's platform. `places` were added to
    the old sets. `answers` counts the pooled systems' first answers by what became of them.
    """

    targets: int
    candidates: int
    sets: list[int]
    places: int
    kept_anew: int  # sets that now keep another number of annotators
    regraded: int
    anchors: int
    judgments: int
    cost: float
    currency: str
    answers: dict[str, int] = field(default_factory=dict)
    dry_run: bool = False

    def told(self) -> list[str]:
        """In sentences, for the command and the page."""
        add, answers = "Would add" if self.dry_run else "Added", self.answers.items()
        said = {
            f"First answers: {', '.join(f'{count:,} {what}' for what, count in answers)}.": answers,
            f"{add} {counted(self.candidates, 'candidate')} to {counted(self.targets, 'target')}. "
            f"New annotation sets: {len(self.sets):,}.": self.candidates
            or not (self.places or self.kept_anew),
            f"They are asked beside {counted(self.anchors, 'judged candidate')}.": self.anchors,
            f"That takes {counted(self.judgments, 'judgment')}, for about "
            f"{self.cost:,.2f} {self.currency}.": self.sets,
            f"Levels corrected: {self.regraded:,}.": self.regraded,
            f"{add} {counted(self.places, 'place')}.": self.places,
            f"Sets that keep another number of annotators: {self.kept_anew:,}.": self.kept_anew,
        }
        return [sentence for sentence, applies in said.items() if applies]


def extend(
    project: Project,
    table: str | Path | None = None,
    *,
    substitutes: Any = (),
    generators: Any = (),
    top: int = 10,
    anchors: int = 2,
    annotators: int | None = None,
    keep: int | None = None,
    dry_run: bool = False,
    device: str | None = None,
) -> Extension:
    """Add candidates to open sets' targets, to be asked in sets of their own.

    A `table` has the columns `target`, `candidate` and, if wished, `level`, which also corrects a
    candidate that is there. `substitutes` and `generators` are files and systems as `bench` takes
    them. Their `top` answers are pooled, and asked beside a few `anchors` that are judged already.

    `annotators` raises every open set to that many places. It then keeps all the new ones, unless
    `keep` says how many are left after the drop. A `dry_run` only counts.
    """
    if not (table or substitutes or generators) and annotators is None and keep is None:
        raise CefrlpError("Give a table of candidates, --substitutes, --generator or --annotators.")
    if annotators is not None and not 2 <= annotators <= 50:
        raise CefrlpError(f"annotators is {annotators}; it must be from 2 to 50.")
    if keep is not None and not 2 <= keep <= (annotators or 50):
        raise CefrlpError(f"keep is {keep}; it must be from 2 to the number of annotators.")
    settings, additions, corrections, pooled = project.settings, Additions(), _Corrections(), Pool()
    if table or substitutes or generators:
        levels = study_levels(settings, project.folder)
        if table:
            corrections = _read(project, Path(table), levels, additions)
        if substitutes or generators:
            pooled = pool(project, substitutes, generators, top, levels, additions, device)
    with project.writing() as db:
        made = _store(db, settings, additions, corrections, pooled, anchors, annotators, keep)
        if made.candidates:
            for origin in levels.origins:
                record_resource(db, origin)
        if dry_run:
            db.rollback()
    return replace(made, dry_run=dry_run)


def _read(project: Project, path: Path, levels: Levels, additions: Additions) -> _Corrections:
    """Put the table's new candidates among the `additions`, and return the levels it corrects."""
    table = read_table(
        path,
        ("target", "candidate"),
        optional=["level"],
        lists=["candidate"],
        aliases={"candidates": "candidate", "candidate_level": "level"},
        language=project.settings.language,
    )
    rows, rules = list(table), project.settings.annotation
    if not rows:
        raise InputError(path, "there is no row under the header.")
    with project.reading() as db:
        ids = list(map(Items(db).target, rows))
        opened = {str(s.set_id) for s in count_places(db, rules) if s.opened}
        targets = {int(t.id): t for t in read_targets(db, ids=ids)}
    lists = {id: CandidateList(t) for id, t in targets.items() if t.set in opened}
    for id, row in zip(ids, rows, strict=True):
        if id not in lists:
            state = "in a draft; add to it with cefrlp vet" if id in targets else "withdrawn"
            raise row.error(f"target {id} is {state}.")
        if not row.words("candidate"):
            raise row.error(
                f"candidate is empty. For the target's own level: cefrlp override {id} --level B1"
            )
        lists[id].read(table, row, "candidate", "level")
        if len(lists[id].added) > rules.set_size:
            raise row.error(f"target {id} gets more candidates than a set holds, {rules.set_size}.")
    account(table, used=len(rows))
    for own in lists.values():
        for candidate in levels.graded(
            replace(own.target, candidates=(*own.added.values(),))
        ).candidates:
            additions.put(own.target, candidate)
    return {(id, word): level for id, own in lists.items() for word, level in own.levels.items()}


def _store(
    db: Connection,
    settings: Settings,
    additions: Additions,
    corrections: _Corrections,
    pooled: Pool,
    anchors: int,
    annotators: int | None,
    keep: int | None,
) -> Extension:
    """All is checked against the project as it is now, which another `extend` may have changed."""
    stored = read_targets(db, ids={*additions.target_ids, *(id for id, _ in corrections)})
    by_id = {int(target.id): target for target in stored}
    regraded = [
        correct_level(db, by_id[id], word, level)
        for (id, word), level in corrections.items()
        if id in by_id
    ]
    new = [t for t in map(additions.lacking, stored) if t.candidates]
    known = choose_anchors(db, [t for t in new if t.id in pooled.targets], anchors)
    sizes = _add_in_new_sets(db, settings.annotation, new, known)
    places, kept_anew = _change_places(db, settings.annotation, annotators, keep)
    for system in pooled.systems:
        add_pool(db, system, sorted({*sizes, *pooled.sets}))
    count = sum(len(target.candidates) for target in new)
    if sizes or places or kept_anew:
        said = {"annotators": annotators, "keep": keep, "pooled": [s.name for s in pooled.systems]}
        log(db, "extend", candidates=count, sets=list(sizes), **said)
    counts = [s.places for s in count_places(db, settings.annotation) if s.set_id in sizes]
    rules = settings.annotation.model_copy(update={"annotators": max(counts)} if counts else {})
    estimate = estimate_sets(
        db, settings.model_copy(update={"annotation": rules}), [*sizes.values()]
    )
    return Extension(
        targets=len(new),
        candidates=count,
        sets=list(sizes),
        places=places,
        kept_anew=kept_anew,
        regraded=sum(regraded),
        anchors=sum(sizes.values()) - count,
        judgments=estimate.judgments,
        cost=estimate.total,
        currency=settings.hits.currency,
        answers=dict(pooled.answers),
    )


def _add_in_new_sets(
    db: Connection,
    settings: AnnotationSettings,
    new: Sequence[Target],
    anchors: Mapping[str, Sequence[int]],
) -> dict[int, int]:
    """Each new set's size. It keeps as many annotators as its targets' own, so weights compare."""
    keeps = {str(s.set_id): s.keep for s in count_places(db, settings)}
    by_keep: dict[int, list[tuple[Target, Sequence[int]]]] = defaultdict(list)
    made = {}
    for target in new:
        by_keep[keeps[str(target.set)]] += _parts(
            target, anchors.get(target.id, ()), settings.set_size
        )
    for keep, parts in by_keep.items():
        sizes = [len(target.candidates) + len(known) for target, known in parts]
        packed = pack(sizes, settings.set_size, [target.group for target, _ in parts])
        ids = range(first := max(set_ids_in_use(db)) + 1, first + len(packed))
        design = {"keep": keep, "annotators": max(keep, settings.annotators)}
        add_sets(db, ids)
        open_sets(db, settings.model_copy(update=design), ids)
        for id, own in zip(ids, packed, strict=True):
            add_candidates(db, (_judged_in(id, parts[n][0]) for n in own))
            add_anchors(db, id, {anchor for n in own for anchor in parts[n][1]})
            made[id] = sum(sizes[n] for n in own)
    return made


def _parts(
    target: Target, anchors: Sequence[int], most: int
) -> Iterator[tuple[Target, Sequence[int]]]:
    """A list that no set can hold is asked in parts, each beside the anchors."""
    room = most - len(anchors := anchors[: most - 1])
    for start in range(0, len(target.candidates), room):
        yield replace(target, candidates=target.candidates[start : start + room]), anchors


def _judged_in(set_id: int, target: Target) -> Target:
    return replace(target, candidates=tuple(replace(c, set=str(set_id)) for c in target.candidates))


def _change_places(
    db: Connection, settings: AnnotationSettings, annotators: int | None, keep: int | None
) -> tuple[int, int]:
    """The places that were added, and the sets that keep another number than before."""
    if annotators is None and keep is None:
        return 0, 0
    if not (opened := [s for s in count_places(db, settings) if s.opened]):
        raise CefrlpError("No set is open. For drafts, set annotation.annotators in cefrlp.toml.")
    added, scales = 0, {}
    for s in opened:
        more = max(0, (annotators or 0) - (places := s.places - s.extra))
        if (wanted := keep or s.keep + more) > places + more:
            raise CefrlpError(
                f"Set {s.set_id} has {places} annotators; to keep {keep}, add --annotators."
            )
        change_set(db, s.set_id, places=places + more, keep=wanted)
        added += more
        if wanted != s.keep:
            scales[s.set_id] = wanted / s.keep
    count_extra_places(db, [s.set_id for s in opened])
    _rescale_overrides(db, scales)
    return added, len(scales)


def _rescale_overrides(db: Connection, scales: Mapping[int, float]) -> None:
    """An override keeps its share of the highest weight."""
    for t in read_targets(db, sets=scales, withdrawn=True):
        for c in (c for c in t.candidates if c.override):
            weight = int((c.override or 0) * scales.get(int(c.set or str(t.set)), 1) + 0.5)
            if weight != c.override:
                change_candidate(db, id := int(t.id), c.word, override=weight)
                log(db, "override", target=id, candidate=c.word, weight=weight, reason="new scale")
