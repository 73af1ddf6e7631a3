"""Vetting drafts before they are paid for: remove, add, correct a level."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection

from cefrlp.errors import CefrlpError
from cefrlp.lexicon.levels import load_levels
from cefrlp.project import Project
from cefrlp.records import Level, Target
from cefrlp.store import vetting as store
from cefrlp.store.history import log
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


def draft_targets(project: Project, set_id: int | None = None) -> list[Target]:
    """The targets of every draft, or of one."""
    with project.reading() as db:
        found = read_targets(db, ids=store.draft_ids(db))
    return [target for target in found if set_id is None or target.set == str(set_id)]


def vet(project: Project, edits: Iterable[Edit]) -> Vetting:
    """Make all the edits or none, and pack the drafts again. An edit made already is no change."""
    counts, most = Counter[str](), project.settings.annotation.set_size
    with project.writing() as db:
        changed = {}
        for edit in edits:
            if change := _apply(db, edit):
                counts[change] += 1
                changed[edit.target] = edit
                what = {"target": edit.target, "candidate": edit.candidate, "level": edit.level}
                log(db, f"vet: {edit.action}", **what)
        for edit in changed.values():
            counts["targets_removed"] += _settle_size(db, most, edit)
        if changed:
            pack_drafts(db, most)
    return Vetting(**counts)


def _apply(db: Connection, edit: Edit) -> str | None:
    id, word = edit.target, edit.candidate
    if not read_targets(db, ids=[id], withdrawn=True):
        raise EditError(edit, "does not exist; cefrlp dump targets lists the ids.")
    if not (found := read_targets(db, ids=[id])):
        return None
    if edit.action != "remove" and edit.level is None:
        raise EditError(edit, f"needs a level for {word or 'itself'}: A1 to C2.")
    levels = {None: found[0].level} | {c.word: c.level for c in found[0].candidates}
    if word not in levels if edit.action == "remove" else levels.get(word) == edit.level:
        return None
    if store.is_open(db, id):
        raise EditError(edit, "is in an open set. It can only be withdrawn: see cefrlp override.")
    if word is None:
        removing = edit.action == "remove"
        store.update_target(db, id, withdrawn=removing, level=edit.level or levels[None])
        return "targets_removed" if removing else "levels_changed"
    if edit.action == "remove":
        store.remove_candidate(db, id, word)
        return "candidates_removed"
    if word in levels:
        store.update_candidate(db, id, word, level=edit.level)
        return "levels_changed"
    _check_new_word(edit, word, found[0].lemma, found[0].word)
    store.add_candidate(db, id, word, level=edit.level, origin="curator")
    return "candidates_added"


def _check_new_word(edit: Edit, word: str, *forms: str) -> None:
    if edit.action != "add":
        raise EditError(edit, f"has no candidate {word!r}.")
    if not (word and word == word.strip() and word.isprintable() and '"' not in word):
        raise EditError(edit, f"cannot have {word!r}; a candidate is a word or phrase on one line.")
    if word.casefold() in map(str.casefold, forms):
        raise EditError(edit, f"cannot have {word!r}, which is the target itself.")


def _settle_size(db: Connection, most: int, edit: Edit) -> bool:
    """Refuse too many candidates, and remove a target that is left with none."""
    sizes = [len(target.candidates) for target in read_targets(db, ids=[edit.target])]
    if sum(sizes) > most:
        raise EditError(edit, f"would have {sizes[0]} candidates, and a set holds {most}.")
    if sizes == [0]:
        store.update_target(db, edit.target, withdrawn=True)
    return sizes == [0]


def typed_edits(project: Project, target: Target, text: str) -> Iterator[Edit]:
    """Candidates to add, typed as in "vast, ample C1". A level that is left out is looked up."""
    for words in filter(None, map(str.split, text.split(","))):
        level = Level.__members__.get(words[-1].upper())
        word = " ".join(words[:-1] if level else words)
        level = level or next((c.level for c in target.candidates if c.word == word), None)
        if level is None:
            known = load_levels(project.settings.candidates.levels, project.folder)
            level = known.level(word, target.pos)
        yield Edit(action="add", target=int(target.id), candidate=word, level=level)
