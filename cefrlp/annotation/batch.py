"""Many judgments from one file, in any order, stored together."""

import time
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import Connection, select

from cefrlp.annotation.intake import storable, stored_labels
from cefrlp.errors import InputError
from cefrlp.records import Label
from cefrlp.store.database import batches, insert_all
from cefrlp.store.places import State, read_assignments
from cefrlp.store.schema.annotation import assignments, comments, judgments
from cefrlp.store.schema.content import candidates, targets
from cefrlp.store.sets import open_sets, set_sizes


class Batch:
    """Part of a set is stored too. Its assignment is submitted once every candidate has a label."""

    def __init__(self, file: Path, channel: str) -> None:
        self.file, self.channel = file, channel
        # By set and annotator: candidate, label and line in turn, compact enough for millions.
        self._rows: dict[tuple[int, int], array[int]] = defaultdict(lambda: array("i"))
        self._comments: dict[tuple[int, int, int], str] = {}

    def add(
        self, set_id: int, who: int, candidate: int, label: int, line: int = 0, comment: str = ""
    ) -> None:
        self._rows[set_id, who].extend((candidate, label, line))
        if comment:
            self._comments[set_id, who, candidate] = storable(comment)

    def store(self, db: Connection) -> Counter[str]:
        """Counts `judgments`, `repeated`, `finished` and `unfinished`; a conflict is an error."""
        counts: Counter[str] = Counter()
        existing = {(a.set_id, a.annotator_id): a for a in read_assignments(db)}
        now, sizes, finished = time.time(), set_sizes(db), []
        held = {
            "channel": self.channel,
            "reference": "",
            "state": State.RESERVED,
            "reserved_at": now,
        }
        new = sorted(key for key in self._rows if key not in existing)
        insert_all(db, assignments, ({"set_id": s, "annotator_id": a, **held} for s, a in new))
        query = select(assignments.c.set_id, assignments.c.annotator_id, assignments.c.id)
        ids = {(set_id, who): id for set_id, who, id in db.execute(query)}
        gone = set(db.scalars(select(candidates.c.id).join(targets).where(targets.c.withdrawn)))

        def rows() -> Iterator[dict[str, int]]:
            for key in sorted(self._rows):
                stored = stored_labels(db, ids[key]) if key in existing else {}
                labels = self._new_labels(self._rows[key], stored)
                counts["judgments"] += len(labels)
                counts["repeated"] += len(self._rows[key]) // 3 - len(labels)
                if key not in existing or existing[key].submitted_at is None:
                    if len((stored.keys() | labels.keys()) - gone) == sizes.get(key[0]):
                        finished.append(ids[key])
                    else:
                        counts["unfinished"] += 1
                for id, label in labels.items():
                    yield {"assignment_id": ids[key], "candidate_id": id, "label": label}

        insert_all(db, judgments, rows())
        submit = assignments.update().values(
            state=State.SUBMITTED, submitted_at=now, expires_at=None
        )
        for some in batches(finished):
            db.execute(submit.where(assignments.c.id.in_(some)))
        counts["finished"] = len(finished)
        open_sets(db, {set_id for set_id, _ in self._rows})
        self._store_comments(db, ids)
        return counts

    def _new_labels(self, rows: "array[int]", stored: dict[int, int]) -> dict[int, int]:
        new: dict[int, int] = {}
        for id, label, line in zip(rows[::3], rows[1::3], rows[2::3], strict=True):
            earlier = stored[id] if id in stored else new.setdefault(id, label)
            if earlier != label:
                first = rows[2::3][rows[::3].index(id)]
                where = "in the project" if id in stored else f"on line {first}"
                raise InputError(
                    self.file,
                    f"the label {Label(label).text!r} conflicts with this annotator's "
                    f"{Label(earlier).text!r} {where}. Judgments are never overwritten: "
                    "remove the row, and use cefrlp override for a ruling.",
                    line,
                )
        return new

    def _store_comments(self, db: Connection, ids: dict[tuple[int, int], int]) -> None:
        if self._comments:
            query = select(comments.c.assignment_id, comments.c.candidate_id)
            known = {(assignment, id) for assignment, id in db.execute(query)}
            rows = (
                {"assignment_id": ids[set_id, who], "candidate_id": id, "text": text}
                for (set_id, who, id), text in self._comments.items()
                if (ids[set_id, who], id) not in known
            )
            insert_all(db, comments, rows)
