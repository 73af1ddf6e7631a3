"""Catalogue books, from a server of our own that stands where GitHub does."""

import shutil
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from cefrlp.corpus import catalogue
from cefrlp.errors import CefrlpError
from tests.corpus.books import MORE, PROSE, read, repository, texts

LAST = "/press/rivers/abc/modules/m2/index.cnxml"


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        fault = self.server.faults.pop() if self.path == LAST and self.server.faults else None
        if fault == "cut":
            self.send_response(200)
            self.send_header("Content-Length", "500")
            self.end_headers()
            self.wfile.write(b"<document>")
        elif fault:
            self.send_error(fault)
        else:
            super().do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    books = {"rivers": ["m1", "m2"], "other": ["m3"]}
    modules = {"m1": PROSE, "m2": MORE, "m3": "This belongs to the other book."}
    root = repository(tmp_path / "site/press/rivers/abc", books, modules)
    files = tuple(root / f"modules/{id}/index.cnxml" for id in books["rivers"])
    entry = catalogue.Entry(
        book="rivers",
        repository="press/rivers",
        commit="abc",
        sha256=catalogue.book_checksum(files),
    )
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "site"))
    server.asked, server.faults, server.root, server.entry = [], [], root, entry
    Thread(target=server.serve_forever, args=[0.01]).start()
    monkeypatch.setitem(catalogue.CATALOGUE, "rivers", entry)
    monkeypatch.setattr(catalogue, "UPSTREAM", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("CEFRLP_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("CEFRLP_MIRROR", raising=False)
    yield server
    server.shutdown()
    server.server_close()


def test_only_the_books_files_are_fetched_and_only_once(upstream):
    assert texts("rivers") == texts("rivers") == [PROSE, MORE]
    assert len(upstream.asked) == 5
    assert read("rivers")[0].source.url == "https://github.com/press/rivers/tree/abc"


def test_a_busy_server_and_a_cut_transfer_are_tried_again(upstream):
    upstream.faults += ["cut", 503]
    assert texts("rivers") == [PROSE, MORE]
    assert upstream.asked.count(LAST) == 3


@pytest.mark.parametrize("faults", [[404], ["cut"] * 3])
def test_a_failed_download_goes_on_where_it_stopped(upstream, faults):
    upstream.faults += faults
    with pytest.raises(CefrlpError, match="Could not fetch rivers"):
        texts("rivers")
    upstream.asked.clear()
    assert texts("rivers") == [PROSE, MORE]
    assert upstream.asked == [LAST]


@pytest.mark.parametrize(("old", "new", "known"), [("soil", "sand", True), ("</doc", "<", False)])
def test_an_altered_book_is_not_kept(upstream, tmp_path, monkeypatch, old, new, known):
    if not known:
        monkeypatch.setitem(catalogue.CATALOGUE, "rivers", replace(upstream.entry, sha256=""))
    file = upstream.root / "modules/m2/index.cnxml"
    whole = file.read_text()
    file.write_text(whole.replace(old, new))
    with pytest.raises(CefrlpError, match="arrived damaged"):
        texts("rivers")
    assert not list((tmp_path / "cache").rglob("*.cnxml"))
    file.write_text(whole)
    assert texts("rivers") == [PROSE, MORE]


@pytest.mark.parametrize("known", [True, False])
def test_a_damaged_copy_in_the_cache_is_fetched_again(
    upstream, tmp_path, monkeypatch, capsys, known
):
    if not known:
        monkeypatch.setitem(catalogue.CATALOGUE, "rivers", replace(upstream.entry, sha256=""))
    texts("rivers")
    assert ("no checksum" in capsys.readouterr().err) != known
    file = next((tmp_path / "cache").rglob("m2/index.cnxml"))
    file.write_text(file.read_text()[:40])
    assert texts("rivers") == [PROSE, MORE]


def test_a_mirror_comes_before_the_network(upstream, tmp_path, monkeypatch):
    shutil.make_archive(tmp_path / "mirror/openstax/rivers", "xztar", upstream.root.parent, "abc")
    monkeypatch.setenv("CEFRLP_MIRROR", str(tmp_path / "mirror"))
    assert texts("rivers") == [PROSE, MORE]
    assert upstream.asked == []


@pytest.fixture(scope="module")
def archive(data):
    return data / "openstax/osbooks-introduction-sociology.tar.xz"


def test_a_real_book_by_name(archive, upstream, monkeypatch):
    monkeypatch.setenv("CEFRLP_MIRROR", str(archive.parents[1]))
    source = read("introduction-sociology-3e")[0].source
    assert (source.title, source.licence) == ("Introduction to Sociology 3e", "CC BY 4.0")
    assert "OpenStax" in source.credit


def test_the_catalogue_is_listed(cli):
    books = cli("extract", "--list", "--json").json["books"]
    assert len({book["repository"] for book in books}) == 26
