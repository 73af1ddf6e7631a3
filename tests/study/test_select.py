from collections import Counter
from dataclasses import replace
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cefrlp import plugins, treebank
from cefrlp.corpus.extraction import extract
from cefrlp.errors import CefrlpError
from cefrlp.project import Project
from cefrlp.records import Level, Pos
from cefrlp.settings import Settings
from cefrlp.store.history import read_resources
from cefrlp.store.targets import read_targets
from cefrlp.study.quotas import apportion
from cefrlp.study.select import select
from cefrlp.study.target_choice import Chooser
from tests.projects import ESTIMATES


def study(folder, sources="sample", **settings):
    settings["candidates"] = ESTIMATES | settings.get("candidates", {})
    project = Project.create(folder, Settings.model_validate(settings))
    extract(project, sources)
    return project


def stored(project):
    with project.reading() as db:
        return read_targets(db)


def rivers(folder, name, count):
    """A book in which "enormous" is the only adjective."""
    lines = (f"The {name} was enormous by {1900 + n}." for n in range(count))
    (folder / f"{name}.txt").write_text(" ".join(lines))
    return folder / f"{name}.txt"


def test_targets_meet_the_quotas_in_a_book_that_can_fill_them(data, tmp_path):
    project = study(tmp_path, "psychology-2e", candidates={"levels": "cefr-j+estimates"})
    report = select(project, targets=20, seed=3)
    assert report.levels == dict(A1=4, A2=4, B1=4, B2=4, C1=2, C2=2)
    assert report.pos == dict(n=6, v=6, j=5, r=3)
    project.close()


def test_a_form_with_an_entry_of_its_own_counts_at_its_lemmas_level(data, tmp_path):
    (book := tmp_path / "book.txt").write_text("The house on the hill was larger than ours.")
    project = study(tmp_path, book, candidates={"levels": "cefr-j+estimates"})
    with pytest.raises(CefrlpError, match="No word is left"):
        select(project, targets=1, levels=dict(A2=1, B1=1, B2=1), pos=dict(j=1))
    assert select(project, targets=1, levels=dict(A1=1), pos=dict(j=1)).levels["A1"] == 1
    project.close()


def test_targets_are_whole_and_fill_sets(data, tmp_path, database_url):
    project = study(tmp_path, database=database_url, candidates={"levels": "cefr-j+estimates"})
    report = select(project, targets=20)
    targets = stored(project)
    assert len({(t.text, t.start) for t in targets}) == report.targets == 20
    sizes = Counter(t.set for t in targets for _ in t.candidates)
    assert len(sizes) == report.sets
    assert max(sizes.values()) <= 105
    assert report.judgments == 5 * report.candidates == 5 * sizes.total()
    assert report.hours == pytest.approx(report.judgments * 4 / 3600)
    for target in targets:
        assert target.word == target.tokens[target.index]
        assert 3 <= len(target.candidates) <= 16
        assert target.tag and target.level_source
        assert all(c.level_source and 0 < c.chance < 1 for c in target.candidates)
        assert "".join(treebank.unescape(target.after_tokens)) == "".join(
            "".join(target.after).split()
        )
    with project.reading() as db:
        used = {(resource.role, resource.name) for resource in read_resources(db)}
    assert {("levels", "cefr-j"), ("thesaurus", "moby"), ("tagger", "spacy")} <= used
    project.close()


@pytest.mark.slow
def test_the_seed_decides(tmp_path):
    chosen = []
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        select(project := study(tmp_path / name), targets=8, seed=seed)
        chosen.append(stored(project))
    assert chosen[0] == chosen[1] != chosen[2]


@pytest.mark.slow
def test_a_second_selection_adds_until_the_lemma_is_used_up(tmp_path):
    project = study(tmp_path, [rivers(tmp_path, "army", 30), rivers(tmp_path, "king", 30)])
    adjectives = {Pos.ADJECTIVE: 1}
    assert select(project, targets=6, pos=adjectives).books == {"army": 3, "king": 3}
    first = [replace(target, set=None) for target in stored(project)]
    assert select(project, targets=6, pos=adjectives).targets == 4
    assert [replace(target, set=None) for target in stored(project)[:6]] == first
    assert len({target.text for target in stored(project)}) == 10
    with pytest.raises(CefrlpError, match="lemma used enough"):
        select(project, targets=1, pos=adjectives)


@pytest.mark.slow
def test_a_selection_that_lands_meanwhile_is_counted(tmp_path, monkeypatch):
    project = study(tmp_path, rivers(tmp_path, "army", 30))

    def interrupted(*arguments):
        monkeypatch.undo()
        select(Project(tmp_path), targets=7, pos={Pos.ADJECTIVE: 1})
        return Chooser.choose(*arguments)

    monkeypatch.setattr(Chooser, "choose", interrupted)
    assert select(project, targets=7, pos={Pos.ADJECTIVE: 1}).targets == 3
    assert len({target.text for target in stored(project)}) == 10


@pytest.mark.slow
def test_the_papers_rule_skips_targets(tmp_path):
    project = study(tmp_path, candidates={"rule": "paper"})
    assert select(project, targets=1, pos={Pos.NOUN: 1}).skipped["too many candidates"] > 0
    assert all(c.origin != "near" for target in stored(project) for c in target.candidates)


def test_a_curators_thesaurus_decides_the_targets(tmp_path):
    (tmp_path / "own.csv").write_text("word,pos,candidate\nprosper,v,thrive|flourish|grow\n")
    project = study(tmp_path, candidates={"thesaurus": "own.csv"})
    assert select(project, targets=5).targets == 1
    assert [c.word for c in stored(project)[0].candidates] == ["thrive", "flourish", "grow"]


def book(folder, *sentences):
    (folder / "book.txt").write_text(" ".join(sentences))
    return study(folder, folder / "book.txt")


@pytest.mark.slow
def test_listed_words_take_turns_and_the_absent_are_named(tmp_path, cli):
    project = book(
        tmp_path,
        *(f"The army was enormous in {1900 + n}." for n in range(5)),
        "The king put off the journey for a week.",
        "They plan to leave the town soon.",
        "Nobody there liked the plans at all.",
    )
    (tmp_path / "list.csv").write_text("word,pos\nEnormous,\nput off,verb\nplan,noun\nzebra,\n")
    done = cli("select", "--words", tmp_path / "list.csv", "--targets", 4, "-p", tmp_path, "--json")
    assert sorted(t.word for t in stored(project)) == ["enormous", "enormous", "plans", "put off"]
    assert done.json["not_found"] == ["zebra"] and "zebra" in done.err
    (tmp_path / "list.txt").write_text("enormous\ntarget\nword\nzebra\n")
    assert select(project, words=tmp_path / "list.txt").targets == 3
    with pytest.raises(CefrlpError, match="No listed word is left"):
        select(project, words=["enormous"])


@pytest.mark.slow
def test_phrasal_verbs_are_drawn_whole_and_only_on_request(tmp_path):
    project = book(
        tmp_path,
        "The king finally gave up the long struggle.",
        "The guards carried out the cruel order.",
        "The children walked up the steep hill to buy bread.",
    )
    select(project, targets=5, pos={Pos.VERB: 1})
    assert {t.lemma for t in stored(project)} <= {"walk", "buy"}
    assert select(project, targets=2, pos={Pos.VERB: 1}, phrasal_verbs=1).targets == 2
    phrases = {t.lemma: t for t in stored(project) if t.length == 2}
    assert phrases.keys() == {"give up", "carry out"}
    assert (phrases["give up"].word, phrases["give up"].tag) == ("gave up", "VBD")
    assert "abandon" in [c.word for c in phrases["give up"].candidates]


@pytest.mark.slow
def test_preferring_complex_words_gives_harder_ones(tmp_path, cli):
    difficulty, hardness = plugins.load("difficulty", "default")(), []
    for name, options in [("plain", []), ("hard", ["--prefer", "complex"])]:
        project = study(tmp_path / name)
        assert cli("select", "--targets", 12, "-p", project.folder, *options, "--json").json["sets"]
        assert len(stored(project)) == 12
        hardness.append(mean(difficulty.probabilities(stored(project))))
    assert hardness[1] > 1.5 * hardness[0]


@pytest.mark.slow
def test_command_takes_quotas_and_prints_the_work(tmp_path, cli):
    project = study(tmp_path)
    out = cli("select", "--targets", 6, "--level", "b2=2,C1", "--pos", "v", "-p", tmp_path).out
    assert Counter((t.level, t.pos) for t in stored(project)) == {("B2", "v"): 4, ("C1", "v"): 2}
    assert "judgments, about" in out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "has no sentences"),
        (["--level", "D1"], "'D1' is not one of A1"),
        (["--level", "A1=x"], "must be a number"),
        (["--pos", "n=0"], "a share above 0"),
        (["--pos", "n=nan"], "finite"),
        (["--words", "absent.txt"], "absent.txt"),
    ],
)
@pytest.mark.slow
def test_mistakes_say_what_to_do(tmp_path, cli, options, message):
    Project.create(tmp_path)
    assert message in cli("select", "--targets", 5, "-p", tmp_path, *options, code=1).err


@given(
    st.integers(0, 10**6), st.dictionaries(st.sampled_from(Level), st.floats(0.01, 99), min_size=1)
)
def test_quotas_add_up(total, shares):
    counts = apportion(total, shares)
    assert sum(counts.values()) == total
    assert all(abs(counts[k] - total * shares[k] / sum(shares.values())) < 1.001 for k in shares)
