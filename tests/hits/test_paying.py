"""Approving, rejecting, bonuses and blocks, on MTurk."""

import pytest

from cefrlp.store.schema.annotation import annotators
from tests.annotation.form.filling import filled
from tests.hits.prolific_standin import TOKEN


@pytest.fixture
def worked(curator, mturk):
    """One set with five submissions, of which the last is empty."""
    hits = curator(sets=1, budget=4)
    hits("publish", "--yes")
    (hit,) = mturk.hits
    labels = (2, 2, 2, 0)
    answers = [filled(mturk.payload(hit), lambda *_, label=label: label) for label in labels]
    ids = [mturk.work(hit, f"AWORKER{n}", answer) for n, answer in enumerate(answers)]
    ids.append(mturk.work(hit, "AWORKER4", xml=""))
    hits("collect")
    return hits, ids


def statuses(mturk):
    return "".join(a["AssignmentStatus"][0] for a in mturk.assignments.values())


def test_whole_work_is_paid_however_it_disagrees_and_nobody_is_rejected(worked, mturk):
    hits, _ = worked
    assert "$2.56" in hits("approve", "--dry-run").out
    assert statuses(mturk) == "SSSSS"
    assert "$2.56" in hits("approve", "--yes").err
    assert hits.json("approve", "--yes")["done"] == []
    assert (statuses(mturk), hits.money()) == ("AAAAS", (2.56, 0.64, 0))


def test_a_rejection_takes_work_out_and_approval_brings_it_back(worked, mturk):
    hits, ids = worked
    for _ in range(2):
        hits("reject", ids[0], "--reason", "Wrong", "--yes")
    assert (statuses(mturk), hits.judgments(), hits.places()) == ("RSSSS", 24, [2])
    hits("collect")
    hits("approve", ids[0], "--yes")
    assert (statuses(mturk), hits.judgments(), hits.places()) == ("ASSSS", 32, [1])
    assert "final" in hits("reject", ids[0], "--reason", "Wrong", "--yes", code=1).err


def test_work_rejected_before_it_was_collected_can_be_approved(curator, mturk):
    hits = curator(sets=1)
    hits("publish", "--yes")
    (hit,) = mturk.hits
    id = mturk.work(hit, "A1", filled(mturk.payload(hit)), status="Rejected")
    hits("collect")
    assert (hits.judgments(), hits.places()) == (0, [1])
    hits("approve", id, "--yes")
    assert (hits.judgments(), hits.places()) == (8, [0])


def test_reversing_a_rejection_needs_budget(worked):
    hits, ids = worked
    hits("reject", ids[4], "--reason", "Empty", "--yes")
    hits("top-up", "--yes")
    hits.configure("hits", budget=3.2)
    assert "budget = 3.84" in hits("approve", ids[4], "--yes", code=1).err


def test_one_refusal_does_not_hold_up_the_rest(worked, mturk):
    hits, ids = worked
    mturk.assignments[ids[0]]["AssignmentStatus"] = "Rejected"
    mturk.assignments[ids[1]]["AssignmentStatus"] = "Approved"
    report = hits.json("approve", "--yes", code=1)
    assert (report["done"], statuses(mturk)) == (ids[1:4], "RAAAS")


def test_a_bonus_is_paid_once_and_within_the_budget(worked, mturk):
    hits, ids = worked
    bonus = "bonus", ids[0], ids[0], "--yes", "--amount"
    for amount in ("0.5", "$0.50"):
        hits(*bonus, amount, "--reason", "Careful")
    assert [(b["WorkerId"], b["BonusAmount"]) for b in mturk.bonuses] == [("AWORKER0", "0.50")]
    assert hits.money() == (0.6, 3.2, 0)
    assert "budget = 4.40" in hits(*bonus, "0.50", "--reason", "Again", code=1).err
    assert "has had another bonus" in hits(*bonus, "0.10", "--reason", "Again").err


def test_a_refused_bonus_costs_nothing(worked, mturk):
    hits, ids = worked
    mturk.balance = "0.10"
    refusal = hits("bonus", ids[0], "--amount", "0.5", "--reason", "x", "--yes", code=1)
    assert "Insufficient funds" in refusal.err
    assert hits.money() == (0, 3.2, 0)


@pytest.mark.parametrize(
    ("amount", "reason"),
    [
        ("0", "x"),
        ("0.123", "x"),
        ("-1", "x"),
        ("1,5", "x"),
        ("nan", "x"),
        ("0.1", " "),
        ("0.1", "😀"),
    ],
)
def test_a_bad_bonus_is_not_sent(worked, mturk, amount, reason):
    hits, ids = worked
    hits("bonus", ids[0], f"--amount={amount}", "--reason", reason, "--yes", code=1)
    assert "SendBonus" not in mturk.requests


def test_an_unknown_id_stops_everything(worked, mturk):
    hits, ids = worked
    assert "'3NOPE'" in hits("approve", ids[0], "3NOPE", "--yes", code=1).err
    assert statuses(mturk) == "SSSSS"


def test_block_and_unblock(worked, mturk):
    hits, _ = worked
    hits("block", "mturk-1", "AWORKER4", "--reason", "Empty", "--yes")
    assert set(mturk.blocked) == {"AWORKER0", "AWORKER4"}
    hits("block", "AWORKER0", "--reason", "A mistake", "--undo")
    assert set(mturk.blocked) == {"AWORKER4"}
    assert hits.judgments() == 32


def test_no_secret_is_stored_and_an_erased_worker_stays_erased(worked):
    hits, ids = worked
    hits("bonus", ids[0], "--amount", "0.1", "--reason", "x", "--yes")
    hits("block", "AWORKER0", "--reason", "x", "--yes")
    hits.configure("hits", budget=10)
    hits("publish", "--platform", "prolific", "--yes")
    with hits.project.writing() as db:
        db.execute(annotators.update().filter_by(platform_id="AWORKER0").values(platform_id=None))
    hits("collect")
    with hits.project.reading() as db:
        stored = "\n".join(db.connection.driver_connection.iterdump())
    assert "AWORKER1" in stored
    assert not any(text in stored for text in ("AWORKER0", "dummy-", TOKEN))
    options = "--platform", "mturk", "--amount", "0.01", "--reason", "y", "--yes"
    assert "erased" in hits("bonus", ids[0], *options, code=1).err


def test_an_erased_worker_is_known_again_in_a_later_hit(worked, mturk):
    hits, ids = worked
    hits("approve", *ids, "--yes")
    hits("close")
    hits.cli("annotators", "--erase", "AWORKER0", "-p", hits.folder)
    hits("top-up", "--yes")
    later = list(mturk.hits)[-1]
    mturk.work(later, "AWORKER0", filled(mturk.payload(later)))
    assert hits.json("collect")["set_aside"][-1]["annotator"] == "mturk-1"
    assert hits.judgments() == 32
