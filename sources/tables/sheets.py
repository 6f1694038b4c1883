"""Spreadsheets and delimited files as passages."""

import re
from collections.abc import Iterable, Iterator

from ...config.settings import Settings
from ..cutting import batches
from ..passage import Contents, Passage, Unread
from .cells import as_number
from .columns import Column, Typed, typed
from .grids import Grid, Row, Stored, read_grids, unsaved_formulas
from .layout import Block, blocks

_SIZE = 1_800
_CONTEXT = 300
_PROFILE = 500
_GROUPING_SPACE = re.compile(r"(?<=\d) (?=\d)")
_SWAP_MARKS = str.maketrans(",.", ".,")


def read_sheets(data: bytes, name: str, settings: Settings) -> Contents:
    """Every sheet in pieces of whole rows, each piece under its title, header and units."""
    found: list[Passage | Unread] = [
        passage
        for grid in read_grids(data, name, settings)
        for block in blocks(grid.rows)
        for passage in _passages(grid, block, typed(block, grid.delimiter, settings))
    ]
    if count := unsaved_formulas(data):
        found.append(Unread(f"some formulas ({count:,}) have no saved value: open it in Excel and save it again"))
    return found


def line(cells: Iterable[str]) -> str:
    """A row of a table in evidence."""
    return "\0".join(cells).replace("|", "¦").replace("\0", " | ").rstrip()


def remarks(rows: Iterable[Row]) -> list[str]:
    """The lines above or below a table."""
    return [line(filter(None, row.cells)) for row in rows]


def _passages(grid: Grid, block: Block, table: Typed) -> Iterator[Passage]:
    head = [line(cells) for cells in (block.header, block.units) if any(cells)]
    context = "\n".join(remarks(block.above))[-_CONTEXT:].splitlines()
    lines = [(row.number, line(map(_plain, row.cells, table.columns))) for row in block.rows]
    lines += zip((row.number for row in block.below), remarks(block.below), strict=True)
    room = max(_SIZE - sum(map(len, head)), _SIZE // 2)
    for count, (start, end) in enumerate(batches((len(text) for _, text in lines), room)):
        piece = lines[start:end]
        first = piece[0][0] if count else block.first_row
        last = piece[-1][0] if piece else first + len(block.above)
        text = [*(context if count else remarks(block.above)), *head, *(text for _, text in piece)]
        if not count and grid.sheet:
            text.insert(0, f"Sheet: {grid.sheet}")
        if not count and len(block.rows) > 1 and any(block.header):
            text.append(_profile(table))
        rows = f"row {first}" if first == last else f"rows {first}-{last}"
        yield Passage("\n".join(text), f"sheet {grid.sheet}, {rows}" if grid.sheet else rows)


def _plain(cell: str, column: Column) -> str:
    """The cell as written, but for dates in ISO form and a point as the decimal mark."""
    if column.meanings is None:
        return cell
    if column.kind not in ("int", "number"):
        return column.meanings.get(cell, cell)
    if isinstance(cell, Stored):
        return cell
    if column.mark == "," and as_number(cell, ","):
        cell = cell.translate(_SWAP_MARKS)
    return _GROUPING_SPACE.sub(",", cell) if " " in cell and cell in column.meanings else cell


def _profile(table: Typed) -> str:
    parts = [f"Profile: {len(table.columns[0].cells)} rows"]
    parts += [f"{column.name} {doubt}" for column in table.columns for doubt in column.doubts[:1]]
    parts += [f"{column.name} {extent}" for column in table.columns[:20] if (extent := column.extent())]
    while len(text := "; ".join(parts)) > _PROFILE:
        parts.pop()
    return text
