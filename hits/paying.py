"""Approving, rejecting, bonuses and blocks. Only the curator starts any of them."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from sqlalchemy import Connection, select

from cefrlp.errors import CefrlpError
from cefrlp.progress import track
from cefrlp.project import Project
from cefrlp.store import history
from cefrlp.store.annotators import read_annotators
from cefrlp.store.schema.annotation import annotators
from cefrlp.store.schema.ledger import bonuses

from . import ledger, money, submissions
from .ledger import Entry
from .platforms import Platform, connect
from .platforms.base import RefusedError
from .platforms.mturk import MTurk
from .publishing import own_orders
from .records import Order, PlatformName, Status
from .reviewing import Proposal, review_one

_Chosen = list[tuple[Order, Entry]]
_MOST_BONUS = 1_000_000


@dataclass(slots=True, kw_only=True)
class Payment:
    """The submissions to act on, and their `total` with fees. `skipped` need nothing more."""

    submissions: list[str]
    total: float
    skipped: list[str]
    warnings: list[str] = field(default_factory=list)
    done: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


# Shown a payment before it is made; returns whether to go on.
Confirm = Callable[[Payment], bool]


def approve(
    project: Project, platform: PlatformName, ids: Sequence[str], confirm: Confirm
) -> Payment:
    """Pay for the named submissions, or else for all that `review` proposes to approve."""
    client = connect(platform, project.settings)
    with ledger.exclusive(project):
        with project.reading() as db:
            chosen = _named(db, client, ids) if ids else _proposed(db, client)
            todo = [
                (order, entry) for order, entry in chosen if entry.status is not Status.APPROVED
            ]
            # The others' share of the budget was given back.
            if again := sum(o.price.total for o, e in todo if o.charged and not e.status.payable):
                _require(db, project, again)
        payment = _payment(chosen, todo, sum(order.price.total for order, _ in todo))

        def act(order: Order, entry: Entry) -> None:
            client.approve(entry.remote_id, rejected=entry.status is Status.REJECTED)
            _record(project, order, entry, Status.APPROVED)

        return _carry_out(client, payment, todo, confirm, act)


def reject(
    project: Project, platform: PlatformName, ids: Sequence[str], reason: str, confirm: Confirm
) -> Payment:
    """Refuse the named submissions. Their work leaves its sets, and the places are free again."""
    client = connect(platform, project.settings)
    client.check_rejection(reason)
    with ledger.exclusive(project):
        with project.reading() as db:
            chosen = _named(db, client, ids)
        if paid := [entry.remote_id for _, entry in chosen if entry.status is Status.APPROVED]:
            raise CefrlpError(
                f"{paid[0]} is approved, which is final. To leave the work out, exclude its "
                "annotator: cefrlp annotators --help"
            )
        todo = [(order, entry) for order, entry in chosen if entry.status is not Status.REJECTED]

        def act(order: Order, entry: Entry) -> None:
            client.reject(entry.remote_id, reason)
            _record(project, order, entry, Status.REJECTED)

        return _carry_out(client, _payment(chosen, todo, 0), todo, confirm, act)


def bonus(
    project: Project,
    platform: PlatformName,
    ids: Sequence[str],
    amount: int,
    reason: str,
    confirm: Confirm,
    *,
    interrupted: Literal["paid", "unpaid"] | None = None,
) -> Payment:
    """Pay `amount` cents for each submission. The same amount and reason is the same bonus.

    Prolific cannot say if a bonus whose reply was lost went through. `interrupted` is the
    curator's word on that; without it such a bonus is not sent again.
    """
    client = connect(platform, project.settings)
    client.check_bonus(reason)
    if not 0 < amount <= _MOST_BONUS:
        raise CefrlpError(f"A bonus must be from 0.01 to {money.plain(_MOST_BONUS)}.")
    fee = money.bonus_fee(platform, project.settings.hits, amount)
    with ledger.exclusive(project):
        with project.reading() as db:
            chosen = _named(db, client, ids)
            earlier = db.execute(select(bonuses)).all()
            same = {b.submission_id: b for b in earlier if (b.amount, b.reason) == (amount, reason)}
            todo = [(o, e) for o, e in chosen if e.id not in same or not same[e.id].paid]
            new = [entry for _, entry in todo if entry.id not in same]
            if client.pays and new:
                _require(db, project, len(new) * (amount + fee))
        if erased := [entry.remote_id for _, entry in todo if entry.worker is None]:
            raise CefrlpError(f"The worker of {erased[0]} cannot be paid: their id was erased.")
        payment = _payment(chosen, todo, len(todo) * (amount + fee))
        rewarded = {b.submission_id for b in earlier}
        payment.warnings += [
            f"{e.remote_id} has had another bonus." for e in new if e.id in rewarded
        ]

        def act(order: Order, entry: Entry) -> None:
            if entry.id in same:
                token = same[entry.id].token
                sent = _was_sent(client, entry, amount, reason, interrupted)
            else:
                token, sent = ledger.new_reference(), False
                row = {"submission_id": entry.id, "amount": amount, "fee": fee, "reason": reason}
                with project.writing() as db:
                    now = time.time()
                    db.execute(
                        bonuses.insert().values(**row, token=token, paid=False, created_at=now)
                    )
            if not sent:
                _send_bonus(project, client, order, entry, amount, reason, token)
            with project.writing() as db:
                db.execute(bonuses.update().filter_by(token=token).values(paid=True))

        return _carry_out(client, payment, todo, confirm, act)


def block(project: Project, names: Sequence[str], reason: str, *, undo: bool = False) -> list[str]:
    """Keep MTurk workers, by annotator name or worker id, from all of the account's HITs."""
    client = MTurk(project.settings)
    with project.reading() as db:
        known = read_annotators(db, annotators.c.platform == PlatformName.MTURK)
    workers = {key: a for a in known if a.platform_id for key in (a.name, a.platform_id)}
    if unknown := [name for name in names if name not in workers]:
        raise CefrlpError(f"{unknown[0]!r} is no MTurk worker here. See: cefrlp hits review --all")
    client.reach()
    chosen = list(dict.fromkeys(workers[name] for name in names))
    for worker in chosen:
        client.block(str(worker.platform_id), reason, undo=undo)
        with project.writing() as db:
            history.log(db, "unblock" if undo else "block", annotator=worker.name)
    return [worker.name for worker in chosen]


def _carry_out(
    client: Platform,
    payment: Payment,
    todo: _Chosen,
    confirm: Confirm,
    act: Callable[[Order, Entry], None],
) -> Payment:
    """One submission that the platform refuses does not hold up the others."""
    if todo and confirm(payment):
        client.reach()
        for order, entry in track(todo, "Sending"):
            try:
                act(order, entry)
                payment.done.append(entry.remote_id)
            except RefusedError as error:
                payment.problems.append(f"{entry.remote_id}: {error}")
    return payment


def _was_sent(
    client: Platform, entry: Entry, amount: int, reason: str, interrupted: str | None
) -> bool:
    if (sent := client.bonus_paid(entry.remote_id, amount, reason)) is not None:
        return sent
    if interrupted is None:
        raise RefusedError(
            f"This bonus was interrupted, and {client.name} cannot tell us if it was paid. Look up "
            f"participant {entry.worker} there, then add --interrupted paid (or unpaid)."
        )
    return interrupted == "paid"


def _send_bonus(
    project: Project,
    client: Platform,
    order: Order,
    entry: Entry,
    amount: int,
    reason: str,
    token: str,
) -> None:
    try:
        client.send_bonus(order, entry.remote_id, str(entry.worker), amount, reason, token)
    except RefusedError:
        # What was refused may have been a retry of a request that went through.
        if not client.bonus_paid(entry.remote_id, amount, reason):
            with project.writing() as db:
                db.execute(bonuses.delete().filter_by(token=token))
            raise


def _payment(chosen: _Chosen, todo: _Chosen, total: int) -> Payment:
    due = {entry.id for _, entry in todo}
    return Payment(
        submissions=[entry.remote_id for _, entry in todo],
        total=total / 100,
        skipped=[entry.remote_id for _, entry in chosen if entry.id not in due],
    )


def _require(db: Connection, project: Project, amount: int) -> None:
    ledger.spending(db, project.settings.hits).require(amount, project.settings.hits.currency)


def _record(project: Project, order: Order, entry: Entry, status: Status) -> None:
    with project.writing() as db:
        (entry,) = ledger.read_entries(db, id=entry.id)
        submissions.set_status(db, project.settings, order, entry, status)


def _all(db: Connection, client: Platform) -> _Chosen:
    orders = {order.reference: order for order in own_orders(db, client)}
    entries = (entry for entry in ledger.read_entries(db) if entry.order_reference in orders)
    return [(orders[entry.order_reference], entry) for entry in entries]


def _proposed(db: Connection, client: Platform) -> _Chosen:
    submitted = (pair for pair in _all(db, client) if pair[1].status is Status.SUBMITTED)
    return [pair for pair in submitted if review_one(db, *pair).proposal is Proposal.APPROVE]


def _named(db: Connection, client: Platform, ids: Sequence[str]) -> _Chosen:
    by_id = defaultdict(list)
    for order, entry in _all(db, client):
        by_id[entry.remote_id].append((order, entry))
        by_id[entry.reference].append((order, entry))
    for id in ids:
        if not by_id[id]:
            raise CefrlpError(
                f"No submission on {client.name} is {id!r}. Check --platform, and see: "
                "cefrlp hits review --all"
            )
        if len(by_id[id]) > 1:
            names = ", ".join(entry.reference for _, entry in by_id[id])
            raise CefrlpError(f"Several submissions are {id!r}; name one of {names}.")
    return list(dict.fromkeys(by_id[id][0] for id in ids))
