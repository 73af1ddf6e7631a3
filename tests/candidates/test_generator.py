from dataclasses import replace
from types import SimpleNamespace

import pytest

from cefrlp.analysis import bench
from cefrlp.candidates.generator import CandidateGenerator
from cefrlp.candidates.senses import Senses
from cefrlp.english.inflection import inflect
from cefrlp.english.tagging import target_in
from cefrlp.records import Candidate, Level, Pos, Sentence, Source
from cefrlp.scoring.lookup import find_generator
from cefrlp.settings import read_settings
from cefrlp.settings.targets import CandidateSettings, SelectionSettings
from cefrlp.study.target_choice import Chooser

HOUSE = "They purchased an enormous house."


def test_a_curators_candidates_are_kept_as_given_and_the_rest_are_made():
    own = (Candidate(word="tiny", level=Level.C1, origin="own"), Candidate(word="huge"))
    asked = [target_in(HOUSE, "purchased"), replace(target_in(HOUSE, "enormous"), candidates=own)]
    made, kept = CandidateGenerator().fill(asked)
    assert made.level and kept.level
    assert 3 <= len(made.candidates) <= 16
    assert "buy" in [c.word for c in made.candidates[:3]]
    assert all(c.level and 0 < c.chance < 1 for c in made.candidates)
    tiny, huge = kept.candidates
    assert (tiny.word, tiny.level, tiny.origin) == ("tiny", Level.C1, "own")
    assert huge.level and huge.chance > tiny.chance


@pytest.fixture(autouse=True)
def _commonest_senses(monkeypatch):
    """These tests stand in for the encoder, so they must not need it for senses either."""
    monkeypatch.setattr("cefrlp.candidates.generator.Senses", lambda **_: Senses(reads=False))


class Context:
    """Proposes "towering" and a slur, and likes only the words that it is told to."""

    version, credit, fitted_on = "1", "nobody", ""

    def __init__(self, **liked):
        self.liked = liked

    def read(self, targets):
        proposals = [{"towering": -1.0, "shitty": -1.0, "the": -1.0} for _ in targets]
        return SimpleNamespace(proposals=lambda: proposals, chances=self.chances)

    def chances(self, targets, *_):
        return [[self.liked.get(c.word, 0.001) for c in t.candidates] for t in targets]


def test_few_are_kept_where_few_are_likely_beside_the_thesauruss_first(monkeypatch):
    monkeypatch.setattr(CandidateGenerator, "model", Context(towering=0.9, mighty=0.4, shitty=0.9))
    target = target_in(HOUSE, "enormous")
    [blind] = CandidateGenerator().fill([target])
    generator = CandidateGenerator(CandidateSettings(generator="encoder", from_thesaurus=2))
    [read] = generator.fill([target])
    expected = ["towering", "mighty", *(c.word for c in blind.candidates[:2])]
    assert [c.word for c in read.candidates] == expected
    assert ("generator", "encoder") in [(used.role, used.name) for used in generator.origins]
    assert "generator" not in [origin.role for origin in CandidateGenerator().origins]


@pytest.mark.parametrize(("worth", "kept"), [(0.4, "huge"), (1, "mammoth")])
def test_a_listed_level_wins_a_close_contest_for_a_place(monkeypatch, data, worth, kept):
    monkeypatch.setattr(CandidateGenerator, "model", Context(mammoth=0.6, huge=0.4))
    settings = CandidateSettings(generator="encoder", most=1, fewest=1, estimate_worth=worth)
    [target] = CandidateGenerator(settings).fill([target_in(HOUSE, "enormous")])
    assert [c.word for c in target.candidates] == [kept]


def test_no_two_candidates_look_alike_or_like_the_target():
    asked = [("She found a better way.", "better"), ("The gains were taxed.", "gains")]
    for target in CandidateGenerator().fill([target_in(*pair) for pair in asked]):
        shown = [target.word, *(inflect(c.word, target) for c in target.candidates)]
        assert len(set(shown)) == len(shown) > 5


@pytest.mark.parametrize(
    ("sentence", "word", "lemma"),
    [
        ("The larva pupates.", "pupates", "pupate"),
        ("It is an acclaimed film.", "acclaimed", "acclaim"),
    ],
)
def test_another_reading_is_tried_where_the_taggers_has_nothing(sentence, word, lemma):
    generator = CandidateGenerator()
    target = generator.best_reading(target_in(sentence, word, pos=Pos.NOUN))
    assert (target.lemma, target.pos) == (lemma, Pos.VERB)
    assert generator.fill([target])[0].candidates


def test_a_curators_thesaurus_keeps_its_order_and_what_is_left_out_is_named(tmp_path, capsys):
    (tmp_path / "own.csv").write_text("word,pos,candidate\ngood,j,superior|heavy-handed|fine\n")
    settings = CandidateSettings(generator="encoder", thesaurus="own.csv")
    [target] = CandidateGenerator(settings, tmp_path).fill(
        [target_in("It is a better way.", "better")]
    )
    assert [c.word for c in target.candidates] == ["heavy-handed", "fine"]
    assert "superior" in capsys.readouterr().err


def test_bench_takes_the_thesaurus_as_ranker_and_as_generator(data):
    [ranked] = bench("ls-se-trial", ["thesaurus"], sample=10, cache=False).results
    assert ranked.gap > 40 and "swords-dev" in ranked.fitted_on
    target = target_in(HOUSE, "purchased")
    [harder] = find_generator("thesaurus:harder").generate([target])
    [every] = find_generator("thesaurus").generate([target])
    assert ("bought", "buy") in [(p.word, p.lemma) for p in every]
    assert harder and "buy" not in [p.lemma for p in harder]


def test_past_its_best_ten_a_generator_gives_only_likely_words(monkeypatch):
    [target] = CandidateGenerator().fill([target_in(HOUSE, "enormous")])
    for liked, given in ((2, 10), (12, 12)):
        chances = {candidate.word: 0.5 for candidate in target.candidates[:liked]}
        monkeypatch.setattr(CandidateGenerator, "model", Context(**chances))
        assert len(find_generator("suggest").generate([target])[0]) == given


@pytest.mark.parametrize(("best", "chosen"), [(0.7, 1), (0.5, 0)])
def test_the_encoder_passes_over_a_word_with_no_likely_substitute(monkeypatch, best, chosen):
    monkeypatch.setattr(CandidateGenerator, "model", Context(huge=best))
    generator = CandidateGenerator(CandidateSettings(generator="encoder"))
    sentences = [Sentence(text="It was enormous.", source=Source(book="rivers"))]
    chooser = Chooser(sentences, [], generator, SelectionSettings(), words=None, seed=0)
    assert len(list(chooser.choose(1))) == chosen


def test_a_word_that_keeps_failing_is_read_no_more(monkeypatch):
    read, model = [], Context()
    monkeypatch.setattr(
        model, "read", lambda targets: read.extend(targets) or Context().read(targets)
    )
    monkeypatch.setattr(CandidateGenerator, "model", model)
    generator = CandidateGenerator(CandidateSettings(generator="encoder"))
    texts = (f"It was enormous by {1900 + n}." for n in range(6))
    sentences = [Sentence(text=text, source=Source(book="rivers")) for text in texts]
    chooser = Chooser(sentences, [], generator, SelectionSettings(), words=None, seed=0)
    assert not list(chooser.choose(1))
    assert (len(read), chooser.skipped.total()) == (2, 6)


@pytest.mark.slow
def test_init_writes_its_choice_and_an_old_project_keeps_its_own(tmp_path, cli):
    assert "1 GB" in cli("init", tmp_path / "a").out
    assert '\ncandidates.generator = "encoder"' in (tmp_path / "a/cefrlp.toml").read_text()
    cli("init", tmp_path / "b", "--generator", "thesaurus")
    assert '\ncandidates.generator = "thesaurus"' in (tmp_path / "b/cefrlp.toml").read_text()
    (tmp_path / "old.toml").write_text("format = 1")
    old = read_settings(tmp_path / "old.toml").candidates
    assert (old.generator, old.most) == ("thesaurus", 30)
