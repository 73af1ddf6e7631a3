from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cefrlp.errors import InputError
from cefrlp.lexicon.levels import load_levels
from cefrlp.lexicon.lexicon import Lexicon
from cefrlp.lexicon.own_thesaurus import read_thesaurus
from cefrlp.records import Level, Pos
from cefrlp.settings.targets import CandidateSettings

THESAURUS = """\
word,pos,candidate
wrong,j,FALSE
Wrong,adj.,"null; wronger; off the mark, unlisted"
wrong,j,false
wrong,noun,harm
"""
LEVELS = """\
Headword,Part of speech,CEFR
false,adjective,a2
false,adjective,B2
null/void,,C1
off the mark,adjective,C2
wronger,adjective,A1
the,determiner,A1
"""


def own(folder, thesaurus=THESAURUS, levels=LEVELS, encoding="utf-8"):
    (folder / "words.csv").write_text(thesaurus, encoding=encoding)
    (folder / "levels.csv").write_text(levels, encoding=encoding)
    return Lexicon(CandidateSettings(thesaurus="words.csv", levels="levels.csv"), folder)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_curators_thesaurus_and_levels(tmp_path, encoding):
    lexicon = own(tmp_path, THESAURUS.replace("wronger", "wrong"), encoding=encoding)
    offer = lexicon.offer("wrong", Pos.ADJECTIVE)
    found = [(c.word, c.level) for c in offer.candidates]
    assert found == [("false", "A2"), ("null", "C1"), ("off the mark", "C2")]
    assert "unlisted" in offer.without_level
    assert [origin.name for origin in lexicon.origins] == ["words.csv", "levels.csv"]


def test_an_inflection_in_a_curators_thesaurus_is_left_out(tmp_path):
    lexicon = own(tmp_path, "word,pos,candidate\nrun,v,ran|jog", "word,level\nran,A1\njog,B1")
    assert [c.word for c in lexicon.candidates("run", Pos.VERB)] == ["jog"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"levels": LEVELS + "big,adjective,D1"}, "levels.csv, line 8: level is 'D1'"),
        ({"levels": "word,level\n"}, "gives no level"),
        ({"thesaurus": "big,large,huge"}, "needs the columns: word, candidate"),
    ],
)
def test_a_mistake_names_its_line(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        own(tmp_path, **files)


def test_a_misspelled_source_of_levels_is_not_swapped_for_another():
    with pytest.raises(InputError, match='"cefr-j", "cefrpy" or a path'):
        load_levels("cefrj")


def test_the_cefr_j_lists(data):
    levels = load_levels("cefr-j")
    assert levels.level("abandon", Pos.VERB) is Level.B1
    assert levels.level("timid", Pos.ADJECTIVE) is Level.C1
    assert levels.level("colour", Pos.NOUN) is levels.level("color", Pos.NOUN) is Level.A1
    assert levels.level("abandon", Pos.ADVERB) is None


def test_estimated_levels():
    levels = load_levels("cefrpy")
    assert levels.level("Big", Pos.ADJECTIVE) is Level.A1
    assert levels.level("quickly", Pos.VERB) is None
    assert [levels.level("z" * length, Pos.NOUN) for length in range(8, 40)] == [None] * 32


@given(st.lists(st.text(max_size=4) | st.sampled_from([",", "\n", "n", "A1", '"', "/", "big"])))
def test_any_list_is_read_or_refused(tmp_path_factory, parts):
    file = tmp_path_factory.getbasetemp() / "fuzz.csv"
    file.write_text("word,pos,level,candidate\n" + "".join(parts), encoding="utf-8")
    with suppress(InputError):
        assert load_levels(str(file)).level("absent word", Pos.NOUN) is None
    with suppress(InputError):
        assert all(all(words) for words in read_thesaurus(file).values())
