"""`model fit`, on a release of made-up targets whose annotators like long words."""

import json
from dataclasses import replace

import pytest

from cefrlp.analysis import bench
from cefrlp.candidates.generator import CandidateGenerator
from cefrlp.english.tagging import target_in
from cefrlp.errors import CefrlpError
from cefrlp.model.training import fit as fitting
from cefrlp.records import Candidate, Dataset
from cefrlp.scoring.lookup import find_ranker
from cefrlp.settings.targets import CandidateSettings

SPLITS = {
    "train": ["huge", "quick", "happy", "old", "cold", "strange"],
    "dev": ["tiny", "loud"],
    "test": ["clever"],
}
DISLIKED, LIKED = ["red", "wet", "shy"], ["extraordinary", "remarkable", "impressive"]


def target(word, split, noun="dog"):
    weighted = [Candidate(word=each, weight=8 * (each in LIKED)) for each in LIKED + DISLIKED]
    found = target_in(f"We saw the {word} {noun} there.", word)
    return replace(found, id=f"{word}-{noun}", split=split, candidates=tuple(weighted))


@pytest.fixture
def release(monkeypatch):
    targets = [target(word, split) for split, words in SPLITS.items() for word in words]
    dataset = Dataset(name="pilot", targets=tuple(targets))
    monkeypatch.setattr(fitting, "load", lambda _: dataset)
    return dataset


def warnings(spec, *targets):
    report = bench(Dataset(name="pilot", targets=targets), [spec], cache=False)
    return " ".join(warning for warning in report.warnings if "was fitted" in warning)


@pytest.mark.parametrize("ranker", fitting.LEARNERS)
def test_a_fitted_ranker_is_better_and_knows_what_it_saw(
    ranker,
    release,
    encoders,
    cli,
    tmp_path,
    monkeypatch,
):
    monkeypatch.setattr(
        fitting.Context2vecLearner,
        "schedule",
        replace(fitting.Context2vecLearner.schedule, epochs=3, table_rate=0.5),
    )
    folder = tmp_path / "fitted"
    found = json.loads(cli("model", "fit", "pilot.zip", "-o", folder, "-r", ranker, "--json").out)
    assert (found["train_targets"], found["dev_targets"]) == (6, 2)
    assert found["after"] > found["before"] and found["improved"]
    spec, dev = f"{ranker}@{folder}", [each for each in release if each.split == "dev"]
    [result, *_] = bench(Dataset(name="other", targets=tuple(dev)), [spec], cache=False).results
    assert result.gap == pytest.approx(found["after"], abs=0.5)
    assert "clever" not in (folder / "fit.json").read_text()

    assert not warnings(spec, target("clever", None))
    renamed = replace(target("huge", None), id="another")
    assert "fitted on 50.0% of these targets" in warnings(spec, renamed, target("clever", None))
    assert "other sentences with the lemmas" in warnings(spec, target("huge", None, "cat"))
    with pytest.raises(CefrlpError, match="there already"):
        fitting.fit("pilot.zip", folder, ranker=ranker)
    [other] = fitting.LEARNERS.keys() - {ranker}
    with pytest.raises(CefrlpError, match="name that ranker"):
        find_ranker(f"{other}@{folder}")
    if ranker == "encoder":
        own = CandidateGenerator(CandidateSettings(generator="encoder@fitted"), tmp_path)
        shipped = CandidateGenerator(CandidateSettings(generator="encoder"))
        asked = [target_in("They purchased a house.", "purchased")]
        assert own.origins[-1].version != shipped.origins[-1].version
        assert own.fill(asked) != shipped.fill(asked)
        (folder / "combiner.safetensors").write_bytes(b"half")
        with pytest.raises(CefrlpError, match="damaged"):
            find_ranker(spec)


def test_a_fit_that_does_not_help_says_so(release, encoders, tmp_path, monkeypatch):
    shipped = find_ranker("encoder")
    dev = target("tiny", "dev")
    scores = shipped.score([dev])[0]
    agreeing = [
        replace(c, weight=8 * (s == max(scores)))
        for c, s in zip(dev.candidates, scores, strict=True)
    ]
    dataset = Dataset(
        name="pilot", targets=(target("huge", "train"), replace(dev, candidates=tuple(agreeing)))
    )
    monkeypatch.setattr(fitting, "load", lambda _: dataset)
    found = fitting.fit("pilot.zip", tmp_path / "fitted")
    assert found.before == found.after == 100 and "did not beat" in found.warnings[0]
    assert find_ranker(f"encoder@{found.folder}").score([dev])[0] == pytest.approx(scores)


def test_mistakes_are_named_and_write_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(
        fitting, "load", lambda _: Dataset(name="pilot", targets=(target("huge", "train"),))
    )
    with pytest.raises(CefrlpError, match="has no dev split"):
        fitting.fit("pilot.zip", tmp_path / "fitted")
    with pytest.raises(CefrlpError, match="cannot be fitted"):
        fitting.fit("pilot.zip", tmp_path / "fitted", ranker="elmo")
    with pytest.raises(CefrlpError, match="no fitted encoder here"):
        CandidateGenerator(CandidateSettings(generator="encoder@fitted"), tmp_path).fill(
            [target("huge", None)]
        )
    assert not list(tmp_path.iterdir())
