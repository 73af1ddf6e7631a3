"""How much work assignments held, and how long it took: what pay follows from."""

from collections.abc import Collection

from sqlalchemy import Connection, func, select

from cefrlp.records import AnnotatorKind
from cefrlp.store.database import batches
from cefrlp.store.places import has_targets
from cefrlp.store.schema.annotation import annotators, assignments, judgments
from cefrlp.store.schema.content import candidates, sets, targets


def with_targets(db: Connection, set_ids: Collection[int]) -> set[int]:
    """Those of the sets that have a target left to judge."""
    query = select(sets.c.id).where(has_targets(sets.c.id))
    return {id for some in batches(set_ids) for id in db.scalars(query.where(sets.c.id.in_(some)))}


def list_lengths(db: Connection) -> list[int]:
    """How many candidates each target to be judged has."""
    query = select(func.count()).select_from(targets.join(candidates)).group_by(targets.c.id)
    return list(db.scalars(query.where(~targets.c.withdrawn, targets.c.set_id.is_not(None))))


def paces(db: Connection) -> list[float]:
    """The seconds that a judgment took, in each timed assignment of a person that counts."""
    a = assignments.c
    size = select(func.count()).where(judgments.c.assignment_id == a.id).scalar_subquery()
    people = select(a.seconds, size).join(annotators).where(a.state == "submitted", a.seconds > 0)
    people = people.where(annotators.c.kind == AnnotatorKind.PERSON, ~annotators.c.excluded)
    return [seconds / count for seconds, count in db.execute(people) if count]


def label_counts(db: Connection, assignment_ids: Collection[int]) -> list[int]:
    """How often each label that these assignments use was given."""
    theirs = select(func.count()).where(judgments.c.assignment_id.in_(assignment_ids))
    return list(db.scalars(theirs.group_by(judgments.c.label)))
