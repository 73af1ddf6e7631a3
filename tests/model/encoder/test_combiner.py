"""The default ranker, with the real encoders."""

import json

import pytest
from huggingface_hub import try_to_load_from_cache

import cefrlp
from cefrlp.analysis import bench
from cefrlp.model.encoder.combiner import SIGNALS, WEIGHTS
from tests import hub
from tests.conftest import absent


@pytest.fixture
def encoders():
    for name in hub.MODELS:
        if not isinstance(try_to_load_from_cache(name, "model.safetensors"), str):
            absent(f"{name} has not been fetched; run make models")


def test_every_weight_has_its_signal_and_comes_from_dev_data():
    stored = json.loads(WEIGHTS.read_text())
    assert set(stored["weights"]) <= set(SIGNALS)
    assert stored["fitted_on"] == ["ls-se-trial", "ls-cic-dev"]


def test_it_beats_comparing_alone_and_owns_up_to_its_fitting(encoders, data):
    report = bench("ls-se-trial", ["encoder", "encoder:compare"], sample=100, cache=False)
    results = {result.ranker: result for result in report.results}
    floor = report.datasets[0].random.gap
    assert results["encoder"].gap > results["encoder:compare"].gap > floor + 20
    assert results["encoder:compare"].fitted_on == ""
    assert any("fitted" in warning for warning in report.warnings)


def test_suggestions_follow_the_sense(encoders):
    def best(sentence):
        found = cefrlp.suggest(sentence, "bright", top=4)
        assert found.ranker == "encoder"
        return {substitute.word for substitute in found.substitutes}

    clever = {"smart", "clever", "intelligent"}
    assert clever & best("She was a bright student who passed every exam.")
    assert not clever & best("The bright lamp lit up the whole room.")
