"""Storing one annotator's answer to a whole set. Nothing is overwritten, and nothing doubled."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, select

from cefrlp.errors import CefrlpError
from cefrlp.records import Label
from cefrlp.store.database import insert_all
from cefrlp.store.places import State, read_assignments
from cefrlp.store.schema import annotation
from cefrlp.store.schema.annotation import assignments, judgments
from cefrlp.store.schema.content import candidates, targets
from cefrlp.store.sets import open_sets

Item = tuple[int, str]  # a target's id, and a candidate's word


class AnswerError(CefrlpError):
    """An answer does not fit its set. None of it was stored."""


class ConflictError(AnswerError):
    """This annotator has already given other labels for this set. The first ones stand."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Receipt:
    assignment_id: int
    new: bool  # false when the same answer was there already


def submit(
    db: Connection,
    set_id: int,
    annotator_id: int,
    labels: Mapping[Item, Label],
    *,
    channel: str,
    reference: str = "",
    comments: Mapping[Item, str] | None = None,
    flags: Collection[int] = (),
    seconds: float | None = None,
) -> Receipt:
    """Store a label for every candidate of a set; `flags` are targets with a broken sentence.

    It fills the annotator's own place, or else one reserved under `reference`. An answer that comes
    late or unasked is stored all the same. An `AnswerError` is raised before anything is written.
    """
    comments = comments or {}
    query = select(targets.c.id, candidates.c.word, candidates.c.id, targets.c.withdrawn)
    rows = db.execute(query.join(candidates).where(targets.c.set_id == set_id)).all()
    ids = {(target, word): id for target, word, id, _ in rows}
    if not ids:
        raise AnswerError(f"There is no set {set_id}.")
    if unknown := [item for item in (*labels, *comments) if item not in ids]:
        raise AnswerError(f"Set {set_id} has no {unknown[0][1]!r} for target {unknown[0][0]}.")
    if missing := sum(not gone and (target, word) not in labels for target, word, _, gone in rows):
        raise AnswerError(f"{missing} of set {set_id}'s {len(ids)} candidates have no label.")

    own = read_assignments(db, set_id=set_id, annotator_id=annotator_id)
    given = {ids[item]: int(Label(label)) for item, label in labels.items()}
    stored = stored_labels(db, own[0].id) if own else {}
    if any(stored.get(id, label) != label for id, label in given.items()):
        raise ConflictError(f"This annotator has already given other labels for set {set_id}.")
    if own and own[0].submitted_at is not None:
        return Receipt(assignment_id=own[0].id, new=False)

    id = _fill_place(db, set_id, annotator_id, channel, reference, seconds)
    mine = {"assignment_id": id}
    new = {candidate: label for candidate, label in given.items() if candidate not in stored}
    insert_all(db, judgments, ({**mine, "candidate_id": c, "label": new[c]} for c in new))
    texts = {ids[item]: storable(text) for item, text in comments.items() if text.strip()}
    said = ({**mine, "candidate_id": c, "text": texts[c]} for c in texts if c in new)
    insert_all(db, annotation.comments, said)
    flagged = sorted({target for target, _ in ids}.intersection(flags))
    insert_all(db, annotation.flags, ({**mine, "target_id": target} for target in flagged))
    return Receipt(assignment_id=id, new=True)


def storable(text: str) -> str:
    """A comment without what no database takes: NUL, and half of a surrogate pair."""
    return text.replace("\0", "").encode(errors="replace").decode().strip()


def stored_labels(db: Connection, assignment_id: int) -> dict[int, int]:
    query = select(judgments.c.candidate_id, judgments.c.label)
    return dict(db.execute(query.where(judgments.c.assignment_id == assignment_id)).all())


def _fill_place(
    db: Connection,
    set_id: int,
    annotator_id: int,
    channel: str,
    reference: str,
    seconds: float | None,
) -> int:
    now = time.time()
    place = {"set_id": set_id, "channel": channel, "reference": reference}
    done = {"annotator_id": annotator_id, "state": State.SUBMITTED, "submitted_at": now}
    values = {**place, **done, "seconds": seconds, "expires_at": None}
    own = read_assignments(db, set_id=set_id, annotator_id=annotator_id)
    waiting = read_assignments(db, **place, annotator_id=None, state=State.RESERVED)
    if own and waiting:
        db.execute(assignments.update().filter_by(id=waiting[0].id).values(state=State.RELEASED))
    if found := own or waiting:
        db.execute(assignments.update().filter_by(id=found[0].id).values(values))
        return found[0].id
    open_sets(db, [set_id])
    unasked = assignments.insert().values(**values, reserved_at=now)
    return int(db.execute(unasked.returning(assignments.c.id)).scalar_one())
