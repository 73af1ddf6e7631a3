import runpy
from itertools import islice
from pathlib import Path

import pytest

from cefrlp.english.tagging import pos_of, readings, tag, target_in
from cefrlp.errors import CefrlpError
from cefrlp.records import Pos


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


@pytest.mark.parametrize(
    ("sentence", "word", "lemma", "penn"),
    [
        ("The wind tore the leaves from the oak.", "leaves", "leaf", "NNS"),
        ("Two species live in the lake.", "species", "species", "NNS"),
        ("This species lives in the lake.", "species", "species", "NN"),
        ("The king raised taxes again.", "taxes", "tax", "NNS"),
        ("The dam saved many lives.", "lives", "life", "NNS"),
        ("They used other means.", "means", "means", "NNS"),
        ("Politics is her trade.", "politics", "politics", "NN"),
        ("The cook prepped the onions.", "prepped", "prep", "VBD"),
        ("Those spacecraft are tiny.", "spacecraft", "spacecraft", "NNS"),
        ("The letters were signed and posted.", "posted", "post", "VBN"),
        ("They have inspected and rented a barn.", "rented", "rent", "VBN"),
        ("She has packed the van and ordered a map.", "ordered", "order", "VBN"),
        ("We had neither paid nor ordered a thing.", "ordered", "order", "VBN"),
        ("They have picked, sorted and packed the pears.", "sorted", "sort", "VBN"),
        ("They had a barn and rented a field.", "rented", "rent", "VBD"),
        ("He saw what they had built and rented it.", "rented", "rent", "VBD"),
        ("She has gone, and he rented a flat.", "rented", "rent", "VBD"),
        ("Wages dropped by two percent.", "dropped", "drop", "VBD"),
        ("Last week he cut the rope.", "cut", "cut", "VBD"),
        ("The cat lay on the mat.", "lay", "lie", "VBD"),
        ("She has given up sugar.", "give up", "give up", "VBN"),
        ("Their points of view differ.", "points of view", "point of view", "NNS"),
        ("He left at once.", "at once", "at once", "RB"),
    ],
)
def test_a_target_keeps_its_lemma_and_tag(sentence, word, lemma, penn):
    target = target_in(sentence, word)
    assert (target.lemma, target.tag, target.length) == (lemma, penn, len(lemma.split()))
    assert " ".join(target.tokens[target.index :][: target.length]) == target.word


def test_a_part_of_speech_that_is_given_gets_a_tag_of_its_own():
    target = target_in("It is an acclaimed novel.", "acclaimed", pos=Pos.VERB)
    assert (target.lemma, target.tag) == ("acclaim", "VBN")


def test_other_readings():
    target = target_in("The leaves fell.", "leaves")
    assert [(r.lemma, r.pos, r.tag) for r in readings(target)] == [("leave", Pos.VERB, "VBZ")]


def test_a_repeated_word_or_a_split_phrase_is_named():
    with pytest.raises(CefrlpError, match="'dog' 2 times"):
        target_in("A dog met a dog.", "dog", None)
    with pytest.raises(CefrlpError, match=r"split in the sentence \('put it off'\)"):
        target_in("They put it off.", "put off")


def test_lemmas_and_tags_agree_with_a_treebank(data):
    """On a part of it; the benchmark reads both treebanks whole."""
    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/lemmas_and_forms.py"))
    gold = islice(benchmark["sentences"](data / "ud/en_gum-ud-dev.conllu"), 0, None, 3)
    found = benchmark["mistakes"](gold)
    wrong = {name: sum(map(bool, items)) / len(items) for name, items in found.items()}
    assert len(found["tag"]) > 250
    assert wrong["lemma, strictly"] <= 0.01
    assert wrong["tag"] <= 0.06
    assert wrong["no tagger"] <= 0.12


def test_content_words_leave_out_names_and_auxiliaries():
    found = filter(pos_of, tag("Mary has not been reading these two long books carefully."))
    assert [token.text for token in found] == ["reading", "long", "books", "carefully"]


def test_every_token_has_the_lemma_that_a_target_would():
    doc = tag("They’re singing, and I've paid the taxes on both species.")
    lemmas = "they be sing , and i have pay the tax on both species ."
    assert [token.lemma_ for token in doc] == lemmas.split()
