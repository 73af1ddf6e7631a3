"""Creative Commons licences, read from an address, a LICENSE file or what a curator typed."""

import re
import unicodedata

from cefrlp.errors import CefrlpError

_TERMS = {
    "NC": r"nc|non? ?commercial",
    "ND": r"nd|non? ?deriv\w*(?: works)?",
    "SA": r"sa|share ?alike",
}
_TERM = rf"(?:{'|'.join(_TERMS.values())})"
_REST = rf"((?: ?(?:and |v |version )?(?:{_TERM}+(?![a-z])|\d\.\d))*)"
_SHORT = re.compile(rf"(?:licenses |\bcc ?|creative commons |^)by(?={_TERM}|\b|\d){_REST}")
_TITLE = re.compile(rf"attribution{_REST}")
_FILLER = re.compile(
    r"https?|www|creative|commons|creativecommons|org|cc|by|attribution|licen[cs]e[sd]?|international|unported"
    r"|generic|public|deed|legalcode|en|us|uk|igo|under|a|the|and|v|version"
)


def licence_in(text: str) -> str:
    """The first licence that the text names, such as "CC BY-NC-SA 4.0"; empty if none."""
    text = _folded(text[:2000])
    title, short = _TITLE.search(text), _SHORT.search(text)
    if title and not (title[1] or "creative commons" in text or text.startswith("cc ")):
        title = None
    if short and short[0] == "by":
        short = None
    return _named(found[1]) if (found := short or title) else ""


def stated_licence(text: str) -> str:
    """A typed licence under its usual name. One that is not Creative Commons stays as it is."""
    if not licence_in(text):
        return text.strip()
    folded = _folded(text)
    rest = re.findall(r"[^\W\d]+", re.sub(rf"(?:\b|by){_TERM}+(?![a-z])", " ", folded))
    if unknown := [word for word in rest if not _FILLER.fullmatch(word) and word != "ccby"]:
        raise CefrlpError(
            f"The licence {text!r} looks like Creative Commons, but {unknown[0]!r} is not one of "
            "its terms. Write it as in CC BY-NC-SA 4.0, or name other terms without CC BY."
        )
    return _named(folded)


def terms(licence: str) -> frozenset[str]:
    """Those of BY, NC, ND and SA that a licence has; none if it is not Creative Commons."""
    return frozenset(re.findall("BY|NC|ND|SA", licence_in(licence)))


def stricter(*licences: str) -> str:
    """The licence with every term of these, which come from `licence_in`."""
    return _named(_folded(" ".join(licences))) if any(licences) else ""


def _folded(text: str) -> str:
    """Lower-case words and versions, with a space for any dash or other mark between them."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(re.findall(r"\d\.\d|[^\W_\d]+|\d+", text))


def _named(folded: str) -> str:
    run = " ".join(re.findall(rf"(?:\b|by)({_TERM}+)(?![a-z])", folded))
    found = {term for term, name in _TERMS.items() if re.search(name, run)}
    kept = sorted(found - {"SA"} if "ND" in found else found)
    version = max(re.findall(r"\d\.\d", folded), default="")
    return f"{'-'.join(['CC BY', *kept])} {version}".strip()
