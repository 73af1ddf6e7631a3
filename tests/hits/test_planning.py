"""The cost plan, and what review says of stored work."""

import pytest

from cefrlp.curation import money
from cefrlp.settings.hits import HitSettings
from cefrlp.store.orders import PlatformName
from tests.annotation.form.filling import filled
from tests.projects import answer, make_target


@pytest.mark.parametrize(
    ("wanted", "masters", "degree", "total"),
    [(5, False, True, 86), (5, False, False, 36), (5, True, False, 38), (10, False, False, 42)],
)
def test_mturks_fees_on_thirty_cents(wanted, masters, degree, total):
    settings = HitSettings(degree=degree)
    price = money.price(PlatformName.MTURK, settings, 30, wanted=wanted, masters=masters)
    assert price.total == total


def test_amounts_are_exact():
    assert money.reward_for(105 * 4.0, 12.0) == 140
    assert [money.cents(amount) for amount in (0.29, 19.99, 1e9)] == [29, 1999, 10**11]
    assert (money.plain(5), money.show(123456, "GBP")) == ("0.05", "£1,234.56")


@pytest.mark.parametrize(
    ("platform", "submissions", "reward", "fees", "bought"),
    [("mturk", 30, 4.8, 16.2, 1), ("turkle", 30, 4.8, 0, 6), ("prolific", 15, 9, 3, 2)],
)
def test_the_plan(curator, platform, submissions, reward, fees, bought):
    hits = curator(sets=6)
    plan = hits.json("plan", "--platform", platform, "--rate", 18, "--budget", 6)
    assert (plan["sets"], plan["judgments"], plan["minutes"]) == (6, 240, 16)
    assert (plan["submissions"], plan["reward"], plan["fees"]) == (submissions, reward, fees)
    assert (plan["total"], plan["budget_buys"]["sets"]) == (reward + fees, bought)
    assert hits.places("opened") == [False] * 6


@pytest.mark.parametrize("platform", ["mturk", "prolific", "panel"])
def test_publishing_costs_what_was_planned(curator, platform):
    hits = curator(sets=7, budget=5, platform=platform)
    answer(hits.project, 3, "Ann", "2")
    planned = hits.json("plan", "--budget", 5)["budget_buys"]
    published = hits.json("publish", "--yes")
    assert (published["sets"], published["total"]) == (planned["sets"], planned["total"])
    assert 0 < hits.money()[2] == planned["total"] <= 5


def test_a_pilot_sets_the_pace_but_hasty_work_does_not(curator):
    hits = curator(sets=3)
    for number, seconds in enumerate([2, 2, 2, 40, 44, 48, 56]):
        answer(hits.project, 1 + number % 2, f"person {number}", "210", seconds=seconds)
    assert "4 s a judgment (assumed)" in hits("plan").out
    answer(hits.project, 2, "slow", "210", seconds=900)
    assert "6 s a judgment (the median of 5 assignments)" in hits("plan").out
    assert hits.json("plan", "--seconds", 3)["minutes"] == 7 * 8 * 3 / 60


@pytest.mark.parametrize("option", ["--rate=nan", "--rate=0", "--budget=inf", "--seconds=-1"])
def test_senseless_numbers_are_refused(curator, option):
    curator()("plan", option, code=2)


def test_a_project_with_nothing_to_do(curator):
    hits = curator(sets=0)
    assert hits.json("plan", "--platform", "prolific", "--budget", 5)["total"] == 0
    for command in ("publish", "status", "collect", "review", "approve", "top-up", "close"):
        hits(command)


def test_review_warns_of_careless_work_and_still_proposes_to_pay(curator, mturk):
    hits = curator(targets=[make_target(n) for n in range(6)], project={"set_size": 24})
    hits("publish", "--yes")
    (hit,) = mturk.hits
    mturk.work(hit, "A1", filled(mturk.payload(hit), seconds=6))
    mturk.work(hit, "A2", filled(mturk.payload(hit), lambda _, word: len(word) % 3, seconds=90))
    assert [(r["proposal"], r["reason"]) for r in hits.json("review")["submissions"]] == [
        ("approve", "Set 1 is stored. Every label is the same. It took only 0.2 s a judgment."),
        ("approve", "Set 1 is stored."),
    ]
