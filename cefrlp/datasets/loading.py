"""Any dataset, by name or by path, as one record type."""

import hashlib
from dataclasses import replace
from os import PathLike
from pathlib import Path

from cefrlp.datasets import lexsub
from cefrlp.errors import CefrlpError
from cefrlp.records import Dataset

NAMES = ("cefr-lp", *lexsub.NAMES, "swords-dev", "swords-test")


def load(name_or_path: str | PathLike[str], *, all_candidates: bool = False) -> Dataset:
    """A published dataset by name, or a release, Swords file or LS-SE-style folder by path.

    LS-SE and LS-CIC lose their candidates with a space or a hyphen, as is usual in the field,
    unless `all_candidates` is set. The other datasets always keep everything.

    >>> load("cefr-lp").to_frame()
    """
    if isinstance(name_or_path, str) and name_or_path.lower() in NAMES:
        return _published(name_or_path.lower(), all_candidates)
    path = Path(name_or_path).expanduser()
    if not path.exists():
        raise CefrlpError(
            f"{str(name_or_path)!r} is neither a file nor one of the datasets: {', '.join(NAMES)}."
        )
    if path.is_file() and path.name.lower().endswith((".json", ".json.gz")):
        from cefrlp.datasets.swords import read_swords

        return read_swords(path)
    if lexsub.is_lexsub(path):
        return lexsub.read_lexsub(path, all_candidates=all_candidates)
    from cefrlp.datasets.cefr_lp import read_release

    return read_release(path)


def sample(dataset: Dataset, size: int, *, seed: int = 0) -> Dataset:
    """`size` of the targets that can be scored. With one seed, a larger sample holds a smaller."""
    if size < 1:
        raise CefrlpError(f"A sample of {size} holds nothing; ask for at least 1 target.")
    scorable = [t for t in dataset if any(c.weight for c in t.candidates)]
    if size >= len(scorable):
        return dataset
    drawn = sorted(scorable, key=lambda t: hashlib.sha256(f"{seed}/{t.id}".encode()).digest())
    chosen = {target.id for target in drawn[:size]}
    return replace(
        dataset,
        targets=tuple(target for target in scorable if target.id in chosen),
        protocol=f"{dataset.protocol}, sample of {size}",
    )


def _published(name: str, all_candidates: bool) -> Dataset:
    from cefrlp.resources import fetch

    if name in lexsub.NAMES:
        return lexsub.read_published(name, all_candidates=all_candidates)
    return replace(load(fetch(name)), name=name)
