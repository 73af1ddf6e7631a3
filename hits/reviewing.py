"""Proposes whom to pay, from the work that is stored. It never proposes a rejection.

A completion code proves nothing, since a study has only one. Being dropped from a set, or
disagreeing with others, plays no part.
"""

from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Connection, distinct, func, select

from cefrlp.project import Project
from cefrlp.store.schema.annotation import assignments, judgments

from . import holding, ledger
from .ledger import Entry
from .pricing import HASTY_SECONDS
from .records import Order, PlatformName, Status

# With fewer judgments than this, an honest worker may well use one label.
_VARIED_JUDGMENTS = 20


class Proposal(StrEnum):
    APPROVE = "approve"
    LOOK = "look"  # the curator decides
    WAIT = "wait"  # they are still at work
    NONE = "none"  # it is settled


@dataclass(frozen=True, slots=True, kw_only=True)
class Review:
    platform: PlatformName
    submission: str
    annotator: str
    worker: str | None
    status: Status
    proposal: Proposal
    reason: str
    reward: float


def review(project: Project, platform: PlatformName | None = None) -> list[Review]:
    """Every submission in the ledger, with what to do about it."""
    with project.reading() as db:
        orders = {order.reference: order for order in ledger.read_orders(db)}
        pairs = ((orders[entry.order_reference], entry) for entry in ledger.read_entries(db))
        return [review_one(db, *pair) for pair in pairs if platform in (None, pair[0].platform)]


def review_one(db: Connection, order: Order, entry: Entry) -> Review:
    if order.set_id is None:
        work = holding.work_of(db, entry)
        stored = [place.id for place in holding.places_of(db, entry) if place.submitted_at]
        complete, reason = work.complete, f"{work.done} of {work.dealt} sets are stored."
        if not work.dealt:
            reason = "No work is stored: they never came, or no set was left for them."
    else:
        stored = [] if entry.assignment_id is None else [entry.assignment_id]
        complete, reason = bool(stored), entry.problem or f"Set {order.set_id} is stored."
    if entry.status is Status.ACTIVE:
        proposal = Proposal.WAIT
    elif entry.status is Status.SUBMITTED:
        proposal = Proposal.APPROVE if complete else Proposal.LOOK
    elif entry.status in (Status.RETURNED, Status.TIMED_OUT) and stored:
        proposal, reason = Proposal.LOOK, f"{reason} That work is in use, and is not paid for."
    else:
        proposal = Proposal.NONE
    return Review(
        platform=order.platform,
        submission=entry.remote_id,
        annotator=entry.annotator,
        worker=entry.worker,
        status=entry.status,
        proposal=proposal,
        reason=" ".join([reason, *_warnings(db, stored)]),
        reward=order.price.reward / 100,
    )


def _warnings(db: Connection, stored: list[int]) -> list[str]:
    given = select(func.count(), func.count(distinct(judgments.c.label)))
    count, labels = db.execute(given.where(judgments.c.assignment_id.in_(stored))).one()
    seconds = db.scalar(select(func.sum(assignments.c.seconds)).where(assignments.c.id.in_(stored)))
    warnings = []
    if labels == 1 and count >= _VARIED_JUDGMENTS:
        warnings.append("Every label is the same.")
    if count and seconds and seconds / count < HASTY_SECONDS:
        warnings.append(f"It took only {seconds / count:.1f} s a judgment.")
    return warnings
