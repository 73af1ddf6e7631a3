"""The core's judgment form as a two-way Streamlit component."""

from functools import cache
from importlib.resources import files
from typing import Any, Literal

import streamlit as st
from pydantic import BaseModel, Field, ValidationError
from streamlit.components.v2.types import ComponentRenderer

from cefrlp.annotation.form import assets

_KEY = "form"


class Message(BaseModel):
    """What adapter.js sends. A receipt names it by `session` and `number`."""

    session: str = Field(max_length=50)
    number: int
    kind: Literal["draft", "submit"]
    answer: str


def latest_message() -> Message | None:
    try:
        return Message.model_validate(st.session_state.get(_KEY, {}).get("message"))
    except ValidationError:
        return None


def mount(**data: Any) -> None:
    _component()(key=_KEY, data=data, on_message_change=lambda: None)


@cache
def _component() -> ComponentRenderer:
    adapter = files(__package__).joinpath("adapter.js").read_text(encoding="ascii")
    return st.components.v2.component(
        "judgment_form",
        html=f"<template>{assets.markup()}</template><div data-root></div>",
        css=assets.style(),
        js=assets.script() + adapter,
    )
