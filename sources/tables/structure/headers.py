"""Finds the rows at the top of a table that name its columns, and the row that gives their units."""

import re
from itertools import pairwise
from typing import NamedTuple

from ..cells import CURRENCY, MISSING, YEAR, is_label, is_number, is_period, is_value, shown, stated_scale
from ..rows import MergedBlank, SheetRow

SAMPLE = 40
"""How many rows are enough to show a table's shape."""
MEASURE = re.compile(
    r"(?i)price|cost|amount|rate|value|revenue|sales|total|balance|score|weight|hours|margin|pct|qty|quantity|fee|preis"
    r"|units|people|staff|headcount|budget|spend|profit|expense|salary|volume"
)
"""Words in the names of columns that hold amounts."""

_UNIT_WORD = (
    rf"{CURRENCY}|%|#|k|mm?|[mb]n|mio|'?000s?|thousands?|[mb]illions?|in|of|per|units?|count|number|no|pcs|pieces|each"
    r"|kg|g|t|tonnes|km|l|[kmg]wh|h|hrs|hours|days|months?|years?|fte|percent|pct|dollars|euros?"
)
_UNIT = re.compile(rf"(?:(?:{_UNIT_WORD})(?![a-z])|(?:{CURRENCY})(?=[kmb])|[ ()\[\]/.,])+", re.I)
_STATUS = re.compile(
    r"\(?(?:pending|unknown|closed|missing|withheld|awaited|awaiting|no|not|see|to be|under|on hold)\b(?![. ]+of\b).*",
    re.I,
)
_NAMED_PERIOD = re.compile(r"(?i)\b(?:fy|cy|[qh][1-4]\b)|(?<!\d)(?:19|20)\d\d(?!\d)")


class Header(NamedTuple):
    top: int
    """The index of its first row. Those before it are titles."""
    end: int
    """The index of the first row under it."""
    names: list[str]
    units: list[str]


def header_of(rows: list[SheetRow]) -> Header:
    """Return the header of the table that `rows` start with. It has no names if they start with data."""
    top = _first_wide_row(rows)
    end = top
    while (
        end + 2 < len(rows) and end < top + 3 and _continues_header(rows[end], rows[end + 1], rows[end + 2 : end + 9])
    ):
        end += 1
    if end == top and not is_header(rows[top], rows[top + 1 : top + 8]):
        return Header(top, top, [], [])
    while top and not rows[top].gap and _names_groups(rows[top - 1], rows[top], rows[end]):
        top -= 1
    while top < end and _is_banner(rows[top], rows[end]):
        top += 1
    names = _column_names(rows[top : end + 1])
    if end + 2 < len(rows) and _is_row_of_units(rows[end + 1], rows[end + 2 : end + 9]):
        return Header(top, end + 2, names, ["" if MISSING.fullmatch(c) else c for c in rows[end + 1].cells])
    return Header(top, end + 1, names, [])


def is_header(row: SheetRow, under: list[SheetRow]) -> bool:
    """Whether `row`, if it is a table's first, names its columns."""
    values = [cell for cell in row.cells if is_value(cell)]
    counting = len(values) > 2 and values == [str(n + (values[0] != "0")) for n in range(len(values))]
    periods = all(map(is_period, values)) and not is_value(row.cells[0])
    years = all(map(is_period, values)) and are_successive(values)
    years = years and not (under and are_successive(under[0].cells) and is_value(row.cells[0]))
    timeline = years or (periods and (not row.cells[0] or is_unit(row.cells[0])))
    return not values or counting or timeline or bool(labelled_columns(row, under, periods))


def holds_only_names(row: SheetRow) -> bool:
    """Whether `row` has no value but periods, and doesn't merely say that its values are missing."""
    cells = [cell for cell in row.cells if cell]
    absent = [cell for cell in cells[bool(row.cells[0]) :] if _STATUS.fullmatch(cell) or MISSING.fullmatch(cell)]
    return all(is_period(cell) or not is_value(cell) for cell in cells) and 2 * len(absent) < max(len(cells) - 1, 1)


def labelled_columns(row: SheetRow, under: list[SheetRow], periods: bool = False) -> list[int]:
    """Return the columns in which `row` has a label (or with `periods`, a period) above values."""
    found: list[int] = []
    for column, cell in enumerate(row.cells):
        if is_label(cell) or (periods and is_period(cell)):
            cells = [text for r in under if not MISSING.fullmatch(text := r.cell(column))]
            values = [c for c in cells if is_value(c) and not (is_value(cell) and is_period(c))]
            found += [column] * (len(values) > len(cells) / 2)
    return found


def is_unit(cell: str) -> bool:
    """Whether `cell` gives a unit and nothing else, as "$m" and "(in thousands)" do."""
    return bool(_UNIT.fullmatch(cell))


def are_successive(cells: list[str]) -> bool:
    """Whether the years among `cells` follow each other evenly, as sums that look like years seldom do."""
    years = sorted({int(cell) for cell in cells if YEAR.fullmatch(cell)})
    steps = {later - earlier for earlier, later in pairwise(years)}
    return steps == {1} or (len(steps) == 1 and len(years) > 2 and years[-1] - years[0] < 60)


def _first_wide_row(rows: list[SheetRow]) -> int:
    width = max(row.filled for row in rows[:SAMPLE])
    # A title, or a key and its value, is narrower.
    top = next(n for n, r in enumerate(rows) if r.filled == width or r.filled > max(width / 2, 2 if r.cells[0] else 1))
    while top + 2 < len(rows) and top < SAMPLE and rows[top].cells[0].endswith(":") and rows[top].filled == 2:
        top += 1
    if is_header(rows[top], rows[top + 1 : top + 8]):
        return top
    # That may be a row with a cell too many, under a narrow header, or under a lone name beside a blank corner.
    narrow = (n for n in range(top) if rows[n].filled > 1 or (width == 2 and not rows[n].cells[0]))
    return next((n for n in narrow if _is_header_of_rest(rows[n : top + 1])), top)


def _is_header_of_rest(rows: list[SheetRow]) -> bool:
    unbroken = not any(row.gap for row in rows[1:])
    return (
        unbroken
        and holds_only_names(rows[0])
        and (rows[0].filled == 1 or bool(labelled_columns(rows[0], rows[1:], True)))
    )


def _continues_header(upper: SheetRow, lower: SheetRow, under: list[SheetRow]) -> bool:
    """Whether `lower` is a further row of the header that `upper` is in."""
    if lower.filled < 2 or not (holds_only_names(upper) and holds_only_names(lower)) or _is_row_of_units(lower, under):
        return False
    if lower.cells == upper.cells or is_value(lower.cells[0]):
        return False
    names = [cell for cell in upper.cells if cell]
    spanning = len(set(names)) < len(names) or any(c and not upper.cell(n) for n, c in enumerate(lower.cells) if n)
    one_corner = not lower.cells[0] or not upper.cells[0] or lower.cells[0] == upper.cells[0]
    if not (periods := [cell for cell in lower.cells if is_value(cell)]):
        return (spanning or one_corner) and bool(labelled_columns(lower, under))
    # A row of data may hold a date, or sums that look like years.
    columns = set(labelled_columns(lower, under, periods=True))
    on_figures = all(n in columns for n, cell in enumerate(lower.cells) if is_value(cell))
    if spanning:
        return on_figures or (are_successive(periods) and (one_corner or len(set(periods)) < len(periods)))
    return on_figures and len(periods) > 1 and one_corner


def _names_groups(row: SheetRow, under: SheetRow, header: SheetRow) -> bool:
    """Whether `row`, above a header, names groups of its columns and isn't a title."""
    if not holds_only_names(row) or len(row.cells) > len(header.cells) or any(cell.endswith(":") for cell in row.cells):
        return False
    names = [cell for cell in header.cells if cell]
    merged, repeats = any(isinstance(cell, MergedBlank) for cell in row.cells), len(set(names)) < len(names)
    if row.filled > 1:
        return row.cells[0] in ("", under.cells[0]) or not under.cells[0] or merged or repeats or row.filled > 2
    name = "".join(row.cells)
    return not row.cells[0] and not stated_scale(name) and (merged or repeats or bool(_NAMED_PERIOD.search(name)))


def _is_banner(row: SheetRow, header: SheetRow) -> bool:
    """Whether `row` only sorts columns that are fully named without it, as "Where" does above "region"."""
    names = [cell for cell in header.cells if cell]
    dated = any(is_period(cell) or _NAMED_PERIOD.search(cell) for cell in (*row.cells[1:], *names))
    own_corner = row.cells[0] not in ("", header.cells[0])
    return own_corner and len(set(names)) == len(header.cells) >= len(row.cells) and not dated


def _column_names(rows: list[SheetRow]) -> list[str]:
    """Each column's names from top to bottom. A group's name reaches over its merged cells, or to the next name."""
    width = max(len(row.cells) for row in rows)
    parts: list[list[str]] = [[] for _ in range(width)]
    starts = {1}
    for depth, row in enumerate(rows):
        merged, group = any(isinstance(cell, MergedBlank) for cell in row.cells), ""
        for column in range(width):
            cell = row.cell(column)
            named_below = any(lower.cell(column) for lower in rows[depth + 1 :])
            reaches = isinstance(cell, MergedBlank) or (not merged and named_below and column not in starts)
            group = shown(cell) or (group if reaches else "")
            parts[column].append(group)
        starts |= {column for column, cell in enumerate(row.cells) if cell}
    return [" ".join(dict.fromkeys(filter(None, names))) for names in parts]


def _is_row_of_units(row: SheetRow, under: list[SheetRow]) -> bool:
    """Whether `row` has short words over numbers, and no value of its own."""
    if not all(len(cell) < 25 and not is_value(cell) for cell in row.cells):
        return False
    numeric = [n for n in range(len(row.cells)) if any(is_number(r.cell(n)) for r in under)]
    words = [row.cells[n] for n in numeric if is_label(row.cells[n])]
    others = [cell for n, cell in enumerate(row.cells) if n not in numeric and is_label(cell)]
    if not words or any(map(_STATUS.fullmatch, words)):
        return all(map(MISSING.fullmatch, row.cells))
    bracketed = all(cell[0] in "([" for cell in (*words, *others))
    return bracketed or 2 * sum(map(is_unit, words)) > len(words) - (not others) or any(map(is_unit, others))
