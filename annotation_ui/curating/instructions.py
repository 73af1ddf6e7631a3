"""The annotators' instructions, edited beside a preview."""

import streamlit as st

from cefrlp.annotation.form.wording import Wording
from cefrlp.annotation.rewording import current_wording, reword
from cefrlp.project import Project
from cefrlp.store.judgments import count_judgments

from ..plain_text import note
from .widgets import changing, held


def show(project: Project) -> None:
    saved, judged = held("instructions", lambda: _read(project))
    left, right = st.columns(2, gap="large")
    with left:
        # What is typed outlasts a visit to another page, until other instructions are saved.
        key, label = f"instructions {hash(saved)}", "Instructions, in Markdown"
        text = st.text_area(label, saved, height=400, key=key, persist_state="session")
        with st.container(horizontal=True):
            st.button("Preview")  # the text box hands over its text when it is left
            saving = st.button("Save", type="primary")
            undoing = st.button("Undo the last save", disabled="earlier" not in st.session_state)
        st.caption(
            "Save an empty box to bring back the built-in instructions. Sheets and crowd tasks "
            "that are out keep theirs. For the labels' names and other texts, see `cefrlp wording`."
        )
        if judged:
            note("Work has begun, so a change means that not everyone saw the same instructions.")
    with right:
        st.subheader("As annotators will see them" + ("" if text == saved else " (not saved yet)"))
        with st.container(border=True):
            st.html((Wording(instructions=text) if text.strip() else Wording()).html)
    if saving:
        with changing("The instructions are saved."):
            if reword(project, instructions=text).instructions != saved:
                st.session_state.earlier = saved
            del st.session_state[key]
    if undoing and "earlier" in st.session_state:
        with changing("The earlier instructions are back."):
            reword(project, instructions=st.session_state.pop("earlier"))


def _read(project: Project) -> tuple[str, int]:
    with project.reading() as db:
        return current_wording(db).instructions, count_judgments(db)
