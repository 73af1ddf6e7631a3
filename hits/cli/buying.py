"""`plan`, `batch`, `publish` and `top-up`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cefrlp.cli.common import HERE, JsonOption, ProjectOption, open_project, print_json, print_table
from cefrlp.plurals import counted
from cefrlp.progress import notice
from cefrlp.store.orders import OrderState, PlatformName

from .common import (
    DryRunOption,
    NewPlatformOption,
    UsedPlatformOption,
    YesOption,
    amount,
    ask,
    used_platform,
)

if TYPE_CHECKING:
    from cefrlp.pay.planner import Plan
    from cefrlp.project import Project

    from ..orders import Quote, Request

_PILOT = 4  # sets


def _number(value: float | None) -> float | None:
    if value != value:
        raise typer.BadParameter("nan is not a number.")
    return value


RateOption = Annotated[
    float | None,
    typer.Option(
        min=0.01, max=10_000, callback=_number, help="Pay for an hour. Default: hits.hourly_rate."
    ),
]
SecondsOption = Annotated[
    float | None,
    typer.Option(
        min=0.1,
        max=600,
        callback=_number,
        help="Time for a judgment. Default: as measured here, or else the setting.",
    ),
]


def plan(
    project: ProjectOption = HERE,
    platform: NewPlatformOption = None,
    sets: Annotated[int | None, typer.Option(min=1, help="Price only this many sets.")] = None,
    rate: RateOption = None,
    seconds: SecondsOption = None,
    budget: Annotated[
        float | None,
        typer.Option(min=0, max=1e9, callback=_number, help="Also show what this amount buys."),
    ] = None,
    json: JsonOption = False,
) -> None:
    """Estimate the cost of the places that are still free, and of a target under each design.

    Example: cefrlp hits plan --platform prolific --rate 12 --budget 500
    """
    from cefrlp.pay import planner

    opened = open_project(project)
    found = planner.plan(opened, platform, sets=sets, rate=rate, seconds=seconds, budget=budget)
    name, power = found.platform, found.power
    if json:
        head = {"platform": name, "currency": found.currency, **asdict(found.pace)}
        tail = {
            "budget": found.budget,
            "budget_buys": found.budget_buys,
            "cost_per_target": next(d.cost_per_target for d in found.designs if d.current),
            "settled_share": round(found.settling.share(), 3),
            "settled_measured": found.settling.measured,
            "designs": found.designs,
            "targets_to_tell_apart": {points: power.targets_for(points) for points in (1, 2)},
            "deviation": power.deviation,
            "deviation_measured": power.measured,
        }
        return print_json(head | asdict(found.estimate) | tail)
    columns = {"All" if sets is None else "Chosen": asdict(found.estimate)}
    if found.budget is not None and found.budget_buys:
        columns[f"For {amount(found.budget, found.currency)}"] = asdict(found.budget_buys)

    def cell(row: str, value: float) -> str:
        is_money = row in ("reward", "fees", "total")
        return amount(value, found.currency) if is_money else f"{value:,.0f}"

    rows = [row for row in asdict(found.estimate) if row != "submissions" or name.sends_to_ui]
    print_table(
        ["", *columns],
        ([row.capitalize(), *(cell(row, c[row]) for c in columns.values())] for row in rows),
        title=f"On {name}, {found.pace.terms(found.currency)}:",
    )
    _print_designs(found, opened.settings.hits.budget if budget is None else budget)
    print(f"\n{power.advice}")
    if found.estimate.sets:
        step = "batch FOLDER" if name is PlatformName.BATCH else f"publish --platform {name}"
        needs_a_pilot = not found.pace.measured and found.estimate.sets > _PILOT
        print(f"Next: cefrlp hits {step}" + f" --sets {_PILOT} (a pilot)" * needs_a_pilot)


def _print_designs(found: Plan, budget: float) -> None:
    settling, currency = found.settling, found.currency
    source = f"measured on {counted(settling.measured, 'set')}" if settling.measured else "assumed"
    columns = ["Design", "Most candidates", "Judgments", "Cost"]
    if budget:
        columns += [f"Targets for {amount(budget, currency)}", "GAP points told apart"]
    rows = (
        [
            d.design + " (yours)" * d.current,
            d.most,
            f"{d.judgments_per_target:.0f}",
            amount(d.cost_per_target, currency),
            d.targets_for_budget,
            d.gap_points and f"{d.gap_points:.1f}",
        ][: len(columns)]
        for d in found.designs
    )
    title = f"A target, if screening settles {settling.share():.0%} of the candidates ({source}):"
    print_table(columns, rows, title=f"\n{title}")


def batch(
    out_dir: Annotated[Path, typer.Argument(help="A new folder for each batch.")],
    project: ProjectOption = HERE,
    sets: Annotated[int | None, typer.Option(min=1, help="At most this many sets.")] = None,
    json: JsonOption = False,
) -> None:
    """Write HITs as template.html and input.csv to upload yourself, within the budget.

    Example: cefrlp hits batch pilot --sets 3
    """
    from ..publish import INPUT_FILE, TEMPLATE_FILE, write_batch

    opened = open_project(project)
    _warn_of_unvetted(opened)
    made = write_batch(opened, out_dir, sets=sets)
    if made.rewritten:
        notice("This folder already had its batch, and has the same again. Upload it only once.")
    if json:
        return print_json(made)
    print(f"Wrote {counted(made.hits, 'HIT')}: {out_dir / TEMPLATE_FILE}, {out_dir / INPUT_FILE}")
    reward = amount(made.reward, opened.settings.hits.currency)
    print(
        f"On the site, ask for {counted(made.assignments_per_task, 'assignment')} each, "
        f"at {reward}."
    )
    if made.total:
        print(f"That holds {amount(made.total, opened.settings.hits.currency)} of the budget.")
    if made.left:
        why = f" The budget has no room for {made.over_budget:,}." * bool(made.over_budget)
        print(f"Not in this batch: {counted(made.left, 'set')} with free places.{why}")
    print("Then: cefrlp hits collect --file RESULTS.csv")
    if made.later:
        print("This is a first round. Once it is collected, a new batch will hold the second.")


def publish(
    project: ProjectOption = HERE,
    platform: NewPlatformOption = None,
    sets: Annotated[
        int | None,
        typer.Option(min=1, help="Stop when the platform has had this many sets in all."),
    ] = None,
    rate: RateOption = None,
    seconds: SecondsOption = None,
    yes: YesOption = False,
    dry_run: DryRunOption = False,
    json: JsonOption = False,
) -> None:
    """Publish sets as HITs or as a study, within the budget. A rerun publishes nothing twice.

    Example: cefrlp hits publish --platform prolific --sets 4
    """
    from ..orders import Request

    opened = open_project(project)
    name = platform or PlatformName(opened.settings.hits.platform)
    request = Request(sets=sets, rate=rate, seconds=seconds)
    _buy(opened, name, request, yes=yes, dry_run=dry_run, json=json)


def top_up(
    project: ProjectOption = HERE,
    platform: UsedPlatformOption = None,
    rate: RateOption = None,
    seconds: SecondsOption = None,
    yes: YesOption = False,
    dry_run: DryRunOption = False,
    json: JsonOption = False,
) -> None:
    """Collect, then buy the places that published sets still lack, such as a second round.

    An open HIT or study is extended at its own reward; otherwise a new one is made. A study that
    had filled is started again for the places that were freed since.

    Example: cefrlp hits top-up --dry-run
    """
    from ..orders import Request

    opened = open_project(project)
    name = used_platform(opened, platform)
    request = Request(top_up=True, rate=rate, seconds=seconds)
    _buy(opened, name, request, yes=yes, dry_run=dry_run, json=json)


def _buy(
    project: Project, name: PlatformName, request: Request, *, yes: bool, dry_run: bool, json: bool
) -> None:
    from ..publish import preview, publish
    from ..status import overview

    if not request.top_up:
        _warn_of_unvetted(project)
    currency = project.settings.hits.currency
    if dry_run:
        quote = preview(project, name, request)
    else:
        quote = publish(
            project, name, request, lambda q: ask(_summary(q, currency, "To publish"), yes=yes)
        )
    studies = []
    if name.sends_to_ui:
        standings = overview(project, name, offline=True).orders
        studies = [standing for standing in standings if standing.state is OrderState.OPEN]
    if json:
        return print_json(_report(quote, currency) | {"dry_run": dry_run, "studies": studies})
    if dry_run or quote.empty:
        print(_summary(quote, currency, "Would publish"))
    else:
        print(f"Published. Follow it with: cefrlp hits status --platform {name}")
    if quote.elsewhere and not request.top_up:
        print(f"For {counted(quote.elsewhere, 'published set')} lacking places: cefrlp hits top-up")
    if quote.later:
        print(
            f"Screening leaves {counted(quote.later, 'set')} for another round. "
            "When the answers are in: cefrlp hits top-up"
        )
    for study in studies:
        if study.link:
            print(f"Link, with the panel's own id in place of PARTICIPANT_ID: {study.link}")
            print(f"Completion code: {study.code}")
            if study.test_reward:
                pay = amount(study.test_reward, currency)
                print(f"Code for a failed test, to be paid {pay}: {study.test_code}")
        elif study.waiting:
            print(
                f"Study {study.id} wants {counted(study.waiting, 'more participant')}. "
                "Keep `cefrlp serve` running, with PROLIFIC_TOKEN set."
            )


def _warn_of_unvetted(project: Project) -> None:
    from cefrlp.study.worklists import unvetted_warning

    if warning := unvetted_warning(project):
        notice(warning)


def _report(quote: Quote, currency: str) -> dict[str, object]:
    balance = quote.account.balance if quote.account else None
    return {
        "platform": quote.platform,
        "endpoint": quote.endpoint,
        "sets": quote.sets,
        "places": quote.places,
        "submissions": quote.submissions,
        "resumed": len(quote.unsent),
        "total": quote.total / 100 if quote.charged else 0.0,
        "currency": currency,
        "platform_total": None if quote.own_cost is None else quote.own_cost / 100,
        "balance": None if balance is None else balance / 100,
        "over_budget": quote.over_budget,
        "still_open": quote.still_open,
        "later": quote.later,
        "kept_back": quote.kept_back / 100,
    }


def _summary(quote: Quote, currency: str, verb: str) -> str:
    lines = ["There is nothing to publish."] if quote.empty else []
    if not quote.empty:
        lines.append(f"{verb} on {quote.platform} {quote.endpoint}".strip() + ":")
    if quote.purchases:
        lines.append(f"  sets: {quote.sets:,}, places: {quote.places:,}")
    if quote.purchases and quote.platform is not PlatformName.TURKLE:
        rewards = sorted({purchase.order.price.reward / 100 for purchase in quote.purchases})
        each = " to ".join(amount(r, currency) for r in dict.fromkeys((rewards[0], rewards[-1])))
        order = quote.purchases[0].order
        size = f" of about {order.minutes:,} min" * quote.platform.sends_to_ui
        bought = counted(quote.submissions, "submission")
        lines.append(f"  {bought}{size}, for {each} each")
        if order.failures and not order.published:
            each = amount(order.test_price.reward / 100, currency)
            lines.append(f"  up to {order.failures:,} who fail the qualification test, {each} each")
        if not all(purchase.order.published for purchase in quote.purchases):
            lines.append(f"  {quote.pace.terms(currency)}")
    if quote.unsent:
        lines.append(f"  {counted(len(quote.unsent), 'order')} left from an interrupted run")
    if quote.charged and not quote.empty:
        lines.append(f"Total with fees: {amount(quote.total / 100, currency)}")
        if quote.own_cost is not None:
            own = amount(quote.own_cost / 100, currency)
            lines.append(f"  by {quote.platform}'s own reckoning, with fees and tax: {own}")
        if quote.account and quote.account.balance is not None:
            funds = amount(quote.account.balance / 100, currency)
            lines.append(f"  the account pays in {quote.account.currency}, and can spend {funds}")
    elif not quote.empty and quote.platform is PlatformName.MTURK:
        lines.append("The sandbox is a rehearsal: no money moves, and answers count as simulated.")
    elif not quote.empty:
        lines.append("No money moves there, but its answers count in this project like any others.")
    if quote.kept_back:
        kept = amount(quote.kept_back / 100, currency)
        lines.append(f"The budget also has room for second rounds, which should cost under {kept}.")
    if quote.over_budget:
        lines.append(f"Left out, as the budget ends: {counted(quote.over_budget, 'set')}.")
    if quote.still_open:
        lines.append(
            f"Left until an earlier HIT is done or closed: {counted(quote.still_open, 'set')}."
        )
    return "\n".join(lines)
