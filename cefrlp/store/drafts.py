"""How the drafts stand to the settings, and replacing or adding to a target's candidates."""

from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy import Connection, case, func, select

from cefrlp.records import CURATOR, Target
from cefrlp.settings import Settings
from cefrlp.store.database import insert_all
from cefrlp.store.schema.content import candidates, sets, targets
from cefrlp.store.sets import pack
from cefrlp.store.targets import candidate_rows


def outdated_drafts(db: Connection, settings: Settings) -> tuple[list[int], bool]:
    """The draft targets that were cut under other settings, and whether packing would change."""
    generated = func.sum(case((candidates.c.origin != CURATOR, 1), else_=0))
    rows = db.execute(
        select(targets.c.id, targets.c.set_id, targets.c.cut_with, func.count(), generated)
        .select_from(targets.join(sets).join(candidates, candidates.c.target_id == targets.c.id))
        .where(~sets.c.opened, ~targets.c.withdrawn)
        .group_by(targets.c.id)
        .order_by(targets.c.id)
    ).all()
    # A target of format 1 does not say how it was cut, so only its length can tell.
    rules, groups = settings.candidates, defaultdict(list)
    outdated = [
        id
        for id, _, cut_with, _, count in rows
        if count and (cut_with != rules.fingerprint if cut_with else count > rules.most)
    ]
    for position, row in enumerate(rows):
        groups[row.set_id].append(position)
    return outdated, list(groups.values()) != pack(
        [r[3] for r in rows], settings.annotation.set_size
    )


def replace_candidates(db: Connection, target: Target) -> None:
    """Only for a draft, whose candidates nobody has judged."""
    db.execute(candidates.delete().filter_by(target_id=int(target.id)))
    add_candidates(db, [target])


def add_candidates(db: Connection, found: Iterable[Target]) -> None:
    insert_all(db, candidates, (row for t in found for row in candidate_rows(t, int(t.id))))
