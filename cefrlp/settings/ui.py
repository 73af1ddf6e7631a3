"""Settings for what annotators meet: the address, consent, practice, checks and the test."""

from pydantic import Field

from cefrlp.settings.section import Section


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
        default=False,
        description="Whether annotators first do the built-in practice. Your own is always done.",
    )
    checks: int = Field(
        default=0,
        ge=0,
        le=50,
        description="Hidden checks added to each set: candidates that others all agreed on.",
    )
    gold_checks: int = Field(
        default=4,
        ge=0,
        le=50,
        description="Hidden checks added to each set from your gold items, if you have any.",
    )
    pass_mark: float = Field(
        default=0.8,
        gt=0,
        le=1,
        description="The share of the qualification test, if you have one, that must be correct.",
    )
