"""The published benchmarks against the field's reference scorer, orenmel/lexsub."""

import numpy as np
import pytest

from cefrlp.datasets.loading import load, sample
from cefrlp.errors import CefrlpError
from cefrlp.scoring.running import measure_targets, weights_of
from tests.scoring.made import dataset, target


def ids(name):
    return {target.id for target in load(name, all_candidates=False)}


@pytest.mark.parametrize(
    ("name", "all_candidates", "scored", "candidates", "alphabetical", "random"),
    [
        ("cefr-lp", False, 854, 16.5, 51.9868, 51.0),
        ("ls-se", False, 1986, 17.2, 30.7559, 29.9),
        ("ls-se", True, 2003, 20.9, 28.0354, 26.9),
        ("ls-cic", False, 15365, 39.0, 33.2960, 33.8),
        ("ls-cic", True, 15415, 45.2, 32.0691, 32.5),
        ("swords-dev", False, 370, 62.1, 30.5041, 30.6),
    ],
)
def test_reference_values(data, name, all_candidates, scored, candidates, alphabetical, random):
    targets = load(name, all_candidates=all_candidates).targets
    ranks = [-np.argsort(np.argsort([c.word for c in t.candidates])) for t in targets]
    gaps = measure_targets(targets, ranks).gap
    assert np.isfinite(gaps).sum() == scored
    assert round(np.nanmean(gaps), 4) == alphabetical
    assert round(np.mean([len(row) for row in ranks]), 1) == candidates
    # The reference drew random orders; ours is their exact mean.
    tied = measure_targets(targets, [0 * row for row in ranks]).gap
    assert np.nanmean(tied) == pytest.approx(random, abs=0.1)
    assert all(t.word.strip() for t in targets)


@pytest.mark.parametrize("name", ["cefr-lp", "ls-se", "swords-dev"])
def test_a_perfect_ranking_scores_100(data, name):
    targets = load(name, all_candidates=False).targets
    assert np.nanmean(measure_targets(targets, weights_of(targets)).gap) == 100


@pytest.mark.parametrize(
    ("whole", "dev", "size"), [("ls-se", "trial", 300), ("ls-cic", "dev", 5388)]
)
def test_splits_part_the_whole(data, whole, dev, size):
    assert len(ids(f"{whole}-{dev}")) == size
    assert ids(f"{whole}-test") == ids(whole) - ids(f"{whole}-{dev}")


def test_a_benchmarks_folder_reads_like_its_name(data):
    assert load(data / "ls-se").targets == load("ls-se", all_candidates=False).targets


def test_an_unknown_name_lists_the_known():
    with pytest.raises(CefrlpError, match="cefr-lp, ls-se, ls-se-trial"):
        load("cefrlp-typo")


def test_samples_are_seeded_nested_and_scorable():
    whole = dataset(*(target(number, {"large": number % 2}) for number in range(100)))
    small, large = sample(whole, 5), sample(whole, 20)
    assert (len(small), small.protocol) == (5, "all candidates, sample of 5")
    assert set(small) < set(large)
    assert all(int(t.id) % 2 for t in large)
    assert small == sample(whole, 5) != sample(whole, 5, seed=1)
    assert sample(whole, 50) == whole
