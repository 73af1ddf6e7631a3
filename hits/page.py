"""The page that a worker sees: the core's judgment form, with a HIT's targets in it."""

import base64
import csv
import io
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from cefrlp.annotation.form import assets
from cefrlp.annotation.form.payload import build_payload, payload_json
from cefrlp.annotation.form.wording import Wording
from cefrlp.records import Target

ANSWER_FIELD = "judgments"
# A longer set is compressed. This is under a spreadsheet cell's limit, and with the template it
# is under MTurk's.
_PLAIN_CHARACTERS = 32_000


@dataclass(frozen=True, slots=True)
class HitInput:
    """What fills the template for one HIT."""

    reference: str
    text: str


@cache
def template() -> str:
    """ASCII HTML with the variables `${reference}` and `${task}`.

    The hidden submit button keeps a host from adding its own, which would send a partial answer.
    """
    adapter = files("cefrlp.hits").joinpath("hit.js").read_text(encoding="ascii")
    return (
        f"<style>\n{assets.style()}#cefrlp {{ max-width: 52rem; margin: auto; }}\n</style>\n"
        f'<div id="cefrlp" data-reference="${{reference}}">\n{assets.markup()}</div>\n'
        '<input type="submit" id="submitButton" disabled style="display: none">\n'
        '<script type="application/json" id="cefrlp-task">${task}</script>\n'
        f"<script>\n{assets.script()}{adapter}</script>\n"
    )


def build_input(
    reference: str,
    set_id: str,
    targets: Sequence[Target],
    done_by: Iterable[str] = (),
    wording: Wording | None = None,
) -> HitInput:
    """The input for a set. The page turns away the workers in `done_by`, without naming them."""
    payload = build_payload(set_id, targets, wording)
    task = {"done": sorted(worker_mark(reference, worker) for worker in done_by)}
    text = payload_json({**task, "payload": payload})
    if len(text) > _PLAIN_CHARACTERS:
        packed = base64.b64encode(zlib.compress(payload_json(payload).encode(), 9)).decode()
        text = payload_json({**task, "packed": packed})
    return HitInput(reference, text)


def document(task: HitInput) -> str:
    """The task as a page of its own."""
    body = template().replace("${reference}", task.reference).replace("${task}", task.text)
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        "<title>Word judgments</title>\n</head>\n<body>\n"
        f"{body}</body>\n</html>\n"
    )


def input_csv(tasks: Iterable[HitInput]) -> str:
    """The template's input. It has no byte-order mark, which platforms take for part of a name."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["reference", "task"])
    writer.writerows([task.reference, task.text] for task in tasks)
    return text.getvalue()


def worker_mark(reference: str, worker: str) -> int:
    """FNV-1a, since browsers offer no better hash to a page served without TLS."""
    mark = 2166136261
    for letter in reference + worker:
        mark = (mark ^ ord(letter)) * 16777619 % 2**32
    return mark
