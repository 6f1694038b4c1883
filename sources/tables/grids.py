"""A spreadsheet or delimited file as rows of text."""

import csv
import io
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from pathlib import PurePath
from typing import Any, NamedTuple

from ...config.settings import Settings
from ...schema.errors import InputError
from ..text import decode

DELIMITED = (".csv", ".tsv")
SUFFIXES = (*DELIMITED, ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MOST_CELLS = 20_000_000

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_UNSEEN = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")
# With t="str", the formula has given an empty text.
_UNSAVED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_END = "\ue000"


class Stored(str):
    """A number that a workbook stores as one, so its point is a decimal point whatever the locale."""

    __slots__ = ()


class Row(NamedTuple):
    number: int
    """As a spreadsheet program shows it."""
    cells: list[str]


@dataclass(frozen=True)
class Grid:
    sheet: str
    rows: list[Row]
    """Those that aren't blank."""
    delimiter: str = ""


def read_grids(data: bytes, name: str, settings: Settings) -> list[Grid]:
    """Every sheet that holds anything."""
    suffix = PurePath(name).suffix.lower()
    # Exports are often misnamed: a workbook as .csv, tab-separated text as .xls.
    if data.startswith(_WORKBOOK):
        grids = _workbook(data)
    elif not data.strip():
        grids = []
    elif suffix in DELIMITED or (suffix == ".xls" and b"\t" in data[:2000] and b"<" not in data[:20]):
        grids = [_delimited(decode(data, settings))]
    else:
        raise InputError(f"it is corrupt, or not really {suffix}: open it and save it again as .xlsx")
    if not (grids := [grid for grid in grids if grid.rows]):
        raise InputError("it is empty")
    return grids


def unsaved_formulas(data: bytes) -> int:
    """A program that writes a workbook may leave its formulas for Excel to work out. They read as blanks."""
    if not data.startswith(b"PK"):
        return 0
    with zipfile.ZipFile(io.BytesIO(data)) as book:
        sheets = (book.read(name) for name in book.namelist() if re.fullmatch(r"xl/worksheets/\w+\.xml", name))
        return sum(len(_UNSAVED.findall(sheet)) for sheet in sheets if b"</f>" in sheet)


def _delimited(text: str) -> Grid:
    text = re.sub(r"\A```\w*(\s.*)```\s*\Z", r"\1", text, flags=re.S)
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):
        delimiter, text = declared[1], text[declared.end() :]
    else:
        delimiter = max("\t;,|", key=lambda mark: _regularity(text[:100_000], mark))
        if not _regularity(text[:100_000], delimiter):
            delimiter = "\x1f"
    try:
        rows = _rows(_records(f"{text}\n{_END}", delimiter))
    except csv.Error as error:
        raise InputError(f"a quotation mark is never closed, or a cell is too long ({error})") from None
    if (last := rows.pop()).cells != [_END]:
        raise InputError(f"a quotation mark in row {last.number} is never closed")
    return Grid("", rows, delimiter)


def _records(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)


def _regularity(text: str, delimiter: str) -> int:
    """How many rows `delimiter` splits alike. `csv.Sniffer` is misled by titles and decimal commas."""
    records = [record for record in islice(_records(text, delimiter), 200) if record]
    split = [record for record in records if len(record) > 1]
    # A single column: its few commas are punctuation, or, where they leave no header, decimal marks.
    bare = all(re.fullmatch(r"-?[\d.]+,\d+", delimiter.join(record)) for record in split)
    if not split or (len(records[0]) == 1 and (bare or len(split) < len(records) / 3)):
        return 0
    return max(Counter(map(len, split)).values())


def _workbook(data: bytes) -> list[Grid]:
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        return [Grid(name, _rows(_cells(book.get_sheet_by_name(name)))) for name in names]
    except calamine.CalamineError as error:
        if isinstance(error, calamine.PasswordError) or "EncryptedPackage".encode("utf-16-le") in data:
            raise InputError("it is encrypted: save a copy without the password") from None
        raise InputError(f"it is corrupt ({error})") from None


def _cells(sheet: Any) -> Iterator[list[str]]:
    _within_limit((sheet.total_height + 1) * (sheet.total_width + 1))
    values = sheet.to_python(skip_empty_area=False)
    # A label merged down a column belongs to each of its rows. A number would be counted twice.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and top < len(values) and left < len(values[top]):
            for row in values[top + 1 : bottom + 1]:
                if any(row) and not isinstance(values[top][left], int | float):
                    row[left] = values[top][left]
    return ([_text(value) for value in row] for row in values)


def _text(value: object) -> str:
    match value:
        case bool():
            return str(value).upper()
        case int() | float():
            return Stored(f"{value:.15g}")
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case _:
            return str(value).removesuffix(" 00:00:00")


def _rows(records: Iterable[list[str]]) -> list[Row]:
    rows: list[Row] = []
    count = 0
    for number, record in enumerate(records, 1):
        _within_limit(count := count + len(record))
        cells = [cell.strip() if " " in cell else cell for cell in record]
        if not ((joined := "".join(cells)).isascii() and joined.isprintable()):
            cells = [cell if isinstance(cell, Stored) else _clean(cell) for cell in cells]
        if any(cells):
            rows.append(Row(number, cells))
    return rows


def _clean(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _UNSEEN.sub("", cell)).split())


def _within_limit(cells: int) -> None:
    if cells > MOST_CELLS:
        raise InputError(f"a sheet has more than the limit of {MOST_CELLS:,} cells: split it")
