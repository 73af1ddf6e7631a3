"""Bringing a release into a project: its targets, its sets and its judgments."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sqlalchemy import Connection

from cefrlp.annotation.intake import Answer, receive_all
from cefrlp.annotation.items import Items
from cefrlp.datasets.cefr_lp import read_files
from cefrlp.datasets.release_format import json_lines, layout
from cefrlp.datasets.release_format.files import open_release
from cefrlp.datasets.release_format.json_lines import Judgment
from cefrlp.errors import InputError
from cefrlp.records import AnnotatorKind, Dataset, Design, Target, UsedResource
from cefrlp.resources.table import RESOURCES
from cefrlp.settings.annotation import AnnotationSettings
from cefrlp.store import places
from cefrlp.store.annotators import add_annotator
from cefrlp.store.history import record_resource
from cefrlp.store.labels import read_labels
from cefrlp.store.sets import add_sets, change_set, set_ids_in_use, set_sizes
from cefrlp.store.targets import (
    candidate_ids,
    insert_targets,
    target_ids_in_use,
    target_key,
    target_states,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Release:
    """A release that has been read, so that storing it keeps other writers waiting only briefly."""

    path: Path
    dataset: Dataset
    kinds: Mapping[str, AnnotatorKind]
    resources: list[UsedResource]
    # By set and annotator. Candidates are numbered through the dataset, from 0.
    answers: dict[tuple[str, str], Answer]


def read_release(path: Path) -> Release:
    with open_release(path) as files:
        dataset = read_files(files)
        if any(target.set is None for target in dataset):
            problem = f"only {layout.PAGES} tells its annotation sets; import the whole release."
            raise InputError(path, problem)
        # Whose work this is, so that a later release credits it and obeys its licence.
        own = UsedResource(role="release", name="CEFR-LP", version=dataset.checksum)
        if layout.TARGETS in files:
            manifest = json_lines.read_manifest(files)
            kinds, judgments = manifest.annotators, json_lines.read_judgments(files)
            resources = [
                *manifest.resources,
                replace(own, name=manifest.name, licence=manifest.licence),
            ]
        else:
            judgments, original = _column_judgments(dataset.targets), RESOURCES["cefr-lp"]
            kinds = {
                j.annotator: AnnotatorKind.PERSON for _, j in _column_judgments(dataset.targets)
            }
            resources = [replace(own, licence=original.licence, credit=original.credit)]
        answers = _answers(files.where(layout.JUDGMENTS), dataset, kinds, judgments)
    return Release(path=path, dataset=dataset, kinds=kinds, resources=resources, answers=answers)


def _answers(
    file: Path, dataset: Dataset, kinds: Collection[str], judgments: Iterable[tuple[int, Judgment]]
) -> dict[tuple[str, str], Answer]:
    items = ((c.set or t.set, t.id, c.word) for t in dataset for c in t.candidates)
    numbers = {item: number for number, item in enumerate(items)}
    labels: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    said: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for line, j in judgments:
        if (number := numbers.get((j.set, j.target, j.candidate))) is None:
            problem = f"the release has no {j.candidate!r} for target {j.target} in set {j.set}."
            raise InputError(file, problem, line)
        if j.annotator not in kinds:
            raise InputError(file, f"the release has no {j.annotator!r}.", line)
        if labels[j.set, j.annotator].setdefault(number, j.label) != j.label:
            raise InputError(file, f"this conflicts with {j.annotator}'s earlier label.", line)
        if j.comment:
            said[j.set, j.annotator][number] = j.comment
    return {
        key: Answer(candidates=array("i", own), labels=array("b", own.values()), comments=said[key])
        for key, own in labels.items()
    }


def import_release(db: Connection, settings: AnnotationSettings, release: Release) -> Counter[str]:
    """Sets keep their own annotators, counts and design. Ids carry over unless they are taken."""
    dataset = release.dataset
    if not (new := _new_targets(db, release.path, dataset.targets)):
        return Counter(repeated=sum(len(answer.labels) for answer in release.answers.values()))
    set_ids = _numbers(set_ids_in_use(db), (c.set or str(t.set) for t in new for c in t.candidates))
    target_ids = _numbers(target_ids_in_use(db), (t.id for t in new))
    add_sets(db, set_ids.values())
    renumbered = [_in_sets(t, set_ids) for t in new]
    insert_targets(db, renumbered, list(target_ids.values()), [set_ids[str(t.set)] for t in new])
    for used in release.resources:
        record_resource(db, used)

    stored = candidate_ids(db, target_ids.values())
    ids = [stored.get((target_ids.get(t.id, 0), c.word), 0) for t in dataset for c in t.candidates]
    tag = dataset.checksum[:6]
    who = {
        name: add_annotator(db, f"{tag}-{name}", kind).id for name, kind in release.kinds.items()
    }
    answers = {
        (set_ids[name], who[annotator]): Answer(
            candidates=[ids[number] for number in answer.candidates],
            labels=answer.labels,
            comments={ids[number]: text for number, text in answer.comments.items()},
        )
        for (name, annotator), answer in release.answers.items()
        if name in set_ids
    }
    claimed = places.claim_all(db, settings, answers, channel="release")
    sizes = set_sizes(db)
    partial = [pair for pair, one in answers.items() if len(one.labels) < sizes[pair[0]]]
    for pair in partial:
        claimed[pair] = places.narrow(db, claimed[pair], answers[pair].candidates)
    receipts = receive_all(db, [(claimed[pair], answer) for pair, answer in answers.items()])
    for name, design in _designs(release).items():
        if name in set_ids:
            change_set(db, set_ids[name], **design, extra=0)
    added = sum(receipt.added for receipt in receipts)
    return Counter(targets=len(new), sets=len(set_ids), judgments=added, finished=len(receipts))


def _in_sets(target: Target, set_ids: Mapping[str, int]) -> Target:
    own = (replace(c, set=str(set_ids[c.set])) if c.set else c for c in target.candidates)
    return replace(target, candidates=tuple(own))


def _designs(release: Release) -> dict[str, dict[str, object]]:
    """Each set's design, as its labels show it."""
    asked = Counter(n for answer in release.answers.values() for n in answer.candidates)
    members = defaultdict(list)
    every = ((c.set or str(t.set), c) for t in release.dataset for c in t.candidates)
    for number, (name, c) in enumerate(every):
        members[name].append((c, asked[number]))
    return {
        name: {
            "design": Design.SCREENED if any(c.settled for c, _ in own) else Design.PAPER,
            "keep": len(own[0][0].labels),
            "places": min([n for c, n in own if not c.settled] or [max(n for _, n in own)]),
        }
        for name, own in members.items()
    }


def _new_targets(db: Connection, path: Path, targets: Sequence[Target]) -> list[Target]:
    """The targets of the sets that the project lacks. The rest must be there with their labels."""
    keys = [target_key(target) for target in targets]
    if len(set(keys)) < len(keys):
        raise InputError(path, "two of its targets are the same word of the same sentence.")
    states = target_states(db)
    stored = {state.key: id for id, state in states.items()}
    known_sets = {t.set for t, key in zip(targets, keys, strict=True) if key in stored}
    if known_sets:
        items, judged = Items(db), read_labels(db, excluded=True)
        columns = {
            id: column.tobytes()
            for s in judged.values()
            for id, column in zip(s.candidates.tolist(), s.labels.T, strict=True)
        }
        for t, key in zip(targets, keys, strict=True):
            if t.set not in known_sets or (key in stored and states[stored[key]].withdrawn):
                continue
            ids = items.ids.get(stored.get(key, 0), {})
            for c in t.candidates:
                released = Counter(int(label) for label in c.labels if label is not None)
                if released - Counter(columns.get(ids.get(c.word, 0), b"")):
                    raise InputError(
                        path,
                        f"the project has targets of set {t.set}, but not the labels of target "
                        f"{t.id}. Import the release into a new project.",
                    )
    return [t for t in targets if t.set not in known_sets]


def _numbers(taken: set[int], names: Iterable[str]) -> dict[str, int]:
    wanted = list(dict.fromkeys(names))
    own = {name: int(name) for name in wanted if name.isdecimal() and len(name) < 10}
    if len(set(own.values()) - taken) == len(wanted):
        return own
    return {name: id for id, name in enumerate(wanted, max(taken, default=0) + 1)}


def _column_judgments(targets: Sequence[Target]) -> Iterator[tuple[int, Judgment]]:
    """The original's four columns, as annotators local to their set."""
    rows = ((t, c) for t in targets for c in t.candidates)
    for line, (t, c) in enumerate(rows, 2):
        place = {"set": str(t.set), "target": t.id, "candidate": c.word}
        for column, label in enumerate(c.labels, 1):
            name = f"set{t.set}-{column}"
            if label is not None:
                yield line, Judgment(**place, annotator=name, label=label, dropped=False)
