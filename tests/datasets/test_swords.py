import gzip
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cefrlp.datasets import swords
from cefrlp.datasets.loading import load
from cefrlp.errors import InputError

CONTEXT = "Rain fell.\n\t\tMr. Lee didn't  mend the “old” roof (yet). It leaked."


def document(context=CONTEXT, word="mend", offset=None):
    offset = context.index(word) if offset is None else offset
    words = {"fix": ["TRUE", "TRUE", "FALSE", "UNSURE"], "heal": ["FALSE"], "sew up": ["UNSURE"]}
    return {
        "contexts": {"c:1": {"context": context}},
        "targets": {"t:1": {"context_id": "c:1", "target": word, "offset": offset, "pos": "VERB"}},
        "substitutes": {f"s:{w}": {"target_id": "t:1", "substitute": w} for w in words},
        "substitute_labels": {f"s:{w}": labels for w, labels in words.items()},
    }


def write(folder, text, encoding="utf-8"):
    (folder / "mine.json").write_bytes(text.encode(encoding))
    return folder / "mine.json"


def test_a_target_in_its_sentence(tmp_path):
    [target] = load(write(tmp_path, json.dumps(document())))
    assert target.text == "Mr. Lee didn't mend the “old” roof (yet)."
    assert target.word == target.tokens[target.index] == target.lemma == "mend"
    assert " ".join(target.tokens).endswith("did n't mend the `` old '' roof -LRB- yet -RRB- .")
    assert (target.before, target.after_tokens) == (("Rain fell.",), ("It", "leaked", "."))
    assert {c.word: c.weight for c in target.candidates} == {"fix": 2 / 3, "heal": 0, "sew up": 0}


def test_packing_and_encoding_do_not_count(tmp_path):
    clean = load(write(tmp_path, json.dumps(document())))
    (tmp_path / "mine.json.gz").write_bytes(gzip.compress(json.dumps(document()).encode()))
    assert load(tmp_path / "mine.json.gz") == clean
    for encoding in ("utf-16", "utf-8-sig", "cp1252"):
        assert load(write(tmp_path, json.dumps(document(), ensure_ascii=False), encoding)) == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"target": "mend"', '"target": "roof"', "'roof' of 't:1' is not at its offset"),
        ("VERB", "DET", "'t:1' is a 'DET'"),
        ("UNSURE", "PERHAPS", "substitute_labels: s:fix: 3"),
        ('"s:heal": ["FALSE"], ', "", "'s:heal' lacks its target or its labels"),
        ("]}}", "]", "not a Swords file"),
    ],
)
def test_mistakes_are_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        load(write(tmp_path, json.dumps(document()).replace(old, new)))


def test_a_cut_or_swollen_archive_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(swords, "_MOST_BYTES", 2**20)
    path, packed = tmp_path / "mine.json.gz", gzip.compress(b" " * 2**21)
    for data, message in ((packed, "over its limit"), (packed[:200], "not a whole gzip file")):
        path.write_bytes(data)
        with pytest.raises(InputError, match=message):
            load(path)


PIECES = st.lists(
    st.sampled_from([*" \n.!?“”\"'(-\xa0", "A", "the", "n't", "Mr", "3"]), max_size=9
).map("".join)


@given(PIECES, PIECES, PIECES)
def test_the_target_keeps_its_place_in_any_context(tmp_path_factory, left, word, right):
    text = json.dumps(document(left + word + right, word, len(left)))
    with suppress(InputError):
        [target] = load(write(tmp_path_factory.getbasetemp(), text))
        assert target.word == word
        assert " ".join(target.tokens).split() == list(target.tokens)
