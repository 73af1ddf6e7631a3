import pytest

from cefrlp.english.prose import Prose
from cefrlp.english.senses import senses_of
from cefrlp.levels.grader import load_levels
from cefrlp.levels.hard_words import extents, hard_words
from cefrlp.records import Level


def marked(text, level, **options):
    words = hard_words(Prose(text), level, load_levels(), **options).words
    return [text[start:end] for start, end in extents(words)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Serfs left Belleville. Belleville wept.", ["Serfs", "wept"]),
        ("Ask Dr. Abrupt. Abrupt knows.", []),
        ("A LAVISH NASA PARTY IS HERE.", ["LAVISH"]),
        ("Many thousands came, and ninety ate ﬁsh in the oﬃce.", []),
        ("See https://example.org/tympanic. Lichen is green.", ["Lichen"]),
        ("They gave in, and put the game off.", ["gave in", "put the game off"]),
        ("They put the banquet off.", ["put", "banquet"]),
        ("She kept an eye on the pot.", ["kept an eye on", "pot"]),
        ("They got up and sat down.", []),
        ("The row about money was long.", ["row"]),
        ("It is a trade-off.", ["trade-off"]),
        ("They sat in the first row.", []),
    ],
)
def test_hard_words_and_phrases_are_marked_and_nothing_else(data, text, words):
    assert marked(text, Level.A2) == words


def test_an_easy_word_is_marked_in_a_hard_sense_that_is_likely(data):
    def reading(chance):
        def read(targets):
            [target] = (target for target in targets if target.lemma == "dear")
            first, *others = senses_of(target.lemma, target.pos)
            costly = next(sense for sense in others if "price" in sense.definition)
            return [{first: 1 - chance, costly: chance} if t is target else {} for t in targets]

        return read

    assert marked("Bread is dear.", Level.A2, read_senses=reading(0.9)) == ["dear"]
    assert marked("Bread is dear.", Level.A2, read_senses=reading(0.3)) == []
    assert marked("Bread is dear.", Level.A2) == []


def test_a_word_made_with_hyphens_is_as_hard_as_its_parts(data):
    text = "It is a four-step plan for a rebel-held town."
    words = hard_words(Prose(text), Level.B1, load_levels()).words
    assert [word.lemma for word in words] == ["rebel-held"]
