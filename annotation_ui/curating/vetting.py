"""Vetting drafts before they are paid for."""

from collections.abc import Iterator
from dataclasses import dataclass

import streamlit as st
from sqlalchemy import select

from cefrlp.curation.vetting import Edit, vet
from cefrlp.lexicon.levels import load_levels
from cefrlp.project import Project
from cefrlp.records import Level, Target
from cefrlp.store.schema.content import sets, targets
from cefrlp.store.targets import read_targets

from ..literal import note, shown, target_passage
from .widgets import changing, held, page_of, title

_PAGE = 5


@dataclass(frozen=True, kw_only=True)
class _Entries:
    target: Target
    kept: list[str]
    typed: str
    level: Level | None
    removed: bool


def show(project: Project) -> None:
    ids = held("drafts", lambda: _draft_ids(project))
    if not ids:
        return note("No set is a draft. A target of an open set can be withdrawn in Disputes.")
    page = ids[page_of(len(ids), _PAGE, "draft targets", "vet page")]
    found = held(page, lambda: _read(project, page))
    st.caption("Save this page before you turn to another.")
    with st.form("vet", border=False):
        entries = [_ask(target) for target in found]
        if st.form_submit_button("Save this page", type="primary"):
            with changing("Your edits are saved, and the drafts are packed again."):
                vet(project, [edit for one in entries for edit in _edits(project, one)])


def _draft_ids(project: Project) -> tuple[int, ...]:
    # Pages go by target and not by set, since each save packs the drafts again.
    query = select(targets.c.id).join(sets).where(~sets.c.opened).order_by(targets.c.id)
    with project.reading() as db:
        return tuple(db.scalars(query))


def _read(project: Project, ids: tuple[int, ...]) -> list[Target]:
    with project.reading() as db:
        return read_targets(db, ids=ids)


def _ask(target: Target) -> _Entries:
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
        return _Entries(
            target=target,
            kept=kept,
            typed=wide.text_input(
                "Add candidates, or correct their levels",
                placeholder="vast, ample C1",
                key=f"typed {key}",
            ),
            level=middle.selectbox(
                "Target's level",
                list(Level),
                list(Level).index(target.level) if target.level else None,
                key=f"level {key}",
            ),
            removed=last.checkbox("Remove target", key=f"removed {key}"),
        )


def _edits(project: Project, entries: _Entries) -> Iterator[Edit]:
    target, id = entries.target, int(entries.target.id)
    if entries.removed:
        yield Edit(action="remove", target=id)
        return
    if entries.level and entries.level != target.level:
        yield Edit(action="level", target=id, level=Level(entries.level))
    for candidate in target.candidates:
        if candidate.word not in entries.kept:
            yield Edit(action="remove", target=id, candidate=candidate.word)
    for words in filter(None, map(str.split, entries.typed.split(","))):
        level = Level.__members__.get(words[-1].upper())
        word = " ".join(words[:-1] if level else words)
        level = level or next((c.level for c in target.candidates if c.word == word), None)
        if level is None:
            known = load_levels(project.settings.candidates.levels, project.folder)
            level = known.level(word, target.pos)
        yield Edit(action="add", target=id, candidate=word, level=level)
