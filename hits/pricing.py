"""Turns missing places into orders with prices."""

import math
import secrets
import statistics
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from cefrlp.curation import money
from cefrlp.settings import Settings
from cefrlp.store import effort, ledger, places
from cefrlp.store.orders import Order, PlatformName
from cefrlp.store.sets import set_sizes

from .platforms import Platform

# Work faster than this is not reading, so it sets nobody's pay.
HASTY_SECONDS = 1.0
_PILOT_ASSIGNMENTS = 5
_CODE_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"


@dataclass(frozen=True, slots=True, kw_only=True)
class Need:
    """A set's missing places."""

    set_id: int
    candidates: int
    places: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Pay:
    """What rewards follow from. The time is `measured` on that many assignments, or assumed."""

    hourly_rate: float
    seconds_per_judgment: float
    measured: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Purchase:
    """`more` submissions under an order, new or raised, and the places to hold for them by set."""

    order: Order
    more: int
    places: Mapping[int, int]


def cost(purchases: Sequence[Purchase]) -> int:
    return sum(purchase.more * purchase.order.price.total for purchase in purchases)


def needs(db: Connection, settings: Settings) -> list[Need]:
    """Every set with a free place, begun sets first."""
    sizes = set_sizes(db)
    counts = sorted(places.count_places(db, settings.annotation), key=lambda c: not c.taken)
    return [
        Need(set_id=c.set_id, candidates=sizes[c.set_id], places=c.free)
        for c in counts
        if c.free and c.set_id in sizes
    ]


def pay(
    db: Connection, settings: Settings, rate: float | None = None, seconds: float | None = None
) -> Pay:
    """Unless `seconds` is given, the time is people's median here, once there has been a pilot."""
    rate = rate or settings.hits.hourly_rate
    if seconds:
        return Pay(hourly_rate=rate, seconds_per_judgment=seconds)
    paces = [pace for pace in effort.paces(db) if pace >= HASTY_SECONDS]
    if len(paces) < _PILOT_ASSIGNMENTS:
        return Pay(hourly_rate=rate, seconds_per_judgment=settings.annotation.seconds_per_judgment)
    pace = round(statistics.median(paces), 2)
    return Pay(hourly_rate=rate, seconds_per_judgment=pace, measured=len(paces))


def submissions_for(missing: Sequence[int], sets_each: int) -> int:
    """The fewest participants who can fill these sets' places, with nobody in a set twice."""
    return max([math.ceil(sum(missing) / sets_each), *missing])


def new_orders(platform: Platform, wanted: Sequence[Need], pay: Pay) -> list[Purchase]:
    """A HIT for each set, or one study for them all."""
    if platform.name.sends_to_ui:
        return [_study(platform, wanted, pay)] if wanted else []
    return [purchase for need in wanted for purchase in _hits(platform, need, pay)]


def most_within(
    limit: int, wanted: Sequence[Need], buy: Callable[[Sequence[Need]], Sequence[Purchase]]
) -> int:
    """How many of the sets, from the first, `limit` cents buy. No set is bought in part."""
    if cost(buy(wanted)) <= limit:
        return len(wanted)
    return bisect_right(range(1, len(wanted)), limit, key=lambda count: cost(buy(wanted[:count])))


def _hits(platform: Platform, need: Need, pay: Pay) -> list[Purchase]:
    hits = platform.settings.hits
    reward = money.reward_for(need.candidates * pay.seconds_per_judgment, pay.hourly_rate)
    branches: dict[bool | None, int] = {None: need.places}
    if platform.name is PlatformName.MTURK and hits.mturk.masters_places:
        masters = min(need.places, hits.mturk.masters_places)
        branches = {True: masters, False: need.places - masters}
    return [
        Purchase(
            order=Order(
                reference=ledger.new_reference(),
                platform=platform.name,
                endpoint=platform.endpoint,
                charged=platform.pays,
                price=platform.price(reward, wanted=count, masters=bool(branch)),
                wanted=count,
                set_id=need.set_id,
                masters=branch,
            ),
            more=count,
            places={need.set_id: count},
        )
        for branch, count in branches.items()
        if count
    ]


def _study(platform: Platform, wanted: Sequence[Need], pay: Pay) -> Purchase:
    hits = platform.settings.hits
    sets_each = min(hits.sets_per_submission, len(wanted))
    size = statistics.fmean([n.candidates for n in wanted], [n.places for n in wanted])
    # Panels take whole minutes, and work the hourly rate out from them.
    minutes = math.ceil(round(sets_each * size * pay.seconds_per_judgment / 60, 6)) or 1
    reward = money.reward_for(minutes * 60, pay.hourly_rate)
    count = submissions_for([need.places for need in wanted], sets_each)
    order = Order(
        reference=ledger.new_reference(),
        platform=platform.name,
        endpoint=platform.endpoint,
        price=platform.price(reward),
        wanted=count,
        sets_each=sets_each,
        minutes=minutes,
        code="C" + "".join(secrets.choice(_CODE_LETTERS) for _ in range(7)),
    )
    return Purchase(order=order, more=count, places={need.set_id: need.places for need in wanted})
