"""Each annotator's work and quality, and excluding, restoring and erasing one."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import median

import numpy as np
from sqlalchemy import Connection, case, func, select

from cefrlp.consolidation.agreement import kept_annotators, mean_defined, pairwise_agreement
from cefrlp.project import Project
from cefrlp.records import AnnotatorKind, Label
from cefrlp.settings.annotation import AnnotationSettings
from cefrlp.store.annotators import Annotator, named_annotator, read_annotators
from cefrlp.store.history import log
from cefrlp.store.labels import read_labels
from cefrlp.store.places import State
from cefrlp.store.schema.annotation import annotators, assignments, check_answers, judgments
from cefrlp.store.schema.content import sets

# A warning is a reason to look at someone's labels, never a ground for withholding pay.
_RANDOM_KAPPA = 0.1
_CONSTANT_SHARE = 0.95
_FAST_SECONDS = 1.0
_PASSING_SHARE = 0.6


@dataclass(frozen=True, slots=True, kw_only=True)
class AnnotatorReport:
    name: str
    kind: AnnotatorKind
    platform_id: str | None
    excluded: bool
    sets: int  # sets, judgments and minutes are all work done, whatever became of it
    judgments: int
    minutes: float | None
    seconds_per_judgment: float | None  # the median over their timed sets
    agreement: float | None  # Cohen's kappa with each other annotator of a set, averaged
    labels: dict[str, int]
    checks: int
    checks_passed: int
    dropped: int
    warnings: list[str]


@dataclass
class _Tally:
    kappas: list[float] = field(default_factory=list)
    labels: Counter[int] = field(default_factory=Counter)
    work: list[tuple[int, float | None]] = field(default_factory=list)  # judgments, seconds
    checks: tuple[int, int] = (0, 0)
    dropped: int = 0


def annotator_reports(project: Project) -> list[AnnotatorReport]:
    """Every annotator. Random, constant and too-fast ones come first, then the least agreeing."""
    tallies: dict[int, _Tally] = defaultdict(_Tally)
    with project.reading() as db:
        everyone = read_annotators(db)
        excluded = {annotator.id for annotator in everyone if annotator.excluded}
        _tally_labels(db, project.settings.annotation, excluded, tallies)
        _tally_work(db, tallies)
    reports = [_report(annotator, tallies[annotator.id]) for annotator in everyone]
    return sorted(reports, key=lambda r: (not r.warnings, r.agreement is None, r.agreement, r.name))


def _tally_labels(
    db: Connection, settings: AnnotationSettings, excluded: set[int], tallies: dict[int, _Tally]
) -> None:
    counts = {row.id: row for row in db.execute(select(sets))}
    for set_id, judged in read_labels(db, excluded=True).items():
        counted = [row for row, id in enumerate(judged.annotators) if id not in excluded]
        sums = pairwise_agreement(judged.labels)[0][:, counted].sum(axis=1).tolist()
        totals = (judged.labels[:, :, None] == np.arange(len(Label))).sum(axis=1).tolist()
        for row, id in enumerate(judged.annotators):
            tallies[id].labels.update(dict(enumerate(totals[row])))
            if others := len(counted) - (row in counted):
                tallies[id].kappas.append(sums[row] / others)
        if len(counted) >= (counts[set_id].places or settings.annotators):
            kept = kept_annotators(judged.labels[counted], counts[set_id].keep or settings.keep)
            for position, row in enumerate(counted):
                tallies[judged.annotators[row]].dropped += position not in kept


def _tally_work(db: Connection, tallies: dict[int, _Tally]) -> None:
    a = assignments.c
    size = select(func.count()).where(judgments.c.assignment_id == a.id).scalar_subquery()
    done = a.state.in_([State.SUBMITTED, State.SET_ASIDE])
    for id, judged, seconds in db.execute(select(a.annotator_id, size, a.seconds).where(done)):
        tallies[id].work.append((judged, seconds))
    passed = func.sum(case((check_answers.c.passed, 1), else_=0))
    query = select(a.annotator_id, func.count(), passed).join(check_answers)
    for id, checks, passes in db.execute(query.group_by(a.annotator_id)):
        tallies[id].checks = checks, passes


def _report(annotator: Annotator, tally: _Tally) -> AnnotatorReport:
    timed = [(size, seconds) for size, seconds in tally.work if size and seconds is not None]
    pace = median(seconds / size for size, seconds in timed) if timed else None
    agreement, (checks, passed) = mean_defined(tally.kappas), tally.checks
    constant = max(tally.labels.values(), default=0) > _CONSTANT_SHARE * tally.labels.total()
    signs = {
        "constant": constant,
        "random": not constant and agreement is not None and agreement < _RANDOM_KAPPA,
        "too fast": pace is not None and pace < _FAST_SECONDS,
        "fails checks": passed < _PASSING_SHARE * checks,
    }
    return AnnotatorReport(
        name=annotator.name,
        kind=annotator.kind,
        platform_id=annotator.platform_id,
        excluded=annotator.excluded,
        sets=len(tally.work),
        judgments=sum(size for size, _ in tally.work),
        minutes=sum(seconds for _, seconds in timed) / 60 if timed else None,
        seconds_per_judgment=pace,
        agreement=agreement,
        labels={label.text: tally.labels[label] for label in reversed(Label)},
        checks=checks,
        checks_passed=passed,
        dropped=tally.dropped,
        warnings=[sign for sign, shown in signs.items() if shown],
    )


def exclude(project: Project, *names: str, reason: str = "", undo: bool = False) -> list[str]:
    """Leave annotators out of kappa, weights and releases, and reopen their places.

    Their judgments stay stored, so `undo` brings everything back. Returns the names that changed.
    """
    changed = []
    with project.writing() as db:
        for annotator in [named_annotator(db, name) for name in dict.fromkeys(names)]:
            if annotator.excluded == undo:
                db.execute(annotators.update().filter_by(id=annotator.id).values(excluded=not undo))
                log(db, "restore" if undo else "exclude", annotator=annotator.name, reason=reason)
                changed.append(annotator.name)
    return changed


def exclude_simulated(project: Project) -> list[str]:
    with project.reading() as db:
        simulated = read_annotators(db, annotators.c.kind == AnnotatorKind.SIMULATED.value)
    return exclude(project, *(annotator.name for annotator in simulated), reason="rehearsal")


def erase_platform_id(project: Project, name: str) -> None:
    """Forget for good who a crowd worker is. Their judgments stay, under their name here."""
    with project.writing() as db:
        annotator = named_annotator(db, name)
        if annotator.platform_id is not None:
            db.execute(annotators.update().filter_by(id=annotator.id).values(platform_id=None))
            log(db, "erase", annotator=annotator.name)
    project.database.forget_old_pages()
