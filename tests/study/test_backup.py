import shutil
import signal
import subprocess
import sys

import pytest

import cefrlp
from cefrlp.annotation.onboarding import consent_text
from tests.projects import make_project


@pytest.mark.slow
def test_a_backup_restores_the_settings_as_written_and_the_files_that_they_name(tmp_path):
    folder = make_project(tmp_path / "study").folder
    (folder / "forms").mkdir()
    (folder / "forms/consent.md").write_text("I agree.")
    (folder / "words.csv").write_text("word,pos,candidate\nlarge,j,roomy\n")
    (tmp_path / "levels.csv").write_text("word,pos,level\nroomy,j,C1\n")
    (folder / "cefrlp.toml").write_text(
        '# Ours.\ncandidates.thesaurus = "words.csv"\nui.consent = "forms/consent.md"\n'
        'candidates.levels = "../levels.csv+estimates"\n'
    )
    cefrlp.backup(cefrlp.Project(folder), tmp_path / "b.zip")
    shutil.unpack_archive(tmp_path / "b.zip", there := tmp_path / "far" / "away")
    restored = cefrlp.Project(there)
    assert consent_text(restored) == "I agree."
    assert restored.settings.candidates.levels == "levels/levels.csv+estimates"
    assert "C1" in (there / "levels/levels.csv").read_text()
    assert "roomy" in (there / "words.csv").read_text()
    assert (there / "cefrlp.toml").read_text().startswith("# Ours.")


@pytest.mark.slow
def test_a_backup_that_is_killed_leaves_nothing(tmp_path):
    make_project(tmp_path).close()
    before = {file.name for file in tmp_path.iterdir()} | {"cefrlp.db-wal", "cefrlp.db-shm"}
    script = (
        "import os, zipfile, cefrlp\n"
        "zipfile.ZipFile.close = lambda _: os.kill(os.getpid(), 9)\n"
        "cefrlp.backup(cefrlp.Project(), 'b.zip')"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -signal.SIGKILL
    )
    assert {file.name for file in tmp_path.iterdir()} <= before


@pytest.mark.slow
def test_a_command_leaves_the_whole_project_in_one_database_file(tmp_path):
    folder = make_project(tmp_path / "study").folder
    cefrlp.backup(cefrlp.Project(folder), tmp_path / "b.zip")
    shutil.unpack_archive(tmp_path / "b.zip", there := tmp_path / "there")
    subprocess.run([sys.executable, "-m", "cefrlp", "invite", "ann"], cwd=there, check=True)
    assert [file.name for file in there.glob("cefrlp.db*")] == ["cefrlp.db"]
