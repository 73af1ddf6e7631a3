import pytest

from cefrlp.errors import CefrlpError
from cefrlp.records import Pos
from cefrlp.selection.fixed_terms import FixedTerms, is_name
from cefrlp.selection.tagging import content_words, tag, target_in


def test_a_target_has_treebank_tokens_and_offsets():
    target = target_in("The well-known  team (ours) didn’t say “she ran”.", "run")
    expected = "The well-known team -LRB- ours -RRB- did n't say `` she ran '' ."
    assert " ".join(target.tokens) == expected
    assert (target.lemma, target.pos) == ("run", Pos.VERB)
    assert target.word == target.tokens[target.index] == "ran"


def test_an_occurrence_can_be_chosen():
    sentence = "They can fish, and they eat the fish."
    assert [target_in(sentence, "fish", n).pos for n in (1, 2)] == [Pos.VERB, Pos.NOUN]


@pytest.mark.parametrize(
    ("word", "occurrence", "message"),
    [("cat", 1, "does not have"), ("dog", 2, "no occurrence 2"), ("the", 1, "not a noun")],
)
def test_a_wrong_word_is_named(word, occurrence, message):
    with pytest.raises(CefrlpError, match=message):
        target_in("The dog barked.", word, occurrence)


def test_content_words_leave_out_names_and_auxiliaries():
    found = content_words("Mary has not been reading these two long books carefully.")
    assert [target.lemma for target in found] == ["read", "long", "book", "carefully"]


@pytest.mark.parametrize(
    ("sentence", "word", "fixed"),
    [
        ("The nervous system is complex.", "nervous", True),
        ("The nervous child was silent.", "nervous", False),
        ("They carried the plan out.", "carried", True),
        ("They carried the heavy box.", "carried", False),
        ("For example, prices rose.", "example", True),
        ("This is a strange example.", "example", False),
        ("The price level rose.", "price", True),
        ("This effect is called drift.", "drift", True),
        ("Here aggregate demand fell.", "aggregate", True),
        ("Here strong demand fell.", "strong", False),
        ("They crossed the Great Plains.", "Great", True),
        ("Great Britain joined them.", "Great", True),
        ("Great ideas spread.", "Great", False),
    ],
)
def test_parts_of_names_and_fixed_terms(sentence, word, fixed):
    terms = FixedTerms(["Aggregate demand rose."] * 5 + ["Strong demand is rare."])
    token = next(token for token in tag(sentence) if token.text == word)
    assert (is_name(token) or terms.holds(token)) is fixed
