"""The two figures that `hits plan` assumes before a pilot, measured on CEFR-LP.

    python -m benchmarks.planning [RANKER...]

One is the share of candidates that two annotators both reject. The other is the standard deviation
of two rankers' difference in GAP on one target. Targets of one lemma are not independent, so that
is taken from the lemmas' totals: the deviation that independent targets would need to have for the
same standard error.
"""

import sys
from itertools import combinations

import numpy as np

import cefrlp
from cefrlp.analysis import bench


def deviations(differences: np.ndarray, lemmas: list[str]) -> tuple[float, float]:
    """As if targets were independent, and by lemma."""
    _, groups = np.unique(lemmas, return_inverse=True)
    totals = np.bincount(groups, differences - differences.mean())
    return float(differences.std(ddof=1)), float(np.sqrt((totals**2).sum() / len(differences)))


if __name__ == "__main__":
    dataset = cefrlp.load("cefr-lp")
    rejected = np.array([c.labels for target in dataset for c in target.candidates]) == 0
    shares = [(a & b).mean() for a, b in combinations(rejected.T, 2)]
    print(f"Both of two annotators reject {np.mean(shares):.1%} of the candidates.")

    lemma = {target.id: target.lemma for target in dataset}
    results = bench("cefr-lp", sys.argv[1:] or ["frequency", "context2vec", "encoder"]).results
    for first, second in combinations(results, 2):
        ids = sorted(first.target_gaps.keys() & second.target_gaps.keys())
        differences = np.array([first.target_gaps[id] - second.target_gaps[id] for id in ids])
        plain, by_lemma = deviations(differences, [lemma[id] for id in ids])
        print(
            f"{first.ranker} less {second.ranker}: {differences.mean():.1f} on {len(ids)} targets, "
            f"deviation {plain:.1f}, by lemma {by_lemma:.1f}"
        )
