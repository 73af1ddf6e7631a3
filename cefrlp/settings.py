"""`cefrlp.toml`: every setting, its default and its check. The defaults are the paper's."""

import json
import textwrap
import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from cefrlp.errors import InputError, check_format
from cefrlp.files.text import read_text
from cefrlp.records import Level, Pos

FORMAT = 1


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class SentenceSettings(Section):
    context: int = Field(
        default=2, ge=0, le=10, description="Sentences shown either side of a target's."
    )
    shortest: int = Field(default=5, ge=1, description="The fewest words in a target's sentence.")
    longest: int = Field(default=60, ge=1, description="The most words in a target's sentence.")

    @model_validator(mode="after")
    def _some_length(self) -> Self:
        if self.shortest > self.longest:
            raise ValueError(f"shortest ({self.shortest}) is more than longest ({self.longest})")
        return self


class CandidateSettings(Section):
    most: int = Field(default=30, ge=1, description="The most candidates that a target may have.")
    fewest: int = Field(default=3, ge=1, description="A word with fewer candidates is no target.")
    rule: Literal["best", "paper"] = Field(
        default="best",
        description='"best" keeps the best candidates above the floor. "paper" keeps all that the '
        "thesaurus lists, and skips a target that has too many.",
    )
    floor: float = Field(
        default=0.01,
        ge=0,
        le=1,
        description="The lowest score, an estimated chance of being accepted, that is paid for.",
    )
    promise: float = Field(
        default=0.15,
        ge=0,
        le=1,
        description="A word whose best candidate scores less is no target.",
    )
    thesaurus: str = Field(
        default="",
        description="Your own table with the columns word, pos and candidate, in place of WordNet "
        "and Moby. The path starts from this folder.",
    )
    levels: str = Field(
        default="cefrpy",
        min_length=1,
        description='"cefrpy" (CEFR-J plus estimates), "cefr-j" (the CEFR-J and Octanove lists), '
        "or the path of your own table with the columns word, pos and level.",
    )

    @model_validator(mode="after")
    def _some_number(self) -> Self:
        if self.fewest > self.most:
            raise ValueError(f"fewest ({self.fewest}) is more than most ({self.most})")
        return self


_Share = Annotated[float, Field(ge=0)]


class SelectionSettings(Section):
    sentences_per_lemma: int = Field(
        default=10, ge=1, description="The most targets with one lemma."
    )
    levels: dict[Level, _Share] = Field(
        default=dict(zip(Level, (2.0, 2.0, 2.0, 2.0, 1.0, 1.0), strict=True)),
        description="Quotas: each level's share of the targets. A level left out gets none.",
    )
    pos: dict[Pos, _Share] = Field(
        default=dict(zip(Pos, (3.0, 3.0, 2.5, 1.5), strict=True)),
        description="The same for nouns (n), verbs (v), adjectives (j) and adverbs (r).",
    )

    @model_validator(mode="after")
    def _some_share(self) -> Self:
        if not any(self.levels.values()) or not any(self.pos.values()):
            raise ValueError("levels and pos each need a share above 0")
        return self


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
    consent: str = Field(
        default="",
        description="A Markdown file in this folder, which annotators must agree to. Empty: none.",
    )
    practice: bool = Field(
        default=False, description="Whether annotators first do a short practice with feedback."
    )
    checks: int = Field(
        default=0,
        ge=0,
        le=50,
        description="Hidden checks added to each set: candidates that others all agreed on.",
    )


class MTurkSettings(Section):
    endpoint: str = Field(
        default="sandbox",
        pattern=r"^(sandbox|live|https?://[^\s/?#@]+(/[^\s?#]*)?)$",
        description='"sandbox", "live" or an address. Keys come from the usual AWS chain.',
    )
    masters_places: int = Field(
        default=0,
        ge=0,
        description="Places in each set that are for Masters; the rest go by approval rate.",
    )
    degree_qualification: str = Field(
        default="",
        pattern=r"^[A-Z0-9]{0,64}$",
        description="The id of the degree qualification. Empty: MTurk's US Bachelor's Degree.",
    )
    degree_fee: float = Field(default=0.5, ge=0, description="Its fee for each assignment.")
    lifetime_days: float = Field(
        default=7.0, ge=0.001, le=365, description="How long a HIT is on offer."
    )
    approval_days: float = Field(
        default=7.0, ge=0, le=30, description="MTurk approves undecided work after this long."
    )


class TurkleSettings(Section):
    url: str = Field(
        default="",
        pattern=r"^(https?://[^\s/?#@]+(/[^\s?#]*)?)?$",
        description="The server's address. An administrator's API token goes in TURKLE_TOKEN.",
    )


class ProlificSettings(Section):
    url: str = Field(
        default="https://api.prolific.com",
        pattern=r"^https?://[^\s/?#@]+(/[^\s?#]*)?$",
        description="The API's address. The token goes in PROLIFIC_TOKEN.",
    )
    project: str = Field(default="", description="The id of a Prolific project to hold studies.")
    country: str = Field(
        default="United States", description="Where participants live. Empty: anywhere."
    )
    fee_percent: float = Field(
        default=33.3,
        ge=0,
        description="On top of rewards: 33.3 academic, 42.8 otherwise. Add any VAT on it.",
    )


class HitSettings(Section):
    """Crowd platforms. Secrets come from the environment, never from here."""

    platform: Literal["mturk", "turkle", "prolific", "panel", "batch"] = Field(
        default="mturk", description="Where to publish when --platform is not given."
    )
    budget: float = Field(
        default=0.0,
        ge=0,
        le=1e9,
        description="The most that this project may spend, with fees and bonuses.",
    )
    currency: Literal["USD", "GBP", "EUR"] = Field(
        default="USD", description="Of all amounts. It must be your platform account's."
    )
    hourly_rate: float = Field(default=12.0, gt=0, le=1e4, description="Rewards follow from it.")
    title: str = Field(
        default="Judge whether one word can replace another",
        pattern=r"^[ -~]{1,128}$",
        description="What workers see in the list: up to 128 ASCII characters.",
    )
    description: str = Field(
        default="Read short passages, and say for each candidate word whether it could replace "
        "a marked word. You need fluent English.",
        min_length=1,
        max_length=2000,
        description="Shown under the title.",
    )
    degree: bool = Field(default=True, description="Whether workers need a university degree.")
    approval_above: int = Field(
        default=98, ge=0, le=99, description="Workers' approval rate must be above this percentage."
    )
    approved_at_least: int = Field(
        default=100, ge=0, description="Approved tasks that a worker must have behind them."
    )
    minutes_allowed: int = Field(
        default=60, ge=1, le=525_600, description="The time limit for each set that is taken."
    )
    sets_per_submission: int = Field(
        default=2, ge=1, description="Sets that a participant from Prolific or a panel does."
    )
    mturk: MTurkSettings = MTurkSettings()
    turkle: TurkleSettings = TurkleSettings()
    prolific: ProlificSettings = ProlificSettings()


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
