"""What release 1.0 stored must open, whole, for good. The fixtures are never made again.

They come from the sample book, with simulated annotators. The stored models are tested in
tests/model.
"""

import shutil
from contextlib import closing
from pathlib import Path

import pytest

import cefrlp
from cefrlp.model.corpus.prepared import PreparedCorpus

FORMAT_1 = Path(__file__).with_name("fixtures") / "format1"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FORMAT_1 / "project", tmp_path / "project")


def test_the_project_keeps_its_work_places_links_and_ledger(folder, cli):
    status = cli("status", "-p", folder, "--json").json
    assert (status["sentences"], status["targets"], status["candidates"]) == (29, 10, 296)
    assert (status["judgments"], status["places_done"], status["places_reserved"]) == (1330, 15, 5)
    result = cli("consolidate", "-p", folder, "--json").json
    assert result["kappa_after"] == pytest.approx(0.3336339603)
    assert result["dropped"] == {name: ["simulated-5"] for name in "123"}
    assert "invited" in cli("invite", "--list", "-p", folder).out
    [order] = cli("hits", "status", "--platform", "batch", "-p", folder, "--json").json["orders"]
    assert (order["set"], order["wanted"], order["reward"]) == (4, 4, 0.4)


def test_the_project_gives_the_release_that_it_gave(folder, tmp_path):
    with closing(cefrlp.Project(folder)) as project:
        cefrlp.export(project, tmp_path / "new.zip")
    assert (
        cefrlp.load(tmp_path / "new.zip").targets == cefrlp.load(FORMAT_1 / "release.zip").targets
    )


def test_the_release_loads_and_imports(tmp_path):
    dataset = cefrlp.load(FORMAT_1 / "release.zip")
    first = dataset.targets[0].candidates[0]
    assert (first.word, first.weight, first.labels, first.override) == ("month", 6, (2, 1, 1, 2), 8)
    assert dataset.to_frame().weight.sum() == 583
    assert dataset.annotator_kinds == ("simulated",)
    with closing(cefrlp.Project.create(tmp_path)) as project:
        cefrlp.import_files(project, FORMAT_1 / "release.zip")
        assert cefrlp.consolidate(project).kappa_before == pytest.approx(0.2448437133)


def test_the_prepared_corpus_opens():
    corpus = PreparedCorpus(FORMAT_1 / "corpus")
    assert [len(shard.words) for shard in corpus.shards()] == corpus.shard_tokens == [3644]
