"""Markdown as HTML, with the extensions that Pandoc, GitHub and static sites write."""

import re

from markdown_it import MarkdownIt
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

# Pandoc's own marks, which the parser does not know, and what stands for them.
_PANDOC = [
    (r"(?m)^(:{3,}) *\{?[^\n.]*?\.?([A-Za-z][\w-]*)[^\n]*$", r"\n<div class='\2'>\n"),
    (r"(?m)^:{3,} *$", "\n</div>\n"),
    (r"\[([^\[\]]*)\]\{[^{}]*\}", r"\1"),
    (r"(?<=[^\s{]) ?\{(?:[#.-]|\w+=)[^{}]*\}", ""),
    (r"(?<=\w)\*([.,;:])\*", r"\1"),
    (r" ?\[-?@[^\[\]]*\]", ""),
    (r"(?<!\[)\^([^\s^]+)\^", r"<sup>\1</sup>"),
    (r"(?<!~)~([^\s~]+)~(?!~)", r"<sub>\1</sub>"),
    (r"(?m)^(!\[[^\]]*\]\([^()]*\))\s*$", r"\n\1\n"),
]
_PARSER = (
    MarkdownIt("commonmark")
    .enable(["table", "strikethrough"])
    .use(admon_plugin)
    .use(deflist_plugin)
    .use(dollarmath_plugin, allow_space=False, allow_digits=False)
    .use(footnote_plugin)
    .use(front_matter_plugin)
)


def markdown_html(text: str) -> str:
    for pattern, replacement in _PANDOC:
        text = re.sub(pattern, replacement, text)
    html = re.sub(r"<(/?)s>", r"<\1del>", _PARSER.render(text))
    return re.sub(r"(?<![-!])-{2,3}(?![->])", lambda dash: "–—"[len(dash[0]) - 2], html)
