"""Where every order stands, and the money."""

from dataclasses import dataclass

from cefrlp.annotation.task import next_rounds
from cefrlp.errors import CefrlpError
from cefrlp.project import Project
from cefrlp.store import ledger
from cefrlp.store.orders import OrderState, PlatformName, Status

from . import collecting
from .panels import panel_link
from .platforms import Platform
from .platforms.base import GoneError


@dataclass(frozen=True, slots=True, kw_only=True)
class Standing:
    """An order's submissions. `waiting` may still come, of which `to_collect` have already."""

    platform: PlatformName
    id: str
    set: int | None
    sets: tuple[int, ...]  # more than one where a second round was short
    state: OrderState
    wanted: int
    waiting: int
    to_collect: int | None
    active: int
    to_review: int
    approved: int
    rejected: int
    reward: float
    link: str | None
    code: str | None
    screened_out: int  # by the qualification test, for `test_reward` each and with `test_code`
    test_reward: float | None
    test_code: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Overview:
    """`to_top_up` counts the published sets that lack places now, as for a second round."""

    orders: list[Standing]
    to_top_up: int
    currency: str
    budget: float
    paid: float
    owed: float
    offered: float
    left: float
    problems: list[str]


def overview(
    project: Project, platform: PlatformName | None = None, *, offline: bool = False
) -> Overview:
    """Asks the platforms what there is to collect, unless `offline`. It changes nothing."""
    problems: list[str] = []
    there: dict[str, int] = {}
    for client in [] if offline else collecting.clients(project, platform, problems):
        try:
            there |= _submissions_there(project, client, problems)
        except CefrlpError as error:
            problems.append(str(error))
    with project.reading() as db:
        orders = [o for o in ledger.read_orders(db) if platform in (None, o.platform)]
        counts = ledger.status_counts(db)
        begun = ledger.sets_under(db, {order.reference for order in orders})
        due = len(next_rounds(db, project.settings.annotation, begun)) if begun else 0
        spending = ledger.spending(db, project.settings.hits)
        problems += [
            f"The bonus of {b.amount / 100:.2f} for {b.remote_id} ({b.reason!r}) was interrupted; "
            "send it again."
            for b in ledger.read_bonuses(db)
            if not b.paid
        ]
    standings = []
    for order in orders:
        own, listed = counts[order.reference], there.get(order.reference)
        collected = own.total() - own[Status.ACTIVE]
        standings.append(
            Standing(
                platform=order.platform,
                id=order.remote_id or order.reference,
                set=order.set_id,
                sets=order.sets,
                state=order.state,
                wanted=order.wanted,
                waiting=ledger.waiting(order, own),
                to_collect=None if listed is None else max(0, listed - collected),
                active=own[Status.ACTIVE],
                to_review=own[Status.SUBMITTED],
                approved=own[Status.APPROVED],
                rejected=own[Status.REJECTED],
                reward=order.price.reward / 100,
                link=panel_link(project, order) if order.platform is PlatformName.PANEL else None,
                code=order.code or None,
                screened_out=own[Status.SCREENED_OUT],
                test_reward=order.test_price.reward / 100 if order.failures else None,
                test_code=order.test_code if order.failures else None,
            )
        )
    return Overview(
        orders=standings,
        to_top_up=due,
        currency=project.settings.hits.currency,
        budget=spending.budget / 100,
        paid=spending.paid / 100,
        owed=spending.owed / 100,
        offered=spending.offered / 100,
        left=spending.left / 100,
        problems=problems,
    )


def halt_advice(study: str, reason: str) -> str:
    remedy = "Start it on Prolific's site." if reason == "paused" else "Run: cefrlp hits top-up"
    return f"Study {study} lacks participants, but has {reason} and recruits nobody. {remedy}"


def _submissions_there(project: Project, client: Platform, problems: list[str]) -> dict[str, int]:
    """How many finished submissions the platform has for each order."""
    with project.reading() as db:
        orders = collecting.unsettled_orders(db, client)
    if not orders or not client.endpoint:
        return {}
    client.reach()
    there = {}
    for order in orders:
        try:
            news = client.fetch(order)
        except GoneError:
            if order.state is not OrderState.CLOSED:
                problems.append(f"{client.name} does not know {order.remote_id}.")
        else:
            there[order.reference] = sum(s.status is not Status.ACTIVE for s in news.listings)
            lacking = sum(s.status.payable for s in news.listings) < order.wanted
            if news.halted and lacking and order.state is OrderState.OPEN:
                problems.append(halt_advice(order.remote_id, news.halted))
    return there
