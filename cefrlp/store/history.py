"""The log of what curators did, and the outside resources that went into the project."""

import time
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Connection, select

from cefrlp.records import UsedResource
from cefrlp.store.schema.content import events, used_resources


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    time: float
    action: str
    details: dict[str, Any]


def log(db: Connection, action: str, **details: object) -> None:
    db.execute(events.insert().values(time=time.time(), action=action, details=details))


def read_events(db: Connection) -> list[Event]:
    rows = db.execute(select(events).order_by(events.c.id))
    return [Event(time=row.time, action=row.action, details=row.details) for row in rows]


def record_resource(db: Connection, used: UsedResource) -> None:
    """Note a resource for the release's manifest and card."""
    key = {"role": used.role, "name": used.name, "version": used.version}
    if not db.execute(select(used_resources).filter_by(**key)).first():
        db.execute(used_resources.insert().values(asdict(used)))


def read_resources(db: Connection) -> list[UsedResource]:
    return sorted(UsedResource(**row) for row in db.execute(select(used_resources)).mappings())
