"""The ledger: every order, submission and bonus, and so what has been spent."""

import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass

from filelock import FileLock, Timeout
from sqlalchemy import Connection, func, select

from cefrlp.errors import CefrlpError
from cefrlp.project import Project
from cefrlp.settings.hits import HitSettings
from cefrlp.store.schema.annotation import annotators
from cefrlp.store.schema.ledger import bonuses, orders, submissions

from . import money
from .records import Order, PlatformName, Price, State, Status

_COMMAND_LOCK = 0xCEF21C  # any number: the key of PostgreSQL's advisory lock


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """A submission as the ledger has it. `worker` is `None` once their id has been erased."""

    id: int
    order_reference: str
    remote_id: str
    annotator_id: int
    annotator: str
    worker: str | None
    status: Status
    assignment_id: int | None
    problem: str
    answer: str
    created_at: float

    @property
    def reference(self) -> str:
        """What a study's participant holds their places under."""
        return f"{self.order_reference}/{self.remote_id}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Spending:
    """Cents: `paid` has gone, `owed` is for work begun or undecided, `offered` awaits workers."""

    paid: int
    owed: int
    offered: int
    budget: int

    @property
    def left(self) -> int:
        return self.budget - self.paid - self.owed - self.offered

    def require(self, amount: int, currency: str) -> None:
        if amount > self.left:
            cost, budget = money.show(amount, currency), money.show(self.budget, currency)
            needed = money.plain(self.budget - self.left + amount)
            raise CefrlpError(
                f"This needs {cost}, and {money.show(max(0, self.left), currency)} is left of the "
                f"project's budget of {budget}. To go on, set budget = {needed} or more under "
                "[hits] in cefrlp.toml."
            )


@contextmanager
def exclusive(project: Project) -> Iterator[None]:
    """One command at a time talks to platforms. The lock ends with its process."""
    with ExitStack() as stack:
        if project.settings.database:
            db = stack.enter_context(project.reading())
            held = db.scalar(select(func.pg_try_advisory_xact_lock(_COMMAND_LOCK)))
        else:
            try:
                held = stack.enter_context(FileLock(project.folder / ".hits.lock", timeout=0))
            except Timeout:
                held = False
        if not held:
            raise CefrlpError("Another `cefrlp hits` command is at work here; wait for it to end.")
        yield


def new_reference() -> str:
    return f"cefrlp-{secrets.token_hex(10)}"


def read_orders(db: Connection, **equal_to: object) -> list[Order]:
    query = select(orders).filter_by(**equal_to).order_by(orders.c.id)
    found = []
    for row in map(dict, db.execute(query).mappings()):
        del row["id"], row["created_at"]
        row["price"] = Price(reward=row.pop("reward"), fee=row.pop("fee"))
        row |= {"platform": PlatformName(row["platform"]), "state": State(row["state"])}
        found.append(Order(**row))
    return found


def save_order(db: Connection, order: Order) -> None:
    values = asdict(order)
    values |= values.pop("price")
    if not db.execute(orders.update().filter_by(reference=order.reference).values(values)).rowcount:
        db.execute(orders.insert().values(**values, created_at=time.time()))


def update_order(db: Connection, reference: str, **values: object) -> None:
    db.execute(orders.update().filter_by(reference=reference).values(values))


def mark_published(db: Connection, remote_ids: dict[str, str]) -> None:
    for reference, id in remote_ids.items():
        update_order(db, reference, remote_id=id, state=State.OPEN, published=orders.c.wanted)


def read_entries(db: Connection, **equal_to: object) -> list[Entry]:
    who = annotators.c.name.label("annotator"), annotators.c.platform_id.label("worker")
    query = select(submissions, *who).select_from(submissions.join(annotators))
    query = query.where(*(submissions.c[name] == value for name, value in equal_to.items()))
    rows = db.execute(query.order_by(submissions.c.id)).mappings()
    return [Entry(**{**row, "status": Status(row["status"])}) for row in rows]


def add_entry(db: Connection, order: Order, remote_id: str, annotator_id: int) -> Entry:
    key = {"order_reference": order.reference, "remote_id": remote_id}
    blank = {"status": Status.ACTIVE, "problem": "", "answer": "", "created_at": time.time()}
    db.execute(submissions.insert().values(**key, **blank, annotator_id=annotator_id))
    return read_entries(db, **key)[0]


def update_entry(db: Connection, id: int, **values: object) -> None:
    db.execute(submissions.update().filter_by(id=id).values(values))


def status_counts(db: Connection, **equal_to: object) -> dict[str, Counter[Status]]:
    """Each order's submissions by status."""
    counts: dict[str, Counter[Status]] = defaultdict(Counter)
    by = submissions.c.order_reference, submissions.c.status
    query = select(*by, func.count()).filter_by(**equal_to).group_by(*by)
    for reference, status, count in db.execute(query):
        counts[reference][Status(status)] = count
    return counts


def waiting_now(db: Connection, order: Order) -> int:
    return waiting(order, status_counts(db, order_reference=order.reference)[order.reference])


def waiting(order: Order, counts: Counter[Status]) -> int:
    """How many more submissions the order may bring.

    A study offers a returned or rejected submission again; a HIT never does.
    """
    if order.state is State.CLOSED:
        return 0
    used = (n for status, n in counts.items() if status.payable or not order.platform.sends_to_ui)
    return max(0, order.wanted - sum(used))


def spending(db: Connection, settings: HitSettings) -> Spending:
    counts = status_counts(db)
    paid = owed = offered = 0
    for order in read_orders(db, charged=True):
        own = counts[order.reference]
        paid += order.price.total * own[Status.APPROVED]
        owed += order.price.total * (own[Status.ACTIVE] + own[Status.SUBMITTED])
        offered += order.price.total * waiting(order, own)
    extra = select(func.sum(bonuses.c.amount + bonuses.c.fee)).select_from(
        bonuses.join(submissions).join(orders)
    )
    paid += db.scalar(extra.where(orders.c.charged, bonuses.c.paid)) or 0
    owed += db.scalar(extra.where(orders.c.charged, ~bonuses.c.paid)) or 0
    return Spending(paid=paid, owed=owed, offered=offered, budget=money.cents(settings.budget))
