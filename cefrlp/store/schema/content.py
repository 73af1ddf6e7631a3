"""What is annotated, and the project's own history."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)

from cefrlp.store.schema.base import metadata

# One row. `id` tells this project's HITs from another's.
project = Table(
    "project",
    metadata,
    Column("id", Text, primary_key=True),
)

sources = Table(
    "sources",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("book", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("module", Text, nullable=False),
    Column("licence", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("credit", Text, nullable=False),
)

sentences = Table(
    "sentences",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("text", Text, nullable=False),
    Column("before", JSON, nullable=False),
    Column("after", JSON, nullable=False),
    Column("source_id", ForeignKey("sources.id"), nullable=False),
)

sets = Table(
    "sets",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("opened", Boolean, nullable=False, default=False),
    # A set from a release keeps that release's counts. Otherwise the settings apply.
    Column("places", Integer),
    Column("keep", Integer),
)

targets = Table(
    "targets",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("key", Text, nullable=False, unique=True),
    Column("lemma", Text, nullable=False),
    Column("pos", Text, nullable=False),
    Column("level", Text),
    Column("tokens", Text, nullable=False),  # joined by spaces, as are the neighbours'
    Column("index", Integer, nullable=False),
    Column("text", Text, nullable=False),
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Column("before", JSON, nullable=False),
    Column("after", JSON, nullable=False),
    Column("before_tokens", Text, nullable=False),
    Column("after_tokens", Text, nullable=False),
    Column("source_id", ForeignKey("sources.id")),
    Column("set_id", ForeignKey("sets.id"), index=True),
    # A target removed from a draft is withdrawn and in no set, so it is not selected again.
    Column("withdrawn", Boolean, nullable=False, default=False),
)

candidates = Table(
    "candidates",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("target_id", ForeignKey("targets.id"), nullable=False),
    Column("word", Text, nullable=False),
    Column("level", Text),
    Column("origin", Text, nullable=False),
    Column("override", Integer),
    UniqueConstraint("target_id", "word"),
)

events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("time", Double, nullable=False),
    Column("action", Text, nullable=False),
    Column("details", JSON, nullable=False),
)

used_resources = Table(
    "used_resources",
    metadata,
    Column("name", Text, primary_key=True),
    Column("version", Text, primary_key=True),
    Column("role", Text, primary_key=True),
    Column("licence", Text, nullable=False),
    Column("credit", Text, nullable=False),
)
