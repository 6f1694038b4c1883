"""The verdict on a date or period that a text names."""

import re
from collections.abc import Sequence

from ...schema.cells import FigureCheck, FigureStatus, Period
from ..parse.periods import Mention
from ..parse.sentences import Description
from ..parse.timing import RELATIVE
from .support import Support


def check_date(
    mention: Mention,
    text: str,
    dated: Sequence[Mention],
    figures: Sequence[tuple[Description, FigureCheck]],
    cited: Sequence[Support],
    context: Support,
) -> FigureCheck:
    """Return the verdict on `mention`, one of the periods `dated` in `text`, given the verdicts on its `figures`."""
    period, written = mention.period, text[mention.start : mention.end]

    def verdict(status: FigureStatus, reason: str = "", expected: Period | None = None) -> FigureCheck:
        source = next((s for s in cited if _is_among(period, s.periods)), None) if not reason else None
        place = {"cites": source.id, "page": source.page_number} if source else {}
        check = FigureCheck(text=written, status=status, start=mention.start, is_date=True, reason=reason)
        return check.but(expected=expected and str(expected), **place)

    its_figures = [check for said, check in figures if any(_is_among(period, [p]) for p in said.periods)]
    if its_figures and all(check.status == "confirmed" for check in its_figures):
        return verdict("confirmed")
    if any(_is_among(period, (*source.quoted_periods, *source.own_periods)) for source in cited):
        return verdict("found")
    # What the quotes give, and the text doesn't use, may be what this has taken the place of.
    unused = [
        given
        for source in cited
        if not source.computed
        for given in source.quoted_periods
        if _is_same_kind(period, given) and not any(_is_among(other.period, [given]) for other in dated)
    ]
    if any(_is_among(period, source.periods) for source in cited) and (figures or not unused):
        return verdict("found")
    if not period.any_year and not period.end:
        return verdict("unchecked")
    if any(_is_implied(period, source) for source in cited):
        return verdict("unchecked")
    known_year = not period.any_year or any(period.any_year in source.years for source in cited)
    if unused and not (known_year and any(check.row for check in its_figures)):
        gives = " and ".join(dict.fromkeys(map(str, unused[:6])))
        reason = f"{written} is nowhere in what is quoted, which speaks of {gives}. Give the date as the source does."
        return verdict("differs", reason, unused[0])
    # A source may leave a figure undated, and a query may say which period is meant.
    undated = not any(source.years for source in cited)
    if (figures and (undated or known_year)) or _is_among(period, context.periods):
        return verdict("unchecked")
    return verdict("absent", f"{written} is nowhere in what is cited. Cite the words that give it, or leave it out.")


def _is_among(period: Period, given: Sequence[Period]) -> bool:
    """Whether one of `given` has its date, or its year if it names no date."""
    if period.end:
        return any(
            len(o.end) >= len(period.end)
            and all(a == b or "?" in (a, b) for a, b in zip(period.end, o.end, strict=False))
            for o in given
        )
    if period.year:
        return any(period.year in (other.year, other.end_year) for other in given)
    return any(period.months == other.months and period.quarter in (None, other.quarter) for other in given)


def _is_same_kind(period: Period, given: Period) -> bool:
    """Whether both are days, or both have years."""
    return len(given.end) == 10 if len(period.end) == 10 else bool(period.any_year and given.any_year)


def _is_implied(period: Period, source: Support) -> bool:
    """Whether the source points to the year without naming it, by "the prior year" or by ending one in January."""
    if period.end or not period.year:
        return False
    early = any(other.end[5:7] in ("01", "02") for other in source.periods)
    beside = {period.year - 1, period.year + 1} & source.years
    spanned = re.findall(r"\b(20\d\d) ?(?:[-–]|to|through|bis) ?(20\d\d)\b", source.page)
    return bool(beside and (early or RELATIVE.search(source.page))) or any(a < str(period.year) < b for a, b in spanned)
