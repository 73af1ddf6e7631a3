"""What was stored in format 1 must open, whole, for good. The fixtures are never made again.

They come from the sample book, with simulated annotators. The stored models are tested in
tests/model.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest
from sqlalchemy import create_engine

import cefrlp
from cefrlp.annotation.links import identify
from cefrlp.annotation.work import next_work, submit_work
from cefrlp.model.context2vec.corpus import PreparedCorpus
from cefrlp.settings.annotation import AnnotationSettings
from cefrlp.store import migrations
from cefrlp.store.drafts import read_vetted
from cefrlp.store.identity import copy_tables
from tests.hits.requester_site import read_input, result, results_text

FORMAT_1 = Path(__file__).with_name("fixtures") / "format1"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FORMAT_1 / "project", tmp_path / "project")


@pytest.mark.slow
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


@pytest.mark.slow
def test_the_project_gives_the_release_that_it_gave(folder, tmp_path):
    with closing(cefrlp.Project(folder)) as project:
        cefrlp.export(project, tmp_path / "new.zip")
    assert (
        cefrlp.load(tmp_path / "new.zip").targets == cefrlp.load(FORMAT_1 / "release.zip").targets
    )


@pytest.mark.slow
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


@pytest.fixture
def outstanding(tmp_path, empty_database_url):
    """A project with a sheet, a batch of HITs and an unfinished form out, in either database."""
    folder = shutil.copytree(FORMAT_1 / "outstanding", tmp_path / "outstanding")
    move_unmigrated(folder / "project", 1, empty_database_url)
    with closing(cefrlp.Project(folder / "project")) as project:
        yield project


def move_unmigrated(folder, format, url):
    """Into PostgreSQL, if there is a `url`, so that the migration runs there on the same rows."""
    if not url:
        return
    old = create_engine(f"sqlite:///{folder / 'cefrlp.db'}")
    new = create_engine(url.replace(":", "+psycopg:", 1))
    with old.connect() as source, new.begin() as db:
        migrations.upgrade(db, AnnotationSettings(), format)
        copy_tables(source, db)
    for engine in (old, new):
        engine.dispose()
    (folder / "cefrlp.db").unlink()
    settings = folder / "cefrlp.toml"
    settings.write_text(f'database = "{url}"\n{settings.read_text()}')


@pytest.mark.slow
def test_after_migration_the_same_tsv_is_exported_under_the_same_design(outstanding, tmp_path):
    cefrlp.export(outstanding, tmp_path / "new.zip")
    with ZipFile(tmp_path / "new.zip") as archive:
        new = archive.read("CEFR-LP/CEFR-LP.tsv")
    assert new == (FORMAT_1 / "outstanding" / "CEFR-LP.tsv").read_bytes()
    kept = outstanding.settings
    assert (kept.candidates.levels, kept.candidates.generator) == ("cefr-j+estimates", "thesaurus")
    assert (kept.hits.platform, kept.release.name) == ("mturk", "CEFR-LP")
    assert not cefrlp.status(outstanding).drafts_outdated


@pytest.mark.slow
def test_the_sheet_the_batch_and_the_form_that_were_out_are_handed_in(outstanding, cli):
    folder, here = outstanding.folder.parent, ("-p", outstanding.folder, "--json")
    book = openpyxl.load_workbook(folder / "sheet.xlsx")
    for row in book.worksheets[0].iter_rows(min_row=2):
        row[6].value = "maybe"
    book.save(folder / "sheet.xlsx")
    assert cli("import", folder / "sheet.xlsx", *here).json["finished"] == 1

    (task,) = read_input(folder / "batch")
    (folder / "results.csv").write_text(results_text([result(task, 1)]))
    assert cli("hits", "collect", "--file", folder / "results.csv", *here).json["new"] == 1

    form = json.loads((folder / "form.json").read_text())
    who = identify(outstanding, form["token"]).annotator_id
    state = next_work(outstanding, who).state
    assert state.labels.keys() == {target["key"] for target in form["payload"]["targets"]}
    state.labels = {key: digits.replace("-", "0") for key, digits in state.labels.items()}
    submit_work(outstanding, who, state)
    rows = [row for row in cefrlp.dump(outstanding, "judgments") if row["annotator"] == "by-form"]
    assert (len(rows), sum(row["label"] for row in rows)) == (18, 6)
    assert [row["label"] for row in rows if row["comment"] == "a comment"] == [2]
    assert cli("status", *here).json["places_done"] == 5 + 3


@pytest.mark.slow
def test_what_format_1_only_logged_of_vetting_is_stored(folder):
    with closing(sqlite3.connect(folder / "cefrlp.db")) as db, db:
        for action, word, level in (("remove", "teapot", None), ("level", "month", "C2")):
            details = json.dumps({"target": 1, "candidate": word, "level": level})
            db.execute("INSERT INTO events VALUES (NULL, 0, ?, ?)", (f"vet: {action}", details))
    with closing(cefrlp.Project(folder)) as project, project.reading() as db:
        vetted = read_vetted(db, [1])[1]
    assert "teapot" in vetted.removed
    assert [word for word, row in vetted.candidates.items() if row["regraded"]] == ["month"]
