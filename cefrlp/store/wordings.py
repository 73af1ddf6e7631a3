"""Each version of what annotators read, and which assignments were shown it."""

import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row, func, select

from cefrlp.records import AnnotatorKind
from cefrlp.store.database import insert_rows
from cefrlp.store.schema.access import shown_wordings, wordings
from cefrlp.store.schema.annotation import annotators, assignments


def add_wording(db: Connection, instructions: str, texts: Mapping[str, str]) -> int:
    adding = wordings.insert().values(instructions=instructions, texts=texts, time=time.time())
    return int(db.execute(adding.returning(wordings.c.id)).scalar_one())


def read_wordings(db: Connection, *, limit: int | None = None) -> Sequence[Row[Any]]:
    """The newest first, each with `id`, `instructions` and `texts`."""
    return db.execute(select(wordings).order_by(wordings.c.id.desc()).limit(limit)).all()


def add_shown(db: Connection, pairs: Iterable[tuple[int, int]]) -> None:
    """Each pair is an assignment and a wording."""
    insert_rows(db, shown_wordings, pairs, keep_first=True)


def read_shown(db: Connection, assignment_ids: Collection[int]) -> list[tuple[int, int]]:
    query = select(shown_wordings).where(shown_wordings.c.assignment_id.in_(assignment_ids))
    return sorted((assignment, wording) for assignment, wording in db.execute(query))


def wordings_issued(db: Connection) -> set[int]:
    return set(db.scalars(select(shown_wordings.c.wording_id).distinct()))


def count_shown(db: Connection) -> list[tuple[int | None, str, int]]:
    """People's submitted assignments by wording, or `None` if none is recorded, and by channel."""
    wording, a = shown_wordings.c.wording_id, assignments.c
    query = (
        select(wording, a.channel, func.count())
        .select_from(assignments.join(annotators).outerjoin(shown_wordings))
        .where(a.submitted_at.is_not(None), annotators.c.kind == AnnotatorKind.PERSON.value)
        .group_by(wording, a.channel)
    )
    return [(id, channel, count) for id, channel, count in db.execute(query)]
