import math

import numpy as np
import pytest
from scipy import sparse

from cefrlp.model.training import counts as counts_module
from cefrlp.model.training.counts import count_heads, counted_vectors, ppmi
from tests.model import toy


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return toy.write_corpus(tmp_path_factory.mktemp("toy") / "corpus")


def test_ppmi_is_smoothed_and_discounted():
    found = ppmi(sparse.csr_array(np.array([[15.0, 1], [1, 80]]))).toarray()
    # The columns hold 16 and 81, which count as 8 and 27 of 35.
    expected = [math.log(15 / 16 / (8 / 35)) * 15 / 16, math.log(80 / 81 / (27 / 35)) * 80 / 81]
    assert found == pytest.approx(np.diag(expected))


def test_heads_are_counted_across_groups_of_shards(corpus, monkeypatch):
    monkeypatch.setattr(counts_module, "_SHARDS_AT_ONCE", 2)
    heads, (muddy, bank) = count_heads(corpus), corpus.vocabulary.ids(["muddy", "bank"])
    every = [list(words[1:3]) for shard in corpus.shards() for words in shard.sentences()]
    assert (heads[muddy, bank], heads[bank, muddy]) == (every.count([muddy, bank]), 0)
    assert heads.sum() == 2 * len(every)


@pytest.mark.parametrize("units", [8, 64])
def test_interchangeable_words_are_nearest(corpus, units):
    vectors, vocabulary = counted_vectors(corpus, units), corpus.vocabulary
    assert vectors.shape == (len(vocabulary), units) and not vectors[:2].any()
    for word, other in [("shore", "coast"), ("rich", "greedy"), ("eat", "sleep")]:
        nearest = (vectors @ vectors[vocabulary.id(word)]).topk(2).indices
        assert {vocabulary.words[i] for i in nearest} == {word, other}
