"""Annotation sets: packing whole targets into drafts, and opening them."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, bindparam, func, or_, select

from cefrlp.store.database import batches, insert_all, next_id
from cefrlp.store.schema.content import candidates, sets, targets

_LOOK_BACK = 8


def pack(sizes: Sequence[int], most: int) -> list[list[int]]:
    """Positions in `sizes`, grouped to at most `most` each.

    First fit among the last few groups: full sets, and a cost that grows only with the count.
    """
    groups: list[list[int]] = []
    room: list[int] = []
    for position, size in enumerate(sizes):
        recent = range(max(0, len(groups) - _LOOK_BACK), len(groups))
        group = next((g for g in recent if room[g] >= size), len(groups))
        if group == len(groups):
            groups.append([])
            room.append(most)
        groups[group].append(position)
        room[group] -= size
    return groups


def pack_drafts(db: Connection, set_size: int) -> list[int]:
    """Pack anew every target that is in a draft or in no set. Returns the drafts' ids."""
    drafts = select(sets.c.id).where(~sets.c.opened)
    loose = or_(targets.c.set_id.is_(None), targets.c.set_id.in_(drafts))
    rows = db.execute(
        select(targets.c.id, func.count())
        .join(candidates)
        .where(loose, ~targets.c.withdrawn)
        .group_by(targets.c.id)
        .order_by(targets.c.id)
    ).all()
    db.execute(targets.update().where(targets.c.set_id.in_(drafts)).values(set_id=None))
    db.execute(sets.delete().where(~sets.c.opened))
    groups = dict(enumerate(pack([size for _, size in rows], set_size), next_id(db, sets)))
    insert_all(db, sets, ({"id": id} for id in groups))
    moves = ({"target": rows[p][0], "set": id} for id, group in groups.items() for p in group)
    move = targets.update().where(targets.c.id == bindparam("target"))
    for batch in batches(moves):
        db.execute(move.values(set_id=bindparam("set")), batch)
    return list(groups)


def open_sets(db: Connection, ids: Collection[int]) -> None:
    """Freeze sets: from now on they are neither vetted nor packed again."""
    for some in batches(ids):
        db.execute(sets.update().where(sets.c.id.in_(some), ~sets.c.opened).values(opened=True))


def set_sizes(db: Connection) -> dict[int, int]:
    """The number of candidates to judge in each set that has any."""
    query = select(targets.c.set_id, func.count()).join(candidates)
    live = query.where(~targets.c.withdrawn, targets.c.set_id.is_not(None))
    return dict(db.execute(live.group_by(targets.c.set_id).order_by(targets.c.set_id)).all())
