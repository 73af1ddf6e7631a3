import pytest

from tests.projects import make_project


@pytest.fixture
def project(tmp_path, database_url):
    """Four targets of four candidates, in two draft sets, on each kind of database."""
    project = make_project(tmp_path / "study", 4, database=database_url)
    yield project
    project.close()
