"""OpenStax books by name, each at its last CC BY commit: cached, mirrored or downloaded."""

import csv
import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from requests import Session

from cefrlp.corpus.repository import INDEX, LICENCE, collections, read_book
from cefrlp.corpus.xml import read_xml
from cefrlp.errors import CefrlpError, InputError
from cefrlp.files.archives import unpack
from cefrlp.progress import notice, track
from cefrlp.resources.download import DownloadError, checksum, download, new_session
from cefrlp.resources.fetching import cache_dir, mirror_dir

UPSTREAM = "https://raw.githubusercontent.com"
_RECORD = "modules.sha256"  # in a cached book: the checksum that it arrived with


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    book: str
    repository: str
    commit: str
    sha256: str  # see `book_checksum`; empty where it has not been recorded

    @property
    def url(self) -> str:
        return f"https://github.com/{self.repository}/tree/{self.commit}"

    @property
    def archive(self) -> str:
        """Where a mirror holds the repository."""
        return f"openstax/{self.repository.partition('/')[2]}.tar.xz"


with Path(__file__).with_name("catalogue.tsv").open(encoding="utf-8") as _file:
    CATALOGUE = {row["book"]: Entry(**row) for row in csv.DictReader(_file, delimiter="\t")}


def fetch_book(entry: Entry) -> Path:
    """A repository folder that holds the book. It enters the cache only whole and checked."""
    folder = cache_dir() / "openstax" / f"{entry.book}-{entry.commit[:12]}"
    # An interrupted download goes on from what is here.
    staging = folder.with_name(f".{folder.name}.partial")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f".{folder.name}.lock")):
        if folder.is_dir():
            if _is_intact(entry, folder):
                return folder
            notice(f"The cached copy of {entry.book} is damaged, so it is fetched again.")
            shutil.rmtree(folder)
        mirror = mirror_dir()
        try:
            if mirror and (mirror / entry.archive).is_file():
                _unpack(mirror / entry.archive, staging)
            else:
                _download(entry, staging)
            _check(entry, staging)
        except DownloadError as error:
            raise CefrlpError(
                f"Could not fetch {entry.book}: {error}. Run this again to go on, or set "
                f"CEFRLP_MIRROR to a folder that holds {entry.archive}."
            ) from None
        except InputError as error:
            shutil.rmtree(staging, ignore_errors=True)
            problem = f"{Path(error.file).name}: {error.problem}"
            raise CefrlpError(f"{entry.book} arrived damaged and was not kept. {problem}") from None
        staging.replace(folder)
    return folder


def book_checksum(files: tuple[Path, ...]) -> str:
    """The SHA-256 of the SHA-256s of a book's modules, in reading order."""
    return hashlib.sha256("".join(map(checksum, files)).encode()).hexdigest()


def _modules(entry: Entry, root: Path) -> tuple[Path, ...]:
    return read_book(root, entry.book, _collection(entry, root)).files


def _collection(entry: Entry, root: Path) -> Path:
    if not (path := collections(root).get(entry.book)):
        raise InputError(INDEX, f"it does not list {entry.book}.")
    return path


def _check(entry: Entry, root: Path) -> None:
    modules = _modules(entry, root)
    for module in modules:
        read_xml(module)
    found = book_checksum(modules)
    if not entry.sha256:
        notice(f"{entry.book} is pinned to a commit, but the catalogue has no checksum for it.")
    elif found != entry.sha256:
        raise InputError("modules", "they have the wrong checksum.")
    (root / _RECORD).write_text(found)


def _is_intact(entry: Entry, folder: Path) -> bool:
    try:
        if not (folder / _RECORD).exists() and not entry.sha256:
            _check(entry, folder)
        expected = entry.sha256 or (folder / _RECORD).read_text()
        return book_checksum(_modules(entry, folder)) == expected
    except (InputError, FileNotFoundError):
        return False


def _unpack(archive: Path, staging: Path) -> None:
    shutil.rmtree(staging, ignore_errors=True)
    unpack(archive, staging / "archive", (".xml", ".cnxml", LICENCE))
    if not (index := next(staging.rglob(INDEX), None)):
        raise InputError(archive, f"it holds no {INDEX}.")
    for path in list(index.parents[1].iterdir()):
        path.replace(staging / path.name)


def _download(entry: Entry, staging: Path) -> None:
    notice(f"Fetching {entry.book} from {entry.repository}...")
    with new_session() as session:
        _get(entry, staging, staging / INDEX, session)
        _get(entry, staging, staging / LICENCE, session)
        _get(entry, staging, _collection(entry, staging), session)
        for module in track(_modules(entry, staging), entry.book):
            _get(entry, staging, module, session)


def _get(entry: Entry, root: Path, path: Path, session: Session) -> None:
    if not path.is_file():
        name = path.relative_to(root).as_posix()
        download(f"{UPSTREAM}/{entry.repository}/{entry.commit}/{name}", path, session=session)
