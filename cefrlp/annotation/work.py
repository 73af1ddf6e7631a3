"""What an annotator in the UI does next, and storing what they send.

A place is held by a lease, which each saved draft renews. Someone who has begun a set may always
finish it, even after the lease has expired and the place has been issued again.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection

from cefrlp.annotation.checks import add_checks, check_targets, mark_checks
from cefrlp.annotation.form.answers import AnswerError, Draft, parse_answer
from cefrlp.annotation.form.payload import build_payload, target_key
from cefrlp.annotation.form_states import delete_draft, read_draft, write_draft
from cefrlp.annotation.intake import submit
from cefrlp.project import Project
from cefrlp.records import Target
from cefrlp.settings import Settings
from cefrlp.settings.annotation import AnnotationSettings
from cefrlp.store import places
from cefrlp.store.annotators import Annotator, read_annotators
from cefrlp.store.places import Assignment, State
from cefrlp.store.schema.annotation import annotators
from cefrlp.store.targets import read_targets

CHANNEL = "ui"


class Reason(StrEnum):
    """Why there is no set for someone."""

    FINISHED = "finished"  # every set is complete, or they have done it
    TAKEN = "taken"  # others hold the last places, and may yet let them lapse
    CAPPED = "capped"
    EXCLUDED = "excluded"


@dataclass(frozen=True, slots=True, kw_only=True)
class Work:
    """The form's `payload` and any `draft` of it, or else the `reason` that there is none.

    `done` counts the annotator's submitted sets, and `left` those open to them after this one.
    """

    done: int
    left: int = 0
    payload: dict[str, Any] | None = None
    draft: Draft | None = None
    reason: Reason | None = None


def next_work(project: Project, annotator_id: int, *, panel: bool = False) -> Work:
    """The set that this annotator holds, or else a new one, begun sets first.

    A `panel`'s participant gets only the places that the panel reserved for them.
    """
    settings = project.settings
    with project.writing() as db:
        (annotator,) = read_annotators(db, annotators.c.id == annotator_id)
        current, targets = _hold_a_place(db, settings, annotator, panel)
        if current and not (draft := read_draft(db, current.id)):
            add_checks(db, settings, current)
    with project.reading() as db:
        theirs = places.read_assignments(db, annotator_id=annotator_id)
        done = [assignment.set_id for assignment in theirs if assignment.state == State.SUBMITTED]
        if current is None:
            return Work(done=len(done), reason=_reason(db, settings.annotation, annotator, done))
        targets += check_targets(db, current.id)
        if panel:
            left = sum(assignment.state == State.RESERVED for assignment in theirs) - 1
        else:
            left = _sets_open(db, settings.annotation, {current.set_id, *done})
    payload = build_payload(str(current.set_id), targets)
    return Work(done=len(done), left=left, payload=payload, draft=draft)


def holds_places(project: Project, annotator_id: int) -> bool:
    with project.reading() as db:
        return bool(places.read_assignments(db, annotator_id=annotator_id, state=State.RESERVED))


def save_draft(project: Project, annotator_id: int, draft: Draft) -> Draft | None:
    """Store unfinished work, and return it as stored. `None`: the set is no longer theirs to do."""
    with project.writing() as db:
        assignment = _own(db, annotator_id, draft.set)
        if not _still_held(db, project.settings.annotation, assignment):
            return None
        return write_draft(db, assignment.id, draft)


def submit_work(project: Project, annotator_id: int, draft: Draft) -> None:
    """Store a finished form. Sent again it changes nothing; with other labels, `ConflictError`."""
    with project.writing() as db:
        assignment = _own(db, annotator_id, draft.set)
        # Work on a target that was withdrawn meanwhile is still work, and is kept.
        live = {target.id for target in read_targets(db, sets=[assignment.set_id])}
        targets = [
            target
            for target in read_targets(db, sets=[assignment.set_id], withdrawn=True)
            if target.id in live or target_key(target) in draft.labels
        ]
        hidden = [t for t in check_targets(db, assignment.id) if target_key(t) in draft.labels]
        answer = parse_answer(draft.model_dump(), draft.set, targets)
        by_item = {(int(choice.target), choice.candidate): choice for choice in answer.choices}
        receipt = submit(
            db,
            assignment.set_id,
            annotator_id,
            {item: choice.label for item, choice in by_item.items()},
            channel=assignment.channel,
            reference=assignment.reference,
            comments={item: choice.comment for item, choice in by_item.items()},
            flags=[int(id) for id in answer.flagged],
            seconds=answer.seconds,
        )
        if receipt.new:
            checked = parse_answer(draft.model_dump(), draft.set, hidden)
            mark_checks(db, assignment.id, checked.choices)
            delete_draft(db, assignment.id)


def _hold_a_place(
    db: Connection, settings: Settings, annotator: Annotator, panel: bool
) -> tuple[Assignment | None, list[Target]]:
    if annotator.excluded:
        return None, []
    rules = settings.annotation
    for held in places.read_assignments(db, annotator_id=annotator.id, state=State.RESERVED):
        if panel or held.channel == CHANNEL:
            if _still_held(db, rules, held) and (targets := read_targets(db, sets=[held.set_id])):
                return held, targets
            places.release(db, [held.id])
    if not panel:
        for new in places.lease(db, rules, annotator, channel=CHANNEL, minutes=rules.lease_minutes):
            return new, read_targets(db, sets=[new.set_id])
    return None, []


def _still_held(db: Connection, rules: AnnotationSettings, assignment: Assignment) -> bool:
    """Renew a lease, or say whether its set was begun and so may be finished late."""
    if places.renew(db, rules, assignment.id, rules.lease_minutes):
        return True
    return assignment.state == State.RESERVED and read_draft(db, assignment.id) is not None


def _own(db: Connection, annotator_id: int, set_id: str) -> Assignment:
    if set_id.isascii() and set_id.isdecimal() and int(set_id) < 2**31:
        for own in places.read_assignments(db, annotator_id=annotator_id, set_id=int(set_id)):
            return own
    raise AnswerError("This set was not given to you.")


def _sets_open(db: Connection, rules: AnnotationSettings, theirs: set[int]) -> int:
    free = sum(s.free > 0 and s.set_id not in theirs for s in places.count_places(db, rules))
    if rules.sets_per_annotator:
        return max(0, min(free, rules.sets_per_annotator - len(theirs)))
    return free


def _reason(
    db: Connection, rules: AnnotationSettings, annotator: Annotator, done: list[int]
) -> Reason:
    if annotator.excluded:
        return Reason.EXCLUDED
    if 0 < rules.sets_per_annotator <= len(done):
        return Reason.CAPPED
    unfinished = {s.set_id for s in places.count_places(db, rules) if not s.complete}
    return Reason.TAKEN if unfinished.difference(done) else Reason.FINISHED
