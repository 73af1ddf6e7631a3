import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cefrlp.lexicon.inflection import article_for, inflect, substitute, substitute_tokens
from cefrlp.records import Pos, Target


def target(sentence, lemma, pos):
    """The word after * is the target."""
    tokens = sentence.split()
    index = next(n for n, token in enumerate(tokens) if token.startswith("*"))
    tokens[index] = tokens[index][1:]
    return Target.from_tokens(tokens, index, id="1", lemma=lemma, pos=Pos(pos))


@pytest.mark.parametrize(
    ("sentence", "lemma", "pos", "candidate", "expected"),
    [
        ("They *abandoned it .", "abandon", "v", "give up", "They gave up it."),
        ("It was soon *abandoned .", "abandon", "v", "give up", "It was soon given up."),
        ("a town *seized by force", "seize", "v", "take", "a town taken by force"),
        ("She has *put it there", "put", "v", "throw", "She has thrown it there"),
        ("They will *put it there", "put", "v", "throw", "They will throw it there"),
        ("It *seems so", "seem", "v", "be", "It is so"),
        ("*Running helps", "run", "v", "jog", "Jogging helps"),
        ("two *opinions", "opinion", "n", "point of view", "two points of view"),
        ("two *colleges", "college", "n", "high school", "two high schools"),
        ("the *kids", "kid", "n", "child", "the children"),
        ("the *kids", "kid", "n", "children", "the children"),
        ("the *facts", "fact", "n", "information", "the information"),
        ("the *kids", "kid", "n", "zorby", "the zorbies"),
        ("a *bigger one", "big", "j", "important", "a more important one"),
        ("the *biggest one", "big", "j", "good", "the best one"),
        ("A *big one", "big", "j", "enormous", "An enormous one"),
        ("an `` *odd '' one", "odd", "j", "unique", 'a "unique" one'),
        ("Vitamin A *helps", "help", "v", "aid", "Vitamin A aids"),
        ("STOP *NOW", "now", "r", "at once", "STOP AT ONCE"),
    ],
)
def test_candidate_takes_the_targets_place(sentence, lemma, pos, candidate, expected):
    original = target(sentence, lemma, pos)
    done = substitute(original, candidate)
    assert done.text == expected
    assert done.word.lower() == inflect(candidate, original)
    tokens, start, end = substitute_tokens(original, candidate)
    assert " ".join(tokens[start:end]) == done.word
    assert Target.from_tokens(tokens, start, id="", lemma="", pos=Pos(pos)).text == expected


@pytest.mark.parametrize(
    "phrase",
    ["an hour", "a house", "a useful", "an unusual", "a uniform", "an unimportant", "a European",
     "a one-sided", "an onerous", "an utter", "a usual", "an urgent", "an unidentified"],
)  # fmt: skip
def test_article_follows_the_sound(phrase):
    article, word = phrase.split()
    assert article_for(word) == article


@given(st.text(), st.sampled_from([("kids", "n"), ("walked", "v"), ("bigger", "j")]))
def test_any_candidate_leaves_the_rest_of_the_sentence(candidate, word):
    done = substitute(target(f"the *{word[0]} here", word[0][:3], word[1]), candidate)
    assert (done.text[: done.start], done.text[done.end :]) == ("the ", " here")


def test_inflecting_imports_no_tagger():
    code = (
        "import sys; from cefrlp.lexicon import forms, inflection; "
        "assert 'went' in forms.all_forms('go', forms.Pos.VERB); assert 'spacy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
