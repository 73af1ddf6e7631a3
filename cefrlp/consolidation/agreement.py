"""Agreement within an annotation set, and the rule that drops the least-agreeing annotator.

`labels` is always a matrix with a row for each annotator and a column for each candidate.
An undefined statistic is `None`.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from cefrlp.records import Label, Target

Labels = NDArray[np.int8]

_LABELS = np.array(list(Label), dtype=np.int8)


def label_counts(labels: Labels) -> NDArray[np.int64]:
    """How many annotators gave each label: (candidates, 3)."""
    counts: NDArray[np.int64] = (labels == _LABELS[:, None, None]).sum(axis=1).T
    return counts


def fleiss_kappa(labels: Labels) -> float | None:
    """Fleiss' kappa (Fleiss 1971). Undefined where every label is the same."""
    from statsmodels.stats import inter_rater

    if len(labels) < 2 or labels.size == 0 or labels.min() == labels.max():
        return None
    return float(inter_rater.fleiss_kappa(label_counts(labels)))


def ordinal_alpha(counts: NDArray[np.int64]) -> float | None:
    """Krippendorff's ordinal alpha of `label_counts`: `maybe` is nearer to each than they are."""
    import krippendorff

    if np.count_nonzero(counts.sum(axis=0)) < 2:
        return None
    return float(krippendorff.alpha(value_counts=counts, level_of_measurement="ordinal"))


def mean_defined(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None


def pairwise_agreement(labels: Labels) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Cohen's kappa (0 where undefined) and the count of equal labels, for each pair.

    Both are (annotators, annotators), with zeros on the diagonal.
    """
    size = labels.shape[1]
    equal = (labels[:, None] == labels).sum(axis=2)
    totals = (labels == _LABELS[:, None, None]).sum(axis=2).T
    chance = totals @ totals.T
    # Whole numbers up to this one division, so that equal kappas compare equal.
    kappa = (size * equal - chance) / np.maximum(size * size - chance, 1)
    np.fill_diagonal(kappa, 0)
    np.fill_diagonal(equal, 0)
    return kappa, equal


def kept_annotators(labels: Labels, keep: int) -> list[int]:
    """The rows left after dropping, one at a time, the lowest mean pairwise Cohen's kappa.

    Of annotators who tie, the one with the fewest labels equal to the others' goes; then the one
    whose labels, read in candidate order, are lower. So the weights depend on the labels alone.
    Of identical rows, the last goes.

    >>> kept_annotators(np.array([[2, 0, 1], [0, 0, 0], [2, 0, 2]], dtype=np.int8), 2)
    [0, 2]
    """
    kept = list(range(len(labels)))
    if len(kept) <= keep:
        return kept
    kappa, equal = pairwise_agreement(labels)
    while len(kept) > keep:
        kappas, equals = kappa[:, kept].sum(axis=1).round(12), equal[:, kept].sum(axis=1)
        kept.remove(min(kept, key=lambda a: (kappas[a], equals[a], labels[a].tobytes(), -a)))
    return kept


def labels_by_set(targets: Sequence[Target]) -> dict[str, Labels]:
    """The kept labels of each annotation set of a dataset; empty if it has no sets or labels."""
    columns: dict[str, list[Sequence[int | None]]] = defaultdict(list)
    for target in targets:
        if target.set is not None:
            columns[target.set] += [c.labels for c in target.candidates if c.labels]
    return {name: np.array(found, dtype=np.int8).T for name, found in columns.items() if found}
