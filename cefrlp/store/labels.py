"""Submitted judgments, read as one matrix for each annotation set."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, Text, cast, func, select

from cefrlp.store.places import State
from cefrlp.store.schema.annotation import annotators, assignments, judgments
from cefrlp.store.schema.content import candidates, targets

Ids = NDArray[np.int64]


@dataclass(frozen=True, slots=True, kw_only=True)
class SetLabels:
    """A set's labels: a row for each annotator and a column for each candidate, both by id."""

    set_id: int
    annotators: list[int]
    targets: Ids  # of each column
    candidates: Ids
    labels: NDArray[np.int8]


def read_labels(db: Connection, *, excluded: bool = False) -> dict[int, SetLabels]:
    """Every set with submitted work, less withdrawn targets and, unless asked, excluded people."""
    # Numbers come packed in one string a row, which is many times faster than a row each.
    packed = _joined(judgments.c.candidate_id * 4 + judgments.c.label)
    answer = select(packed).where(judgments.c.assignment_id == assignments.c.id).scalar_subquery()
    query = (
        select(assignments.c.set_id, assignments.c.annotator_id, answer)
        .join(annotators)
        .where(assignments.c.state == State.SUBMITTED)
        .order_by(assignments.c.set_id, assignments.c.annotator_id)
    )
    answers: dict[int, dict[int, str]] = defaultdict(dict)
    for set_id, who, text in db.execute(query if excluded else query.where(~annotators.c.excluded)):
        answers[set_id][who] = text

    columns = (
        select(targets.c.set_id, _joined(targets.c.id), _joined(candidates.c.id))
        .join(candidates)
        .where(~targets.c.withdrawn)
        .group_by(targets.c.set_id)
        .order_by(targets.c.set_id)
    )
    return {
        set_id: _matrix(set_id, _numbers(target_ids), _numbers(ids), answers.pop(set_id))
        for set_id, target_ids, ids in db.execute(columns)
        if set_id in answers
    }


def _matrix(set_id: int, target_ids: Ids, ids: Ids, answers: dict[int, str]) -> SetLabels:
    order = np.lexsort((ids, target_ids))
    ids = ids[order]
    labels = np.empty((len(answers), len(ids)), dtype=np.int8)
    wanted = ids * 4
    for row, text in enumerate(answers.values()):
        packed = np.sort(_numbers(text))
        labels[row] = packed[packed.searchsorted(wanted)] - wanted
    return SetLabels(
        set_id=set_id,
        annotators=list(answers),
        targets=target_ids[order],
        candidates=ids,
        labels=labels,
    )


def _joined(numbers: ColumnElement[Any]) -> ColumnElement[str]:
    return func.aggregate_strings(cast(numbers, Text), " ")


def _numbers(text: str) -> Ids:
    return np.fromstring(text, dtype=np.int64, sep=" ")
