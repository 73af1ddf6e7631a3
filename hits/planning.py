"""What the missing places would cost, and what a budget buys."""

from collections.abc import Sequence
from dataclasses import dataclass

from cefrlp.curation import money
from cefrlp.project import Project
from cefrlp.store.orders import PlatformName

from . import pricing
from .platforms import connect


@dataclass(frozen=True, slots=True, kw_only=True)
class Estimate:
    """`minutes` is everybody's work together. Amounts are in the plan's currency."""

    sets: int
    assignments: int
    judgments: int
    submissions: int
    minutes: float
    reward: float
    fees: float
    total: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    platform: PlatformName
    currency: str
    pay: pricing.Pay
    estimate: Estimate
    budget: float | None
    budget_buys: Estimate | None


def plan(
    project: Project,
    platform: PlatformName,
    *,
    sets: int | None = None,
    rate: float | None = None,
    seconds: float | None = None,
    budget: float | None = None,
) -> Plan:
    """Prices the free places of every set, or of the first `sets`. It changes nothing."""
    client = connect(platform, project.settings)
    with project.reading() as db:
        wanted = pricing.needs(db, project.settings)[:sets]
        pay = pricing.pay(db, project.settings, rate, seconds)

    def buy(some: Sequence[pricing.Need]) -> list[pricing.Purchase]:
        return pricing.new_orders(client, some, pay)

    def estimate(some: Sequence[pricing.Need]) -> Estimate:
        purchases = buy(some)
        judgments = sum(need.candidates * need.places for need in some)
        return Estimate(
            sets=len(some),
            assignments=sum(need.places for need in some),
            judgments=judgments,
            submissions=sum(p.more for p in purchases),
            minutes=round(judgments * pay.seconds_per_judgment / 60, 1),
            reward=sum(p.more * p.order.price.reward for p in purchases) / 100,
            fees=sum(p.more * p.order.price.fee for p in purchases) / 100,
            total=pricing.cost(purchases) / 100,
        )

    bought = None
    if budget is not None:
        bought = estimate(wanted[: pricing.most_within(money.cents(budget), wanted, buy)])
    return Plan(
        platform=platform,
        currency=project.settings.hits.currency,
        pay=pay,
        estimate=estimate(wanted),
        budget=budget,
        budget_buys=bought,
    )
