"""Where tests find real data, and `make data`, which fetches it into the cache."""

import csv
import os
from pathlib import Path

from cefrlp.resources.download import download
from cefrlp.resources.fetching import cache_dir, fetch, mirror_dir
from cefrlp.resources.table import RESOURCES

BESIDE = Path(__file__).parents[2] / "shared" / "data"


def use_a_mirror_beside_the_clone():
    if BESIDE.is_dir():
        os.environ.setdefault("CEFRLP_MIRROR", str(BESIDE))


def find(path):
    """A file or folder, in the mirror or else in the cache."""
    places = (folder / path for folder in (mirror_dir(), cache_dir()) if folder)
    return next((place for place in places if place.exists()), None)


if __name__ == "__main__":
    use_a_mirror_beside_the_clone()
    for name in RESOURCES:
        fetch(name)
    # What only tests read: treebanks, and crowd labels with their truth.
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if not find(row["path"]):
                download(row["url"], cache_dir() / row["path"], sha256=row["sha256"])
