"""A simplified text as one HTML page, for a screen or for print."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined

if TYPE_CHECKING:
    from .simplified import Simplified


def page(simplified: Simplified) -> str:
    pieces, at = [], 0
    for word in simplified.words:
        pieces.append((simplified.text[at : word.new_start], word))
        at = word.new_end
    changes = Counter(
        (c.word.lower(), c.level, c.substitute.lower(), c.substitute_level)
        for c in simplified.changes
    )
    glossary = {(k.lemma, k.pos.name.lower()): k for k in simplified.kept}
    loader = PackageLoader(__package__, "")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    return environment.get_template("page.html").render(
        it=simplified,
        pieces=pieces,
        rest=simplified.text[at:].rstrip(),
        changes=changes,
        glossary=sorted(glossary.items()),
    )
