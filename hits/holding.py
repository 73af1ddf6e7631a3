"""The places that orders hold. A study holds many, and deals them to participants on arrival."""

import time
from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import Connection, exists, or_, select

from cefrlp.settings import Settings
from cefrlp.settings.annotation import AnnotationSettings
from cefrlp.store import places
from cefrlp.store.annotators import Annotator
from cefrlp.store.schema.annotation import assignments
from cefrlp.store.schema.content import targets

from . import ledger, pricing
from .ledger import Entry
from .records import Order, State, Status

_HAS_TARGETS = exists().where(targets.c.set_id == assignments.c.set_id, ~targets.c.withdrawn)


@dataclass(frozen=True, slots=True)
class Work:
    """A participant's sets: how many are stored, of how many they were dealt."""

    done: int
    dealt: int

    @property
    def complete(self) -> bool:
        return 0 < self.done == self.dealt


def held_places(db: Connection, order: Order) -> list[places.Assignment]:
    """The places that an order holds and nobody has taken."""
    held = {"reference": order.reference, "annotator_id": None, "state": places.State.RESERVED}
    if order.set_id is not None:
        return places.read_assignments(db, set_id=order.set_id, **held)
    alive = set(db.scalars(select(assignments.c.set_id).filter_by(**held).where(_HAS_TARGETS)))
    return [place for place in places.read_assignments(db, **held) if place.set_id in alive]


def places_of(db: Connection, entry: Entry) -> list[places.Assignment]:
    return places.read_assignments(db, annotator_id=entry.annotator_id, reference=entry.reference)


def work_of(db: Connection, entry: Entry) -> Work:
    """A set whose targets were all withdrawn before they did it is not held against them."""
    done = assignments.c.submitted_at.is_not(None)
    theirs = select(done).filter_by(annotator_id=entry.annotator_id, reference=entry.reference)
    dealt = db.scalars(theirs.where(or_(done, _HAS_TARGETS))).all()
    return Work(sum(dealt), len(dealt))


def deal(
    db: Connection, settings: AnnotationSettings, order: Order, entry: Entry, annotator: Annotator
) -> int:
    """Hand a participant their sets, none of which they have had before. Returns how many.

    Sets are filled in order, so a study that stops early leaves complete ones. But a set that
    needs every participant still to come goes first, or its last places could not be filled.
    """
    held = defaultdict(list)
    for place in held_places(db, order):
        held[place.set_id].append(place)
    to_come = pricing.submissions_for(list(map(len, held.values())), order.sets_each)
    earlier = places.read_assignments(db, annotator_id=entry.annotator_id)
    count = order.sets_each
    if settings.sets_per_annotator:
        had = sum(place.state != places.State.RELEASED for place in earlier)
        count = max(0, min(count, settings.sets_per_annotator - had))
    new = held.keys() - {place.set_id for place in earlier}
    chosen = sorted(new, key=lambda set_id: (len(held[set_id]) < to_come, set_id))[:count]
    for set_id in chosen:
        places.hand_over(db, held[set_id][0], annotator, entry.reference)
    return len(chosen)


def hold_again(db: Connection, settings: AnnotationSettings, order: Order, set_id: int) -> None:
    """Give a freed place back to an order that will bring somebody for it."""
    if order.state is State.OPEN and any(c.free for c in places.count_places(db, settings, set_id)):
        places.reserve(db, settings, set_id, 1, channel=order.platform, reference=order.reference)


def panel_statuses(db: Connection, settings: Settings, order: Order) -> list[tuple[Entry, Status]]:
    """With no API to ask, a participant has submitted when their work is stored, or times out."""
    earliest = time.time() - 60 * settings.hits.minutes_allowed * order.sets_each
    changes = []
    for entry in ledger.read_entries(db, order_reference=order.reference):
        if Status.SUBMITTED.follows(entry.status) and work_of(db, entry).complete:
            changes.append((entry, Status.SUBMITTED))
        elif entry.status is Status.ACTIVE and entry.created_at < earliest:
            changes.append((entry, Status.TIMED_OUT))
    return changes
