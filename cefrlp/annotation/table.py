"""Reading a judgments table: `target, candidate, annotator, label`."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

from sqlalchemy import Connection, exists, select

from cefrlp.annotation.batch import Batch
from cefrlp.annotation.items import Items
from cefrlp.errors import CefrlpError, InputError
from cefrlp.files.tables import Row, read_table
from cefrlp.records import AnnotatorKind, Label
from cefrlp.store.annotators import add_annotator, find_annotator, read_annotators
from cefrlp.store.schema.annotation import annotators, assignments, judgments

COLUMNS = ("target", "candidate", "annotator", "label")
_LABELS = {
    text: label for label in Label for text in (label.text.replace(" ", ""), str(int(label)))
}


@cache
def parse_label(text: str) -> Label | None:
    return _LABELS.get(re.sub(r"(?<=\d)[.,]0+$|(?<=[a-z])[\s_-]+", "", text.lower()))


def import_table(
    db: Connection, items: Items, path: Path, kind: AnnotatorKind | None
) -> Counter[str]:
    batch, blank, labelled = Batch(path, "sheet"), 0, 0
    known: dict[tuple[str, str], int] = {}
    seen: set[int] = set()
    for row in read_table(path, COLUMNS):
        if not row["label"]:
            blank += 1
            continue
        if (label := parse_label(row["label"])) is None:
            allowed = "sure, maybe or not possible, or 2, 1 or 0"
            raise row.error(f"the label is {row['label']!r}; it must be {allowed}.")
        target, word = items.find(row)
        if (set_id := items.sets[target]) is None:
            raise row.error(f"target {target} was removed in vetting; remove its rows.")
        if (key := (row["annotator"], row["kind"])) not in known:
            known[key] = _annotator(db, row, kind, seen)
        batch.add(set_id, known[key], items.ids[target][word], label, row.line, row["comment"])
        labelled += 1
    if not labelled:
        raise InputError(path, "no row has a label; check that this is the filled sheet.")
    return batch.store(db) + Counter(blank=blank)


def _annotator(db: Connection, row: Row, kind: AnnotatorKind | None, seen: set[int]) -> int:
    if row["kind"]:
        if row["kind"].lower() not in list(AnnotatorKind):
            raise row.error(f"kind is {row['kind']!r}; it must be {', '.join(AnnotatorKind)}.")
        kind = AnnotatorKind(row["kind"].lower())
    try:
        name = _name(db, row)
        annotator = add_annotator(db, name, kind or AnnotatorKind.PERSON)
    except CefrlpError as error:
        raise row.error(f"the annotator {error}") from None
    if kind and kind != annotator.kind:
        own = select(assignments.c.id).where(assignments.c.annotator_id == annotator.id)
        if annotator.id in seen or db.scalar(
            select(exists().where(judgments.c.assignment_id.in_(own)))
        ):
            raise row.error(
                f"{name} is of the kind {annotator.kind}, not {kind}; use another name."
            )
        db.execute(annotators.update().filter_by(id=annotator.id).values(kind=kind.value))
    seen.add(annotator.id)
    return annotator.id


def _name(db: Connection, row: Row) -> str:
    """The annotator's name. A spreadsheet turns `007` into `7`, which is not a second person."""
    name = row.id("annotator")
    if find_annotator(db, row["annotator"]):
        return row["annotator"]
    if name.isdecimal() and not name.startswith("0") and not find_annotator(db, name):
        padded = (a.name for a in read_annotators(db) if a.name.lstrip("0") == name)
        return next(padded, name)
    return name
