"""Reduces a company's XBRL facts to one figure for each fiscal period. It does no I/O but to read `metrics.toml`."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel
from rapidfuzz import fuzz, process

from ...schema.errors import ToolError

# Proxy statements and prospectuses repeat a few of the same tags, unaudited and often in the wrong scale.
_REPORTS = re.compile(r"(10-[KQ]T?|[24]0-F|6-K)(/A)?")
_QUARTERS = {"Q1": 1, "Q2": 2, "Q3": 3, "Q4": 4, "FY": 4}
# In days. Wide enough for years of 52 or 53 weeks, and quarters of 12 to 17.
_YEAR, _QUARTER = range(350, 381), range(77, 121)


@dataclass(frozen=True, slots=True)
class Fact:
    """One value in one filing, under the SEC's own field names."""

    end: date
    val: Decimal
    accn: str
    form: str
    filed: date
    start: date | None = None
    fy: int | None = None
    fp: str | None = None
    """With `fy`, the period of the filing, which a comparative figure doesn't share."""


class _Concept(BaseModel):
    units: dict[str, list[Fact]]


class CompanyFacts(BaseModel):
    facts: dict[str, dict[str, _Concept]]


class FiscalQuarter(NamedTuple):
    year: int
    quarter: int


@dataclass(frozen=True)
class FiledFigure:
    """What the company last said of one period."""

    tag: str
    fact: Fact
    original: Fact | None = None
    """What it first said, where that differs by more than rounding."""
    subtracted: Fact | None = None
    """For a quarter that no filing states, the year to date before it."""

    @property
    def value(self) -> Decimal:
        return self.fact.val - (self.subtracted.val if self.subtracted else 0)

    @property
    def days(self) -> int | None:
        """The length of its period, or None for a balance."""
        if self.subtracted:
            return (self.fact.end - self.subtracted.end).days
        return (self.fact.end - self.fact.start).days + 1 if self.fact.start else None


class Series(NamedTuple):
    unit: str
    figures: list[FiledFigure]
    """Oldest first."""


@cache
def metrics() -> dict[str, list[str]]:
    """Return each named metric with its XBRL tags, the best first."""
    return tomllib.loads(Path(__file__).with_name("metrics.toml").read_text(encoding="utf-8"))


class Accounts:
    """The figures that one company has filed in its annual and quarterly reports."""

    def __init__(self, company: str, url: str, reply: CompanyFacts) -> None:
        self.company, self.url = company, url
        self._facts: dict[str, list[tuple[str, Fact]]] = defaultdict(list)
        for concepts in reply.facts.values():
            for tag, concept in concepts.items():
                for unit, facts in concept.units.items():
                    self._facts[tag] += [(unit, fact) for fact in facts if _REPORTS.fullmatch(fact.form)]

    def series(self, metric: str, *, quarterly: bool = False) -> Series:
        """Return a named metric or XBRL tag for each fiscal year or quarter. Raises `ToolError` if none is filed."""
        tags = metrics().get(re.sub(r"[\s-]+", "_", metric.lower())) or [metric.rpartition(":")[2]]
        found = [(tag, unit, fact) for tag in tags for unit, fact in self._facts.get(tag, ())]
        if not found or not self._calendar:
            raise ToolError(f"{self.company} reports no {metric!r}. Its nearest tags: {self._nearest_tags(tags[0])}.")
        # Foreign filers add dollars for the last year alone, and some have changed their currency.
        latest = max(fact.filed for _, _, fact in found)
        unit = Counter(unit for _, unit, fact in found if fact.filed == latest).most_common(1)[0][0]
        stated = list(_last_stated([(tag, fact) for tag, other, fact in found if other == unit], tags))
        if quarterly:
            # Amounts add up over a year. Averages, rates and figures per share don't.
            derived = _derived_quarters(stated) if re.fullmatch("[A-Z]{3}", unit) else ()
            figures = [f for f in (*derived, *stated) if f.days is None or f.days in _QUARTER]
        else:
            figures = [f for f in stated if f.days is None or f.days in _YEAR]
        by_end = {f.fact.end: f for f in figures if self._ends_a_period(f, quarterly)}
        return Series(unit, [by_end[end] for end in sorted(by_end)])

    def period(self, end: date) -> FiscalQuarter:
        """Return the fiscal quarter that ends on `end`, by the company's own numbering."""
        # Three filings vote, since now and then one is tagged with the wrong year.
        nearest = sorted(self._calendar.items(), key=lambda item: abs(item[0] - end))[:3]
        votes = Counter(4 * p.year + p.quarter - 1 + round((end - day).days / 91.31) for day, p in nearest)
        year, quarter = divmod(votes.most_common(1)[0][0], 4)
        return FiscalQuarter(year, quarter + 1)

    def _ends_a_period(self, figure: FiledFigure, quarterly: bool) -> bool:
        """Whether it ends with a fiscal period. A balance on the day of a takeover doesn't, nor a trailing year."""
        end = figure.fact.end
        return end in self._period_ends and (quarterly or self.period(end).quarter == 4)

    @cached_property
    def _ends_by_filing(self) -> dict[tuple[str, FiscalQuarter], list[date]]:
        """The days on which each filing's statements end. A note on a later event has too few facts to count."""
        ends: dict[tuple[str, FiscalQuarter], Counter[date]] = defaultdict(Counter)
        for facts in self._facts.values():
            for _, fact in facts:
                if fact.start and fact.fy and fact.fp in _QUARTERS:
                    ends[fact.accn, FiscalQuarter(fact.fy, _QUARTERS[fact.fp])][fact.end] += 1
        return {filing: [day for day, n in days.items() if 4 * n > max(days.values())] for filing, days in ends.items()}

    @cached_property
    def _calendar(self) -> dict[date, FiscalQuarter]:
        return {max(days): period for (_, period), days in self._ends_by_filing.items()}

    @cached_property
    def _period_ends(self) -> set[date]:
        return {day for days in self._ends_by_filing.values() for day in days}

    def _nearest_tags(self, tag: str) -> str:
        def words(name: str) -> str:
            return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower()

        tags = sorted((name for name, facts in self._facts.items() if facts), key=len)
        near = process.extract(tag, tags, scorer=fuzz.token_set_ratio, processor=words, limit=6)
        return ", ".join(name for name, _, _ in near) or "none"


def _last_stated(found: list[tuple[str, Fact]], tags: list[str]) -> Iterator[FiledFigure]:
    used = {(tag, fact.accn) for tag, fact in found}
    periods: dict[tuple[date | None, date], list[tuple[str, Fact]]] = defaultdict(list)
    for tag, fact in sorted(found, key=lambda pair: (pair[1].filed, pair[1].accn)):
        periods[fact.start, fact.end].append((tag, fact))
    for statements in periods.values():
        # The best tag that the last filing still uses: companies change tags, and restate under the new one.
        tag = min((tag for tag, _ in statements if (tag, statements[-1][1].accn) in used), key=tags.index)
        last = next(fact for other, fact in reversed(statements) if other == tag)
        first = min(statements, key=lambda pair: (pair[1].filed, pair[0] != tag, tags.index(pair[0])))[1]
        yield FiledFigure(tag, last, None if _same_but_for_rounding(first.val, last.val) else first)


def _same_but_for_rounding(first: Decimal, last: Decimal) -> bool:
    """A move from thousands to millions is no restatement."""
    step = max((10**n for n in range(2, 7) if last % 10**n == 0), default=0)
    # Lines are nudged by a step so that the rounded statement still adds up.
    near = 2 * abs(first - last) < 3 * step and 100 * abs(first - last) < abs(last)
    return first == last or (near and first % step != 0)


def _derived_quarters(stated: list[FiledFigure]) -> Iterator[FiledFigure]:
    """Quarters as one year-to-date less the one before: fourth quarters, and most cash flows, are filed only so."""
    by_start: dict[tuple[str, date], list[FiledFigure]] = defaultdict(list)
    for figure in stated:
        if figure.fact.start:
            by_start[figure.tag, figure.fact.start].append(figure)
    for figures in by_start.values():
        for longer in figures:
            for shorter in figures:
                if (longer.fact.end - shorter.fact.end).days in _QUARTER and _on_one_basis(longer, shorter):
                    yield FiledFigure(longer.tag, longer.fact, subtracted=shorter.fact)


def _on_one_basis(*pair: FiledFigure) -> bool:
    """False if one was restated after the other was last filed: their difference would hold the restatement."""
    earlier, later = sorted(pair, key=lambda figure: figure.fact.filed)
    return not later.original or bool(earlier.original) or earlier.fact.filed == later.fact.filed
