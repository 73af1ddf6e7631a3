"""Fixtures that all tests share: the command line, real data, a browser and both databases."""

import gc
import json
import os
import random
import shutil
import sys
import uuid
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace

import pytest
from hypothesis import settings
from sqlalchemy import create_engine, make_url

from cefrlp.cli.root import main
from cefrlp.datasets import cefr_lp, lexsub
from cefrlp.store.database import Database
from tests import real_data
from tests.databases import SharedStatements, migrate, new_postgres
from tests.projects import make_project

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.register_profile("fuzz", max_examples=20_000, deadline=None, database=None)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["HF_HUB_OFFLINE"] = "1"
# A download goes to a closed port on loopback, so a test cannot fetch what it may not see.
os.environ.update(https_proxy="http://127.0.0.1:9", no_proxy="127.0.0.1,localhost")
# A worker ends up with every library and index loaded, and each full collection walks them all.
gc.set_threshold(50_000, 20, 20)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Only a test that takes the `data` fixture sees real data, as on a machine without GitHub."""
    real_data.show("data" in item.fixturenames)


def pytest_collection_modifyitems(items):
    """`make quick` leaves out what is marked slow, and all that needs a server, data or PyTorch."""
    for item in items:
        needs = {"data", "chromium", "postgres_url", "encoders"} & {*item.fixturenames}
        is_heavy = {"annotation_ui", "hits", "model", "recipes"} & {*item.nodeid.split("/")}
        if needs or is_heavy or "postgres" in item.name:
            item.add_marker(pytest.mark.slow)


def absent(reason):
    """Skip on a developer's machine; in CI nothing may be absent."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session", autouse=True)
def _sql_is_compiled_once():
    sharing = partial(create_engine, execution_options={"compiled_cache": SharedStatements()})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("cefrlp.store.database.create_engine", sharing)
        yield


@pytest.fixture(scope="module", autouse=True)
def _seeded_project_ids(request):
    """A project's id decides each annotator's order of targets, so a run must be repeatable."""
    draw = random.Random(f"{request.path.name} {os.environ.get('CEFRLP_TEST_SEED', '0')}")
    ids = SimpleNamespace(uuid4=lambda: uuid.UUID(int=draw.getrandbits(128)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("cefrlp.store.identity.uuid", ids)
        yield


@pytest.fixture(autouse=True)
def _no_trace_of_the_ui(monkeypatch):
    """Run in this process, its server names no curator, and Streamlit replaces `__main__`."""
    monkeypatch.delenv("CEFRLP_CURATOR", raising=False)
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


class RealData:
    """`data / PATH` is that file or folder of a mirror, or of the cache."""

    def __truediv__(self, path):
        return real_data.find(path) or absent(f"{path} is in neither the cache nor CEFRLP_MIRROR")


@pytest.fixture(scope="session")
def data():
    if not real_data.find("cefr-lp"):
        absent("there is no real data; run make data, or set CEFRLP_MIRROR")
    with pytest.MonkeyPatch.context() as patch:  # datasets are frozen, so tests can share them
        for module, name in ((cefr_lp, "read_release"), (lexsub, "_read")):
            patch.setattr(module, name, real_data.once_for_real_files(getattr(module, name)))
        yield RealData()


@pytest.fixture
def encoders():
    from huggingface_hub import try_to_load_from_cache

    from tests.hub import MODELS

    for name in MODELS:
        if not isinstance(try_to_load_from_cache(name, "model.safetensors"), str):
            absent(f"{name} has not been fetched; run make models")


@pytest.fixture(scope="module")
def chromium():
    """A Playwright browser."""
    from playwright.sync_api import sync_playwright

    # The headless shell, which is Playwright's own choice, opens a page in under half the time.
    names = ("chromium-headless-shell", "chromium", "chromium-browser")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        absent("Chromium is not on PATH")
    with sync_playwright() as playwright:
        # Every name but loopback fails without a look-up.
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
        browser = playwright.chromium.launch(executable_path=program, args=[rules])
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def postgres_server():
    return os.environ.get("CEFRLP_TEST_POSTGRES") or absent(
        "CEFRLP_TEST_POSTGRES names no PostgreSQL server"
    )


@pytest.fixture(scope="session")
def postgres_template(postgres_server):
    with new_postgres(postgres_server) as url:
        migrate(Database(make_url(url).set(drivername="postgresql+psycopg")))
        yield url


@pytest.fixture
def postgres_url(postgres_server):
    """A new, empty database on the server that CEFRLP_TEST_POSTGRES names."""
    with new_postgres(postgres_server) as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """The `database` setting, for each kind of database in turn. PostgreSQL's has its tables."""
    if request.param == "sqlite":
        yield ""
        return
    server, template = map(request.getfixturevalue, ("postgres_server", "postgres_template"))
    with new_postgres(server, like=template) as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def empty_database_url(request):
    """The same, without the tables."""
    return "" if request.param == "sqlite" else request.getfixturevalue("postgres_url")


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Runs `cefrlp ARGUMENTS` in this process, and checks its exit status against `code`."""

    def run(*arguments, code=0):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        outcome = Outcome(stop.value.code or 0, *capsys.readouterr())
        assert code in (None, outcome.code), outcome.err
        return outcome

    return run


@pytest.fixture
def project(tmp_path, database_url):
    """Four targets of four candidates, in two draft sets, on each kind of database."""
    project = make_project(tmp_path / "study", 4, database=database_url)
    yield project
    project.close()
