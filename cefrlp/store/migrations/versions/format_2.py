"""Format 2: each set's own design, what was asked, phrases, sources of levels, gold items."""

from typing import Any

import sqlalchemy as sa
from alembic import context, op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    _add("project", _required("first_format", sa.Integer, "1"))
    _add("sets", sa.Column("design", sa.Text), _required("extra", sa.Integer, "0"))
    _add("assignments", sa.Column("asked", sa.JSON))
    _targets_and_candidates()
    _form_states()
    _wordings_and_exercises()
    _ledger()
    _bookmarks()
    op.create_table(
        "opinions",
        sa.Column("annotator_id", sa.Integer, sa.ForeignKey("annotators.id"), primary_key=True),
        sa.Column("target_id", sa.Integer, sa.ForeignKey("targets.id"), primary_key=True),
        sa.Column("word", sa.Text, primary_key=True),
        sa.Column("label", sa.SmallInteger, nullable=False),
    )
    # Until it came back, a sheet could be told from any other table only by its place.
    op.execute(
        "UPDATE assignments SET reference = 'issued' WHERE channel = 'sheet' AND submitted_at IS "
        "NULL AND id NOT IN (SELECT assignment_id FROM judgments)"
    )
    # Format 1's open sets followed the settings. They keep the ones that hold today.
    op.execute(
        sa.text(
            "UPDATE sets SET places = coalesce(places, :places), keep = coalesce(keep, :keep), "
            "design = 'paper' WHERE opened"
        ).bindparams(**context.config.attributes["counts"])
    )


def _targets_and_candidates() -> None:
    _add(
        "targets",
        _required("length", sa.Integer, "1"),
        _required("tag", sa.Text, ""),
        sa.Column("level_source", sa.Text),
        sa.Column("cut_with", sa.Text),
        _required("vetted", sa.Boolean, sa.false()),
        _required("gold", sa.Boolean, sa.false()),
    )
    _add(
        "candidates",
        sa.Column("level_source", sa.Text),
        sa.Column("chance", sa.Double),
        sa.Column("gold_label", sa.Integer),
    )
    # SQLite takes a reference only together with its column.
    op.execute(
        "ALTER TABLE candidates ADD COLUMN set_id INTEGER "
        "CONSTRAINT fk_candidates_set_id REFERENCES sets (id)"
    )
    op.create_index("ix_candidates_set_id", "candidates", ["set_id"])
    op.create_table(
        "removed_candidates",
        sa.Column("target_id", sa.Integer, sa.ForeignKey("targets.id"), primary_key=True),
        sa.Column("word", sa.Text, primary_key=True),
        sa.Column("candidate", sa.JSON, nullable=False),
    )


def _form_states() -> None:
    op.create_table(
        "form_states",
        sa.Column("assignment_id", sa.Integer, sa.ForeignKey("assignments.id"), primary_key=True),
        sa.Column("state", sa.JSON, nullable=False),
    )
    op.execute("INSERT INTO form_states SELECT assignment_id, state FROM drafts")
    op.drop_table("drafts")


def _bookmarks() -> None:
    op.create_table(
        "bookmarks",
        sa.Column("curator", sa.Text, primary_key=True),
        sa.Column("page", sa.Text, primary_key=True),
        sa.Column("target_id", sa.Integer, nullable=False),
    )


def _ledger() -> None:
    _add("submissions", sa.Column("deadline", sa.Double))
    _add("orders", _required("other_sets", sa.JSON, "[]"), _required("share", sa.Double, "1"))
    for name in ("test_reward", "test_fee", "failures"):
        _add("orders", _required(name, sa.Integer, "0"))
    # SQLite cannot change a column's type.
    op.execute("UPDATE orders SET share = sets_each")
    op.execute("ALTER TABLE orders DROP COLUMN sets_each")
    op.execute("ALTER TABLE orders RENAME COLUMN share TO sets_each")


def _wordings_and_exercises() -> None:
    op.create_index("ix_targets_gold", "targets", ["gold"])
    op.create_table(
        "wordings",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("instructions", sa.Text, nullable=False),
        sa.Column("texts", sa.JSON, nullable=False),
        sa.Column("time", sa.Double, nullable=False),
    )
    op.create_table(
        "shown_wordings",
        sa.Column("assignment_id", sa.Integer, sa.ForeignKey("assignments.id"), primary_key=True),
        sa.Column("wording_id", sa.Integer, sa.ForeignKey("wordings.id"), primary_key=True),
    )
    op.create_table(
        "exercises",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("targets", sa.JSON, nullable=False),
    )
    op.create_table(
        "qualifications",
        sa.Column("annotator_id", sa.Integer, sa.ForeignKey("annotators.id"), primary_key=True),
        sa.Column("passed", sa.Boolean, nullable=False),
        sa.Column("correct", sa.Integer, nullable=False),
        sa.Column("asked", sa.Integer, nullable=False),
        sa.Column("seconds", sa.Double, nullable=False),
        sa.Column("time", sa.Double, nullable=False),
    )


def _required(name: str, kind: Any, default: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, server_default=default)


def _add(table: str, *columns: sa.Column[Any]) -> None:
    for column in columns:
        op.add_column(table, column)
