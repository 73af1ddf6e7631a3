import re

import pytest

from cefrlp.english.frequency import zipf
from cefrlp.english.meanings import TABLES, likely_meanings, meanings_of
from cefrlp.english.senses import senses_of, shares_of_use
from cefrlp.english.tagging import tag
from cefrlp.records import Pos


def meaning(sentence, word, chances=None):
    tokens = [token for token in tag(sentence) if token.text == word]
    chances = chances or shares_of_use(word, Pos.NOUN)
    return likely_meanings(tokens, word, Pos.NOUN, chances)[0].text


@pytest.mark.parametrize(
    ("sentence", "word", "text"),
    [
        ("She is a naturalist.", "naturalist", "plants and animals"),  # not WordNet's first
        ("She watches anime.", "anime", "cartoon"),  # not in WordNet
        ("The crossing was rough, and the boat was late.", "crossing", "trip"),  # by a cue
        ("Use the crossing.", "crossing", "place"),
        ("A blood vessel burst.", "vessel", "tube"),  # by its compound
    ],
)
def test_a_word_has_todays_meaning_unless_the_words_around_say_otherwise(sentence, word, text):
    assert text in meaning(sentence, word)


def test_the_chances_of_a_meanings_senses_add_up_and_a_sense_out_of_use_never_wins():
    senses = senses_of("volume", Pos.NOUN)
    book, other_book, loudness = senses[2], senses[3], senses[5]
    assert "book" in meaning("A volume.", "volume", {book: 0.3, other_book: 0.3, loudness: 0.4})
    prayer = senses_of("petition", Pos.NOUN)[1]
    assert "request" in meaning("A petition.", "petition", {prayer: 1})


def test_both_spellings_have_the_meanings():
    [meaning] = meanings_of("odour", Pos.NOUN)
    assert meaning.text == "a smell" and meaning.senses[0].key.startswith("odour%")


@pytest.mark.parametrize("pos", Pos)
def test_a_table_has_wordnets_senses_in_common_words(pos):
    rows = [line.split("\t") for line in TABLES[pos].read_text("utf-8").splitlines()[1:]]
    for word, numbers, *_ in rows[::20]:
        assert set(map(int, numbers.split())) <= {s.number for s in senses_of(word, pos)}
    words = [re.findall("[A-Za-z]+", row[2]) for row in rows if row[2:]]
    assert sum(min(map(zipf, own), default=9) < 4 for own in words) < 0.1 * len(rows)


def test_a_cue_elsewhere_in_the_passage_settles_a_meaning_in_doubt():
    [token] = tag("bond")

    def likeliest(*topic):
        return likely_meanings([token], "bond", Pos.NOUN, {}, topic=topic)[0].text

    assert "connection" in likeliest()
    assert "force" in likeliest("atom", "electron")


def test_a_meaning_gains_from_words_that_are_like_its_own():
    assert "sports" in meaning("The football players ran onto the pitch.", "pitch", {})
