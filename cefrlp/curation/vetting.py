"""Vetting drafts before they are paid for: remove, add, correct a level."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, Executable, func, select

from cefrlp.errors import CefrlpError
from cefrlp.project import Project
from cefrlp.records import Level, Target
from cefrlp.settings import Settings
from cefrlp.store.history import log
from cefrlp.store.schema.content import candidates, sets, targets
from cefrlp.store.sets import pack_drafts
from cefrlp.store.targets import read_targets


@dataclass(frozen=True, slots=True, kw_only=True)
class Edit:
    """A change to a draft's target or, where `candidate` is given, to that candidate."""

    action: Literal["remove", "add", "level"]
    target: int
    candidate: str | None = None
    level: Level | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Vetting:
    targets_removed: int = 0
    candidates_removed: int = 0
    candidates_added: int = 0
    levels_changed: int = 0


class EditError(CefrlpError):
    def __init__(self, edit: Edit, problem: str) -> None:
        super().__init__(f"target {edit.target} {problem}")
        self.edit = edit


def draft_sets(project: Project) -> list[int]:
    with project.reading() as db:
        return list(db.scalars(select(sets.c.id).filter_by(opened=False).order_by(sets.c.id)))


def draft_targets(project: Project, set_id: int | None = None) -> list[Target]:
    """The targets of every draft, or of one."""
    wanted = [id for id in draft_sets(project) if set_id in (None, id)]
    with project.reading() as db:
        return read_targets(db, sets=wanted)


def vet(project: Project, edits: Iterable[Edit]) -> Vetting:
    """Make all the edits or none, and pack the drafts again. An edit made already is no change."""
    counts: Counter[str] = Counter()
    with project.writing() as db:
        changed = {}
        for edit in edits:
            if change := _apply(db, edit):
                counts[change] += 1
                changed[edit.target] = edit
                what = {"target": edit.target, "candidate": edit.candidate, "level": edit.level}
                log(db, f"vet: {edit.action}", **what)
        for edit in changed.values():
            counts["targets_removed"] += _settle_size(db, project.settings, edit)
        if changed:
            pack_drafts(db, project.settings.annotation.set_size)
    return Vetting(**counts)


def _apply(db: Connection, edit: Edit) -> str | None:
    query = select(targets, sets.c.opened).outerjoin(sets).where(targets.c.id == edit.target)
    if not (target := db.execute(query).first()):
        raise EditError(edit, "does not exist; cefrlp dump targets lists the ids.")
    if target.withdrawn:
        return None
    if edit.action != "remove" and edit.level is None:
        raise EditError(edit, f"needs a level for {edit.candidate or 'itself'}: A1 to C2.")
    key = {"target_id": edit.target, "word": edit.candidate}
    own = db.execute(select(candidates).filter_by(**key)).first()
    statement: Executable
    if edit.candidate is None:
        change = "targets_removed" if edit.action == "remove" else "levels_changed"
        values = {"withdrawn": True} if edit.action == "remove" else {"level": edit.level}
        statement = targets.update().filter_by(id=edit.target).values(values)
        if edit.action != "remove" and target.level == edit.level:
            return None
    elif edit.action == "remove":
        change, statement = "candidates_removed", candidates.delete().filter_by(**key)
        if not own:
            return None
    elif own:
        change = "levels_changed"
        statement = candidates.update().filter_by(**key).values(level=edit.level)
        if own.level == edit.level:
            return None
    else:
        _check_new_word(edit, edit.candidate, target.lemma, target.text[target.start : target.end])
        change = "candidates_added"
        statement = candidates.insert().values(**key, level=edit.level, origin="curator")
    if target.opened:
        raise EditError(edit, "is in an open set. It can only be withdrawn: see cefrlp override.")
    db.execute(statement)
    return change


def _check_new_word(edit: Edit, word: str, *forms: str) -> None:
    if edit.action != "add":
        raise EditError(edit, f"has no candidate {word!r}.")
    if not (word and word == word.strip() and word.isprintable() and '"' not in word):
        raise EditError(edit, f"cannot have {word!r}; a candidate is a word or phrase on one line.")
    if word.casefold() in map(str.casefold, forms):
        raise EditError(edit, f"cannot have {word!r}, which is the target itself.")


def _settle_size(db: Connection, settings: Settings, edit: Edit) -> bool:
    """Refuse too many candidates, and remove a target that is left with none."""
    size = db.scalar(select(func.count()).where(candidates.c.target_id == edit.target)) or 0
    if size > (most := settings.annotation.set_size):
        raise EditError(edit, f"would have {size} candidates, and a set holds {most}.")
    empty = targets.update().filter_by(id=edit.target, withdrawn=False).values(withdrawn=True)
    return size == 0 and bool(db.execute(empty).rowcount)
