import numpy as np
import pytest
from safetensors.numpy import load_file

import cefrlp
from cefrlp.candidates.scorer import load_scorer
from cefrlp.model.training.scorers import Plan
from cefrlp.simplification import record, trust
from cefrlp.simplification.complements import COMPLEMENTS, STEPS
from recipes import complements, simplifying

PLAN = Plan(networks=1, epochs=60, batch=100)
WIDTH = len(simplifying.COLUMNS) - len(trust.OF_THE_RECORD)


def case(number, name, **labels):
    labelled = simplifying.Labelled(name, f"{number:x}", 0, "text", labels)
    return simplifying.Case(labelled, np.zeros((len(labels), WIDTH), np.float32))


def test_the_fit_learns_from_a_record_and_counts_doubt_as_half():
    labels = list(simplifying.RIGHT)
    words = [word for word in range(30) for _ in range(10 + word)]
    cases = [case(n, f"w{word}.n", x=labels[word % 3]) for n, word in enumerate(words)]
    scored = simplifying.held_out(cases, [it.labelled for it in cases], trust.OF_THE_RECORD, PLAN)
    found = {label: chance for _, label, chance in scored}
    assert found == pytest.approx(simplifying.RIGHT, abs=0.1)


def test_a_record_does_not_give_away_the_label_that_is_fitted():
    cases = [case(n, f"w{n}.n", x=("right", "wrong")[n % 2]) for n in range(400)]
    records = simplifying.records_of(it.labelled for it in cases)
    scorer = simplifying.fit(cases, records, trust.OF_THE_RECORD, PLAN)
    rows = [trust.record_signs(records[word], ["x"]) for word in ("w0.n", "w1.n")]
    assert scorer.chances(np.vstack(rows), "right") == pytest.approx([0.5, 0.5], abs=0.05)


@pytest.mark.parametrize(
    ("ranker", "weights"), [("encoder", trust.READ_WEIGHTS), ("thesaurus", trust.UNREAD_WEIGHTS)]
)
def test_the_recipe_sees_the_signs_that_simplify_does(data, encoders, ranker, weights):
    text = "The plan was subsequently abandoned."
    word = cefrlp.simplify(text, "A2", ranker=ranker).words[-1]
    labels = {option.lemma: "right" for option in word.options}
    row = simplifying.Labelled("abandon.v", "key", word.start, "text", labels)
    [found] = simplifying.cases_of([row], {"key": text})
    rows = simplifying.rows_of(found, record.record_of(simplifying.mark_at(text, word.start).word))
    scorer = load_scorer(weights)
    assert scorer.features == simplifying.NETWORKS[weights] and len(labels) > 1
    chances = scorer.chances(rows[:, [*map(simplifying.COLUMNS.index, scorer.features)]], "right")
    assert chances == pytest.approx([option.chance for option in word.options], abs=0.02)


def test_the_shipped_record_counts_the_shipped_labels():
    records = simplifying.records_of(simplifying.read_labels())
    rows = [record.row_for(word, records[word]) for word in sorted(records)]
    assert record.RECORD.read_text("utf-8").splitlines()[1:] == rows


def test_what_follows_a_word_is_counted(tmp_path):
    lines = ["We rely on it, rely upon them, rely.", "We want to go, want the cat, want to Rome"]
    complements.make(lines, tmp_path / "table", least=3)
    stored = load_file(tmp_path / "table")
    assert stored["words"].tobytes() == b"rely want"
    rely, want = (
        {name: round(3 * (root / STEPS) ** 2) for name, root in zip(COMPLEMENTS, row, strict=True)}
        for row in stored["roots"].tolist()
    )
    assert (rely["on"], rely["nothing"], rely["an object"]) == (2, 1, 0)
    assert want["an infinitive"] == want["an object"] == want["to"] == 1
