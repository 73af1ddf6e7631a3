import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cefrlp.annotation.form.payload import build_payload, form_key, payload_json
from cefrlp.annotation.intake import AnswerError
from cefrlp.records import Label
from tests.annotation.form.filling import TARGETS, filled, parsed, target

PAYLOAD = build_payload("7", TARGETS)
KEY = form_key(TARGETS[0])


def test_candidates_are_inflected_and_articles_mended():
    shown = {t["word"]: t["candidates"] for t in PAYLOAD["targets"]}
    assert shown["large"] == [["big"], ["enormous", "enormous", " ", "n "], ["wide"]]
    assert shown["bought"] == [["acquire", "acquired"], ["get", "got"]]


def test_a_payload_shows_neither_ids_nor_the_given_order():
    turned = [replace(t, candidates=t.candidates[::-1]) for t in reversed(TARGETS)]
    assert build_payload("7", turned) == PAYLOAD
    assert "7001" not in payload_json(PAYLOAD)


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
    answer = parsed(json.dumps(raw))
    labels = dict(zip(answer.candidates, answer.labels, strict=True))
    assert labels == {"big": 2, "enormous": 2, "wide": 0, "acquire": 2, "get": Label.MAYBE}
    assert answer.comments == {"wide": "odd   café"}
    assert (answer.flags, answer.seconds) == ([7001], 12.5)


def test_a_target_withdrawn_meanwhile_is_passed_over():
    assert len(parsed(filled(PAYLOAD), TARGETS[1:]).labels) == 2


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
        parsed(raw)


def test_an_answer_to_other_candidates_is_refused():
    changed = target("7001", "It was a [large] cost.", "j", "big enormous vast")
    with pytest.raises(AnswerError, match="missing"):
        parsed(filled(PAYLOAD), [changed])


TEXT = st.text(st.characters()) | st.sampled_from([KEY, f"{KEY}.0", "222", "7"])
JSON = st.recursive(
    st.none() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=5,
)


@given(st.sampled_from([*filled(PAYLOAD), "seconds", "comments", "flags"]), JSON)
def test_any_damage_gives_a_whole_answer_or_an_answer_error(field, value):
    try:
        answer = parsed(json.dumps(filled(PAYLOAD) | {field: value}))
    except AnswerError as error:
        assert str(error).encode()
    else:
        assert len(answer.labels) == 5
        assert all(b"\0" not in text.encode() for text in answer.comments.values())
