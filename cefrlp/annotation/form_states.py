"""Unfinished forms, kept so that work can go on in any browser."""

from sqlalchemy import Connection

from cefrlp.annotation.form.answers import BLANK, FormState
from cefrlp.store.access import read_form_state, write_form_state


def read_state(db: Connection, assignment_id: int) -> FormState | None:
    state = read_form_state(db, assignment_id)
    return None if state is None else FormState.model_validate(state)


def write_state(db: Connection, assignment_id: int, state: FormState) -> FormState:
    """Store a form's state, merged with the one that is there. Returns what is stored."""
    if stored := read_state(db, assignment_id):
        state = _merged(*sorted((stored, state), key=lambda one: one.revision))
    write_form_state(db, assignment_id, state.model_dump())
    return state


def _merged(earlier: FormState, later: FormState) -> FormState:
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
