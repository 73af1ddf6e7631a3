"""Sentences in and out of the database."""

import hashlib
import re
from collections.abc import Iterable

from sqlalchemy import Connection, func, select

from cefrlp.records import Sentence
from cefrlp.store.database import insert_all
from cefrlp.store.schema.content import sentences
from cefrlp.store.sources import add_sources, read_sources


def sentence_key(text: str) -> str:
    """Equal for sentences that differ only in case, spacing or punctuation."""
    return hashlib.sha256(re.sub(r"\W+", "", text.casefold()).encode()).hexdigest()[:24]


def add_sentences(db: Connection, found: Iterable[Sentence]) -> int:
    """Store the sentences that are not duplicates, and count them."""
    known = set(db.scalars(select(sentences.c.key)))
    new: dict[str, Sentence] = {}
    for sentence in found:
        if (key := sentence_key(sentence.text)) not in known:
            new.setdefault(key, sentence)
    ids = add_sources(db, (sentence.source for sentence in new.values()))
    rows = (
        dict(key=key, text=s.text, before=s.before, after=s.after, source_id=ids[s.source])
        for key, s in new.items()
    )
    insert_all(db, sentences, rows)
    return len(new)


def count_sentences(db: Connection) -> int:
    return db.scalar(select(func.count()).select_from(sentences)) or 0


def read_sentences(db: Connection) -> list[Sentence]:
    sources = read_sources(db)
    return [
        Sentence(
            id=row.id,
            text=row.text,
            before=tuple(row.before),
            after=tuple(row.after),
            source=sources[row.source_id],
        )
        for row in db.execute(select(sentences).order_by(sentences.c.id))
    ]
