"""Reads spreadsheets and delimited files as passages for search."""

import re
from collections.abc import Iterable, Iterator

from ...config.settings import Settings
from ..cutting import batches
from ..passage import Contents, Passage, UnreadPart
from ..text import decode
from .cells import StoredNumber, as_number, shown
from .files import is_delimited, sheets_in
from .files.delimited import OPENING_SIZE, read_opening
from .rows import UNSTYLED, SheetRow, SourceSheet
from .structure.blocks import Block, blocks
from .structure.columns import TypedColumn
from .structure.typed import TypedTable, struck_rows, typed_table

_OPENING_ROWS = 200
_SIZE = 1_800
_CONTEXT = 300
_PROFILE = 500
_GROUPING_SPACE = re.compile(r"(?<=\d) (?=\d)")
_MARK = re.compile(r"[.,](?=\d)")


def read_sheets(data: bytes, name: str, settings: Settings) -> Contents:
    """Return a file's sheets in passages of whole rows, each under its table's title, header and units."""
    found: list[Passage | UnreadPart] = []
    if cut := len(data) > settings.search_csv_mb * 1e6 and is_delimited(data, name):
        # Up to a line's end, so that no character is cut in two, even in UTF-16.
        lines = re.match(rb"(?s).*[\r\n]\x00?", data[:OPENING_SIZE])
        sheets = [read_opening(decode(lines[0] if lines else data, settings), _OPENING_ROWS)]
        limit = f"`search_csv_mb`, {settings.search_csv_mb:g} MB"
        found.append(UnreadPart(f"it is over {limit}, so search covers only its first rows, though SQL reads them all"))
    else:
        sheets = sheets_in(data, name, settings)
    for sheet in sheets:
        for block in blocks(sheet.rows):
            found += _passages(sheet, block, typed_table(sheet, block, settings), whole=not cut)
    if any(sheet.unstyled for sheet in sheets):
        found.append(UnreadPart(f"it {UNSTYLED}"))
    if count := sum(sheet.unsaved_formulas for sheet in sheets):
        found.append(UnreadPart(f"some formulas ({count:,}) have no saved value: open it in Excel and save it again"))
    return found


def line(cells: Iterable[str]) -> str:
    """Return the cells as a row of a table in evidence, between ` | `."""
    return "\0".join(cells).replace("|", "¦").replace("\0", " | ").rstrip()


def remarks(rows: Iterable[SheetRow]) -> list[str]:
    """Return the rows above or below a table as lines of text."""
    return [line(shown(cell) for cell in row.cells if cell or row.filled > 1) for row in rows]


def _passages(sheet: SourceSheet, block: Block, table: TypedTable, whole: bool) -> Iterator[Passage]:
    units = [f"{unit} {column.format_scale}".strip() for unit, column in zip(block.units, table.columns, strict=False)]
    head = [line(cells) for cells in (block.header, units) if any(cells)]
    context = "\n".join(remarks(block.above))[-_CONTEXT:].splitlines()
    lines = [(row.number, line(map(_cell_text, row.cells, table.columns))) for row in block.rows]
    lines += zip((row.number for row in block.below), remarks(block.below), strict=True)
    room = max(_SIZE - sum(map(len, head)), _SIZE // 2)
    for count, (start, end) in enumerate(batches((len(text) for _, text in lines), room)):
        piece = lines[start:end]
        first = piece[0][0] if count else block.first_row
        last = piece[-1][0] if piece else first + len(block.above)
        text = [*(context if count else remarks(block.above)), *head, *(text for _, text in piece)]
        if not count and sheet.name:
            text.insert(0, f"Sheet: {sheet.name}")
        if unseen := _hidden_note(sheet, block, block.rows[start:end], first=not count):
            text.append(unseen)
        if whole and not count and len(block.rows) > 1 and any(block.header):
            text.append(_profile_line(table))
        rows = f"row {first}" if first == last else f"rows {first}-{last}"
        yield Passage("\n".join(text), f"sheet {sheet.name}, {rows}" if sheet.name else rows)


def _hidden_note(sheet: SourceSheet, block: Block, rows: list[SheetRow], first: bool) -> str:
    """A line that tells what the sheet hides among these rows, and what it strikes out."""
    labels = [shown(row.first_filled)[:30] for row in rows if row.hidden]
    names = [
        name or "unnamed" for name, n in zip(block.header, block.columns, strict=True) if n in sheet.hidden_columns
    ]
    parts = {
        "this sheet is hidden": sheet.hidden,
        f"hidden rows are included ({'; '.join(labels[:10])}{'; …' * (len(labels) > 10)})": labels,
        f"hidden columns are included ({'; '.join(names[:10])})": names,
        "struck-out text is left out": first and struck_rows(sheet, block),
    }
    return line([f"Note: {told}"]) if (told := ", and ".join(part for part, holds in parts.items() if holds)) else ""


def _cell_text(cell: str, column: TypedColumn) -> str:
    """The cell as written, but for dates in ISO form and a point as the decimal mark."""
    if column.meanings is None:
        return shown(cell)
    if column.kind not in ("int", "number"):
        return column.meanings.get(cell, cell)
    if isinstance(cell, StoredNumber):
        return cell.shown
    if column.mark == "," and as_number(cell, ","):
        cell = _MARK.sub(lambda mark: "," if mark[0] == "." else ".", cell)
    return _GROUPING_SPACE.sub(",", cell) if " " in cell and cell in column.meanings else cell


def _profile_line(table: TypedTable) -> str:
    parts = [f"Profile: {len(table.columns[0].cells)} rows"]
    parts += [f"{column.name} {doubt}" for column in table.columns for doubt in column.doubts[:1]]
    parts += [f"{column.name} {extent}" for column in table.columns[:20] if (extent := column.extent())]
    while len(text := "; ".join(parts)) > _PROFILE:
        parts.pop()
    return text
