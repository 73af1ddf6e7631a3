"""The practice and the qualification test, and how each annotator did in the test."""

import time
from dataclasses import asdict, dataclass, field
from typing import Any

from sqlalchemy import Connection, select

from cefrlp.store.schema.access import exercises, qualifications


@dataclass(frozen=True, slots=True, kw_only=True)
class Qualification:
    annotator_id: int
    passed: bool
    correct: int
    asked: int
    seconds: float
    time: float = field(default_factory=time.time)


def read_qualifications(db: Connection, **equal_to: object) -> list[Qualification]:
    query = select(qualifications).filter_by(**equal_to).order_by(qualifications.c.annotator_id)
    return [Qualification(**row) for row in db.execute(query).mappings()]


def add_qualification(db: Connection, result: Qualification) -> None:
    db.execute(qualifications.insert().values(asdict(result)))


def read_exercise(db: Connection, name: str) -> Any:
    return db.scalar(select(exercises.c.targets).filter_by(name=name))


def write_exercise(db: Connection, name: str, targets: object) -> None:
    """Nothing, such as an empty list, deletes it."""
    db.execute(exercises.delete().filter_by(name=name))
    if targets:
        db.execute(exercises.insert().values(name=name, targets=targets))
