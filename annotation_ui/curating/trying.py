"""A page to try the models: a text brought down to a level, and the substitutes for one word."""

from __future__ import annotations

import re
import threading
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import partial
from html import escape
from typing import TYPE_CHECKING, Any, Literal
from uuid import uuid4

import streamlit as st

from cefrlp.errors import CefrlpError
from cefrlp.plurals import counted
from cefrlp.project import Project
from cefrlp.records import Level

from ..plain_text import note, passage, table
from .messages import for_browser
from .widgets import held, outcome

if TYPE_CHECKING:
    from cefrlp.simplification.simplified import Change, Kept, Simplified

_EXAMPLE = "The committee will scrutinize the proposal before it allocates any money."
_CHARACTERS = 20_000
_AROUND = 40  # characters either side of a word, where it is shown in place
_PANE = 520  # pixels
_LONG = 5  # choices, beyond which they scroll
_REVIEWS = 10  # that are kept for each curator
_WORKING = "Working. The first time takes longer, while the models load."


@dataclass(slots=True)
class _Review:
    """All that someone has typed and chosen on this page."""

    curator: tuple[str, str]  # the project, and their name
    text: str = _EXAMPLE
    level: Level = Level.B1
    keep: str = ""
    glossary: str = ""
    quotations: bool = False
    proposed: Simplified | None = None
    choices: dict[str, str] = field(default_factory=dict)  # by the keys of `_groups`
    glosses: dict[str, str] = field(default_factory=dict)  # likewise

    def revised(self) -> Simplified:
        """The proposal with the choices that have been made."""
        assert self.proposed
        groups = _groups(self.proposed).items()
        choices, glosses = (
            {use.start: said[key] for key, uses in groups if key in said for use in uses}
            for said in (self.choices, self.glosses)
        )
        return self.proposed.revised(choices, glosses)


# A browser's session ends at a reload, so the server holds the reviews, the latest last.
_reviews: dict[str, _Review] = {}
_listing = threading.Lock()


def show(project: Project) -> None:
    review = _resumed(project)
    st.text_area("Text", **_bound(review, "text"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox("Highest level", list(Level), width=110, **_bound(review, "level"))
        st.text_input("Words to keep", placeholder="with commas between", **_bound(review, "keep"))
        st.checkbox("Change quotations too", **_bound(review, "quotations"))
        simplifying = st.button("Simplify", type="primary")
    with st.expander("Your own glossary"):
        example = "tide: the rise and fall of the sea"
        st.text_area(
            "A word and its gloss a line", placeholder=example, **_bound(review, "glossary")
        )
    with (
        st.form("look up", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.text_input("Word to replace", "scrutinize", key="try word")
        st.number_input("Occurrence", min_value=1, width=110, key="try occurrence")
        st.form_submit_button("Suggest substitutes", on_click=_look_up, args=(review,))
    with st.container():
        try:
            if simplifying:
                _simplify(review)
            elif asked := st.session_state.get("looked_up"):
                _substitutes(*asked)
        except CefrlpError as error:
            st.session_state.pop("looked_up", None)
            outcome(str(error), bad=True)
    if review.proposed:
        _review(review, review.proposed)


def _look_up(review: _Review) -> None:
    """A callback, since a run that another event cuts short would forget the click."""
    state = st.session_state
    state.looked_up = (
        state["try text"],
        state["try word"].strip(),
        state["try occurrence"],
        review.level,
    )


def _resumed(project: Project) -> _Review:
    """The review that this tab or its address names, or else the curator's latest."""
    curator, state = (project.id, st.session_state.curator), st.session_state
    made = state.get("simplified", [])[-1:]
    with _listing:
        own = [id for id, it in _reviews.items() if it.curator == curator]
        named = (*made, state.get("review"), st.query_params.get("review"), *own[-1:])
        id = next((it for it in named if it in own), uuid4().hex[:12])
        review = _reviews[id] = _reviews.pop(id, _Review(curator))
        for old in own[:-_REVIEWS]:
            if old != id:
                del _reviews[old]
    state.review = id
    if st.query_params.get("review") != id:
        st.query_params["review"] = id
    return review


def _bound(review: _Review, name: str) -> dict[str, Any]:
    """The arguments that make a widget show and change one part of the review."""
    key, state = f"try {name}", st.session_state
    if key not in state:
        state[key] = getattr(review, name)
    return {"key": key, "on_change": lambda: setattr(review, name, state[key])}


def _simplify(review: _Review) -> None:
    from cefrlp.simplification.simplifying import simplify
    from cefrlp.simplification.texts import glossary_in

    state = st.session_state
    state.pop("looked_up", None)
    typed = {it: state[f"try {it}"] for it in ("text", "level", "keep", "glossary", "quotations")}
    # A new review, since another tab may show the old. Choices hold where their words stand.
    new = replace(review, **typed, choices=dict(review.choices), glosses=dict(review.glosses))
    _check(new.text)
    made = state.setdefault("simplified", [])  # a click meanwhile ends this run at its next `state`
    with st.spinner(_WORKING):
        new.proposed = simplify(
            new.text,
            new.level,
            keep=new.keep.split(","),
            glossary=glossary_in(new.glossary),
            change_quotations=new.quotations,
        )
        with _listing:
            _reviews[id := uuid4().hex[:12]] = new
        made.append(id)
    st.rerun()


def _check(text: str) -> None:
    if not text.strip():
        raise CefrlpError("Type or paste a text first.")
    if len(text) > _CHARACTERS:
        raise CefrlpError(
            f"This text has {len(text):,} characters, and the page takes {_CHARACTERS:,}. "
            "Paste a part of it."
        )


def _substitutes(text: str, word: str, occurrence: int, level: Level) -> None:
    from cefrlp.candidates.suggest import suggest
    from cefrlp.english.prose import Prose

    _check(text)
    written = re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])", re.IGNORECASE)
    sentences = (sentence.text for sentence in Prose(text).sentences())
    places = [(one, n) for one in sentences for n, _ in enumerate(written.findall(one), 1)]
    if not word:
        raise CefrlpError("Type the word to replace.")
    if places and occurrence > len(places):
        raise CefrlpError(f"The text has {word!r} {counted(len(places), 'time')}.")
    # A word that is not there as it was typed may be there in another form.
    sentence, within = places[occurrence - 1] if places else (" ".join(text.split()), occurrence)
    with st.spinner(_WORKING):
        ask = partial(suggest, sentence, word, occurrence=within, max_level=level)
        found = held((sentence, word, within, level), ask)
    passage(found.sentence, [(found.start, found.end)])
    if len(places) > 1:
        st.text(f"This is occurrence {occurrence} of {len(places)}.")
    if found.note:
        note(for_browser(found.note))
    rest = len(found.sentence) - found.end
    rows = "".join(
        f"<tr><td>{escape(it.word)}</td><td>{it.level}</td><td>{it.score:.2f}</td>"
        f"<td>{_in_place(it.sentence, end - len(it.word), end)}</td></tr>"
        for it in found.substitutes
        for end in [len(it.sentence) - rest]
    )
    if rows:
        head = "".join(f"<th>{name}</th>" for name in ("Substitute", "Level", "Score", "In place"))
        st.html(
            f'<div class="cefrlp-table" tabindex="0"><table><tr>{head}</tr>{rows}</table></div>'
        )
        st.text(f"Ranked by: {found.ranker}")


def _in_place(text: str, start: int, end: int) -> str:
    before, after = text[max(0, start - _AROUND) : start], text[end : end + _AROUND]
    before = "…" + before.partition(" ")[2] if start > _AROUND else before
    after = after.rpartition(" ")[0] + "…" if len(text) - end > _AROUND else after
    return escape(before) + _marked(text[start:end]) + escape(after)


def _marked(word: str) -> str:
    style = "background:#f5b80055;color:inherit;font-weight:700;border-radius:.2em;padding:0 .15em"
    return f'<mark style="{style}">{escape(word)}</mark>'


def _groups(proposed: Simplified) -> dict[str, list[Change | Kept]]:
    """The uses of each word in one sense, by a key that outlasts edits elsewhere in the text."""
    senses = defaultdict(list)
    for word in proposed.words:
        about = (getattr(word, name, "") for name in ("reason", "gloss"))
        senses[word.lemma, word.pos, _proposal(word), *about].append(word)
    groups: dict[str, list[Change | Kept]] = {}
    for uses in senses.values():
        groups.setdefault(_key(proposed.original, uses[0]), []).extend(uses)
    return groups


def _key(text: str, word: Change | Kept) -> str:
    before, after = text[max(0, word.start - _AROUND) : word.start], text[word.end :][:_AROUND]
    return f"{before}[{word.word}]{after}"


def _review(review: _Review, proposed: Simplified) -> None:
    if proposed.note:
        note(for_browser(proposed.note))
    groups = _groups(proposed)
    height: int | Literal["content"] = _PANE if len(groups) > _LONG else "content"
    left, right = st.columns(2, gap="medium")
    found = review.revised()
    kept = {word.start: word for word in found.kept}
    with right.container(height=height, border=height == _PANE):
        for key, uses in groups.items():
            _choice(review, proposed, key, uses)
            if word := kept.get(uses[0].start):
                _gloss(review, key, word)
    with left:
        with st.container(height=height, border=False, key="simplified-text"):
            st.html(_text(found))
        note(found.summary)
        profiles = {"Before": found.before, "After": found.after}
        table(("Words", *Level), ((name, *counts.values()) for name, counts in profiles.items()))
        with st.container(horizontal=True):
            # Made at the click, so that they hold a choice whose reply has not come yet.
            download = partial(st.download_button, on_click="ignore")
            download("Download text", lambda: review.revised().text, "simplified.txt")
            download("Download page", lambda: review.revised().html(), "simplified.html")
            download("Download for Word", lambda: review.revised().docx(), "simplified.docx")


def _proposal(word: Change | Kept) -> str:
    """The lemma that stands in the proposed text."""
    return getattr(word, "substitute_lemma", word.lemma)


def _choice(review: _Review, proposed: Simplified, key: str, uses: list[Change | Kept]) -> None:
    """One choice for all the uses of a word in one sense."""
    word, proposal = uses[0], _proposal(uses[0])
    labels = {word.lemma: "", proposal: getattr(word, "substitute", "")}
    labels |= {it.lemma: f"{it.word} ({it.level}, {it.chance:.0%})" for it in word.options}
    labels[word.lemma] = f"{word.name} (keep)"
    about = [word.sense_level, counted(len(uses), "use") * (len(uses) > 1)]
    about.append(getattr(word, "reason", ""))
    context, box = st.columns([3, 2], vertical_alignment="center")
    context.html(
        f"<div>{_in_place(proposed.original, word.start, word.end)}<br>"
        f"<small>{escape(' · '.join(filter(None, about)))}</small></div>"
    )
    state, chosen = st.session_state, review.choices.get(key, proposal)
    if state.get(widget := f"choice {state.review} {word.start}") != chosen:
        state[widget] = chosen
    box.selectbox(
        f"Choice for {word.word}",
        list(labels),
        format_func=lambda lemma: labels.get(lemma, lemma),
        key=widget,
        on_change=lambda: review.choices.update({key: state[widget] or word.lemma}),
        accept_new_options=True,
        label_visibility="collapsed",
    )


def _gloss(review: _Review, key: str, word: Kept) -> None:
    state, gloss = st.session_state, review.glosses.get(key, word.gloss or "")
    if state.get(widget := f"gloss {state.review} {word.start}") != gloss:
        state[widget] = gloss
    st.text_input(
        f"Gloss for {word.word}",
        placeholder="No gloss: it is left out of the glossary",
        key=widget,
        on_change=lambda: review.glosses.update({key: state[widget]}),
        label_visibility="collapsed",
    )


def _text(found: Simplified) -> str:
    html, at = "", 0
    changed = {change.start for change in found.changes}
    for word in found.words:
        new = found.text[word.new_start : word.new_end]
        dotted = f'<u style="text-decoration-style:dotted">{escape(new)}</u>'
        html += escape(found.text[at : word.new_start])
        html += _marked(new) if word.start in changed else dotted
        at = word.new_end
    style = "font:1.1rem/1.6 Charter,Georgia,serif;margin:0;white-space:pre-wrap"
    return f'<p style="{style}">{html}{escape(found.text[at:])}</p>'
