"""Doubts that code can raise about a grid's cell from the rest of its column."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from statistics import median, median_low

from ..schema.grid import GridCell
from .parse.periods import first_period
from .parse.units import currencies

OUT_OF_SCALE = 100
"""Times its column's median, up or down. A value that was read in the wrong unit is out by a thousand."""
SAME_YEAR = 9
"""Months by which the ends of fiscal years may differ."""

Flags = Iterator[tuple[int, str]]


def with_flags(column: Sequence[GridCell], *, dated_rows: bool = False) -> list[GridCell]:
    """Return a column's cells, with flags for an odd size, currency or period. `dated_rows` may differ in year."""
    cells = list(column)
    found = (*_odd_sizes(column), *_mixed_units(column), *(() if dated_rows else _odd_years(column)))
    for place, flag in found:
        cell = cells[place]
        cells[place] = cell.but(flags=(*cell.flags, flag), column_flags=(*cell.column_flags, flag))
    return cells


def _odd_sizes(column: Sequence[GridCell]) -> Flags:
    sizes = {n: abs(c.value) for n, c in enumerate(column) if isinstance(c.value, int | float) and c.value is not True}
    sizes = {place: size for place, size in sizes.items() if size}
    usual = median(sizes.values()) if len(sizes) > 2 else 0
    for place, size in sizes.items():
        if usual and (times := max(size / usual, usual / size)) >= OUT_OF_SCALE:
            way = "larger" if size > usual else "smaller"
            yield place, f"It is out of scale with its column: {times:,.0f} times {way} than the median."


def currency_of(cell: GridCell) -> str | None:
    """Return the code of a cell's currency, if it has one. A bare dollar sign is taken for US dollars."""
    codes = currencies(cell.currency)
    return "USD" if "USD" in codes else min(codes, default=None)


def _mixed_units(column: Sequence[GridCell]) -> Flags:
    for place in _odd_ones(column, currency_of):
        yield place, f"Its column mixes currencies, and this is in {column[place].currency}."
    for place in _odd_ones(column, lambda cell: first_period(cell.period).months):
        yield place, f"Its column mixes periods of different lengths, and this is for {column[place].period}."


def _odd_years(column: Sequence[GridCell]) -> Flags:
    periods = {place: first_period(cell.period) for place, cell in enumerate(column)}
    ends = {n: 12 * (p.end_year or year) + int(p.end[5:7] or 12) for n, p in periods.items() if (year := p.any_year)}
    usual = median_low(ends.values()) if ends else 0
    others = [place for place, end in ends.items() if abs(end - usual) > SAME_YEAR]
    # A column of many years is meant to be one.
    for place in others if 2 * len(others) < len(ends) else ():
        yield place, f"Most of its column is for another period than this, which is for {column[place].period}."


def _odd_ones(column: Sequence[GridCell], trait: Callable[[GridCell], Hashable]) -> list[int]:
    """The cells whose trait differs from the majority's. If there is no majority, all that have the trait."""
    traits = {place: own for place, cell in enumerate(column) if (own := trait(cell))}
    usual = [one for one, count in Counter(traits.values()).items() if 2 * count > len(traits)]
    return [place for place, own in traits.items() if own not in usual]
