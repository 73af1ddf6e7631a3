"""An annotator's pages: consent, instructions, practice, their sets, and the end."""

import logging
import re
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from cefrlp.annotation.form import instructions
from cefrlp.annotation.form.answers import FormState, parse_state
from cefrlp.annotation.intake import ConflictError
from cefrlp.annotation.onboarding import Step, consent_text, record_step, steps_left
from cefrlp.annotation.practice import PRACTICE, practice_payload
from cefrlp.annotation.work import Reason, Work, holds_places, next_work, save_state, submit_work
from cefrlp.errors import CefrlpError
from cefrlp.project import Project
from cefrlp.protocols import Admission, Completion, Panel
from cefrlp.store.database import StoreError

from . import component
from .plain_text import message

_NOT_SAVED = "The server could not save your work."
_ENDINGS = {
    Reason.FINISHED: ("There is no more work", "Every set that you could do has its annotators."),
    Reason.TAKEN: (
        "No place is free just now",
        "Other people hold the last places. One may come free, so do try this link again later.",
    ),
    Reason.CAPPED: ("You have done your share", "That is as many sets as one person may do."),
    Reason.EXCLUDED: ("There is no more work for you", "Whoever invited you can tell you more."),
}


@dataclass(kw_only=True)
class Visitor:
    """An annotator in one browser session. All that matters is also in the database."""

    annotator_id: int
    name: str = ""
    panel: Panel | None = None
    admission: Admission | None = None
    consent: str = ""
    steps: list[Step] | None = None
    work: Work | None = None
    completion: Completion | None = None
    receipt: dict[str, Any] = field(default_factory=dict)
    news: str = ""


def show(project: Project, arrived: Visitor) -> None:
    visitor: Visitor = st.session_state.setdefault(f"visitor {arrived.annotator_id}", arrived)
    if visitor.steps is None:
        visitor.consent = consent_text(project)
        idle = visitor.panel and not holds_places(project, visitor.annotator_id)
        visitor.steps = [] if idle else steps_left(project, visitor.annotator_id, visitor.consent)
    if sent := component.latest_message():
        _receive(project, visitor, sent)
    step = visitor.steps[0] if visitor.steps else None
    if step is Step.CONSENT:
        # Between two sums of money, Streamlit would see a formula.
        st.markdown(re.sub(r"(?<!\\)\$", r"\\$", visitor.consent))
        st.button("I agree", type="primary", on_click=_finish, args=(project, visitor, step))
        st.caption("If you do not agree, close this page. You will be given no work.")
    elif step is Step.INSTRUCTIONS:
        _instructions(project, visitor)
    elif step is Step.PRACTICE:
        _form(project, visitor, practice_payload(), None)
        st.text("This is practice. Your answers here are not recorded.")
    else:
        _sets(project, visitor)


def unavailable() -> None:
    """While the database is out of reach, an open form stays, and keeps trying to save."""
    sent = component.latest_message()
    component.mount(unavailable=True, receipt=sent and _receipt(sent, error=_NOT_SAVED, retry=True))
    if not sent:
        message("The study cannot be reached just now", "Please reload this page in a minute.")


def _instructions(project: Project, visitor: Visitor) -> None:
    st.html(
        f"<h2>Which words could stand in for another?</h2>{instructions.html()}"
        "<p><b>You need no mouse.</b> Press 1 for sure, 2 for maybe and 3 for not possible. Press "
        "H to see this again, with the other keys. Your work is saved as you go, and this link "
        "always brings you back to it.</p>"
    )
    arguments = (project, visitor, Step.INSTRUCTIONS)
    st.button("Start", type="primary", shortcut="Enter", on_click=_finish, args=arguments)


def _finish(project: Project, visitor: Visitor, step: Step) -> None:
    record_step(project, visitor.annotator_id, step, visitor.consent)
    visitor.steps = [other for other in visitor.steps or () if other is not step]


def _sets(project: Project, visitor: Visitor) -> None:
    if visitor.work is None:
        visitor.work = next_work(project, visitor.annotator_id, panel=visitor.panel is not None)
    work = visitor.work
    _form(project, visitor, work.payload, work.state)
    if work.reason is None:
        parts = (visitor.name, f"Sets done: {work.done}", f"More after this one: {work.left:,}")
        st.text("  ·  ".join(filter(None, (*parts, visitor.news))))
    elif visitor.panel and visitor.admission:
        if visitor.completion is None:
            visitor.completion = visitor.panel.completion(project, visitor.admission)
        message("Thank you", visitor.completion.message)
        if visitor.completion.code:
            st.code(visitor.completion.code, language=None)
        if visitor.completion.url:
            st.link_button("Complete your submission", visitor.completion.url, type="primary")
    else:
        thanks = f"Thank you. Your work is saved. Sets done: {work.done}." if work.done else ""
        message(*_ENDINGS[work.reason], *filter(None, (thanks, visitor.news)))


def _form(
    project: Project, visitor: Visitor, payload: dict[str, Any] | None, draft: FormState | None
) -> None:
    component.mount(
        seed=f"{project.id}/{visitor.annotator_id}",
        payload=payload,
        draft=draft and draft.model_dump(),
        receipt=visitor.receipt,
    )


def _receive(project: Project, visitor: Visitor, sent: component.Message) -> None:
    """Store a message, once. Its receipt goes out only after the transaction has committed."""
    if _receipt(sent).items() <= visitor.receipt.items():
        return
    try:
        draft = parse_state(sent.answer)
        if draft.set == PRACTICE:
            if sent.kind == "submit":
                _finish(project, visitor, Step.PRACTICE)
        elif sent.kind == "submit":
            _keep_answer(project, visitor, draft)
        else:
            _keep_draft(project, visitor, draft)
        visitor.receipt = _receipt(sent, revision=draft.revision)
    except StoreError as error:
        logging.getLogger(__name__).error("%s", error)
        visitor.receipt = _receipt(sent, error=_NOT_SAVED, retry=True)
    except CefrlpError as error:
        visitor.work = None
        visitor.receipt = _receipt(sent, error=str(error))


def _keep_answer(project: Project, visitor: Visitor, draft: FormState) -> None:
    try:
        submit_work(project, visitor.annotator_id, draft)
        visitor.news = ""
    except ConflictError:
        visitor.news = "You had already submitted that set. Your first answers stand."
    visitor.work = None


def _keep_draft(project: Project, visitor: Visitor, draft: FormState) -> None:
    stored = save_state(project, visitor.annotator_id, draft)
    if stored is None:
        visitor.work = None
        visitor.news = "The set that was open here has been submitted, or has gone to someone else."
    elif visitor.work:
        visitor.work = replace(visitor.work, state=stored)


def _receipt(sent: component.Message, **outcome: object) -> dict[str, Any]:
    return {"session": sent.session, "number": sent.number, **outcome}
