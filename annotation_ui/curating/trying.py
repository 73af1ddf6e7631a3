"""A page to try the models: substitutes for a word, and the hard words of a text."""

import re

import streamlit as st

from cefrlp import plugins
from cefrlp.errors import CefrlpError
from cefrlp.project import Project
from cefrlp.protocols import Difficulty, HardWord
from cefrlp.records import Level

from ..plain_text import note, passage, table

_EXAMPLE = "The committee will scrutinize the proposal before it allocates any money."
_CHARACTERS = 2000
_LISTED = 10


def show(project: Project) -> None:
    with st.form("try", border=False):
        text = st.text_area("Text", _EXAMPLE, max_chars=_CHARACTERS)
        left, right = st.columns(2)
        word = left.text_input("Word to replace", "scrutinize").strip()
        level = right.selectbox("Highest level of a substitute", list(Level), None)
        with st.container(horizontal=True):
            suggesting = st.form_submit_button("Suggest substitutes", type="primary")
            marking = st.form_submit_button("Mark hard words")
    with st.spinner("Working. The first time takes longer, while the models load."):
        if suggesting:
            _substitutes(text, word, level)
        if marking:
            _hard_words(text, level)


def _substitutes(text: str, word: str, level: Level | None) -> None:
    from cefrlp.suggesting import suggest

    found = suggest(text, word, max_level=level)
    passage(found.sentence, [(found.start, found.end)])
    if found.note:
        note(found.note)
    if not found.substitutes:
        return note("The thesaurus offers no substitute" + (f" up to {level}." if level else "."))
    rows = ((it.word, it.level, it.score, it.sentence) for it in found.substitutes)
    table(("Substitute", "Level", "Score", "In place"), rows)
    st.text(f"Ranked by: {found.ranker}")


def _hard_words(text: str, level: Level | None) -> None:
    hard = _difficulty().hard_words(text)
    passage(text, [(word.start, word.end) for word in hard])
    if not hard:
        return note("No word here is likely to be hard for a learner.")
    rows = (_simpler(text, word, level) for word in hard[:_LISTED])
    table(("Hard word", "Probability", "Level", "Simpler substitutes"), rows)
    if len(hard) > _LISTED:
        st.caption(f"These are the first {_LISTED}. For all of them, run `cefrlp cwi tag`.")


def _simpler(text: str, hard: HardWord, level: Level | None) -> tuple[object, ...]:
    from cefrlp.suggesting import suggest

    word = text[hard.start : hard.end]
    earlier = re.findall(rf"(?<!\w){re.escape(word)}(?!\w)", text[: hard.start], re.IGNORECASE)
    try:
        found = suggest(text, word, occurrence=len(earlier) + 1, max_level=level)
    except CefrlpError as error:
        return word, hard.probability, None, str(error)
    simpler = [
        f"{it.word} ({it.level})"
        for it in found.substitutes
        if it.level and it.level < (found.level or Level.C2)
    ]
    return word, hard.probability, found.level, ", ".join(simpler[:3]) or None


@st.cache_resource(show_spinner=False)
def _difficulty() -> Difficulty:
    difficulty: Difficulty = plugins.load("difficulty", "default")()
    return difficulty
