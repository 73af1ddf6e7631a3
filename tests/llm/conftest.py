import pytest

from cefrlp.llm import endpoint
from tests.llm import standin


@pytest.fixture(autouse=True)
def own_replies(tmp_path, monkeypatch):
    monkeypatch.setattr("cefrlp.scoring.cache.cache_dir", lambda: tmp_path / "cache")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "CEFRLP_API_KEY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def server(own_replies, monkeypatch):
    with standin.running() as running:
        monkeypatch.setenv("OPENAI_BASE_URL", running.url)
        monkeypatch.setenv("OPENAI_API_KEY", standin.KEY)
        monkeypatch.setenv("CEFRLP_LLM_WORKERS", "1")
        monkeypatch.setattr(endpoint, "FIRST_PAUSE", 0.001)
        yield running
