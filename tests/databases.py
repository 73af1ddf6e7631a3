"""New databases for tests. Each kind is migrated once, and then copied."""

import uuid
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from cefrlp.settings.annotation import AnnotationSettings
from cefrlp.store import migrations
from cefrlp.store.database import Database


def migrate(database):
    with closing(database), database.writing() as db:
        migrations.upgrade(db, AnnotationSettings())


@cache
def migrated_sqlite():
    """The bytes of a file with today's tables, and no project in them yet."""
    with TemporaryDirectory() as folder:
        migrate(Database.in_file(path := Path(folder, "tables.db")))
        return path.read_bytes()


@contextmanager
def new_postgres(server, like=None):
    """The URL of a database that lasts for the block: an empty one, or a copy of the URL `like`."""
    import psycopg

    name, template = f"test_{uuid.uuid4().hex}", like.rpartition("/")[2] if like else "DEFAULT"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield f"{server.rpartition('/')[0]}/{name}"
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


class SharedStatements(dict):
    """SQLAlchemy's `compiled_cache`, for all engines of a dialect and not just for one.

    A command opens its project anew, and tests run thousands of commands in one process.
    """

    def get(self, key):
        return super().get((key[0].name, *key[1:]))

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)
