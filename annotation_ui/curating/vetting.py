"""Vetting drafts before they are paid for."""

import streamlit as st

from cefrlp.curation.vetting import Edit, draft_targets, typed_edits, vet
from cefrlp.project import Project
from cefrlp.records import Level, Target

from ..plain_text import note, shown, target_passage
from .widgets import changing, held, page_of, title

_PAGE = 5


def show(project: Project) -> None:
    drafts = held("drafts", lambda: draft_targets(project))
    if not drafts:
        return note("No set is a draft. A target of an open set can be withdrawn in Disputes.")
    found = drafts[page_of(len(drafts), _PAGE, "draft targets", "vet page")]
    st.caption("Save this page before you turn to another.")
    with st.form("vet", border=False):
        edits = [edit for target in found for edit in _ask(project, target)]
        if st.form_submit_button("Save this page", type="primary"):
            with changing("Your edits are saved, and the drafts are packed again."):
                vet(project, edits)


def _ask(project: Project, target: Target) -> list[Edit]:
    levels = {candidate.word: candidate.level for candidate in target.candidates}
    # A changed target gets fresh widgets.
    key = f"{target.id} {hash((target.level, target.candidates))}"
    with st.container(border=True):
        st.text(title(target))
        target_passage(target)
        kept = st.multiselect(
            "Candidates",
            list(levels),
            list(levels),
            format_func=lambda word: f"{word} {shown(levels[word])}",
            key=f"kept {key}",
        )
        wide, middle, last = st.columns([3, 1, 1], vertical_alignment="bottom")
        label = "Add candidates, or correct their levels"
        typed = wide.text_input(label, placeholder="vast, ample C1", key=f"typed {key}")
        index = list(Level).index(target.level) if target.level else None
        level = middle.selectbox("Target's level", list(Level), index, key=f"level {key}")
        if last.checkbox("Remove target", key=f"removed {key}"):
            return [Edit(action="remove", target=int(target.id))]
    id = int(target.id)
    edits = [Edit(action="level", target=id, level=Level(level))] if level else []
    edits += [Edit(action="remove", target=id, candidate=w) for w in levels if w not in kept]
    return [*edits, *typed_edits(id, typed)]
