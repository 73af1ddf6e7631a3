"""A model behind any server that speaks OpenAI's Chat Completions API."""

import os
import random
import re
import threading
from collections import Counter
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from cefrlp.errors import CefrlpError, PromptRefusedError
from cefrlp.progress import notice
from cefrlp.protocols import Prompt

ATTEMPTS = 7
FIRST_PAUSE = 1.0  # seconds; it doubles with each attempt
_LONGEST_PAUSE = 300.0
# What we send if a server takes it. Its refusal names the parameter.
_OPTIONAL = {
    "max_tokens": "max_tokens",
    "temperature": "temperature",
    "seed": "seed",
    "response_format": "response_format|json_schema",
}


class Endpoint:
    """`MODEL` at `OPENAI_BASE_URL` with `OPENAI_API_KEY`, or `MODEL@URL` with `CEFRLP_API_KEY`.

    So the key for one service never goes to an address that is typed for another.
    """

    def __init__(self, spec: str, *, seed: int = 0, device: str | None = None) -> None:
        self.model, *typed = re.split(r"@(?=https?://)", spec, maxsplit=1)
        base = typed[0] if typed else os.environ.get("OPENAI_BASE_URL", "")
        self._key_name = "CEFRLP_API_KEY" if typed else "OPENAI_API_KEY"
        self._key = os.environ.get(self._key_name, "").strip()
        if not re.match(r"https?://[^/\[]|https?://\[[\da-f:]+\]", base):
            raise CefrlpError(
                "Set OPENAI_BASE_URL to the server's address, such as http://127.0.0.1:8080/v1, "
                f"or write llm@{self.model}@ADDRESS. For a model on this machine, write llm:local@."
            )
        if urlsplit(base).username or not (self._key.isascii() and self._key.isprintable()):
            raise CefrlpError(f"Put the key, and only the key, in {self._key_name}.")
        self.url = base.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self.identity, self.version = f"{self.model}@{self.url}/{seed}", self.model
        self.workers = int(_setting("CEFRLP_LLM_WORKERS", 4, least=1))
        self.counts: Counter[str] = Counter()
        self._timeout = _setting("CEFRLP_LLM_TIMEOUT", 120, least=0.01)
        self._thinking = int(_setting("CEFRLP_LLM_THINKING", 0, least=0))
        self._seed, self._unsupported = seed, set[str]()

    def reply(self, prompt: Prompt, stop: threading.Event) -> str:
        failures = 0
        while True:
            sent, wait = self._body(prompt), None
            try:
                response = self._post(sent)
            except requests.RequestException as error:
                is_slow = isinstance(error, requests.Timeout) or "timed out" in str(error)
                trouble = "timed_out" if is_slow else "unreachable"
            else:
                if (text := self._text(response)) is not None:
                    return text
                if self._drops_a_parameter(response, sent):
                    continue
                trouble, wait = self._trouble(response), _retry_after(response)
            self.counts[trouble] += 1
            failures += 1
            wait = FIRST_PAUSE * 2**failures * random.uniform(0.4, 0.6) if wait is None else wait
            # A server that has never answered is more likely misnamed than busy.
            is_absent = self.counts["unreachable"] > 1 and not self.counts["answered"]
            if failures == ATTEMPTS or wait > _LONGEST_PAUSE or is_absent or stop.wait(wait):
                advice = _ADVICE[trouble].format(timeout=self._timeout, wait=wait)
                raise CefrlpError(f"{self.url} {advice}")

    def _body(self, prompt: Prompt) -> dict[str, Any]:
        schema = {"name": "answer", "strict": True, "schema": prompt.schema}
        body = {
            "model": self.model,
            "messages": prompt.messages,
            "temperature": 0,
            "seed": self._seed,
            "max_tokens": prompt.tokens + self._thinking,
            "response_format": {"type": "json_schema", "json_schema": schema},
        }
        return {name: value for name, value in body.items() if name not in self._unsupported}

    def _post(self, body: dict[str, Any]) -> requests.Response:
        def authorise(request: requests.PreparedRequest) -> requests.PreparedRequest:
            if self._key:
                request.headers["Authorization"] = f"Bearer {self._key}"
            return request

        self.counts["sent"] += 1
        return requests.post(
            self.url, json=body, auth=authorise, timeout=self._timeout, allow_redirects=False
        )

    def _text(self, response: requests.Response) -> str | None:
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            if response.status_code == 200:
                content = (reply := response.json())["choices"][0]["message"].get("content")
                self.counts["answered"] += 1
                for name, count in (reply.get("usage") or {}).items():
                    if name in ("prompt_tokens", "completion_tokens") and isinstance(count, int):
                        self.counts[name] += count
                if not content and reply["choices"][0].get("finish_reason") == "length":
                    raise PromptRefusedError(
                        f"{self.model} ran out of tokens before it answered. For a model that "
                        "thinks first, set CEFRLP_LLM_THINKING to the tokens that it may spend."
                    )
                return content if isinstance(content, str) else ""
        return None

    def _drops_a_parameter(self, response: requests.Response, sent: dict[str, Any]) -> bool:
        if response.status_code not in (400, 422) or "context" in response.text.lower():
            return False  # a prompt that is too long for the context also names max_tokens
        named = [n for n, sign in _OPTIONAL.items() if n in sent and re.search(sign, response.text)]
        if new := set(named) - self._unsupported:
            self._unsupported |= new
            notice(f"{self.model} does not take {' or '.join(sorted(new))}; going on without.")
        return bool(named)

    def _trouble(self, response: requests.Response) -> str:
        """What is worth another attempt. The rest is raised."""
        status = response.status_code
        if status == 429 and "insufficient_quota" not in response.text:
            return "rate_limited"
        if status in (200, 408, 409) or status >= 500:
            return "server_errors"
        said = response.text.replace(self._key, "[key]") if self._key else response.text
        problem = f"{self.url} answered {status}: {' '.join(said.split())[:300]!r}."
        if status in (400, 413, 422):
            raise PromptRefusedError(problem)
        remedy = self._key_name if status in (401, 403) else "the address and the model's name"
        raise CefrlpError(f"{problem} Check {'the account' if status in (402, 429) else remedy}.")


_ADVICE = {
    "rate_limited": "still limits our rate. Wait {wait:.0f} s, or lower CEFRLP_LLM_WORKERS.",
    "timed_out": "gave no reply within {timeout:g} s. Raise CEFRLP_LLM_TIMEOUT.",
    "unreachable": "is out of reach. Check the address, and that the server runs.",
    "server_errors": "keeps failing, or sends what is no chat completion. Check the server.",
}


def _retry_after(response: requests.Response) -> float | None:
    with suppress(KeyError, InvalidHeader):
        return Retry().parse_retry_after(response.headers["Retry-After"])
    return None


def _setting(name: str, default: float, *, least: float) -> float:
    with suppress(ValueError):
        if least <= (value := float(os.environ.get(name) or default)) < 1e6:
            return value
    raise CefrlpError(f"{name} is {os.environ[name]!r}; it must be a number, {least:g} or more.")
