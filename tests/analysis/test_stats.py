import pytest

from cefrlp.analysis import reproduction, stats
from cefrlp.analysis.report.formats import as_text
from cefrlp.analysis.report.paper_tables import reproduction_tables
from cefrlp.analysis.systems import named_ranker
from cefrlp.errors import CefrlpError
from cefrlp.records import AnnotatorKind, Candidate, Label, Level
from tests.scoring.made import alphabetical, dataset, target


def test_tables_3_and_4_of_the_paper(cli, data):
    found = cli("stats", "cefr-lp", "--json").json
    assert (found["targets"], found["candidates"], found["sets"]) == (863, 14259, 138)
    assert (round(found["paraphrasable_per_target"], 1), round(found["kappa"], 4)) == (10.0, 0.3343)
    assert list(found["target_levels"].values()) == [300, 190, 110, 186, 30, 47]
    assert list(found["candidate_levels"].values()) == [2090, 2856, 4513, 3201, 648, 951]
    assert list(found["target_levels"]) == ["A1", "A2", "B1", "B2", "C1", "C2"]


def test_a_benchmark_has_no_sets_or_levels(cli, data, tmp_path):
    found = cli("stats", "ls-se", "--json", "-o", tmp_path / "ls-se.html").json
    assert (found["targets"], found["candidates"]) == (2010, 34600)
    assert round(found["paraphrasable_per_target"], 2) == 3.48
    assert (found["sets"], found["kappa"], found["target_levels"]) == (None, None, {})
    assert "34,600" in (tmp_path / "ls-se.html").read_text()


def test_what_is_unknown_or_undefined_is_said():
    agreed = (Candidate(word="large", weight=4, labels=(Label.SURE,) * 2),)
    made = dataset(
        target(1, {}, candidates=agreed, set="1", level=Level.A1),
        annotator_kinds=(AnnotatorKind.PERSON, AnnotatorKind.MODEL),
    )
    text = " ".join(str(stats(made)).split())
    assert "Kappa is undefined in 1 of the sets" in text
    assert "Some of the annotators of made are models" in text
    assert "unknown 0 1" in text
    assert stats(dataset()).paraphrasable_per_target is None


def test_reproduce_runs_what_it_can(data, monkeypatch):
    def only_context2vec(spec, options):
        if spec != "context2vec@mine":
            raise CefrlpError(f"train {spec} first")
        return named_ranker(alphabetical, options, spec)

    monkeypatch.setattr(reproduction, "named_ranker", only_context2vec)
    found = reproduction.reproduce(["context2vec@mine"], sample=30)
    text = " ".join(as_text(reproduction_tables(found)).split())
    assert "targets 2,010 (2,010) 15,415 (15,344) 863 (863)" in text
    assert "B1 110 (110) 4,513 (4,513)" in text
    assert "context2vec@mine 30.8 (51.1)" in text
    assert "(50.0) 52.0 (75.3)" in text
    assert "context2vec@mine 47.6 (75.2)" in text
    assert "context2vec+dmse:best (oracle) - (55.6)" in text
    assert "elmo: train elmo first" in text
    assert "ls-cic: single words, sample of 30" in text
    assert "context2vec" not in found.not_run


def test_reproduce_refuses_a_ranker_that_the_user_misnamed(data, monkeypatch):
    monkeypatch.setattr(reproduction.paper, "DATASETS", ("cefr-lp",))
    with pytest.raises(CefrlpError, match="not among the rankers"):
        reproduction.reproduce(["encodr"])
