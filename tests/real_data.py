"""Where tests find real data, and `make data`, which fetches it into the cache."""

import csv
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from cefrlp.resources.download import download
from cefrlp.resources.fetching import cache_dir, fetch, mirror_dir
from cefrlp.resources.table import RESOURCES

BESIDE = Path(__file__).parents[2] / "shared" / "data"
if BESIDE.is_dir():
    os.environ.setdefault("CEFRLP_MIRROR", str(BESIDE))
MIRROR, CACHE = mirror_dir(), cache_dir()


def find(path):
    """A file or folder, in the mirror or else in the cache."""
    places = (folder / path for folder in (MIRROR, CACHE) if folder)
    return next((place for place in places if place.exists()), None)


@cache
def _bare_cache():
    """A cache with only what package registries give, and the indexes that are built from it."""
    bare = CACHE / "without-data"
    bare.mkdir(parents=True, exist_ok=True)
    for name in ("spacy", "nltk", "indexes"):
        (CACHE / name).mkdir(exist_ok=True)
        with suppress(FileExistsError):
            (bare / name).symlink_to(CACHE / name)
    return bare


def once_for_real_files(read):
    """`read`, which remembers what it made of real data. Any other file is read each time."""
    remembering = cache(read)

    def reader(*arguments):
        paths = [it for it in arguments if isinstance(it, Path)]
        is_real = all({MIRROR, CACHE} & {*path.parents} for path in paths)
        return (remembering if is_real else read)(*arguments)

    return reader


def show(visible):
    """Let cefrlp, in this process and in its children, see the real data or not."""
    os.environ["CEFRLP_CACHE"] = str(CACHE if visible else _bare_cache())
    os.environ["CEFRLP_MIRROR"] = str(MIRROR) if visible and MIRROR else ""


if __name__ == "__main__":
    for name in RESOURCES:
        fetch(name)
    # What only tests read: treebanks, and crowd labels with their truth.
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if not find(row["path"]):
                download(row["url"], cache_dir() / row["path"], sha256=row["sha256"])
