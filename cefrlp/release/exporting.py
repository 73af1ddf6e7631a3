"""Writing the release zip. The same project gives the same bytes."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from cefrlp import __version__
from cefrlp.consolidation.agreement import UNASKED
from cefrlp.curation.consolidating import Consolidation, read_consolidation, weighted_targets
from cefrlp.datasets.release_format import json_lines, layout, pages, sources, tsv
from cefrlp.datasets.release_format.json_lines import Judgment, Manifest
from cefrlp.errors import CefrlpError, InputError
from cefrlp.files.atomic import atomic
from cefrlp.files.replacing import RELEASE, check_replace
from cefrlp.project import Project
from cefrlp.records import AnnotatorKind, Label, Target, UsedResource
from cefrlp.release import card
from cefrlp.release.licences import release_licence
from cefrlp.store.annotators import read_annotators
from cefrlp.store.database import batches
from cefrlp.store.history import read_resources
from cefrlp.store.judgments import every_comment

_RELEASED_SETTINGS: dict[str, Any] = {
    "sentences": True,
    "candidates": True,
    "selection": True,
    "annotation": {"annotators", "keep", "set_size"},
    "release": True,
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Export:
    path: Path
    targets: int
    candidates: int
    sets: int
    incomplete: int
    licence: str
    annotator_kinds: list[AnnotatorKind]
    has_tsv: bool


def export(project: Project, path: str | Path, *, force: bool = False) -> Export:
    """Write the complete sets as a release. Incomplete ones are left out and counted.

    Only with `force` does it replace a file that is not a release.
    """
    path, settings = Path(path), project.settings
    if path.suffix.lower() != ".zip":
        raise InputError(path, "a release's name must end in .zip.")
    check_replace(path, RELEASE, force=force)
    with project.reading() as db:
        result = read_consolidation(db, settings.annotation)
        targets = weighted_targets(db, result)
        annotators, resources = read_annotators(db), read_resources(db)
        said = every_comment(db) if settings.release.comments else {}
    if not targets:
        raise CefrlpError(
            "No annotation set is complete, so there is no release. See cefrlp status."
        )

    present = {id for done in result.complete for id in done.judged.annotators}
    contributors = [annotator for annotator in annotators if annotator.id in present]
    pseudonyms = {a.id: f"annotator-{number}" for number, a in enumerate(contributors, 1)}
    manifest = Manifest(
        format=layout.FORMAT,
        generator=f"cefrlp {__version__}",
        name=settings.release.name,
        licence=release_licence(settings.release.licence, _licences(targets, resources)),
        annotators={pseudonyms[a.id]: a.kind for a in contributors},
        statistics=_statistics(result, targets, sum(a.excluded for a in annotators)),
        settings=_without_folders(settings.model_dump(mode="json", include=_RELEASED_SETTINGS)),
        resources=resources,
        checksums={},
    )
    has_tsv = manifest.statistics["kept"] == [layout.TSV_LABELS]
    files = {
        **({layout.TSV: tsv.tsv_lines(targets)} if has_tsv else {}),
        layout.SOURCE_INFO: sources.source_info(targets),
        layout.SOURCE_INDEX: sources.source_index(targets),
        layout.TARGETS: json_lines.target_lines(targets),
        layout.JUDGMENTS: json_lines.judgment_lines(_judgments(result, targets, pseudonyms, said)),
    }
    with atomic(path) as partial, ZipFile(partial, "w") as archive:
        checksums = {name: _write(archive, name, lines) for name, lines in files.items()}
        for name, text in card.descriptions(
            replace(manifest, checksums=checksums), targets
        ).items():
            checksums[name] = _write(archive, name, [text])
        text = json_lines.manifest_text(replace(manifest, checksums=checksums))
        _write(archive, layout.MANIFEST, [text])
        for name, page in pages.pages(targets):
            archive.writestr(_member(name), page)
    return Export(
        path=path,
        targets=result.targets,
        candidates=result.candidates,
        sets=result.sets,
        incomplete=result.incomplete,
        licence=manifest.licence,
        annotator_kinds=sorted(set(manifest.annotators.values())),
        has_tsv=has_tsv,
    )


def _member(name: str) -> ZipInfo:
    member = ZipInfo(f"{layout.FOLDER}/{name}")  # dated 1980, whenever it is written
    member.compress_type, member.create_system, member.external_attr = ZIP_DEFLATED, 3, 0o644 << 16
    return member


def _write(archive: ZipFile, name: str, lines: Iterable[str]) -> str:
    digest = hashlib.sha256()
    with archive.open(_member(name), "w", force_zip64=True) as file:
        for batch in batches(lines, 200):
            file.write(chunk := "".join(batch).encode())
            digest.update(chunk)
    return digest.hexdigest()


def _licences(targets: Sequence[Target], resources: Sequence[UsedResource]) -> dict[str, str]:
    found = {book.licence: book.title or book.book for book in sources.books(targets).values()}
    return found | {used.licence: used.name for used in resources if used.role == "release"}


def _without_folders(value: Any) -> Any:
    """Settings with each file cut to its name: a curator's folders are not for release."""
    if isinstance(value, dict):
        return {k: v if k == "release" else _without_folders(v) for k, v in value.items()}
    return value.replace("\\", "/").rpartition("/")[2] if isinstance(value, str) else value


def _statistics(result: Consolidation, targets: Sequence[Target], excluded: int) -> dict[str, Any]:
    counts = ["targets", "candidates", "sets", "incomplete"]
    agreement = [f"{a}_{b}" for a in ("kappa", "undefined", "alpha") for b in ("before", "after")]
    figures = {name: getattr(result, name) for name in counts + agreement}
    return {
        # Rounded, so that the last bits of a sum do not change the zip.
        **{name: value and round(value, 10) for name, value in figures.items()},
        "paraphrasable": result.candidates - result.weights[0],
        "kept": sorted({len(done.kept) for done in result.complete}),
        "overrides": sum(c.override is not None for t in targets for c in t.candidates),
        "excluded_annotators": excluded,
    }


def _judgments(
    result: Consolidation,
    targets: Sequence[Target],
    pseudonyms: Mapping[int, str],
    said: Mapping[tuple[int, int], str],
) -> Iterator[Judgment]:
    by_id, labels = {int(t.id): t for t in targets}, list(Label)
    for done in result.complete:
        judged = done.judged
        own = [by_id[id] for id in dict.fromkeys(judged.targets.tolist())]
        name = str(judged.set_id)
        items = [(t.id, c.word) for t in own for c in t.candidates if (c.set or t.set) == name]
        columns = list(zip(items, judged.candidates.tolist(), strict=True))
        for row, who in enumerate(judged.annotators):
            cells = zip(
                columns, judged.labels[row].tolist(), done.counted[row].tolist(), strict=True
            )
            for ((target, word), id), label, counted in cells:
                if label != UNASKED:
                    yield Judgment(
                        set=name,
                        target=target,
                        candidate=word,
                        annotator=pseudonyms[who],
                        label=labels[label],
                        dropped=not counted,
                        comment=said.get((who, id), ""),
                    )
