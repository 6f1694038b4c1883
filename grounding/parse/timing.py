"""Which period a sentence gives each of its figures."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...schema.cells import Period
from .figures import Figure
from .periods import Mention, merge_periods

BREAK = re.compile(
    r"(?i),|[;、。]|\.\s(?-i:(?=[A-Z][a-z]))|から|に対|と比"
    r"|\b(?:and|or|from|to|versus|vs|against|compared|while|but|than|up|down|und|von|auf|gegenüber|nach)\b"
)
_BASE = r"(?i)\b(?:from|since|than|over|versus|vs\.?|against|compared (?:with|to)|after|before|von|gegenüber|seit|nach)"
_BASE_FIGURE = re.compile(_BASE + r"\s(?:\w+\s)?\Z")
_BOUND = re.compile(r"(?i)\b(?:(?:more|less|fewer|greater) than|over)\s\Z")
_BASE_PERIOD = re.compile(
    r"(?!over the)" + _BASE.removeprefix("(?i)") + r"\s(?:(?:in|at|the|year|end|of|same)\s){0,4}\Z", re.I
)
_LISTED = re.compile(r"(?i),?\s?(?:and|or|to|through|und|bis|[-–,/])\s?(?:the\s)?")
_GOES_ON = re.compile(r"\b(?:(was|were)|to|auf) \(?\Z")
_TO_FROM = re.compile(r"\bto \S+(?: [a-z]+)? from \Z")
IN_ORDER = re.compile(r"respectively|bzw\.|beziehungsweise|それぞれ")
YEAR_BEFORE = re.compile(
    r"(?i)\b(?:prior|previous|preceding)[\s-](?:fiscal\s)?year\b|year[\s-](?:earlier|before|ago)|vorjahr|前年"
)
RELATIVE = re.compile(
    rf"{YEAR_BEFORE.pattern}|years?[\s-](?:earlier|before|ago|later|o\w+[\s-]year)|前期|[昨翌来]年"
    r"|\b(?:prior|previous|preceding|last|next|following|coming)[\s-](?:fiscal\s)?(?:year|period|quarter)\b"
)
_DOCUMENT = re.compile(r"(?i)\s(?:Form\s)?(?:(?:annual|quarterly|interim)\sreport|filing|\d\d?-[KQF])\b")
_FISCAL = re.compile(r"(?i)fiscal|FY|GJ")


class Timing(NamedTuple):
    """The fields of a figure's `Description` that say which period it is for."""

    periods: tuple[Period, ...] = ()
    is_implied: bool = False


def timings(text: str, bare: str, figures: Sequence[Figure], dated: Sequence[Mention]) -> list[Timing]:
    """Return the timing of each figure. `dated` are the periods of `text`, and `bare` has those and figures blanked."""
    years = [mention for mention in dated if mention.period.any_year]
    # "The 2019 annual report" gives other years' figures too.
    of_documents = {mention for mention in dated if _DOCUMENT.match(text, mention.end)}
    if IN_ORDER.search(text) and len(figures) == len(years):
        return [Timing(whole_periods([year], dated, text)) for year in years]
    found: list[Timing] = []
    low = 0
    for figure, limit in zip(figures, [*(later.start for later in figures[1:]), len(text)], strict=False):
        after, high = _after(figure, limit, text, bare, dated)
        before = [mention for mention in dated if low <= mention.start < figure.start]
        lead_in = text[max(0, figure.start - 30) : figure.start]
        compared = _BASE_FIGURE.search(_BOUND.sub("", lead_in) if figure.hedge else lead_in)
        is_base = compared or (text.startswith("から", figure.end) and not lead_in.endswith("の"))
        stated = [period for timing in found if not timing.is_implied for period in timing.periods]
        if is_base:
            # In `rose in 2022 from 5`, 5 isn't 2022's. And in `fell to 4 from 5 in 2022`, either may be.
            before, after = [], [] if len(years) == 1 and _TO_FROM.search(lead_in) else after
        elif len(figures) == 1 and not any(mention in years for mention in before + after):
            after = [*dated]
        elif not before and not after and (link := _GOES_ON.search(lead_in)) and (link[1] or not stated):
            before = [mention for mention in dated if mention.start < figures[0].start and len(years) == 1]
        own = [m for m in dict.fromkeys(before + after) if not _BASE_PERIOD.search(text, max(0, m.start - 50), m.start)]
        plain = [m for m in dated if not _BASE_PERIOD.search(text, max(0, m.start - 50), m.start)]
        only = whole_periods(plain, dated, text) if len(years) == 1 else ()
        if YEAR_BEFORE.search(text, low, high) and (is_base or figure.currency) and not own:
            found.append(Timing(year_before(stated[-1:]), is_implied=not is_base))
        elif RELATIVE.search(text, low, high):
            found.append(Timing(only, is_implied=True))
        elif own:
            named = [mention for mention in own if mention not in of_documents]
            found.append(Timing(whole_periods(named or own, dated, text), is_implied=not named))
        else:
            found.append(Timing(year_before(stated[-1:] or only) if is_base else only, is_implied=True))
        low = high
    return found


def _after(figure: Figure, limit: int, text: str, bare: str, dated: Sequence[Mention]) -> tuple[list[Mention], int]:
    """The periods in the words that follow a figure and belong to it, and where those words end."""
    high = pause.start() if (pause := BREAK.search(bare, figure.end, limit)) else limit
    if bracket := re.search(r"\((?=\D{0,8}\d{4}:)", text[figure.end : high]):  # `5 (2021: 4)`
        high = figure.end + bracket.start()
    after = [mention for mention in dated if figure.end <= mention.start < high]
    for mention in dated:
        if after and high <= mention.start < limit and _LISTED.fullmatch(text, after[-1].end, mention.start):
            after.append(mention)
            high = mention.end
    return after, high


def whole_periods(own: Sequence[Mention], dated: Sequence[Mention], text: str) -> tuple[Period, ...]:
    """Return the periods that `own`, some of those `dated` in `text`, make up. "Q2 sales in 2023" has one."""
    parts = [mention.period for mention in own if not mention.period.any_year]
    # A quarter elsewhere in the sentence leaves a year's length unclear.
    partial = any(m.period.months not in (None, 12) or len(m.period.end) == 7 for m in dated if m not in own)

    def whole(mention: Mention) -> Period:
        period = merge_periods([mention.period, *parts])
        length = 0 if partial else 12 if _FISCAL.search(text, mention.start, mention.end) else None
        return period.but(months=length) if period == Period(year=period.year) else period

    with_years = tuple(whole(mention) for mention in own if mention.period.any_year)
    return with_years or ((merge_periods(parts),) if parts else ())


def year_before(periods: Sequence[Period]) -> tuple[Period, ...]:
    """Return each of the periods that has a year, moved one year back."""

    def earlier(period: Period) -> Period:
        # A year of 52 weeks ends on another day each time.
        end = f"{period.end_year - 1}{period.end[4:7]}" if period.end_year else ""
        return period.but(year=period.year and period.year - 1, end=end)

    return tuple(earlier(period) for period in periods if period.any_year)
