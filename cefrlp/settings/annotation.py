"""Settings for the design of the annotation."""

from typing import Self

from pydantic import Field, model_validator

from cefrlp.records import Design
from cefrlp.settings.section import Section


class AnnotationSettings(Section):
    design: Design = Field(
        default=Design.PAPER,
        description='"paper" asks everyone everything. "screened" asks later places only what the '
        "first two did not both reject, and a tenth of the rest.",
    )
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
