"""Turns EDGAR's figures into tables to quote. Each row has its period, end date, filing and any restatement."""

from collections.abc import Iterable
from decimal import Decimal

from ...schema.evidence import Evidence
from .xbrl import Accounts, FiledFigure, metrics

_MILLION = 10**6


def table(title: str, columns: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """Return a ` | ` table under its title, without the columns that are blank throughout."""
    filled = [column for column in zip(columns, *rows, strict=True) if any(cell != "" for cell in column[1:])]
    return "\n".join([title, *(" | ".join(map(str, row)).rstrip() for row in zip(*filled, strict=True))])


def in_units(unit: str, values: Iterable[Decimal]) -> tuple[str, int]:
    """Return the unit line for these values, and what to divide them by."""
    if "/" in unit:
        return f"In {unit.replace('/shares', ' per share')}", 1
    if unit != "pure" and max(map(abs, values), default=0) >= 10 * _MILLION:
        return f"In millions of {unit}", _MILLION
    return "As a ratio" if unit == "pure" else f"In {unit}", 1


def amount(value: Decimal, scale: int) -> str:
    """Return `value` divided by `scale`, with every digit that was filed."""
    if scale == 1 and value % 1 and value == round(value, 2):
        return f"{value:,.2f}"
    return f"{(value / scale).normalize():,f}"


def remarks(figure: FiledFigure, scale: int) -> str:
    """Return what a reader must know before comparing this figure with another."""
    notes: list[str] = []
    if first := figure.original:
        notes.append(f"restated: was {amount(first.val, scale)} in the {first.form} filed {first.filed}")
    if before := figure.subtracted:
        notes.append(f"derived: year to date {amount(figure.fact.val, scale)} less {amount(before.val, scale)}")
    # Months come to 89-92 or 365-366 days, and the usual weeks to 91 or 364.
    if figure.days and figure.days % 7 == 0 and figure.days not in (91, 364):
        notes.append(f"{figure.days // 7} weeks")
    return "; ".join(notes)


def metric_table(accounts: Accounts, unit: str, figures: list[FiledFigure], *, quarterly: bool) -> Evidence:
    """Return one metric over time as evidence. It is named by its tags, so that no word of it is a model's."""
    tags = list(dict.fromkeys(figure.tag for figure in reversed(figures)))
    units, scale = in_units(unit, (figure.value for figure in figures))
    rows: list[list[object]] = []
    for figure in figures:
        fact, (year, quarter) = figure.fact, accounts.period(figure.fact.end)
        notes = (remarks(figure, scale), f"tagged {figure.tag}" if figure.tag != tags[0] else "")
        period = f"Q{quarter} FY{year}" if quarterly else f"FY{year}"
        filing = f"{fact.form} filed {fact.filed}"
        rows.append([period, fact.end, amount(figure.value, scale), filing, "; ".join(filter(None, notes))])
    derived = any(figure.subtracted for figure in figures)
    return Evidence(
        kind="tool" if derived else "passage",
        source=f"SEC EDGAR: {accounts.company}",
        locator=f"XBRL {tags[0]}",
        text=table(units, ("Fiscal period", "Ended", label(tags[0]), "Source", "Note"), rows),
        url=accounts.url,
        date=str(max(figure.fact.filed for figure in figures)),
        expression="A derived quarter is the filed year to date, less that of the quarter before" if derived else None,
    )


def label(tag: str) -> str:
    """Return the name of the metric that an XBRL tag belongs to, or else the tag."""
    named = next((name for name, tags in metrics().items() if tag in tags), None)
    return named.replace("_", " ").capitalize().replace("eps", "EPS") if named else tag
