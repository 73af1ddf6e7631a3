"""Word processors write a quotation or a box as a plain paragraph, set off only by its margin."""

import re

from cefrlp.corpus.xml import Element

_RULE = re.compile(r"\.([\w-]+)\s*\{([^{}]*)\}")
_MARGIN = re.compile(r"margin(?:-left)?\s*:([^;]*)")
_LENGTH = re.compile(r"(\d*\.?\d+)([a-z%]+)")
_POINTS = {"in": 72, "cm": 28.3, "mm": 2.83, "pt": 1, "px": 0.75, "em": 12, "rem": 12, "%": 4.5}
_SET_OFF = 18  # points


def mark_set_off(root: Element, style_sheets: str = "") -> None:
    """Make a `blockquote` of each indented paragraph, unless most paragraphs are."""
    rules = style_sheets + "".join(style.text or "" for style in root.iter("style"))
    classes = {name for name, declared in _RULE.findall(rules) if _is_set_off(declared)}
    paragraphs = list(root.iter("p"))
    found = [
        p
        for p in paragraphs
        if classes & {*p.get("class", "").split()} or _is_set_off(p.get("style", ""))
    ]
    for paragraph in found if 3 * len(found) < 2 * len(paragraphs) else ():
        paragraph.tag = "blockquote"


def _is_set_off(declared: str) -> bool:
    for value in _MARGIN.findall(declared):
        sides = value.split() or [""]
        left = _LENGTH.fullmatch(sides[3] if len(sides) > 3 else sides[min(1, len(sides) - 1)])
        if left and float(left[1]) * _POINTS.get(left[2], 0) >= _SET_OFF:
            return True
    return False
