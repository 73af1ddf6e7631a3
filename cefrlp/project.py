"""A project: a folder with `cefrlp.toml`, and its database."""

from __future__ import annotations

import uuid
from contextlib import AbstractContextManager, closing
from pathlib import Path

from sqlalchemy import Connection, exc, make_url, select

from cefrlp.errors import CefrlpError, InputError
from cefrlp.files.atomic import write_text
from cefrlp.progress import notice
from cefrlp.settings import Settings, new_settings, read_settings, settings_text
from cefrlp.store import migrations
from cefrlp.store.copying import copy_tables
from cefrlp.store.database import Database
from cefrlp.store.schema import content

SETTINGS_FILE = "cefrlp.toml"
DATABASE_FILE = "cefrlp.db"


class Project:
    """An open project. One object can be shared between threads."""

    def __init__(self, folder: str | Path = ".") -> None:
        self.folder = Path(folder)
        if not (self.folder / SETTINGS_FILE).is_file():
            raise CefrlpError(
                f"{self.folder.absolute()} holds no {SETTINGS_FILE}. "
                "Name a project with -p DIR, or make one: cefrlp init DIR"
            )
        self.settings = read_settings(self.folder / SETTINGS_FILE)
        self.database = _open_database(self.folder, self.settings)
        if self.database.is_sqlite and not (self.folder / DATABASE_FILE).is_file():
            raise CefrlpError(
                f"{self.folder / DATABASE_FILE} is missing. Put it back from a backup, "
                f"or start empty with: cefrlp init {self.folder}"
            )
        migrations.upgrade(self.database, self.settings.annotation)
        self.id = self._identity()

    @classmethod
    def create(cls, folder: str | Path, settings: Settings | None = None) -> Project:
        """Make a project. One that is already there is opened, and keeps its settings."""
        path = Path(folder, SETTINGS_FILE)
        path.parent.mkdir(parents=True, exist_ok=True)
        settings = read_settings(path) if path.exists() else settings or new_settings()
        database = _open_database(path.parent, settings)
        migrations.upgrade(database, settings.annotation)
        database.close()
        if not path.exists():
            write_text(path, settings_text(settings))
        return cls(folder)

    def reading(self) -> AbstractContextManager[Connection]:
        return self.database.reading()

    def writing(self) -> AbstractContextManager[Connection]:
        """One transaction: all of it is stored, or none. Writers take turns; do not nest them."""
        return self.database.writing()

    def close(self) -> None:
        self.database.close()

    def _identity(self) -> str:
        """What tells this project from every other."""
        with self.reading() as db:
            if found := db.scalar(select(content.project.c.id)):
                return str(found)
        with self.writing() as db:
            if not self.database.is_sqlite and not db.scalar(select(content.project.c.id)):
                self._move_in(db)
            if not (found := db.scalar(select(content.project.c.id))):
                db.execute(content.project.insert().values(id=(found := uuid.uuid4().hex)))
        return str(found)

    def _move_in(self, db: Connection) -> None:
        """A new PostgreSQL database starts from the folder's SQLite one, if there is one."""
        if (path := self.folder / DATABASE_FILE).is_file():
            with closing(Database.in_file(path)) as old:
                migrations.upgrade(old, self.settings.annotation)
                with old.reading() as source:
                    copy_tables(source, db)
            notice(f"Copied {path} into PostgreSQL. That file is no longer used.")

    def __repr__(self) -> str:
        return f"Project({str(self.folder)!r})"


def _open_database(folder: Path, settings: Settings) -> Database:
    if not settings.database:
        return Database.in_file(folder / DATABASE_FILE)
    try:
        url = make_url(settings.database)
    except (exc.ArgumentError, ValueError):
        url = None
    if url is None or not url.drivername.startswith("postgres"):
        problem = "database must be empty, or a URL such as postgresql://user@host/name."
        raise InputError(folder / SETTINGS_FILE, problem)
    return Database(url.set(drivername="postgresql+psycopg"))
