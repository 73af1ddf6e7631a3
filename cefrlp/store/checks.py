"""Hidden checks in and out of the database."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, func, select

from cefrlp.records import Label
from cefrlp.store.database import insert_rows
from cefrlp.store.places import State
from cefrlp.store.schema.access import checks
from cefrlp.store.schema.annotation import annotators, assignments, check_answers, flags, judgments
from cefrlp.store.schema.content import candidates, sets, targets

_SETS_SEARCHED = 3


def read_checks(db: Connection, assignment_id: int) -> dict[int, int]:
    """The right label of each candidate that checks this assignment."""
    query = select(checks.c.candidate_id, checks.c.agreed).filter_by(assignment_id=assignment_id)
    return dict(db.execute(query).all())


def add_checks(db: Connection, assignment_id: int, right: Iterable[tuple[int, int]]) -> None:
    insert_rows(db, checks, ((assignment_id, *check) for check in right))


def add_check_answers(db: Connection, assignment_id: int, labels: Mapping[int, int]) -> None:
    """Mark the labels that answer this assignment's checks. The first answer stands."""
    right = read_checks(db, assignment_id)
    rows = (
        (assignment_id, id, labels[id], labels[id] == right[id])
        for id in right.keys() & labels.keys()
    )
    insert_rows(db, check_answers, rows, keep_first=True)


def agreed_candidates(db: Connection, annotator_id: int | None) -> dict[int, dict[int, list[int]]]:
    """Unanimous candidates by target and label, from a few finished sets new to this annotator."""
    a = assignments.c
    theirs = select(a.id).where(a.annotator_id == annotator_id)
    excluded = select(annotators.c.id).where(annotators.c.excluded)
    counted = (a.state == State.SUBMITTED) & a.annotator_id.not_in(excluded)
    finished = db.scalars(
        select(sets.c.id)
        .join(assignments)
        .where(counted, sets.c.id.not_in(theirs.with_only_columns(a.set_id)))
        .group_by(sets.c.id, sets.c.places, sets.c.extra)
        .having(func.count() >= sets.c.places + sets.c.extra)
        .order_by(func.random())
        .limit(_SETS_SEARCHED)
    ).all()
    seen = select(candidates.c.target_id).join(checks).where(checks.c.assignment_id.in_(theirs))
    lowest = func.min(judgments.c.label)
    rows = db.execute(
        select(candidates.c.target_id, candidates.c.id, lowest)
        .select_from(assignments.join(judgments).join(candidates).join(targets))
        .join(sets, sets.c.id == a.set_id)
        .where(counted, a.set_id.in_(finished), candidates.c.override.is_(None))
        .where(~targets.c.withdrawn, targets.c.id.not_in(seen))
        .where(targets.c.id.not_in(select(flags.c.target_id)))
        .group_by(candidates.c.target_id, candidates.c.id, sets.c.places)
        .having(lowest == func.max(judgments.c.label), lowest != int(Label.MAYBE))
        .having(func.count() >= sets.c.places)
    )
    agreed: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for target, candidate, label in rows:
        agreed[target][label].append(candidate)
    return agreed
