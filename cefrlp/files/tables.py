"""The one reader of the tables that users bring: CSV, TSV, xlsx, Parquet and JSON Lines.

Every cell is read as text, so `null`, `NA` and `false` stay words.
"""

import csv
import json
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, compress, islice
from pathlib import Path

from cefrlp import limits
from cefrlp.errors import InputError
from cefrlp.files.archives import members, open_zip
from cefrlp.files.text import check_file, decode_lines, read_lines
from cefrlp.progress import notice

_Rows = Iterator[tuple[int, list[str]]]

_DELIMITERS = "\t,;|"
_QUOTED = re.compile(r'^"(?! )((?:[^"]|"")*)"$')
_TITLE_ROWS = 50
_JSON = re.compile(r"\s*(\{|\[\s*(\{|$))")
_GUARDED = re.compile(r"'+\s*[=+\-@]")
_SAVED_WHOLE = re.compile(r"([0-9]+)[.,]0+|[0-9]([.,][0-9]+)?[eE]\+0[0-9]")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)

csv.field_size_limit(limits.LINE_CHARACTERS)


@dataclass(slots=True)  # a frozen one takes three times as long to make
class Row:
    """A row's cells by column name. A column that the table lacks reads as empty."""

    file: Path
    line: int
    cells: dict[str, str]
    raw: Sequence[str] = ()  # the cells in order, with their spaces

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def error(self, problem: str) -> InputError:
        return InputError(self.file, problem, self.line)

    def number(self, column: str) -> float:
        """A finite number, with a decimal point or a decimal comma."""
        text = self[column].replace("−", "-")
        if not _NUMBER.fullmatch(text) or math.isinf(value := float(text.replace(",", "."))):
            raise self.error(f"{column} is {self[column]!r}; it must be a number, such as 0.5.")
        return value

    def id(self, column: str) -> str:
        """An id, however a spreadsheet or a data frame has written a whole number."""
        return plain_whole(self[column])


def plain_whole(text: str) -> str:
    """`12` for `12.0`, `12,00` or `1.2E+01`, as spreadsheets save it. Other text stays as it is."""
    if text.isdecimal() or not (match := _SAVED_WHOLE.fullmatch(text)):
        return text
    if match[1]:
        return match[1]
    number = float(text.replace(",", "."))
    return str(int(number)) if number.is_integer() else text


def column_name(cell: str) -> str:
    """A header cell as rows are keyed: lower case, with `_` for spaces."""
    return "_".join(_clean(cell).casefold().split())


def read_table(
    path: Path,
    required: Sequence[str],
    *,
    aliases: Mapping[str, str] | None = None,
    headerless: bool = False,
) -> Iterator[Row]:
    """The rows under the first header that has the `required` columns, in a file or a zip of it.

    Titles above the header, blank rows and repeated headers are passed over. Column names are
    those of `column_name`, after `aliases` (their name to ours). Short rows read as if padded.
    If the table may be `headerless`, and is, its columns are `required` in order, and further
    ones are named after the last: `label`, `label2`, `label3`.
    """
    check_file(path)
    header_of = _HeaderFinder(required, aliases or {}, headerless)
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"\xd0\xcf\x11\xe0":
        raise InputError(path, "this is an old or locked Excel file; save it as .xlsx or CSV.")
    if magic.startswith((b"\x1f\x8b", b"\xfd7zX", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!")):
        raise InputError(path, "this is compressed; unpack it first.")
    if magic == b"PK\x03\x04":
        names = [name for name, _ in members(path) if "readme" not in name.lower()]
        zipped = (x for n, f in members(path) if n in names for x in decode_lines(f, path))
        lone = len(names) == 1
        rows = _delimited_rows(path, zipped, header_of) if lone else _workbook_rows(path, header_of)
    elif magic == b"PAR1":
        rows = _parquet_rows(path)
    elif _JSON.match(next((line for line in read_lines(path) if line.strip()), "")):
        return _json_rows(path, header_of)
    else:
        rows = _delimited_rows(path, read_lines(path), header_of)
    return _under_header(path, rows, header_of, guarded=magic != b"PAR1")


@dataclass(frozen=True)
class _HeaderFinder:
    required: Sequence[str]
    aliases: Mapping[str, str]
    optional: bool = False

    def names(self, cells: Iterable[str]) -> list[str]:
        return [self.aliases.get(name, name) for name in map(column_name, cells)]

    def missing(self, cells: Iterable[str]) -> list[str]:
        names = self.names(cells)
        return [name for name in self.required if name not in names]


class _GridRow(list[str]):
    """A workbook's row. A stray separator cannot have shifted its cells, as it can in text."""


def _under_header(
    path: Path, rows: _Rows, header_of: _HeaderFinder, guarded: bool
) -> Iterator[Row]:
    required, top = header_of.required, list(islice(rows, _TITLE_ROWS))
    line, header = min(top, key=lambda row: len(header_of.missing(row[1])), default=(0, []))
    names = header_of.names(header)
    if not (missing := header_of.missing(header)):
        top = top[top.index((line, header)) + 1 :]
    elif header_of.optional:
        header, names = [], [*required, *(f"{required[-1]}{n}" for n in range(2, 1000))]
    else:
        needs = f"The table needs the columns: {', '.join(required)}."
        raise InputError(path, f"no header row has the column {missing[0]!r}. {needs}")
    if twice := [name for name in required if names.count(name) > 1]:
        raise InputError(path, f"two columns are named {twice[0]!r}; remove one.", line)
    # Under its header, Qualtrics gives each column's question and, in CSV, then its id.
    if len(top) > 1 and "".join(top[1][1]).startswith('{"ImportId"'):
        del top[:2]
    elif top and {"Response ID", "Start Date"} & {*top[0][1]} and "responseid" in names:
        del top[0]
    header, named = [_clean(cell) for cell in header], [bool(name) for name in names]
    for line, raw in chain(top, rows):
        whole = "".join(raw)
        cells = list(map(str.strip if whole.isascii() else _clean, raw))
        if guarded and "'" in whole:  # an apostrophe keeps a cell from being taken for a formula
            cells = [c[1:] if c[:1] == "'" and _GUARDED.match(c) else c for c in cells]
        if not any(compress(cells, named)) or cells == header:
            continue
        if len(cells) > len(names) and (extra := " ".join(cells[len(names) :]).strip()):
            problem = f"{extra!r:.60} stands in the margin, under no column's name."
            if isinstance(raw, _GridRow):
                notice(f"{path}, line {line}: {problem} It is not read.")
            else:
                raise InputError(
                    path,
                    f"this row has {len(cells)} cells and the header {len(names)}: {problem} If it "
                    "is a note, name its column or delete it; if part of a cell, quote that cell.",
                    line,
                )
        yield Row(path, line, dict(zip(names, cells, strict=False)), raw)


def _clean(cell: str) -> str:
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip("\u200b\ufeff")
    return cell.strip()


def split_lines(path: Path, lines: Iterator[str], required: Sequence[str]) -> _Rows:
    """Line numbers and cells from the header on, for a format whose columns go by position."""
    return _delimited_rows(path, lines, _HeaderFinder(required, {}))


def _delimited_rows(path: Path, lines: Iterator[str], header_of: _HeaderFinder) -> _Rows:
    top, width = list(islice(lines, _TITLE_ROWS)), max(2, len(header_of.required))
    readings = (
        (len(header_of.missing(cells)), -min(len(cells), width), number, order, delimiter)
        for number, line in enumerate(top)
        for order, delimiter in enumerate(_DELIMITERS)
        for cells in csv.reader([line], delimiter=delimiter, skipinitialspace=True)
    )
    missing, _, start, _, delimiter = min(readings, default=(0, 0, 0, 0, ","))
    if missing and header_of.optional:
        start = int(top[0].startswith("sep="))
    body = chain(top[start:], lines)
    if missing and header_of.optional and delimiter == "\t":
        # Published benchmarks quote nothing, though a spreadsheet does when it saves one.
        for number, text in enumerate(body, start + 1):
            yield (
                number,
                [_QUOTED.sub(lambda m: m[1].replace('""', '"'), c) for c in text.split("\t")],
            )
        return
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            yield line, cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        problem = f"a quotation mark is out of place ({error}); close it, or double it."
        raise InputError(path, problem, line) from None


def _text(value: object) -> str:
    return "" if value is None else str(value)


def _workbook_rows(path: Path, header_of: _HeaderFinder) -> _Rows:
    import openpyxl

    with open_zip(path), path.open("rb") as file:
        try:
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            for sheet in sheets:
                sheet.reset_dimensions()
            tables = [
                sheet
                for sheet in sheets
                for row in islice(sheet.values, _TITLE_ROWS)
                if not header_of.missing(map(_text, row))
            ]
            # Later sheets repeat the header, so a table split over sheets is read whole.
            for sheet in dict.fromkeys(tables or sheets[:1]):
                for line, row in enumerate(sheet.values, 1):
                    yield line, _GridRow(map(_text, row))
        except (KeyError, ValueError, TypeError, SyntaxError, OSError) as error:
            problem = f"this is not a readable workbook ({error}); save it as .xlsx or CSV."
            raise InputError(path, problem) from None


def _parquet_rows(path: Path) -> _Rows:
    import pyarrow
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            yield 1, file.schema_arrow.names
            records = (record for batch in file.iter_batches() for record in batch.to_pylist())
            for line, record in enumerate(records, 2):
                yield line, [_text(value) for value in record.values()]
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(path, f"this Parquet file is damaged ({error}).") from None


def _json_rows(path: Path, header_of: _HeaderFinder) -> Iterator[Row]:
    for line, text in enumerate(read_lines(path), 1):
        if not text.strip():
            continue
        try:
            record = json.loads(text)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(path, "this is not JSON Lines: one object on each line.", line)
        if missing := header_of.missing(record):
            raise InputError(path, f"this object lacks {missing[0]!r}.", line)
        cells = (_clean(_text(value)) for value in record.values())
        yield Row(path, line, dict(zip(header_of.names(record), cells, strict=True)))
