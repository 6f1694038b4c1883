"""Turns a block of text cells into a typed table. What can't be read for certain is reported as a doubt."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ....config.tables import TableSettings
from ..cells import MISSING, as_date, as_number, shown, stated_scale
from ..rows import UNSTYLED, SheetRow, SourceSheet
from .amounts import ColumnContext, Number, number_column
from .blocks import Block
from .columns import RivalReadings, TypedColumn, distinct, identifier
from .headers import is_unit
from .totals import Totals, find_totals

_MOSTLY = 0.7
_MONTH_AND_NUMBER = re.compile(r"(?i)[a-z]{3,9}-(\d\d)")
_MONTHS_NAME = re.compile(r"month|period|quarter|year|monat|mois")


@dataclass(frozen=True)
class TypedTable:
    columns: list[TypedColumn]
    """The block's columns in order, then the text of those that need it, then which rows are hidden."""
    notes: list[str]
    doubts: list[str]


def typed_table(sheet: SourceSheet, block: Block, settings: TableSettings) -> TypedTable:
    """Return the block as typed columns, without its totals rows."""
    columns = read_columns(sheet, block, block.rows, settings)
    found = find_totals(block.rows, columns, {})
    rows = block.rows
    if left_out := found.left_out:
        rows = [row for row in rows if row.number not in left_out]
        columns = read_columns(sheet, block, rows, settings)
    for n, column in enumerate(tuple(columns)):
        if (read := column.meanings) is not None:
            unread = [row for row in rows if row.cells[n] not in read and not MISSING.fullmatch(row.cells[n])]
            if unread:
                columns[n] = with_unread(column, len(unread), unread[0].cells[n], unread[0].number)
    table = finished_table(sheet, block, columns, found)
    if count := sum(row.hidden for row in rows):
        name, hidden = _free_name("hidden_row", table.columns), f"has {count} hidden row{'s' * (count > 1)}"
        table.columns.append(TypedColumn(name, [str(row.hidden).lower() for row in rows], "boolean"))
        table.notes.insert(0, hidden)
        table.doubts.insert(0, f"{hidden} among its {len(rows)}, counted unless the query says WHERE NOT {name}")
    return table


def read_columns(
    sheet: SourceSheet, block: Block, rows: Sequence[SheetRow], settings: TableSettings
) -> list[TypedColumn]:
    """Return the block's columns, each with the type and conventions that its cells in `rows` show."""
    names = distinct(identifier(name or f"column {n}", "c") for n, name in enumerate(block.header, 1))
    columns = [TypedColumn(name, [row.cells[n] for row in rows], unit=block.units[n]) for n, name in enumerate(names)]
    present = [[cell for cell in dict.fromkeys(c.cells) if not MISSING.fullmatch(cell)] for c in columns]
    amounts = [RivalReadings[Number].of(cells, as_number, ".,") for cells in present]
    dates = [RivalReadings[str].of(cells, as_date, ("dmy", "mdy")) for cells in present]
    mark = _proven_convention(amounts) or settings.decimal_mark
    order = _proven_convention(dates) or settings.date_order
    title = " ".join([corner_unit(block), *(cell for row in block.above for cell in row.cells)])
    for n, column in enumerate(tuple(columns)):
        counts = Counter(column.cells)
        filled = sum(counts[cell] for cell in present[n])
        # In a short column, one remark is a large share.
        enough = max(min(_MOSTLY * filled, filled - 1 if n and filled > 2 else filled), 1)
        if block.columns[n] in sheet.hidden_columns:
            column = column.with_doubt("is hidden in the sheet")
        if _cells_read(amounts[n], counts) >= enough:
            context = ColumnContext(f"{block.header[n]} {block.units[n]}", title, not n, sheet.delimiter, mark)
            columns[n] = number_column(column, amounts[n], context)
        elif _cells_read(dates[n], counts) >= enough:
            columns[n] = _date_column(column, dates[n], order)
        else:
            columns[n] = _text_column(column, present[n])
    return columns


def corner_unit(block: Block) -> str:
    """Return the unit that a table gives in its top left cell, such as "$m", or else an empty string."""
    corner = block.header[0]
    return corner if block.header[1:] and is_unit(corner) and (stated_scale(corner) or len(corner) == 1) else ""


def _free_name(name: str, columns: Iterable[TypedColumn]) -> str:
    return distinct([*(column.name for column in columns), name])[-1]


def with_unread(column: TypedColumn, count: int, example: str, row: int) -> TypedColumn:
    """Return the column with a doubt that says that `count` of its cells don't have its type."""
    wanted = {"int": "numbers", "number": "numbers", "boolean": "true or false"}.get(column.kind, "dates")
    doubt = f"has cells that aren't {wanted} and count as blank ({count}, such as {example[:30]!r} in row {row})"
    return column.with_doubt(f"{doubt}: see _text", keeps_text=True)


def finished_table(sheet: SourceSheet, block: Block, columns: list[TypedColumn], found: Totals) -> TypedTable:
    """Return the table of `columns`, with a `_text` column for each that needs one, and its notes and doubts."""
    with_texts = list(columns)
    for column in (column for column in columns if column.keeps_text):
        with_texts.append(TypedColumn(_free_name(f"{column.name}_text", with_texts), column.cells))
    rows = sorted((*found.named, *found.unnamed), key=lambda row: row.number)
    notes = [f"has its totals rows left out ({_row_list(rows)}), which search finds"] if rows else []
    return TypedTable(with_texts, notes, list(_doubts(sheet, block, found)))


def _doubts(sheet: SourceSheet, block: Block, found: Totals) -> Iterator[str]:
    if sheet.hidden:
        yield "is on a hidden sheet"
    if sheet.unstyled:
        yield UNSTYLED
    yield from sheet.doubts
    if found.unnamed:
        yield f"has rows that equal the sum of others, and are left out as totals ({_row_list(found.unnamed)})"
    if found.possible:
        places = ", ".join(str(row.number) for row in found.possible[:5])
        yield f"may have totals among its rows (row {places}), which a sum would count twice"
    if block.guessed_cut:
        yield f"may run on into another, as row {block.guessed_cut} is taken for the header of a new one"
    if struck := struck_rows(sheet, block):
        yield f"has struck-out text, which is left out (row {', '.join(map(str, struck[:5]))})"
    if sheet.delimiter and any(block.header) and not block.header[-1] and block.rows:
        long = next(row.number for row in block.rows if row.cells[-1] or row is block.rows[-1])
        cause = f"an unquoted {sheet.delimiter!r} may have moved them"
        yield f"has more cells in row {long} than in its header: {cause}"


def struck_rows(sheet: SourceSheet, block: Block) -> list[int]:
    """Return the numbers of the rows, in or right under the block, that have struck-out text."""
    last = block.rows[-1].number if block.rows else block.first_row
    found = {row for row, column in sheet.struck if block.columns[0] <= column <= block.columns[-1] + 1}
    while last + 1 in found:
        last += 1
    return sorted(row for row in found if block.first_row <= row <= last)


def _row_list(rows: Sequence[SheetRow]) -> str:
    labels = [f"row {row.number} {shown(row.first_filled)[:24]!r}" for row in rows[:3]]
    return ", ".join(labels) + (f" and {len(rows) - 3} more" if rows[3:] else "")


def _cells_read(readings: RivalReadings[Any], counts: Counter[str]) -> int:
    return sum(counts[cell] for cell in {cell for cells in readings.by.values() for cell in cells})


def _proven_convention(columns: Iterable[RivalReadings[Any]]) -> str | None:
    proven = {readings.proven() for readings in columns} - {None}
    return proven.pop() if len(proven) == 1 else None


def _date_column(column: TypedColumn, readings: RivalReadings[str], order: str | None) -> TypedColumn:
    if readings.contradictory():
        return column.with_doubt("mixes day-first and month-first dates, so it is left as text: use one in the file")
    if (order := readings.proven() or order) is None and (cell := readings.disputed()):
        choice = " or ".join(read[cell] for read in readings.by.values())
        return column.with_doubt(
            f"has {cell}, which may be {choice}, so it is left as text: set date_order to dmy or mdy"
        )
    read = readings.by[order or "dmy"]
    short = [found for cell in read if (found := _MONTH_AND_NUMBER.fullmatch(cell))]
    if short and all(0 < int(found[1]) < 32 for found in short) and not _MONTHS_NAME.search(column.name):
        doubt = f"has {short[0][0]}, whose number may be a day or a year, so it is left as text: write years in full"
        return column.with_doubt(doubt)
    lengths = set(map(len, read.values()))
    kind = "text" if 7 in lengths else "date" if lengths == {10} else "timestamp"
    zoned = any(re.search(r":\d\d(\.\d+)?(Z| UTC|[-+]\d\d:?\d\d)$", cell) for cell in read)
    unit = "UTC" if zoned else column.unit
    return replace(column, kind=kind, meanings=read, read=partial(as_date, order=order or "dmy"), unit=unit)


def _text_column(column: TypedColumn, present: list[str]) -> TypedColumn:
    def truth(cell: str) -> str | None:
        return cell.lower() if cell.lower() in ("true", "false") else None

    if present and all(map(truth, present)):
        return replace(column, kind="boolean", meanings={cell: cell.lower() for cell in present}, read=truth)
    spellings: dict[str, str] = {}
    for cell in present if len(present) <= 200 else ():
        first = spellings.setdefault(" ".join(unicodedata.normalize("NFKC", cell).casefold().rstrip(".").split()), cell)
        if first != cell and len(cell) <= 40:
            return column.with_doubt(f"has both {first!r} and {cell!r}, which count as different values")
    return column
