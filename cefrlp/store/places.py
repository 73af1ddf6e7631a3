"""The one count of places, from which every channel reserves, so that no set is bought twice.

A place is taken by a submitted assignment, or by a reserved one that has not expired. An excluded
annotator takes none. Call what changes places inside `Project.writing`, where writers take turns.
"""

import time
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, case, exists, func, or_, select

from cefrlp.errors import CefrlpError
from cefrlp.settings.annotation import AnnotationSettings
from cefrlp.store.annotators import Annotator
from cefrlp.store.database import batches, insert_all
from cefrlp.store.history import log
from cefrlp.store.schema.annotation import annotators, assignments
from cefrlp.store.schema.content import sets, targets
from cefrlp.store.sets import open_sets


class State(StrEnum):
    RESERVED = "reserved"
    SUBMITTED = "submitted"
    RELEASED = "released"
    SET_ASIDE = "set aside"  # submitted, then ruled out: it is kept, but takes no place


@dataclass(frozen=True, slots=True, kw_only=True)
class Assignment:
    """One annotator's work on one set. `reference` is the channel's own: a HIT, a submission."""

    id: int
    set_id: int
    annotator_id: int | None
    channel: str
    reference: str
    state: State
    reserved_at: float
    expires_at: float | None
    submitted_at: float | None
    seconds: float | None
    asked: list[int] | None  # the ids of the candidates, unless that is the whole set


@dataclass(frozen=True, slots=True, kw_only=True)
class SetPlaces:
    set_id: int
    opened: bool
    places: int
    submitted: int
    taken: int

    @property
    def free(self) -> int:
        return max(0, self.places - self.taken)

    @property
    def complete(self) -> bool:
        return self.submitted >= self.places


def read_assignments(db: Connection, **equal_to: object) -> list[Assignment]:
    """Assignments in order, such as `read_assignments(db, annotator_id=3, state=...)`."""
    rows = db.execute(select(assignments).filter_by(**equal_to).order_by(assignments.c.id))
    return [Assignment(**{**row, "state": State(row["state"])}) for row in rows.mappings()]


def count_places(
    db: Connection, settings: AnnotationSettings, set_id: int | None = None
) -> list[SetPlaces]:
    """The places of every set that has a target left, or of one."""
    query = _counts(settings, set_id).order_by(sets.c.id)
    return [SetPlaces(**row) for row in db.execute(query).mappings()]


def _counts(settings: AnnotationSettings, set_id: int | None = None) -> Select[Any]:
    a = assignments.c
    excluded = select(annotators.c.id).where(annotators.c.excluded)
    counts = select(
        a.set_id,
        func.sum(case((a.state == State.SUBMITTED, 1), else_=0)).label("submitted"),
        func.count().label("taken"),
    ).where(_takes_a_place(), or_(a.annotator_id.is_(None), a.annotator_id.not_in(excluded)))
    if set_id is not None:
        counts = counts.where(a.set_id == set_id)
    by_set = counts.group_by(a.set_id).subquery()
    query = (
        select(
            sets.c.id.label("set_id"),
            sets.c.opened,
            func.coalesce(sets.c.places, settings.annotators).label("places"),
            func.coalesce(by_set.c.submitted, 0).label("submitted"),
            func.coalesce(by_set.c.taken, 0).label("taken"),
        )
        .outerjoin(by_set, by_set.c.set_id == sets.c.id)
        .where(exists().where(targets.c.set_id == sets.c.id, ~targets.c.withdrawn))
    )
    return query if set_id is None else query.where(sets.c.id == set_id)


def _takes_a_place() -> ColumnElement[bool]:
    a = assignments.c
    current = or_(a.expires_at.is_(None), a.expires_at > time.time())
    return or_(a.state == State.SUBMITTED, (a.state == State.RESERVED) & current)


def lease(
    db: Connection,
    settings: AnnotationSettings,
    annotator: Annotator,
    *,
    channel: str,
    reference: str = "",
    minutes: float | None = None,
    count: int = 1,
) -> list[Assignment]:
    """Reserve up to `count` new places for one annotator, in the sets nearest to completion.

    None are given to the excluded, or beyond the cap. Without `minutes` they do not expire.
    """
    if annotator.excluded:
        return []
    theirs = select(assignments.c.set_id).where(
        assignments.c.annotator_id == annotator.id,
        or_(_takes_a_place(), assignments.c.state == State.SET_ASIDE),
    )
    if settings.sets_per_annotator:
        count = min(count, settings.sets_per_annotator - len(db.execute(theirs).all()))
    query = _counts(settings)
    column = query.selected_columns
    chosen = db.scalars(
        query.where(column.taken < column.places, sets.c.id.not_in(theirs))
        .order_by(column.taken.desc(), sets.c.opened.desc(), sets.c.id)
        .limit(max(0, count))
    ).all()
    open_sets(db, chosen)
    return [_hold(db, set_id, annotator, channel, reference, minutes) for set_id in chosen]


def hand_over(
    db: Connection, place: Assignment, annotator: Annotator, reference: str
) -> Assignment:
    """Give a place that `reserve` made to an annotator who has none in that set."""
    release(db, [place.id])
    return _hold(db, place.set_id, annotator, place.channel, reference, None)


def _hold(
    db: Connection,
    set_id: int,
    annotator: Annotator,
    channel: str,
    reference: str,
    minutes: float | None,
) -> Assignment:
    now = time.time()
    key = {"set_id": set_id, "annotator_id": annotator.id}
    values = {
        "channel": channel,
        "reference": reference,
        "state": State.RESERVED,
        "reserved_at": now,
        "expires_at": None if minutes is None else now + 60 * minutes,
    }
    if not (earlier := read_assignments(db, **key)):
        db.execute(assignments.insert().values(**key, **values))
    elif earlier[0].submitted_at is None:  # a place that they let lapse keeps its id
        db.execute(assignments.update().filter_by(**key).values(values))
    else:
        raise CefrlpError(f"{annotator.name} has already done set {set_id}.")
    return read_assignments(db, **key)[0]


def renew(db: Connection, settings: AnnotationSettings, assignment_id: int, minutes: float) -> bool:
    """Extend a lease. False if it has ended, or has expired and its place has gone to another."""
    (assignment,) = read_assignments(db, id=assignment_id)
    if assignment.state != State.RESERVED:
        return False
    if assignment.expires_at is None:
        return True
    now = time.time()
    if assignment.expires_at <= now and not _free(db, settings, assignment.set_id):
        return False
    db.execute(
        assignments.update().filter_by(id=assignment_id).values(expires_at=now + 60 * minutes)
    )
    return True


def reserve(
    db: Connection,
    settings: AnnotationSettings,
    set_id: int,
    count: int,
    *,
    channel: str,
    reference: str,
) -> None:
    """Reserve places for whoever takes a HIT. They hold until submitted or released."""
    if count > (free := _free(db, settings, set_id)):
        raise CefrlpError(f"Set {set_id} has {free} free places, not {count}.")
    open_sets(db, [set_id])
    place = {"set_id": set_id, "channel": channel, "reference": reference, "state": State.RESERVED}
    insert_all(db, assignments, [{**place, "reserved_at": time.time()}] * count)


def release(db: Connection, assignment_ids: Collection[int]) -> None:
    """Free reserved places. Submitted ones stay, and work that comes later is still stored."""
    freeing = assignments.update().filter_by(state=State.RESERVED).values(state=State.RELEASED)
    for some in batches(assignment_ids):
        db.execute(freeing.where(assignments.c.id.in_(some)))


def set_aside(db: Connection, assignment_id: int, reason: str, *, undo: bool = False) -> None:
    """Take submitted work out of the drop and reopen its place, or put it back. It is logged."""
    old, new = (State.SET_ASIDE, State.SUBMITTED) if undo else (State.SUBMITTED, State.SET_ASIDE)
    change = assignments.update().filter_by(id=assignment_id, state=old).values(state=new)
    if db.execute(change).rowcount:
        log(db, "put back" if undo else "set aside", assignment=assignment_id, reason=reason)


def _free(db: Connection, settings: AnnotationSettings, set_id: int) -> int:
    return sum(places.free for places in count_places(db, settings, set_id))
