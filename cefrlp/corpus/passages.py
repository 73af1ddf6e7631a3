"""What every reader of books gives: stretches of running prose."""

import re
import unicodedata
from dataclasses import dataclass

from cefrlp.records import Source

# Holes: where a reader met something that it cannot put into words. Unicode keeps these two
# code points for a program's own use.
MATHS = "\ufdd0"
LINK = "\ufdd1"

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b-\u200f\u202a-\u202e"
                        "\u2060-\u2069\ufeff]")  # fmt: skip
_PLAIN = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\u2010": "-", "\u2011": "-"}
_ODD = re.compile(f"[{''.join(_PLAIN)}]")


@dataclass(frozen=True, slots=True, kw_only=True)
class Passage:
    """Paragraphs that follow one another in one section. Context never leaves a passage."""

    paragraphs: tuple[str, ...]
    source: Source


def tidy(text: str) -> str:
    """Single plain spaces, composed accents, and no soft hyphens or other invisible characters."""
    text = _INVISIBLE.sub("", text)
    if not text.isascii():
        text = _ODD.sub(lambda odd: _PLAIN[odd[0]], unicodedata.normalize("NFC", text))
    return " ".join(text.split())
