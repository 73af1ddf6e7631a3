"""Finding the candidate that a row of a table speaks of."""

import hashlib
import sys
from functools import cached_property

from sqlalchemy import Connection, select

from cefrlp.files.tables import Row
from cefrlp.store.schema.content import candidates, targets


def item_id(target_key: str, word: str) -> str:
    """An opaque id that no spreadsheet takes for a number or a date."""
    return "i" + hashlib.sha256(f"{target_key} {word}".encode()).hexdigest()[:14]


class Items:
    """Every candidate of a project, by item id and by target and word."""

    def __init__(self, db: Connection) -> None:
        rows = db.execute(select(targets.c.id, targets.c.key, targets.c.set_id)).all()
        self.keys: dict[int, str] = {id: key for id, key, _ in rows}
        self.sets: dict[int, int | None] = {id: set_id for id, _, set_id in rows}
        self.ids: dict[int, dict[str, int]] = {id: {} for id in self.keys}
        query = select(candidates.c.target_id, candidates.c.word, candidates.c.id)
        for target, word, id in db.execute(query):
            self.ids[target][sys.intern(word)] = id

    @cached_property
    def by_item(self) -> dict[str, tuple[int, str]]:
        return {item_id(key, w): (t, w) for t, key in self.keys.items() for w in self.ids[t]}

    def target(self, row: Row) -> int:
        text = row.id("target")
        if not (text.isdecimal() and len(text) < 12 and int(text) in self.ids):
            raise row.error(f"there is no target {text!r}; cefrlp dump targets lists the ids.")
        return int(text)

    def find(self, row: Row) -> tuple[int, str]:
        """The target's id and the candidate's word. The item id wins over the text."""
        if item := row["item"].lower():
            if item not in self.by_item:
                raise row.error(f"the item {item!r} is not in this project; check -p and the file.")
            return self.by_item[item]
        target, word = self.target(row), row["candidate"]
        if word in self.ids[target]:
            return target, word
        # Spreadsheets turn `false` into `FALSE`, and phones capitalise.
        alike = [own for own in self.ids[target] if own.casefold() == word.casefold()]
        if len(alike) != 1:
            offered = ", ".join(self.ids[target])
            raise row.error(f"target {target} has no candidate {word!r}; it has: {offered}.")
        return target, alike[0]
