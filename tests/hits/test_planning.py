"""The cost plan, and what review says of stored work."""

from itertools import product

import pytest

from cefrlp import load
from cefrlp.pay import money, planner
from cefrlp.pay.power import ASSUMED_DEVIATION, simulated_deviation
from cefrlp.settings import Settings
from cefrlp.settings.hits import HitSettings
from cefrlp.store.orders import PlatformName
from tests.annotation.form.filling import filled
from tests.hits.curator import SCREENED
from tests.projects import answer, make_target


@pytest.mark.parametrize(
    ("wanted", "masters", "degree", "total"),
    [(5, False, True, 86), (5, False, False, 36), (5, True, False, 38), (10, False, False, 42)],
)
def test_mturks_fees_on_thirty_cents(wanted, masters, degree, total):
    tariff = money.Tariff(PlatformName.MTURK, Settings(hits=HitSettings(degree=degree)))
    price = tariff.price(30, wanted=wanted, masters=masters)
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


def test_a_target_under_each_design_and_list_length(curator):
    lists = [make_target(n, [f"w{i}" for i in range(n)]) for n in (8, 16)]
    sections = {"set_size": 105, "candidates": {"most": 16}}
    plan = curator(targets=lists, project=sections).json("plan", "--platform=panel", "--budget=800")
    designs = {(d["design"], d["most"]): d for d in plan["designs"]}
    assert [designs["paper", n]["judgments_per_target"] for n in (10, 16, 30)] == [45, 60, 95]
    assert (plan["cost_per_target"], designs["paper", 16]["targets_for_budget"]) == (0.8, 1000)
    assert designs["screened", 16]["judgments_per_target"] == pytest.approx(12 * (2 + 3 * 0.55))
    # 7.85 is the textbook factor for 80% power in a two-sided test at 5%.
    needed = plan["targets_to_tell_apart"]["2"]
    assert needed == pytest.approx(7.85 * (ASSUMED_DEVIATION / 2) ** 2, abs=1)


def test_a_pilot_under_either_design_sets_the_settled_share_of_each_rank(curator):
    lists = [make_target(n, [f"w{i:02}" for i in range(16)]) for n in range(3)]
    hits = curator(targets=lists, project={"set_size": 16})
    for set_id, name in product((1, 2), ("Ann", "Bob")):
        assert hits.json("plan")["settled_measured"] == 0
        answer(hits.project, set_id, name, "2121212100000000")
    plan = hits.json("plan")
    assert (plan["settled_share"], plan["settled_measured"]) == (0.5, 2)
    screened = {d["most"]: d["judgments_per_target"] for d in plan["designs"][1::2]}
    assert (screened[10], screened[16]) == pytest.approx((20 + 3 * 8.2, 32 + 3 * 8.8))


def test_the_plan_of_a_screened_project_has_both_rounds(curator):
    plan = curator(sets=4, project=SCREENED).json("plan", "--platform", "turkle")
    assert (plan["assignments"], plan["judgments"]) == (20, 4 * (2 * 8 + 3 * 4))


@pytest.mark.parametrize("design", ["paper", "screened"])
def test_new_sets_are_estimated_as_they_will_be_planned(curator, design):
    hits = curator(sets=5, platform="prolific", project={"annotation": {"design": design}})
    with hits.project.reading() as db:
        estimate = planner.estimate_sets(db, hits.project.settings, [8] * 5)
    assert estimate == planner.plan(hits.project).estimate


def test_a_pilot_sizes_the_study_from_its_own_labels(curator):
    def sized(lemmas, labels, targets=30):
        made = [make_target(n, lemma=f"word{n % lemmas}") for n in range(targets)]
        rules = {"annotators": 2, "keep": 2, "set_size": 120}
        hits = curator(targets=made, project={"annotation": rules})
        for name in ("Ann", "Bob"):
            answer(hits.project, 1, name, labels)
        plan = hits.json("plan")
        return plan["deviation_measured"], plan["targets_to_tell_apart"]["2"]

    assert sized(30, "2100", targets=29) == (0, 1368)
    apart, together, plain = sized(30, "2100"), sized(3, "2100"), sized(30, "2220")
    assert apart[0] == together[0] == 30
    # Ten targets of a lemma tell less than ten lemmas, and where most words fit, GAP hardly varies.
    assert plain[1] < apart[1] < together[1] / 3


def test_simulated_rankers_differ_on_the_original_as_real_ones_do(data):
    scored = [t for t in load("cefr-lp") if any(c.weight for c in t.candidates)]
    assert simulated_deviation(scored) == pytest.approx(ASSUMED_DEVIATION, abs=0.7)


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


@pytest.mark.parametrize(("sets", "pilot"), [(1, ""), (6, " --sets 4 (a pilot)")])
def test_a_pilot_is_suggested_only_where_it_is_less_than_the_study(curator, sets, pilot):
    said = curator(sets=sets)("plan", "--platform", "prolific").out
    assert said.endswith(f"Next: cefrlp hits publish --platform prolific{pilot}\n")
