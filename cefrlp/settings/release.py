"""Settings for the release."""

from pydantic import Field

from cefrlp.settings.section import Section


class ReleaseSettings(Section):
    name: str = Field(
        default="CEFR-LP", min_length=1, description="The dataset's name on its card."
    )
    licence: str = Field(
        default="",
        description="Checked against the sources'. Empty: the least strict that they allow.",
    )
    comments: bool = Field(default=False, description="Whether annotators' comments are released.")
