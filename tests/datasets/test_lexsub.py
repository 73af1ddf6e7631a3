from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cefrlp.datasets.loading import load
from cefrlp.errors import InputError
from cefrlp.records import Pos

FILES = {
    "preprocessed": "calm.a\t1\t2\tthe ( calm ) sea &gt; us\npost.n.v\t2\t1\twe posted it\n"
    "calm.a\t3\t0\tcalm weÂ\x92re\n",
    "gold": "calm.a 1 :: still 3;laid-back 1;\npost.n.v 2 :: mail 2;send  1;\n",
    "candidates": "calm.a::quiet;still;laid-back\npost.n::pole;send ;mail\n",
}


def write(folder, encoding="utf-8", **changed):
    for suffix, text in (FILES | changed).items():
        (folder / f"mine.{suffix}").write_bytes(text.encode(encoding))
    return folder


def weights(dataset):
    return [{c.word: c.weight for c in target.candidates} for target in dataset]


def test_candidates_are_pooled_and_phrases_dropped(tmp_path):
    dataset = load(write(tmp_path))
    assert (dataset.name, dataset.protocol) == ("mine", "single words")
    assert weights(dataset) == [
        {"quiet": 0, "still": 3},
        {"pole": 0, "mail": 2},
        {"quiet": 0, "still": 0},
    ]
    assert weights(load(tmp_path, all_candidates=True))[1] == {"pole": 0, "mail": 2, "send ": 1}


def test_contexts(tmp_path):
    calm, post, damaged = load(write(tmp_path) / "mine.gold")
    assert (calm.text, calm.word, calm.tokens[1]) == ("the (calm) sea > us", "calm", "-LRB-")
    assert (post.lemma, post.pos, post.word) == ("post", Pos.VERB, "posted")
    assert damaged.tokens == ("calm", "we're")


def test_windows_files_read_the_same(tmp_path):
    clean = load(write(tmp_path))
    saved = {suffix: text.replace("\n", " \r\n\r\n") for suffix, text in FILES.items()}
    assert load(write(tmp_path, "utf-16", **saved)) == clean


@pytest.mark.parametrize(
    ("suffix", "old", "new", "message"),
    [
        ("preprocessed", "\t2\t1\t", "\t2\t3\t", "line 2: the index is '3'"),
        ("preprocessed", "\t3\t", "\t1\t", "line 3: the id '1' is used twice"),
        ("preprocessed", "post.n.v", "post", "line 2: a context is four cells"),
        ("preprocessed", "we posted", "we " * 4000, "over the limit"),
        ("preprocessed", "post.n.v", "pole.n", "candidates of 'pole.n'"),
        ("preprocessed", "post.n.v\t2", "calm.a\t2", "lacks 'mail'"),
        ("gold", FILES["gold"], "", "no gold substitutes"),
        ("gold", "still 3", "still three", "line 1: 'still three' must be"),
        ("gold", "post.n.v 2", "post.n.v 1", "line 2: target 1 has a second line"),
        ("gold", " :: mail", " mail", "line 2: a gold line reads"),
        ("candidates", "post.n::", "post.n:", "line 2: a line of candidates"),
        ("candidates", "post.n::", "calm.a::", "line 2: 'calm.a' has a second line"),
    ],
)
def test_mistakes_are_named(tmp_path, suffix, old, new, message):
    with pytest.raises(InputError, match=message):
        load(write(tmp_path, **{suffix: FILES[suffix].replace(old, new)}))


def test_a_missing_file_is_named(tmp_path):
    (write(tmp_path) / "mine.gold").unlink()
    with pytest.raises(InputError, match=r"one \.gold file is needed"):
        load(tmp_path)


@given(
    st.sampled_from(list(FILES)),
    st.integers(0, 90),
    st.integers(0, 6),
    st.text(max_size=5) | st.text("\t\n :;.&#19²", max_size=5),
)
def test_any_edit_is_read_or_refused(tmp_path_factory, suffix, start, length, new):
    (folder := tmp_path_factory.getbasetemp() / "lexsub").mkdir(exist_ok=True)
    write(folder, **{suffix: FILES[suffix][:start] + new + FILES[suffix][start + length :]})
    with suppress(InputError):
        assert all(t.word == t.words[t.index] != "" for t in load(folder))


def test_a_folder_of_two_benchmarks(tmp_path, cli):
    for name in ("sea", "mail"):
        (tmp_path / f"{name}.gold.candidates").write_text(FILES["candidates"])
        (tmp_path / f"{name}_all.preprocessed").write_text(FILES["preprocessed"], encoding="utf-8")
        (tmp_path / f"{name}_all.gold").write_text(FILES["gold"].replace("3", str(len(name))))
    assert weights(load(tmp_path / "mail_all.preprocessed"))[0]["still"] == 4
    assert weights(load(tmp_path / "sea.gold.candidates"))[0]["still"] == 3
    with pytest.raises(InputError, match="holds 2 datasets; give one of its files: mail_all"):
        load(tmp_path)
    results = cli("bench", tmp_path, "-r", "random", "--json").json["results"]
    assert [result["dataset"] for result in results] == ["mail_all", "sea_all"]


def test_numbers_as_a_spreadsheet_saves_them(tmp_path):
    clean = load(write(tmp_path)).targets
    saved = FILES["preprocessed"].replace("\t2\t1\t", "\t2.0\t1E+00\t")
    assert load(write(tmp_path, preprocessed=saved)).targets == clean


def test_semevals_xml_is_named_as_unread(tmp_path):
    (tmp_path / "task.xml").write_text("<corpus/>")
    with pytest.raises(InputError, match="XML is not read"):
        load(tmp_path / "task.xml")
