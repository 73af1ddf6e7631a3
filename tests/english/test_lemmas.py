import pytest
from hypothesis import given
from hypothesis import strategies as st

from cefrlp.english.lemmas import dictionary_form, lemma_of_word
from cefrlp.records import Pos


@pytest.mark.parametrize(
    ("word", "pos", "tag", "lemma"),
    [
        ("knives", "n", "", "knife"),
        ("series", "n", "NNS", "series"),
        ("economics", "n", "NNS", "economics"),
        ("analyses", "n", "NNS", "analysis"),
        ("things", "n", "", "thing"),
        ("trousers", "n", "NNS", "trousers"),
        ("zorblets", "n", "NNS", "zorblet"),
        ("found", "v", "VB", "found"),
        ("found", "v", "VBD", "find"),
        ("fetes", "n", "NNS", "fete"),
        ("hopped", "v", "VBD", "hop"),
        ("upregulated", "v", "VBN", "upregulate"),
        ("re-enacting", "v", "VBG", "re-enact"),
        ("better", "j", "JJR", "good"),
    ],
)
def test_the_commonest_lemma_wins(word, pos, tag, lemma):
    assert lemma_of_word(word, Pos(pos), tag) == lemma


@pytest.mark.parametrize(
    ("word", "pos", "lemma"),
    [
        ("Carried", "v", "carry"),
        ("gave up", "v", "give up"),
        ("found", "v", "found"),
        ("goods", "n", "goods"),
        ("points of view", "n", "point of view"),
        ("larger", "j", "large"),
        ("Zxqvs", "n", "Zxqvs"),
    ],
)
def test_a_word_that_stands_alone(word, pos, lemma):
    assert dictionary_form(word, Pos(pos)) == lemma


@given(st.text(min_size=1), st.sampled_from(Pos), st.sampled_from(["", "NNS", "VBD", "JJR"]))
def test_any_word_has_a_lemma(word, pos, tag):
    assert lemma_of_word(word, pos, tag)
