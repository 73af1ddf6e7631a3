"""Versioned changes to the schema (Alembic). A revision's name is its project format."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from cefrlp.errors import check_format
from cefrlp.settings import FORMAT
from cefrlp.settings.annotation import AnnotationSettings
from cefrlp.store.database import Database, StoreError


def upgrade(database: Database, settings: AnnotationSettings) -> None:
    """Bring a database to this release's format, in one transaction. A newer one is refused."""
    with database.reading() as db:
        found = _format(db)
    if isinstance(found, str):
        raise StoreError(
            f"The database {database.name} holds another program's tables. "
            "Give the project an empty database of its own."
        )
    if found is not None:
        check_format(str(database.name), "project", found, FORMAT)
    if found != FORMAT:
        from alembic import command
        from alembic.config import Config

        with database.writing() as db:
            counts = {"places": settings.annotators, "keep": settings.keep}
            config = Config(attributes={"connection": db, "counts": counts})
            config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
            command.upgrade(config, "head")


def _format(db: Connection) -> int | str | None:
    if not inspect(db).has_table("alembic_version"):
        return None
    revision = str(db.scalar(text("SELECT version_num FROM alembic_version")))
    return int(revision) if revision.isdecimal() else revision
