"""Penn Treebank token style, which CEFR-LP uses: `-LRB-` for a bracket, doubled quotes."""

import re
from collections.abc import Iterable, Sequence

_PLAIN = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "``": '"',
    "''": '"',
    "`": "'",
}
_ESCAPED = {plain: token for token, plain in _PLAIN.items() if token.startswith("-")} | {
    "“": "``",
    "”": "''",
    "‘": "`",
    "—": "--",
    "…": "...",
}
_JOINS_LEFT = re.compile(r"[.,;:!?%)\]}]+|''|-R[RSC]B-|'(s|re|ve|ll|d|m)?|n't", re.IGNORECASE)
_JOINS_RIGHT = re.compile(r"[$#(\[{]|``?|-L[RSC]B-", re.IGNORECASE)


def escape(words: Iterable[str]) -> tuple[str, ...]:
    """Plain tokens in Treebank style, one for one. A token must hold no white space."""
    tokens = []
    quoted = False
    for word in words:
        token = ("''" if quoted else "``") if word == '"' else _ESCAPED.get(word, word)
        if token in ("``", "''"):
            quoted = token == "``"
        tokens.append(token.replace("’", "'").replace('"', "''"))
    return tuple(tokens)


def unescape(tokens: Iterable[str]) -> tuple[str, ...]:
    """Treebank tokens as plain ones, one for one."""
    return tuple(_PLAIN.get(token.upper(), token) for token in tokens)


def detokenise(tokens: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
    """Readable text, and each token's start and end in it."""
    text, spans, joined = "", [], True
    for token, word in zip(tokens, unescape(tokens), strict=True):
        if not joined and not _JOINS_LEFT.fullmatch(token):
            text += " "
        spans.append((len(text), len(text) + len(word)))
        text += word
        joined = bool(_JOINS_RIGHT.fullmatch(token))
    return text, spans
