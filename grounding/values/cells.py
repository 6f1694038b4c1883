"""A worker's or a person's value for a column of any type. A date comes out in ISO form."""

import re
from collections.abc import Sequence
from datetime import date

from ...schema.cells import Period
from ...schema.errors import InputError
from ...schema.grid import NUMERIC, Column, ColumnType, Value
from ..claims import Ungrounded
from ..match.support import Support
from ..match.verdicts import check_numbers, first_reason
from ..parse.notation import plain
from ..parse.periods import mentions
from .amounts import read_amount, typed_amount
from .reading import Reading

_ANSWERS = {"yes": True, "true": True, "no": False, "false": False}
_IN_DIGITS = re.compile(r"(?<![\d./-])(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)(?!\d)")
_ORDINALS = list[str](
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth".split()
)
_DAY_IN_WORDS = re.compile(rf"(?i)\b(?:(twenty|thirty)[ -])?({'|'.join(_ORDINALS)}|thirtieth)(?= (?:day )?of )")
_AHEAD = 30
"""Years from now, past which a year of two digits is taken for the last century's."""


def yes_or_no(written: str) -> bool | None:
    """Return True for "yes" or "true", False for "no" or "false", and otherwise None."""
    return _ANSWERS.get(written.strip(" .").lower())


def read_value(written: str, column: Column, claim: str, cited: Sequence[Support], period: str = "") -> Reading:
    """Return the value that a worker has `written`, given its `claim` and what that cites. `period` is the row's.

    Raises `Ungrounded`, with what to mend, if it isn't of the column's type or isn't what the citations give.
    """
    written = " ".join(written.split())
    if column.type in NUMERIC:
        return read_amount(written, column, claim, cited, period)
    is_quoted = any(written in " ".join(source.quote.split()) for source in cited)
    if column.type != "yes/no" and not is_quoted:
        checks = check_numbers(written, cited, query=f"{column.name} {column.question}")
        if reason := first_reason(checks):
            raise Ungrounded(reason)
    return _read_words(written, column.type, " ".join(source.text for source in cited))


def typed_value(written: str, type_: ColumnType, currency: str = "") -> tuple[Value, str]:
    """Return the value that a person has typed, and its text. Raises `InputError` if it isn't of this type."""
    written = " ".join(written.split())
    try:
        return (typed_amount(written, type_, currency) if type_ in NUMERIC else _read_words(written, type_))[:2]
    except Ungrounded as error:
        raise InputError(f"{written[:60]!r} is not of the type {type_}. {error}") from None


def _read_words(written: str, type_: ColumnType, page: str = "") -> Reading:
    if not written:
        raise Ungrounded("It is empty.")
    if type_ != "yes/no":
        return _read_date(written, page) if type_ == "date" else Reading(written, written)
    if (answer := yes_or_no(written)) is None:
        raise Ungrounded("Its value must be yes or no, or null if the source doesn't say.")
    return Reading(answer, "Yes" if answer else "No")


def _read_date(written: str, page: str = "") -> Reading:
    """The one date that is `written`. The other dates of its `page` may show whether the day comes first."""
    if digits := _IN_DIGITS.search(written):
        day, flags = _from_digits(digits, page)
    else:
        days = {m.period.end for m in mentions(plain(_DAY_IN_WORDS.sub(_as_digits, written))) if m.period.end_year}
        if len(days) != 1:
            raise Ungrounded("Its value must be one date with its month and year, or null if the source gives none.")
        day, flags = days.pop(), ()
    try:
        date.fromisoformat(f"{day}-01"[:10])
    except ValueError:
        raise Ungrounded(f"{written} is no day of the calendar.") from None
    return Reading(day, str(Period(end=day)), flags=flags)


def _as_digits(words: re.Match[str]) -> str:
    tens, unit = {"twenty": 20, "thirty": 30}.get((words[1] or "").lower(), 0), words[2].lower()
    return str(30 if unit == "thirtieth" else tens + _ORDINALS.index(unit) + 1)


def _from_digits(written: re.Match[str], page: str) -> tuple[str, tuple[str, ...]]:
    first, second, year = int(written[1]), int(written[3]), int(written[4])
    if year < 100:
        year += 2000 if 2000 + year <= date.today().year + _AHEAD else 1900
    telling = [found for found in (written, *_IN_DIGITS.finditer(page)) if max(int(found[1]), int(found[3])) > 12]
    is_day_first = int(telling[0][1]) > 12 if telling else written[2] == "."
    month, day = (second, first) if is_day_first else (first, second)
    doubt = f"The source writes {written[0]}, which was read with the {'day' if is_day_first else 'month'} first."
    return f"{year}-{month:02}-{day:02}", () if telling or first == second else (doubt,)
