"""The targets that annotators disagree on most, or flagged as broken."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection

from cefrlp.consolidation.agreement import label_counts
from cefrlp.consolidation.judged import SetLabels
from cefrlp.project import Project
from cefrlp.records import Label, Target
from cefrlp.store.annotators import read_annotators
from cefrlp.store.labels import read_labels
from cefrlp.store.review import read_comments, read_flags
from cefrlp.store.targets import read_targets


@dataclass(frozen=True, slots=True, kw_only=True)
class DisputedCandidate:
    word: str
    override: int | None
    labels: dict[str, Label]  # by annotator, as are the comments
    comments: dict[str, str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Dispute:
    target: Target
    disagreement: float  # the variance of a candidate's labels, 0 to 1, averaged
    flagged_by: list[str]
    candidates: list[DisputedCandidate]


def disputes(project: Project, *, limit: int = 20, offset: int = 0) -> list[Dispute]:
    """Judged targets: the most flagged first, then by disagreement."""
    with project.reading() as db:
        judged, flagged = read_labels(db), read_flags(db)
        if not judged:
            return []
        disagreement = _disagreement(list(judged.values()))
        order = sorted(disagreement, key=lambda t: (-len(flagged.get(t, ())), -disagreement[t], t))
        chosen = order[offset : offset + limit]
        targets = {int(t.id): t for t in read_targets(db, ids=chosen)}
        names = {annotator.id: annotator.name for annotator in read_annotators(db)}
        return [
            Dispute(
                target=targets[id],
                disagreement=disagreement[id],
                flagged_by=flagged.get(id, []),
                candidates=_candidates(db, targets[id], judged[int(str(targets[id].set))], names),
            )
            for id in chosen
        ]


def _disagreement(sets: list[SetLabels]) -> dict[int, float]:
    counts = np.concatenate([label_counts(judged.labels) for judged in sets])
    shares, values = counts / counts.sum(axis=1, keepdims=True), np.arange(len(Label))
    variance = shares @ values**2 - (shares @ values) ** 2
    ids, group = np.unique(np.concatenate([s.targets for s in sets]), return_inverse=True)
    means = np.bincount(group, variance) / np.bincount(group)
    return dict(zip(ids.tolist(), means.round(10).tolist(), strict=True))


def _candidates(
    db: Connection, target: Target, judged: SetLabels, names: dict[int, str]
) -> list[DisputedCandidate]:
    said = read_comments(db, judged.set_id)
    columns = np.flatnonzero(judged.targets == int(target.id))
    return [
        DisputedCandidate(
            word=candidate.word,
            override=candidate.override,
            labels={
                names[who]: Label(label)
                for who, label in zip(judged.annotators, judged.labels[:, column], strict=True)
                if label >= 0
            },
            comments=said[int(judged.candidates[column])],
        )
        for candidate, column in zip(target.candidates, columns, strict=True)
    ]
