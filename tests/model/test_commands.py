"""A user's own text, through every `cefrlp model` command and into `bench`."""

import pytest

from cefrlp.errors import CefrlpError
from cefrlp.model.training import gpu_check
from cefrlp.model.training.hardware import Hardware
from cefrlp.scoring.lookup import find_ranker
from tests.model import toy

TINY = ["--preset", "tiny", "--batch-tokens", 200]
SENSES = [
    toy.target("The muddy bank eroded .", 2, ["dog", "lender", "shore"]),
    toy.target("The greedy bank invested .", 2, ["dog", "lender", "shore"]),
]
KINDS = [
    toy.target("The hungry cat slept .", 2, ["firm", "coast", "fox", "pay"]),
    toy.target("The rich lender paid .", 2, ["firm", "coast", "fox", "pay"]),
]


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    file = tmp_path_factory.mktemp("own") / "text.txt"
    file.write_text(toy.text(600))
    return file


@pytest.fixture
def corpus(cli, text):
    assert (
        cli("model", "prepare", text, "-o", text.parent / "corpus", "--json").json["sentences"]
        == 600
    )
    return text.parent / "corpus"


def test_own_text_to_a_benchmark_score(cli, corpus, tmp_path, data):
    assert cli("model", "train", corpus, "-o", tmp_path, *TINY, "--epochs", 12, "--json").json[
        "finished"
    ]
    assert toy.winners(find_ranker(f"context2vec@{tmp_path}"), SENSES) == ["shore", "lender"]
    bench = ["bench", "ls-se-trial", "--sample", 20, "--no-cache", "--json"]
    assert "post-train" in cli(*bench, "--ranker", f"context2vec+dmse@{tmp_path}", code=1).err
    cli("model", "post-train", corpus, tmp_path)
    assert toy.winners(find_ranker(f"context2vec+dmse@{tmp_path}"), SENSES) == ["shore", "lender"]
    assert cli(*bench, "--ranker", f"context2vec+dmse@{tmp_path}").json["results"][0]["scored"] > 15
    assert "oracle" in cli(*bench[:-1], "--ranker", f"context2vec+dmse:best@{tmp_path}").out
    assert cli("model", "info", tmp_path, "--json").json["pairs"] > 20
    assert "min_count 5" in cli("model", "info", tmp_path).out


@pytest.mark.parametrize("name", ["dmse", "elmo"])
def test_a_baseline_learns_which_words_are_alike(cli, corpus, tmp_path, name):
    cli("model", "train", corpus, "-o", tmp_path, "--architecture", name, *TINY, "--epochs", 8)
    cli("model", "post-train", corpus, tmp_path, code=int(name == "elmo"))
    ranker = find_ranker(f"{name}@{tmp_path}")
    assert toy.winners(ranker, KINDS) == ["fox", "firm"]
    assert ranker.coverage(KINDS)["unknown_candidates"] == 0
    with pytest.raises(CefrlpError, match=f"is {name}, not context2vec"):
        find_ranker(f"context2vec@{tmp_path}")


@pytest.mark.parametrize("name", ["dmse", "elmo"])
def test_a_ranker_without_weights_prints_the_command(tmp_path, monkeypatch, name):
    monkeypatch.setenv("CEFRLP_CACHE", str(tmp_path))
    with pytest.raises(CefrlpError, match=f"train CORPUS --architecture {name} --output {name}"):
        find_ranker(name)


@pytest.mark.parametrize("name", ["context2vec:can", "context2vec+dmse:max", "elmo:x", "dmse:tar"])
def test_an_unknown_variant_is_refused(name):
    with pytest.raises(CefrlpError, match="no variant"):
        find_ranker(name)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "bundled"], "not to be changed"),
        (["--epochs", "nan"], "above 0"),
        (["--device", "tpu"], "not a device"),
        (["--vectors", "absent.txt"], "no such file"),
    ],
)
def test_bad_settings_are_named(cli, corpus, tmp_path, arguments, message):
    code = 2 if arguments[0] == "--epochs" else 1
    assert message in cli("model", "train", corpus, "-o", tmp_path, *arguments, code=code).err


CHECK = ["model", "check-gpu", "--device", "cpu", "--preset", "tiny", "--words", 50]
CHECK += ["--batch-tokens", 100, "--seconds", 0.01, "--json"]


def test_the_device_check_passes_bfloat16(cli):
    report = cli(*CHECK, "--precision", "bfloat16").json
    assert 0 < report["errors"]["pre-training"] < report["tolerance"]
    assert report["tokens_per_second"] > 0


def test_the_device_check_fails_a_device_that_computes_wrongly(cli, monkeypatch):
    def faulty(self, parameters):
        for parameter in parameters if self.bfloat16 else ():
            parameter.grad.neg_()

    monkeypatch.setattr(Hardware, "add_gradients", faulty)
    monkeypatch.setattr(gpu_check, "_WARM_UP_STEPS", 0)
    assert "does not agree" in cli(*CHECK, "--precision", "bfloat16", code=1).err
