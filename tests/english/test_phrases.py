import re

import pytest

from cefrlp.english.phrase_patterns import TABLES
from cefrlp.english.phrases import phrases_in
from cefrlp.english.tagging import tag
from cefrlp.records import Level, Pos


@pytest.mark.parametrize(
    ("sentence", "words", "lemma", "meaning"),
    [
        ("They called the big match off.", "called off", "call off", "stop"),
        ("The match was called off.", "called off", "call off", "stop"),
        ("She turned down the offer.", "turned down", "turn down", "say no"),
        ("She turned the radio down.", "turned down", "turn down", "quieter"),
        ("The plane took off.", "took off", "take off", "leave the ground"),
        ("He took his hat off.", "took off", "take off", "remove"),
        ("We heard her calling out.", "calling out", "call out", "loudly"),
        ("I cannot put up with it.", "put up with", "put up with", "accept"),
        ("Ann made up her mind.", "made up her mind", "make up one's mind", "decide"),
        ("The war took a heavy toll.", "took toll", "take a toll", "harm"),
        ("We took their age into account.", "took into account", "take into account", "think"),
        ("It came out of the blue.", "out of the blue", "out of the blue", "suddenly"),
        ("We left, albeit slowly.", "albeit", "albeit", "although"),
        ("They hushed the affair up.", "hushed up", "hush up", "secret"),
        ("The plan drew sharp criticism.", "drew criticism", "draw criticism", "attacked"),
        ("She has left for good.", "for good", "for good", "for ever"),
        ("They boarded the shop up.", "boarded up", "board up", ""),
        ("At noon the unions walked out.", "walked out", "walk out", "stop work"),
        ("The old van gave up the ghost.", "gave up the ghost", "give up the ghost", "stop"),
        ("We go not only to see it.", "not only", "not only", "more than"),
        ("Rents have crept up.", "crept up", "creep up", "rise"),
        ("Few are holding their breath.", "holding their breath", "hold one's breath", "expect"),
        ("Debt holds back the economy.", "holds back", "hold back", "progress"),
        ("There are ways around this.", "ways around", "ways around", "avoid"),
        ("She held her own against them.", "held her own", "hold one's own", ""),
        ("What is going on here?", "going on", "go on", "happen"),
        ("We meet half of the running costs.", "meet", "meet costs", "pay"),
        ("Steps have been taken.", "taken", "take steps", "act"),
        ("It was a last-ditch effort.", "last-ditch", "last-ditch", "final"),
        ("It broke the heart of his aunt.", "broke the heart", "break one's heart", "sad"),
        ("It forced the king's hand.", "forced the king 's hand", "force one's hand", ""),
        ("We set a new agenda.", "set agenda", "set an agenda", "decide"),
        ("It took quite a few days.", "quite a few", "quite a few", ""),
        ("It fell upon deaf ears.", "fell upon deaf ears", "fall on deaf ears", ""),
        ("We rely too much on oil.", "rely on", "rely on", "need"),
        ("These are rules by which we must abide.", "abide", "abide by", "follow"),
        ("She pulled the hat and the scarf off.", "pulled off", "pull off", "take off"),
        ("He shrugged it quickly off.", "shrugged off", "shrug off", "not important"),
        ("What is he up to?", "is up to", "be up to", "doing"),
        ("The film is based on a novel.", "based on", "base on", "starting point"),
        ("It rained day in, day out.", "day in day out", "day in day out", ""),
        ("He wandered about the old town.", "wandered about", "wander about", "no plan"),
        ("She arrived at a new opinion.", "arrived at", "arrive at", "thinking"),
        ("They made up their minds.", "made up their minds", "make up one's mind", "decide"),
        ("At last the fire was out.", "was out", "be out", "burning"),
        ("We called it off the next day.", "called off", "call off", "stop"),
        ("That said, we agree.", "That said", "that said", "however"),
    ],
)
def test_a_phrase_is_found_whole_or_apart_and_in_its_meaning(sentence, words, lemma, meaning):
    *_, found = phrases_in(tag(sentence))
    assert (" ".join(token.text for token in found.tokens), found.lemma) == (words, lemma)
    assert meaning in found.meaning


@pytest.mark.parametrize(
    "sentence",
    [
        "She put the book on the shelf.",
        "It is the money that he gave in March.",
        "The car ran for ten years.",
        "They went up the hill.",
        "We like the look of the set.",
        "The boy ran out into the yard.",
        "The noise drew people out of their tents.",
        "Two climbers were taken to hospital.",
        "She works in the garden.",
        "They stayed for good reasons.",
        "It is a book that is long.",
        "A crow sat on the fence.",
        "She lives in Exchange Street.",
        "The roads were hit by snow.",
        "Seals sleep underwater.",
        "I never met the man who lives three houses down.",
        "The rules do not apply well to cats.",
        "The law brought changes in how we vote.",
        "The town lies about 80 miles away.",
        "The hunter had shot them.",
        "Tea is served to guests.",
        "The plan was passed by the council.",
        "She arrived at the hotel.",
        "Her hair fell to her waist.",
        "We went after the shop closed.",
        "The lane was bordered on both sides.",
        "It was a sign that said nothing.",
        "She painted such things as apples.",
        "They named a team to study it.",
        "He kicked the ball up the field.",
        "A low voice came out of the box.",
        "The firm shifted to a new site.",
    ],
)
def test_words_that_only_stand_together_are_no_phrase(sentence):
    assert phrases_in(tag(sentence)) == []


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.stem)
def test_every_row_is_whole(table):
    for row in table.read_text("utf-8").splitlines()[1:]:
        pattern, pos, level, meaning, *cues = row.split("\t")
        assert re.fullmatch(r"[a-z/-]+( ([a-z'/-]+|[*~]))*( _)?", pattern), row
        assert pos in list(Pos) and level in list(Level) and meaning and len(cues) < 2, row
