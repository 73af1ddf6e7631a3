"""The original CEFR-LP release, and every release of ours."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cefrlp.datasets.release_format import json_lines, layout, pages, sources, tsv
from cefrlp.datasets.release_format.files import ReleaseFiles, open_release
from cefrlp.errors import InputError
from cefrlp.records import AnnotatorKind, Dataset, Target


def read_release(path: Path) -> Dataset:
    """A zip or its folder; or a lone `targets.jsonl`, or `CEFR-LP.tsv` (which has no sets)."""
    with open_release(path) as files:
        return replace(read_files(files), name=path.stem or path.absolute().name)


def read_files(files: ReleaseFiles) -> Dataset:
    kinds = {AnnotatorKind.PERSON}
    ours = layout.MANIFEST in files or layout.TARGETS in files
    if ours and len(files.members) > 1:
        kinds = set(json_lines.read_manifest(files).annotators.values())
    if ours:
        targets, read = json_lines.read_targets(files), layout.TARGETS
    else:
        targets, read = _read_original_layout(files), layout.TSV
    if not targets:
        raise InputError(files.where(read), "it has no targets.")
    return Dataset(
        name=files.path.stem,
        targets=tuple(targets),
        checksum=_checksum(targets),
        annotator_kinds=tuple(sorted(kinds)),
    )


def _read_original_layout(files: ReleaseFiles) -> list[Target]:
    targets, row_ids = tsv.read_tsv(files.where(layout.TSV), files.lines(layout.TSV))
    sets, books = pages.read_sets(files, targets), sources.read_sources(files, row_ids)
    return [replace(t, set=sets.get(t.id), source=books.get(t.id)) for t in targets]


def _checksum(targets: Sequence[Target]) -> str:
    digest = hashlib.sha256()
    for t in targets:
        context = " ".join((*t.before_tokens, "|", *t.tokens, "|", *t.after_tokens))
        offered = "\t".join(f"{c.word} {c.level} {c.weight:g}" for c in t.candidates)
        digest.update(
            f"{t.id} {t.lemma} {t.pos} {t.level} {t.index} {context}\t{offered}\n".encode()
        )
    return digest.hexdigest()
