"""Hidden checks: candidates of a finished set on which everyone agreed, asked again in another."""

import random
from itertools import zip_longest

from sqlalchemy import Connection

from cefrlp.settings import Settings
from cefrlp.store.checks import add_checks, agreed_candidates, read_checks
from cefrlp.store.places import Assignment


def choose_checks(db: Connection, settings: Settings, assignment: Assignment) -> None:
    """Choose an assignment's checks, once. There are none until some set is finished."""
    if not settings.ui.checks or read_checks(db, assignment.id):
        return
    agreed = list(agreed_candidates(db, assignment.annotator_id).values())
    random.shuffle(agreed)
    # Targets with both answers come first, and the answers alternate, so no constant passes.
    agreed.sort(key=len, reverse=True)
    right = [
        (candidate, label)
        for by_label in agreed
        for pair in zip_longest(*by_label.values())
        for label, candidate in zip(by_label, pair, strict=True)
        if candidate is not None
    ]
    add_checks(db, assignment.id, right[: settings.ui.checks])
