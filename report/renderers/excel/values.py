"""Numbers and dates as typed cells. A cell holds whole units, and only its format shortens them to millions."""

import re
from collections.abc import Sequence
from datetime import date
from statistics import median, median_high
from typing import TypeGuard

from ....grounding.parse.figures import numbers
from ....grounding.parse.periods import mentions
from ....grounding.parse.vocabulary import CURRENCIES
from ....schema.grid import Column, GridCell, Value
from ...outline.grid_cells import current_value
from .sheets import SheetCell

_FIRST_DAY = date(1900, 3, 1)
"""Excel has no date before 1900, and takes that year for a leap year."""
_MILLION, _MOST_DECIMALS, _LONGEST_FIGURE = 10**6, 6, 32
_PER_SHARE = re.compile(r"(?i)\b(?:[ed]ps|per[ -](?:\w+ )?share)\b")


def is_number(value: Value) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def date_cell(text: str) -> SheetCell:
    """Return an ISO date as a date. One that lacks its day, or is too early for Excel, stays text."""
    try:
        day = date.fromisoformat(text)
    except ValueError:
        return SheetCell(text, align="right")
    return (
        SheetCell(day, number_format="d mmm yyyy", align="right")
        if day >= _FIRST_DAY
        else SheetCell(text, align="right")
    )


class ColumnFormat:
    """How the numbers of a grid's column are shown, and the unit for its header."""

    def __init__(self, column: Column, cells: Sequence[GridCell]) -> None:
        amounts = [abs(value) for cell in cells if is_number(value := current_value(cell))]
        self._column = column
        self._currencies = list(dict.fromkeys(cell.currency for cell in cells if cell.currency))
        self._in_millions = column.type != "percent" and median(amounts or [0]) >= 100 * _MILLION
        self._years = column.type == "number" and all(str(cell.value) == cell.text for cell in cells if cell.value)
        self._years = self._years and not column.formula and all(1800 <= amount <= 2200 for amount in amounts)
        self.has_numbers = bool(amounts)
        small = [amount for amount in amounts if not self._is_shortened(amount)] or [0]
        if not column.formula:
            self._decimals = median_high(map(_decimals, small))
        elif column.type != "percent":
            self._decimals = min(max(map(_decimals, small)), 4 if 0 < median(small) < 0.1 else 2)
        else:
            self._decimals = 0

    @property
    def unit(self) -> str:
        """What the values are in, or nothing. Each cell also shows its own currency."""
        if self._column.type == "percent":
            return "%"
        if not self._currencies:
            return ""
        meanings = [CURRENCIES.get(sign.lower(), frozenset([sign])) for sign in self._currencies]
        # `$` may be any dollar, so beside `C$` it is not known to be the same one.
        same = len({frozenset(["USD"]) if "USD" in meaning else meaning for meaning in meanings}) == 1
        per_share = " per share" if _PER_SHARE.search(self._column.name) and "share" not in self._column.name else ""
        return f"{self._currencies[0]}{per_share}" if same else "mixed currencies"

    def of(self, value: float | None, currency: str) -> str:
        """Return the number format for one cell."""
        if self._years:
            return "0"
        # A source's value keeps every decimal that it has.
        decimals = max(self._decimals, 0 if self._column.formula else _decimals(value or 0))
        sign = _literal(f"{currency} " if currency[-1:].isalpha() else currency)
        if self._column.type == "percent":
            shown = f"0{_places(max(1, decimals - 2))}%"
        elif self._is_shortened(value):
            shown = f'{sign}#,##0.0,,"m"'
        else:
            shown = f"{sign}#,##0{_places(2 if decimals == 1 and self._column.type == 'money' else decimals)}"
        return f"{shown}_);({shown})"

    def _is_shortened(self, value: float | None) -> bool:
        return self._in_millions and (not value or abs(value) >= _MILLION)


def typed_cell(text: str, decimal_mark: str) -> SheetCell:
    """Return text as a cell. If it is just one date or number, the cell is typed, and looks as it was written."""
    text = text.strip()
    if len(text) > _LONGEST_FIGURE:
        return SheetCell(text)
    match mentions(text):
        # 3/4/2023 may be in March or in April, so only a month's name or the ISO form makes a date.
        case [(0, end, period)] if end == len(text) and not period.months and len(period.end) == 10:
            if (entry := date_cell(period.end)).number_format and (text == period.end or re.search(r"[^\W\d]", text)):
                return entry
        case _:
            pass
    match numbers(text, marks=decimal_mark):
        case [figure] if figure.role == "figure" and len(figure.values) == 1 and figure.scale in (None, 3, 6, 9, 12):
            before, digits, after = text[: figure.digits[0]], text[slice(*figure.digits)], text[figure.digits[1] :]
        case _:
            return SheetCell(text)
    if not re.fullmatch(r"(?!0\d)[\d.,' \xa0]{1,19}", digits) or len(before.split()) > 2 or len(after.split()) > 2:
        return SheetCell(text)
    amount = figure.values[0]
    whole = "#,##0" if amount >= 1000 and not digits.isdecimal() else "0"
    shown = whole + _places(-int(amount.as_tuple().exponent))
    if figure.rate == "percent":
        amount, shown = amount / 100, f"{shown}%"
        after = re.sub(r"[^)]*", "", text[figure.digits[1] : figure.end]) + text[figure.end :]
    elif figure.scale:
        amount, shown = amount.scaleb(figure.scale), shown + "," * (figure.scale // 3)
    written = f"{_literal(before)}{shown}{_literal(after)}"
    if figure.sign < 0 or ("(" in before and ")" in after):
        return SheetCell(-float(amount), number_format=f"{shown};{written}")
    return SheetCell(float(amount), number_format=written)


def _decimals(amount: float) -> int:
    """The decimal places that show `amount` whole, up to a limit."""
    return len(f"{amount:.{_MOST_DECIMALS}f}".rstrip("0").partition(".")[2])


def _places(decimals: int) -> str:
    return f".{'0' * decimals}" if decimals > 0 else ""


def _literal(text: str) -> str:
    """Text that a number format shows as it is."""
    return '"{}"'.format(text.replace('"', "”")) if text else ""
