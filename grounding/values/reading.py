"""A grid cell's value once it has been read, and how a number is written for the reader."""

from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from ...schema.grid import ColumnType, Value
from ..parse.vocabulary import scale_word


class Reading(NamedTuple):
    value: Value
    text: str
    """The value for the reader."""
    currency: str = ""
    period: str = ""
    flags: tuple[str, ...] = ()


def plain_number(exact: Decimal | Fraction) -> int | float:
    """Return an exact number as an int if it is whole, and otherwise as a float."""
    return int(exact) if exact == int(exact) else float(exact)


def number_text(value: float, type_: ColumnType, currency: str = "") -> str:
    """Return a computed number as the reader sees it, such as `$23,601 million` or `43.6%`."""
    if type_ == "percent":
        return f"{value:,.1%}"
    size = abs(value)
    scale = 9 if size >= 10**12 else 6 if size >= 10**7 else 0
    places = 0 if size >= 10 ** (scale + 3) or (not scale and size == int(size)) else 1 if scale else 2 + 2 * (size < 1)
    return "-" * (value < 0) + with_units(f"{size / 10**scale:,.{places}f}", currency, scale)


def with_units(digits: str, currency: str, scale: int) -> str:
    return f"{currency}{' ' * currency.isalpha()}{digits}{scale_word(scale)}"
