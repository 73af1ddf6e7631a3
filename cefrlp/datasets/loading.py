"""Any dataset, by name or by path, as one record type."""

import hashlib
from dataclasses import replace
from importlib import import_module
from os import PathLike
from pathlib import Path

from cefrlp.datasets import lexsub
from cefrlp.datasets.registry import FORMATS, PUBLISHED
from cefrlp.errors import CefrlpError, InputError
from cefrlp.records import Dataset, is_scorable
from cefrlp.resources import fetch


def load(
    name_or_path: str | PathLike[str], *, all_candidates: bool = False, split: str | None = None
) -> Dataset:
    """A published dataset by name, or by path a release or a file in a benchmark's format.

    LS-SE and LS-CIC lose their candidates with a space or a hyphen, as is usual in the field,
    unless `all_candidates` is set. The other datasets always keep everything. `split` chooses a
    release's `train`, `dev` or `test` targets.

    >>> load("cefr-lp")
    <Dataset cefr-lp: 863 targets>
    """
    if split is not None:
        return only_split(load(name_or_path, all_candidates=all_candidates), split)
    if isinstance(name_or_path, str) and (name := name_or_path.lower()) in PUBLISHED:
        if name.startswith("ls-"):
            return lexsub.read_published(name, all_candidates=all_candidates)
        return replace(load(fetch(PUBLISHED[name].resource)), name=name)
    path = Path(name_or_path).expanduser()
    if not path.exists():
        known = ", ".join(PUBLISHED)
        raise CefrlpError(f"{str(path)!r} is neither a file nor one of the datasets: {known}.")
    if path.suffix.lower() == ".xml":
        raise InputError(
            path,
            "SemEval's XML is not read. Give the name ls-se, or the task's files as orenmel/lexsub "
            "prepares them: .preprocessed, .gold and .candidates.",
        )
    format = next((format for format, claims in FORMATS.items() if claims(path)), None)
    if format is None:
        from cefrlp.datasets.cefr_lp import holder_of, read_release

        if path.suffix.lower() == ".parquet":
            folder, split = holder_of(path)
            return load(folder, split=split)
        return read_release(path)
    options = {"all_candidates": all_candidates} if format == "lexsub" else {}
    found: Dataset = import_module(f"cefrlp.datasets.{format}").read(path, **options)
    return found


def members(name_or_path: str | PathLike[str]) -> list[str | PathLike[str]]:
    """The datasets that a folder of several benchmarks holds; or else just this one."""
    path = Path(name_or_path).expanduser()
    is_folder = str(name_or_path).lower() not in PUBLISHED and path.is_dir()
    return [*(lexsub.files_in(path, ".preprocessed") if is_folder else ())] or [name_or_path]


def only_split(dataset: Dataset, split: str) -> Dataset:
    splits = dict.fromkeys(filter(None, (target.split for target in dataset)))
    if split not in splits:
        named = [name for name in PUBLISHED if name.startswith(f"{dataset.name}-")]
        remedy = f"Give {' or '.join(named)} instead" if named else "It has no splits"
        remedy = f"It has {', '.join(sorted(splits))}" if splits else remedy
        raise CefrlpError(f"{dataset.name} has no split {split!r}. {remedy}.")
    return replace(
        dataset,
        targets=tuple(target for target in dataset if target.split == split),
        protocol=f"{dataset.protocol}, {split} split",
        partial=True,
    )


def sample(dataset: Dataset, size: int, *, seed: int = 0) -> Dataset:
    """`size` of the targets that can be scored. With one seed, a larger sample holds a smaller."""
    if size < 1:
        raise CefrlpError(f"A sample of {size} holds nothing; ask for at least 1 target.")
    scorable = list(filter(is_scorable, dataset))
    if size >= len(scorable):
        return dataset
    drawn = sorted(scorable, key=lambda t: hashlib.sha256(f"{seed}/{t.id}".encode()).digest())
    chosen = {target.id for target in drawn[:size]}
    return replace(
        dataset,
        targets=tuple(target for target in scorable if target.id in chosen),
        protocol=f"{dataset.protocol}, sample of {size}",
        partial=True,
    )
