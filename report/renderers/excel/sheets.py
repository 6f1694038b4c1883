"""Sheets in one style, written within Excel's limits. A string is always written as text."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache
from io import BytesIO
from typing import Any, NamedTuple

import xlsxwriter
from xlsxwriter.utility import xl_rowcol_to_cell

from ....schema.errors import InputError
from ....sources.documents.reports import KEYWORD
from .sizes import PADDING, heading_room, lines_needed, number_room, text_room
from .styles import FONT, Look

MOST_LINKS = 65_530
"""Excel's limit for one sheet."""
MOST_COMMENTS = 2_000
"""For each look, so that empty cells don't crowd out corrections. Each is a drawing, and many make a sheet slow."""
_LONGEST_TEXT, _LONGEST_COMMENT, _LONGEST_TIP, _LONGEST_ADDRESS = 32_767, 1_500, 255, 2_079
_MOST_ROWS, _TALLEST_ROW = 1_048_576, 409
_WIDEST_PAGE = 230
_WITHIN, _FORMULA_SIGNS = "internal:", ("=", "+", "-", "@")


class SheetCell(NamedTuple):
    """What one cell of a sheet holds."""

    value: str | float | date | None = None
    look: Look = Look.PLAIN
    number_format: str = ""
    align: str = ""
    formula: str = ""
    """A live formula, whose result is `value`."""
    link: str = ""
    """A web address, or what `Sheet.address` returns."""
    tip: str = ""
    """Shown while the pointer rests on the link."""
    comment: str = ""


Content = SheetCell | str | float | None


class ColumnHead(NamedTuple):
    """The head of a table's column, with how wide the column may grow and how it is aligned."""

    name: str
    widest: int = 40
    align: str = ""
    comment: str = ""
    optional: bool = False
    """Whether to leave it out when it is empty in every row."""


class Book:
    """A workbook that is being written."""

    def __init__(self, title: str) -> None:
        self.title = title
        self._file = BytesIO()
        self._workbook: Any = xlsxwriter.Workbook(self._file, {"in_memory": True})
        self._workbook.set_properties({"title": _cut(title, _LONGEST_TIP), "keywords": KEYWORD})
        self._workbook.set_size(2400, 1400)
        self.format = cache(self._add_format)

    def sheet(self, name: str) -> "Sheet":
        """Add a sheet after those made so far. Sheets may be filled in any order."""
        return Sheet(self, self._workbook.add_worksheet(name))

    def _add_format(self, look: Look, number_format: str = "", align: str = "", quoted: bool = False) -> Any:
        """`quoted` keeps text as text even after its cell is edited."""
        own = {"num_format": number_format, "align": align, "indent": int(align == "left"), "quote_prefix": quoted}
        return self._workbook.add_format(FONT | look.value | {key: value for key, value in own.items() if value})

    def finished(self) -> bytes:
        """Close the workbook, and return its file."""
        self._workbook.close()
        return self._file.getvalue()


class Sheet:
    """A sheet that is filled from the top, a row at a time."""

    def __init__(self, book: Book, worksheet: Any) -> None:
        self.name: str = worksheet.name
        self.row = 0
        """The next row to be written, from 0."""
        self._book, self._sheet = book, worksheet
        self._links, self._comments = 0, Counter[Look]()
        self._widths: Sequence[float] = ()
        worksheet.hide_gridlines(2)
        worksheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        worksheet.set_landscape()
        worksheet.set_paper(9)
        worksheet.set_margins(left=0.4, right=0.4, top=0.75, bottom=0.75)
        worksheet.fit_to_pages(1, 0)
        # An ampersand starts a code in a page's header.
        worksheet.set_header(f'&L&"Arial,Bold"{_cut(book.title, 110).replace("&", "&&")}&R&A')
        self.footer("")

    def footer(self, text: str) -> None:
        self._sheet.set_footer(f"&L&8{text}&R&8Page &P of &N")

    def address(self, row: int) -> str:
        """Return a link to the start of one of this sheet's rows."""
        return f"{_WITHIN}'{self.name}'!{xl_rowcol_to_cell(row, 0)}"

    def widths(self, *widths: float, ruled: bool = False) -> None:
        """Set the columns. If they are `ruled`, empty cells have a line too, and so needn't be written."""
        self._widths = widths
        for column, width in enumerate(widths):
            self._sheet.set_column(column, column, width, self._book.format(Look.PLAIN) if ruled else None)

    def line(self, *contents: Content) -> None:
        """Write a row of cells, tall enough for its text. LibreOffice would not fit it."""
        most = 1
        for column, (content, width) in enumerate(zip(contents, self._widths, strict=False)):
            if content is None or content == "":
                continue
            cell = content if isinstance(content, SheetCell) else SheetCell(content)
            lines = lines_needed(cell.value, width) if isinstance(cell.value, str) else 1
            self._write(column, cell, wraps=lines > 1)
            most = max(most, lines)
        self._end_row(most)

    def prose(self, text: str, look: Look = Look.PLAIN) -> None:
        """Write a row of text across all the columns."""
        self._sheet.merge_range(self.row, 0, self.row, len(self._widths) - 1, "", self._book.format(look))
        self._write(0, SheetCell(text, look), wraps=False)
        size = 1.5 if look is Look.TITLE else 1
        self._end_row(size * lines_needed(text, sum(self._widths) / size))

    def section(self, heading: str) -> None:
        self.row += 1
        self.prose(heading, Look.HEADING)

    def table(
        self, headers: Sequence[ColumnHead], rows: Sequence[Sequence[Content]], frozen: int = 1, title: str = ""
    ) -> None:
        """Fill the sheet with a table, whose header filters and stays in view with the first `frozen` columns."""
        if len(rows) >= _MOST_ROWS:
            raise InputError(f"The sheet {self.name} needs {len(rows):,} rows, and Excel has {_MOST_ROWS:,}. Use .csv.")
        kept = [n for n, header in enumerate(headers) if not header.optional or any(row[n] for row in rows)]
        headers = [headers[n] for n in kept]
        widths = (_width(header, {row[n] for row in rows}) for n, header in zip(kept, headers, strict=True))
        self.widths(*widths, ruled=not title)
        if title:
            self._write(0, SheetCell(title, Look.CAPTION), wraps=False)
            self.row += 2
        top, sheet = self.row, self._sheet
        for n, header in enumerate(headers):
            self._write(n, SheetCell(header.name, Look.HEADER, align=header.align, comment=header.comment), wraps=False)
        # Excel puts the filter's button in a last line, where it would hide the end of a name.
        self._end_row(1 + max(map(lines_needed, (header.name for header in headers), self._widths)))
        for row in rows:
            self.line(*(row[n] for n in kept))
        sheet.freeze_panes(top + 1, frozen)
        sheet.autofilter(top, 0, self.row - 1, len(headers) - 1)
        sheet.repeat_rows(top)

    def print_across(self) -> None:
        """Print on as many pages side by side as keep the text legible, with the first column on each."""
        self._sheet.repeat_columns(0)
        self._sheet.fit_to_pages(math.ceil(sum(self._widths) / _WIDEST_PAGE), 0)

    def _end_row(self, lines: float) -> None:
        if lines > 1:
            self._sheet.set_row(self.row, min(2 + 13.5 * lines, _TALLEST_ROW))
        self.row += 1

    def _write(self, column: int, cell: SheetCell, wraps: bool) -> None:
        sheet, row, value = self._sheet, self.row, cell.value
        is_text = isinstance(value, str)
        align = cell.align or ("left" if is_text else "right")
        style = self._book.format(cell.look, cell.number_format, align, is_text and value.startswith(_FORMULA_SIGNS))
        if cell.link or cell.comment:
            self._annotate(column, cell, style, wraps)
        if cell.formula:
            sheet.write_formula(row, column, cell.formula, style, "" if value is None else value)
        elif value is None or value == "":
            sheet.write_blank(row, column, None, style)
        elif is_text:
            sheet.write_string(row, column, _cut(value, _LONGEST_TEXT), style)
        elif isinstance(value, date):
            sheet.write_datetime(row, column, value, style)
        else:
            sheet.write_number(row, column, value, style)

    def _annotate(self, column: int, cell: SheetCell, style: Any, wraps: bool) -> None:
        """Give a cell its link and its note. The value that is written afterwards replaces only the link's text."""
        link, comment, has_room = cell.link, cell.comment, self._comments[cell.look] < MOST_COMMENTS
        if wraps and has_room and link.startswith(_WITHIN):
            # LibreOffice doesn't wrap the text of a link, so the note shows the way instead.
            parts = (f"See {link.removeprefix(_WITHIN)}.", comment, cell.tip)
            link, comment = "", "\n".join(dict.fromkeys(filter(None, parts)))
        # An empty cell gets no link, since openpyxl would read the link's address as its value.
        if link and cell.value is not None and len(link) <= _LONGEST_ADDRESS and self._links < MOST_LINKS:
            self._links += 1
            self._sheet.write_url(self.row, column, link, style, "", _cut(cell.tip, _LONGEST_TIP) or None)
        if comment and has_room:
            self._comments[cell.look] += 1
            text = _cut(comment, _LONGEST_COMMENT)
            box = {"width": 380, "height": 16 + 16 * lines_needed(text, 56), "font_size": 9, "author": "vmao"}
            self._sheet.write_comment(self.row, column, text, box)


def linked_rows(rows: int, columns: int) -> int:
    """Return how many of a table's rows can have a link in every cell. If not all can, each row keeps one link."""
    return rows if rows * columns <= MOST_LINKS else (MOST_LINKS - rows) // columns


def _width(header: ColumnHead, contents: Iterable[Content]) -> float:
    """Room for the longest value. Text may wrap, but a number that doesn't fit would show as ###."""
    words, numbers = heading_room(header.name), 0
    for content in contents:
        value, form = (content.value, content.number_format) if isinstance(content, SheetCell) else (content, "")
        if isinstance(value, str):
            words = max(words, text_room(value))
        elif value is not None:
            numbers = max(numbers, number_room(value, form))
    return max(min(words, header.widest), numbers, 6) + PADDING


def _cut(text: str, limit: int) -> str:
    """`text`, ending in an ellipsis if it had to be shortened. Excel counts an emoji as two characters."""
    if len(text) * 2 <= limit or len(units := text.encode("utf-16-le")) <= limit * 2:
        return text
    return units[: (limit - 1) * 2].decode("utf-16-le", "ignore") + "…"
