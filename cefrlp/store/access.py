"""Links, the steps before a first set, and unfinished forms, in and out of the database."""

import time
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from cefrlp.store.database import insert_rows
from cefrlp.store.schema.access import form_states, links, steps


def add_link(db: Connection, **values: object) -> None:
    db.execute(links.insert().values(**values, created_at=time.time()))


def read_links(db: Connection, **equal_to: object) -> Sequence[Row[Any]]:
    """Links in order, such as the live ones: `read_links(db, revoked_at=None)`."""
    return db.execute(select(links).filter_by(**equal_to).order_by(links.c.id)).all()


def end_links(db: Connection, ids: Collection[int]) -> None:
    live = links.update().where(links.c.id.in_(ids), links.c.revoked_at.is_(None))
    db.execute(live.values(revoked_at=time.time()))


def read_steps(db: Connection, annotator_id: int) -> set[tuple[str, str]]:
    """Each step that is done, with its version."""
    query = select(steps.c.step, steps.c.version).filter_by(annotator_id=annotator_id)
    return {(step, version) for step, version in db.execute(query)}


def add_step(db: Connection, annotator_id: int, step: str, version: str) -> None:
    insert_rows(db, steps, [(annotator_id, str(step), version, time.time())], keep_first=True)


def read_form_state(db: Connection, assignment_id: int) -> Any:
    return db.scalar(select(form_states.c.state).filter_by(assignment_id=assignment_id))


def write_form_state(db: Connection, assignment_id: int, state: object) -> None:
    """`None` deletes it."""
    db.execute(form_states.delete().filter_by(assignment_id=assignment_id))
    if state is not None:
        db.execute(form_states.insert().values(assignment_id=assignment_id, state=state))
