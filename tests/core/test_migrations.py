from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from cefrlp.curation.dumping import dump
from cefrlp.errors import InputError
from cefrlp.project import Project
from cefrlp.store.schema import metadata
from tests.projects import answer, make_project


def test_the_migrations_give_the_schema(project):
    with project.reading() as db:
        assert compare_metadata(MigrationContext.configure(db), metadata) == []


def test_a_newer_database_is_refused(project):
    with project.writing() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '3'"))
    with pytest.raises(InputError, match=r"has format 3.*Upgrade cefrlp"):
        Project(project.folder)


def test_a_project_moves_to_postgres_whole(tmp_path, postgres_url):
    answer(old := make_project(tmp_path), 1, "ann", "210")
    (tmp_path / "cefrlp.toml").write_text(f'database = "{postgres_url}"')
    with closing(Project(tmp_path)) as new:
        assert (new.id, list(dump(new, "judgments"))) == (old.id, list(dump(old, "judgments")))
        assert answer(new, 1, "bo", "1").assignment_id == 2
