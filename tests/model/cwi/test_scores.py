import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from cefrlp.model.cwi.scores import auc, best_threshold, correlations, score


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


@given(st.lists(st.tuples(st.booleans(), st.integers(-2, 2))))
def test_auc_and_macro_f1_agree_with_scikit_learn(pairs):
    gold, values = np.array([(0, 0), (1, 0), *pairs]).T
    assert auc(gold, values) == pytest.approx(metrics.roc_auc_score(gold, values))
    theirs = metrics.f1_score(gold, values > 0, average="macro")
    assert score(gold, values > 0).macro_f1 == pytest.approx(theirs)


def test_what_is_constant_has_no_auc_or_correlation():
    assert auc([1, 1], [0, 1]) is correlations([0.1, 0.2], [3, 3]).pearson is None


def test_shares_count_as_their_separate_labels():
    by_share = score([0.75, 0.25], [True, False])
    assert by_share == score([1, 1, 1, 0, 1, 0, 0, 0], [True] * 4 + [False] * 4)


@given(
    st.lists(st.tuples(st.booleans(), st.integers(-3, 3)), min_size=1),
    st.sampled_from(["g_score", "f_score", "macro_f1"]),
)
def test_no_threshold_beats_the_best(pairs, measure):
    gold, values = np.array(pairs).T

    def at(threshold):
        return getattr(score(gold, values >= threshold), measure)

    assert at(best_threshold(gold, values, measure)) == pytest.approx(max(map(at, values)))
