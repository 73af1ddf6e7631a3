"""Unfinished forms, kept so that work can go on in any browser."""

from sqlalchemy import Connection, select

from cefrlp.annotation.form.answers import BLANK, Draft
from cefrlp.store.schema.access import form_states as drafts


def read_draft(db: Connection, assignment_id: int) -> Draft | None:
    state = db.scalar(select(drafts.c.state).filter_by(assignment_id=assignment_id))
    return None if state is None else Draft.model_validate(state)


def write_draft(db: Connection, assignment_id: int, draft: Draft) -> Draft:
    """Store a draft, merged with the one that is there. Returns what is stored."""
    if stored := read_draft(db, assignment_id):
        draft = _merged(*sorted((stored, draft), key=lambda one: one.revision))
        writing = drafts.update().filter_by(assignment_id=assignment_id)
        db.execute(writing.values(state=draft.model_dump()))
    else:
        db.execute(drafts.insert().values(assignment_id=assignment_id, state=draft.model_dump()))
    return draft


def delete_draft(db: Connection, assignment_id: int) -> None:
    db.execute(drafts.delete().filter_by(assignment_id=assignment_id))


def _merged(earlier: Draft, later: Draft) -> Draft:
    """The later draft, with what only the earlier has: they may come from two devices."""
    merged = later.model_copy(deep=True)
    for key, digits in later.labels.items():
        old = earlier.labels.get(key, "").ljust(len(digits), BLANK)
        gained = [i for i, digit in enumerate(digits) if digit == BLANK != old[i]]
        merged.labels[key] = "".join(old[i] if d == BLANK else d for i, d in enumerate(digits))
        for item in earlier.comments.keys() & {f"{key}.{i}" for i in gained}:
            merged.comments.setdefault(item, earlier.comments[item])
        if gained and key in earlier.flags and key not in merged.flags:
            merged.flags.append(key)
    return merged
