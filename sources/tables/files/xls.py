"""Reads the sheets of an .xls workbook, with their formats and fonts."""

import io
from importlib import import_module
from itertools import pairwise
from typing import Any

from .builder import SheetBuilder, TextRun

xlrd: Any = import_module("xlrd")
_numbers: Any = import_module("openpyxl.styles.numbers")
_dates: Any = import_module("openpyxl.utils.datetime")


def read_xls(data: bytes) -> list[SheetBuilder]:
    book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    return [_sheet(book, source) for source in book.sheets()]


def _sheet(book: Any, source: Any) -> SheetBuilder:
    sheet = SheetBuilder(source.name, hidden=bool(source.visibility))
    sheet.hidden_rows = {row + 1 for row, info in source.rowinfo_map.items() if info.hidden}
    sheet.hidden_columns = {column for column, info in source.colinfo_map.items() if info.hidden}
    sheet.merged = [(top + 1, left, bottom, right - 1) for top, bottom, left, right in source.merged_cells]
    for row in range(source.nrows):
        for column, cell in enumerate(source.row(row)):
            if cell.value == "":
                continue
            style = book.xf_list[cell.xf_index]
            if changes := source.rich_text_runlist_map.get((row, column)):
                bounds = pairwise([(0, style.font_index), *changes, (None, None)])
                parts = [(cell.value[start:end], book.font_list[font]) for (start, font), (end, _) in bounds]
                sheet.put_runs(row + 1, column, (TextRun(text, f.struck_out, f.escapement == 1) for text, f in parts))
            else:
                code = book.format_map[style.format_key].format_str or ""
                sheet.put(row + 1, column, _value(book, cell, code), code, book.font_list[style.font_index].struck_out)
    return sheet


def _value(book: Any, cell: Any, code: str) -> object:
    if cell.ctype == xlrd.XL_CELL_DATE:
        epoch = _dates.MAC_EPOCH if book.datemode else _dates.WINDOWS_EPOCH
        return _dates.from_excel(cell.value, epoch, timedelta=_numbers.is_timedelta_format(code))
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code[cell.value]
    return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
