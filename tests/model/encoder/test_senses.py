"""The shipped sense vectors, with the real encoder."""

import numpy as np
import pytest

import cefrlp
from cefrlp.candidates.senses import Senses
from cefrlp.english.senses import likeliest, senses_of, shares_of_use
from cefrlp.english.tagging import target_in
from cefrlp.model.encoder.senses import WEIGHTS, SenseVectors, write_senses
from cefrlp.records import Pos


def test_four_bits_keep_the_chances(tmp_path):
    random = np.random.default_rng(0)
    senses = [*senses_of("field", Pos.NOUN), *senses_of("bank", Pos.VERB)]
    vectors, biases = random.normal(size=(len(senses), 64)), random.normal(size=len(senses))
    axes, state = np.eye(64, dtype=np.float32), random.normal(size=64).astype(np.float32)
    write_senses(tmp_path / "made", senses, 0 * state, axes, vectors, biases)
    made = SenseVectors(tmp_path / "made")
    found = list(made.chances("bank", Pos.VERB, state).values())
    odds = np.exp(vectors @ state / np.linalg.norm(state) + biases)[-len(found) :]
    assert found == pytest.approx(odds / odds.sum(), abs=0.05)
    assert made.chances("bank", Pos.NOUN, state) == shares_of_use("bank", Pos.NOUN)
    assert WEIGHTS.stat().st_size < 10_000_000


def test_the_sentence_decides_the_sense(encoders):
    asked = {
        ("She paid the cheque into the bank.", "bank"): "financial",
        ("Reeds grew along the muddy bank of the river.", "bank"): "slope",
        ("He turned down the offer of a job.", "turned down"): "refuse",
        ("The zorble was asleep.", "zorble"): None,
    }
    found = Senses(reads=True).chances([target_in(*pair) for pair in asked])
    for meant, sense in zip(asked.values(), map(likeliest, found), strict=True):
        assert meant in sense.definition if meant else sense is None


def test_a_substitute_is_graded_in_the_sense_that_it_has_there(encoders, data):
    sentence = "The museum attracts many visitors."
    found = cefrlp.suggest(sentence, "attracts")
    assert found.sense.startswith("attract%2") and found.sense_source == "model"
    [draws] = (each for each in found.substitutes if each.word == "draws")
    assert draws.level == "A1" < draws.sense_level
    easy = cefrlp.suggest(sentence, "attracts", max_level="A1").substitutes
    assert "draws" not in [each.word for each in easy]
