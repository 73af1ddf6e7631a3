import json
from pathlib import Path

import pytest

from cefrlp import plugins
from cefrlp.errors import InputError
from cefrlp.model.cwi.classifier import load_classifier
from cefrlp.model.cwi.features import easiest_level
from cefrlp.records import Level, Pos, Target

FORMAT_1 = Path(__file__).parents[2] / "fixtures" / "format1" / "cwi-model.json"


def test_the_entry_point_follows_the_protocol():
    difficulty = plugins.load("difficulty", "default")()
    tokens = ["The", "house", "was", "opulent", "."]
    easy, hard = difficulty.probabilities(
        [Target.from_tokens(tokens, i, id="1", lemma=tokens[i], pos=Pos.NOUN) for i in (1, 3)]
    )
    assert 0 < easy < 0.02 < 0.2 < hard < 1
    [found] = difficulty.hard_words("The house was opulent.")
    assert (found.start, found.end, found.probability) == (14, 21, pytest.approx(hard))
    assert difficulty.probabilities([]) == difficulty.hard_words("") == []


def test_a_form_has_its_lemmas_level():
    assert easiest_level("Children") == easiest_level("went") == Level.A1
    assert easiest_level("xqzzt") is None


def test_a_model_of_format_1_opens():
    # Its only weight is 1 on length, and its intercept -4.
    assert load_classifier(FORMAT_1).word_probabilities(["four"]).tolist() == [0.5]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "Upgrade cefrlp"),
        ({"threshold": 7}, "'threshold' is wrong"),
        ({"intercept": float("nan")}, "'intercept' is wrong"),
        ({"weights": {"length": 1}}, "'weights' is wrong"),
    ],
)
def test_newer_and_damaged_models_are_refused(tmp_path, change, message):
    (tmp_path / "m.json").write_text(json.dumps(json.loads(FORMAT_1.read_text()) | change))
    with pytest.raises(InputError, match=message):
        load_classifier(tmp_path / "m.json")


def test_a_cut_off_model_is_refused(tmp_path):
    (tmp_path / "m.json").write_text(FORMAT_1.read_text()[:50])
    with pytest.raises(InputError, match="not a CWI model"):
        load_classifier(tmp_path / "m.json")


def test_the_training_data_alone_gives_the_bundled_model(cli, data, tmp_path):
    report = cli("cwi", "train", "--output", tmp_path / "m.json", "--json").json
    trained, bundled = load_classifier(tmp_path / "m.json"), load_classifier()
    assert trained.weights == pytest.approx(bundled.weights, abs=1e-3)
    assert trained.threshold == pytest.approx(bundled.threshold, rel=0.1)
    assert trained.f_threshold == pytest.approx(bundled.f_threshold, rel=0.1)
    for predicted, observed in report["calibration"]:
        assert predicted == pytest.approx(observed, abs=0.01)


def test_training_on_ones_own_labels(cli, tmp_path):
    # To this reader, it is the short words that are hard.
    short, long = "cat dog sun red box cup", "government information university understanding"
    lines = [f"so {w}\t{w}\t1\t{int(len(w) < 4)}\n" for w in f"{short} {long}".split()]
    (rows := tmp_path / "mine.txt").write_text("".join(lines))
    cli("cwi", "train", rows, "--output", tmp_path / "m.json")
    hat, development = load_classifier(tmp_path / "m.json").word_probabilities(
        ["hat", "development"]
    )
    assert hat > 0.5 > development
    [result] = cli("cwi", "eval", rows, "--model", tmp_path / "m.json", "--json").json["results"]
    assert result["fitted_on"] == "mine.txt"
    assert "this is the input" in cli("cwi", "train", rows, "--output", rows, code=1).err
    rows.write_text("".join(lines[:6]))
    assert "too few or too alike" in cli("cwi", "train", rows, "-o", tmp_path / "n", code=1).err
    assert not (tmp_path / "n").exists()
