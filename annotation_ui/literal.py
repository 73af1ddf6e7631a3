"""Text shown as it is. Most Streamlit elements would read it as Markdown."""

from collections.abc import Iterable
from html import escape

import streamlit as st

_MARK = (
    '<mark style="background:#f5b80055;color:inherit;font-weight:700;text-decoration:underline;'
    'border-radius:.2em;padding:0 .15em">'
)


def message(heading: str, *paragraphs: str) -> None:
    body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
    st.html(f"<h2>{escape(heading)}</h2>{body}")


def passage(text: str, spans: Iterable[tuple[int, int]], before: str = "", after: str = "") -> None:
    """`text` with `spans` highlighted, between its dimmed neighbours."""
    html, at = "", 0
    for start, end in spans:
        html += f"{escape(text[at:start])}{_MARK}{escape(text[start:end])}</mark>"
        at = end
    dim = '<span style="opacity:.72">{}</span>'.format
    st.html(
        '<p style="font:1.1rem/1.6 Charter,Georgia,serif;margin:0">'
        f"{dim(escape(before))} {html}{escape(text[at:])} {dim(escape(after))}</p>"
    )
