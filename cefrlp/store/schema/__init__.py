"""Every table, for SQLite and PostgreSQL alike. A change here needs a migration."""

from cefrlp.store.schema import access, annotation, content, ledger
from cefrlp.store.schema.base import metadata

__all__ = ["access", "annotation", "content", "ledger", "metadata"]
