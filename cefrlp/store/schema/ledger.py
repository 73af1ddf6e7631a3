"""What was published and paid on crowd platforms. Amounts are cents."""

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

# A HIT or a study. It is written here before it is sent.
orders = Table(
    "orders",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("reference", Text, nullable=False, unique=True),
    Column("platform", Text, nullable=False),
    Column("endpoint", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("remote_id", Text, nullable=False),
    Column("wanted", Integer, nullable=False),
    Column("published", Integer, nullable=False),
    Column("reward", Integer, nullable=False),
    Column("fee", Integer, nullable=False),
    Column("charged", Boolean, nullable=False),
    Column("set_id", ForeignKey("sets.id")),
    Column("other_sets", JSON, nullable=False),  # that share a short HIT
    Column("masters", Boolean),
    Column("sets_each", Double, nullable=False),
    Column("minutes", Integer, nullable=False),
    Column("code", Text, nullable=False),
    # What a study pays someone who fails the qualification test, and for how many at most.
    Column("test_reward", Integer, nullable=False),
    Column("test_fee", Integer, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
)

# One worker's paid unit of work under an order.
submissions = Table(
    "submissions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("order_reference", ForeignKey("orders.reference"), nullable=False),
    Column("remote_id", Text, nullable=False),
    Column("annotator_id", ForeignKey("annotators.id"), nullable=False),
    Column("status", Text, nullable=False),
    Column("assignment_id", ForeignKey("assignments.id")),  # once a HIT's answer is stored
    Column("problem", Text, nullable=False),  # why it is set aside instead
    Column("answer", Text, nullable=False),  # as it came
    Column("created_at", Double, nullable=False),
    Column("deadline", Double),  # by which a study's participant must finish
    UniqueConstraint("order_reference", "remote_id"),
)

# Written before it is sent, so one that is not `paid` may or may not have gone through.
bonuses = Table(
    "bonuses",
    metadata,
    Column("token", Text, primary_key=True),
    Column("submission_id", ForeignKey("submissions.id"), nullable=False),
    Column("amount", Integer, nullable=False),
    Column("fee", Integer, nullable=False),
    Column("reason", Text, nullable=False),
    Column("paid", Boolean, nullable=False),
    Column("created_at", Double, nullable=False),
    UniqueConstraint("submission_id", "amount", "reason"),
)
