"""Submitted judgments, read as one matrix for each annotation set, with what screening settled."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Engine, case, func, select

from cefrlp.records import UNASKED, Design
from cefrlp.store.database import Ids, batches, joined, numbers
from cefrlp.store.schema.annotation import (
    annotators,
    assignments,
    check_answers,
    judgments,
    settlements,
)
from cefrlp.store.schema.content import sets as sets_table
from cefrlp.store.schema.content import targets
from cefrlp.store.sets import set_columns

Mask = NDArray[np.bool_]
T = TypeVar("T")


@dataclass(frozen=True, slots=True, kw_only=True)
class Settlement:
    """The candidates that some annotators `settled` at weight 0, and those that are `audited`."""

    settlers: list[int]
    settled: list[int]
    audited: list[int]
    sums_parts: bool = False  # as a release of format 2 may: its weights are taken as they are


class Turn(NamedTuple):
    """How one annotator's answer came in. Turns sort in the order of answering."""

    time: float
    fewer: int  # minus its labels: of answers that came together, the whole ones were first
    assignment: int
    annotator: int
    kind: str
    seconds_per_judgment: float | None
    passed: float | None  # the share of its hidden checks


@dataclass(frozen=True, slots=True, kw_only=True)
class SetLabels:
    """A row for each annotator and a column for each candidate, both in the order of their ids."""

    set_id: int
    design: Design
    places: int
    keep: int
    annotators: list[int]
    targets: Ids  # of each column
    candidates: Ids
    labels: NDArray[np.int8]
    turns: list[Turn]  # of each row
    settlements: list[Settlement]
    _derived: dict[Hashable, Any] = field(
        default_factory=dict, init=False, compare=False, repr=False
    )

    def derived(self, key: Hashable, work_out: Callable[[], T]) -> T:
        """What follows from these labels alone, worked out once."""
        if key not in self._derived:
            self._derived[key] = work_out()
        found: T = self._derived[key]
        return found

    @property
    def given(self) -> Mask:
        return np.asarray(self.labels != UNASKED)

    @property
    def settlement(self) -> Settlement | None:
        """The earliest one whose settlers are all here."""
        return next((s for s in self.settlements if {*s.settlers} <= {*self.annotators}), None)

    @property
    def settled(self) -> Mask:
        return self.among(found.settled if (found := self.settlement) else ())

    def among(self, ids: Collection[int]) -> Mask:
        if not (wanted := set(ids)):
            return np.zeros(len(self.candidates), dtype=bool)
        return np.array([id in wanted for id in self.candidates.tolist()])

    def without(self, annotators: set[int]) -> "SetLabels":
        if annotators.isdisjoint(self.annotators):
            return self
        rows = [row for row, id in enumerate(self.annotators) if id not in annotators]
        return self.derived(
            tuple(rows),
            lambda: replace(
                self,
                annotators=[self.annotators[row] for row in rows],
                labels=self.labels[rows],
                turns=[self.turns[row] for row in rows],
            ),
        )


class _Answer(NamedTuple):
    """A row of `read_labels`' query, whose own fields are several times slower to read."""

    set_id: int
    annotator_id: int
    id: int
    submitted_at: float
    seconds: float | None
    kind: str
    design: str
    places: int
    keep: int
    packed: str  # for each judgment, four times its candidate's id, plus its label
    passed: float | None


def read_labels(
    db: Connection, *, sets: Collection[int] | None = None, excluded: bool = False
) -> dict[int, SetLabels]:
    """Every set with submitted work, less withdrawn targets and, unless asked, excluded people."""
    if sets is not None:
        return _read(db, sets, excluded=excluded) if len(sets) else {}
    out = set() if excluded else set(db.scalars(select(annotators.c.id).filter_by(excluded=True)))
    counted = (judged.without(out) for judged in _every_set(db).values())
    return {judged.set_id: judged for judged in counted if judged.annotators}


# A server shows the whole project again and again, while few of its sets change in between.
_remembered = WeakKeyDictionary[Engine, dict[int, tuple[object, SetLabels]]]()


def _every_set(db: Connection) -> dict[int, SetLabels]:
    """Only the sets whose stamps have changed since the last call are read again."""
    stamps, known = _stamps(db), _remembered.get(db.engine, {})
    found = {id: judged for id, (stamp, judged) in known.items() if stamps.get(id) == stamp}
    if found:
        found |= _read(db, stamps.keys() - found.keys(), excluded=True)
    if not (found and _has_every_label(db, found, stamps.keys() - found.keys())):
        found = _read(db, None, excluded=True)
    _remembered[db.engine] = {id: (stamps[id], judged) for id, judged in found.items()}
    return dict(sorted(found.items()))


def _stamps(db: Connection) -> dict[int, object]:
    """By set, all that `_read` depends on, but for what never changes in an open set."""
    a, own = assignments.c, sets_table.c
    checks = select(func.count()).where(check_answers.c.assignment_id == a.id).scalar_subquery()
    each = (a.id, a.annotator_id, a.submitted_at, annotators.c.kind, checks)
    query = (
        select(own.id, own.design, own.places, own.keep, *map(joined, each))
        .select_from(assignments.join(annotators).join(sets_table))
        .where(a.state == "submitted")
        .group_by(own.id)
    )
    gone = select(targets.c.id).where(targets.c.withdrawn, targets.c.set_id.is_not(None))
    withdrawn, decided = set(db.scalars(gone)), _read_settlements(db, None)
    return {row[0]: (tuple(row), decided[row[0]], withdrawn) for row in db.execute(query)}


def _has_every_label(db: Connection, found: dict[int, SetLabels], empty: Collection[int]) -> bool:
    """No label is ever changed, but one may be added to an answer that was submitted before."""
    a, counting = assignments.c, select(func.count()).select_from(judgments)
    others = select(a.id).where((a.state != "submitted") | a.set_id.in_(empty))
    elsewhere = db.scalar(counting.where(judgments.c.assignment_id.in_(others))) or 0
    read = -sum(turn.fewer for judged in found.values() for turn in judged.turns)
    return read + elsewhere == db.scalar(counting)


def _read(db: Connection, sets: Collection[int] | None, *, excluded: bool) -> dict[int, SetLabels]:
    a, own = assignments.c, sets_table.c
    packed = select(joined(judgments.c.candidate_id * 4 + judgments.c.label))
    passed = select(func.avg(case((check_answers.c.passed, 1.0), else_=0.0)))
    query = (
        select(a.set_id, a.annotator_id, a.id, a.submitted_at, a.seconds, annotators.c.kind)
        .add_columns(own.design, own.places, own.keep)
        .add_columns(packed.filter_by(assignment_id=a.id).scalar_subquery().label("packed"))
        .add_columns(passed.filter_by(assignment_id=a.id).scalar_subquery().label("passed"))
        .select_from(assignments.join(annotators).join(sets_table))
        .where(a.state == "submitted", *([] if excluded else [~annotators.c.excluded]))
        .order_by(a.set_id, a.annotator_id)
    )
    parts = [query] if sets is None else [query.where(a.set_id.in_(s)) for s in batches(sets)]
    answers = defaultdict(list)
    for part in parts:
        for answer in map(_Answer._make, db.execute(part).all()):
            answers[answer.set_id].append(answer)
    decided = _read_settlements(db, sets)
    return {
        set_id: _matrix(target_ids, ids, answers.pop(set_id), decided[set_id])
        for set_id, (target_ids, ids) in set_columns(db, sets).items()
        if set_id in answers
    }


def _matrix(
    target_ids: Ids, ids: Ids, answers: list[_Answer], decided: list[Settlement]
) -> SetLabels:
    found = np.empty((len(answers), len(ids)), dtype=np.int64)
    wanted, turns = ids * 4, []
    for row, a in enumerate(answers):
        packed = numbers(a.packed)
        packed.sort()
        found[row] = packed.take(packed.searchsorted(wanted), mode="clip")
        pace = a.seconds / len(packed) if a.seconds else None
        turns.append(
            Turn(a.submitted_at, -len(packed), a.id, a.annotator_id, a.kind, pace, a.passed)
        )
    found -= wanted
    return SetLabels(
        set_id=answers[0].set_id,
        design=Design(answers[0].design),
        places=answers[0].places,
        keep=answers[0].keep,
        annotators=[answer.annotator_id for answer in answers],
        targets=target_ids,
        candidates=ids,
        labels=np.where(found >> 2 == 0, found, UNASKED).astype(np.int8),
        turns=turns,
        settlements=decided,
    )


def _read_settlements(db: Connection, sets: Collection[int] | None) -> dict[int, list[Settlement]]:
    query = select(settlements).order_by(settlements.c.id)
    own = settlements.c.set_id.in_
    found = defaultdict(list)
    for part in [query] if sets is None else [query.where(own(some)) for some in batches(sets)]:
        for _, set_id, settlers, settled, audited, sums_parts in db.execute(part):
            found[set_id].append(
                Settlement(
                    settlers=settlers, settled=settled, audited=audited, sums_parts=sums_parts
                )
            )
    return found


def save_settlement(db: Connection, set_id: int, settlement: Settlement) -> None:
    """It replaces one by the same settlers."""
    values = asdict(settlement)
    query = select(settlements.c.id, settlements.c.settlers).filter_by(set_id=set_id)
    for id, settlers in db.execute(query).all():
        if settlers == settlement.settlers:
            db.execute(settlements.update().filter_by(id=id).values(values))
            return
    db.execute(settlements.insert().values(set_id=set_id, **values))
