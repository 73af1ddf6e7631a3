"""Bringing a release into a project: its targets, its sets and its judgments."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from sqlalchemy import Connection, Table, select

from cefrlp.annotation.batch import Batch
from cefrlp.annotation.items import Items
from cefrlp.datasets.cefr_lp import read_files
from cefrlp.datasets.release_format import json_lines, layout
from cefrlp.datasets.release_format.files import ReleaseFiles, open_release
from cefrlp.datasets.release_format.json_lines import Judgment
from cefrlp.errors import InputError
from cefrlp.records import AnnotatorKind, Target, UsedResource
from cefrlp.resources.table import RESOURCES
from cefrlp.store.annotators import add_annotator
from cefrlp.store.database import insert_all, next_id
from cefrlp.store.history import record_resource
from cefrlp.store.labels import read_labels
from cefrlp.store.schema import content
from cefrlp.store.targets import insert_targets, target_key


def import_release(db: Connection, path: Path) -> Counter[str]:
    """Sets keep their own annotators and counts. Ids carry over unless they are taken."""
    with open_release(path) as files:
        dataset = read_files(files)
        if any(target.set is None for target in dataset):
            problem = f"only {layout.PAGES} tells its annotation sets; import the whole release."
            raise InputError(path, problem)
        new = _new_targets(db, path, dataset.targets)
        if not new:
            return Counter(repeated=sum(len(c.labels) for t in dataset for c in t.candidates))

        set_ids = _numbers(db, content.sets, (str(t.set) for t in new))
        target_ids = _numbers(db, content.targets, (t.id for t in new))
        keep = {str(t.set): len(t.candidates[0].labels) for t in new}
        insert_all(db, content.sets, ({"id": set_ids[s], "keep": keep[s]} for s in set_ids))
        insert_targets(db, new, list(target_ids.values()), [set_ids[str(t.set)] for t in new])

        kinds, judgments = _annotators_and_judgments(db, files, new, dataset.checksum)
        tag = dataset.checksum[:6]
        who = {name: add_annotator(db, f"{tag}-{name}", kind).id for name, kind in kinds.items()}
        batch, ids = Batch(files.where(layout.JUDGMENTS), "release"), Items(db).ids
        in_set = defaultdict(set)
        for line, j in judgments:
            if j.set in set_ids:
                try:
                    id, annotator = ids[target_ids[j.target]][j.candidate], who[j.annotator]
                except KeyError as error:
                    raise InputError(batch.file, f"the release has no {error}.", line) from None
                batch.add(set_ids[j.set], annotator, id, j.label, line, j.comment)
                in_set[set_ids[j.set]].add(annotator)
    for set_id, annotators in in_set.items():
        db.execute(content.sets.update().filter_by(id=set_id).values(places=len(annotators)))
    return batch.store(db) + Counter(targets=len(new), sets=len(set_ids))


def _new_targets(db: Connection, path: Path, targets: Sequence[Target]) -> list[Target]:
    """The targets of the sets that the project lacks. The rest must be there with their labels."""
    keys = [target_key(target) for target in targets]
    if len(set(keys)) < len(keys):
        raise InputError(path, "two of its targets are the same word of the same sentence.")
    stored = dict(db.execute(select(content.targets.c.key, content.targets.c.id)).all())
    known_sets = {t.set for t, key in zip(targets, keys, strict=True) if key in stored}
    if known_sets:
        items, judged = Items(db), read_labels(db, excluded=True)
        withdrawn = set(db.scalars(select(content.targets.c.id).filter_by(withdrawn=True)))
        columns = {
            id: column.tobytes()
            for s in judged.values()
            for id, column in zip(s.candidates.tolist(), s.labels.T, strict=True)
        }
        for t, key in zip(targets, keys, strict=True):
            if t.set not in known_sets or stored.get(key) in withdrawn:
                continue
            ids = items.ids.get(stored.get(key, -1), {})
            if any(
                Counter(c.labels) - Counter(columns.get(ids.get(c.word), b"")) for c in t.candidates
            ):
                raise InputError(
                    path,
                    f"the project has targets of set {t.set}, but not the labels of target {t.id}. "
                    "Import the release into a new project.",
                )
    return [t for t in targets if t.set not in known_sets]


def _numbers(db: Connection, table: Table, names: Iterable[str]) -> dict[str, int]:
    wanted, taken = list(dict.fromkeys(names)), set(db.scalars(select(table.c.id)))
    own = {name: int(name) for name in wanted if name.isdecimal() and len(name) < 10}
    if len(set(own.values()) - taken) == len(wanted):
        return own
    return {name: id for id, name in enumerate(wanted, next_id(db, table))}


def _annotators_and_judgments(
    db: Connection, files: ReleaseFiles, targets: Sequence[Target], checksum: str
) -> tuple[Mapping[str, AnnotatorKind], Iterator[tuple[int, Judgment]]]:
    """Also notes whose work this is, so that a later release credits it and obeys its licence."""
    if layout.TARGETS in files:
        manifest = json_lines.read_manifest(files)
        for used in manifest.resources:
            record_resource(db, used)
        name, licence, credit = manifest.name, manifest.licence, ""
        kinds, judgments = manifest.annotators, json_lines.read_judgments(files)
    else:
        name, licence, credit = "CEFR-LP", RESOURCES["cefr-lp"].licence, RESOURCES["cefr-lp"].credit
        kinds = {j.annotator: AnnotatorKind.PERSON for _, j in _column_judgments(targets)}
        judgments = _column_judgments(targets)
    record_resource(
        db,
        UsedResource(role="release", name=name, version=checksum, licence=licence, credit=credit),
    )
    return kinds, judgments


def _column_judgments(targets: Sequence[Target]) -> Iterator[tuple[int, Judgment]]:
    """The original's four columns, as annotators local to their set."""
    rows = ((t, c) for t in targets for c in t.candidates)
    for line, (t, c) in enumerate(rows, 2):
        place = {"set": str(t.set), "target": t.id, "candidate": c.word}
        for column, label in enumerate(c.labels, 1):
            name = f"set{t.set}-{column}"
            if label is not None:
                yield line, Judgment(**place, annotator=name, label=label, dropped=False)
