"""How the work was done: the counts that a release's card gives."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, case, func, select

from cefrlp.store.schema.annotation import annotators, assignments, check_answers
from cefrlp.store.schema.content import targets


def submitted_work(db: Connection) -> Sequence[Row[*tuple[Any, ...]]]:
    """Every submitted assignment, with its annotator's kind and platform."""
    a = assignments.c
    query = select(a.set_id, a.annotator_id, a.channel, a.seconds, a.submitted_at)
    query = query.add_columns(annotators.c.kind, annotators.c.platform).join(annotators)
    return db.execute(query.where(a.submitted_at.is_not(None)).order_by(a.id)).all()


def count_withdrawn(db: Connection) -> tuple[int, int]:
    """The targets that were removed in vetting, and those withdrawn from a set."""
    gone = select(func.count(), func.count(targets.c.set_id)).where(targets.c.withdrawn)
    every, in_sets = db.execute(gone).one()
    return every - in_sets, in_sets


def count_checks(db: Connection) -> tuple[int, int]:
    """The answers to hidden checks, and how many of them were right."""
    passed = func.count(case((check_answers.c.passed, 1)))
    answers, right = db.execute(select(func.count(), passed).select_from(check_answers)).one()
    return answers, right
