"""Consolidation (section 4.2 of the paper): drop, kappa and weights, for each complete set.

Nothing here is stored. It is worked out from the judgments each time, so it is never stale.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from sqlalchemy import Connection, select

from cefrlp.consolidation.agreement import (
    Labels,
    fleiss_kappa,
    kept_annotators,
    label_counts,
    mean_defined,
    ordinal_alpha,
)
from cefrlp.project import Project
from cefrlp.records import Candidate, Label, Target
from cefrlp.settings.annotation import AnnotationSettings
from cefrlp.store.annotators import read_annotators
from cefrlp.store.labels import SetLabels, read_labels
from cefrlp.store.places import count_places
from cefrlp.store.schema.content import sets
from cefrlp.store.targets import read_targets


@dataclass(frozen=True, slots=True, kw_only=True)
class ConsolidatedSet:
    judged: SetLabels
    kept: list[int]  # rows of `judged.labels`
    kappa_before: float | None
    kappa_after: float | None

    @property
    def kept_labels(self) -> Labels:
        return self.judged.labels[self.kept]

    @property
    def dropped(self) -> list[int]:
        """The ids of the annotators who were dropped."""
        return [id for row, id in enumerate(self.judged.annotators) if row not in self.kept]


@dataclass(frozen=True, slots=True, kw_only=True)
class Consolidation:
    """Kappas are means over the complete sets where they are defined; alphas pool those sets."""

    sets: int
    incomplete: int
    targets: int
    candidates: int
    kappa_before: float | None
    kappa_after: float | None
    undefined_before: int
    undefined_after: int
    alpha_before: float | None
    alpha_after: float | None
    weights: dict[int, int]  # how many candidates have each weight
    dropped: dict[str, list[str]]
    incomplete_sets: list[str]
    complete: list[ConsolidatedSet] = field(repr=False, compare=False)


def consolidate(project: Project) -> Consolidation:
    """Drop the least-agreeing annotators of each complete set, and measure agreement."""
    with project.reading() as db:
        return read_consolidation(db, project.settings.annotation)


def read_consolidation(db: Connection, settings: AnnotationSettings) -> Consolidation:
    judged = read_labels(db)
    keep = dict(db.execute(select(sets.c.id, sets.c.keep)).all())
    all_sets = count_places(db, settings)
    complete = [
        _consolidate_set(judged[s.set_id], keep[s.set_id] or settings.keep)
        for s in all_sets
        if s.complete
    ]
    incomplete = [str(s.set_id) for s in all_sets if not s.complete]
    names = {annotator.id: annotator.name for annotator in read_annotators(db)}
    none = np.zeros((0, len(Label)), dtype=np.int64)
    before = np.concatenate([none, *(label_counts(s.judged.labels) for s in complete)])
    after = np.concatenate([none, *(label_counts(s.kept_labels) for s in complete)])
    return Consolidation(
        sets=len(complete),
        incomplete=len(incomplete),
        targets=sum(len(set(s.judged.targets.tolist())) for s in complete),
        candidates=len(after),
        kappa_before=mean_defined(s.kappa_before for s in complete),
        kappa_after=mean_defined(s.kappa_after for s in complete),
        undefined_before=sum(s.kappa_before is None for s in complete),
        undefined_after=sum(s.kappa_after is None for s in complete),
        alpha_before=ordinal_alpha(before),
        alpha_after=ordinal_alpha(after),
        weights=dict(enumerate(np.bincount(after @ np.array(list(Label))).tolist())),
        dropped={
            str(s.judged.set_id): [names[id] for id in s.dropped] for s in complete if s.dropped
        },
        incomplete_sets=incomplete,
        complete=complete,
    )


def _consolidate_set(judged: SetLabels, keep: int) -> ConsolidatedSet:
    kept = kept_annotators(judged.labels, keep)
    return ConsolidatedSet(
        judged=judged,
        kept=kept,
        kappa_before=fleiss_kappa(judged.labels),
        kappa_after=fleiss_kappa(judged.labels[kept]),
    )


def weighted_targets(db: Connection, consolidation: Consolidation) -> list[Target]:
    """The targets of the complete sets, in order, with their kept labels and weights."""
    columns = {str(s.judged.set_id): _columns(s.kept_labels) for s in consolidation.complete}
    shared: dict[bytes, tuple[Label, ...]] = {}  # four annotators give only 81 different columns

    def weighted(candidate: Candidate, column: bytes) -> Candidate:
        labels = shared.get(column) or shared.setdefault(column, tuple(map(Label, column)))
        return Candidate(
            word=candidate.word,
            level=candidate.level,
            origin=candidate.origin,
            override=candidate.override,
            level_source=candidate.level_source,
            chance=candidate.chance,
            labels=labels,
            weight=sum(column),
        )

    return [
        replace(t, candidates=tuple(weighted(c, next(columns[str(t.set)])) for c in t.candidates))
        for t in read_targets(db, sets=[int(name) for name in columns])
    ]


def _columns(labels: Labels) -> Iterator[bytes]:
    return (column.tobytes() for column in labels.T)
