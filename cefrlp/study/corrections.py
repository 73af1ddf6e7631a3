"""Correcting what is stored of a target. Annotators see no level, so any set's may change."""

from dataclasses import replace

from sqlalchemy import Connection

from cefrlp.corpus.licences import stated_licence
from cefrlp.errors import CefrlpError
from cefrlp.levels.grader import Levels
from cefrlp.levels.senses import with_level
from cefrlp.project import Project
from cefrlp.records import Candidate, Level, LevelSource, Source, Target
from cefrlp.store.drafts import draft_ids
from cefrlp.store.history import log, record_resource, refuse_stale_entry
from cefrlp.store.sentences import add_sources, change_source, sources_in_use
from cefrlp.store.targets import change_candidate, change_target, read_targets

_LISTED = (LevelSource.CEFR_J, LevelSource.OCTANOVE)


def correct_level(
    db: Connection, target: Target, word: str | None, level: Level, **logged: object
) -> bool:
    """Give a candidate, or with `None` the target, the curator's level. True if that is new."""
    old = target if word is None else next(c for c in target.candidates if c.word == word)
    if old.level == level:
        return False
    _store_level(db, target, word, level, LevelSource.OWN)
    if word is not None:
        change_candidate(db, int(target.id), word, regraded=True)
    log(
        db,
        "vet: level",
        target=int(target.id),
        candidate=word,
        level=level,
        was=old.level,
        **logged,
    )
    return True


def correct_source(db: Connection, target: Target, new: Target) -> bool:
    """Give a target the licence and the credit that `new` states. True if that changes either."""
    if not new.source:
        return False
    old = target.source or replace(new.source, licence="", credit="")
    licence, credit = new.source.licence or old.licence, new.source.credit or old.credit
    if (source := replace(old, licence=licence, credit=credit)) == old:
        return False
    change_target(db, int(target.id), source_id=add_sources(db, [source])[source])
    was = {"licence": old.licence, "credit": old.credit}
    log(db, "correct", target=int(target.id), licence=licence, credit=credit, was=was)
    return True


def read_books(project: Project) -> list[Source]:
    """Each book that sentences or targets came from, once for each licence and credit."""
    with project.reading() as db:
        return list(dict.fromkeys(replace(s, module="", url="") for s in sources_in_use(db)))


def correct_book(
    project: Project, book: str, *, licence: str = "", credit: str = "", seen: int | None = None
) -> int:
    """Give all that came from a book a licence or a credit, and count the parts that changed."""
    terms = {"licence": stated_licence(licence), "credit": credit.strip()}
    with project.writing() as db:
        refuse_stale_entry(db, seen, ["terms"], book=book)
        if not (parts := [source for source in sources_in_use(db) if source.book == book]):
            raise CefrlpError(f"The project has no book {book!r}.")
        changes = {old: replace(old, **{k: v for k, v in terms.items() if v}) for old in parts}
        changes = {old: new for old, new in changes.items() if new != old}
        for old, new in changes.items():
            change_source(db, old, new)
        if changes:
            log(db, "terms", book=book, licence=new.licence, credit=new.credit)
    return len(changes)


def regrade(db: Connection, levels: Levels) -> int:
    """Look the levels up again, and count those that changed. The curator's own stay.

    In an open set, only a level that is missing or estimated gives way, and only to a listed one.
    """
    drafts, changed = set(map(str, draft_ids(db))), 0
    for target in read_targets(db):
        graded: list[tuple[str | None, Target | Candidate]] = [(None, target)]
        for word, old in graded + [(c.word, c) for c in target.candidates]:
            is_open = old.level is None or old.level_source is LevelSource.ESTIMATE
            if not (is_open or (target.id in drafts and old.level_source in _LISTED)):
                continue
            grade = levels.grade_own(word or target.lemma, target.pos)
            if not grade or grade == (old.level, old.level_source):
                continue
            if target.id in drafts or grade.source is not LevelSource.ESTIMATE:
                _store_level(db, target, word, *grade)
                changed += 1
    if changed:
        log(db, "regrade", levels=changed)
        for origin in levels.origins:
            record_resource(db, origin)
    return changed


def _store_level(
    db: Connection, target: Target, word: str | None, level: Level, source: LevelSource
) -> None:
    own = {"level": level.value, "level_source": source.value}
    if word is None:
        in_sense = with_level(target, level).sense_level
        change_target(db, int(target.id), **own, sense_level=in_sense and in_sense.value)
    else:
        change_candidate(db, int(target.id), word, **own)
