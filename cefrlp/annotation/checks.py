"""Hidden checks: candidates with a known label, asked among a set's own.

They are the curator's gold items, or candidates of a finished set on which everyone agreed.
"""

import random
from collections.abc import Iterable
from itertools import zip_longest

from sqlalchemy import Connection

from cefrlp.settings import Settings
from cefrlp.store.checks import ByLabel, agreed_candidates, gold_candidates
from cefrlp.store.places import Assignment


def choose_checks(
    db: Connection, settings: Settings, assignment: Assignment, *, agreed: bool
) -> dict[int, int]:
    """The right label of each candidate that is to check an assignment.

    Nobody whom we know is asked one twice. A HIT, whose workers we do not, gets the least used.
    """
    right: dict[int, int] = {}
    if settings.ui.gold_checks:
        gold = list(gold_candidates(db, assignment.annotator_id))
        random.shuffle(gold)
        gold.sort(key=lambda pair: pair[0])
        right |= _alternating((by_label for _, by_label in gold), settings.ui.gold_checks)
    if agreed and settings.ui.checks:
        found = list(agreed_candidates(db, assignment.annotator_id).values())
        random.shuffle(found)
        found.sort(key=len, reverse=True)  # targets with both answers first
        right |= _alternating(found, settings.ui.checks)
    return right


def _alternating(targets: Iterable[ByLabel], count: int) -> dict[int, int]:
    """The first candidates of these targets. The labels alternate, so that no constant passes."""
    right = [
        (candidate, label)
        for by_label in targets
        for row in zip_longest(*by_label.values())
        for label, candidate in zip(by_label, row, strict=True)
        if candidate is not None
    ]
    chosen = right[:count]
    if count > 1 and len({label for _, label in chosen}) == 1:
        chosen[-1] = next((one for one in right if one[1] != chosen[0][1]), chosen[-1])
    return dict(chosen)
