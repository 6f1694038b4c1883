"""A block of text cells as typed columns. What can't be read for certain is named, never guessed in silence."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar

from ...config.tables import TableSettings
from .cells import MISSING, as_date, as_number, serial_date
from .grids import Row, Stored
from .layout import Block
from .names import distinct, identifier
from .totals import totals

T = TypeVar("T")
Kind = Literal["text", "int", "number", "date", "timestamp", "boolean"]

_MOSTLY = 0.7
_FEW = 8
_DATE_NAME = re.compile(r"(^|_)(date|datum|day|month|period|opened|closed|created)($|_)|_(at|on)$")


@dataclass(frozen=True)
class Column:
    name: str
    cells: list[str]
    kind: Kind = "text"
    meanings: Mapping[str, str] | None = None
    """Each distinct cell in plain digits or ISO form, an absent one being null. None if cells stand as they are."""
    unit: str = ""
    doubts: tuple[str, ...] = ()
    """What a reader of any result from this column must know."""
    mark: str = "."

    @cached_property
    def values(self) -> list[str]:
        """The column's values, a null being blank."""
        return self.cells if self.meanings is None else [self.meanings.get(cell, "") for cell in self.cells]

    def extent(self) -> str:
        """Its range, or its values if they are few."""
        present = set(self.cells if self.meanings is None else self.meanings.values()) - {""}
        if not present:
            return "empty"
        if self.kind in ("int", "number"):
            return f"{min(present, key=float)} to {max(present, key=float)}"
        if self.kind == "text" and len(present) <= _FEW and max(map(len, present)) <= 30:
            return "/".join(sorted(present))
        if self.kind in ("date", "timestamp") or all(re.fullmatch(r"\d{4}[- ]?(Q\d|\d\d)", v) for v in present):
            return f"{min(present)[:10]} to {max(present)[:10]}"
        return ""


@dataclass(frozen=True)
class Typed:
    columns: list[Column]
    """The block's columns in order, then the text of those in which some cells couldn't be read."""
    doubts: list[str]
    totals: list[int]
    """The numbers of the rows that are left out."""


@dataclass
class _Readings(Generic[T]):
    """A column's distinct cells under two rival conventions."""

    by: dict[str, dict[str, T]] = field(default_factory=dict[str, dict[str, T]])

    @classmethod
    def of(cls, cells: list[str], read: Callable[[str, str], T | None], rivals: Iterable[str]) -> "_Readings[T]":
        sample = cells[:: max(len(cells) // 200, 1)]
        likely = sum(any(read(cell, rival) for rival in rivals) for cell in sample) >= len(sample) / 10
        return cls({r: {c: value for c in cells if (value := read(c, r))} if likely else {} for r in rivals})

    def proven(self) -> str | None:
        """The convention that reads more cells than the other."""
        (one, first), (other, second) = self.by.items()
        return None if len(first) == len(second) else one if len(first) > len(second) else other

    def disputed(self) -> str | None:
        """A cell that means different things under the two."""
        first, second = self.by.values()
        return next((cell for cell, value in first.items() if second.get(cell, value) != value), None)

    def contradictory(self) -> bool:
        first, second = (cells.keys() for cells in self.by.values())
        return bool(first - second) and any(not isinstance(cell, Stored) for cell in second - first)


def typed(block: Block, delimiter: str, settings: TableSettings) -> Typed:
    sure, possible = totals(block)
    left_out = {row.number for row in sure}
    rows = [row for row in block.rows if row.number not in left_out]
    names = distinct(identifier(name or f"column {n}", "c") for n, name in enumerate(block.header, 1))
    columns = [Column(name, [row.cells[n] for row in rows], unit=block.units[n]) for n, name in enumerate(names)]
    present = [[cell for cell in dict.fromkeys(c.cells) if not MISSING.fullmatch(cell)] for c in columns]
    numbers = [_Readings[tuple[float, str]].of(cells, as_number, ".,") for cells in present]
    dates = [_Readings[str].of(cells, as_date, ("dmy", "mdy")) for cells in present]
    mark = _agreed(numbers) or settings.decimal_mark
    order = _agreed(dates) or settings.date_order
    for n, column in enumerate(tuple(columns)):
        counts = Counter(column.cells)
        enough = max(_MOSTLY * sum(counts[cell] for cell in present[n]), 1)
        if _count(numbers[n], counts) >= enough:
            columns[n] = _numbers(column, numbers[n], mark, delimiter)
        elif _count(dates[n], counts) >= enough:
            columns[n] = _dates(column, dates[n], order)
        else:
            columns[n] = _words(column, present[n])
        if (read := columns[n].meanings) is not None and (unread := {c for c in present[n] if c not in read}):
            columns[n] = _with_unread(columns[n], unread, rows)
            columns.append(Column(distinct([*(c.name for c in columns), f"{column.name}_text"])[-1], column.cells))
    return Typed(columns, _table_doubts(block, possible, delimiter), sorted(left_out))


def _count(readings: _Readings[Any], counts: Counter[str]) -> int:
    return sum(counts[cell] for cell in {cell for cells in readings.by.values() for cell in cells})


def _agreed(columns: Iterable[_Readings[Any]]) -> str | None:
    proven = {readings.proven() for readings in columns} - {None}
    return proven.pop() if len(proven) == 1 else None


def _doubted(column: Column, doubt: str) -> Column:
    return replace(column, doubts=(*column.doubts, doubt))


def _numbers(column: Column, readings: _Readings[tuple[float, str]], mark: str | None, delimiter: str) -> Column:
    disputed = readings.disputed()
    if readings.contradictory():
        return _doubted(column, "mixes decimal points and decimal commas, so it is left as text: use one in the file")
    if (mark := readings.proven() or mark) is None and disputed:
        choice = f"has {disputed}, whose mark may be for decimals or thousands"
        if delimiter == ";":
            return _doubted(column, f'{choice}, so it is left as text: set decimal_mark to "." or ","')
        # Between commas, 1,234 and a column of 1.234s are as English writes them. 1.200 beside 80 may not be.
        if delimiter != "," or ("." in disputed and not all("." in cell for cell in readings.by["."])):
            column = _doubted(column, f'{choice}; the decimal mark is taken to be ".": set decimal_mark to be sure')
    read = readings.by[mark or "."]
    if any(re.fullmatch(r"0\d+|\d{16,}", cell) for cell in set(column.cells) - read.keys()):
        return column
    units = {unit.removesuffix("s") if len(unit) > 3 else unit for value, unit in read.values() if unit or value}
    bare = [abs(value) for value, unit in read.values() if not unit]
    scaled = any(re.search(r"(?<![a-zA-Z])(k|K|M|mn?|bn|[mb]illion|thousand)$", unit) for unit in units)
    if len(units - {""}) > 1 or (len(units) > 1 and (scaled or ("%" in units and max(bare) > 1))):
        listed = ", ".join(unit or "none" for unit in sorted(units))
        return column if len(units) > 5 else _doubted(column, f"mixes units ({listed}), so it is left as text")
    values = {cell: value for cell, (value, _) in read.items()}
    whole = all(value.is_integer() and abs(value) < 1e15 for value in values.values())
    unit = max((unit for _, unit in read.values()), key=len)
    if whole and not unit and _DATE_NAME.search(column.name) and all(30_000 < v < 60_000 for v in values.values()):
        days = {cell: serial_date(value) for cell, value in values.items()}
        serial = replace(column, kind="date", meanings=days)
        if re.search(r"(^|_)(date|datum|at|on)$|^date", column.name):
            return serial
        column = _doubted(column, "may hold dates as spreadsheet serial numbers, and is read as plain numbers")
    return replace(
        column,
        kind="int" if whole else "number",
        meanings={cell: f"{value + 0:.15g}" for cell, value in values.items()},
        unit="fraction, 1 is 100%" if unit == "%" else unit or column.unit,
        mark=mark or ".",
    )


def _dates(column: Column, readings: _Readings[str], order: str | None) -> Column:
    if readings.contradictory():
        return _doubted(column, "mixes day-first and month-first dates, so it is left as text: use one in the file")
    if (order := readings.proven() or order) is None and (cell := readings.disputed()):
        choice = " or ".join(read[cell] for read in readings.by.values())
        return _doubted(
            column, f"has {cell}, which may be {choice}, so it is left as text: set date_order to dmy or mdy"
        )
    read = readings.by[order or "dmy"]
    lengths = set(map(len, read.values()))
    kind = "text" if 7 in lengths else "date" if lengths == {10} else "timestamp"
    zoned = any(re.search(r":\d\d(\.\d+)?(Z| UTC|[-+]\d\d:?\d\d)$", cell) for cell in read)
    return replace(column, kind=kind, meanings=read, unit="UTC" if zoned else column.unit)


def _words(column: Column, present: list[str]) -> Column:
    if present and all(cell.lower() in ("true", "false") for cell in present):
        return replace(column, kind="boolean", meanings={cell: cell.lower() for cell in present})
    spellings: dict[str, str] = {}
    for cell in present if len(present) <= 200 else ():
        first = spellings.setdefault(" ".join(unicodedata.normalize("NFKC", cell).casefold().rstrip(".").split()), cell)
        if first != cell and len(cell) <= 40:
            return _doubted(column, f"has both {first!r} and {cell!r}, which count as different values")
    return column


def _with_unread(column: Column, unread: set[str], rows: list[Row]) -> Column:
    places = [n for n, cell in enumerate(column.cells) if cell in unread]
    example = f"{column.cells[places[0]][:30]!r} in row {rows[places[0]].number}"
    wanted = "numbers" if column.kind in ("int", "number") else "dates"
    return _doubted(
        column, f"has cells that aren't {wanted} and count as blank ({len(places)}, such as {example}): see _text"
    )


def _table_doubts(block: Block, possible_totals: list[Row], delimiter: str) -> list[str]:
    doubts: list[str] = []
    if possible_totals:
        numbers = ", ".join(str(row.number) for row in possible_totals[:5])
        doubts.append(f"may have totals among its rows (row {numbers}), which a sum would count twice")
    if delimiter and any(block.header) and not block.header[-1]:
        long = next(row.number for row in block.rows if row.cells[-1] or row is block.rows[-1])
        doubts.append(f"has more cells in row {long} than in its header: an unquoted {delimiter!r} may have moved them")
    return doubts
