"""Takes one submission into the project: its answer, its status, and the places that follow."""

from enum import StrEnum

from sqlalchemy import Connection

from cefrlp.annotation import intake as answers
from cefrlp.annotation.form.answers import AnswerError, parse_answer
from cefrlp.settings import Settings
from cefrlp.store import places
from cefrlp.store.annotators import add_worker
from cefrlp.store.targets import read_targets

from . import holding, ledger
from .ledger import Entry
from .records import Order, Status, Submission

_KEPT_CHARACTERS = 2**17
_REASON_CHARACTERS = 300
_REJECTED = "It was rejected."


class Outcome(StrEnum):
    NEW = "new"
    KNOWN = "known"
    SET_ASIDE = "set aside"
    CHANGED = "changed"  # Turkle lets a worker overwrite an answer; the first one collected stands


def receive(
    db: Connection, settings: Settings, order: Order, submission: Submission, site: str
) -> tuple[Entry, Outcome]:
    """Record a submission from a worker of `site`. Receiving it again changes nothing."""
    key = {"order_reference": order.reference, "remote_id": submission.id}
    # The worker is looked up only once, so an id that was erased stays erased.
    if known := ledger.read_entries(db, **key):
        entry, outcome = known[0], Outcome.KNOWN
    else:
        worker = add_worker(db, site, submission.worker)
        entry, outcome = ledger.add_entry(db, order, submission.id, worker.id), Outcome.NEW
    if order.set_id is not None:
        if entry.assignment_id is None:
            rejected = Status.REJECTED in (entry.status, submission.status)
            rejected &= Status.APPROVED not in (entry.status, submission.status)
            outcome = _take_answer(db, order, entry, submission, rejected=rejected)
            _square_places(db, settings, order)
            (entry,) = ledger.read_entries(db, **key)
        elif submission.answer and _kept(submission) != entry.answer:
            outcome = Outcome.CHANGED
    set_status(db, settings, order, entry, submission.status)
    return entry, outcome


def set_status(
    db: Connection, settings: Settings, order: Order, entry: Entry, status: Status
) -> None:
    """Move a submission on. News older than the ledger's, as in an old file, is passed over.

    Rejected work stays stored but leaves its set; approving it after all brings it back.
    """
    if not status.follows(entry.status):
        return
    ledger.update_entry(db, entry.id, status=status)
    if order.set_id is None:
        theirs = holding.places_of(db, entry)
    else:
        theirs = places.read_assignments(db, id=entry.assignment_id)
    for place in theirs:
        if place.state is places.State.RESERVED and not status.undecided:
            places.release(db, [place.id])
        elif place.state is places.State.SUBMITTED and status is Status.REJECTED:
            places.set_aside(db, place.id, "rejected")
        else:
            if entry.status is Status.REJECTED:
                places.set_aside(db, place.id, "approved after all", undo=True)
            continue
        if order.set_id is None:
            holding.hold_again(db, settings.annotation, order, place.set_id)
    if entry.status is Status.REJECTED and entry.problem == _REJECTED:
        kept = Submission(id=entry.remote_id, worker="", status=status, answer=entry.answer)
        _take_answer(db, order, entry, kept, rejected=False)
        _square_places(db, settings, order)


def _square_places(db: Connection, settings: Settings, order: Order) -> None:
    """A HIT holds one place for each submission that it may still bring."""
    assert order.set_id is not None
    waiting = ledger.waiting_now(db, order)
    held = holding.held_places(db, order)
    places.release(db, [place.id for place in held[waiting:]])
    if len(held) < waiting:
        holding.hold_again(db, settings.annotation, order, order.set_id)


def _take_answer(
    db: Connection, order: Order, entry: Entry, submission: Submission, *, rejected: bool
) -> Outcome:
    kept = _kept(submission)
    problem = _REJECTED if rejected else submission.problem
    if not problem and not submission.answer.strip():
        problem = "The answer is empty."
    if not problem and _did_before(db, order, entry):
        problem = "This worker had already done this set."
    if not problem:
        try:
            receipt = _submit(db, order, entry, submission)
        except (AnswerError, answers.AnswerError) as error:
            problem = str(error)
        else:
            stored = {"assignment_id": receipt.assignment_id, "problem": "", "answer": kept}
            ledger.update_entry(db, entry.id, **stored)
            return Outcome.NEW
    # The reason may quote the answer, and goes to a terminal.
    shown = "".join(c if c.isprintable() else "?" for c in problem[:_REASON_CHARACTERS])
    ledger.update_entry(db, entry.id, problem=shown, answer=kept)
    return Outcome.SET_ASIDE


def _kept(submission: Submission) -> str:
    return answers.storable(submission.answer[:_KEPT_CHARACTERS])


def _did_before(db: Connection, order: Order, entry: Entry) -> bool:
    own = places.read_assignments(db, set_id=order.set_id, annotator_id=entry.annotator_id)
    return any(place.submitted_at is not None for place in own)


def _submit(db: Connection, order: Order, entry: Entry, submission: Submission) -> answers.Receipt:
    assert order.set_id is not None
    targets = read_targets(db, sets=[order.set_id])
    if not targets:
        raise AnswerError(
            "Every target of this set has been withdrawn; the worker is not at fault."
        )
    answer = parse_answer(submission.answer, str(order.set_id), targets)
    choices = {(int(choice.target), choice.candidate): choice for choice in answer.choices}
    return answers.submit(
        db,
        order.set_id,
        entry.annotator_id,
        {item: choice.label for item, choice in choices.items()},
        channel=order.platform,
        reference=order.reference,
        comments={item: choice.comment for item, choice in choices.items()},
        flags=[int(target) for target in answer.flagged],
        seconds=answer.seconds or submission.seconds,
    )
