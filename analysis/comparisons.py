"""Paired tests between the systems that were scored on one dataset."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from cefrlp.scoring.gap import Floats
from cefrlp.scoring.resampling import holm, paired_test

from .results import Comparison


def pairs_to_test(best_first: Sequence[str], baseline: str | None) -> list[tuple[str, str]]:
    """Every pair, or each system against the baseline."""
    if baseline is None:
        return list(combinations(best_first, 2))
    return [(name, baseline) for name in best_first if name != baseline]


def compare(
    dataset: str,
    pairs: Sequence[tuple[str, str]],
    values: Mapping[str, Mapping[str, Floats]],
    lemmas: Sequence[str],
    seed: int,
) -> list[Comparison]:
    """Test each pair on each measure that both have `values` for."""
    tests = [
        (first, second, metric, paired_test(own, values[second][metric], lemmas, seed=seed))
        for first, second in pairs
        for metric, own in values[first].items()
        if metric in values.get(second, ())
    ]
    corrected = holm([test.p for *_, test in tests]) if tests else []
    return [
        Comparison(
            dataset=dataset,
            ranker=first,
            against=second,
            metric=metric,
            difference=test.difference,
            ci95=test.ci95,
            p=test.p,
            p_holm=p_holm,
        )
        for (first, second, metric, test), p_holm in zip(tests, corrected, strict=True)
    ]
