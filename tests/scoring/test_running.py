import sys
from types import SimpleNamespace

import numpy as np
import pytest

from cefrlp import plugins
from cefrlp.errors import CefrlpError
from cefrlp.scoring.lookup import as_ranker, find_ranker
from cefrlp.scoring.running import BATCH, run, target_gaps
from tests.scoring.made import target

BIG = target(1, {"large": 8, "huge": 3, "adult": 0})
MANY = [target(number, {"large": 2, "b" * (number + 1): 0}) for number in range(2 * BATCH + 5)]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CEFRLP_CACHE", str(tmp_path / "cache"))


class Counting:
    def __init__(self, version="1", stop_after=None):
        self.version, self.stop_after, self.seen = version, stop_after, 0

    def score(self, targets):
        if self.seen == self.stop_after:
            raise KeyboardInterrupt
        self.seen += len(targets)
        return [[-1 / len(c.word) for c in target.candidates] for target in targets]


def test_a_ranker_sees_neither_weights_nor_their_order():
    seen = []
    scores = run(as_ranker(lambda t: seen.extend(t.candidates) or [10, 20, 30]), [BIG])
    assert [(c.word, c.weight) for c in seen] == [("adult", None), ("huge", None), ("large", None)]
    assert scores == [[30, 20, 10]]


def test_scores_may_be_an_array_or_by_word():
    assert run(as_ranker(lambda t: np.arange(3, dtype=np.float32)), [BIG]) == [[2, 1, 0]]
    assert run(as_ranker(lambda t: {"huge": 1, "large": 2, "adult": 0}), [BIG]) == [[2, 1, 0]]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ([1, float("nan"), 2], "NaN for 'huge' of target 1"),
        ([1, 2], "2 scores for target 1, which has 3"),
        ({"huge": 1}, "no score for 'adult' of target 1"),
        (None, "gave None for target 1"),
        ("123", "gave '123' for target 1"),
        (["large", "huge", "adult"], "a number for each candidate"),
    ],
)
def test_a_wrong_answer_is_named(answer, message):
    with pytest.raises(CefrlpError, match=message):
        run(as_ranker(lambda t: answer), [BIG])


def test_an_oracle_keeps_its_best_ranking():
    oracle = SimpleNamespace(alternatives=lambda ts: [[[3, 2, 1], [1, 2, 3], [1, 3, 2]]] * len(ts))
    assert target_gaps(oracle, [BIG, BIG]).tolist() == [100, 100]


def test_an_interrupted_run_resumes():
    with pytest.raises(KeyboardInterrupt):
        run(Counting(stop_after=BATCH), MANY, cache=True)
    assert run(again := Counting(), MANY, cache=True) == run(Counting(), MANY)
    assert again.seen == len(MANY) - BATCH


def test_the_cache_tells_versions_seeds_and_sentences_apart():
    run(Counting(), [BIG], cache=True)
    changed = target(1, {"large": 8, "huge": 3, "adult": 0}, tokens=["the", "big", "one"])
    reweighted = target(1, {"adult": 5, "large": 0, "huge": 3})
    for ranker, one, seed, seen in [
        (Counting("2"), BIG, 0, 1),
        (Counting(), BIG, 1, 1),
        (Counting(), changed, 0, 1),
        (Counting(None), BIG, 0, 1),
        (Counting(None), BIG, 0, 1),
        (Counting(), reweighted, 0, 0),
    ]:
        assert run(ranker, [one], seed=seed, cache=True) == run(Counting(), [one])
        assert ranker.seen == seen


def test_a_damaged_cache_costs_only_time(tmp_path, capsys):
    expected = run(Counting(), MANY, cache=True)
    path = next(tmp_path.rglob("*.jsonl"))
    path.write_bytes(path.read_bytes()[:-9])
    for seen in (5, 0):
        assert run(again := Counting(), MANY, cache=True) == expected
        assert again.seen == seen
    path.unlink()
    path.mkdir()
    assert run(Counting(), MANY, cache=True) == expected
    assert capsys.readouterr().err.count("without the cache") == 1


def test_frequency_puts_common_words_first():
    [[common, rare, unknown]] = run(
        find_ranker("frequency"), [target(1, {"big": 1, "bulky": 1, "qqqqzx": 1})]
    )
    assert common > rare > unknown


@pytest.fixture
def own_module(tmp_path, monkeypatch):
    (tmp_path / "my_ranker.py").write_text(
        "def length(target):\n    return [len(c.word) for c in target.candidates]\n"
        "class Model:\n    def score(self, targets):\n        return map(length, targets)\n"
        "model = Model()\n"
        "def build(*, variant, weights, seed):\n    return lambda t: [float(weights)] * 3\n"
        "def pair(target, candidate):\n    return 0\n"
    )
    (tmp_path / "needs_more.py").write_text("import a_package_that_is_absent\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield
    sys.modules.pop("my_ranker", None)


@pytest.mark.parametrize("name", [":length", ":Model", ":model", ".py:length"])
def test_a_users_own_ranker(own_module, name):
    assert run(find_ranker(f"my_ranker{name}"), [BIG]) == [[5, 4, 5]]


def test_a_users_own_factory_gets_its_weights(own_module):
    assert run(find_ranker("my_ranker:build@7"), [BIG]) == [[7, 7, 7]]


def test_an_outside_entry_point(own_module, tmp_path, request):
    (info := tmp_path / "mine-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[cefrlp.rankers]\nmine = my_ranker:build\n")
    sys.path.append(str(tmp_path))
    plugins._entries.cache_clear()
    request.addfinalizer(plugins._entries.cache_clear)
    assert run(find_ranker("mine:any@2"), [BIG]) == [[2, 2, 2]]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("frequncy", "not among the rankers: .*frequency"),
        ("random:fast", "no variants"),
        ("nowhere:f", "neither a module"),
        ("needs_more:f", "needs a_package_that_is_absent"),
        ("my_ranker:absent", "has no 'absent'"),
        ("my_ranker:pair", "pair is not a ranker"),
        ("my_ranker:length@x", "only a factory"),
    ],
)
def test_a_wrong_name_is_explained(own_module, spec, message):
    with pytest.raises(CefrlpError, match=message):
        find_ranker(spec)
