import pytest
from safetensors.numpy import load_file

import cefrlp
from cefrlp import Level
from cefrlp.candidates.suggest import Suggester
from cefrlp.simplification.choosing import weigh
from cefrlp.simplification.complements import COMPLEMENTS, STEPS
from cefrlp.simplification.trust import WEIGHTS, trust
from recipes import complements, simplifying


def test_the_fit_learns_a_pair_and_counts_doubt_as_half():
    pairs = {"a.n > good": 1, "a.n > bad": 0, "a.n > so-so": 0.5}
    signs = [{"always": 1, pair: 1} for pair in pairs] * 200
    weights = simplifying.fit(signs, [*pairs.values()] * 200)
    chances = [trust(own, weights=weights) for own in signs[:3]]
    assert chances == pytest.approx([*pairs.values()], abs=0.04)


def test_a_row_is_held_out_of_the_fit_that_scores_it():
    rows = [
        simplifying.Labelled(f"{n:x}", "0", "x", "encoder", "text", ("right", "wrong")[n % 2])
        for n in range(40)
    ]
    signs = [{"always": 1, f"w{n}.n > x": 1} for n in range(40)]
    assert simplifying.held_out(rows, signs) == pytest.approx([0.5] * 40, abs=0.01)


def test_the_recipe_sees_the_signs_that_simplify_does(data):
    text = "They purchased a house."
    [change] = cefrlp.simplify(text, "A2", ranker="thesaurus").changes
    key = simplifying.key_of(text)
    row = simplifying.Labelled(key, str(change.start), "buy", "thesaurus", "text", "right")
    [(_, signs)] = simplifying.signed([row], {key: text})
    offers = weigh(
        [simplifying.mark_at(text, change.start)], Level.A2, Suggester(ranker="thesaurus")
    )
    assert trust(signs) == pytest.approx(offers[0][0][0].score, abs=1e-4)
    named = {line.split("\t")[0] for line in WEIGHTS.read_text("utf-8").splitlines()}
    assert {name for name in signs if ">" not in name} <= named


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
