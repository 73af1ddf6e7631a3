"""Which licence a release may have, given those of what went into it."""

from collections.abc import Mapping

from cefrlp.corpus.licences import stated_licence, terms
from cefrlp.errors import CefrlpError

UNKNOWN = "unknown"
_ORDER = ("BY", "NC", "SA", "ND")


def release_licence(wanted: str, sources: Mapping[str, str]) -> str:
    """`wanted` if the sources (licence to a work under it) allow it, else the least strict.

    Only Creative Commons terms are understood. Where a source has others, or none is known, the
    curator must name the licence; until then it is `unknown`.
    """
    wanted = stated_licence(wanted)
    needed = frozenset[str]().union(*map(terms, sources))
    licence = wanted or f"CC {'-'.join(term for term in _ORDER if term in needed | {'BY'})} 4.0"
    for own, work in sources.items():
        asked = terms(own)
        if "ND" in asked:
            raise CefrlpError(f"{work} is under {own}, which allows no dataset made from it.")
        if not asked <= terms(licence) or ("SA" in asked and asked != terms(licence)):
            raise CefrlpError(
                f"{work} is under {own}, which does not allow a release under {licence}. "
                "Change release.licence in cefrlp.toml, or withdraw that source's targets."
            )
    understood = all(terms(own) or own.lower() in ("cc0", "public domain") for own in sources)
    return licence if wanted or understood else UNKNOWN
