"""Downloads that are whole and checked, or absent."""

import hashlib
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter, Retry

from cefrlp import limits
from cefrlp.errors import CefrlpError
from cefrlp.files.atomic import atomic

_TIMEOUT = (4, 60)  # seconds to connect, and to wait for data
_ATTEMPTS = 3


class DownloadError(CefrlpError):
    """An address could not be reached, or served something other than the file."""


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def new_session() -> requests.Session:
    """Retries a busy server, but gives up within seconds on one that cannot be reached."""
    retry = Retry(
        total=4, connect=1, backoff_factor=0.4, status_forcelist=(429, 500, 502, 503, 504)
    )
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=retry))
    return session


def download(
    url: str, path: Path, *, sha256: str | None = None, session: requests.Session | None = None
) -> None:
    """Save `url` as `path`. A cut-off transfer is tried again; nothing partial is left."""
    session = session or new_session()
    with atomic(path) as partial:
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                _transfer(session, url, partial)
                break
            except requests.exceptions.ChunkedEncodingError:
                if attempt == _ATTEMPTS:
                    raise DownloadError(f"{url} was cut off {_ATTEMPTS} times") from None
            except requests.HTTPError as error:
                raise DownloadError(f"{url} answered {error.response.status_code}") from None
            except requests.RequestException as error:
                raise DownloadError(f"{url} is out of reach ({type(error).__name__})") from None
        if sha256 and checksum(partial) != sha256:
            raise DownloadError(f"{url} served a file with the wrong checksum")


def _transfer(session: requests.Session, url: str, path: Path) -> None:
    with session.get(url, stream=True, timeout=_TIMEOUT) as response, path.open("wb") as file:
        response.raise_for_status()
        for chunk in response.iter_content(2**16):
            file.write(chunk)
            if file.tell() > limits.FILE_BYTES:
                raise DownloadError(f"{url} is over the limit on file size")
