"""Reading and changing the targets of draft sets."""

from typing import Any

from sqlalchemy import Connection, select

from cefrlp.store.schema.content import candidates, sets, targets


def draft_ids(db: Connection) -> list[int]:
    query = select(targets.c.id).join(sets).where(~sets.c.opened).order_by(targets.c.id)
    return list(db.scalars(query))


def is_open(db: Connection, target: int) -> bool:
    return bool(db.scalar(select(sets.c.opened).join(targets).where(targets.c.id == target)))


def update_target(db: Connection, target: int, **values: Any) -> None:
    db.execute(targets.update().filter_by(id=target).values(values))


def update_candidate(db: Connection, target: int, word: str, **values: Any) -> None:
    db.execute(candidates.update().filter_by(target_id=target, word=word).values(values))


def add_candidate(db: Connection, target: int, word: str, **values: Any) -> None:
    db.execute(candidates.insert().values(target_id=target, word=word, **values))


def remove_candidate(db: Connection, target: int, word: str) -> None:
    db.execute(candidates.delete().filter_by(target_id=target, word=word))
