"""The table of outside resources, `resources.tsv`."""

import csv
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True, kw_only=True)
class Resource:
    name: str
    path: str  # under the cache or a mirror
    sha256: str  # of what `url` serves
    url: str
    licence: str
    credit: str


with Path(__file__).with_name("resources.tsv").open(encoding="utf-8") as _file:
    RESOURCES = {row["name"]: Resource(**row) for row in csv.DictReader(_file, delimiter="\t")}
