"""Reading the dates and periods in any text: a claim, a query, a table's header or a file's name."""

import re
from calendar import monthrange
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from ...schema.cells import Period
from .notation import blank_out
from .vocabulary import NUMBER_WORDS, either

YEAR, _DAY = r"(?:19|20)\d\d", r"(?:3[01]|[12]\d|0?[1-9])"
_MONTHS = {
    name: number
    for number, names in enumerate(
        "January Januar Jan|February Februar Feb|March März Mar|April Apr|May Mai|June Juni Jun|July Juli Jul"
        "|August Aug|September Sept Sep|October Oktober Oct Okt|November Nov|December Dezember Dec Dez".split("|"),
        1,
    )
    for name in names.lower().split()
}
# In lower case, "may" and "march" are months only before a year.
MONTH = (
    rf"(?-i:{either(form for name in _MONTHS for form in (name.title(), name.upper()))}"
    rf"|{either(_MONTHS)}(?=[\s\d,.]{{1,6}}{YEAR}))(?![A-Za-z])"
)
_NTH = r"(?:st|nd|rd|th)"
DATE = (
    rf"{YEAR}[-/.]{_DAY}[-/.]{_DAY}(?!\d)|{_DAY}/{_DAY}/(?:{YEAR}|\d\d)(?!\d)|{_DAY}[-.]{_DAY}[-.]{YEAR}(?!\d)"
    rf"|{YEAR}-(?:0[1-9]|1[0-2])(?![\d%])|(?:{YEAR}年)?\d\d?月(?:{_DAY}日)?"
    rf"|{_DAY}(?:{_NTH}|\.)?[\s-](?:day\s{{1,2}})?(?:of\s{{1,2}})?{MONTH}(?!\.?\s{_DAY}\b)(?:[.,]?[\s-]{{1,2}}{YEAR}(?!\d))?"
    rf"|{MONTH}\.?\s{{1,2}}{_DAY}{_NTH}?(?:(?:\s?,\s{{0,2}}|\s){YEAR}(?!\d)|(?![.,]?\d|\s?%|\s[mb]illion))"
)
"""A day, or a month in digits."""

_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}
_COUNT = rf"(?:\d\d?|{either(NUMBER_WORDS)}(?:[\s-]{either(NUMBER_WORDS)})?)"
_ENDED = r"(?:[\s-]periods?)?\s+(?:ended|ending)"
_PART = re.compile(
    rf"""(?=[\d第acdefghjlmnoqstvyz])(?:(?<![^\W\d_])(?:(?<![\d$€£])(?<!\d[.,])(?:
        (?P<date>{DATE})
        |(?P<compact>{YEAR}(?:0[1-9]|1[0-2])[0-3]\d)(?!\d)
        |(?P<month>{MONTH}(?:\.?,?[\s-]{YEAR}(?!\d)|(?<=(?:in|of|ed)\s[a-z]{{3}})|(?<=[a-z]{{4}})(?=\s*(?:[,.;)]|$))))
        |(?P<unclear>{_COUNT}\sand\s{_COUNT}[\s-](?:months?|weeks?)(?:{_ENDED})?|year[\s-]to[\s-]date|ytd|so\sfar
            |(?:trailing|last)\s(?:twelve|12)\smonths|[lt]tm)\b
        |(?P<counted>first\s{_COUNT}\s(?:months|weeks)|{_COUNT}[\s-](?:(?:months?|weeks?){_ENDED}
            |(?-i:Months|Weeks|MONTHS|WEEKS)|(?:months|weeks)(?=\s(?:to|through|of)\s(?:\d\d?\s)?(?:{MONTH}|{YEAR}))))\b
        |(?P<ordinal>{either(_ORDINALS)}[\s-](?:fiscal\s)?(?:quarter|half)|quarter\s[1-4]{_NTH}|[1-4]\.\s(?:quartal|halbjahr)|第[1-4]四半期)
        |(?P<close>(?:fiscal\s)?year[\s-]end\b|(?:(?:end|close)\sof|ended|finished|closed)(?=\s(?:fiscal\s|FY\s?)?(?:{YEAR}|\d\d\b)(?![-/.]\d)(?!\s{MONTH})))
        |(?P<whole>(?:fiscal\s)?years?{_ENDED}|full[\s-](?:fiscal\s)?year|(?:fiscal\s)?year\sto(?=\s(?:\d\d?\s)?{MONTH}))\b
        |(?P<quarter>(?<!per\s)(?:fiscal\s)?quarter(?:s|ly)?(?:{_ENDED})?)\b
        |(?P<half>half[\s-]years?(?:{_ENDED})?)\b
        |(?P<year>(?:(?:fiscal(?:\syear)?|calendar(?:\syear)?|[FC]Y|GJ|(?-i:F))\s?)?{YEAR}(?:[/–-]\d\d)?(?![\d%]|[.,]\d|s\b)
            |(?:[FC]Y|GJ|(?-i:F|Fiscal))\s?'?\d\d(?![\d%]|[.,]\d)))
    |(?P<code>(?:Q[1-4]|(?<!\d)[1-4]Q|H[12]|(?<!\d)[12]H)(?:\s?'\d\d|(?<=[QH])\d\d)?(?:(?={YEAR}|FY)|(?![^\W_]))))
    |(?<=[^\W\d_])(?P<glued>{YEAR})(?![\d%]|[.,]\d)|(?<=[QH][1-4])(?P<after_code>{YEAR})(?!\d))""",
    re.VERBOSE | re.IGNORECASE,
)
_LINK = re.compile(r"(?i)[\s,]*(?:(?:of|in|for|the|on|to|through|ended|ending)\s+){0,3}(?:年度?)?")
_HINT = re.compile(r"(?i)\d|quarter|half|year|month|week|ytd|[lt]tm|so far|" + MONTH)


class Mention(NamedTuple):
    """A run of words that states one period."""

    start: int
    end: int
    period: Period


@lru_cache(maxsize=1024)
def mentions(text: str) -> Sequence[Mention]:
    """Return each period that `text` states, in order. "The three months ended July 29, 2023" is one."""
    found: list[Mention] = []
    text = text.replace("_", " ")
    for match in _PART.finditer(text) if _HINT.search(text) else ():
        period = _read(match.lastgroup or "", match[0].lower())
        if found and _LINK.fullmatch(text, found[-1].end, match.start()) and _completes(period, found[-1].period):
            found[-1] = Mention(found[-1].start, match.end(), merge_periods([found[-1].period, period]))
        else:
            found.append(Mention(*match.span(), period))
    return found


@lru_cache(maxsize=4096)
def period_in(text: str) -> Period:
    """Return all that `text` says of periods as one period. Where it says two things, the first holds."""
    return merge_periods(mention.period for mention in mentions(text))


def first_period(text: str) -> Period:
    """Return the first period that `text` states, or an empty one."""
    return next((mention.period for mention in mentions(text)), Period())


def years_in(text: str) -> tuple[int, ...]:
    """Return the years of the periods that `text` states, each once."""
    return tuple(dict.fromkeys(year for mention in mentions(text) if (year := mention.period.any_year)))


def without_periods(text: str) -> str:
    """Return `text` with spaces in place of its periods, so that every other character keeps its position."""
    return blank_out(text, ((mention.start, mention.end) for mention in mentions(text)))


def merge_periods(periods: Iterable[Period]) -> Period:
    """Return one period made of these parts, the earlier ones prevailing. "June 30," and "2023" make a date."""
    whole = Period()
    for part in periods:
        whole = _join(whole, part)
    return whole.but(year=None, end=f"{whole.year}{whole.end[4:]}") if whole.year and "?" in whole.end else whole


@lru_cache(maxsize=4096)
def _join(first: Period, second: Period) -> Period:
    quarter = first.quarter or second.quarter
    if first.months == 12 and not first.quarter and second.quarter and second.months:
        # A quarter's column may stand under "Year ended December 31, 2023".
        return second.but(year=first.any_year or second.year)
    # A name and a date of different years are two periods, unless a fiscal quarter joins them.
    year = first.year or (second.year if quarter or not first.end_year else None)
    fits = quarter or not first.any_year or second.end_year in (None, year)
    months = second.months if first.months is None else first.months
    is_open = not first.end or (not year and first.end == f"????{second.end[4:]}")
    return Period(year=year, quarter=quarter, months=months, end=second.end if is_open and fits else first.end)


def _completes(part: Period, period: Period) -> bool:
    same_length = part.months is None or period.months in (None, part.months)
    both_dated = part.any_year and period.any_year and not (period.year and part.end and part.months is None)
    repeats = (part.end and period.end) or (part.quarter and period.quarter) or (both_dated and not period.quarter)
    return same_length and not repeats and not (part.year and period.year)


@lru_cache(maxsize=4096)
def _read(kind: str, words: str) -> Period:
    digits = re.findall(r"\d+", words)
    match kind:
        case "date" | "month":
            return Period(end=_date(words, digits))
        case "compact":
            return Period(end=f"{words[:4]}-{words[4:6]}-{words[6:]}")
        case "counted":
            count = int(digits[0]) if digits else sum(NUMBER_WORDS.get(w, 0) for w in re.findall("[a-z]+", words))
            # A quarter has 12 to 17 weeks, and a year 52 or 53.
            months = 3 * round(count / 13) if "week" in words else count
            return Period(months=months, quarter=months // 3 if "first" in words and months in (3, 6, 9) else None)
        case "ordinal" | "code":
            number = int(digits[0][0]) if digits else _ORDINALS[re.split(r"[\s-]", words)[0]]
            half = re.search(r"hal[fb]|^\d?h", words)
            year = 2000 + int(digits[1]) if digits[1:] else None
            return Period(year=year, quarter=2 * number if half else number, months=6 if half else 3)
        case "close":
            return Period(quarter=4)
        case "unclear" | "quarter" | "half" | "whole":
            return Period(months={"unclear": 0, "quarter": 3, "half": 6, "whole": 12}[kind])
        case _:  # 2021/22 is named after the year in which it ends.
            return Period(year=int((digits[0][:-2] or "20") + digits[-1][-2:]))


def _date(words: str, digits: list[str]) -> str:
    year = next((part for part in digits if len(part) == 4), "????")
    rest = [int(part) for part in digits if len(part) < 4]
    if month := next((_MONTHS[word] for word in re.findall(r"[^\W\d]+", words) if word in _MONTHS), None):
        rest.insert(0, month)
    elif not words.startswith(year) and "月" not in words:
        year = f"20{rest.pop():02}" if rest[2:] else year
        # With slashes the month comes first, as in America, unless it can't.
        rest = rest if "/" in words and rest[0] <= 12 else rest[::-1]
    if rest[0] > 12:
        rest.reverse()
    return "-".join([year, *(f"{part:02}" for part in rest)])


def last_day(period: Period) -> tuple[int, int, int] | None:
    """Return the year, month and day on which `period` ends, or None if it has no real date or month."""
    if not period.end_year:
        return None
    year, month, *day = map(int, period.end.split("-"))
    most = monthrange(year, month)[1] if 1 <= month <= 12 else 0
    return (year, month, min(day[0], most) if day and day[0] else most) if most else None
