"""The curator's pages, and who is let in, through Streamlit's own test driver."""

import re
from dataclasses import replace
from functools import cache

import pytest
from streamlit.components.v2 import manifest_scanner
from streamlit.testing.v1 import AppTest

from cefrlp.agreement.consolidate import consolidate
from cefrlp.annotation.links import Role, identify, invite, live_links, revoke
from cefrlp.annotation.pupils import Tab, join, sign_in, signed_in
from cefrlp.annotation.rewording import current_wording
from cefrlp.annotation_ui.curating.navigation import PAGES
from cefrlp.annotation_ui.jobs import latest_job
from cefrlp.release.exporting import export
from cefrlp.study.backup import backup
from cefrlp.study.status import status
from tests.projects import answer, make_project


@pytest.fixture(scope="module", autouse=True)
def _one_search_for_components():
    """The driver would read every installed package's metadata again for each visit."""
    once = cache(manifest_scanner.scan_component_manifests)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(manifest_scanner, "scan_component_manifests", once)
        yield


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


def figure(name, value):
    return f"<dt>{name}</dt><dd>{value}</dd>"


def test_progress_gives_kappa_as_soon_as_two_people_share_a_set(project):
    answer(project, 2, "a", "2100")
    shown = text(curate(project, "progress"))
    assert figure("Kappa after the drop", f"{consolidate(project).kappa_after:.3f}") in shown
    assert "Kappa so far" not in shown
    answer(project, 2, "b", "2100")
    assert figure("Kappa so far", "1.000") in text(curate(project, "progress"))


def test_the_effect_of_an_exclusion_is_shown_before_it_is_done(project):
    before, app = consolidate(project), curate(project, "annotators")
    assert "<tr><td>lazy</td><td>constant</td>" in text(app)
    kappas = f"{before.kappa_before:.3f} with lazy and {before.kappa_after:.3f} without"
    assert kappas in text(run(app.selectbox[0].select("lazy")))
    assert consolidate(project) == before
    app.text_input[0].input("all sure")
    assert "lazy is excluded." in text(click(app, "Exclude"))
    assert consolidate(project).sets == 0 and not app.button
    run(app.selectbox[0].select("a"))
    assert (app.text_input[0].value, app.button[0].label) == ("", "Exclude")
    click(run(app.selectbox[0].select("lazy")), "Restore")
    assert consolidate(project) == before


def test_links_are_made_and_revoked_but_never_ones_own(project):
    app = curate(project, "links")
    app.text_area[0].input("ann\n\n bob \nAnn")
    assert "are one name" in text(click(app, "Invite"))
    app.text_area[0].input("ann\n\n bob ")
    assert "Made 2 links." in text(click(app, "Invite"))
    token = app.code[0].value.partition("token=")[2]
    assert identify(project, token).name == "ann"
    assert app.selectbox[0].options == ["ann (annotator)", "bob (annotator)"]
    app.selectbox[0].select("ann (annotator)")
    assert [token in code.value for code in click(app, "Revoke").code] == [False]
    assert "Choose whose links" in text(click(app, "Revoke"))
    assert [link.name for link in live_links(project)] == ["boss", "bob"]


def test_a_pupils_secret_is_reset(project):
    [anyone] = invite(project, ["7b"], Role.OPEN)
    tab = Tab(link_id=identify(project, anyone.token).id, ticket="first", browser="")
    join(project, tab, "Ann", "otter")
    app = curate(project, "links")
    assert "<td>Ann</td><td>pupil in 7b</td>" in text(app)
    named(app.selectbox, "Whose secret").select("Ann")
    [secret] = re.findall(r"nobody else: (\d+)", text(click(app, "Reset")))
    assert signed_in(project, "first") is None
    sign_in(project, replace(tab, ticket="second"), "Ann", secret, "heron")
    assert signed_in(project, "second").name == "Ann"


def test_instructions_are_previewed_saved_and_taken_back(project):
    def stored():
        with project.reading() as db:
            return current_wording(db).instructions

    built_in, app = stored(), curate(project, "instructions")
    app.text_area[0].input("Be **strict** <script>")
    assert "Be <strong>strict</strong> &lt;script&gt;" in text(click(app, "Preview"))
    assert stored() == built_in
    click(app, "Save")
    assert stored() == "Be **strict** <script>\n"
    click(app, "Undo the last save")
    assert stored() == app.text_area[0].value == built_in


def test_two_tabs_of_instructions_never_overwrite_each_other_unseen(project):
    def stored():
        with project.reading() as db:
            return current_wording(db).instructions

    first, second = curate(project, "instructions"), curate(project, "instructions")
    first.text_area[0].input("Be strict.")
    click(first, "Save")
    second.text_area[0].input("Be kind.")
    assert "meanwhile boss saved another wording" in text(click(second, "Save"))
    shown = second.text_area[0].value, second.code[0].value
    assert (stored(), *shown) == ("Be strict.\n", "Be kind.", "Be strict.")
    click(second, "Save")
    assert "Nothing is changed" in text(click(first, "Undo the last save"))
    assert stored() == "Be kind.\n"


def test_the_cost_page_prices_the_work_that_is_left(tmp_path):
    hits = {"platform": "turkle", "hourly_rate": 9, "budget": 50}
    project = make_project(tmp_path, hits=hits, annotation={"seconds_per_judgment": 4})
    shown = text(curate(project, "cost"))
    # 24 candidates, five times each, at four seconds and $9 an hour
    assert figure("Cost, with fees", "$1.20") in shown and figure("Left", "$50.00") in shown


def test_only_releases_are_offered_for_browsing(project):
    export(project, project.folder / "first.zip")
    backup(project, project.folder / "backup.zip")
    (project.folder / "broken.zip").write_text("not a zip")
    app = curate(project, "browse")
    assert [name for name in app.selectbox[0].options if ".zip" in name] == ["first.zip"]
    assert "<td>big</td><td>A1</td><td>8</td>" in text(run(app.selectbox[0].select("first.zip")))
    assert "No target matches" in text(run(app.text_input[0].input("small")))


def test_a_systems_answers_are_priced_and_pooled_on_targets(project):
    app = curate(project, "targets")
    answers = ("ours.csv", b"target,substitutes\n1,roomy;big", "text/csv")
    for button, said, count in (("Count the cost", "Would add", 24), ("Pool them", "Added", 25)):
        app.file_uploader(key="answers").set_value([answers])
        click(app, button)
        latest_job(project)._process.wait()
        assert f"1 new, 1 judged already. {said} 1 candidate" in text(run(app))
        assert status(project).candidates == count
