"""A table's columns, and the part of its header that stands over each."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from ..parse.periods import mentions, period_in
from ..parse.units import unit_lines
from .lines import PageLine, Piece
from .tables import PageTable, is_period

COMPARISON = re.compile(r"(?i)change|\bchg|\bvs\b|versus|increase|decrease|growth|variance|veränderung|増減")
_NOISE = re.compile(r"(?i)\(?(?:un)?audited\)?|\(\w\)|[-=_]+|(?:exhibit|schedule|table|page) \d+|table of contents")
_MOST_COLUMNS = 60
_UNHEADED = 0.3
"""What it costs to leave a column under no spanning head, against that head being a column off centre."""


class PageColumn(NamedTuple):
    left: float
    right: float
    heads: tuple[str, ...] = ()
    """From the top down."""


def placed_columns(table: PageTable) -> list[PageColumn] | None:
    """Return a table's columns with their heads. None if its values don't line up, or its lines don't show them."""
    rows = table.rows
    if any(row.kind == "spaced" for row in rows):
        return None
    columns: list[PageColumn] = []
    for value in sorted((value for row in rows for value in row.values), key=lambda value: value.word.left):
        if columns and value.word.left < columns[-1].right:
            columns[-1] = PageColumn(columns[-1].left, max(columns[-1].right, value.word.right))
        else:
            columns.append(PageColumn(value.word.left, value.word.right))
    crowded = any(len({column_of(value, columns) for value in row.values}) < len(row.values) for row in rows)
    ragged = len(columns) > len(rows[0].values) and len({len(row.values) for row in rows}) == 1 and not _has_gaps(table)
    if crowded or ragged or _has_lost_spans(table, columns) or len(columns) > _MOST_COLUMNS:
        return None
    if rows[0].kind == "ruled":
        levels = [_ruled_heads(line, table, last=line is table.header[-1]) for line in reversed(table.header)]
    else:
        columns, levels = _without_dash_columns(columns, rows), _levels(table)
    for level in filter(None, levels):
        owners = _owners(level, columns, rows)
        columns = [
            column if owner is None else column._replace(heads=(level[owner].text, *column.heads))
            for column, owner in zip(columns, owners, strict=True)
        ]
    return columns


def _has_lost_spans(table: PageTable, columns: Sequence[PageColumn]) -> bool:
    """Whether a ruled table's values are out of line, as when cells that spanned two were written as one."""
    most = max(len(row.values) for row in table.rows)
    heads = max((len(table.heads(line)) for line in table.header), default=0)
    return table.rows[0].kind == "ruled" and 1 < heads == most < len(columns)


def _has_gaps(table: PageTable) -> bool:
    """Whether its header has more heads than its rows have values, so that each row leaves some cell empty."""
    return table.rows[0].kind == "ruled" or any(
        len(table.heads(line)) > len(table.rows[0].values) for line in table.header
    )


def column_of(value: Piece, columns: Sequence[PageColumn]) -> int:
    """Return the number of the column in which a value stands."""
    return next(n for n, column in enumerate(columns) if value.word.left < column.right or n == len(columns) - 1)


def _without_dash_columns(columns: list[PageColumn], rows: Sequence[PageLine]) -> list[PageColumn]:
    """A dash may be centred beside its column's numbers, and so seem to be a column of its own."""
    held = [
        [(n, v) for n, row in enumerate(rows) for v in row.values if column_of(v, columns) == c]
        for c in range(len(columns))
    ]
    kept: list[PageColumn] = []
    for n, column in enumerate(columns):
        stray = n and all(value.is_blank for _, value in held[n - 1])
        if stray and not {row for row, _ in held[n - 1]} & {row for row, _ in held[n]}:
            kept[-1] = PageColumn(kept[-1].left, column.right)
        else:
            kept.append(column)
    return kept


def _ruled_heads(line: PageLine, table: PageTable, *, last: bool) -> list[Piece]:
    """A cell that spans others is followed by empty ones."""
    heads = [piece for piece in table.heads(line) if not _NOISE.fullmatch(piece.text)]
    shift = int(bool(heads) and heads[0].word.left == 0)
    if last and line.width not in (width := max(row.width for row in table.rows), width - shift):
        # With cells missing, only their number can show which head is whose.
        values = max((row.values for row in table.rows), key=len)
        if len(heads) == len(values):
            return [head._replace(word=value.word) for head, value in zip(heads, values, strict=True)]
        if len(heads) == line.width - 1 + shift and line.width < width and len(values) % len(heads or [0]):
            return []
    limits = [*(piece.word.left for piece in heads[1:]), max(line.width, *(row.width for row in table.rows))]
    return [
        piece._replace(word=piece.word._replace(left=piece.word.left + shift, right=limit + shift))
        for piece, limit in zip(heads, limits, strict=False)
    ]


def _levels(table: PageTable) -> list[list[Piece]]:
    """The header's pieces by height, lowest first, with the lines of a wrapped head joined."""
    stacks: list[Piece] = []
    for line in table.header:
        for piece in table.heads(line):
            if _NOISE.fullmatch(piece.text) or _is_of_whole_table(piece, line):
                continue
            if (n := next((n for n, above in enumerate(stacks) if _continues(above, piece)), None)) is None:
                stacks.append(piece)
                continue
            above, old, new = stacks[n], stacks[n].word, piece.word
            left, right = min(old.left, new.left), max(old.right, new.right)
            extent = old._replace(end=new.end, left=left, right=right, bottom=new.bottom)
            stacks[n] = Piece(f"{above.text}{'' if above.text[-1] == '-' else ' '}{piece.text}", extent, left)
    levels: list[list[Piece]] = []
    for piece in sorted(stacks, key=lambda piece: -piece.word.bottom):
        top = max(other.word.top for other in levels[-1]) if levels else 0
        beside = levels and not any(_overlap(piece.word.left, piece.word.right, other) > 0 for other in levels[-1])
        if beside and piece.word.bottom > top + 2:
            levels[-1].append(piece)
        else:
            levels.append([piece])
    return [sorted(level, key=lambda piece: piece.word.left) for level in levels]


def _is_of_whole_table(piece: Piece, line: PageLine) -> bool:
    """Whether it is a unit line, or a list of the table's years."""
    return len(line.pieces) == 1 and (bool(unit_lines(piece.text)) or len(mentions(piece.text)) > 1)


def _continues(above: Piece, piece: Piece) -> bool:
    """The lines of one cell follow each other in the text, and share an edge or a middle."""
    a, b = above.word, piece.word
    slack = (b.bottom - b.top) / 2
    aligned = min(abs(a.left - b.left), abs(a.right - b.right), abs(above.middle - piece.middle)) < slack
    dates_all = is_period(above.text) and period_in(above.text).any_year and not is_period(piece.text)
    return aligned and not dates_all and 0 <= b.start - a.end <= 3 and -slack < b.top - a.bottom < slack


def _owners(level: Sequence[Piece], columns: Sequence[PageColumn], rows: Sequence[PageLine]) -> list[int | None]:
    """For each column, which piece of one level of the header stands over it."""
    count, beneath = len(columns), [column.heads for column in columns]
    dated = [is_period(piece.text) for piece in level]
    if len(level) == 1 and dated[0] and not (period_in(level[0].text).any_year and _any_year(beneath)):
        return [0] * count
    if len(level) == count and all(dated) and rows[0].kind != "ruled":
        return [*range(count)]
    repeats = [n for n, heads in enumerate(beneath) if heads and heads == beneath[0]]
    if 1 < len(level) == len(repeats) and len({b - a for a, b in pairwise([*repeats, count])}) == 1:
        return [n * len(level) // count for n in range(count)]
    if (
        len(level) == count
        and rows[0].kind != "ruled"
        and all(p.word.left < c.right < q.middle for p, q, c in zip(level, level[1:], columns, strict=False))
    ):
        return [*range(count)]
    if rows[0].kind == "ruled":
        return [_most_over(column, level) for column in columns]
    leads = [min(v.lead for row in rows for v in row.values if column_of(v, columns) == n) for n in range(count)]
    extents = [(lead, column.right) for lead, column in zip(leads, columns, strict=True)]
    only_years = all(all(map(is_period, heads)) for heads in beneath)
    is_spanning = any(dated) or only_years or len(level) == 1 or len(set(beneath)) < count
    owners = _centre(level, extents, _UNHEADED if is_spanning else -0.1)
    for n in range(1, count):  # A year that stands over its amounts is their percentages' too.
        if owners[n] is None and (left := owners[n - 1]) is not None and dated[left]:
            owners[n] = None if COMPARISON.search(" ".join(beneath[n])) else left
    return owners


def _any_year(beneath: Sequence[tuple[str, ...]]) -> bool:
    return any(period_in(head).any_year for heads in beneath for head in heads)


def _most_over(column: PageColumn, level: Sequence[Piece]) -> int | None:
    """A column takes in the cell of its currency's sign, so of two heads that cover as much, the later is its own."""
    most, owner = max((_overlap(column.left, column.right, piece), n) for n, piece in enumerate(level))
    return owner if most > 0 else None


def _overlap(left: float, right: float, piece: Piece) -> float:
    return min(right, piece.word.right) - max(left, piece.word.left)


def _centre(level: Sequence[Piece], extents: Sequence[tuple[float, float]], unheaded: float) -> list[int | None]:
    """Give each piece the run of columns that it is most nearly centred on. It may stand over text, and get none."""
    pitch = (extents[-1][1] - extents[0][0]) / len(extents) or 1

    @cache
    def best(piece: int, column: int) -> tuple[float, tuple[int | None, ...]]:
        if piece == len(level) or column == len(extents):
            return unheaded * (len(extents) - column) + len(level) - piece, (None,) * (len(extents) - column)
        word = level[piece].word
        inside = _overlap(*extents[column], level[piece]) > (extents[column][1] - extents[column][0]) / 2
        skipping, dropping = best(piece, column + 1), best(piece + 1, column)
        options = [(skipping[0] + unheaded + inside, (None, *skipping[1])), (dropping[0] + 1, dropping[1])]
        for end in range(column + 1, len(extents) + 1):
            left, right = extents[column][0], extents[end - 1][1]
            # Narrow values stand at the right of their columns, so the column before may show the edge better.
            wall = extents[column - 1][1] if column else right - pitch * (end - column)
            offset = min(abs(level[piece].middle - (edge + right) / 2) for edge in (left, min(wall, left)))
            if end == column + 1:
                offset = min(offset, abs(word.right - right))
            cost, rest = best(piece + 1, end)
            options.append((cost + offset / pitch, (piece,) * (end - column) + rest))
        return min(options, key=lambda option: option[0])

    return list(best(0, 0)[1])


def counted_heads(header: Sequence[PageLine], row: PageLine) -> list[str | None]:
    """Return the head of each value of a row, judged by counting alone. A head is None where that can't tell."""
    values, text = row.values, " ".join(line.text for line in header)
    unknown: list[str | None] = [None] * len(values)
    years = [*re.finditer(r"(?<![\d,.])(?:F?Y? ?(?:19|20)\d\d|FY ?\d\d)(?!\d)|(?<=,)(?:19|20)\d\d", text)]
    if not years:
        return [""] if len(values) == 1 else unknown
    between = (text[a.end() : b.start()] for a, b in pairwise(years))
    if any(
        re.search(r"(?i)\b(?:and|or|to|with|through|from|in|und|bis)\b|[%·;]|\A,|\A\s?[-–/]\s?\Z", gap)
        for gap in between
    ):
        return unknown
    if any(COMPARISON.search(text, a.end(), b.start()) for a, b in pairwise(years)):
        return unknown
    heads: list[str | None] = [*_spread(text, [year[0].strip() for year in years])]
    extra, trailing = len(values) - len(heads), text[years[-1].end() :].strip()
    if extra == 1 and re.search(r"(?i)\b(?:notes?|anhang)\b", text[: years[0].start()]):
        return ["Note", *heads]
    if 0 < extra <= 2 and re.search(rf"{COMPARISON.pattern}|total|thereafter|^%$", trailing):
        return [*heads, *[trailing] * extra]
    shares = all("%" in value.text for value in values[1::2]) or re.search(r"(?i)(?:%|percent) (?:of|to)\b", text)
    if extra == len(heads) > 1 and shares:
        return [f"{head} %" if n else head for head in heads for n in range(2)]
    return unknown if extra else heads


def _spread(header: str, years: list[str]) -> list[str]:
    """The years of a header, each with its share of the lengths and days that are printed above them."""
    lengths = re.findall(r"(?i)\b(?:(?:[\w-]+ )(?:weeks|months)|years?|quarters?) end(?:ed|ing)\b|\b[QH]\d\b", header)
    lengths += re.findall(r"(?i)\b(?:first|second|third|fourth)[ -](?:quarter|half)\b", header)
    days = [
        day for day in re.findall(r"[A-Za-z]{3,9}\.? \d\d?\b,?|\b\d\d?/\d\d?/", header) if period_in(f"{day}2000").end
    ]
    levels = [parts for parts in (lengths, days) if parts and len(years) % len(parts) == 0]
    unclear = ["year to date"] if lengths and lengths not in levels else []
    return [
        " ".join([*unclear, *(parts[n * len(parts) // len(years)] for parts in levels), year]).replace("/ ", "/")
        for n, year in enumerate(years)
    ]
