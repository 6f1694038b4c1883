"""Gathers a workbook's sheet cell by cell, so that the blank space between distant cells costs nothing."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from ..cells import YEAR, StoredNumber
from ..rows import MergedBlank, SourceSheet, check_cells, rows_of
from .formats import formatted

_SUPERSCRIPT = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


class TextRun(NamedTuple):
    """A stretch of a cell's text in one font."""

    text: str
    struck: bool = False
    raised: bool = False


@dataclass
class SheetBuilder:
    """A sheet that is being read. Rows count from 1, and columns from 0."""

    name: str
    hidden: bool = False
    unstyled: bool = False
    hidden_rows: set[int] = field(default_factory=set[int])
    hidden_columns: set[int] = field(default_factory=set[int])
    merged: list[tuple[int, int, int, int]] = field(default_factory=list[tuple[int, int, int, int]])
    """The top, left, bottom and right of each merged range."""
    unsaved_formulas: int = 0
    _cells: dict[int, dict[int, str]] = field(default_factory=dict[int, dict[int, str]])
    _struck: list[tuple[int, int]] = field(default_factory=list[tuple[int, int]])
    _count: int = 0

    def put(self, row: int, column: int, value: object, code: str = "", struck: bool = False) -> None:
        """Add a cell with the number format `code`."""
        if value is None or not (text := _text(value, code)).strip():
            return
        self._count += 1
        check_cells(self._count)
        if struck:
            self._struck.append((row, column))
        else:
            self._cells.setdefault(row, {})[column] = text

    def put_runs(self, row: int, column: int, runs: Iterable[TextRun]) -> None:
        """Add a cell of text in several fonts."""
        runs = list(runs)
        self.put(row, column, "".join(run.text for run in runs if run.struck), struck=True)
        self.put(row, column, "".join(_superscript(r.text) if r.raised else r.text for r in runs if not r.struck))

    def build(self) -> SourceSheet:
        """Return the finished sheet, with each run of blank columns narrowed to one."""
        used = sorted({column for cells in self._cells.values() for column in cells} | {c for _, c in self._struck})
        places: dict[int, int] = {}
        width = 0
        for column in used:
            width += bool(places) and column - 1 not in places
            places[column], width = width, width + 1
        numbers = sorted(self._cells)
        check_cells(sum(places[max(cells)] + 1 for cells in self._cells.values()))
        for top, left, bottom, right in self.merged:
            rows = numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]
            self._fill_merged(top, left, rows, used[bisect_right(used, left) : bisect_right(used, right)])

        def record(cells: dict[int, str]) -> list[str]:
            line = [""] * (places[max(cells)] + 1)
            for column, text in cells.items():
                line[places[column]] = text
            return line

        struck = {number for number, _ in self._struck}
        found = rows_of((number, record(self._cells.pop(number))) for number in numbers)
        return SourceSheet(
            self.name,
            [r._replace(hidden=r.number in self.hidden_rows, gap=r.gap and r.number - 1 not in struck) for r in found],
            hidden_columns=frozenset(places[column] for column in self.hidden_columns & places.keys()),
            struck=[(number, places[column]) for number, column in self._struck],
            hidden=self.hidden,
            unstyled=self.unstyled,
            unsaved_formulas=self.unsaved_formulas,
        )

    def _fill_merged(self, top: int, left: int, rows: list[int], columns: list[int]) -> None:
        """Repeat a merged label in each of its rows. A number isn't repeated, since it would be counted twice."""
        if not (text := self._cells.get(top, {}).get(left)):
            return
        for number in rows:
            self._cells[number] |= dict.fromkeys(columns, MergedBlank())
            if not isinstance(text, StoredNumber) or (YEAR.fullmatch(text.shown) and left <= min(self._cells[top])):
                self._cells[number][left] = text


def _text(value: object, code: str) -> str:
    match value:
        case bool():
            return str(value).upper()
        case int() | float():
            return formatted(value, code)
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case datetime():
            return (value + timedelta(seconds=0.5)).isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case _:
            return str(value)


def _superscript(text: str) -> str:
    """Return superscript as plain text that can't be taken for part of the figure before it."""
    if re.fullmatch(r"-?\d+", mark := text.strip()):
        return text.translate(_SUPERSCRIPT)
    return text if re.fullmatch(r"|st|nd|rd|th|er?|[®™*†‡]+", mark) else f" [{mark.strip('()[]')}] "
