"""What a release says of itself: `readme.txt` and the dataset card."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from cefrlp.datasets.release_format.json_lines import Manifest
from cefrlp.datasets.release_format.layout import CARD, README, TSV
from cefrlp.datasets.release_format.sources import books
from cefrlp.records import AnnotatorKind, Level, Pos, Target

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters |= {
    "count": lambda number: f"{number:,}",
    "figure": lambda value: "undefined" if value is None else f"{value:.4f}",
    "literal": lambda text: re.sub(r"([\\`*_\[\]<>|!])", r"\\\1", " ".join(text.split())),
}


def warning(kinds: Sequence[AnnotatorKind]) -> str:
    """What must be said of a release whose annotators are not all people."""
    said = {
        AnnotatorKind.SIMULATED: "SIMULATED: labels in this release are random draws, made as a "
        "rehearsal. They say nothing about English.",
        AnnotatorKind.MODEL: "MODEL-LABELLED: labels in this release come from a model.",
    }
    return " ".join(text for kind, text in said.items() if kind in kinds)


def descriptions(manifest: Manifest, targets: Sequence[Target]) -> dict[str, str]:
    """The text of the readme and of the card, by file name."""
    facts = {
        "manifest": manifest,
        "statistics": manifest.statistics,
        "warning": warning(list(manifest.annotators.values())),
        "kinds": Counter(manifest.annotators.values()),
        "has_tsv": TSV in manifest.checksums,
        "books": books(targets).values(),
        "levels": list(Level),
        "target_levels": Counter(t.level for t in targets),
        "candidate_levels": Counter(c.level for t in targets for c in t.candidates),
        "parts_of_speech": {pos.name.lower(): sum(t.pos == pos for t in targets) for pos in Pos},
    }
    return {name: _TEMPLATES.get_template(name).render(facts) for name in (README, CARD)}
