"""From a page's tables to their cells: what each value's row, column and title say of its period and unit."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...schema.cells import Box, Cell, Period
from ..parse.calendars import in_calendar
from ..parse.filings import calendar_in, company_in
from ..parse.notation import plain
from ..parse.periods import mentions, merge_periods, period_in, without_periods
from ..parse.units import Scales, scales_in, unit_lines
from ..parse.vocabulary import SCALES
from .columns import COMPARISON, PageColumn, column_of, counted_heads, placed_columns
from .lines import Piece, Word, placed_lines, text_lines
from .tables import BodyRow, PageTable, is_prose, rows_of, tables, title_of

_CURRENCY = re.compile(r"[A-Z]{0,2}\$|[€£¥₹₩]")
_PERCENT = re.compile(r"(?i)(?<![\d.] )(?<![\d.])%|\bpercent(?:age)?\b|\bprozent\b")
_OF_PERCENTS = re.compile(r"(?i)(?:as a )?(?:%|percent(?:age)?) (?:of|change)\b")
_PER_SHARE = re.compile(r"(?i)\bper[ -](?:[\w-]+ ){0,3}share\b|\bEPS\b")
_SHARES = re.compile(r"(?i)\bshares\b|\bshare count\b")
_PAID_FOR = re.compile(r"(?i)cost|value|amount|paid|purchase|proceeds|issu|capital|treasury|\bpar\b|authorized|[$€£]")
_NO_AMOUNT = re.compile(
    r"(?i)\bper\b|\b(?:number of|count|price|rate|ratio|days|years|cents|employees|headcount|square f\w+)\b"
)
_COUNT = re.compile(r"(?i)(?:^|, )(?:total )?(?:number of|employees|headcount|stores)\b|\bstores (?:open|closed|at)")
_ROW_END = re.compile(r"(?m)[A-Za-z:](?: [$€£(][$( ]{0,2}\d[\d,.]*[)%]*| \d[\d,.]*[)%]*){2,20}$(?<!(?:19|20)\d\d)")
_SECTION_IN_DOLLARS = re.compile(r"(?i)dollars\b[\w ]*\bin ")
_NO_DATE = re.compile(r"(?i)\b(?:due|matur\w*|expir\w*|notes?|plan|act|program\w*|series|bonds?)\b")


class _Frame(NamedTuple):
    """What holds for a whole table, and for its continuation."""

    title: str = ""
    scales: Scales = Scales()
    columns: Sequence[PageColumn] | None = None


def cells_in(
    text: str,
    words: Sequence[Word] = (),
    size: tuple[float, float] = (1, 1),
    *,
    heading: str = "",
    before: Sequence[Cell] = (),
) -> list[Cell]:
    """Return the cells of the tables in `text`, in reading order.

    With `words`, the columns are found by where the words stand on a page of `size`, and each cell has a box.
    `heading` may give a unit, and the period that the document reports on. `before` are the cells of the page
    before, whose last table this page may continue.
    """
    text = plain(text)
    found = [table for table in tables(placed_lines(text, words)) if table.header or table.rows[1:]]
    # A page that was printed from plain text has its values no further apart than its words.
    if not words or 2 * sum(len(table.rows) for table in found) < len(_ROW_END.findall(text)):
        found = max(found, tables(text_lines(text)), key=lambda some: sum(len(table.rows) for table in some))
    calendar, page = calendar_in(heading), f"{plain(heading)}\n{text}"
    page_scales = _first_stated([(page, False), (page, True)]) or Scales()
    # An American filing gives each table of money a dollar sign, so one with none counts other things.
    marks_money = bool(company_in(heading) and (_SECTION_IN_DOLLARS.search(heading) or any(map(_has_dollars, found))))
    cells: list[Cell] = []
    last = _frame_of(before)
    for number, table in enumerate(found):
        last = frame = _frame(table, last, Scales() if marks_money and not _has_dollars(table) else page_scales)
        signs: dict[int, str] = {}
        for n, row in enumerate(rows_of(table)):
            for value, column, head in _values_with_heads(row, table, frame):
                unit = _unit(value, row, head or "", table, frame, column)
                scale = _scale(value, row, head or "", unit, frame.scales)
                # A currency's sign stands on the first of a run of amounts.
                if scale and unit not in ("%", "shares"):
                    unit = signs[column] = unit or signs.get(column, "")
                cell = Cell(
                    text=value.text.replace("$ ", "$"),
                    span=(value.word.start, value.word.end),
                    label=row.label,
                    headings=row.headings,
                    column=head,
                    title=frame.title,
                    period=Period() if head is None else in_calendar(_period(row, head, frame, calendar), calendar),
                    unit=unit,
                    scale=scale,
                    box=_box(value.word, words, size),
                    position=(number, n, column),
                )
                cells.append(cell)
    return cells


def _first_stated(texts: Sequence[tuple[str, bool]]) -> Scales | None:
    """The scales of the first text that states any. Each comes with whether its footnotes count."""
    stated = (scales_in(text, footnotes=footnotes) for text, footnotes in texts)
    return next((scales for scales in stated if scales != Scales()), None)


def _has_dollars(table: PageTable) -> bool:
    return any("$" in line.text for line in (*table.header, *table.body))


def _frame_of(before: Sequence[Cell]) -> _Frame:
    last = [cell for cell in before if cell.position[0] == before[-1].position[0]]
    heads = {cell.position[2]: cell.column or "" for cell in last}
    amounts = next((cell.scale for cell in last if cell.scale and cell.unit != "shares"), None)
    columns = [PageColumn(0, 0, (heads[n],)) for n in sorted(heads)]
    return _Frame(last[0].title, Scales(amounts), columns) if last else _Frame()


def _frame(table: PageTable, last: _Frame, page: Scales) -> _Frame:
    """A table that follows another, with no prose between, takes from it what it doesn't state itself."""
    title, columns = title_of(table), placed_columns(table)
    follows = not any(map(is_prose, table.above))
    own = "\n".join(line.text for line in (*table.header, *(line for line in table.body[:2] if not line.values)))
    above = "\n".join(line.text for line in table.above[-6:])
    # A footnote above it belongs to the table before.
    stated = _first_stated([(f"{title}\n{own}", True), (above, False)])
    heads = [[" ".join(column.heads) for column in side or ()] for side in (columns, last.columns)]
    alike = follows and last.scales.amounts and (not table.header or heads[0] == heads[1])
    scales = stated or (last.scales if alike else page)
    if follows and columns and not table.header and len(columns) == len(last.columns or ()) and len(table.above) < 6:
        columns = [mine._replace(heads=theirs.heads) for mine, theirs in zip(columns, last.columns or (), strict=True)]
        title = last.title
    return _Frame(title or (last.title if follows else ""), scales, columns)


def _values_with_heads(row: BodyRow, table: PageTable, frame: _Frame) -> Iterator[tuple[Piece, int, str | None]]:
    """Each value that isn't blank, with its column's number and head."""
    values = row.line.values
    if frame.columns:
        numbers = [column_of(value, frame.columns) for value in values]
        heads = [" ".join(frame.columns[n].heads) for n in numbers]
    else:
        numbers, heads = range(len(values)), counted_heads(table.header, row.line)
    return (entry for entry in zip(values, numbers, heads, strict=True) if not entry[0].is_blank)


def _period(row: BodyRow, head: str, frame: _Frame, calendar: Period) -> Period:
    """From the column, and else from the row, the line above its group, or the title."""
    # "2017 vs. 2016" is 2017's change, and a column of several years is none of them.
    own = mentions(head)
    if len({m.period.any_year for m in own} - {None}) > 1 and not COMPARISON.search(head):
        return Period()
    named = [] if _NO_DATE.search(row.label) else [row.label]
    in_label = [m.period for text in (*named, *row.headings[::-1]) if len(found := mentions(text)) == 1 for m in found]
    band = period_in(row.band)
    parts = [Period(months=band.months), *(m.period for m in own), *in_label, band]
    if COMPARISON.search(head) and not period_in(head).any_year:
        dated = (period_in(" ".join(column.heads)) for column in frame.columns or ())
        parts.append(max(dated, key=lambda period: period.any_year or 0, default=Period()).but(months=None))
    titled = [mention.period for mention in mentions(frame.title)]
    lengths, days = {p.months for p in titled} - {None}, {p.end[4:] for p in titled} - {""}
    parts += [Period(months=min(m or 0 for m in lengths) if len(lengths) == 1 else 0)] if lengths else []
    parts += [Period(end=f"????{min(days)}")] if len(days) == 1 and lengths <= {12, *(p.months for p in parts)} else []
    if len({p.any_year for p in titled} - {None}) == 1:
        parts += [Period(year=p.any_year) for p in titled] if len(days) > 1 else titled
    period = merge_periods(parts)
    named = next((part.year for part in parts if part.any_year), None)
    is_fiscal = "fiscal" in f"{head} {row.label} {row.band} {frame.title}".lower()
    if not (named and period.end and is_fiscal) or re.search(
        r"\d\d?, *\Z|[Ee]nded [A-Z]\w+ \d\d?,", frame.title + head
    ):
        return period
    # "December 31" of a fiscal 2016 that ends in June is in 2015.
    if not (calendar.year and calendar.end_year and calendar.quarter == 4):
        return period.but(year=named, end="")
    year = named + calendar.end_year - calendar.year - (period.end[5:7] > calendar.end[5:7])
    return period.but(year=named, end=f"{year}{period.end[4:]}")


def _unit(value: Piece, row: BodyRow, head: str, table: PageTable, frame: _Frame, column: int) -> str:
    if re.search("%|pp|pts|bps", value.text):
        return "%"
    if sign := _CURRENCY.search(value.text):
        return sign[0]
    if _PERCENT.search(head) or _PERCENT.search(row.label) or any(map(_OF_PERCENTS.match, row.headings[-1:])):
        return "%"
    context = " ".join((head, row.label, *row.headings[-1:]))
    if _SHARES.search(head) or (_SHARES.search(context) and not _PAID_FOR.search(context)):
        return "shares"
    # Only the first and last rows of a column may have its sign.
    first = table.rows[0].values
    above = next((v.text for v in first if frame.columns and column_of(v, frame.columns) == column), "")
    return "%" if "%" in above and not re.search(r",\d{3}", value.text) else ""


def _scale(value: Piece, row: BodyRow, head: str, unit: str, table: Scales) -> int | None:
    if unit == "%":
        return 0
    for text in (row.label, head, *row.headings[::-1]):
        if len(stated := {line.scale for line in unit_lines(text)}) == 1 and "except" not in text:
            return min(stated)
    context = " ".join((head, row.label, *row.headings[-1:]))
    if re.search(r"\.\d\d", value.text):  # Amounts in millions seldom have two decimals.
        return 0 if _PER_SHARE.search(context) and "cents" not in context else None
    if unit == "shares":
        return table.shares
    if word := re.search(r"(?i)\((thousand|million|billion)s? ", row.label):
        return SCALES[word[1].lower()]
    if not unit and _COUNT.search(f"{row.label} , {head}"):  # "Dollars in millions" says nothing of them.
        return 0 if table.amounts and table.shares is None else None
    return (
        None if _NO_AMOUNT.search(without_periods(f"{head} , {row.label}")) and "$" not in row.label else table.amounts
    )


def _box(value: Word, words: Sequence[Word], size: tuple[float, float]) -> Box | None:
    at = bisect_right(words, value.start, key=lambda word: word.start) - 1
    if at < 0 or words[at].end <= value.start:
        return None
    (width, height), word = size, words[at]
    left, top, right, bottom = word.left / width, word.top / height, word.right / width, word.bottom / height
    return round(left, 4), round(top, 4), round(right, 4), round(bottom, 4)
