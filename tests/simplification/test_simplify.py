import re
import sys
from functools import partial

import pytest

import cefrlp
from cefrlp import CefrlpError, Level
from cefrlp.candidates import suggest as suggesting
from cefrlp.candidates.suggest import Suggester
from cefrlp.english.prose import Prose
from cefrlp.levels.grader import load_levels
from cefrlp.levels.hard_words import hard_words
from cefrlp.simplification import equivalents
from cefrlp.simplification.choosing import choose
from cefrlp.simplification.complements import complement_of, fits_its_frame, takes
from cefrlp.simplification.offers import Offered, weigh
from cefrlp.simplification.record import record_of
from cefrlp.simplification.staying import marks_of
from cefrlp.simplification.trust import threshold_for

simplify = partial(cefrlp.simplify, ranker="thesaurus")
HOUSE = "They purchased an immense house."
FAST = ("--ranker", "thesaurus", "--max-level", "a2")


def marked_words(text, level):
    return marks_of(hard_words(prose := Prose(text), level, load_levels()), prose)


def reasons(text, level="B1", **options):
    found = simplify(text, level, threshold=1, **options)
    return {word.word: word.reason for word in found.kept}


def test_in_context_hard_words_are_replaced_and_the_rest_is_glossed(encoders):
    text = "The results were inaccurate for decades, so the biologist commenced a new study."
    found = cefrlp.simplify(text, "B1")
    expected = text.replace("inaccurate", "(incorrect|wrong)")
    assert re.fullmatch(expected.replace("commenced", "(began|started)"), found.text)
    assert (found.ranker, found.note) == ("encoder", "")
    assert "living" in found.kept[-1].gloss
    assert all(c.substitute_level <= Level.B1 < c.level for c in found.changes)
    assert sum(found.before.values()) == sum(found.after.values())
    assert sum(found.after[level] for level in ("B2", "C1", "C2")) == len(found.kept)


@pytest.mark.parametrize(
    ("text", "choice", "new"),
    [
        ("It is  an\r\nimmense\tdog.\n\n", "big", "It is  a\r\nbig\tdog.\n\n"),
        ("# Dogs\n\nAn **immense** dog.", "big", "# Dogs\n\nA **big** dog."),
        ("We saw a (gigantic) dog.", "awful", "We saw an (awful) dog."),
        ("Immense dogs ran.", "big", "Big dogs ran."),
        ("It is a more\nimmense dog.", "big", "It is a bigger dog."),
        ("She has pur\xadchased it.", "buy", "She has bought it."),
        ("She purchases it.", " Buys ", "She Buys it."),
        ("She pur-\nchased it.", "buy", "She bought it."),
        ("IT IS AN IMMENSE DOG.", "big", "IT IS A BIG DOG."),
        ("It is a magniﬁcent dog.", "amazing", "It is an amazing dog."),
        ("It is an <b>immense</b> dog.", "big", "It is a <b>big</b> dog."),
        ("It is an `odd` immense dog.", "big", "It is an `odd` big dog."),
        ("They put the game off again.", "delay", "They delayed the game again."),
        ("She came across it.", "find", "She found it."),
        ("She purchases it.", None, "She purchases it."),
    ],
)
@pytest.mark.slow
def test_spacing_case_articles_and_forms_stay_right(text, choice, new):
    proposed = simplify(text, "A2", threshold=1)
    [word] = proposed.words
    found = proposed.revised({word.start: choice})
    assert found.text.lower() == new.lower() and (choice == " Buys " or found.text == new)
    for change in found.changes:
        assert found.text[change.new_start : change.new_end] == change.substitute
        assert text[change.start : change.end] == change.word


def test_a_proposal_can_be_undone():
    proposed = simplify(HOUSE, "A2", threshold=0)
    undone = proposed.revised(dict.fromkeys(change.start for change in proposed.changes))
    assert proposed.text != undone.text == HOUSE and undone.after == undone.before
    assert {(word.reason, bool(word.gloss)) for word in undone.kept} == {("choice", True)}
    with pytest.raises(CefrlpError, match="No marked word starts at character 1"):
        proposed.revised({1: "x"})


def test_easy_words_names_and_code_are_not_marked():
    text = "Dr. Abrupt saw increased prices in Meagre Street, `immense` and <b title=immense>."
    assert simplify(text, "B1").summary == "No word is above B1."
    assert simplify("", "B1").text == ""


def test_terms_and_phrases_stay():
    assert reasons(
        "Mutation is rare. Cells mutate. Some mutations help, and no mutation stays."
    ) == (dict.fromkeys(["Mutation", "mutate", "mutations", "mutation"], "term"))
    assert reasons("It is called inertia. We feel inertia.") == {"inertia": "term"}
    assert "term" not in reasons("A big purchase is a purchase. We purchase it.", "A2").values()
    assert reasons("It is a covalent bond.")["covalent"] == "phrase"
    assert set(reasons("We commence. You commence. They commence.").values()) == {"no substitute"}


def test_quotations_links_and_headings_stay_and_are_glossed():
    text = '# An immense dog\n\nShe said, "It is enormous." See [a gigantic cat](vast.html).'
    found = simplify(text, "A1", threshold=0)
    assert found.text == text and all(word.gloss for word in found.kept)
    assert [word.reason for word in found.kept] == ["heading", "quotation", "link"]
    freed = simplify(text, "A1", threshold=0, change_quotations=True)
    assert [change.word for change in freed.changes] == ["enormous"]


def test_substitutes_follow_the_texts_spelling():
    for neighbour, colour in (("neighbour", "colour"), ("neighbor", "color")):
        [*_, word] = simplify(f"My {neighbour} likes that hue.", "A2", threshold=0).changes
        assert word.substitute == colour


def test_the_share_of_running_words_counts_every_word_of_a_phrase():
    found = simplify("We didn't give in, and Tom purchased the big house.", "A2", threshold=0)
    assert (found.running_words, found.share_before, found.share_after) == (10, 0.7, 0.8)
    assert "70.0% before, 80.0% after" in found.summary in found.html()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.csv", "Word,Meaning\nbuy,pay for it\ncomb jelly,a sea animal\nput off,do later\n"),
        ("g.tsv", "buy\tpay for it\ncomb jelly\ta sea animal\nput off\tdo later\n"),
        ("g.txt", "Buy: pay for it\n\n- comb jelly – a sea animal\nput off = do later\n"),
    ],
)
def test_a_teachers_glossary_keeps_its_words_and_gives_their_glosses(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    text = "We bought two comb jellies, and put the game off."
    found = simplify(text, "C2", glossary=tmp_path / name)
    assert [(word.word, word.reason, word.gloss) for word in found.words] == [
        ("bought", "glossary", "pay for it"),
        ("comb jellies", "glossary", "a sea animal"),
        ("put the game off", "glossary", "do later"),
    ]
    assert found.share_before == 1
    assert "get &lt;it&gt;" in found.revised({}, {found.kept[0].start: " get <it>"}).html()


def test_a_keep_list_holds_every_form_and_whole_phrases():
    text = "They purchased immense houses, and an immense dog."
    found = simplify(text, "A2", keep=["Purchase", "immense house"], threshold=0)
    assert [(word.word, word.reason) for word in found.kept] == [
        ("purchased", "keep-list"),
        ("immense", "keep-list"),
    ]
    assert [change.start for change in found.changes] == [text.rindex("immense")]


def offers(**chances):
    return [Offered(word, Level.A1, chance) for word, chance in chances.items()]


def test_a_repeated_word_gets_one_choice_for_each_sense():
    marks = marked_words("It is immense. " * 5, Level.A1)
    uses = [
        offers(big=0.8, huge=0.7),
        offers(huge=0.9, big=0.6),
        offers(huge=0.45),
        offers(important=0.7, huge=0.2),
        offers(huge=0.2),
    ]
    chosen = [each and each.lemma for each in choose(marks, uses, 0.5)]
    assert chosen == ["huge", "huge", "huge", "important", None]


def test_two_words_of_a_sentence_do_not_become_one():
    marks = marked_words("It is immense and gigantic.", Level.A1)
    assert [bool(each) for each in choose(marks, [offers(big=0.9)] * 2, 0.5)] == [True, False]
    [word] = simplify("It is huge and gigantic.", "B1").words
    assert word.options and "huge" not in [option.word for option in word.options]


@pytest.mark.parametrize(
    ("text", "fits", "breaks"),
    [
        ("They comply with the rules.", "agree", "follow"),
        ("They await the news.", "expect", "wait"),
        ("They endeavor to win.", "try", "deal with"),
        ("It is inadequate food.", "poor", "not good enough"),
        ("They jeopardize the plan.", "give up", "take a chance"),
        ("He said, erroneously, that it was big.", "wrongly", "wrong"),
        ("They ask for allegiance.", "loyalty", "leader"),
        ("Allegiance is good.", "loyalty", "leader"),
        ("The salary was low.", "pay", "wages"),
        ("They were much better prepared and dressed.", "trained", "ready"),
    ],
)
def test_a_substitute_must_take_what_follows(text, fits, breaks):
    word = marked_words(text, Level.A2)[0].word
    found = [takes(other, word.target, complement_of(word.tokens[0])) for other in (fits, breaks)]
    assert found == [True, False]


@pytest.mark.parametrize(
    ("text", "fits", "breaks"),
    [
        ("They commenced reading it.", "start", "open"),
        ("They awarded him a prize.", "give", "present"),
        ("They compelled the old man to go.", "force", "make"),
    ],
)
def test_a_verb_must_fit_its_frame(text, fits, breaks):
    token = marked_words(text, Level.A1)[0].word.tokens[0]
    assert fits_its_frame(fits, token) and not fits_its_frame(breaks, token)


def test_an_infinitive_that_tells_a_purpose_is_no_frame():
    token = marked_words("They erected a wall to stop us.", Level.A1)[0].word.tokens[0]
    assert fits_its_frame("build", token)


def test_a_thing_that_keeps_its_name_once_keeps_it_throughout():
    marks = marked_words("It is an automobile. I like the automobile.", Level.A2)
    assert all(choose(marks, [offers(car=0.9)] * 2, 0.5))
    assert not any(choose(marks, [offers(car=0.9), []], 0.5))


def test_a_count_noun_with_no_article_is_in_a_set_phrase():
    assert simplify("He was the general in chief.", "B1", threshold=0).changes == ()


def test_the_command_gives_text_json_and_a_page(data, cli, tmp_path):
    (source := tmp_path / "in.txt").write_text(f"{HOUSE} 1 < 2 & <script>an enzyme", "utf-16")
    (keep := tmp_path / "keep.txt").write_text("dog\nimmense\n")
    new, page = tmp_path / "out.txt", tmp_path / "out.html"
    options = [*FAST, "--keep", keep, "--html", page]
    report = cli("simplify", source, *options, "-o", new, "--json").json
    assert {"text", "changes", "kept", "before", "after"} <= report.keys()
    assert report["text"] == new.read_text() and "bought an immense house" in report["text"]
    html = page.read_text()
    assert "was: purchased" in html and "&lt;script&gt;" in html
    assert not re.search(r"<script|<link|src=|https?:", html)
    out = cli("simplify", source, *options).out
    assert out.startswith(report["text"]) and "keep-list" in out and "1 replaced, 2 kept" in out


def test_a_document_gives_its_paragraphs(tmp_path):
    (tmp_path / "a.html").write_text(f"<p>{HOUSE} It was <b>very</b> old, and nobody liked it.</p>")
    assert "house. It was very old" in simplify(tmp_path / "a.html", "C2").text


def test_a_mistake_changes_nothing(cli, tmp_path):
    (source := tmp_path / "in.txt").write_text(HOUSE)
    assert "no such file" in cli("simplify", "lesson.txt", code=1).err
    assert "no such file" in cli("simplify", HOUSE, "--keep", "terms.txt", code=1).err
    assert "is the input" in cli("simplify", source, "-o", source, "--force", code=1).err
    assert "--force" in cli("simplify", HOUSE, "--html", source, code=1).err
    assert "no such file" in cli("simplify", "my first lesson.txt", code=1).err
    assert "this is a folder" in cli("simplify", tmp_path, code=1).err
    assert "not written as .pdf" in cli("simplify", HOUSE, "-o", tmp_path / "a.pdf", code=1).err
    assert "NAME.docx" in cli("simplify", HOUSE, "--track-changes", code=1).err
    assert "in.txt, line 1" in cli("simplify", HOUSE, "--glossary", source, code=1).err
    for size, problem in ((5_000_000, "limit"), (2_000_000, "limit"), (20_000, "no space")):
        (tmp_path / "long.txt").write_text("x" * size)
        assert problem in cli("simplify", tmp_path / "long.txt", code=1).err
    assert source.read_text() == HOUSE
    with pytest.raises(CefrlpError, match="'D1' is not among the levels"):
        simplify(HOUSE, "D1")


def test_without_the_model_extra_it_is_more_cautious_and_says_so(data, cli, monkeypatch):
    simplify(HOUSE)  # spaCy looks for torch as it loads
    for name in [name for name in sys.modules if name.startswith("cefrlp.model.encoder.")]:
        monkeypatch.delitem(sys.modules, name)
    for library in ("torch", "onnxruntime", "tokenizers", "huggingface_hub"):
        monkeypatch.setitem(sys.modules, library, None)
    suggesting._generator.cache_clear()
    outcome = cli("simplify", HOUSE, "--max-level", "A2", "--json")
    assert "only the safest" in outcome.err and "pip install '.[model]'" in outcome.err
    suggesting._generator.cache_clear()
    assert outcome.json["threshold"] > threshold_for("encoder") and "bought" in outcome.json["text"]


@pytest.mark.parametrize(
    ("text", "word", "gloss"),
    [
        ("She looked so relieved.", "relieved", "glad"),
        ("The rule is binding.", "binding", "obeyed"),
        ("The pills relieved his pain.", "relieved", "less"),
        ("It smelled like damp wood.", "damp", "wet"),
        ("It ranges from the equatorial to the temperate.", "equatorial", "earth"),
    ],
)
def test_a_gloss_is_of_the_part_of_speech_that_the_word_has(text, word, gloss):
    found = simplify(text, "A2", threshold=1, ranker="thesaurus")
    assert gloss in next(each.gloss for each in found.kept if each.word == word)


def test_a_phrase_that_a_marked_word_cuts_short_is_listed_whole():
    found = simplify("They put the gala off.", "A2", glossary={"put off": "aplazar"}, threshold=1)
    assert [(each.word, each.name) for each in found.kept] == [("put", "put off"), ("gala", "gala")]


@pytest.mark.parametrize(
    ("text", "name", "gloss"),
    [
        ("It had nothing to do with us.", "had nothing to do with", "not be connected with"),
        ("It had much to do with us.", "had much to do with", "be connected with"),
        ("He thinks little of us.", "thinks little of", "have a low opinion of"),
        ("They paid little attention.", "pay attention", "watch or listen carefully"),
    ],
)
def test_a_gloss_does_not_say_the_opposite_of_a_phrase_that_is_denied(data, text, name, gloss):
    [kept] = simplify(text, "A2", threshold=1).kept
    assert (kept.name, kept.gloss) == (name, gloss)


def test_without_the_encoder_a_word_with_several_meanings_is_not_guessed_at(data):
    found = simplify("The spare man purchased a house.", "A2", ranker="thesaurus")
    assert found.text == "The spare man bought a house."


def test_a_compound_is_glossed_whole(data):
    found = simplify("They changed fiscal policy.", "B1", threshold=1, ranker="thesaurus")
    assert found.kept[0].gloss.startswith("fiscal policy: ")


@pytest.mark.parametrize("ranker", ["thesaurus", "encoder"])
def test_a_substitute_must_suit_the_light_verb_before_it(data, encoders, ranker):
    text = "I made inquiries about an adequate diet."
    assert "made inquiries" in cefrlp.simplify(text, "A2", threshold=0.3, ranker=ranker).text


def test_a_substitute_must_suit_the_article_before_it(data):
    [word] = simplify("It is an adequate diet.", "A2", threshold=1).words
    assert word.options and "enough" not in [option.word for option in word.options]


@pytest.mark.parametrize(
    "text",
    ["I made inquiries.", "We like this innovation.", "They were required to leave."],
)
def test_a_near_word_that_a_teacher_would_strike_is_not_put_in(data, encoders, text):
    found = cefrlp.simplify(text, "A2")
    assert found.kept and not re.search("questions|invention|needed", found.text)


@pytest.mark.parametrize(
    ("text", "gloss"),
    [
        ("It is an antismoking day.", "against smoking"),
        ("The box has been removed.", "take away"),
        ("He was cold and shaken.", "shocked"),
        ("It is not binding.", "that must be obeyed"),
        ("They met in challenging times.", "difficult"),
        ("It is a windowless room.", "with no window"),
        ("He has a bookbag.", "book bag"),
        ("They will be takin' me next.", "taking"),
        ("It is a rebel-held town.", "rebel: "),
    ],
)
def test_a_gloss_follows_how_the_word_is_made_and_used(data, text, gloss):
    found = simplify(text, "A2", threshold=1, ranker="thesaurus")
    [kept] = found.kept
    assert kept.gloss.startswith(gloss)


def test_a_deputy_is_not_promoted(data):
    [word] = simplify("She met the vice-chairman.", "A2", threshold=1).words
    assert {option.lemma for option in word.options}.isdisjoint({"chair", "chairman"})


def test_a_word_is_not_replaced_beside_its_cue(data):
    def changed(text):
        return [change.word for change in simplify(text, "B1", threshold=0.01).changes]

    assert changed("It is a potential danger.") == ["potential"]
    assert changed("It is the potential output.")[:1] != ["potential"]


def test_a_repeated_word_may_be_a_term_and_has_a_lower_chance(data):
    def chance(text):
        offered = weigh(marked_words(text, Level.A2), Level.A2, Suggester(ranker="thesaurus"))
        return offered[0][0].chance

    assert 0 < chance("They purchased a house. " * 3) < chance("They purchased a house.")


@pytest.mark.parametrize("ranker", ["thesaurus", "encoder", "frequency"])
def test_the_chance_that_is_shown_is_the_one_that_the_threshold_meets(data, encoders, ranker):
    def changes(threshold):
        return simplify("They purchased a house.", "A2", threshold=threshold, ranker=ranker).changes

    [change] = changes(0)
    assert changes(change.chance - 0.001) and not changes(change.chance + 0.001)


def test_a_substitute_follows_the_use_of_its_word(data, encoders):
    def best(text):
        return cefrlp.simplify(text, "A2").words[0].options[0].lemma

    assert best("They abandoned the old village.") == "leave"
    assert best("They abandoned the old plan.") in ("drop", "give up")


def test_a_word_that_has_no_record_gets_the_thesauruss_best(data, encoders):
    [word] = cefrlp.simplify("It was a bootless try.", "B2").words
    assert not record_of("bootless.j").labels and word.options


def test_a_named_ranker_narrows_the_substitutes(data):
    def options(ranker):
        [word] = simplify("It is an immense dog.", "B1", ranker=ranker).words
        return [option.lemma for option in word.options]

    assert len(options("thesaurus")) > len(options("frequency")) == 3


def test_the_table_lists_no_word_twice_or_as_its_own_equivalent():
    rows = [line.split("\t") for line in equivalents.TABLE.read_text("utf-8").splitlines()[1:]]
    assert len({(word, pos) for word, pos, *_ in rows}) == len(rows)
    for word, _, *columns in rows:
        words = [word, *(each for own in columns[:2] for each in own.split(", ") if each)]
        assert len(set(words)) == len(words), word


def test_a_hard_verb_is_replaced_in_a_plain_phrase_but_not_in_an_idiom(data):
    assert simplify("They yelled at us.", "B1").text in (
        "They shouted at us.",
        "They screamed at us.",
    )
    found = simplify("They flexed their muscles.", "B1", threshold=0)
    assert [each.word for each in found.kept] == ["flexed their muscles"]
