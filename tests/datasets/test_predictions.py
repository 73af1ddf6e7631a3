import csv
from dataclasses import replace

import pytest

from cefrlp.datasets.predictions import read_predictions, write_blank
from cefrlp.errors import InputError
from cefrlp.files.table_writer import SUFFIXES, write_table
from cefrlp.files.tables import read_table
from tests.scoring.made import dataset, target

DATA = dataset(
    target(1, {"null": 2, "NA": 0, "true": 1}),
    target(2, {"café": 1, "None": 0}),
    target(3, {"x": 0, "y": 0}),
)
CLEAN = (
    "target,candidate,score\n1,null,0.5\n1,NA,-2\n1,true,1e-3\n2,café,4\n2,None,3\n3,x,1\n3,y,2\n"
)
SCORES = [[0.5, -2, 0.001], [4, 3], [1, 2]]
AWKWARD = dataset(target(154, {"false": 2, "FALSE": 0, "=1+1": 1, "-ish": 0, "1/2": 0, 'a,"b': 3}))


@pytest.fixture
def read(tmp_path):
    def read(text, data=DATA, encoding="utf-8"):
        (tmp_path / "mine.csv").write_bytes(text.encode(encoding))
        return read_predictions(tmp_path / "mine.csv", data)

    return read


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace(",", ";").replace(".", ","), "cp1252"),
        (CLEAN.replace(",", " , "), "utf-8"),
        (CLEAN.replace("\n1,", "\n1.0,").replace("true", "TRUE"), "utf-8"),
        (CLEAN.replace("é", "e\u0301"), "utf-8"),
        ("My scores\n\n" + CLEAN.replace("target", "Target"), "utf-8"),
    ],
)
def test_files_as_people_save_them(read, text, encoding):
    assert read(text, encoding=encoding) == SCORES


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1,NA,-2\n", "", "the score of 'NA' for target 1 is missing"),
        ("2,café,4\n2,None,3\n", "", "'café' for target 2 is missing, and so are 1 more"),
        ("3,y,2\n", "", "'y' for target 3 is missing"),
        ("-2", "", "line 3: the score of 'NA' for target 1 is missing"),
        ("-2", "NaN", "line 3: the score of 'NA' for target 1 is 'NaN'"),
        ("-2", "-inf", "line 3: .* give a finite number"),
        ("3,x", "1,null,0.5\n3,x", "line 7: a duplicate score for 'null' of target 1"),
        ("3,x", "9,x", "line 7: made has no target '9'"),
        ("3,x", "3,z", "line 7: target 3 has no candidate 'z'"),
        ("-2", '"1,234"', "line 3: the score '1,234' may be thousands"),
        ("0.5\n1,NA,-2", '"0,5"\n1,NA,1.234', "line 3: the score '1.234' may be thousands"),
        ("score", "value", "the column 'score'"),
    ],
)
def test_mistakes_are_named(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN.replace(old, new))


def test_a_decimal_comma_elsewhere_settles_the_doubt(read):
    assert read(CLEAN.replace(",", ";").replace("-2", "1.234").replace(".", ","))[0][1] == 1.234


def test_a_target_that_cannot_be_scored_may_be_left_out(read):
    assert read(CLEAN.replace("3,x,1\n3,y,2\n", ""))[:2] == SCORES[:2]


def test_a_file_for_the_whole_serves_a_split_and_its_single_words(read, capsys):
    split = replace(DATA, partial=True, protocol="single words", targets=DATA.targets[1:])
    assert read(CLEAN + "2,coffee shop,9\n", split) == SCORES[1:]
    assert "passed over 4 rows" in capsys.readouterr().err


def test_words_that_a_spreadsheet_merged_are_not_guessed(read):
    data = dataset(target(154, {"false": 2, "FALSE": 0}))
    with pytest.raises(InputError, match="if a spreadsheet changed 'false'"):
        read("target,candidate,score\n154,FALSE,1\n154,FALSE,2\n", data)
    with pytest.raises(InputError, match="keep the item column"):
        read("target,candidate,score\n154,False,1\n154,False,2\n", data)


def test_a_word_and_its_twin_with_a_trailing_space(read):
    data = dataset(target(1, {"give ": 1, "give": 2}))
    assert read("target,candidate,score\n1,give ,5\n1,give,6\n", data) == [[5, 6]]
    assert read("target;candidate;score\n1;give;6\n1;give ;5\n", data) == [[5, 6]]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_blank_comes_back_by_item_whatever_became_of_its_text(tmp_path, suffix):
    path = tmp_path / f"blank{suffix}"
    assert write_blank(AWKWARD, path) == 6
    rows = [row.cells for row in read_table(path, ["item", "candidate", "score"])]
    assert [row["candidate"] for row in rows] == ["-ish", "1/2", "=1+1", "FALSE", 'a,"b', "false"]
    assert rows[0]["sentence"][int(rows[0]["start"]) : int(rows[0]["end"])] == "big"
    changed = ["#NAME?", "2-Jan", "2", "FALSE", "a,b", "FALSE"]
    filled = [row | {"candidate": changed[n], "score": n} for n, row in enumerate(rows)]
    write_table(path, list(rows[0]), filled[::-1])
    assert read_predictions(path, AWKWARD) == [[5, 3, 2, 0, 1, 4]]


def test_a_blank_holds_no_formula(tmp_path):
    write_blank(AWKWARD, tmp_path / "blank.csv")
    with (tmp_path / "blank.csv").open(encoding="utf-8-sig") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.startswith(("=", "-"))]


def test_a_guarded_word_is_found_without_its_item(read):
    assert read("target,candidate,score\n1,'@card@,2\n", dataset(target(1, {"@card@": 1}))) == [[2]]


@pytest.mark.parametrize("order", [[1, 0, 2, 3, 4, 5, 6], [3, 1, 2, 0, 4, 5, 6]])
def test_rows_pasted_beside_other_items_are_refused(tmp_path, order):
    write_blank(DATA, path := tmp_path / "blank.csv")
    rows = [row.cells for row in read_table(path, ["item"])]
    pasted = [
        rows[n] | {"item": row["item"], "score": n} for n, row in zip(order, rows, strict=True)
    ]
    write_table(path, list(rows[0]), pasted)
    with pytest.raises(InputError, match=r"line 2: the item .* is 'NA' of target 1, but its row"):
        read_predictions(path, DATA)


def test_a_stray_space_is_forgiven_unless_it_makes_a_phrase(read):
    single = replace(DATA, protocol="single words")
    assert read(CLEAN.replace("null", "null "), single) == SCORES
    assert read(CLEAN.replace("1,null", "1,null ,9\n1,null"), single) == SCORES
