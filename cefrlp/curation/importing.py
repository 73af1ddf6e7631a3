"""`import`: releases and judgments tables, all in one transaction."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from zipfile import is_zipfile

from cefrlp.annotation.items import Items
from cefrlp.annotation.table import import_table
from cefrlp.files.archives import open_zip
from cefrlp.files.text import check_file, read_lines
from cefrlp.project import Project
from cefrlp.records import AnnotatorKind
from cefrlp.release.importing import import_release
from cefrlp.store.history import log


@dataclass(frozen=True, slots=True, kw_only=True)
class Import:
    targets: int = 0
    sets: int = 0
    judgments: int = 0
    repeated: int = 0  # judgments that were there already
    blank: int = 0  # rows without a label
    finished: int = 0  # assignments
    unfinished: int = 0


def import_files(project: Project, *paths: str | Path, kind: AnnotatorKind | None = None) -> Import:
    """Add releases and judgments tables. A mistake in any of them imports nothing.

    `kind` is that of a table's annotators, where it has no `kind` column.
    """
    counts: Counter[str] = Counter()
    with project.writing() as db:
        items = None
        for path in map(Path, paths):
            if _is_release(path):
                added, items = import_release(db, path), None
            else:
                items = items or Items(db)
                added = import_table(db, items, path, kind and AnnotatorKind(kind))
            if added["judgments"]:
                log(db, "import", file=path.name, judgments=added["judgments"])
            counts += added
    return Import(**counts)


def _is_release(path: Path) -> bool:
    if path.is_dir() or path.suffix.lower() == ".zip":
        return True
    check_file(path)
    if is_zipfile(path):
        with open_zip(path) as archive:
            return not {"[Content_Types].xml", "mimetype"} & set(archive.namelist())
    is_text = path.suffix.lower() in (".tsv", ".txt")
    return is_text and bool(re.match(r"No\tSentences\t", next(read_lines(path), "")))
