"""Creative Commons licences, read from an address or a LICENSE file."""

import re

_TERMS = {"NC": "non-?commercial", "ND": "no-?deriv", "SA": "share-?alike"}
_SHORT = re.compile(r"(?:licenses/|\bcc[ -])by((?:[ -](?:nc|nd|sa))*)\b[/ -]?(\d\.\d)?")
_TITLE = re.compile(
    r"attribution((?:[ -]+(?:non-?commercial|no-?deriv\w*|share-?alike))*) ?(\d\.\d)?"
)


def licence_in(text: str) -> str:
    """The first licence that the text names, such as "CC BY-NC-SA 4.0"; empty if none."""
    text = " ".join(text[:2000].lower().split())
    title = _TITLE.search(text)
    if title and not (title[1] or title[2] or "creative commons" in text):
        title = None
    if not (found := _SHORT.search(text) or title):
        return ""
    terms = {t for t, name in _TERMS.items() if re.search(rf"\b{t.lower()}\b|{name}", found[1])}
    return _name(terms, found[2] or "")


def stricter(*licences: str) -> str:
    """The licence with every term of these, which come from `licence_in`."""
    if not any(licences):
        return ""
    terms = {term for term in _TERMS for licence in licences if f"-{term}" in licence}
    return _name(terms, max(re.findall(r"\d\.\d", " ".join(licences)), default=""))


def _name(terms: set[str], version: str) -> str:
    kept = sorted(terms - {"SA"} if "ND" in terms else terms)
    return f"{'-'.join(['CC BY', *kept])} {version}".strip()
