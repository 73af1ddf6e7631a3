"""What tells a project from every other, and copying a whole project between databases."""

import uuid
from dataclasses import dataclass

from sqlalchemy import Connection, exists, func, select

from cefrlp.store.database import insert_all
from cefrlp.store.schema import annotation, content, metadata


@dataclass(frozen=True, slots=True, kw_only=True)
class Identity:
    id: str
    first_format: int


def read_identity(db: Connection) -> Identity | None:
    row = db.execute(select(content.project)).mappings().first()
    return Identity(**row) if row else None


def add_identity(db: Connection, format: int) -> Identity:
    """The project's identity, made if it has none."""
    if not (found := read_identity(db)):
        found = Identity(id=uuid.uuid4().hex, first_format=format)
        db.execute(content.project.insert().values(id=found.id, first_format=format))
    return found


def is_empty(db: Connection) -> bool:
    tables = (content.sentences, content.targets, annotation.annotators)
    return not any(db.scalar(select(exists().select_from(table))) for table in tables)


def copy_tables(source: Connection, empty: Connection) -> None:
    for table in reversed(metadata.sorted_tables):
        empty.execute(table.delete())
    for table in metadata.sorted_tables:
        rows = source.execute(table.select().execution_options(yield_per=10_000))
        insert_all(empty, table, map(dict, rows.mappings()))
        if empty.dialect.name == "postgresql" and (id := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, id.name)
            empty.execute(select(func.setval(sequence, func.max(id))))
