"""A class link: each pupil gives a name once, and their browser then brings them back."""

from typing import Any

import streamlit as st
from pydantic import BaseModel, Field, ValidationError

from cefrlp.annotation.links import NameTakenError, join
from cefrlp.annotation.rewording import current_wording
from cefrlp.errors import CefrlpError
from cefrlp.project import Project
from cefrlp.store.database import StoreError

from . import component


class _Newcomer(BaseModel):
    name: str = Field(pattern=r"\S")
    beside: list[str] = Field(default=[], max_length=500)  # the tokens that this browser knows


def show(project: Project) -> None:
    sent, problem = component.latest_message(), ""
    # A message may come twice, and its name would then be taken.
    if sent and sent.kind == "join" and not new_pupil():
        problem = _join(project, sent.answer)
    if pupil := new_pupil():
        st.query_params["token"] = pupil["token"]
        st.rerun()
    with project.reading() as db:
        wording = current_wording(db)
    receipt = sent.receipt(error=wording.text(problem)) if sent and problem else None
    component.mount(project, wording, joining=True, receipt=receipt)


def new_pupil() -> Any:
    """The `name` and `token` of someone who joined in this session, for their browser to keep."""
    return st.session_state.get("pupil")


def _join(project: Project, answer: str) -> str:
    """Returns the key of the text that says what is wrong, if anything is."""
    try:
        newcomer = _Newcomer.model_validate_json(answer)
        invitation = join(project, newcomer.name, newcomer.beside)
    except StoreError:
        raise
    except ValidationError:
        return "name_missing"
    except CefrlpError as error:
        return "name_taken" if isinstance(error, NameTakenError) else "name_unusable"
    st.session_state.pupil = {"name": invitation.name, "token": invitation.token}
    return ""
