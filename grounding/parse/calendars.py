"""Placing periods in a company's fiscal calendar, and telling whether two are the same."""

import math
from datetime import date, timedelta
from typing import Literal

from ...schema.cells import Period
from .periods import last_day

Agreement = Literal["same", "unsure", "other"]
_QUARTER = 365.25 / 4
_DRIFT = timedelta(days=10)
"""A year of 52 or 53 weeks may end a few days into January, and is still the old year."""


def in_calendar(period: Period, calendar: Period) -> Period:
    """Return `period` with its fiscal year and quarter. `calendar` is the period that its document reports on."""
    if not (day := last_day(period)) or not (anchor := last_day(calendar)) or not calendar.quarter:
        return period
    since = (date(*day) - date(*anchor)).days / _QUARTER
    if abs(since - round(since)) > 0.3:
        return period
    quarters = calendar.quarter + round(since)
    year = calendar.year and calendar.year + math.ceil(quarters / 4) - 1
    return period.but(year=period.year or year, quarter=period.quarter or (quarters - 1) % 4 + 1)


def usual_year(year_end: Period) -> int | None:
    """Return the name of the fiscal year with this end. None if it ends in January or February, and so has two."""
    ended = date(*day) - _DRIFT if (day := last_day(year_end)) else None
    return ended.year if ended and ended.month > 2 else None


def agreement(said: Period, given: Period, calendar: Period) -> Agreement:
    """Return whether the period that a text has `said` is the one `given` by a source with this `calendar`."""
    outcomes = {_by_length(said, given), _by_date(said, given, calendar)}
    return next(outcome for outcome in ("other", "unsure", "same") if outcome in outcomes)


def _by_length(said: Period, given: Period) -> Agreement:
    if 0 in (said.months, given.months):
        return "unsure"
    if said.months and given.months:
        return "same" if said.months == given.months else "other"
    if said.months:  # A balance has no length, but a column of bare years holds no quarter.
        return "same" if (given.quarter in (None, 4) if said.months == 12 else given.end) else "unsure"
    if said.end:
        return "unsure" if len(said.end) < 10 and given.months else "same"
    if said.quarter:  # The end of a year is the end of its last quarter too.
        return "same" if given.months in (None, 12) or given.quarter == said.quarter else "unsure"
    if given.months:
        return "same" if given.months == 12 else "unsure"
    return "same" if given.quarter == 4 or (not given.quarter and len(given.end) != 7) else "unsure"


def _by_date(said: Period, given: Period, calendar: Period) -> Agreement:
    if not given.any_year:
        return "other" if said.months and said.quarter and given.quarter not in (None, said.quarter) else "unsure"
    if said.end and given.end:
        return _by_day(said.end, given.end)
    if said.end:
        said = in_calendar(said, calendar)
        outcome = _by_year(given, said)
        # The source prints no day, so only the one on which its own year ends is proved.
        return "unsure" if outcome == "same" and said.end[4:] != calendar.end[4:] else outcome
    return _by_year(said, given)


def _by_day(said: str, given: str) -> Agreement:
    if all(a in (b, "?") for a, b in zip(said, given, strict=False)):
        return "same" if len(said) <= len(given) and "?" not in said else "unsure"
    # 3/4/2023 is in March or in April.
    return "unsure" if (said[:4], said[5:7], said[8:]) == (given[:4], given[8:], given[5:7]) else "other"


def _by_year(named: Period, dated: Period) -> Agreement:
    """`named` has a year, a quarter or both. `dated` may have a date instead."""
    ended = date(*day) - _DRIFT if (day := last_day(dated)) else None
    by_calendar = ended and (ended.month + 2) // 3
    if named.quarter and dated.quarter and named.quarter not in (dated.quarter, by_calendar):
        return "other"
    partial = dated.months not in (None, 12) or named.quarter not in (None, 4)
    if named.year and named.year != (dated.year or (usual_year(dated) if ended else None)):
        possible = (
            {dated.end_year, ended.year - (ended.month <= 3), ended.year + (partial and not dated.year)}
            if ended
            else ()
        )
        return "unsure" if named.year in possible else "other"
    year_end = named.quarter == 4 and not named.months and not dated.quarter
    return "same" if named.year and (year_end or named.quarter in (None, dated.quarter or by_calendar)) else "unsure"
