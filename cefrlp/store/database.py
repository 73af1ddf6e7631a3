"""Connections and transactions, the same on SQLite and PostgreSQL."""

import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, Self, TypeVar

from sqlalchemy import URL, Connection, Table, create_engine, event, exc, func, select

from cefrlp.errors import CefrlpError, missing_extra

T = TypeVar("T")

_WAIT_SECONDS = 600
_WRITE_LOCK = 0xCEF21B  # any number: the key of PostgreSQL's advisory lock


class StoreError(CefrlpError):
    """The database could not be reached or written. The transaction changed nothing."""


class Database:
    """Readers see one moment. Writers take turns, so a count read while writing stays true."""

    def __init__(self, url: URL) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.name = url.database if self.is_sqlite else url.render_as_string()
        # Threads queue here: SQLite's own wait is a poll, with ever longer sleeps.
        self._turn = threading.RLock()
        arguments = {"timeout": _WAIT_SECONDS} if self.is_sqlite else {"connect_timeout": 10}
        try:
            self.engine = create_engine(
                url,
                connect_args=arguments,
                hide_parameters=True,
                pool_pre_ping=not self.is_sqlite,
                pool_size=10,
                max_overflow=-1 if self.is_sqlite else 10,
            )
        except ModuleNotFoundError as error:
            raise missing_extra(error) from None
        if self.is_sqlite:
            event.listen(self.engine, "connect", _prepare_sqlite)

    @classmethod
    def in_file(cls, path: Path) -> Self:
        return cls(URL.create("sqlite", database=str(path.absolute())))

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._connection() as db:
            if self.is_sqlite:
                db.exec_driver_sql("BEGIN")
            else:
                db.execution_options(isolation_level="REPEATABLE READ")
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._turn, self._connection() as db:
            if self.is_sqlite:
                db.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                db.execute(select(func.pg_advisory_xact_lock(_WRITE_LOCK)))
            yield db
            db.commit()

    def forget_old_pages(self) -> None:
        """Empty SQLite's write-ahead log, which still holds rows as they were before a change."""
        if self.is_sqlite:
            with self._turn, self._connection() as db:
                db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as db:
                yield db
        except exc.DBAPIError as error:
            if type(error) not in (exc.OperationalError, exc.DatabaseError, exc.InterfaceError):
                raise
            cause = str(error.orig).strip().splitlines()[0]
            raise StoreError(f"The database {self.name} failed: {cause}.") from error


def _prepare_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # transactions begin where `Database` says
    # FULL makes a commit outlast a power cut; secure_delete makes an erased id really go.
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def batches(items: Iterable[T], size: int = 10_000) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def insert_all(db: Connection, table: Table, rows: Iterable[Mapping[str, Any]]) -> None:
    for batch in batches(rows):
        db.execute(table.insert(), batch)


def next_id(db: Connection, table: Table) -> int:
    """The next number in a table that we number ourselves, so that a release's ids carry over."""
    return int(db.scalar(select(func.max(table.c.id))) or 0) + 1
