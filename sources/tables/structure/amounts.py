"""Reads a column of numbers: its decimal mark, unit, scale and signs, and whether its digits are really codes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from ..cells import CURRENCY, FACTOR_NAMES, StoredNumber, as_number, factor_of, serial_date, stated_scale
from .columns import RivalReadings, TypedColumn
from .headers import MEASURE

Number = tuple[float, str]

_DATE_NAME = re.compile(r"(^|_)(date|datum|day|month|period|opened|closed|created)($|_)|_(at|on)$")
_CODE_NAME = re.compile(
    r"(^|_)(version|ver|release|build|firmware|rev|revision|account|acct|konto|gl|code|id|sku|ref|section|clause"
    r"|paragraph|article|chapter|wbs|icd\d*)(_(no|nr|num|number))?$|_(no|nr)$"
)
_ALSO_UNITS = ("m", "mm", "t", "T", "b", "mil", "md")
"""Words for scales that may instead be units, such as metres or tonnes."""
_MONEY = re.compile(r"revenue|sales|turnover|income|profit|ebit|cost|price|budget|spend|cash|debt|umsatz")


@dataclass(frozen=True)
class ColumnContext:
    """What stands around a column, and bears on how it is read."""

    header: str
    title: str
    is_first: bool
    delimiter: str
    mark: str | None
    """The decimal mark that the other columns or the settings give."""


class _Unit(NamedTuple):
    name: str
    scale: str
    side: str
    """CR, DR or blank."""


def number_column(column: TypedColumn, readings: RivalReadings[Number], context: ColumnContext) -> TypedColumn:
    """Return `column`, most of whose cells are numbers, as numbers. It stays text where that would be a guess."""
    if readings.contradictory():
        return column.with_doubt("mixes decimal points and decimal commas, so it is left as text: use one in the file")
    mark = readings.proven() or context.mark
    if mark is None and (disputed := readings.disputed()):
        choice = f"has {disputed}, whose mark may be for decimals or thousands"
        if context.delimiter == ";":
            return column.with_doubt(f'{choice}, so it is left as text: set decimal_mark to "." or ","')
        # Between commas, 1,234 and a column of 1.234s are as English writes them. 1.200 beside 80 may not be.
        if context.delimiter != "," or ("." in disputed and not all("." in cell for cell in readings.by["."])):
            column = column.with_doubt(f'{choice}; the decimal mark is taken to be ".": set decimal_mark to be sure')
    read = readings.by[mark or "."]
    if any(re.fullmatch(r"0\d+|\d{16,}", cell) for cell in set(column.cells) - read.keys()):
        return replace(column, is_code=True)
    if (column := _checked_for_codes(column, read, context.is_first)).is_code:
        return column
    column = _with_values(replace(column, mark=mark or "."), read, context)
    if column.kind == "int" and not column.unit and _DATE_NAME.search(column.name):
        return _as_dates_if_serial(column)
    return column


def _checked_for_codes(column: TypedColumn, read: Mapping[str, Number], first: bool) -> TypedColumn:
    """Keep a column of codes as text: as numbers, versions 1.10 and 1.1 would be equal."""
    dotted = [cell for cell in read if not isinstance(cell, StoredNumber) and re.fullmatch(r"\d+\.\d+", cell)]
    padded = [cell for cell in dotted if re.search(r"\.\d+0$", cell)]
    named = _CODE_NAME.search(column.name)
    if not padded or (MEASURE.search(column.name) and not named) or any(unit for _, unit in read.values()):
        return column
    twin = next((cell for cell in padded if cell.rstrip("0") in read), None)
    ragged = len({len(cell.partition(".")[2]) for cell in dotted}) > 1
    if named or (first and ragged):
        doubt = f"has {twin or padded[0]}, which looks like a code, so it is left as text: cast it if it is a number"
        return column.with_doubt(doubt, is_code=True)
    if twin:
        doubt = f"has both {twin} and {twin.rstrip('0')}, which are equal as numbers: if they are codes, see _text"
        return column.with_doubt(doubt, keeps_text=True)
    return column


@lru_cache(1_000)
def _unit_parts(unit: str, any_scale: bool) -> _Unit:
    """Split a unit such as "$ bn CR". With `any_scale`, "m" is millions even with no currency beside it."""
    words = re.sub(r"^T(?=EUR|USD|CHF|€)|^[kM](?=EUR|USD|CHF|€)", lambda m: m[0].replace("T", "k") + " ", unit).split()
    certain = any_scale or bool(re.search(CURRENCY, unit))
    side = next((word for word in words if word.upper().rstrip(".") in ("CR", "DR")), "")
    scale = next((word for word in words if factor_of(word) and (certain or word not in _ALSO_UNITS)), "")
    name = " ".join(word for word in words if word not in (side, scale))
    return _Unit(name.removesuffix("s") if len(name) > 3 else name, scale, side.upper().rstrip("."))


def _with_values(column: TypedColumn, read: Mapping[str, Number], context: ColumnContext) -> TypedColumn:
    written = {unit for value, unit in read.values() if unit or value}
    money = bool(re.search(CURRENCY, f"{context.header} {' '.join(written)}") or _MONEY.search(column.name))
    any_scale = money or any(_unit_parts(unit, False).scale for unit in written)
    units = {_unit_parts(unit, any_scale) for unit in written}
    names, sides = {unit.name for unit in units}, {unit.side for unit in units}
    bare = [abs(value) for value, unit in read.values() if value and not _unit_parts(unit, any_scale).scale]
    unsure = "" in names and any(map(factor_of, names))
    large = "%" in names and any(abs(value) > 1 for value, unit in read.values() if not unit)
    if mixed := len(names - {""}) > 1 or unsure or large:
        listed = ", ".join(name or "none" for name in sorted(names)[:6])
        # A statement's column has sums, margins and multiples, each on a row of its own.
        if len(names - {"", "%", "x"}) > 1 or unsure or not all(isinstance(cell, StoredNumber) for cell in read):
            return column.with_doubt(f"mixes units ({listed}), so it is left as text")
        column = column.with_doubt(f"mixes units ({listed}), so its rows can't be added: see _text", keeps_text=True)
    if sides == {"CR"} and not any("CR" in unit for unit in written):
        return column.with_doubt("has Cr after every figure, which may be credit or crore, so it is left as text")
    # Where only debits are marked, as on a bank statement, they are the ones against the rest.
    negative = "DR" if sides == {"", "DR"} else "CR"
    if negative in sides:
        column = column.with_doubt(f"has figures marked {negative}, which are taken as negative")
    base = 1.0
    if scales := sorted({unit.scale for unit in units} - {""}):
        base = stated_scale(context.header) or (stated_scale(context.title) if bare else None) or 1.0
        note = f"figures with {', '.join(scales)} are converted to {FACTOR_NAMES.get(base, 'whole units')}"
        column = replace(column, notes=(*column.notes, note))

    def meaning_of(number: Number | None) -> str | None:
        if number is None or (unit := _unit_parts(number[1], any_scale)).name not in (*names, ""):
            return None
        value = number[0] * ((factor_of(unit.scale) or 1) / base if unit.scale else 1)
        return f"{(-abs(value) if unit.side == negative else value) + 0:.15g}"

    def read_another(cell: str) -> str | None:
        return meaning_of(as_number(cell, column.mark))

    meanings = {cell: value for cell, number in read.items() if (value := meaning_of(number))}
    if scales and bare:
        cell = next(cell for cell, (_, unit) in read.items() if _unit_parts(unit, any_scale).scale)
        if abs(float(meanings[cell])) > 1_000 * max(bare):
            column = column.with_doubt(
                f"has {cell} beside far smaller figures with no scale, which are taken as written"
            )
    name = "" if mixed else max((u for u in written if _unit_parts(u, any_scale).name), key=len, default="")
    name = name if name.isalpha() and not scales and sides == {""} else _unit_parts(name, any_scale).name
    column = replace(
        column,
        kind="int" if all(re.fullmatch(r"-?\d+", value) for value in meanings.values()) else "number",
        meanings=meanings,
        read=read_another,
        unit="fraction, 1 is 100%" if name == "%" else _unit_with_scale(name, column.unit),
    )
    return _with_format_scale(column, context)


def _unit_with_scale(own: str, given: str) -> str:
    """The cells' own unit, with the scale that a row of units gives."""
    return given if own in given else f"{own} {given}" if stated_scale(given) else own


def _with_format_scale(column: TypedColumn, context: ColumnContext) -> TypedColumn:
    """Put a format's scale in the unit, unless a title states it: a format may show 1,234,567 as 1,235."""
    divisors = {cell.divisor for cell in column.cells if isinstance(cell, StoredNumber) and cell.number[0]}
    if not (scaled := divisors - {1}):
        return column
    name = FACTOR_NAMES.get(max(scaled), "a larger scale")
    if scaled == {stated_scale(context.header) or stated_scale(context.title)}:
        return replace(column, notes=(*column.notes, f"figures are as their format shows them, in {name}"))
    if len(divisors) > 1:
        return column.with_doubt(
            f"has a format that shows only some of its cells in {name}, and they are read as shown"
        )
    return replace(column, unit=f"{column.unit} {name}".strip(), format_scale=name)


def _as_dates_if_serial(column: TypedColumn) -> TypedColumn:
    def day(value: str | None) -> str | None:
        return serial_date(int(value)) if value and value.isdigit() and 30_000 < int(value) < 60_000 else None

    days = {cell: found for cell, value in (column.meanings or {}).items() if (found := day(value))}
    if len(days) < len(column.meanings or ()):
        return column
    if re.search(r"(^|_)(date|datum|at|on)$|^date", column.name):
        return replace(column, kind="date", meanings=days, read=day)
    return column.with_doubt("may hold dates as spreadsheet serial numbers, and is read as plain numbers")
