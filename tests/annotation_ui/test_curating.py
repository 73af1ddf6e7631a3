"""The curator's pages, and who is let in, through Streamlit's own test driver."""

from functools import partial
from importlib import import_module

import pytest
from streamlit.testing.v1 import AppTest

from cefrlp.annotation.links import Role, invite, revoke
from cefrlp.annotation_ui.curating.navigation import PAGES
from cefrlp.curation.consolidating import consolidate
from cefrlp.curation.vetting import draft_targets
from cefrlp.release.exporting import export
from cefrlp.store.targets import read_targets
from cefrlp.suggesting import suggest
from tests.projects import answer, make_project


def script(folder):
    from cefrlp.annotation_ui.app import main

    main(folder)


def visit(project, **query):
    app = AppTest.from_function(script, args=[str(project.folder)], default_timeout=300)
    app.query_params.update(query)
    return run(app)


def run(app):
    app = app.run()
    assert not app.exception
    return app


def curate(project, page):
    return visit(project, token=invite(project, ["boss"], Role.CURATOR)[0].token, page=page)


def named(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def click(app, label):
    return run(named(app.button, label).click())


def text(app):
    return " ".join([*(it.proto.body for it in app.get("html")), *(it.value for it in app.text)])


@pytest.fixture
def project(tmp_path):
    """Set 1 is complete, and sets 2 and 3 are drafts."""
    project = make_project(tmp_path)
    for name, labels in {"a": "2100", "b": "2100", "c": "2200", "d": "2101", "lazy": "2"}.items():
        answer(project, 1, name, labels)
    return project


def test_only_a_working_curators_link_shows_anything(project):
    [ann], [anyone] = invite(project, ["ann"]), invite(project, ["class"], Role.OPEN)
    [former] = invite(project, ["former"], Role.CURATOR)
    revoke(project, ["former"])
    for query in (
        {},
        *({"token": t} for t in ("", "0" * 40, ann.token, anyone.token, former.token)),
    ):
        app = visit(project, page="annotators", **query)
        assert [element.type for element in app.main.children.values()][-1:] == ["html"]
        assert len(app.main.children) <= 2
        assert "For curators only" in text(app) or "This link does not work" in text(app)


@pytest.mark.parametrize("page", PAGES)
def test_each_page_opens_on_an_empty_project(tmp_path, page):
    assert 'role="alert"' not in text(curate(make_project(tmp_path, 0), page))


def test_progress_gives_kappa_and_charts(project):
    app = curate(project, "progress")
    kappa = named(app.metric, "Kappa after the drop").value
    assert kappa == f"{consolidate(project).kappa_after:.3f}"
    assert named(app.metric, "Complete sets").value == "1"
    assert len(app.get("vega_lite_chart")) == 4


def test_vetting_removes_adds_and_corrects(project):
    app = curate(project, "vet")
    app.multiselect[0].unselect("huge")
    app.text_input[0].input("quite vast c1, big B2, tall")
    app.selectbox[0].select("C2")
    app.checkbox[1].check()
    click(app, "Save this page")
    first, *rest = draft_targets(project)
    levels = {candidate.word: candidate.level for candidate in first.candidates}
    assert levels == {"big": "B2", "ample": "B1", "broad": "B2", "quite vast": "C1", "tall": "A1"}
    assert (first.level, [target.id for target in rest]) == ("C2", ["5", "6"])


def test_vetting_a_set_that_opened_meanwhile_is_refused_aloud(project):
    app = curate(project, "vet")
    answer(project, 2, "a", "2")
    app.checkbox[0].check()
    assert "target 3 is in an open set" in text(click(app, "Save this page"))


def test_exclusion_shows_its_effect_and_can_be_undone(project):
    before = consolidate(project)
    app = curate(project, "annotators")
    assert list(app.dataframe[0].value.iloc[0][["name", "warnings"]]) == ["lazy", "constant"]
    app.selectbox[0].select("lazy")
    shown = text(click(app, "Exclude"))
    assert "<td>Complete sets</td><td>1</td><td>0</td>" in shown
    assert "<td>Free places</td><td>10</td><td>11</td>" in shown
    app.selectbox[0].select("lazy")
    click(app, "Restore")
    assert consolidate(project) == before


def test_an_override_a_withdrawal_and_its_undoing(project):
    before = consolidate(project)
    app = curate(project, "disputes")
    app.selectbox[0].select("huge")
    app.selectbox[1].select(0)
    assert "candidate: huge, weight: 0" in text(click(app, "Override"))
    with project.reading() as db:
        assert [c.override for c in read_targets(db, ids=[1])[0].candidates] == [
            None,
            0,
            None,
            None,
        ]
    assert consolidate(project) == before
    click(app, "Withdraw target")
    assert consolidate(project).targets == 1
    click(app, "Put back")
    assert consolidate(project) == before


def test_a_release_is_built_and_browsed(project):
    app = click(curate(project, "release"), "Build the release")
    assert "2 targets in 1 sets" in text(app) and app.get("download_button")
    export(project, project.folder / "first.zip")
    (project.folder / "broken.zip").write_text("not a zip")
    app = curate(project, "browse")
    assert "<td>big</td><td>A1</td><td>8</td>" in text(run(app.selectbox[0].select("first.zip")))
    assert "No target matches" in text(run(app.text_input[0].input("small")))
    assert 'role="alert"' in text(run(app.selectbox[0].select("broken.zip")))


def test_the_try_page_suggests_and_marks_hard_words(project, monkeypatch):
    monkeypatch.setattr(
        import_module("cefrlp.suggesting"), "suggest", partial(suggest, ranker="thesaurus")
    )
    app = curate(project, "try")
    assert "The committee will examine the proposal" in text(click(app, "Suggest substitutes"))
    marked = text(click(app, "Mark hard words"))
    assert "scrutinize</mark>" in marked and "money</mark>" not in marked
    assert "<td>scrutinize</td>" in marked and "examine (B1)" in marked
    app.text_input[0].input("absent")
    assert 'role="alert"' in text(click(app, "Suggest substitutes"))
