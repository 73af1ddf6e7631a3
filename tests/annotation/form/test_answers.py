import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cefrlp.annotation.form.answers import AnswerError, parse_answer
from cefrlp.annotation.form.payload import build_payload, payload_json, target_key
from cefrlp.records import Label
from tests.annotation.form.filling import TARGETS, filled, target

PAYLOAD = build_payload("7", TARGETS)
KEY = target_key(TARGETS[0])


def test_candidates_are_inflected_and_articles_mended():
    shown = {t["word"]: t["candidates"] for t in PAYLOAD["targets"]}
    assert shown["large"] == [["big"], ["enormous", "enormous", "an"], ["wide"]]
    assert shown["bought"] == [["acquire", "acquired"], ["get", "got"]]


def test_a_payload_shows_neither_ids_nor_the_given_order():
    turned = [replace(t, candidates=t.candidates[::-1]) for t in reversed(TARGETS)]
    assert build_payload("7", turned) == PAYLOAD
    assert "first-id" not in payload_json(PAYLOAD)


@given(st.text())
def test_payload_json_can_be_embedded_anywhere(text):
    payload = build_payload("7", [target("1", f"{text} ]]> ${{a}} </script> & [big]", "j", "vast")])
    encoded = payload_json(payload)
    assert json.loads(encoded) == payload
    assert encoded.isascii() and encoded.isprintable() and not set(encoded) & set("<>&$")


def test_labels_comments_and_flags_reach_their_candidates():
    raw = filled(
        PAYLOAD,
        lambda word, candidate: {"wide": 0, "get": 1}.get(candidate, 2),
        comments={f"{KEY}.2": " odd\x00\ud83d café "},
        flags=[KEY],
        seconds=12.5,
    )
    answer = parse_answer(json.dumps(raw), "7", TARGETS)
    labels = {choice.candidate: choice.label for choice in answer.choices}
    assert labels == {"big": 2, "enormous": 2, "wide": 0, "acquire": 2, "get": Label.MAYBE}
    assert {c.candidate: c.comment for c in answer.choices if c.comment} == {"wide": "odd   café"}
    assert (answer.flagged, answer.seconds) == (("first-id",), 12.5)


def test_a_target_withdrawn_meanwhile_is_passed_over():
    assert len(parse_answer(filled(PAYLOAD), "7", TARGETS[1:]).choices) == 2


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        ("", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[]", "not a JSON object"),
        (" " * 3_000_000, "characters long"),
        (filled(PAYLOAD, format=2), "format"),
        (filled(PAYLOAD, set="8"), "for set '8'"),
        (filled(PAYLOAD, seconds=float("nan")), "seconds"),
        (filled(PAYLOAD, labels={KEY: "223"}), "malformed"),
        (filled(PAYLOAD, labels={KEY: "22\n"}), "malformed"),
        (filled(PAYLOAD, labels={KEY: "22"}), "2 labels for a target with 3"),
        (filled(PAYLOAD, labels={KEY: "2-2"}), "3 of 5 labels are missing"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_answer_is_refused_with_its_cause(raw, cause):
    with pytest.raises(AnswerError, match=cause):
        parse_answer(raw, "7", TARGETS)


def test_an_answer_to_other_candidates_is_refused():
    changed = target("first-id", "It was a [large] cost.", "j", "big enormous vast")
    with pytest.raises(AnswerError, match="missing"):
        parse_answer(filled(PAYLOAD), "7", [changed])


TEXT = st.text(st.characters()) | st.sampled_from([KEY, f"{KEY}.0", "222", "7"])
JSON = st.recursive(
    st.none() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=5,
)


@given(st.sampled_from([*filled(PAYLOAD), "seconds", "comments", "flags"]), JSON)
def test_any_damage_gives_a_whole_answer_or_an_answer_error(field, value):
    try:
        answer = parse_answer(json.dumps(filled(PAYLOAD) | {field: value}), "7", TARGETS)
    except AnswerError as error:
        assert str(error).encode()
    else:
        assert len(answer.choices) == 5
        assert all(b"\0" not in choice.comment.encode() for choice in answer.choices)
