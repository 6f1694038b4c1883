"""Where on a sheet its tables stand: title, header, units, rows and footnotes."""

import re
from dataclasses import dataclass
from itertools import pairwise

from .cells import as_date, as_number, is_label, is_value
from .grids import Row

SAMPLE = 40
TOTAL_WORD = re.compile("total|sum|gesamt|totaal|итого|合計|合计|总计")
TOTAL = re.compile(rf"(grand |sub-? ?)?({TOTAL_WORD.pattern})(s|e|me)?", re.I)
_UNIT = re.compile(r"^[(\[]|[%$€£¥]|\b(usd|eur|gbp|units?|count|pcs|kg|hours|days|thousands|[mb]illions?)\b", re.I)


@dataclass(frozen=True)
class Block:
    """One table. Its header, units and rows are of one width."""

    above: list[Row]
    header: list[str]
    """Blank where the sheet names no column."""
    units: list[str]
    rows: list[Row]
    below: list[Row]
    first_row: int


def blocks(rows: list[Row]) -> list[Block]:
    """The tables on a sheet, top to bottom. Every row is in one of them."""
    starts = [0, *(n for n in range(1, len(rows)) if rows[n].number > rows[n - 1].number + 1), len(rows)]
    parts: list[list[Row]] = []
    has_values = False
    for start, end in pairwise(starts):
        section = rows[start:end]
        if not parts or (has_values and _opens_table(section)):
            parts.append([])
            has_values = False
        parts[-1] += section
        has_values = has_values or (len(section) > 1 and _is_table(parts[-1]))
    return [_block(part) for part in parts]


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _is_table(rows: list[Row]) -> bool:
    return any(_is_header(row, rows[n + 1 : n + 6]) and _filled(row) > 1 for n, row in enumerate(rows[:SAMPLE]))


def _opens_table(section: list[Row]) -> bool:
    """Whether the rows after a blank one have a header of their own."""
    n = next((n for n, row in enumerate(section[:4]) if _filled(row) > 1), None)
    if n is None or len(section) < n + 2:
        return False
    values = [cell for cell in section[n].cells if is_value(cell)]
    return (not values or _are_periods(values)) and _labels_values(section[n], section[n + 1 : n + 6], bool(values))


def _labels_values(row: Row, under: list[Row], periods: bool = False) -> bool:
    """Whether `row` has a label, or a period, at the top of a column of other values."""
    for column, cell in enumerate(row.cells):
        cells = [r.cells[column] for r in under if column < len(r.cells) and r.cells[column]]
        values = [c for c in cells if is_value(c) and not (periods and _are_periods([c]))]
        if len(values) > len(cells) / 2 and (is_label(cell) or (periods and is_value(cell))):
            return True
    return False


def _are_periods(cells: list[str]) -> bool:
    return all(re.fullmatch(r"(19|20)\d\d", cell) or as_date(cell, "dmy") or as_date(cell, "mdy") for cell in cells)


def _is_header(row: Row, under: list[Row]) -> bool:
    values = [cell for cell in row.cells if is_value(cell)]
    counting = len(values) > 2 and values == [str(n + (values[0] != "0")) for n in range(len(values))]
    periods = _are_periods(values) and not is_value(row.cells[0])
    return not values or counting or _labels_values(row, under, periods)


def _block(rows: list[Row]) -> Block:
    width = max(map(_filled, rows[:SAMPLE]))
    top = next(n for n, row in enumerate(rows) if _filled(row) == width or _spans(row, width))
    while top + 2 < len(rows) and top < SAMPLE and rows[top].cells[0].endswith(":") and _filled(rows[top]) == 2:
        top += 1
    if not _is_header(rows[top], rows[top + 1 : top + 8]):
        # That may be a row with a cell too many, under a narrow header.
        top = next((n for n in range(top) if _filled(rows[n]) > 1 and _heads_all(rows[n : top + 1])), top)
    start = top
    header: list[str] = []
    units: list[str] = []
    if len(rows) > top + 1 and _is_group_row(rows[top], rows[top + 1], rows[top + 2 : top + 8]):
        top = start = top + 1
    if _is_header(rows[top], rows[top + 1 : top + 8]):
        header, start = rows[top].cells, top + 1
        if top and rows[top - 1].number + 1 == rows[top].number:
            header = _grouped(rows[top - 1].cells, header)
        if start + 1 < len(rows) and _is_units(rows[start], rows[start + 1 : start + 8]):
            units, start = rows[start].cells, start + 1
    end = len(rows)
    while width > 1 and end > start + 1 and _filled(rows[end - 1]) == 1 and is_label("".join(rows[end - 1].cells)):
        end -= 1
    # A lone cell is a footnote only after a blank row or a total. Otherwise it is a row with gaps.
    while end < len(rows) and rows[end].number == rows[end - 1].number + 1 and not TOTAL.match(_label(rows[end - 1])):
        end += 1
    body = [row for row in rows[start:end] if row.cells != header]
    full = max(len(header), len(units), *(len(row.cells) for row in body), 0)
    for cells in (header, units, *(row.cells for row in body)):
        cells += [""] * (full - len(cells))
    used = [n for n in range(full) if header[n] or units[n] or any(row.cells[n] for row in body)]
    if len(used) < full:
        body = [Row(row.number, [row.cells[n] for n in used]) for row in body]
    return Block(rows[:top], [header[n] for n in used], [units[n] for n in used], body, rows[end:], rows[0].number)


def _heads_all(rows: list[Row]) -> bool:
    unbroken = rows[-1].number - rows[0].number == len(rows) - 1
    return unbroken and not any(map(is_value, rows[0].cells)) and _labels_values(rows[0], rows[1:])


def _spans(row: Row, width: int) -> bool:
    """Whether `row` is too wide for a title, or for a key and its value."""
    return _filled(row) > max(width / 2, 2 if row.cells[0] else 1)


def _is_group_row(row: Row, following: Row, under: list[Row]) -> bool:
    names = [cell for cell in row.cells if cell]
    sparse = len(set(names)) < _filled(following) or len(set(names)) < len(names)
    return sparse and not any(map(is_value, following.cells)) and _labels_values(following, under)


def _grouped(groups: list[str], header: list[str]) -> list[str]:
    """The header, with the names in the row above where it needs them to tell its columns apart."""
    names = [cell for cell in header if cell]
    if len(set(names)) == len(names):
        return header
    joined, group = list[str](), ""
    for column, name in enumerate(header):
        own = groups[column] if column < len(groups) else ""
        group = own or group
        joined.append(f"{group} {name}".strip() if name and header.count(name) > 1 else name or own)
    return joined


def _is_units(row: Row, under: list[Row]) -> bool:
    """Whether `row` has short words over numbers, and no value of its own."""
    numeric = [
        cell
        for column, cell in enumerate(row.cells)
        if any(column < len(r.cells) and as_number(r.cells[column], mark) for r in under for mark in ".,")
    ]
    others = _filled(row) - sum(map(bool, numeric))
    # Beside a label, "pending" is a row's missing value, so there it takes a known unit.
    plausible = any(map(is_label, numeric)) and (not others or any(map(_UNIT.search, numeric)))
    return plausible and all(len(cell) < 25 and not is_value(cell) for cell in row.cells)


def _label(row: Row) -> str:
    return next(filter(None, row.cells)).rstrip(":")
