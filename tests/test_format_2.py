"""What release 1.0.0 stored in format 2 must open, whole, for good. The fixtures are never remade.

The project is of the sample book and two sentences of our own, with simulated labels. It is
screened and extended, and has a phrase, gold, wording, a ledger, and a sheet that is still out.
Three sheets of its first two sets came back in reverse. `expected.json` is what 1.0.0 gave.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import asdict

import openpyxl
import pytest

import cefrlp
from cefrlp.model.cwi.classifier import load_classifier
from cefrlp.scoring.lookup import find_ranker
from cefrlp.store.annotators import read_annotators
from tests.model import toy
from tests.test_format_1 import FORMAT_1, move_unmigrated

FORMAT_2 = FORMAT_1.with_name("format2")
EXPECTED = json.loads((FORMAT_2 / "expected.json").read_text())
# Settled, and yet given a weight by one label of the two or three that they have.
FROM_PART_OF_THE_LABELS = {("1", "repel"), ("3", "investigate"), ("5", "look like"), ("5", "see")}


@pytest.fixture
def folder(tmp_path, empty_database_url):
    move_unmigrated(
        shutil.copytree(FORMAT_2 / "project", tmp_path / "project"), 2, empty_database_url
    )
    return tmp_path / "project"


def weights(path):
    return {(t.id, c.word): c.weight for t in cefrlp.load(path) for c in t.candidates}


def assert_agreement_is_as_it_was(project):
    found = cefrlp.consolidate(project)
    assert found.kappa_before == pytest.approx(EXPECTED["kappa_before"])
    assert found.kappa_after == pytest.approx(EXPECTED["kappa_after"])
    assert found.screening.settled == EXPECTED["settled"]
    return found


@pytest.mark.slow
def test_the_project_opens_whole(folder, cli, tmp_path):
    here = ("-p", folder, "--json")
    with closing(cefrlp.Project(folder)) as project:
        assert asdict(cefrlp.status(project)).items() >= EXPECTED["status"].items()
        assert assert_agreement_is_as_it_was(project).dropped == EXPECTED["dropped"]
        new = cefrlp.export(project, tmp_path / "new.zip").path
    stated = weights(FORMAT_2 / "release.zip")
    assert weights(new) == stated | dict.fromkeys(FROM_PART_OF_THE_LABELS, 0)
    phrase = cefrlp.load(new).targets[0]
    assert (phrase.word, [c.override for c in phrase.candidates if c.override]) == ("put off", [7])
    assert cli("gold", *here).json["checks"] == 2
    assert cli("hits", "status", "--platform", "batch", *here).json["orders"][0]["set"] == 3

    book = openpyxl.load_workbook(FORMAT_2 / "sheet.xlsx")
    for row in book.worksheets[0].iter_rows(min_row=2):
        row[6].value = "Certainly"
    book.save(tmp_path / "sheet.xlsx")
    assert cli("import", tmp_path / "sheet.xlsx", *here).json["finished"] == 1


@pytest.mark.slow
def test_a_migration_keeps_a_named_copy_and_the_users_comments(folder, cli, tmp_path):
    assert "format-2-backup.zip" in cli("status", "-p", folder).err
    assert not cli("status", "-p", folder).err
    written = (folder / "cefrlp.toml").read_text()
    assert "format = 3" in written and "# Agreed with the department in May." in written

    shutil.unpack_archive(folder / "format-2-backup.zip", copy := tmp_path / "copy")
    assert "format = 2" in (copy / "cefrlp.toml").read_text()

    def rows(path):
        with closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as db:
            names = [name for (name,) in db.execute("SELECT tbl_name FROM sqlite_master")]
            return {name: set(db.execute(f"SELECT * FROM {name}")) for name in names}

    assert rows(copy / "cefrlp.db") == rows(FORMAT_2 / "project" / "cefrlp.db")


@pytest.mark.slow
def test_the_release_imports_to_the_weights_that_it_states(tmp_path, database_url):
    (tmp_path / "cefrlp.toml").write_text(f'database = "{database_url}"')
    with closing(cefrlp.Project.create(tmp_path)) as project:
        cefrlp.import_files(project, FORMAT_2 / "release.zip")
        assert_agreement_is_as_it_was(project)
        again = cefrlp.load(cefrlp.export(project, tmp_path / "again.zip").path)
    assert again.targets == cefrlp.load(FORMAT_2 / "release.zip").targets
    assert {t.lemma: t.split for t in again} == EXPECTED["splits"]


def test_the_model_scores_as_it_did():
    expected = json.loads((FORMAT_2 / "model" / "expected.json").read_text())
    target = toy.target(expected["sentence"], expected["index"], expected["candidates"])
    for name, scores in expected["scores"].items():
        ranker = find_ranker(f"{name}@{FORMAT_2 / 'model'}", seed=0)
        assert ranker.score([target])[0] == pytest.approx(scores, abs=1e-3)


def test_the_model_of_complex_words_gives_what_it_gave(data):
    expected = EXPECTED["complex_words"]
    found = load_classifier(FORMAT_2 / "cwi-model.json").word_probabilities(expected)
    assert found.tolist() == pytest.approx(list(expected.values()), abs=0.01)


@pytest.mark.slow
def test_workers_of_the_sandbox_alone_become_simulated(tmp_path):
    folder = shutil.copytree(FORMAT_2 / "project", tmp_path / "project")
    with closing(sqlite3.connect(folder / "cefrlp.db")) as db, db:
        db.execute("UPDATE orders SET platform = 'mturk', charged = 0")
        db.execute("UPDATE annotators SET kind = 'person'")
        workers = {id for (id,) in db.execute("SELECT annotator_id FROM submissions")}
    with closing(cefrlp.Project(folder)) as project, project.reading() as db:
        assert {a.id for a in read_annotators(db, kind="simulated")} == workers != set()
