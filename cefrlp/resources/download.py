"""Downloads that are whole and checked, or absent.

`requests` is slow to import, and most commands find their files at hand, so it is imported late.
"""

from __future__ import annotations

import hashlib
import math
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from cefrlp import limits
from cefrlp.errors import CefrlpError
from cefrlp.files.atomic import atomic
from cefrlp.progress import notice

if TYPE_CHECKING:
    import requests

_TIMEOUT = (4, 60)  # seconds to connect, and to wait for data
_ATTEMPTS = 3
_USUAL_WAIT = 2  # seconds, where a server asks for a pause and does not say how long
_LONGEST_WAIT = 120


class DownloadError(CefrlpError):
    """An address could not be reached, or served something other than the file."""


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def new_session() -> requests.Session:
    """Retries a busy server, but gives up within seconds on one that cannot be reached."""
    import requests
    from requests.adapters import HTTPAdapter, Retry

    retry = Retry(
        total=4,
        connect=1,
        backoff_factor=0.4,
        status_forcelist=(500, 502, 503, 504),
        raise_on_status=False,
        respect_retry_after_header=False,
    )
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=retry))
    return session


def download(
    url: str, path: Path, *, sha256: str | None = None, session: requests.Session | None = None
) -> None:
    """Save `url` as `path`. A cut-off transfer is tried again; nothing partial is left."""
    import requests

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
                _wait(url, error.response, attempt)
            except requests.RequestException as error:
                raise DownloadError(f"{url} is out of reach ({type(error).__name__})") from None
        if sha256 and checksum(partial) != sha256:
            raise DownloadError(f"{url} served a file with the wrong checksum")


def _wait(url: str, response: requests.Response, attempt: int) -> None:
    """Pause for as long as a server that limits requests asks. Any other refusal is final."""
    import requests
    from requests.adapters import Retry
    from urllib3.exceptions import InvalidHeader

    answer, asked = f"{url} answered {response.status_code}", None
    with suppress(InvalidHeader, KeyError):
        asked = math.ceil(Retry().parse_retry_after(response.headers["Retry-After"]))
    if asked is None and response.status_code != requests.codes.too_many_requests:
        raise DownloadError(answer) from None
    seconds = _USUAL_WAIT * attempt if asked is None else asked
    if attempt == _ATTEMPTS or seconds > _LONGEST_WAIT:
        pause = f"{math.ceil(seconds / 60)} minutes" if seconds > 60 else "a few minutes"
        raise DownloadError(f"{answer} (too many requests); wait {pause}") from None
    notice(f"The server limits requests; waiting {seconds} seconds.")
    time.sleep(seconds)


def _transfer(session: requests.Session, url: str, path: Path) -> None:
    with session.get(url, stream=True, timeout=_TIMEOUT) as response, path.open("wb") as file:
        response.raise_for_status()
        for chunk in response.iter_content(2**16):
            file.write(chunk)
            if file.tell() > limits.FILE_BYTES:
                raise DownloadError(f"{url} is over the limit on file size")
