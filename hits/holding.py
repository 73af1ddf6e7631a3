"""The places that orders hold. A study holds many, and deals them to participants on arrival."""

import time
from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import Connection

from cefrlp.settings.annotation import AnnotationSettings
from cefrlp.settings.hits import HitSettings
from cefrlp.store import effort, ledger, places
from cefrlp.store.annotators import Annotator
from cefrlp.store.orders import Order, OrderState, Status, Submission

from . import pricing


@dataclass(frozen=True, slots=True)
class Share:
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
    return _alive(db, places.read_assignments(db, **held))


def places_of(db: Connection, submission: Submission) -> list[places.Assignment]:
    """A HIT's one stored answer, or the places that a study's participant was dealt."""
    if submission.assignment_id is not None:
        return places.read_assignments(db, id=submission.assignment_id)
    theirs = {"annotator_id": submission.annotator_id, "reference": submission.reference}
    return places.read_assignments(db, **theirs)


def share_of(db: Connection, submission: Submission) -> Share:
    dealt = _alive(db, places_of(db, submission))
    return Share(sum(place.submitted_at is not None for place in dealt), len(dealt))


def _alive(db: Connection, held: list[places.Assignment]) -> list[places.Assignment]:
    """Without the undone places of sets whose targets were all withdrawn."""
    alive = effort.with_targets(db, {place.set_id for place in held})
    return [place for place in held if place.submitted_at or place.set_id in alive]


def deal(
    db: Connection, settings: AnnotationSettings, submission: Submission, annotator: Annotator
) -> int:
    """Hand a participant their sets, none of which they have had before. Returns how many.

    Sets are filled in order, so a study that stops early leaves complete ones. But a set that
    needs every participant still to come goes first, or its last places could not be filled.
    """
    order, held = submission.order, defaultdict(list)
    for place in held_places(db, order):
        held[place.set_id].append(place)
    to_come = pricing.submissions_for(list(map(len, held.values())), order.sets_each)
    earlier = places.read_assignments(db, annotator_id=submission.annotator_id)
    count = order.sets_each
    if settings.sets_per_annotator:
        had = sum(place.state != places.State.RELEASED for place in earlier)
        count = max(0, min(count, settings.sets_per_annotator - had))
    new = held.keys() - {place.set_id for place in earlier}
    chosen = sorted(new, key=lambda set_id: (len(held[set_id]) < to_come, set_id))[:count]
    for set_id in chosen:
        places.hand_over(db, held[set_id][0], annotator, submission.reference)
    return len(chosen)


def hold_again(db: Connection, settings: AnnotationSettings, order: Order, set_id: int) -> None:
    """Give a freed place back to an order that will bring somebody for it."""
    if order.state is OrderState.OPEN and any(
        c.free for c in places.count_places(db, settings, set_id)
    ):
        places.reserve(db, settings, set_id, 1, channel=order.platform, reference=order.reference)


def drop_spare(db: Connection, settings: AnnotationSettings, order: Order, set_id: int) -> None:
    """Let go of the place that a study held again for work that has now been put back."""
    counts = places.count_places(db, settings, set_id)
    if order.set_id is None and any(count.taken > count.places for count in counts):
        spare = [place.id for place in held_places(db, order) if place.set_id == set_id]
        places.release(db, spare[:1])


def has_done(db: Connection, order: Order, annotator_id: int) -> bool:
    """Whether someone has already answered a HIT's set."""
    theirs = places.read_assignments(db, set_id=order.set_id, annotator_id=annotator_id)
    return any(place.submitted_at for place in theirs)


def deadline(settings: HitSettings, submission: Submission) -> float:
    """When a participant's time runs out. Prolific tells us; on any other panel it is our rule."""
    ours = submission.created_at + 60 * submission.order.minutes_allowed(settings)
    return submission.deadline or ours


def panel_statuses(db: Connection, hits: HitSettings, order: Order) -> dict[Submission, Status]:
    """With no API to ask, a participant has submitted when their work is stored, or times out."""
    changes = {}
    for submission in ledger.read_submissions(db, order_reference=order.reference):
        if Status.SUBMITTED.follows(submission.status) and share_of(db, submission).complete:
            changes[submission] = Status.SUBMITTED
        elif submission.status is Status.ACTIVE and deadline(hits, submission) < time.time():
            changes[submission] = Status.TIMED_OUT
    return changes
