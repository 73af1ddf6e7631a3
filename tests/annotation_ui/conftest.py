from urllib.parse import urlsplit

import pytest


@pytest.fixture
def browser(chromium):
    yield from _profile(chromium, viewport={"width": 1280, "height": 800})


@pytest.fixture
def phone(chromium):
    yield from _profile(
        chromium, viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True
    )


def _profile(chromium, **device):
    """A browser profile. No page may fail, or ask for anything beyond loopback."""
    context = chromium.new_context(**device)
    context.set_default_timeout(60_000)
    hosts, errors = set(), []
    context.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    context.on("weberror", lambda error: errors.append(error.error))
    yield context
    context.close()
    assert hosts - {None} == {"127.0.0.1"}
    assert not errors


@pytest.fixture(autouse=True)
def _patience():
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
