"""The targets that annotators disagree on or flagged, and the curator's rulings."""

from datetime import UTC, datetime

import streamlit as st

from cefrlp.curation.disputes import Dispute, disputes
from cefrlp.curation.rulings import override, withdraw
from cefrlp.project import Project
from cefrlp.records import Label
from cefrlp.store.history import read_events

from ..plain_text import note, table, target_passage
from .widgets import changing, held, title

_PAGE = 5
_LOGGED = 100
_SIGNS = {Label.SURE: "✓ sure", Label.MAYBE: "? maybe", Label.NOT_POSSIBLE: "✕ not possible"}


def show(project: Project) -> None:
    label = "Page (flagged first, then by disagreement)"
    page = st.number_input(label, min_value=1, width=320)
    found = held(page, lambda: disputes(project, limit=_PAGE, offset=(page - 1) * _PAGE))
    if not found:
        note("There are no more judged targets." if page > 1 else "No target is judged yet.")
    for dispute in found:
        with st.container(border=True):
            _labels(dispute)
            _rulings(project, dispute)
    _history(project)


def _labels(dispute: Dispute) -> None:
    target, names = dispute.target, list(dispute.candidates[0].labels)
    st.text(f"{title(target)}  ·  set {target.set}  ·  disagreement {dispute.disagreement:.2f}")
    if dispute.flagged_by:
        note(f"Flagged as broken by {', '.join(dispute.flagged_by)}", bad=True)
    target_passage(target)
    rows = (
        (
            candidate.word,
            *(_SIGNS[candidate.labels[name]] for name in names),
            candidate.override,
            "; ".join(f"{name}: {text}" for name, text in candidate.comments.items()),
        )
        for candidate in dispute.candidates
    )
    table(("Candidate", *names, "Override", "Comments"), rows)


def _rulings(project: Project, dispute: Dispute) -> None:
    id = dispute.target.id
    weights = [None, *range(Label.SURE * project.settings.annotation.keep + 1)]
    with st.form(f"ruling {id}", border=False, enter_to_submit=False):
        columns = st.columns([2, 2, 3, 1.3, 1.8], vertical_alignment="bottom")
        word = columns[0].selectbox("Candidate", [one.word for one in dispute.candidates])
        weight = columns[1].selectbox(
            "Your weight", weights, format_func=lambda it: "no override" if it is None else str(it)
        )
        reason = columns[2].text_input("Reason, for the log")
        overriding = columns[3].form_submit_button("Override", width="stretch")
        withdrawing = columns[4].form_submit_button("Withdraw target", width="stretch")
    if overriding:
        with changing(f"Your ruling on {word} is logged. Labels and kappa are unchanged."):
            override(project, id, word, weight, reason=reason)
    if withdrawing:
        with changing(f"Target {id} is withdrawn. You can put it back at the foot of this page."):
            withdraw(project, id, reason=reason)


def _history(project: Project) -> None:
    with project.reading() as db:
        events = read_events(db)
    last = {e.details["target"]: e.action for e in events if e.action in ("withdraw", "put back")}
    if withdrawn := [id for id, action in last.items() if action == "withdraw"]:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            id = st.selectbox("Withdrawn targets", withdrawn, width=200)
            undoing = st.button("Put back")
        if undoing:
            with changing(f"Target {id} is back."):
                withdraw(project, id, undo=True)
    rows = (
        (
            f"{datetime.fromtimestamp(event.time, UTC):%Y-%m-%d %H:%M}",
            event.action,
            ", ".join(f"{name}: {value}" for name, value in event.details.items() if value != ""),
        )
        for event in reversed(events[-_LOGGED:])
    )
    with st.expander("Log of the latest changes"):
        table(("Time (UTC)", "Action", "Details"), rows)
