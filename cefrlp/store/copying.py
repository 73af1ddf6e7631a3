"""A whole project from one database to another."""

from sqlalchemy import Connection, func, select

from cefrlp.store.database import insert_all
from cefrlp.store.schema import metadata


def copy_tables(source: Connection, empty: Connection) -> None:
    for table in metadata.sorted_tables:
        rows = source.execute(table.select().execution_options(yield_per=10_000))
        insert_all(empty, table, map(dict, rows.mappings()))
        if empty.dialect.name == "postgresql" and (id := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, id.name)
            empty.execute(select(func.setval(sequence, func.max(id))))
