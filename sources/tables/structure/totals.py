"""Finds the rows of a table that only add up others, and which a sum would count twice."""

import re
import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..cells import YEAR, as_number
from ..rows import SheetRow
from .columns import TypedColumn

_TOTAL = re.compile(
    r"(?i)\b(?:sub)?tota+l(?:s|e|es)?\b|\bsum(?:s|a|ma)?\b|summe\b|somme\b|gesamt|^ergebnis$|итого|всего|[合小総总][計计]"
)
_WHOLE = re.compile(
    r"(?i)\b(?:all|alle|overall|combined|consolidated|aggregate|entire|whole|together|worldwide|full.year|ytd|konzern)\b"
    r"|^(?:the )?(?:group|company|firm|world|global|national|year|annual|net|ensemble|fy ?\d*)$|wide$"
    r"|^(?:net|gross|operating) |\bprofit\b|^ebit"
)
_STATISTICS: dict[str, Callable[[list[float]], float]] = {
    r"average|avg|mean|durchschnitt|mittelwert|moyenne|promedio|平均|ø": statistics.fmean,
    r"median": statistics.median,
    r"min|minimum|lowest": min,
    r"max|maximum|highest": max,
    r"count": len,
    r"st(?:d|andard)?\.? ?dev(?:iation)?": statistics.stdev,
}
_STATISTIC = re.compile(rf"(?i)\b(?:{'|'.join(_STATISTICS)})\b")
TOTAL_NAMES = f"{_TOTAL.pattern}|{_STATISTIC.pattern}"
"""Matches the labels of totals and statistics, in Python and in DuckDB."""
_MONTH = re.compile(r"(?i)(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)(?:[a-z]*(?:ary|ber)|ch|il|e|y|ust|t)?\b")
_REACH = 60
_LONG = 2_000
_Role = Literal["total", "whole", "statistic", "item", ""]


class SkippedRows(NamedTuple):
    """A run of ordinary rows, known only by their number and their sum in each column."""

    rows: int
    sums: Mapping[int, float]


@dataclass(frozen=True)
class Totals:
    named: Sequence[SheetRow] = ()
    """Rows that add up others, and whose labels say so."""
    unnamed: Sequence[SheetRow] = ()
    """Totals that are known by their figures alone."""
    possible: Sequence[SheetRow] = ()
    """Rows that are kept: they are called totals and don't add up, or may add up by chance."""

    @property
    def left_out(self) -> set[int]:
        return {row.number for row in (*self.named, *self.unnamed)}


@dataclass(eq=False)
class _Candidate:
    """A row that may be a total, or a run of `count` ordinary rows, with its figures by column."""

    row: SheetRow | None
    figures: Mapping[int, float]
    count: int = 1
    role: _Role = ""
    """What its labels call it. A "whole" has a name such as Group or Net, and an "item" one like the other rows'."""
    lacks_label: bool = False
    """Whether it lacks a label that most rows have."""
    spans_tables: bool = False
    """Whether it has labels on both sides of a figure, as where two tables touch."""


class _RunningSum(NamedTuple):
    """The sums, by column, of all the items before some row."""

    rows: int
    all: Mapping[int, float]
    hidden: Mapping[int, float]

    def plus(self, line: _Candidate) -> "_RunningSum":
        def added(sums: Mapping[int, float]) -> dict[int, float]:
            return {**sums, **{n: sums.get(n, 0) + value for n, value in line.figures.items()}}

        hidden = added(self.hidden) if line.row and line.row.hidden else self.hidden
        return _RunningSum(self.rows + line.count, added(self.all), hidden)


def find_totals(rows: Sequence[SheetRow], columns: Sequence[TypedColumn], skipped: Mapping[int, SkippedRows]) -> Totals:
    """Return the totals among `rows`. If those are a sample, `skipped` has what lies before each row number."""
    lines: list[_Candidate] = list(_candidates(rows, columns, skipped))
    found: list[_Candidate] = []
    # Totals may stand under their rows or over them, and one of each kind may enclose the other.
    for order in (1, -1, 1) if any(line.role != "item" for line in lines) else ():
        for tentative in (False, True):
            taken = _running_totals(lines[::order], tentative, from_top=order < 0)
            found += taken
            lines = [line for line in lines if line not in taken]
            # What a total adds up is no total itself, though it may equal the rest by chance.
            for line in (line for parts in taken.values() for line in parts if not line.role):
                line.role = "item"
    items = [line for line in lines if line.role not in ("total", "statistic") and line.figures]
    left = [line for line in lines if line.role in ("total", "statistic")]
    # Alone, Max is a name.
    if not found and len(left) == 1 and left[0].row and "Max" in left[0].row.cells:
        left.clear()
    found += [line for line in left[:_REACH] + left[_REACH:][-_REACH:] if _summarises(line, items)]
    explained = set(found)
    possible = [line for line in left if line not in explained and _looks_like_total(line, lines)]
    if len(items) > 2 and not found:
        possible += [e for e in (items[0], items[-1]) if _is_precise(e.figures.values()) and _is_sum_of_rest(e, items)]

    def listed(lines: list[_Candidate]) -> list[SheetRow]:
        return sorted((line.row for line in lines if line.row), key=lambda row: row.number)

    named = [line for line in found if line.role in ("total", "statistic") or line.lacks_label]
    return Totals(listed(named), listed([*set(found) - set(named)]), listed(possible))


def _candidates(
    rows: Sequence[SheetRow], columns: Sequence[TypedColumn], skipped: Mapping[int, SkippedRows]
) -> Iterator[_Candidate]:
    figures = {n: found for n, column in enumerate(columns) if (found := _amounts_in(column, n))}
    labels = [n for n in range(len(columns)) if n not in figures]
    usual = [n for n in labels if 2 * columns[n].cells.count("") <= len(rows)]
    counts = Counter(columns[labels[0]].cells[:_LONG] if labels else ())
    series = max(Counter(map(_series, counts)).items(), key=lambda pair: pair[1], default=("", 0))[0]
    run: Counter[int] = Counter()
    passed = 0
    for index, row in enumerate(rows):
        if before := skipped.get(row.number):
            run.update({n: total for n, total in before.sums.items() if n in figures})
            passed += before.rows
        own = {n: value for n, values in figures.items() if (value := values.get(row.cells[n]))}
        words = [cell for n, cell in enumerate(row.cells) if cell and cell not in figures.get(n, ())]
        lacks_label = not all(row.cells[n] for n in usual)
        if len(rows) > _LONG and 5 < index < len(rows) - 6 and not (lacks_label or _TOTAL.search(" ".join(words))):
            run.update(own)
            passed += 1
            continue
        if passed:
            yield _Candidate(None, run, passed, "item")
            run, passed = Counter[int](), 0
        like_others = not lacks_label and (len(usual) > 2 or not usual or counts[row.cells[labels[0]]] > 1)
        in_series = bool(series) and _series(row.cells[labels[0]]) == series
        spans_tables = bool(own) and {n < min(own) for n in labels if row.cells[n]} == {True, False}
        yield _Candidate(row, own, 1, _role(words, like_others or in_series), lacks_label, spans_tables)


def _amounts_in(column: TypedColumn, position: int) -> dict[str, float]:
    """The value of each cell, if the column holds amounts rather than labels, years or serial numbers."""
    if column.kind in ("int", "number") and column.meanings is not None:
        found = {cell: float(value) for cell, value in column.meanings.items()}
    elif column.doubts and column.meanings is None and not column.is_code:
        readings = ({c: n[0] for c in set(column.cells) if (n := as_number(c, mark))} for mark in ".,")
        found = max(readings, key=len)
    else:
        return {}
    years = all(map(YEAR.fullmatch, found)) and (not position or re.search("year|jahr|fy", column.name))
    counter = not position and len(found) > 2 and list(found.values()) == list(range(1, len(found) + 1))
    return {} if years or counter or column.is_code else found


def _role(words: list[str], like_others: bool) -> _Role:
    short = [word for word in words if len(word) < 60]
    if any(map(_TOTAL.search, short)):
        return "total"
    if short and _STATISTIC.search(short[0]) and len(words) < 3:
        return "statistic"
    if any(_WHOLE.search(word.rstrip(":")) for word in short):
        return "whole"
    return "item" if like_others else ""


def _series(label: str) -> str:
    """What labels of one series, such as months, quarters or "Shop 7", have in common. Blank for a mere name."""
    return "month" if _MONTH.match(label) else re.sub(r"\d+", "9", label) if re.search(r"\d", label) else ""


def _running_totals(lines: list[_Candidate], tentative: bool, from_top: bool) -> dict[_Candidate, list[_Candidate]]:
    """The lines that add up those before them, each with the lines since the last such.

    A `tentative` pass takes any that does, and stands only if that leaves every item under one of several subtotals.
    """
    found: dict[_Candidate, list[_Candidate]] = {}
    parts: list[_Candidate] = []
    sums = [_RunningSum(0, {}, {})]
    breaks = [sums[0]]
    last = next((line for line in reversed(lines) if line.figures and line.role != "statistic"), None)
    proven = 0
    for line in lines:
        now = sums[-1]
        if line.figures and line.role not in ("item", "statistic"):
            starts = [breaks[0], *breaks[1:][-_REACH:], *(sums[-_REACH:] if line.role == "total" else ())]
            counts = [now.rows - start.rows for start in starts if _adds_up(line, start, now)]
            if counts and _is_beyond_chance(line, max(counts), now.rows, line is last, tentative, bool(proven)):
                found[line], parts = parts[-max(counts) :], []
                breaks.append(now)
                proven += max(counts) > 1
                continue
        if line.figures and line.role != "statistic":
            sums.append(now := now.plus(line))
            parts.append(line)
        if not line.figures or line.role == "total" or (line.row and line.row.gap and from_top):
            breaks.append(now)
        elif line.row and line.row.gap:
            breaks.append(sums[-2] if len(sums) > 1 else now)
    # A heading, a blank row or only other totals follow the last one found.
    closed = bool(found) and (breaks[-1] is breaks[-2] or all(line.role in ("total", "whole") for line in parts))
    if tentative:
        return found if closed and proven > 1 and any(line.role or _is_large(line) for line in found) else {}
    return found if closed or not from_top else {}


def _adds_up(line: _Candidate, start: _RunningSum, end: _RunningSum) -> bool:
    """Whether the line is the sum between two places, with hidden rows or (as Excel's subtotals are) without."""
    if not (count := end.rows - start.rows):
        return False
    sums = {n: end.all.get(n, 0) - start.all.get(n, 0) for n in line.figures}
    visible = {n: sums[n] - end.hidden.get(n, 0) + start.hidden.get(n, 0) for n in end.hidden if n in sums}
    return _agrees(line, sums, count) or (bool(visible) and _agrees(line, sums | visible, count))


def _agrees(line: _Candidate, expected: Mapping[int, float], count: int) -> bool:
    """Whether enough of the line's figures are as expected. Its rates and prices won't be."""

    def close(stated: float, wanted: float) -> bool:
        slack = abs(stated) * 1e-9
        if line.role in ("total", "whole", "statistic"):
            # Each figure may have been rounded.
            step = 10.0 ** -len(f"{stated:.12g}".partition(".")[2])
            slack += min(step * count / 2, abs(stated) / 100)
        return abs(stated - wanted) <= slack

    matches = [value for n, value in line.figures.items() if close(value, expected.get(n, 0))]
    if not matches or count == 1 or line.spans_tables:
        return 0 < len(matches) == len(line.figures)
    if line.role == "total":
        return 3 * len(matches) >= len(line.figures)
    # With no label to go by, a figure that is no sum counts against the row, unless it is a fraction.
    misses = [value for value in line.figures.values() if value not in matches and abs(value) >= 1]
    marked = line.role in ("whole", "statistic") or line.lacks_label or _is_precise(matches)
    return len(misses) <= (len(matches) if marked else len(matches) - 1)


def _is_beyond_chance(
    line: _Candidate, count: int, of_all: int, last: bool, tentative: bool, among_totals: bool
) -> bool:
    """Whether adding up `count` rows is more than chance. 100, 200 and 300 are often just three rows."""
    if count == 1:
        return line.role == "total" and (line.lacks_label or among_totals or (last and of_all == 1) or tentative)
    if line.role in ("total", "whole") or tentative:
        return True
    closes = last and count == of_all
    if line.lacks_label:
        return closes or count > 2 or _is_precise(line.figures.values())
    if among_totals and closes:
        return True
    precise = _is_precise(line.figures.values()) and len(line.figures) > 1
    return closes and (precise or (count > 2 and _is_large(line)))


def _is_large(line: _Candidate) -> bool:
    """Whether its figures are large enough to trust. Small counts add up by chance too often."""
    return max(map(abs, line.figures.values())) >= 20


def _is_precise(figures: Iterable[float]) -> bool:
    """Whether one has three digits or more, zeros aside, which few sums would hit by chance."""
    return any(len(f"{abs(value):.12g}".replace(".", "").strip("0")) > 2 for value in figures)


def _is_sum_of_rest(line: _Candidate, items: list[_Candidate]) -> bool:
    rest = {n: sum(item.figures.get(n, 0) for item in items) - value for n, value in line.figures.items()}
    return _agrees(line, rest, len(items) - 1)


def _summarises(line: _Candidate, items: list[_Candidate]) -> bool:
    """Whether the line is a statistic of the items, or a total of those that share its labels, wherever they stand."""
    if not line.row:
        return False
    labels = [cell for n, cell in enumerate(line.row.cells) if cell and n not in line.figures and cell != "0"]
    if line.role == "statistic":
        function = next(f for words, f in _STATISTICS.items() if re.search(rf"(?i)\b(?:{words})\b", " ".join(labels)))
        count = sum(item.count for item in items)
        series = {n: [item.figures[n] for item in items if n in item.figures] for n in line.figures}
        expected = {n: function(values) for n, values in series.items() if len(values) > 1}
        means = {n: sum(values) / count for n, values in series.items() if count and function is statistics.fmean}
        return count > 1 and (_agrees(line, expected, 2) or _agrees(line, means, 2))
    keys = {key for label in labels if (key := re.sub(r"(?i)\bgrand\b", "", _TOTAL.sub("", label)).strip(" :-"))}
    group = [item for item in items if not keys or (item.row and keys <= set(item.row.cells))]
    count = sum(item.count for item in group)
    return count > 1 and _agrees(line, {n: sum(item.figures.get(n, 0) for item in group) for n in line.figures}, count)


def _looks_like_total(line: _Candidate, lines: list[_Candidate]) -> bool:
    """Whether a row that doesn't add up still looks like a total."""
    words = [cell for cell in line.row.cells if cell] if line.row else [""]
    if line.role == "statistic":
        return len(words[0]) > 4 and line in lines[-3:]
    plain = any(re.fullmatch(r"(?i)(?:grand |sub-?)?totals?:?", word) for word in words)
    return bool(line.figures) and (plain or bool(_TOTAL.search(words[0])))
