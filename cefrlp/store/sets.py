"""Annotation sets: packing whole targets into drafts, and opening them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from itertools import pairwise, zip_longest
from typing import Any

import numpy as np
from sqlalchemy import (
    BindParameter,
    ColumnElement,
    Connection,
    Select,
    bindparam,
    case,
    func,
    or_,
    select,
)

from cefrlp.settings.annotation import AnnotationSettings
from cefrlp.store.database import Ids, batches, insert_all, joined, numbers
from cefrlp.store.schema.content import anchors, candidates, sets, targets

_LOOK_BACK = 8
# A candidate is judged in its target's set, unless it was added later.
_JUDGED_IN = func.coalesce(candidates.c.set_id, targets.c.set_id)


def pack(sizes: Sequence[int], most: int, groups: Sequence[str | None] = ()) -> list[list[int]]:
    """Positions in `sizes`, in sets of at most `most` each.

    First fit among the last few sets: full sets, and a cost that grows only with the count. Targets
    of one contrast group go to different sets, so that nobody judges one by comparing it.
    """
    packed: list[list[int]] = []
    room: list[int] = []
    taken = set[tuple[str | None, int]]()
    for position, (size, group) in enumerate(zip_longest(sizes, groups)):
        for n in range(max(0, len(packed) - _LOOK_BACK), len(packed)):
            if room[n] >= size and (group, n) not in taken:
                break
        else:
            n = len(packed)
            packed.append([])
            room.append(most)
        packed[n].append(position)
        room[n] -= size
        if group:
            taken.add((group, n))
    return packed


def packing(rows: Sequence[Any], most: int, *, vetted_first: bool = True) -> list[list[int]]:
    """The ids in each draft, from rows that begin with a target's id, size, group and `vetted`.

    Vetted targets fill the first sets, by themselves, since every channel takes drafts in order.
    """
    first = [row for row in rows if vetted_first and row[3]]
    rest = [row for row in rows if not (vetted_first and row[3])]
    return [
        [ids[position] for position in own]
        for ids, sizes, groups, *_ in (zip(*part, strict=True) for part in (first, rest) if part)
        for own in pack(sizes, most, groups)
    ]


def pack_drafts(db: Connection, set_size: int) -> list[int]:
    """Pack anew every target that is in a draft or in no set. Returns the drafts' ids."""
    drafts = select(sets.c.id).where(~sets.c.opened)
    loose = or_(targets.c.set_id.is_(None), targets.c.set_id.in_(drafts))
    size = select(func.count()).where(candidates.c.target_id == targets.c.id).scalar_subquery()
    live = case((targets.c.withdrawn | targets.c.gold, 0), else_=size)
    query = select(targets.c.id, live, targets.c.group, targets.c.vetted, targets.c.set_id)
    rows = list(map(tuple, db.execute(query.where(loose).order_by(targets.c.id)).all()))
    first = (db.scalar(select(func.max(sets.c.id)).where(sets.c.opened)) or 0) + 1
    numbered = dict(enumerate(packing([row for row in rows if row[1]], set_size), first))
    wanted = {target: id for id, own in numbered.items() for target in own}
    # Vetting packs after nearly each edit, so only what differs is written.
    before = set(db.scalars(drafts))
    insert_all(db, sets, ({"id": id} for id in numbered if id not in before))
    if moves := [(wanted.get(id), id) for id, _, _, _, own in rows if wanted.get(id) != own]:
        mark = "?" if db.dialect.name == "sqlite" else "%s"
        db.exec_driver_sql(f"UPDATE targets SET set_id = {mark} WHERE id = {mark}", moves)
    for batch in batches(before - numbered.keys()):
        db.execute(sets.delete().where(sets.c.id.in_(batch)))
    return list(numbered)


def open_sets(db: Connection, settings: AnnotationSettings, ids: Collection[int]) -> None:
    """Freeze sets with today's design: from now on they are neither vetted nor packed again."""
    design = {"places": settings.annotators, "keep": settings.keep, "design": settings.design.value}
    opening = sets.update().where(~sets.c.opened).values(opened=True, **design)
    for some in batches(ids):
        db.execute(opening.where(sets.c.id.in_(some)))


def add_sets(db: Connection, ids: Collection[int]) -> None:
    insert_all(db, sets, ({"id": id} for id in ids))


def change_set(db: Connection, id: int, **values: object) -> None:
    db.execute(sets.update().filter_by(id=id).values(values))


def set_keep(db: Connection, id: int) -> int | None:
    """How many annotators an open set keeps."""
    keep: int | None = db.scalar(select(sets.c.keep).filter_by(id=id))
    return keep


def set_ids_in_use(db: Connection) -> set[int]:
    return set(db.scalars(select(sets.c.id)))


def add_anchors(db: Connection, set_id: int, ids: Collection[int]) -> None:
    insert_all(db, anchors, ({"set_id": set_id, "candidate_id": id} for id in ids))


def read_anchors(db: Connection, set_id: int | None = None) -> dict[int, dict[int, int]]:
    """By set, each of its anchors and that candidate's target."""
    query = select(anchors, candidates.c.target_id).join(candidates)
    found: dict[int, dict[int, int]] = defaultdict(dict)
    for own, id, target in db.execute(
        query if set_id is None else query.where(anchors.c.set_id == set_id)
    ):
        found[own][id] = target
    return found


def asked_sizes(db: Connection) -> dict[int, int]:
    """The judgments in a whole answer to each set: its own candidates, and its anchors."""
    query = select(anchors.c.set_id, func.count()).select_from(
        anchors.join(candidates).join(targets)
    )
    more = dict(db.execute(query.where(~targets.c.withdrawn).group_by(anchors.c.set_id)).all())
    return {id: size + more.get(id, 0) for id, size in set_sizes(db).items()}


def set_sizes(db: Connection) -> dict[int, int]:
    """The number of candidates to judge in each set that has any."""
    # Counted by target and then corrected, since an index alone gives that count.
    c, t, sizes = candidates.c, targets.c, Counter[int]()
    size = select(func.count()).where(c.target_id == t.id).scalar_subquery()
    live = select(t.set_id).where(~t.withdrawn, t.set_id.is_not(None)).group_by(t.set_id)
    sizes.update({id: int(n) for id, n in db.execute(live.add_columns(func.sum(size)))})
    later = live.add_columns(c.set_id, func.count()).join(candidates, c.target_id == t.id)
    for own, other, count in db.execute(
        later.where(c.set_id.in_(select(sets.c.id))).group_by(c.set_id)
    ):
        sizes[own] -= count
        sizes[other] += count
    return dict(sorted((+sizes).items()))


def set_columns(
    db: Connection, ids: Collection[int] | None = None, *, withdrawn: bool = False
) -> dict[int, tuple[Ids, Ids]]:
    """By set, the target and the id of each live candidate in order, or of each `withdrawn` one."""
    query = _columns_query(withdrawn=withdrawn, of_all=ids is None)
    parts = [{}] if ids is None else [{"ids": some} for some in batches(ids, 5000)]
    found = {}
    for texts in filter(all, (db.execute(query, part).one() for part in parts)):
        # Sorted and grouped here, which is several times faster than in the database.
        columns = np.array([numbers(text) for text in texts])
        set_ids, target_ids, candidate_ids = columns[:, np.lexsort(columns[::-1])]
        starts = np.flatnonzero(np.diff(set_ids, prepend=-1)).tolist()
        for start, end in pairwise([*starts, len(set_ids)]):
            found[int(set_ids[start])] = target_ids[start:end], candidate_ids[start:end]
    return found


@cache  # each claim and submit runs it several times, and to build it takes longer than to run it
def _columns_query(*, withdrawn: bool, of_all: bool) -> Select[Any, Any, Any]:
    query = (
        select(joined(_JUDGED_IN), joined(targets.c.id), joined(candidates.c.id))
        .select_from(targets.join(candidates))
        .where(targets.c.withdrawn == withdrawn, _JUDGED_IN.is_not(None))
    )
    ids = bindparam("ids", expanding=True, type_=targets.c.set_id.type)
    return query if of_all else query.where(targets_of(ids), _JUDGED_IN.in_(ids))


def targets_of(ids: Collection[int] | BindParameter[Any]) -> ColumnElement[bool]:
    """The condition that a target has candidates in these sets."""
    own = select(targets.c.id).where(targets.c.set_id.in_(ids))
    added = select(candidates.c.target_id).where(candidates.c.set_id.in_(ids))
    return targets.c.id.in_(own.correlate(None).union(added.correlate(None)))
