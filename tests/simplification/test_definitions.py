import pytest

from cefrlp.english.senses import senses_of
from cefrlp.levels.grader import load_levels
from cefrlp.records import Level, Pos
from cefrlp.simplification.definitions import Explainer


def explained(word, pos, about):
    sense = next(sense for sense in senses_of(word, pos) if about in sense.definition)
    return Explainer(Level.B1, load_levels()).explain(sense, word, pos)


@pytest.mark.parametrize(
    ("word", "pos", "about", "meaning"),
    [
        ("salary", Pos.NOUN, "remunerates", "pay"),
        ("pay", Pos.NOUN, "remunerates", "earnings"),
        ("synopsis", Pos.NOUN, "sketchy", "the main points"),
        ("removable", Pos.ADJECTIVE, "removed", "able to be removed"),
        ("cheeseburger", Pos.NOUN, "hamburger", "a kind of sandwich"),
        ("saddle", Pos.NOUN, "camel", "a seat for the rider of a horse"),
    ],
)
def test_a_meaning_is_written_or_made_from_the_definition(data, word, pos, about, meaning):
    found = explained(word, pos, about)
    assert meaning in found and word not in found.split()


def test_no_meaning_offers_an_obscenity():
    assert "fuck" not in explained("bloody", Pos.ADJECTIVE, "intensifiers")
