"""The Try page in Chromium, against a real server."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.annotation_ui.serving import Server
from tests.annotation_ui.test_workbench import open_page
from tests.projects import make_project

FILLER = "The dog ran home, and then the cat came in. " * 50  # over 2,000 characters
TEXT = f"They commenced the work. {FILLER}We saw an autotroph <b>. Then we commenced the game."


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(make_project(tmp_path_factory.mktemp("study"))) as running:
        yield running


def submit(page, text, button):
    (box := page.get_by_label("Text", exact=True)).fill(text)
    box.blur()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    page.get_by_role("button", name=button).click()


def choose(page, word, typed):
    box = page.get_by_label(f"Choice for {word}")
    box.click()
    box.fill(typed)
    box.press("Enter")


@pytest.mark.usefixtures("encoders")
def test_a_review_outlasts_a_look_up_another_page_and_a_reload(browser, server):
    page = open_page(browser, server, "page=try")
    submit(page, TEXT, "Simplify")
    new = page.locator(".st-key-simplified-text")
    expect(new.locator("mark")).to_have_count(2)
    expect(new).to_contain_text("an autotroph <b>.")
    expect(page.get_by_role("status")).to_contain_text("2 replaced, 1 kept")
    choose(page, "commenced", "commenced (keep)")
    expect(new.locator("mark")).to_have_count(0)
    page.get_by_label("Gloss for commenced").fill("<started>")
    choose(page, "autotroph", "molecule")
    expect(new).to_contain_text("We saw a molecule")
    expect(new.locator("mark")).to_have_text(["molecule"])

    page.get_by_label("Word to replace").fill("work")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Ranked by")).to_be_visible()
    page.get_by_role("button", name="Simplify").click()
    expect(page.get_by_text("Ranked by")).to_be_hidden()
    page.get_by_role("radio", name="Links").click()
    expect(new).to_be_hidden()
    page.get_by_role("radio", name="Try").click()
    expect(new.locator("mark")).to_have_text(["molecule"])
    page.reload()
    expect(page.get_by_label("Text", exact=True)).to_have_value(TEXT)
    expect(page.get_by_label("Choice for autotroph")).to_have_value("molecule")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download text").click()
    assert Path(download.value.path()).read_text() == TEXT.replace("an autotroph", "a molecule")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download page").click()
    assert Path(download.value.path()).read_text().count("&lt;started&gt;") == 3


def test_a_later_occurrence_is_shown_in_its_own_sentence(browser, server):
    page = open_page(browser, server, "page=try", name="teacher")
    page.get_by_label("Word to replace").fill("commenced")
    page.get_by_label("Occurrence").fill("2")
    submit(page, TEXT, "Suggest substitutes")
    in_place = page.locator("td:has(mark)")
    expect(in_place.filter(has_text="began")).to_have_text("Then we began the game.")
    submit(page, FILLER * 10, "Simplify")
    expect(page.get_by_role("alert")).to_contain_text("22,000 characters")
