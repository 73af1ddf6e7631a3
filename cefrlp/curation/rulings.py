"""A curator's rulings on open sets. Each is logged, can be undone, and leaves the labels alone."""

import time

from sqlalchemy import Connection, select

from cefrlp.annotation.intake import stored_labels
from cefrlp.errors import CefrlpError
from cefrlp.project import Project
from cefrlp.records import Label
from cefrlp.store.history import log
from cefrlp.store.places import State, read_assignments
from cefrlp.store.schema.annotation import assignments
from cefrlp.store.schema.content import candidates, sets, targets
from cefrlp.store.sets import pack_drafts
from cefrlp.store.targets import candidate_ids


def override(
    project: Project, target: int | str, candidate: str, weight: int | None, *, reason: str = ""
) -> None:
    """Record the curator's own weight beside a candidate's; `None` takes it away."""
    with project.writing() as db:
        id, set_id, _ = _find(db, target)
        keep = db.scalar(select(sets.c.keep).filter_by(id=set_id))
        most = Label.SURE * (keep or project.settings.annotation.keep)
        if weight is not None and weight not in range(most + 1):
            raise CefrlpError(
                f"The weight is {weight}; it must be a whole number from 0 to {most}."
            )
        offered = {word: own for (_, word), own in candidate_ids(db, [id]).items()}
        if candidate not in offered:
            raise CefrlpError(f"Target {id} has no {candidate!r}; it has: {', '.join(offered)}.")
        if db.scalar(select(candidates.c.override).filter_by(id=offered[candidate])) != weight:
            db.execute(candidates.update().filter_by(id=offered[candidate]).values(override=weight))
            log(db, "override", target=id, candidate=candidate, weight=weight, reason=reason)


def withdraw(project: Project, target: int | str, *, reason: str = "", undo: bool = False) -> None:
    """Take a broken target out of the forms, kappa and the release. Its judgments stay stored."""
    with project.writing() as db:
        id, set_id, withdrawn = _find(db, target)
        if withdrawn != undo:
            return
        db.execute(targets.update().filter_by(id=id).values(withdrawn=not undo))
        log(db, "put back" if undo else "withdraw", target=id, reason=reason)
        if set_id is not None and db.scalar(select(sets.c.opened).filter_by(id=set_id)):
            _settle_assignments(db, set_id, id)
        else:
            pack_drafts(db, project.settings.annotation.set_size)


def _find(db: Connection, target: int | str) -> tuple[int, int | None, bool]:
    id = int(target) if str(target).isdecimal() and len(str(target)) < 10 else -1
    row = db.execute(select(targets.c.set_id, targets.c.withdrawn).filter_by(id=id)).first()
    if row is None:
        raise CefrlpError(f"There is no target {target!r}; cefrlp dump targets lists the ids.")
    return id, row.set_id, row.withdrawn


def _settle_assignments(db: Connection, set_id: int, target: int) -> None:
    """Keep it true that an assignment is submitted just when it has every label that is needed."""
    query = select(candidates.c.id).join(targets).filter_by(set_id=set_id, withdrawn=False)
    needed = set(db.scalars(query))
    for assignment in read_assignments(db, set_id=set_id):
        labelled = stored_labels(db, assignment.id).keys()
        if assignment.submitted_at is not None and not labelled >= needed:
            raise CefrlpError(
                f"Set {set_id} has had answers without target {target}, so it cannot be put back."
            )
        if assignment.submitted_at is None and labelled and labelled >= needed:
            done = {"state": State.SUBMITTED, "submitted_at": time.time(), "expires_at": None}
            db.execute(assignments.update().filter_by(id=assignment.id).values(done))
