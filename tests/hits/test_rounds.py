"""The screened design on the paid channels. Turkle's two rounds are with its other tests."""

import json
from itertools import count
from urllib.parse import parse_qsl, urlsplit

import pytest

from cefrlp import plugins
from tests.annotation.form.filling import filled
from tests.hits.curator import SCREENED, agreeing, size
from tests.hits.requester_site import read_input, result, results_text

REASON = "The labels of this submission were given without reading the sentences. " * 2


def on_mturk(mturk, workers):
    """Each worker does every HIT that has room, and whose page does not turn them away."""
    for worker in workers:
        for hit in mturk.hits:
            if mturk.admits(hit, worker):
                mturk.work(hit, worker, filled(mturk.payload(hit), agreeing))


def offers(mturk):
    return [
        (mturk.payload(id)["set"], size(mturk.payload(id)), hit["MaxAssignments"], hit["Reward"])
        for id, hit in mturk.hits.items()
    ]


def test_hits_go_out_in_two_rounds_and_short_ones_share_a_page(curator, mturk):
    hits = curator(sets=3, project=SCREENED)
    assert "another round" in hits("publish", "--yes").out
    assert offers(mturk) == [(id, 8, 2, "0.11") for id in "123"]
    on_mturk(mturk, ["A1"])
    assert hits.json("top-up", "--yes")["places"] == 0
    on_mturk(mturk, ["A2"])
    hits("collect")
    assert "For 3 published sets lacking places: cefrlp hits top-up" in hits("status").out
    assert [hits.json("top-up", "--yes")["places"] for _ in range(2)] == [9, 0]
    # The first round took 5 s a judgment, which sets the pay of the second.
    assert offers(mturk)[3:] == [("1+2", 10, 3, "0.17"), ("3", 5, 3, "0.09")]
    on_mturk(mturk, ["A1", "A2", "A3", "A4", "A5"])
    assert list(hits.proposals().values()) == ["approve"] * 12
    assert (hits.places("complete"), hits.judgments()) == ([True] * 3, 3 * (2 * 8 + 3 * 5))
    assert hits.weights() == {"big": 8, "huge": 4, "ample": 0, "broad": 0}


def test_a_shared_page_is_rejected_and_put_back_whole(curator, mturk):
    hits = curator(project=SCREENED)
    for command, workers in (("publish", ["A1", "A2"]), ("top-up", ["A3"])):
        hits(command, "--yes")
        on_mturk(mturk, workers)
    shared = list(mturk.hits)[-1]
    repeater = mturk.work(shared, "A1", filled(mturk.payload(shared), agreeing))
    *_, third, _ = proposals = hits.proposals()
    assert (proposals[repeater], hits.places("submitted")) == ("look", [3, 3])
    hits("reject", third, "--reason", "No", "--yes")
    assert (hits.places("submitted"), hits.places()) == ([2, 2], [2, 2])
    hits("approve", third, "--yes")
    assert hits.places("submitted") == [3, 3]


def test_sets_do_not_share_a_page_that_too_few_known_workers_could_do(curator, mturk):
    hits = curator(project=SCREENED)
    hits("publish", "--yes")
    for hit, pair in zip(mturk.hits, ("12", "34"), strict=True):
        for worker in pair:
            mturk.work(hit, f"A{worker}", filled(mturk.payload(hit), agreeing))
    hits("top-up", "--yes")
    assert [offer[0] for offer in offers(mturk)[2:]] == ["1", "2"]


def test_what_a_rejected_worker_settled_is_bought_again(curator, mturk):
    hits = curator(sets=1, project=SCREENED)
    workers = (f"A{number}" for number in count())
    hits("publish", "--yes")
    on_mturk(mturk, [next(workers), next(workers)])
    hits("top-up", "--yes")
    on_mturk(mturk, [next(workers) for _ in range(3)])
    hits("reject", next(iter(hits.proposals())), "--reason", "No", "--yes")
    assert hits.json("top-up", "--yes")["places"] == 1
    on_mturk(mturk, [next(workers)])
    hits("collect")
    assert size(mturk.payload(list(mturk.hits)[-1])) == 8
    assert hits.places("complete") == [True]


def test_the_masters_places_of_a_set_are_not_doubled(curator, mturk):
    hits = curator(sets=1, project=SCREENED, mturk={"masters_places": 3})
    hits("publish", "--yes")
    on_mturk(mturk, ["A1", "A2"])
    hits("top-up", "--yes")
    assert [hit["MaxAssignments"] for hit in mturk.hits.values()] == [2, 1, 2]


def test_no_set_is_begun_that_the_budget_could_not_finish(curator, mturk):
    hits = curator(sets=6, budget=7, project=SCREENED)  # a whole set's five places cost 3.20
    bought = hits.json("publish", "--yes")
    assert (bought["sets"], bought["total"], bought["kept_back"]) == (2, 2.56, 3.84)
    assert "budget = " in hits("publish", "--yes", code=1).err
    on_mturk(mturk, ["A1", "A2"])
    assert hits.json("top-up", "--yes")["total"] == 2.01


def test_batches_in_two_rounds(curator, tmp_path):
    hits, numbers = curator(project=SCREENED), count()
    for folder, expected in (("first", (2, 2, 2, 0.11)), ("second", (2, 1, 3, 0.14))):
        made = hits.json("batch", tmp_path / folder)
        assert tuple(map(made.get, ("sets", "hits", "assignments_per_task", "reward"))) == expected
        rows = []
        for task in read_input(tmp_path / folder):
            answer = json.dumps(filled(json.loads(task["task"])["payload"], agreeing))
            for worker in range(made["assignments_per_task"]):
                cells = {"WorkerId": f"A{folder}{worker}", "Answer.judgments": answer}
                rows.append(result(task, next(numbers), **cells))
        (tmp_path / "results.csv").write_text(results_text(rows))
        hits("collect", "--file", tmp_path / "results.csv")
    assert (hits.places("complete"), hits.judgments()) == ([True] * 2, 2 * (2 * 8 + 3 * 5))


@pytest.mark.parametrize("starts", [True, False])
def test_prolific_in_two_rounds_with_a_rejection_once_it_has_filled(curator, prolific, starts):
    hits = curator(sets=6, platform="prolific", budget=9, project=SCREENED)
    panel, dealt = plugins.load("panels", "prolific")(), []
    prolific.starts_when_full = starts

    def fill():
        while prolific.has_room():
            query = prolific.arrive()
            dealt.append(len(hits.work(panel.admit(hits.project, query), choose=agreeing)))
            prolific.leave(query)
        assert prolific.study["status"] == "AWAITING REVIEW"
        assert sum(hits.money()) <= 9

    hits("publish", "--yes")
    fill()
    hits("top-up", "--yes")
    fill()
    assert dealt == [2] * 6 + [3] * 6  # the second round is asked five candidates of eight
    *_, rejected = hits.proposals()
    hits("reject", rejected, "--reason", REASON, "--yes")
    hits("top-up", "--yes")
    fill()
    hits("collect")
    for _ in range(2):
        hits("approve", "--yes")
    assert hits.json("top-up", "--yes")["submissions"] == 0
    assert (hits.places("complete"), hits.judgments()) == ([True] * 6, 6 * (2 * 8 + 3 * 5))
    assert hits.weights() == {"big": 8, "huge": 4, "ample": 0, "broad": 0}
    paid, owed, offered = hits.money()
    assert (owed, offered, len(dealt)) == (0, 0, 13)
    assert prolific.charged() <= round(100 * paid) < prolific.charged() + 12


def test_a_panel_keeps_its_link_unless_the_second_round_is_too_short_for_its_pay(curator):
    panel = plugins.load("panels", "panel")()
    for sets, rewards in ((4, [3.2]), (2, [3.2, 2.0])):
        hits = curator(sets=sets, platform="panel", project=SCREENED)
        people = count()
        for command in ("publish", "top-up"):
            study = hits.json(command, "--yes", "--seconds", 60)["studies"][-1]
            query = dict(parse_qsl(urlsplit(study["link"]).query))
            for _ in range(study["waiting"]):
                admission = panel.admit(hits.project, query | {"participant": str(next(people))})
                hits.work(admission, choose=agreeing)
        assert [order["reward"] for order in hits.json("status")["orders"]] == rewards
        assert hits.places("complete") == [True] * sets
