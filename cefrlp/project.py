"""A project: a folder with `cefrlp.toml`, and its database."""

from __future__ import annotations

import uuid
from contextlib import AbstractContextManager
from pathlib import Path

from sqlalchemy import URL, Connection, exc, make_url, select

from cefrlp.errors import CefrlpError, InputError
from cefrlp.files.atomic import write_text
from cefrlp.settings import Settings, read_settings, settings_text
from cefrlp.store import migrations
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
        self._database = _open_database(self.folder, self.settings)
        if self._database.is_sqlite and not (self.folder / DATABASE_FILE).is_file():
            raise CefrlpError(
                f"{self.folder / DATABASE_FILE} is missing. Put it back from a backup, "
                f"or start empty with: cefrlp init {self.folder}"
            )
        migrations.upgrade(self._database)
        self.id = self._identity()

    @classmethod
    def create(cls, folder: str | Path, settings: Settings | None = None) -> Project:
        """Make a project. One that is already there is opened, and keeps its settings."""
        path = Path(folder, SETTINGS_FILE)
        path.parent.mkdir(parents=True, exist_ok=True)
        settings = read_settings(path) if path.exists() else settings or Settings()
        database = _open_database(path.parent, settings)
        migrations.upgrade(database)
        database.engine.dispose()
        if not path.exists():
            write_text(path, settings_text(settings))
        return cls(folder)

    def reading(self) -> AbstractContextManager[Connection]:
        return self._database.reading()

    def writing(self) -> AbstractContextManager[Connection]:
        """One transaction: all of it is stored, or none. Writers take turns; do not nest them."""
        return self._database.writing()

    def close(self) -> None:
        self._database.engine.dispose()

    def _identity(self) -> str:
        """What tells this project from every other."""
        with self.reading() as db:
            if found := db.scalar(select(content.project.c.id)):
                return str(found)
        with self.writing() as db:
            if not (found := db.scalar(select(content.project.c.id))):
                db.execute(content.project.insert().values(id=(found := uuid.uuid4().hex)))
        return str(found)

    def __repr__(self) -> str:
        return f"Project({str(self.folder)!r})"


def _open_database(folder: Path, settings: Settings) -> Database:
    if not settings.database:
        return Database(URL.create("sqlite", database=str((folder / DATABASE_FILE).absolute())))
    try:
        url = make_url(settings.database)
    except (exc.ArgumentError, ValueError):
        url = None
    if url is None or not url.drivername.startswith("postgres"):
        problem = "database must be empty, or a URL such as postgresql://user@host/name."
        raise InputError(folder / SETTINGS_FILE, problem)
    return Database(url.set(drivername="postgresql+psycopg"))
