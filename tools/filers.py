"""Compares SEC filers in tables that each hold one metric, one year and one currency."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from ..schema.errors import ToolError
from ..schema.evidence import Evidence
from ..sources.outside.fundamentals import amount, in_units, label, remarks, table
from ..sources.outside.xbrl import Accounts, FiledFigure, metrics
from .positions import rank

# A fiscal year that ends by May lies mostly in the calendar year before, and is compared with that.
_LAG = timedelta(days=160)
_ALIGNED = 31


@dataclass(frozen=True)
class _FilerYear:
    accounts: Accounts
    figure: FiledFigure
    before: FiledFigure | None


def latest_year(filers: list[Accounts], measures: list[str]) -> int | None:
    """Return whichever of the last two calendar years has more of these figures filed, or None if none are."""
    years = Counter(year for filer in filers for metric in measures for year in _by_year(filer, metric)[1])
    recent = [year for year in years if year >= max(years) - 1]
    return max(recent, key=lambda year: (years[year], year), default=None)


def side_by_side(filers: list[Accounts], metric: str, year: int) -> tuple[list[Evidence], list[Accounts]]:
    """Return a table of the metric for each currency, and the filers that have no figure for the year."""
    by_unit: dict[str, list[_FilerYear]] = defaultdict(list)
    lacking: list[Accounts] = []
    for filer in filers:
        unit, figures = _by_year(filer, metric)
        if year in figures:
            by_unit[unit].append(_FilerYear(filer, figures[year], figures.get(year - 1)))
        else:
            lacking.append(filer)
    return [_table(unit, entries, other_currencies=len(by_unit) > 1) for unit, entries in by_unit.items()], lacking


def _by_year(filer: Accounts, metric: str) -> tuple[str, dict[int, FiledFigure]]:
    with suppress(ToolError):
        unit, figures = filer.series(metric)
        return unit, {_year(figure): figure for figure in figures}
    return "", {}


def _year(figure: FiledFigure) -> int:
    return (figure.fact.end - _LAG).year


def _table(unit: str, entries: list[_FilerYear], *, other_currencies: bool) -> Evidence:
    entries = sorted(entries, key=lambda entry: -entry.figure.value)
    values = [entry.figure.value for entry in entries]
    units, scale = in_units(unit, values)
    name, tags = label(entries[0].figure.tag), list(dict.fromkeys(entry.figure.tag for entry in entries))
    is_revenue = tags[0] in metrics()["revenue"]
    rows: list[dict[str, object]] = []
    for entry in entries:
        figure, before = entry.figure, entry.before
        # A restated year against one that never was is no measure of growth.
        comparable = before and (before.original or not figure.original or before.fact.filed >= figure.fact.filed)
        row: dict[str, object] = {
            "Company": entry.accounts.company,
            "Fiscal period": f"FY{entry.accounts.period(figure.fact.end).year}",
            "Ended": figure.fact.end,
            name: amount(figure.value, scale),
            "Rank": rank(float(figure.value), [*map(float, values)]),
            "Growth on prior year": _percent(figure.value - before.value, before.value)
            if before and comparable
            else "n/a",
        }
        if is_revenue and len(entries) > 1:
            row["Share of these companies' total"] = _percent(figure.value, sum(values, Decimal()))
        elif not is_revenue and figure.days and len(unit) == 3:
            row["As a share of revenue"] = _percent(figure.value, _revenue(entry, unit))
        notes = (remarks(figure, scale), f"tagged {figure.tag}" if tags[1:] else "")
        rows.append(row | {"Note": "; ".join(filter(None, notes))})
    ends = [entry.figure.fact.end for entry in entries]
    cautions = [
        *(["Their fiscal years end in different months"] if (max(ends) - min(ends)).days > _ALIGNED else []),
        *(["Companies that report in another currency are ranked apart"] if other_currencies else []),
    ]
    return Evidence(
        kind="tool",
        source=f"SEC EDGAR: {', '.join(entry.accounts.company for entry in entries)}",
        locator=f"XBRL {', '.join(tags)}",
        text=table(". ".join([units, *cautions]), rows[0], (row.values() for row in rows)),
        url=entries[0].accounts.url,
        date=str(max(entry.figure.fact.filed for entry in entries)),
        expression=f"Computed from the figures last filed, in {' '.join(entry.accounts.url for entry in entries)}",
    )


def _revenue(entry: _FilerYear, unit: str) -> Decimal | None:
    its_unit, figures = _by_year(entry.accounts, "revenue")
    revenue = figures.get(_year(entry.figure))
    return revenue.value if revenue and (its_unit, revenue.fact.end) == (unit, entry.figure.fact.end) else None


def _percent(part: Decimal, whole: Decimal | None) -> str:
    return f"{100 * part / whole:.2f}%" if whole and whole > 0 else "n/a"
