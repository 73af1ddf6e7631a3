import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from cefrlp.model.cwi.scores import best_threshold, score


def test_a_worked_example():
    scores = score([1, 1, 0, 0, 0], [1, 0, 1, 1, 0])
    assert (scores.accuracy, scores.recall) == pytest.approx((2 / 5, 1 / 2))
    assert (scores.precision, scores.f_score, scores.g_score) == pytest.approx((1 / 3, 0.4, 4 / 9))


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1))
def test_measures_agree_with_scikit_learn(pairs):
    gold, marks = np.array(pairs).T
    ours = score(gold, marks)
    theirs = metrics.precision_recall_fscore_support(gold, marks, average="binary", zero_division=0)
    assert (ours.precision, ours.recall, ours.f_score) == pytest.approx(theirs[:3])
    assert ours.accuracy == pytest.approx(metrics.accuracy_score(gold, marks))


def test_shares_count_as_their_separate_labels():
    by_share = score([0.75, 0.25], [True, False])
    assert by_share == score([1, 1, 1, 0, 1, 0, 0, 0], [True] * 4 + [False] * 4)


@given(st.lists(st.tuples(st.booleans(), st.integers(-3, 3)), min_size=1), st.sampled_from("gf"))
def test_no_threshold_beats_the_best(pairs, measure):
    gold, values = np.array(pairs).T

    def at(threshold):
        return getattr(score(gold, values >= threshold), f"{measure}_score")

    assert at(best_threshold(gold, values, measure)) == pytest.approx(max(map(at, values)))
