"""What a curator reads beside the labels: flags, comments and each target's kind."""

from collections import defaultdict

from sqlalchemy import Connection, select

from cefrlp.store.schema.annotation import annotators, assignments, comments, flags
from cefrlp.store.schema.content import targets


def read_flags(db: Connection) -> dict[int, list[str]]:
    """By target, who called it broken, less those who are excluded."""
    found = defaultdict(list)
    query = select(flags.c.target_id, annotators.c.name).select_from(flags).join(assignments)
    for target, name in db.execute(query.join(annotators).where(~annotators.c.excluded)):
        found[target].append(name)
    return found


def read_comments(db: Connection, set_id: int) -> dict[int, dict[str, str]]:
    """A set's comments, by candidate and by annotator's name."""
    said: dict[int, dict[str, str]] = defaultdict(dict)
    query = select(comments.c.candidate_id, annotators.c.name, comments.c.text)
    query = query.select_from(comments).join(assignments).filter_by(set_id=set_id)
    for id, name, text in db.execute(query.join(annotators)):
        said[id][name] = text
    return said


def targets_by_kind(db: Connection) -> dict[str, list[int]]:
    """The ids of the targets of each level, and of each part of speech."""
    groups = defaultdict(list)
    for id, level, pos in db.execute(select(targets.c.id, targets.c.level, targets.c.pos)):
        groups[level].append(id)
        groups[pos].append(id)
    return groups
