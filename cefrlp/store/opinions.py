"""The labels of annotators who take no place, such as language models."""

from collections import defaultdict
from collections.abc import Mapping

from sqlalchemy import Connection, select

from cefrlp.records import Label
from cefrlp.store.database import insert_all
from cefrlp.store.schema.annotation import opinions
from cefrlp.store.schema.content import candidates

Opinions = Mapping[tuple[str, str], Label]  # by the target's id and the candidate's word


def read_opinions(db: Connection, annotator_id: int) -> Opinions:
    o = opinions.c
    rows = db.execute(select(o.target_id, o.word, o.label).filter_by(annotator_id=annotator_id))
    return {(str(target), word): Label(label) for target, word, label in rows}


def add_opinions(db: Connection, annotator_id: int, given: Opinions) -> int:
    """Store those that are new, and return their number. An earlier opinion stands."""
    new = given.keys() - read_opinions(db, annotator_id).keys()
    rows = (
        {"annotator_id": annotator_id, "target_id": int(id), "word": word, "label": given[id, word]}
        for id, word in sorted(new)
    )
    insert_all(db, opinions, rows)
    return len(new)


def opinions_by_candidate(db: Connection) -> dict[int, dict[int, int]]:
    """Each annotator's labels by the candidate's id, for the candidates that still stand."""
    o, c = opinions.c, candidates.c
    same = (o.target_id == c.target_id) & (o.word == c.word)
    found: dict[int, dict[int, int]] = defaultdict(dict)
    query = select(o.annotator_id, c.id, o.label).join_from(opinions, candidates, same)
    for annotator, candidate, label in db.execute(query):
        found[annotator][candidate] = label
    return found
