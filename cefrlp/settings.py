"""`cefrlp.toml`: every setting, its default and its check. The defaults are the paper's."""

import json
import textwrap
import tomllib
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from cefrlp.errors import InputError, check_format
from cefrlp.files.text import read_text

FORMAT = 1


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class SentenceSettings(Section):
    context: int = Field(
        default=2, ge=0, le=10, description="Sentences shown either side of a target's."
    )


class CandidateSettings(Section):
    most: int = Field(default=30, ge=1, description="The most candidates that a target may have.")
    rule: Literal["best", "paper"] = Field(
        default="best",
        description='Beyond that, "best" keeps the best and "paper" skips the target.',
    )


class SelectionSettings(Section):
    sentences_per_lemma: int = Field(
        default=10, ge=1, description="The most targets with one lemma."
    )


class AnnotationSettings(Section):
    annotators: int = Field(default=5, ge=2, le=50, description="Places in each annotation set.")
    keep: int = Field(default=4, ge=2, description="Annotators left in a set after the drop.")
    set_size: int = Field(
        default=105, ge=1, description="The most candidates in an annotation set."
    )
    seconds_per_judgment: float = Field(
        default=4.0, gt=0, description="For estimates of time and cost."
    )
    lease_minutes: float = Field(
        default=60.0, gt=0, description="An idle place in the UI is issued again after this long."
    )
    sets_per_annotator: int = Field(
        default=0, ge=0, description="The most sets a person does; 0: no cap."
    )

    @model_validator(mode="after")
    def _keep_some(self) -> Self:
        if self.keep > self.annotators:
            raise ValueError(f"keep ({self.keep}) is more than annotators ({self.annotators})")
        return self


class UiSettings(Section):
    public_url: str = Field(
        default="http://127.0.0.1:8501",
        pattern=r"^https?://[^\s/?#]+(/[^\s?#]*)?$",
        description="Where annotators reach the UI. Links are made from it.",
    )


class HitSettings(Section):
    """Crowd platforms. Secrets come from the environment, never from here."""


class ReleaseSettings(Section):
    name: str = Field(
        default="CEFR-LP", min_length=1, description="The dataset's name on its card."
    )
    licence: str = Field(
        default="",
        description="Checked against the sources'. Empty: the least strict that they allow.",
    )
    comments: bool = Field(default=False, description="Whether annotators' comments are released.")


class Settings(Section):
    format: int = FORMAT
    database: str = Field(
        default="",
        description="A PostgreSQL URL, such as postgresql://user@host/name (the password goes in "
        "PGPASSWORD). Empty: SQLite, in this folder.",
    )
    sentences: SentenceSettings = SentenceSettings()
    candidates: CandidateSettings = CandidateSettings()
    selection: SelectionSettings = SelectionSettings()
    annotation: AnnotationSettings = AnnotationSettings()
    ui: UiSettings = UiSettings()
    hits: HitSettings = HitSettings()
    release: ReleaseSettings = ReleaseSettings()

    @model_validator(mode="after")
    def _a_target_fits_a_set(self) -> Self:
        if self.candidates.most > self.annotation.set_size:
            raise ValueError("candidates.most is more than annotation.set_size")
        return self


def read_settings(path: Path) -> Settings:
    try:
        values = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(path, f"this is not valid TOML: {error}.") from None
    check_format(path, "project", values.get("format", FORMAT), FORMAT)
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise InputError(path, describe(error)) from None


def describe(error: ValidationError) -> str:
    """Pydantic's findings as one plain message."""
    problems = []
    for problem in error.errors()[:5]:
        name = ".".join(map(str, problem["loc"]))
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            problems.append(f"{name} is not known; check its spelling and its section")
        elif isinstance(problem["input"], dict) or not name:
            problems.append(f"{name}: {message}" if name else message)
        else:
            problems.append(f"{name} = {problem['input']!r:.80}: {message}")
    return "; ".join(problems) + "."


def settings_text(settings: Settings) -> str:
    """The settings as TOML, each under its description. Defaults are commented out."""
    head = "# Settings of a cefrlp project. Remove the # before a setting to change it.\n"
    return f"{head}format = {FORMAT}\n" + "\n".join(_section_lines(settings, "")) + "\n"


def _section_lines(section: Section, prefix: str) -> list[str]:
    lines, sections = [], []
    values = section.model_dump(mode="json")
    for name, field in type(section).model_fields.items():
        value = getattr(section, name)
        if isinstance(value, Section):
            sections += ["", f"[{prefix}{name}]", *_section_lines(value, f"{prefix}{name}.")]
        elif field.description:
            mark = "# " if value == field.get_default(call_default_factory=True) else ""
            lines += ["", *(f"## {line}" for line in textwrap.wrap(field.description, 96))]
            lines.append(f"{mark}{name} = {_toml(values[name])}")
    return lines + sections


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(k)} = {_toml(v)}" for k, v in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)
