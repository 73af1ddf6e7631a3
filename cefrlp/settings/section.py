"""What every section of the settings shares."""

from typing import ClassVar

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
    # The defaults that a project of format 1 keeps, where a new project's differ.
    format_1_defaults: ClassVar[dict[str, object]] = {}
