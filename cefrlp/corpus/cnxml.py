"""The running prose of a CNXML module: its paragraphs, outside boxes, exercises and end matter."""

import re
from collections import Counter
from collections.abc import Iterator

from cefrlp.corpus.passages import END_TITLE, LINK, MATHS, Passage, raised_or_lowered, tidy
from cefrlp.corpus.xml import Element, name_of, text_of
from cefrlp.records import Source

_BREAK = "\ufdd2"
_END_MATTER = re.compile("preface|appendix|index|glossary|answer|reference|handbook|credits")
_ASIDES = frozenset(
    {"cite", "note", "footnote", "title", "label", "figure", "table", "media", "exercise",
     "example", "definition", "rule", "iframe", "image"}
)  # fmt: skip
_BLOCKS = frozenset({"equation", "list", "preformat", "para", "div"})
_BREAK_IN_SENTENCE = re.compile(rf"{_BREAK}(?= ?[a-z,;.])")


def module_passages(root: Element, source: Source, left_out: Counter[str]) -> Iterator[Passage]:
    """A module's passages. `left_out` counts the paragraphs that are not running prose."""
    content = root.find("{*}content")
    if content is None:
        return
    kind = f"{root.get('class', '')} {content.get('class', '')}".lower()
    if _END_MATTER.search(kind) or _has_end_title(root):
        left_out["preface or appendix"] += _count_paragraphs(content)
        return
    for paragraphs in _sections(content, left_out):
        if paragraphs:
            yield Passage(paragraphs=tuple(paragraphs), source=source)


def _sections(section: Element, left_out: Counter[str]) -> Iterator[list[str]]:
    paragraphs: list[str] = []
    for child in section:
        name = name_of(child)
        if name == "para":
            text = _BREAK_IN_SENTENCE.sub(" ", tidy(_inline(child)))
            paragraphs += filter(None, map(tidy, text.split(_BREAK)))
        elif name != "section":
            reason = "exercise or example" if name in ("exercise", "example") else "box or table"
            left_out[reason] += _count_paragraphs(child)
        elif child.get("class", "").strip() or _has_end_title(child):
            left_out["exercises, summary or references"] += _count_paragraphs(child)
        else:
            yield paragraphs
            paragraphs = []
            yield from _sections(child, left_out)
    yield paragraphs


def _has_end_title(element: Element) -> bool:
    return bool(END_TITLE.fullmatch(text_of(element.find("{*}title")).rstrip(":")))


def _count_paragraphs(element: Element) -> int:
    return sum(1 for _ in element.iter("{*}para"))


def _inline(element: Element) -> str:
    parts = [element.text or ""]
    for child in element:
        tail = child.tail or ""
        if name_of(child) not in _ASIDES:
            parts.append(_rendered(child))
        elif tail[:1].isalnum():
            parts.append(" ")
        elif tail[:1] in tuple(".,;:"):
            parts[-1] = parts[-1].rstrip()
        parts.append(tail)
    return "".join(parts)


def _rendered(element: Element) -> str:
    name = name_of(element)
    if name in ("math", "code"):
        return MATHS
    if name in ("newline", "space"):
        return _BREAK if name == "newline" else " "
    if name in _BLOCKS or (name == "quote" and element.get("display") != "inline"):
        return f" {MATHS if name == 'equation' else LINK}{_BREAK}"
    text = _inline(element)
    if name == "link" and not text.strip():
        return LINK
    return raised_or_lowered(text, name) if name in ("sub", "sup") else text
