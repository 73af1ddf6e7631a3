"""Publishing and topping up.

Orders go into the ledger, with their places, before any is sent. A run that dies leaves planned
orders; the next asks the platform which of them it has, and sends only the others.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache

from filelock import FileLock, Timeout
from sqlalchemy import Connection

from cefrlp.curation import money
from cefrlp.errors import CefrlpError
from cefrlp.progress import track
from cefrlp.project import Project
from cefrlp.store import ledger, places
from cefrlp.store.orders import Order, OrderState, PlatformName
from cefrlp.store.targets import read_targets

from . import holding, pricing
from .page import Task, build_task
from .platforms import Platform, connect
from .platforms.base import Account, TaskOf
from .pricing import Need, Pay, Purchase


@dataclass(frozen=True, slots=True, kw_only=True)
class Quote:
    """What a run would buy, and the sets that it leaves out. Amounts are cents."""

    platform: PlatformName
    endpoint: str
    charged: bool
    pay: Pay
    purchases: Sequence[Purchase]
    unsent: Sequence[Order]  # planned by an interrupted run, and already in the budget
    over_budget: int
    still_open: int  # sets whose earlier HIT must end first, or one person could do both
    elsewhere: int  # sets that the other of publish and top-up would buy
    account: Account | None = None
    own_cost: int | None = None  # of the purchases, as the platform works it out

    @property
    def new_cost(self) -> int:
        return pricing.cost(self.purchases)

    @property
    def total(self) -> int:
        resumed = sum((o.wanted - o.published) * o.price.total for o in self.unsent)
        return self.new_cost + resumed

    @property
    def empty(self) -> bool:
        return not self.purchases and not self.unsent


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """`sets` counts those already on the platform too, so that asking twice buys once."""

    top_up: bool = False
    sets: int | None = None
    rate: float | None = None
    seconds: float | None = None


def preview(project: Project, platform: PlatformName, request: Request) -> Quote:
    """The quote, from the ledger alone. It contacts nobody and changes nothing."""
    return _checked_quote(project, connect(platform, project.settings), request)


def publish(
    project: Project, platform: PlatformName, request: Request, confirm: Callable[[Quote], None]
) -> Quote:
    """Buy the missing places, within the budget. `confirm` raises to stop it."""
    if platform is PlatformName.BATCH:
        raise CefrlpError("A batch is uploaded by you; write it with: cefrlp hits batch OUT_DIR")
    client = connect(platform, project.settings)
    with exclusive(project):
        reconcile(project, client)
        if (estimate := _checked_quote(project, client, request)).empty:
            return estimate
        account = sign_in(client)
        agreed = _checked_quote(project, client, request)
        costs = [client.own_cost(p.order.price.reward, p.more) for p in agreed.purchases if p.more]
        agreed = replace(agreed, account=account, own_cost=sum(filter(None, costs)) or None)
        _check_funds(project, agreed)
        confirm(agreed)
        with project.writing() as db:
            # People may have taken places in the UI while the question waited.
            quote = _quote(db, client, request, most=agreed.new_cost)
            for purchase in quote.purchases:
                commit(db, project, purchase)
        _send(project, client)
    return replace(quote, account=account, own_cost=agreed.own_cost)


def sign_in(client: Platform) -> Account:
    """The account, if it is in the budget's currency. Amounts are sent without one."""
    account, ours = client.sign_in(), client.settings.hits.currency
    if account.currency not in (None, ours):
        raise CefrlpError(
            f"Your {client.name} account pays in {account.currency}, and this project's amounts "
            f'are in {ours}. Set currency = "{account.currency}" under [hits] in cefrlp.toml, and '
            "give budget and hourly_rate in it."
        )
    return account


def commit(db: Connection, project: Project, purchase: Purchase) -> None:
    """Write an order down, and hold its places."""
    order = purchase.order
    for set_id, count in purchase.places.items():
        held = {"channel": order.platform, "reference": order.reference}
        places.reserve(db, project.settings.annotation, set_id, count, **held)
    ledger.save_order(db, order)


def reconcile(project: Project, client: Platform) -> None:
    """Learn which planned orders the platform has, though we never heard so."""
    with project.reading() as db:
        planned = [order for order in own_orders(db, client) if order.state is OrderState.PLANNED]
    if planned:
        client.reach()
        found = client.find(planned)
        with project.writing() as db:
            ledger.mark_published(db, found)


@contextmanager
def exclusive(project: Project) -> Iterator[None]:
    """One command at a time talks to platforms. The lock ends with its process."""
    with ExitStack() as stack:
        if project.settings.database:
            held = ledger.try_lock(stack.enter_context(project.reading()))
        else:
            try:
                held = bool(stack.enter_context(FileLock(project.folder / ".hits.lock", timeout=0)))
            except Timeout:
                held = False
        if not held:
            raise CefrlpError("Another `cefrlp hits` command is at work here; wait for it to end.")
        yield


def own_orders(db: Connection, client: Platform) -> list[Order]:
    return ledger.read_orders(db, platform=client.name, endpoint=client.endpoint)


def tasks(project: Project) -> TaskOf:
    """Gives a HIT's task, which turns away whoever did its set under another HIT."""

    @cache
    def task_of(order: Order) -> Task:
        assert order.set_id is not None
        with project.reading() as db:
            targets = read_targets(db, sets=[order.set_id])
            workers = ledger.workers_in(db, order.set_id, besides=order.reference)
        if not targets:
            raise CefrlpError(
                f"Every target of set {order.set_id} has been withdrawn since its HIT was planned. "
                f"Cancel it with: cefrlp hits close --platform {order.platform} {order.reference}"
            )
        return build_task(order.reference, str(order.set_id), targets, workers)

    return task_of


def sets_on_offer(db: Connection) -> set[int]:
    """The sets that somebody may still do in a HIT, on any platform."""
    counts = ledger.status_counts(db)
    unfilled = (o for o in ledger.read_orders(db) if ledger.waiting(o, counts[o.reference]))
    return {order.set_id for order in unfilled if order.set_id is not None}


def _checked_quote(project: Project, client: Platform, request: Request) -> Quote:
    with project.reading() as db:
        quote = _quote(db, client, request)
    client.check([p.order for p in quote.purchases if not p.order.published], tasks(project))
    return quote


def _quote(db: Connection, client: Platform, request: Request, most: int | None = None) -> Quote:
    settings = client.settings
    own = [o for o in own_orders(db, client) if o.published or o.state is OrderState.PLANNED]
    begun = ledger.sets_under(db, {order.reference for order in own})
    missing = pricing.needs(db, settings)
    wanted = [need for need in missing if (need.set_id in begun) == request.top_up]
    elsewhere = len(missing) - len(wanted)
    if request.sets is not None:
        wanted = wanted[: max(0, request.sets - len(begun))]
    pay = pricing.pay(db, settings, request.rate, request.seconds)
    buyer = _Buyer(db, client, pay, own if request.top_up else [])
    buyable = [need for need in wanted if buyer.can_buy(need)]
    unsent = [
        o
        for o in own
        if o.published < o.wanted and o.state in (OrderState.PLANNED, OrderState.OPEN)
    ]

    count = len(buyable)
    if client.pays:
        spending = ledger.spending(db, settings.hits)
        limit = spending.left if most is None else min(spending.left, most)
        count = pricing.most_within(limit, buyable, buyer.buy)
        within = buyer.buy(buyable[:count])
        fits = (within or unsent) and pricing.cost(within) <= spending.left
        # Part of a request goes ahead. If no part fits, the error names the cost of all of it.
        if not fits and (buyable or within or unsent):
            money.require(spending, pricing.cost(buyer.buy(buyable)), settings.hits.currency)
    return Quote(
        platform=client.name,
        endpoint=client.endpoint,
        charged=client.pays,
        pay=pay,
        purchases=buyer.buy(buyable[:count]),
        unsent=unsent,
        over_budget=len(buyable) - count,
        still_open=len(wanted) - len(buyable),
        elsewhere=elsewhere,
    )


class _Buyer:
    """Raises an open order where it can, since its platform then keeps earlier workers out."""

    def __init__(self, db: Connection, client: Platform, pay: Pay, own: Sequence[Order]) -> None:
        self._client, self._pay = client, pay
        self._on_offer = set() if client.name.sends_to_ui else sets_on_offer(db)
        # Only a set's last HIT knows of everyone who has done it. Studies have no set.
        last = {order.set_id: order for order in own}
        self._open = {set_id: o for set_id, o in last.items() if o.state is OrderState.OPEN}
        self._held: Counter[int] = Counter()
        self._waiting = 0
        if study := self._open.get(None):
            self._held.update(place.set_id for place in holding.held_places(db, study))
            self._waiting = ledger.waiting_now(db, study)

    def can_buy(self, need: Need) -> bool:
        return need.set_id not in self._on_offer or self._raised_hit(need) is not None

    def buy(self, wanted: Sequence[Need]) -> list[Purchase]:
        if study := self._open.get(None):
            return self._raised_study(study, {need.set_id: need.places for need in wanted})
        raised = {need: self._raised_hit(need) for need in wanted}
        new = [need for need, purchase in raised.items() if not purchase]
        return [*filter(None, raised.values()), *pricing.new_orders(self._client, new, self._pay)]

    def _raised_hit(self, need: Need) -> Purchase | None:
        order = self._open.get(need.set_id)
        if not order or not self._client.can_extend(order, order.wanted + need.places):
            return None
        raised = replace(order, wanted=order.wanted + need.places)
        return Purchase(order=raised, more=need.places, places={need.set_id: need.places})

    def _raised_study(self, study: Order, added: dict[int, int]) -> list[Purchase]:
        missing = list((self._held + Counter(added)).values())
        more = max(0, pricing.submissions_for(missing, study.sets_each) - self._waiting)
        raised = replace(study, wanted=study.wanted + more)
        return [Purchase(order=raised, more=more, places=added)] if more or added else []


def _check_funds(project: Project, quote: Quote) -> None:
    hits = project.settings.hits
    # An open study is raised at the fee that the ledger has, which may since have gone up.
    cost = max(quote.new_cost, quote.own_cost or 0)
    if quote.charged and cost > quote.new_cost:
        with project.reading() as db:
            money.require(ledger.spending(db, hits), cost, hits.currency)
    total = quote.total - quote.new_cost + cost
    if quote.account and quote.account.balance is not None and quote.account.balance < total:
        costs, funds = (money.show(n, hits.currency) for n in (total, quote.account.balance))
        raise CefrlpError(f"This costs {costs}, and the account holds {funds}. Add funds first.")


def _send(project: Project, client: Platform) -> None:
    with project.reading() as db:
        own = own_orders(db, client)
    if planned := [order for order in own if order.state is OrderState.PLANNED]:
        earlier = [order for order in own if order.published]
        for made in track(
            client.create(planned, tasks(project), earlier), "Publishing", len(planned)
        ):
            with project.writing() as db:
                ledger.mark_published(db, made)
    for order in own:
        if order.state is OrderState.OPEN and order.published < order.wanted:
            client.extend(order)
            with project.writing() as db:
                ledger.update_order(db, order.reference, published=order.wanted)
