"""The headings and paragraphs of HTML, outside menus, boxes, lists, tables and notes."""

import re
from collections import Counter
from collections.abc import Iterator

from lxml import etree

from cefrlp.corpus.documents.blocks import Block
from cefrlp.corpus.documents.styles import mark_set_off
from cefrlp.corpus.passages import LINK, MATHS, raised_or_lowered, tidy
from cefrlp.corpus.xml import Element

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_CONTAINERS = frozenset(
    {"html", "body", "main", "article", "section", "div", "center", "p", "header", "hgroup", "hr",
     "tbody", "thead", "tr", "td"}
)  # fmt: skip
_UNSEEN = frozenset(
    {"head", "script", "style", "template", "noscript", "del", "rt", "button", "select", "textarea"}
)
_ASIDES = {
    tag: reason
    for reason, tags in {
        "list": "ul ol dl li",
        "box or table": "table aside figure figcaption blockquote pre details fieldset",
        "menu or footer": "nav footer menu form address dialog",
    }.items()
    for tag in tags.split()
}
# What a class, an id, a role or an EPUB type calls something that is not running prose.
_ASIDE_NAME = re.compile(
    r"(?<![a-z])((sd|mso)?(foot|end|side|rear|hat)?note(ref)?(text)?|(mso|fig|thumb)?caption|figure"
    r"|sidebar|callout|admonition|infobox|box|pullquote|epigraph|exercise|reference|bibliography"
    r"|nav(bar|box|igation)?|menu|breadcrumb|toc|footer|banner|contentinfo|complementary|cookie"
    r"|comment|advert(isement)?|newsletter|byline|editsection|pagebreak|pagenum|boilerplate"
    r"|(front|back)matter|titlepage|copyright|colophon|glossary|preface|appendix|line-block)s?(?![a-z])"
)
_HIDDEN = re.compile(r"display: ?none")
_MATHS_NAME = re.compile(r"\b(math|katex|mathjax)", re.IGNORECASE)
_NOTE_MARK = re.compile(r"\[.*\]|[*†‡]+")
_SELF_CLOSED = re.compile(r"<(?!br\b)(\w+)((?:\s[^<>]*)?)/>")
_BREAK = "\ufdd2"
_PARAGRAPH_BREAK = re.compile(rf"{_BREAK}\s*{_BREAK}")


def parse_html(text: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    # XHTML closes <title/> and <a/> on the spot, which HTML would leave open.
    root = etree.fromstring(_SELF_CLOSED.sub(r"<\1\2></\1>", text or " ").encode(), parser)
    return etree.Element("html") if root is None else root


def html_blocks(root: Element, left_out: Counter[str], style_sheets: str = "") -> Iterator[Block]:
    mark_set_off(root, style_sheets)
    etree.strip_elements(root, *_UNSEEN, with_tail=False)
    main = root.find(".//main")
    return _Page(root, left_out).blocks(root if main is None else main)


class _Page:
    def __init__(self, root: Element, left_out: Counter[str]) -> None:
        self.left_out, self.size = left_out, _size(root)

    def blocks(self, element: Element) -> Iterator[Block]:
        text = element.text or ""
        for child in element:
            tag = str(child.tag)
            if tag not in _ASIDES and not _is_block(child):
                text += _inline(child, text)
            else:
                yield from _paragraphs(text)
                text = ""
                if reason := self._why_aside(child):
                    self.left_out[reason] += max(1, len(child.findall(".//p")))
                elif tag in _HEADINGS:
                    yield Block(tidy(_contents(child).replace(_BREAK, " ")), _HEADINGS[tag])
                else:
                    yield from self.blocks(child)
            text += child.tail or ""
        yield from _paragraphs(text)

    def _why_aside(self, element: Element) -> str:
        if element.tag in _HEADINGS or _is_hidden(element):
            return "" if element.tag in _HEADINGS else "hidden"
        reason = _ASIDES.get(str(element.tag)) or "box or table" * _has_aside_name(element)
        # What holds most of a page is its layout, whatever it is called. An EPUB type is no guess.
        may_be_layout = element.tag in ("table", "form", "div", "body", "article", "section")
        if reason and may_be_layout and not element.get("epub:type"):
            is_page = element.tag != "table" or len(element.findall(".//tr")) < 6
            return "" if is_page and 3 * _size(element) > 2 * self.size else reason
        return reason


def _size(element: Element) -> int:
    return sum(len(text.strip()) for text in element.itertext())


def _is_block(element: Element) -> bool:
    return any(True for _ in element.iter(*_CONTAINERS, *_HEADINGS))


def _is_hidden(element: Element) -> bool:
    return element.get("hidden") is not None or bool(_HIDDEN.search(element.get("style", "")))


def _has_aside_name(element: Element) -> bool:
    names = [element.get(name, "") for name in ("class", "role", "epub:type", "data-type")]
    if element.tag != "section" and not {*_HEADINGS} & {child.tag for child in list(element)[:1]}:
        names.append(element.get("id", ""))  # a section's id only repeats its heading
    return bool(_ASIDE_NAME.search(" ".join(names).lower()))


def _paragraphs(text: str) -> Iterator[Block]:
    for part in _PARAGRAPH_BREAK.split(text):
        if (paragraph := tidy(part.replace(_BREAK, " "))).strip(f" {LINK}{MATHS}"):
            yield Block(paragraph)


def _contents(element: Element) -> str:
    text = element.text or ""
    for child in element:
        text += _inline(child, text) + (child.tail or "")
    return text


def _inline(element: Element, before: str) -> str:
    tag = str(element.tag).rpartition(":")[2]
    if tag in ("math", "code", "kbd", "mjx-container") or _MATHS_NAME.search(
        element.get("class", "")
    ):
        return MATHS
    if tag in ("img", "svg", "input", "object"):
        return LINK if before.strip() else ""
    if tag == "br":
        return _BREAK
    if _is_hidden(element) or _has_aside_name(element):
        return ""
    text = _contents(element)
    if tag in ("sup", "sub"):
        is_note = element.find(".//a") is not None or _NOTE_MARK.fullmatch(text.strip())
        return "" if is_note else raised_or_lowered(text, tag, before)
    if tag == "a" and element.find("sup") is not None and len(text) < 4:
        return ""
    return f"“{text}”" if tag == "q" else text
