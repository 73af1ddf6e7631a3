"""A JSON API behind a token, as Turkle's and Prolific's are."""

import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import requests
from requests.adapters import HTTPAdapter, Retry

from cefrlp.errors import CefrlpError

from .base import GoneError, PlatformError, RefusedError

_TIMEOUT = (5, 120)  # seconds to connect, and to wait for the answer


class _Retry(Retry):
    """Reads are retried. A POST is retried only when throttled, and so was not acted on."""

    def is_retry(self, method: str, status_code: int, has_retry_after: bool = False) -> bool:
        return status_code == 429 or super().is_retry(method, status_code, has_retry_after)


class Api:
    """After any other failure, only the ledger knows whether a write may be sent again."""

    def __init__(self, title: str, url: str, token_variable: str) -> None:
        token = os.environ.get(token_variable, "").strip()
        if not token or not (token.isascii() and token.isprintable()):
            raise CefrlpError(f"Set {token_variable} to your API token for {title}.")
        self.title, self.url, self._token_variable = title, url, token_variable

        def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
            request.headers["Authorization"] = f"Token {token}"
            return request

        retry = _Retry(
            total=5,
            connect=1,
            backoff_factor=0.4,
            status_forcelist=(502, 503, 504),
            raise_on_status=False,
        )
        self._session = requests.Session()
        self._session.mount(url, HTTPAdapter(max_retries=retry))
        self._session.auth = sign

    def send(self, method: str, path: str, **options: Any) -> requests.Response:
        try:
            # Followed, a redirect would turn a POST into a GET that looks like success.
            response = self._session.request(
                method, f"{self.url}/{path}", timeout=_TIMEOUT, allow_redirects=False, **options
            )
        except requests.RequestException as error:
            raise PlatformError(
                f"{self.title} at {self.url} did not answer ({type(error).__name__}). "
                "Run the command again: it goes on from where it stopped."
            ) from None
        status = response.status_code
        if status < 300:
            return response
        message = f"{self.title} answered {status} to {method} {self.url}/{path}"
        if status < 400:
            raise RefusedError(f"{message}. Check its address in cefrlp.toml.")
        if status in (401, 403):
            raise RefusedError(f"{message}. Check {self._token_variable}.")
        kind = GoneError if status == 404 else RefusedError if status < 500 else PlatformError
        raise kind(f"{message}: {_detail(response)}")

    def call(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        try:
            answer = self.send(method, path, **options).json()
        except ValueError:
            answer = None
        if not isinstance(answer, dict):
            raise PlatformError(f"{self.url}/{path} did not answer as {self.title}'s API does.")
        return answer

    def items(
        self, path: str, page_query: Callable[[int, int], Mapping[str, int]]
    ) -> Iterator[dict[str, Any]]:
        """Each item of a list once. `page_query` takes the page's number and the items so far."""
        seen: set[object] = set()
        page = 0
        while True:
            page += 1
            try:
                answer = self.call("GET", path, params=page_query(page, len(seen)))
            except GoneError:
                if page == 1:
                    raise
                return
            new = {item["id"]: item for item in answer["results"] if item["id"] not in seen}
            if not new:
                return
            seen.update(new)
            yield from new.values()


def _detail(response: requests.Response) -> str:
    try:
        body = response.json()
    except ValueError:
        return str(response.reason)
    for key in ("error", "detail"):
        if isinstance(body, dict):
            body = body.get(key, body)
    return f"{body!s:.300}"
