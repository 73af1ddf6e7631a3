"""Connections and transactions, the same on SQLite and PostgreSQL."""

import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Table,
    Text,
    cast,
    create_engine,
    event,
    exc,
    func,
    select,
)

from cefrlp.errors import CefrlpError, missing_extra

T = TypeVar("T")
Ids = NDArray[np.int64]

_WAIT_SECONDS = 600
_ROWS_A_STATEMENT = 500
_WRITE_LOCK = 0xCEF21B  # any number: the key of PostgreSQL's advisory lock
_FAILURES = (exc.OperationalError, exc.DatabaseError, exc.InterfaceError)
_OWN_DATABASE = " Give the project an empty database that its role owns: createdb -O ROLE NAME"
# By SQLSTATE: no privilege, no schema, a clashing table, and two writers of one row.
_REMEDIES = dict.fromkeys(("42501", "3F000", "42P07", "42710"), _OWN_DATABASE) | dict.fromkeys(
    ("23503", "23505"), " Somebody changed the project meanwhile; run this again."
)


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
        event.listen(self.engine, "connect", _prepare_sqlite if self.is_sqlite else _check_encoding)
        # Only when its last connection closes does SQLite move all that is new into the one file.
        weakref.finalize(self, self.engine.dispose)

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
    def writing(self, *, bulk: bool = False) -> Iterator[Connection]:
        """A `bulk` writer adds rows to PostgreSQL beside the others, until its `take_turn`."""
        early = self.is_sqlite or not bulk
        with self._turn if early else nullcontext(), self._connection() as db:
            if self.is_sqlite:
                db.exec_driver_sql("BEGIN IMMEDIATE")
            elif early:
                take_turn(db)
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
            remedy = _REMEDIES.get(getattr(error.orig, "sqlstate", ""), "")
            if not remedy and type(error) not in _FAILURES:
                raise
            cause = str(error.orig).strip().splitlines()[0]
            raise StoreError(f"The database {self.name} failed: {cause}.{remedy}") from error


def _prepare_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # transactions begin where `Database` says
    # FULL makes a commit outlast a power cut; secure_delete makes an erased id really go.
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _check_encoding(connection: Any, _: object) -> None:
    if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
        connection.close()
        raise StoreError(
            f"The database's encoding is {encoding}, which cannot hold all text. "
            "Make one with: createdb -E UTF8 -T template0 NAME"
        )


def take_turn(db: Connection) -> None:
    """Wait until no other writer is at work. In SQLite, a writer has waited already."""
    if db.dialect.name == "postgresql":
        db.execute(select(func.pg_advisory_xact_lock(_WRITE_LOCK)))


def batches(items: Iterable[T], size: int = 10_000) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def insert_all(db: Connection, table: Table, rows: Iterable[Mapping[str, Any]]) -> None:
    for batch in batches(rows):
        db.execute(table.insert(), batch)


def insert_rows(
    db: Connection, table: Table, rows: Iterable[tuple[object, ...]], *, keep_first: bool = False
) -> None:
    """Whole rows of plain values, straight to the driver: several times as fast as `insert_all`."""
    names = ", ".join(f'"{column.name}"' for column in table.columns)
    marks = ", ".join(["?" if db.dialect.name == "sqlite" else "%s"] * len(table.columns))
    for batch in batches(rows, _ROWS_A_STATEMENT):
        values = ", ".join([f"({marks})"] * len(batch))
        statement = f"INSERT INTO {table.name} ({names}) VALUES {values}"
        cells = tuple(chain.from_iterable(batch))
        db.exec_driver_sql(statement + " ON CONFLICT DO NOTHING" * keep_first, cells)


def joined(column: ColumnElement[Any]) -> ColumnElement[str]:
    """A group's numbers in one string, which is many times faster to fetch than a row each."""
    return func.aggregate_strings(cast(column, Text), " ")


def numbers(text: str) -> Ids:
    return np.fromstring(text, dtype=np.int64, sep=" ")


def next_id(db: Connection, table: Table) -> int:
    """The next number in a table that we number ourselves, so that a release's ids carry over."""
    return int(db.scalar(select(func.max(table.c.id))) or 0) + 1
