"""Hidden checks: candidates of a finished set on which everyone agreed, asked again in another."""

import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import zip_longest

from sqlalchemy import Connection, func, select

from cefrlp.annotation.form.answers import Choice
from cefrlp.records import Candidate, Label, Target
from cefrlp.settings import Settings
from cefrlp.store.database import insert_all
from cefrlp.store.places import Assignment, State
from cefrlp.store.schema.access import checks
from cefrlp.store.schema.annotation import annotators, assignments, check_answers, flags, judgments
from cefrlp.store.schema.content import candidates, sets, targets
from cefrlp.store.targets import read_targets

_SETS_SEARCHED = 3


def add_checks(db: Connection, settings: Settings, assignment: Assignment) -> None:
    """Choose an assignment's checks, once. There are none until some set is finished."""
    if not settings.ui.checks or _asked(db, assignment.id):
        return
    agreed = list(_agreed(db, settings, assignment).values())
    random.shuffle(agreed)
    # Targets with both answers come first, and the answers alternate, so no constant passes.
    agreed.sort(key=len, reverse=True)
    rows = [
        {"assignment_id": assignment.id, "candidate_id": candidate, "agreed": label}
        for by_label in agreed
        for pair in zip_longest(*by_label.values())
        for label, candidate in zip(by_label, pair, strict=True)
        if candidate is not None
    ]
    insert_all(db, checks, rows[: settings.ui.checks])


def check_targets(db: Connection, assignment_id: int) -> list[Target]:
    """The targets of an assignment's checks, each with only the candidates that are asked."""
    if not (asked := _asked(db, assignment_id)):
        return []
    return [
        replace(t, candidates=tuple(Candidate(word=word) for id, word in asked if id == t.id))
        for t in read_targets(db, ids={int(id) for id, _ in asked}, withdrawn=True)
    ]


def mark_checks(db: Connection, assignment_id: int, choices: Iterable[Choice]) -> None:
    """Store the answers to checks that are among `choices`."""
    asked = _asked(db, assignment_id)
    rows = []
    for choice in choices:
        if (choice.target, choice.candidate) in asked:
            candidate, agreed = asked[choice.target, choice.candidate]
            answer = {"label": int(choice.label), "passed": choice.label == agreed}
            rows.append({"assignment_id": assignment_id, "candidate_id": candidate, **answer})
    insert_all(db, check_answers, rows)


def _asked(db: Connection, assignment_id: int) -> dict[tuple[str, str], tuple[int, int]]:
    """The candidate's id and agreed label for each (target, word) of an assignment's checks."""
    query = select(candidates.c.target_id, candidates.c.word, candidates.c.id, checks.c.agreed)
    rows = db.execute(query.join(checks).where(checks.c.assignment_id == assignment_id))
    return {(str(target), word): (id, agreed) for target, word, id, agreed in rows}


def _agreed(
    db: Connection, settings: Settings, assignment: Assignment
) -> dict[int, dict[int, list[int]]]:
    """Unanimous candidates by target and label, from a few finished sets new to this annotator."""
    a = assignments.c
    theirs = select(a.id).where(a.annotator_id == assignment.annotator_id)
    excluded = select(annotators.c.id).where(annotators.c.excluded)
    counted = (a.state == State.SUBMITTED) & a.annotator_id.not_in(excluded)
    finished = db.scalars(
        select(sets.c.id)
        .join(assignments)
        .where(counted, sets.c.id.not_in(theirs.with_only_columns(a.set_id)))
        .group_by(sets.c.id, sets.c.places)
        .having(func.count() >= func.coalesce(sets.c.places, settings.annotation.annotators))
        .order_by(func.random())
        .limit(_SETS_SEARCHED)
    ).all()
    seen = select(candidates.c.target_id).join(checks).where(checks.c.assignment_id.in_(theirs))
    lowest = func.min(judgments.c.label)
    rows = db.execute(
        select(candidates.c.target_id, candidates.c.id, lowest)
        .select_from(assignments.join(judgments).join(candidates).join(targets))
        .where(counted, a.set_id.in_(finished), candidates.c.override.is_(None))
        .where(~targets.c.withdrawn, targets.c.id.not_in(seen))
        .where(targets.c.id.not_in(select(flags.c.target_id)))
        .group_by(candidates.c.target_id, candidates.c.id)
        .having(lowest == func.max(judgments.c.label), lowest != int(Label.MAYBE))
    )
    agreed: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for target, candidate, label in rows:
        agreed[target][label].append(candidate)
    return agreed
