"""Joins the work of two devices on one form. state.js does the same in the browser.

A form is a set of cells: `label:KEY.INDEX`, `comment:KEY.INDEX` and `flag:KEY`. A device stamps
each change with its time, and of two changes to a cell the later stands. So the order in which
states arrive does not matter, and one that is sent again undoes nothing.
"""

from cefrlp.annotation.form.answers import BLANK, FormState

_Cells = dict[str, tuple[str | bool, int]]  # a value and its stamp


def merge(stored: FormState | None, sent: FormState) -> FormState:
    """The later change to each cell. Where two have the same stamp, that which was `sent`."""
    stored = stored or sent
    cells = _cells(stored)
    for name, (value, stamp) in _cells(sent).items():
        if name not in cells or stamp >= cells[name][1]:
            cells[name] = value, stamp
    both = {
        "labels": stored.labels | sent.labels,
        "revision": max(stored.revision, sent.revision),
        "seconds": max(stored.seconds, sent.seconds),
    }
    return _holding(sent.model_copy(update=both), cells)


def edited(state: FormState, cell: str, value: int | str, now: int) -> FormState:
    """The state after a change that is made, as the form makes it, at `now` milliseconds."""
    cells = _cells(state)
    stamp = max(now, cells[cell][1] + 1 if cell in cells else 0)
    cells[cell] = (bool(value) if cell.startswith("flag:") else str(value)), stamp
    return _holding(state.model_copy(update={"revision": state.revision + 1}), cells)


def first_change(state: FormState) -> float | None:
    """When, in seconds since the epoch, the oldest change that has a stamp was made."""
    stamps = [stamp for stamp in state.changed.values() if stamp > state.revision]
    return min(stamps) / 1000 if stamps else None


def is_blank(state: FormState) -> bool:
    return not _cells(state)


def _cells(state: FormState) -> _Cells:
    """A state from release 1.0 has no stamps. Its count of changes serves, below any time."""
    emptied: dict[str, str | bool] = {"comment": "", "flag": False}
    values = {
        name: emptied[kind] for name in state.changed if (kind := name.split(":")[0]) in emptied
    }
    for key, digits in state.labels.items():
        values |= {f"label:{key}.{i}": digit for i, digit in enumerate(digits) if digit != BLANK}
    values |= {f"comment:{item}": text for item, text in state.comments.items() if text}
    values |= {f"flag:{key}": True for key in state.flags}
    return {name: (v, state.changed.get(name, state.revision)) for name, v in values.items()}


def _holding(state: FormState, cells: _Cells) -> FormState:
    """`state` with the contents of these cells."""

    def filled(kind: str) -> dict[str, str]:
        named = ((name.split(":"), value) for name, (value, _) in sorted(cells.items()))
        return {item: str(value) for (own, item), value in named if own == kind and value}

    labels = filled("label")
    contents = {
        "labels": {
            key: "".join(labels.get(f"{key}.{index}", BLANK) for index in range(len(digits)))
            for key, digits in state.labels.items()
        },
        "comments": filled("comment"),
        "flags": list(filled("flag")),
        "changed": {name: stamp for name, (_, stamp) in cells.items()},
    }
    return state.model_copy(update=contents)
