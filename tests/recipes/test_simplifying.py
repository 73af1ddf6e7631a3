import numpy as np
import pytest
from safetensors.numpy import load_file

import cefrlp
from cefrlp.candidates.scorer import load_scorer
from cefrlp.simplification import record, trust
from cefrlp.simplification.complements import COMPLEMENTS, STEPS
from recipes import complements, simplifying
from recipes.parts import replacements

WIDTH = len(simplifying.COLUMNS) - len(trust.OF_THE_RECORD) - len(trust.OF_LIKE_USES)


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """The record and the networks are written to a folder of the test's own."""
    for name in ("RECORD", "USES"):
        monkeypatch.setattr(record, name, tmp_path / name)
    networks = {tmp_path / path.name: own for path, own in simplifying.NETWORKS.items()}
    monkeypatch.setattr(simplifying, "NETWORKS", networks)
    monkeypatch.setattr(simplifying, "PLAN", simplifying.Plan(networks=1, epochs=30, batch=50))
    for cached in (record._rows, record._stored):
        monkeypatch.setattr(record, cached.__name__, cached.__wrapped__)


def made(labels, senses):
    """Ten uses of each word, with one substitute. A use's state is near that of its sense."""
    random = np.random.default_rng(0)
    centres, noise = random.normal(size=(2, 128)), random.normal(size=(len(labels), 128))
    states = (centres[senses] + noise / 10).astype(np.float32)
    rows = [
        replacements.Labelled(f"w{n // 10}.n", f"{n:x}", 0, "word", {"x": label})
        for n, label in enumerate(labels)
    ]
    signs = np.zeros((1, WIDTH), np.float32)
    cases = [simplifying.Case(row, signs, state) for row, state in zip(rows, states, strict=True)]
    simplifying.make(rows, states, cases)
    return rows, cases


def test_a_substitute_is_trusted_where_the_word_is_used_as_it_was_when_right(elsewhere, capsys):
    rows, cases = made("+-" * 200, [0, 1] * 200)
    assert record.record_of("w3.n").labels == {"x": "+-" * 5}
    simplifying.report(cases, rows)
    printed = capsys.readouterr().out
    assert "trust, from 0.8: 40 of 80, 0.0% wrong" in printed
    assert "trust_unread, from 0.8: 0 of 80" in printed


def test_a_record_does_not_give_away_the_label_that_is_fitted(elsewhere):
    rows, cases = made("+" + "-" * 199, [0] * 200)
    [example] = simplifying.examples_of(cases[:1], rows, lambda _: True)
    signs = dict(zip(simplifying.COLUMNS, example.rows[0], strict=True))
    assert example.labels == 1 and signs["nearest_right"] == 0
    assert signs["record"] == pytest.approx(np.log(0.5 / 9.5))


@pytest.mark.parametrize(
    ("ranker", "weights"), [("encoder", trust.READ_WEIGHTS), ("thesaurus", trust.UNREAD_WEIGHTS)]
)
def test_the_recipe_sees_the_signs_that_simplify_does(data, encoders, ranker, weights):
    text = "It was an immense task."
    word = cefrlp.simplify(text, "B1", ranker=ranker).words[0]
    labels = {option.lemma: "+" for option in word.options}
    row = replacements.Labelled("immense.j", "key", word.start, "text", labels)
    [case] = simplifying.cases_of([row], {"key": text})
    assert replacements.states_of([row], {"key": text})[0] == pytest.approx(case.state, abs=0.02)
    rows, scorer = simplifying.rows_of(case, record.record_of(row.word)), load_scorer(weights)
    assert scorer.features == simplifying.NETWORKS[weights] and len(labels) > 1
    chances = scorer.chances(rows[:, [*map(simplifying.COLUMNS.index, scorer.features)]], "right")
    assert chances == pytest.approx([option.chance for option in word.options], abs=0.02)


def test_the_shipped_record_is_of_the_shipped_labels():
    rows = list(replacements.read_labels())
    assert record.RECORD.read_text("utf-8").split() == replacements.record_text(rows).split()
    assert len(load_file(record.USES)["codes"]) == len(rows)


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
