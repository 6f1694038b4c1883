"""Reading the label that a filing's passages carry: `Acme Inc., 10-K, fiscal 2024; year ended June 30, 2024`."""

import re
from functools import lru_cache

from ...schema.cells import Period
from .periods import mentions

_COMPANY = re.compile(r"([^›]*?), (?:\d+-[A-Z]|results)\b")


def company_in(heading: str) -> str:
    """Return the company that a filing's label names. Empty for any other document."""
    return found[1] if (found := _COMPANY.match(heading)) else ""


@lru_cache(maxsize=4096)
def calendar_in(heading: str) -> Period:
    """Return the period that a filing's label says it reports on. Empty for any other document."""
    stated = [mention.period for mention in mentions(heading.partition(" › ")[0])]
    dated = next((period for period in stated if period.end and period.months), Period())
    named = next((period for period in stated if period.year), Period())
    quarter = dated.quarter or named.quarter or (4 if dated.months == 12 else None)
    return dated.but(year=named.year, quarter=quarter)
