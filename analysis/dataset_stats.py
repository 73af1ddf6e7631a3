"""`stats`: the paper's Tables 3 and 4 for any dataset, and its annotators' agreement."""

from dataclasses import asdict, dataclass

import numpy as np

from cefrlp.consolidation import agreement
from cefrlp.datasets.counts import Counts, count
from cefrlp.records import AnnotatorKind, Pos

from .benchmark import DatasetLike, as_dataset
from .caveats import annotator_caveats
from .formats import Table, as_text, number
from .results import FORMAT


@dataclass(frozen=True, slots=True, kw_only=True)
class Stats(Counts):
    """`kappa` is Fleiss', per annotation set and then averaged; `alpha` is over all candidates.

    They and `sets` are `None` for a dataset without annotation sets or labels.
    """

    sets: int | None
    kappa: float | None
    sets_without_kappa: int
    alpha: float | None
    dataset: str
    protocol: str
    checksum: str
    annotator_kinds: tuple[AnnotatorKind, ...]
    format: int = FORMAT

    def __str__(self) -> str:
        return as_text(stats_tables(self))


def stats(dataset: DatasetLike, *, all_candidates: bool = False) -> Stats:
    """The counts and agreement of a dataset, given by name, by path or as loaded."""
    loaded = as_dataset(dataset, all_candidates=all_candidates)
    sets = agreement.labels_by_set(loaded.targets).values()
    kappas = [agreement.fleiss_kappa(labels) for labels in sets]
    counts = [agreement.label_counts(labels) for labels in sets]
    return Stats(
        **asdict(count(loaded)),
        sets=len({target.set for target in loaded} - {None}) or None,
        kappa=agreement.mean_defined(kappas),
        sets_without_kappa=kappas.count(None),
        alpha=agreement.ordinal_alpha(np.concatenate(counts)) if counts else None,
        dataset=loaded.name,
        protocol=loaded.protocol,
        checksum=loaded.checksum,
        annotator_kinds=loaded.annotator_kinds,
    )


def stats_tables(found: Stats) -> list[Table]:
    rows = [
        ["targets", f"{found.targets:,}"],
        *([f"{pos.name.lower()}s", f"{found.parts_of_speech[pos]:,}"] for pos in Pos),
        ["targets that GAP can score", f"{found.scorable:,}"],
        ["lemmas", f"{found.lemmas:,}"],
        ["candidates", f"{found.candidates:,}"],
        ["candidates per target", number(found.candidates_per_target, 1)],
        ["paraphrasable candidates per target", number(found.paraphrasable_per_target, 2)],
    ]
    if found.sets:
        rows += [
            ["annotation sets", f"{found.sets:,}"],
            ["Fleiss' kappa, mean over sets", number(found.kappa, 4)],
            ["Krippendorff's ordinal alpha", number(found.alpha, 4)],
        ]
    notes = annotator_caveats(found.dataset, found.annotator_kinds)
    if found.sets_without_kappa:
        notes.append(f"Kappa is undefined in {found.sets_without_kappa:,} of the sets.")
    title = f"{found.dataset} ({found.protocol})"
    tables = [Table(title=title, columns=["Measure", "Value"], align="lr", rows=rows, notes=notes)]
    if found.target_levels or found.candidate_levels:
        tables.append(_levels(found))
    return tables


def _levels(found: Stats) -> Table:
    columns = (found.target_levels, found.targets), (found.candidate_levels, found.candidates)
    rows = [
        [level, *(f"{counts.get(level, 0):,}" for counts, _ in columns)]
        for level in found.target_levels or found.candidate_levels
    ]
    if any(unknown := [total - sum(counts.values()) for counts, total in columns]):
        rows.append(["unknown", *(f"{left:,}" for left in unknown)])
    return Table(
        title=f"CEFR levels in {found.dataset}",
        columns=["Level", "Targets", "Candidates"],
        align="lrr",
        rows=rows,
    )
