"""Vetting in a spreadsheet: the drafts out, and the curator's edits back in."""

from collections.abc import Iterator
from pathlib import Path

from cefrlp.annotation.items import Items, item_id
from cefrlp.annotation.sheets import marked
from cefrlp.curation.vetting import Edit, EditError, Vetting, draft_targets, vet
from cefrlp.errors import CefrlpError, InputError
from cefrlp.files.table_writer import write_table
from cefrlp.files.tables import Row, read_table
from cefrlp.project import Project
from cefrlp.records import Level, Target
from cefrlp.store.targets import target_key

_COLUMNS = ("item", "target", "sentence", "pos", "target_level", "candidate", "level", "action")
_NOTES = (
    "To remove a candidate, type remove under action. To remove its whole target, type remove "
    "target. Deleting a row changes nothing.",
    "To add a candidate, add a row with target, candidate and level, and type add under action.",
    "To correct a level, change level or target_level. Then run: cefrlp vet THIS_FILE",
)


def write_vetting_table(project: Project, path: str | Path) -> int:
    """Write a row for each candidate of the drafts, and count the rows."""
    path = Path(path)
    if path.exists():
        raise InputError(path, "this is there already, and may hold your edits; give another name.")
    if not (rows := [row for target in draft_targets(project) for row in _rows(target)]):
        raise CefrlpError("There is no draft set to vet. See cefrlp status.")
    write_table(path, _COLUMNS, rows, notes=_NOTES)
    return len(rows)


def _rows(t: Target) -> Iterator[dict[str, object]]:
    for position, c in enumerate(t.candidates):
        own = (int(t.id), marked(t), t.pos, None if position else t.level)
        cells = (item_id(target_key(t), c.word), *own, c.word, c.level, "")
        yield dict(zip(_COLUMNS, cells, strict=True))


def apply_vetting_table(project: Project, path: str | Path) -> Vetting:
    """Make the table's edits. A mistake names its line and changes nothing."""
    with project.reading() as db:
        items = Items(db)
    rows: dict[Edit, Row] = {}
    levels: dict[int, Level] = {}
    for row in read_table(Path(path), ("target", "candidate", "action")):
        target, edits = _edits(row, items)
        if level := _level(row, "target_level"):
            if levels.setdefault(target, level) != level:
                raise row.error(
                    f"target {target} is both {levels[target]} and {level}; choose one."
                )
            edits.append(Edit(action="level", target=target, level=level))
        rows |= dict.fromkeys(edits, row)
    try:
        return vet(project, rows)
    except EditError as error:
        raise rows[error.edit].error(str(error)) from None


def _edits(row: Row, items: Items) -> tuple[int, list[Edit]]:
    action, level = " ".join(row["action"].lower().split()), _level(row, "level")
    if action not in ("", "keep", "add", "remove", "remove target"):
        raise row.error(f"action is {row['action']!r}; it must be add, remove or remove target.")
    if action == "add":  # the row may be a copy of another, item id and all
        target = items.target(row)
        return target, [Edit(action="add", target=target, candidate=row["candidate"], level=level)]
    if row["item"].lower() in items.by_item:
        target, word = items.find(row)
    else:
        target, word = items.target(row), row["candidate"]
        removed = {item_id(items.keys[target], own) for own in (word, word.lower())}
        if action != "remove target" and row["item"].lower() in removed:
            return target, []
        if action != "remove target" or (row["item"] and row["item"].lower() not in removed):
            target, word = items.find(row)
    if action.startswith("remove"):
        candidate = word if action == "remove" else None
        return target, [Edit(action="remove", target=target, candidate=candidate)]
    return target, [Edit(action="level", target=target, candidate=word, level=level)] * bool(level)


def _level(row: Row, column: str) -> Level | None:
    text = row[column].upper()
    if text and text not in Level.__members__:
        raise row.error(f"{column} is {row[column]!r}; it must be one of {', '.join(Level)}.")
    return Level[text] if text else None
