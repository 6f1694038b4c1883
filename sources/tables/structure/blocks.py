"""Finds the tables on a sheet, above and beside each other, each with its title and footnotes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from ..cells import CURRENCY, YEAR, is_label, is_number, is_period, is_value, stated_scale
from ..rows import SheetRow, check_cells
from .headers import MEASURE, SAMPLE, are_successive, header_of, holds_only_names, is_header, labelled_columns

_TOTAL = re.compile(r"(?i)(grand |sub-? ?)?(total|sum|gesamt|totaal|итого|合計|合计|总计)")
_FIGURE = re.compile(r"(?:^|\0)(?!(?:19|20)\d\d\b)[-($€£]*\d[\d.,]*[%)]?(?: [^\0\d]{1,4})?(?:\0|$)")


@dataclass(frozen=True)
class Block:
    """One table, as text. Its header, units and rows are of one width."""

    above: list[SheetRow]
    header: list[str]
    """Blank where the sheet names no column."""
    units: list[str]
    rows: list[SheetRow]
    below: list[SheetRow]
    first_row: int
    columns: list[int]
    """Where each of its columns is on the sheet."""
    guessed_cut: int | None = None
    """The number of a row, at its top or right under it, that is taken for a header though it may be data."""


def blocks(rows: list[SheetRow]) -> list[Block]:
    """Return the tables among a sheet's rows, in reading order. Every cell is in one of them."""
    found = [
        _block(part, left + inner)
        for left, side in _side_by_side(rows)
        for stack in _stacked(side)
        for inner, tier in _side_by_side(stack)
        for part in (_stacked(tier) if tier is not stack else [tier])
    ]
    for n, (upper, lower) in enumerate(pairwise(tuple(found))):
        if _run_together(upper, lower):
            found[n : n + 2] = (replace(block, guessed_cut=lower.first_row) for block in found[n : n + 2])
    return [found[0], *(_with_sheet_units(block, found[0]) for block in found[1:])]


def _side_by_side(rows: list[SheetRow]) -> Iterator[tuple[int, list[SheetRow]]]:
    """The rows cut at each blank column that has another table to its right, and each part's first column."""
    used = sorted({column for row in rows for column, cell in enumerate(row.cells) if cell})
    starts = [column for before, column in pairwise([-2, *used]) if column > before + 1]
    cuts = starts[:1]
    for n, start in enumerate(starts[1:], 1):
        # A table's labels may be parted from its figures by a blank column too.
        ends = [*starts[n + 1 :], used[-1] + 1]
        end = next((end for end in ends if sum(start <= column < end for column in used) > 1), ends[-1])
        if _stands_alone(
            _columns_between(rows[: 25 * SAMPLE], start, end), _columns_between(rows[: 25 * SAMPLE], cuts[-1], start)
        ):
            cuts.append(start)
    if cuts == [0]:
        yield 0, rows
    else:
        yield from ((start, _columns_between(rows, start, end)) for start, end in pairwise([*cuts, used[-1] + 1]))


def _columns_between(rows: list[SheetRow], start: int, end: int) -> list[SheetRow]:
    kept: list[SheetRow] = []
    gap = False
    for row in rows:
        if any(cells := row.cells[start:end]):
            kept.append(row._replace(cells=cells, gap=bool(kept) and (gap or row.gap)))
        gap = not any(cells)
    return kept


def _stands_alone(right: list[SheetRow], left: list[SheetRow]) -> bool:
    """Whether `right` is a stray cell, or a table with row labels of its own. More columns of `left` have none."""
    if not right or not left:
        return bool(left)
    own, other = header_of(right), header_of(left)
    body, beside = right[own.end :][:SAMPLE], left[other.end :][:SAMPLE]
    if sum(row.filled for row in right) == 1:
        return len(left) > 1
    if not (own.names and other.names and body) or min(max(r.filled for r in rows) for rows in (left, right)) < 2:
        return False
    keys = [row.cells[0] for row in body if row.cells[0]]
    keyed = 2 * sum(is_label(key) or is_period(key) for key in keys) > len(body)
    out_of_step = bool({row.number for row in right} - {row.number for row in left})
    shorter = len(keys) == len(body) and not any(row.gap for row in body) and right[-1].number < left[-1].number
    both_have_figures = _has_figures(body) and _has_figures(beside)
    same_start = bool(own.names[0]) and own.names[0] == other.names[0]
    return same_start or (keyed and (both_have_figures or out_of_step or (shorter and len(body) > 1)))


def _has_figures(rows: list[SheetRow]) -> bool:
    return any(is_number(cell) for row in rows for cell in row.cells[1:])


def _stacked(rows: list[SheetRow]) -> list[list[SheetRow]]:
    """The rows cut where another table's title or header starts."""
    parts: list[list[SheetRow]] = []
    start = 0
    while (end := _next_table(rows, start)) is not None:
        parts.append(rows[start:end])
        start = end
    return [*parts, rows[start:]] if parts else [rows]


def _next_table(rows: list[SheetRow], start: int) -> int | None:
    """The index at which the table that begins at `start` gives way to another."""
    for n in range(start + 2, len(rows) - 1):
        row, under = rows[n], rows[n + 1 : n + 6]
        if row.filled < 2 or _FIGURE.search("\0".join(row.cells)) or not _may_be_header(row, under[0]):
            continue
        if not holds_only_names(row) or is_value(row.cells[0]) or not is_header(row, under):
            continue
        top = n
        while top > max(start + 2, n - 4) and _belongs_above(rows[top - 1], rows[top], top == n):
            top -= 1
        if not (heads := _rows_above_data(rows[start : min(top, start + SAMPLE)], row)):
            continue
        new_page = all(r.cells in heads for r in rows[top : n + 1]) and (top < n or not row.gap)
        if not new_page and _opens_table(rows[top - 1], rows[top:n], row, under, heads):
            return top
    return None


def _rows_above_data(rows: list[SheetRow], following: SheetRow) -> list[list[str]]:
    """The title and header rows of `rows`, if those are a table and not details of the one that follows."""
    head = header_of(rows)
    body = rows[head.end :]
    if sum(map(bool, head.names)) < 2 or not any(row.filled > 1 for row in body):
        return []
    if len(head.names) == 2 and following.filled > 2:
        details = [row.cell(1) for row in rows[head.top + 1 :] if row.filled > 1]
        if rows[head.top].cells[0].endswith(":") or 3 * sum(map(is_label, details)) >= len(details):
            return []
    return [row.cells for row in rows[: head.end]]


def _may_be_header(row: SheetRow, following: SheetRow) -> bool:
    """A quick test, so that most rows of a long table needn't take the slow ones."""
    shapes = ((cell[:1].isalpha(), following.cell(n)[:1].isalpha()) for n, cell in enumerate(row.cells) if cell)
    return row.gap or any(own != other for own, other in shapes) or sum(map(is_period, row.cells)) > 1


def _belongs_above(row: SheetRow, lower: SheetRow, lower_is_header: bool) -> bool:
    """Whether `row` is a title, or an upper row of the header, of the table that `lower` is at the top of."""
    if lower.gap:
        return lower_is_header and row.gap and row.filled == 1 and is_label("".join(row.cells))
    return holds_only_names(row) and (row.filled == 1 or not row.cells[0] or (lower.filled > 1 and not lower.cells[0]))


def _opens_table(
    before: SheetRow, titles: list[SheetRow], row: SheetRow, under: list[SheetRow], heads: list[list[str]]
) -> bool:
    """Whether `row`, amid a table's rows, is the header of another. `heads` are the rows above the first one's data."""
    periods = [cell for cell in row.cells if is_value(cell)]
    named = labelled_columns(row, under, periods=True)
    shared = {cell for cells in heads for cell in cells if cell} & set(row.cells)
    years = [cell for cell in periods if YEAR.fullmatch(cell)]
    if len(set(years)) > 1 and not are_successive(years) and not shared >= set(years):
        return False
    if periods and not any(is_value(row.cells[column]) for column in named):
        return len(periods) > 1 and shared >= set(periods) and not any(map(is_label, row.cells[1:]))
    if not named or any(is_label(c) and c == r.cell(n) for r in (before, *under) for n, c in enumerate(row.cells)):
        return False
    if titles or row.gap or shared or _TOTAL.match(before.first_filled):
        return not periods or len(periods) > 1 or row.gap or bool(shared) or not row.cells[0]
    # With nothing to set it apart, it takes several names, a measure's name or another width to tell it from a remark.
    other_width = row.filled != before.filled and all(r.filled == row.filled for r in under[:2])
    names = {row.cells[column] for column in named if not row.cells[column].endswith(("ed", "ing"))}
    return len(names) > 1 or any(map(MEASURE.search, names)) or (other_width and not periods)


def _block(rows: list[SheetRow], left: int) -> Block:
    head = header_of(rows)
    start, end = head.end, len(rows)
    if max(row.filled for row in rows[:SAMPLE]) > 1:
        while end > start + 1 and rows[end - 1].filled == 1:
            end -= 1
    # A lone cell is a footnote only after a blank row or a total. Otherwise it is a row with gaps.
    while end < len(rows) and not rows[end].gap and not _TOTAL.match(rows[end - 1].first_filled):
        end += 1
    repeated = [row.cells for row in rows[:start] if head.names]
    body = [row for row in rows[start:end] if row.cells not in repeated]
    named = {column for cells in (head.names, head.units) for column, cell in enumerate(cells) if cell}
    used = sorted(named | {column for row in body for column, cell in enumerate(row.cells) if cell})
    check_cells(len(body) * len(used))

    def fitted(cells: list[str]) -> list[str]:
        whole = len(cells) == len(used) == used[-1] + 1
        return cells if whole else [cells[n] if n < len(cells) else "" for n in used]

    return Block(
        rows[: head.top],
        fitted(head.names),
        fitted(head.units),
        [row if (cells := fitted(row.cells)) is row.cells else row._replace(cells=cells) for row in body],
        rows[end:],
        rows[0].number,
        [left + column for column in used],
    )


def _run_together(upper: Block, lower: Block) -> bool:
    """Whether nothing but its words sets the lower table's header apart from the rows above it."""
    touching = bool(upper.rows) and upper.rows[-1].number + 1 == lower.first_row and upper.columns == lower.columns
    alike = set(upper.header) & set(lower.header) or any(map(is_period, lower.header))
    return touching and not (lower.above or alike or _TOTAL.match("".join(upper.rows[-1].cells)))


def _with_sheet_units(block: Block, first: Block) -> Block:
    """Add the unit line at the top of the sheet to the table, unless it is plainly the first table's own."""
    own = " ".join([*(cell for row in block.above for cell in row.cells), *block.header, *block.units])
    if not block.rows or stated_scale(own) or re.search(CURRENCY, own):
        return block
    alike = block.header[1:] == first.header[1:] or (block.columns[0] > first.columns[-1] and not block.above)
    lines = first.above if alike else first.above[:-1]
    return replace(block, above=[*(row for row in lines if stated_scale(" ".join(row.cells))), *block.above])
