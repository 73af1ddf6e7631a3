"""The form by itself, in a bare host page."""

import pytest

from cefrlp.annotation.form import assets
from cefrlp.annotation.form.payload import build_payload, payload_json
from cefrlp.annotation.form.wording import Wording
from tests.annotation.form.filling import TARGETS, in_focus, parsed, target, type_labels


@pytest.fixture(scope="module")
def tab(chromium):
    return chromium.new_page()


@pytest.fixture
def mount(tab):
    def mount(targets=TARGETS, host=""):
        tab.goto("about:blank")
        tab.set_content(
            f"<style>{assets.style()}</style>{assets.markup()}<script>{assets.script()}"
            f"var sent = [], form = mountForm(document, {payload_json(build_payload('7', targets))}"
            f", {{seed: 'a', submit: (answer) => sent.push(answer), {host}}})</script>"
        )
        return tab

    return mount


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def test_the_assets_can_be_pasted_into_a_hit():
    text = assets.markup() + assets.style() + assets.script()
    assert text.isascii() and len(text) < 29_000
    assert not any(bad in text for bad in ("${", "]]>", "</script", "<form", "http"))


def test_the_form_and_the_sheets_have_the_same_instructions(mount):
    page = mount()
    press(page, "h")
    shown = page.locator("[data-part=instructions]").inner_text()
    assert all(paragraph in shown for paragraph in Wording().paragraphs)


def test_back_comment_flag_and_submit_by_keyboard(mount):
    page = mount()
    assert page.locator("[aria-pressed=true]").count() == 0
    first = in_focus(page)
    press(page, "1 Backspace c")
    page.keyboard.type("3 cfh")
    press(page, "Enter f 3")
    type_labels(page, 3)
    press(page, "Enter")
    assert page.evaluate("sent") == []
    press(page, "2 Enter Enter")
    [raw] = page.evaluate("sent")
    answer = parsed(raw)
    assert answer.comments == {first[1]: "3 cfh"}
    assert answer.labels[answer.candidates.index(first[1])] == 0
    assert answer.flags == [int(t.id) for t in TARGETS if t.word == first[0]]
    assert sorted(answer.labels) == [0, 1, 2, 2, 2]


def test_a_held_key_gives_one_label(mount):
    page = mount()
    for _ in range(3):
        page.keyboard.down("1")
    page.keyboard.up("1")
    assert page.locator("[data-part=count]").inner_text() == "1 of 5 judged"


def test_enter_submits_after_the_mouse_was_used(mount):
    page = mount()
    for _ in range(5):
        page.click(".cf-labels [data-label='1']")
    press(page, "Enter")
    assert len(page.evaluate("sent")) == 1


def test_the_candidate_is_shown_in_place(mount):
    page = mount(TARGETS[:1])
    page.get_by_label("enormous: not judged").click()
    assert page.locator("[data-part=sentence]").inner_text() == "It was an enormous cost."
    assert page.locator("[data-part=context]").inner_text() == "We paid. It was a large cost."


def test_each_person_has_their_own_steady_order(mount):
    many = [target("1", "A [big] cost.", "j", "a b c d e f g h i j k l")]
    orders = [
        mount(many, f"seed: '{seed}'").locator("[data-part=candidates]").inner_text()
        for seed in ("a", "b", "a")
    ]
    assert orders[0] == orders[2] != orders[1]
    assert sorted(orders[0]) == sorted(orders[1])


def test_a_preview_can_be_browsed_but_not_filled(mount):
    page = mount(host="preview: true")
    first = in_focus(page)
    press(page, "1 f ArrowRight Enter")
    assert in_focus(page) != first
    assert page.evaluate("[form.answer().revision, sent]") == [0, []]


def test_an_older_draft_fills_only_blanks_and_brings_its_comments(mount):
    page = mount(TARGETS[1:])
    press(page, "f c a Enter 3 c b Enter 3")
    older = page.evaluate("form.answer()") | {"revision": 0}
    page = mount(TARGETS[1:])
    press(page, "1")
    page.evaluate("draft => form.merge(draft)", older)
    answer = parsed(page.evaluate("form.answer()"), TARGETS[1:])
    assert (sorted(answer.labels), sorted(answer.comments.values())) == ([0, 2], ["a", "b"])
    assert answer.flags == [7002]


def test_a_failed_submit_keeps_the_choices_for_another_try(mount):
    page = mount(host="submit(a) { if (sent.push(a) == 1) throw Error('No link.') }")
    press(page, "1 2 3 1 2 Enter")
    assert "No link. Your choices are kept" in page.get_by_role("alert").inner_text()
    press(page, "Enter")
    first, second = page.evaluate("sent")
    assert first == second
