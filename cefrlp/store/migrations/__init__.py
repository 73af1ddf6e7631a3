"""Versioned changes to the schema (Alembic). A revision's name is its project format."""

from cefrlp.store.database import Database
from cefrlp.store.schema import metadata


def upgrade(database: Database) -> None:
    with database.writing() as db:
        metadata.create_all(db)
