"""What the form sends back. It comes from a browser, so all of it is checked."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from cefrlp.annotation.form.payload import candidate_words, target_key
from cefrlp.errors import CefrlpError
from cefrlp.records import Label, Target
from cefrlp.settings import describe

_ANSWER_CHARACTERS = 2**21
_COMMENT_CHARACTERS = 1000
BLANK = "-"
# Neither database can store a lone surrogate, nor PostgreSQL a NUL.
_UNSTORABLE = re.compile("[\x00-\x1f\ud800-\udfff]")

_Key = Annotated[str, Field(max_length=20, pattern=r"^[0-9a-f]+(\.[0-9]+)?$")]


class AnswerError(CefrlpError):
    """An answer is malformed, incomplete, or for another set."""


class Draft(BaseModel):
    """The form's state. `labels` has a digit or "-" for each of a target's candidates."""

    format: Literal[1]
    set: str = Field(max_length=200)
    revision: int = Field(default=0, ge=0, lt=2**31)
    seconds: float = Field(default=0, ge=0, lt=1e8, allow_inf_nan=False)
    labels: dict[_Key, Annotated[str, Field(max_length=10_000, pattern=r"^[012-]*$")]]
    comments: dict[_Key, str] = {}
    flags: list[_Key] = []


@dataclass(frozen=True, slots=True, kw_only=True)
class Choice:
    target: str
    candidate: str
    label: Label
    comment: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    """A finished form. `seconds` is the time worked; a pause counts as a minute at most."""

    choices: tuple[Choice, ...]
    flagged: tuple[str, ...]  # ids of targets whose sentence is broken
    seconds: float


def parse_draft(raw: object) -> Draft:
    """The form's state from JSON text, or from the object that it decodes to."""
    if isinstance(raw, str):
        if len(raw) > _ANSWER_CHARACTERS:
            raise AnswerError(f"The answer is over {_ANSWER_CHARACTERS:,} characters long.")
        try:
            raw = json.loads(raw)
        except (ValueError, RecursionError) as error:
            raise AnswerError(f"The answer is not JSON: {error}.") from None
    if not isinstance(raw, Mapping):
        raise AnswerError("The answer is not a JSON object.")
    try:
        draft = Draft.model_validate(raw)
    except ValidationError as error:
        raise AnswerError(f"The answer is malformed: {describe(error)}") from None
    draft.comments = {
        key: _UNSTORABLE.sub(" ", comment[:_COMMENT_CHARACTERS])
        for key, comment in draft.comments.items()
    }
    return draft


def parse_answer(raw: object, set_id: str, targets: Sequence[Target]) -> Answer:
    """A label for every candidate of `targets`, or `AnswerError`.

    Labels for other targets, such as one withdrawn since the form was shown, are passed over.
    """
    draft = parse_draft(raw)
    if draft.set != set_id:
        raise AnswerError(f"The answer is for set {draft.set!r}, not {set_id!r}.")
    choices, flagged, missing = [], [], 0
    for target in targets:
        key, words = target_key(target), candidate_words(target)
        digits = draft.labels.get(key, BLANK * len(words))
        if len(digits) != len(words):
            raise AnswerError(
                f"The answer has {len(digits)} labels for a target with {len(words)} candidates."
            )
        missing += digits.count(BLANK)
        choices += [
            Choice(
                target=target.id,
                candidate=word,
                label=Label(int(digit)),
                comment=draft.comments.get(f"{key}.{index}", "").strip(),
            )
            for index, (word, digit) in enumerate(zip(words, digits, strict=True))
            if digit != BLANK
        ]
        if key in draft.flags:
            flagged.append(target.id)
    if missing:
        total = missing + len(choices)
        raise AnswerError(f"The answer is incomplete: {missing} of {total} labels are missing.")
    return Answer(choices=tuple(choices), flagged=tuple(flagged), seconds=draft.seconds)
