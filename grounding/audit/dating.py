"""Which period a document's figure is for, when its sentence says "last year" or nothing at all."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...schema.cells import Period
from ..parse.figures import Figure
from ..parse.periods import mentions, merge_periods
from ..parse.sentences import Description
from ..parse.terms import CHANGE
from ..parse.timing import YEAR_BEFORE, whole_periods, year_before
from ..parse.vocabulary import NUMBER_WORDS
from .memo_figure import MemoFigure, MemoScope
from .phrases import ROUGHLY

_COMPARED = re.compile(
    rf"(?i)(?:\b(?:from|versus|vs\.?|against|compar(?:e[sd]?|ing) (?:with|to)|(?:up|down) on)"
    rf"|\((?:prior year|PY|LY):?)\s{ROUGHLY}"
    r"(?:(?:last|prior|previous) year's\s|(?:net |operating )?(?:loss|profit|outflow|inflow|deficit|gain) of\s)?\(?\Z"
)
_LAST_YEAR = re.compile(r"(?i)\blast (?:fiscal )?year\b")
_AS_OF = re.compile(r"(?i)\b(?:as (?:of|at)|at|ended|ending|to)\s\Z")
_OF_ANOTHER_TIME = re.compile(
    r"(?i)\b(?:since|by|until|before|after|from|than|versus|vs\.?|against|compared to|over|due|into|with|founded in)"
    r"\s(?:\w+\s)?\Z"
)
_WHOLE_YEAR = re.compile(r"(?i)\b(?:during|for|in|over) the (?:whole |fiscal )?year\b(?! (?:before|earlier|ago|end))")
_YEAR_SO_FAR = re.compile(
    r"(?i)\b(?:(?:six|nine) months|(?:for|in|over) the half\b|year[ -]to[ -]date|YTD|so far this year)"
)
_OPENS_WITH = re.compile(r"(?:\A|\. )\s*(?:For|In|Over|During) the ([^,.]{3,30}),")
_THEN_TO = re.compile(rf"[^,;$€£%]{{0,50}}\sto\s{ROUGHLY}[$€£]?\d")
_AGO = re.compile(r"(?i)\b(two|three|four|five|\d) years (?:earlier|ago|before)")


def reporting_periods(text: str, above: Sequence[Period] = ()) -> tuple[Period, ...]:
    """Return the periods that a heading or caption gives its figures, latest first. A memo's own date is not one.

    A quarter or "the full year" that it names alone is in the year of the periods `above` it.
    """
    own = [
        mention
        for mention in mentions(text)
        if (not mention.period.end or mention.period.months or _AS_OF.search(text, 0, mention.start))
        and not _OF_ANOTHER_TIME.search(text, max(0, mention.start - 30), mention.start)
    ]
    named = {_with_year(period, above) for period in whole_periods(own, own, text) if period.any_year or period.months}
    periods = (period for period in named if period.any_year)
    return tuple(sorted(periods, key=lambda p: (p.any_year, p.quarter or 4, -(p.months or 12), p.end), reverse=True))


def opening_periods(sentence: str) -> tuple[Period, ...]:
    """Return the period that a sentence opens with, as "In 2021, sales were $5" does. Its paragraph may keep to it."""
    figure = re.search(r"[$€£]|\d[\d.,]*\s?(?:%|[mb]illion)", sentence)
    return reporting_periods(sentence[: min(figure.start(), 60)]) if figure else ()


def is_base(
    text: str, figure: Figure, words: str, said: Description, scope: MemoScope, earlier: Sequence[MemoFigure]
) -> bool:
    """Return whether the figure is for an earlier period: one that another is compared with, or "the year before's"."""
    if CHANGE not in said.own.needed and _looks_back(words, text):
        return True
    if not _COMPARED.search(text, max(0, figure.start - 60), figure.start):
        return False
    if not earlier or _THEN_TO.match(text, figure.end):
        return bool(re.search(r"\bto\s", text[figure.end :])) and not re.search(r"(?i)\brang", text)
    last = earlier[-1]
    before = last.said.own.terms | last.said.background | {CHANGE}
    return scope.companies[:1] == last.scope.companies[:1] and said.own.needed <= before


def date_figure(written: MemoFigure, earlier: Sequence[MemoFigure] = ()) -> MemoFigure:
    """Return the figure with the periods that it may be for, likeliest first. `earlier` precede it in its sentence."""
    periods = tuple(dict.fromkeys(_periods(written, earlier)))
    said = written.said._replace(periods=periods[:1], is_implied=False)
    return replace(written, said=said, scope=replace(written.scope, periods=periods))


def _periods(written: MemoFigure, earlier: Sequence[MemoFigure]) -> Sequence[Period]:
    said, text, usual = written.said, written.sentence, written.scope.periods
    is_open = said.is_implied or said.periods[1:]
    if CHANGE in said.own.needed and not written.is_base and is_open and (later := _later_of_two(text)):
        return later
    named = [_with_year(period, usual) for period in said.periods]
    is_named = named and not said.is_implied and not YEAR_BEFORE.search(written.words)
    if is_named and all(period.any_year for period in said.periods):
        # In a note on a quarter, "2022" may be that year's same quarter.
        years = (period.year for period in named if not period.end and not period.quarter)
        return [*named, *(own.but(year=year, end="") for year in years for own in usual[:1] if own.quarter)]
    current = next((w.scope.periods for w in reversed(earlier) if not w.is_base and w.scope.periods), usual)
    if is_named and current and (own := named[0]).quarter and own.quarter != current[0].quarter and own.year:
        # What the first quarter is compared with, "the fourth quarter", is the last year's.
        return [own.but(year=own.year - (written.is_base and own.quarter > (current[0].quarter or 4)))]
    if written.is_base:
        return _base_periods(written.words, current if earlier or is_named else (*usual[:1], *named))
    if is_named:  # "In December" is the end of the year that is being discussed.
        return [*usual[:1], *named] if all(period.end and not period.months for period in said.periods) else named
    if leading := _period_named_before(text, written.figure.start):
        return [_with_year(period, usual) for period in leading]
    own = [w.scope.periods for w in earlier if not w.is_base and w.scope.companies == written.scope.companies]
    return [*_longer_period(written), *(own[0] if own else ()), *usual] or _period_after_base(text, named)


def _looks_back(words: str, sentence: str) -> bool:
    """In a review of a year, "last year" is that year, unless the sentence sets it against this one."""
    is_contrast = _LAST_YEAR.search(words) and re.search(r"(?i)\bthis year", sentence)
    is_headed_so = re.search(r", (?:Last year|PY|LY)\b", words)
    return bool(YEAR_BEFORE.search(words) or _AGO.search(words) or is_contrast or is_headed_so)


def _base_periods(words: str, current: Sequence[Period]) -> Sequence[Period]:
    ago = _AGO.search(words)
    earlier = current
    for _ in range((NUMBER_WORDS.get(ago[1].lower()) or int(ago[1])) if ago else 1):
        earlier = year_before(earlier)
    # A quarter's balance is compared with the last year's end, as often as with the year before.
    year_end = [Period(year=p.year - 1, quarter=4) for p in current[:1] if p.year and p.quarter not in (None, 4)]
    is_year_end = re.search(r"(?i)year[ -]end|(?:start|beginning|end) of", words)
    return [*year_end, *earlier] if is_year_end else [*earlier, *year_end]


def _longer_period(written: MemoFigure) -> Sequence[Period]:
    """In a note on a quarter, the year or year to date that "for the full year" or the like switches to."""
    now = next(iter(written.scope.periods), Period())
    if now.quarter in (2, 3) and _YEAR_SO_FAR.search(" , ".join((written.words, *written.scope.headings[:1]))):
        return [now.but(months=3 * now.quarter)]
    opening = [mention.period for words in _OPENS_WITH.findall(written.scope.before) for mention in mentions(words)]
    own = [Period(months=12)] if _WHOLE_YEAR.search(written.words) else opening[-1:]
    return [_with_year(period, written.scope.periods) for period in own if written.scope.periods and period.months]


def _later_of_two(text: str) -> tuple[Period, ...]:
    """A change "from 2021 to 2022" is 2022's."""
    dated = mentions(text)
    periods = {period for period in whole_periods(dated, dated, text) if period.any_year}
    return (sorted(periods, key=lambda p: (p.any_year, p.quarter or 4))[1],) if len(periods) == 2 else ()


def _period_named_before(text: str, start: int) -> tuple[Period, ...]:
    """The period that the sentence names last before `start`, unless that is what it compares with."""
    dated = [m for m in mentions(text) if m.end <= start and not _OF_ANOTHER_TIME.search(text, 0, m.start)]
    return whole_periods([m for m in dated if m.period.any_year or m.period.months][-1:], dated, text)


def _period_after_base(text: str, named: Sequence[Period]) -> tuple[Period, ...]:
    """With nothing else to go by, "up from 5 in 2021" is said of 2022."""
    later = [period.but(year=period.year + 1) for period in named if period.year]
    return (*later,) if re.search(r"(?i)\b(?:from|versus|compared)\b", text) else (*named,)


def _with_year(period: Period, usual: Sequence[Period]) -> Period:
    """In a section on 2022, "the fourth quarter" is that of 2022."""
    if period.any_year or not usual:
        return period
    if period.months in (usual[0].months or 12, None) and period.quarter in (None, usual[0].quarter or 4):
        return usual[0] if not period.end else merge_periods([period, Period(year=usual[0].any_year)])
    return period.but(year=usual[0].any_year)
