"""Reads the sheets of an .xlsx workbook, with their formats and fonts."""

import io
import re
from importlib import import_module
from typing import Any

from .builder import SheetBuilder, TextRun

# With t="str", the formula has given an empty text.
_UNSAVED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_ESCAPE = re.compile(r"_x00([01][0-9A-F])_")


def read_xlsx(data: bytes) -> list[SheetBuilder]:
    openpyxl: Any = import_module("openpyxl")
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, rich_text=True, keep_links=False)
    return [_sheet(book, source) for source in book.worksheets]


def _sheet(book: Any, source: Any) -> SheetBuilder:
    # openpyxl's public readers either fill every blank up to the farthest cell, or drop hidden rows' marks and merges.
    parser_type: Any = import_module("openpyxl.worksheet._reader").WorkSheetParser
    cell_type: Any = import_module("openpyxl.cell.read_only").ReadOnlyCell
    xml = source._get_source().read()
    dates = (book.epoch, book._date_formats, book._timedelta_formats)
    parser = parser_type(io.BytesIO(xml), source._shared_strings, True, *dates, rich_text=True)
    sheet = SheetBuilder(source.title, hidden=source.sheet_state != "visible")
    styles: dict[int, tuple[str, bool]] = {}
    for number, cells in parser.parse():
        if _is_hidden(parser.row_dimensions.pop(str(number), {}), "ht"):
            sheet.hidden_rows.add(number)
        for cell in (cell for cell in cells if cell["value"] is not None):
            if (style := cell["style_id"]) not in styles:
                styled = cell_type(source, **cell)
                styles[style] = styled.number_format, bool(styled.font.strike)
            value: Any = cell["value"]
            code, struck = styles[style]
            if isinstance(value, str):
                sheet.put(number, cell["column"] - 1, _unescaped(value), struck=struck)
            elif cell["data_type"] == "s":
                sheet.put_runs(number, cell["column"] - 1, (_run(part, struck) for part in value))
            else:
                sheet.put(number, cell["column"] - 1, value, code, struck)
    for columns in parser.column_dimensions.values():
        if _is_hidden(columns, "width"):
            sheet.hidden_columns.update(range(int(columns["min"]) - 1, min(int(columns["max"]), 16_384)))
    merged: Any = parser.merged_cells.mergeCell if parser.merged_cells else ()
    sheet.merged = [(cells.min_row, cells.min_col - 1, cells.max_row, cells.max_col - 1) for cells in merged]
    sheet.unsaved_formulas = len(_UNSAVED.findall(xml)) if b"</f>" in xml else 0
    return sheet


def _is_hidden(attributes: dict[str, str], size: str) -> bool:
    return attributes.get("hidden") in ("1", "true") or float(attributes.get(size, 1)) == 0


def _run(part: Any, struck: bool) -> TextRun:
    """A run with no font of its own has the cell's."""
    if isinstance(part, str):
        return TextRun(_unescaped(part), struck)
    return TextRun(_unescaped(part.text), bool(part.font.strike), part.font.vertAlign == "superscript")


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text
