"""Hidden checks in and out of the database."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, func, select

from cefrlp.records import Label
from cefrlp.store.database import insert_rows
from cefrlp.store.places import State
from cefrlp.store.schema.access import checks
from cefrlp.store.schema.annotation import annotators, assignments, check_answers, flags, judgments
from cefrlp.store.schema.content import candidates, sets, targets

_SETS_SEARCHED = 3
ByLabel = dict[int, list[int]]  # a target's candidates by their right label


def read_checks(db: Connection, assignment_id: int) -> dict[int, int]:
    """The right label of each candidate that checks this assignment."""
    query = select(checks.c.candidate_id, checks.c.agreed).filter_by(assignment_id=assignment_id)
    return dict(db.execute(query).all())


def add_checks(db: Connection, assignment_id: int, right: Iterable[tuple[int, int]]) -> None:
    insert_rows(db, checks, ((assignment_id, *check) for check in right), keep_first=True)


def checked_sets(db: Connection, annotator_id: int) -> dict[int, int]:
    """For each candidate that was to check an annotator, the set that it went with."""
    query = select(checks.c.candidate_id, assignments.c.set_id).join(assignments)
    query = query.where(assignments.c.annotator_id == annotator_id).order_by(assignments.c.id)
    return dict(db.execute(query).all())


def gold_candidates(db: Connection, annotator_id: int | None) -> list[tuple[int, ByLabel]]:
    """For each gold target, how often it has been asked, and the candidates that may be now.

    With an annotator, that is how often it was asked of them, and what they have not met.
    """
    c = candidates.c
    gold = c.target_id.in_(select(targets.c.id).filter_by(gold=True)), c.gold_label.is_not(None)
    if not (rows := db.execute(select(c.target_id, c.id, c.gold_label).where(*gold)).all()):
        return []
    query = select(checks.c.candidate_id, func.count()).group_by(checks.c.candidate_id)
    if annotator_id is not None:
        query = query.join(assignments).where(assignments.c.annotator_id == annotator_id)
    times = Counter(dict(db.execute(query).all()))
    used: Counter[int] = Counter()
    found: dict[int, ByLabel] = defaultdict(lambda: defaultdict(list))
    for target, id, label in sorted(rows, key=lambda row: (times[row.id], row.id)):
        used[target] += times[id]
        if annotator_id is None or not times[id]:
            found[target][label].append(id)
    return [(used[target], by_label) for target, by_label in found.items()]


def add_check_answers(db: Connection, assignment_id: int, labels: Mapping[int, int]) -> None:
    """Mark the labels that answer this assignment's checks. The first answer stands."""
    right = read_checks(db, assignment_id)
    rows = (
        (assignment_id, id, labels[id], labels[id] == right[id])
        for id in right.keys() & labels.keys()
    )
    insert_rows(db, check_answers, rows, keep_first=True)


def agreed_candidates(db: Connection, annotator_id: int | None) -> dict[int, ByLabel]:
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
    agreed: dict[int, ByLabel] = defaultdict(lambda: defaultdict(list))
    for target, candidate, label in rows:
        agreed[target][label].append(candidate)
    return agreed
