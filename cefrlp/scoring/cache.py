"""Rankers' scores, kept target by target, so that long runs resume and splits share them."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import fields

from cefrlp.progress import notice
from cefrlp.records import Target
from cefrlp.resources import cache_dir

FORMAT = 1

Alternatives = list[list[float]]


class ScoreCache:
    """One ranker's scores. Trouble with the cache costs time, and never the run."""

    def __init__(self, ranker: str) -> None:
        name = hashlib.sha256(ranker.encode(errors="replace")).hexdigest()[:32]
        self.path = cache_dir() / "scores" / f"format-{FORMAT}" / f"{name}.sqlite"
        self.usable = True

    @staticmethod
    def key(target: Target) -> bytes:
        """A digest of all that a ranker sees of the target."""
        seen = [getattr(target, f.name) for f in fields(target) if f.name != "candidates"]
        seen += [(c.word, c.level, c.origin) for c in target.candidates]
        return hashlib.sha256(json.dumps(seen, default=repr).encode()).digest()[:16]

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Alternatives]:
        query = f"SELECT target, scores FROM scores WHERE target IN ({','.join('?' * len(keys))})"
        found = {}
        with self._database() as database:
            found = {key: json.loads(scores) for key, scores in database.execute(query, keys)}
        return found

    def put(self, scores: Mapping[bytes, Alternatives]) -> None:
        rows = [(key, json.dumps(values)) for key, values in scores.items()]
        with self._database() as database:
            database.executemany("INSERT OR REPLACE INTO scores VALUES (?, ?)", rows)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """A transaction. Once the file has failed, an empty database stands in for it."""
        try:
            database = self._connect()
        except (sqlite3.Error, OSError) as error:
            self._give_up(error)
            database = self._connect()
        try:
            with closing(database), database:
                yield database
        except (sqlite3.Error, ValueError) as error:
            self._give_up(error)

    def _connect(self) -> sqlite3.Connection:
        if self.usable:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self.path if self.usable else ":memory:", timeout=60)
        try:
            database.execute("PRAGMA synchronous = NORMAL")
            database.execute("CREATE TABLE IF NOT EXISTS scores (target PRIMARY KEY, scores)")
        except sqlite3.Error:
            database.close()
            raise
        return database

    def _give_up(self, error: Exception) -> None:
        self.usable = False
        notice(f"Going on without the score cache ({error}). It is safe to delete {self.path}.")
