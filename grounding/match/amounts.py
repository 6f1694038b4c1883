"""Whether a figure has the value of a source's number, allowing for scale and rounding."""

from collections.abc import Iterator
from decimal import Decimal
from enum import IntEnum

from ..parse.figures import Figure
from ..parse.filings import company_in
from ..parse.notation import step_of
from .support import IN_PERCENT, Support

SHOWN_DIGITS = 12
"""The significant digits to which a calculation's result is written."""
UNSCALED, PERCENT_RESULT = "Result in whole units", f"Result {IN_PERCENT}"
"""The headings of a result that no unit line governs, such as a ratio, and of a percent. Saved reports hold them."""
_ANY_SCALE = (0, 3, 6, 9, 12)


class Likeness(IntEnum):
    """How near a figure comes to a source's number. The nearest miss is the one to explain."""

    NONE = 0
    SCALE = 1
    RATE = 2
    CURRENCY = 3
    PRECISION = 4
    SIGN = 5
    SAME = 6


def likeness(said: Figure, number: Figure, source: Support) -> Likeness:
    """Return how near the figure that is `said` comes to one `number` of a source."""
    # Most pairs are settled by their digits alone, which saves reading the page around them.
    near = {
        shift
        for claimed in said.values
        for value in number.values
        for shift in _shifts_near(claimed, value)
        if _rounds_to(said, claimed, value.scaleb(shift), is_limit=number.is_bound)
    }
    # 1950 may be an amount written without a comma, but a header's 2022 is not $2.0 billion.
    if not near or (number.role == "year" and (said.values[0] not in number.values or _heads_a_column(number, source))):
        return Likeness.NONE
    if not (allowed := near.intersection(_shifts(said, number, source))):
        same_digits = any(_digits(a) == _digits(b) for a in said.values for b in number.values)
        rescaled = said.scale and any(shift % 3 == 0 for shift in near) and len(said.values[0].as_tuple().digits) > 1
        if not same_digits and not rescaled:
            return Likeness.NONE
        return Likeness.RATE if said.rate or number.rate else Likeness.SCALE
    if said.currency and not said.currency & (number.currency or source.currencies or said.currency):
        return Likeness.CURRENCY
    if not any(_has_claimed_decimals(said, number, shift, source) for shift in allowed):
        return Likeness.PRECISION
    # Filings bracket outflows as well as losses, and prose says "fell 5%": only a written sign can be contradicted.
    sign = number.sign or (1 if source.kind == "calculation" and any(number.values) else 0)
    return Likeness.SIGN if said.sign * sign < 0 else Likeness.SAME


def _heads_a_column(year: Figure, source: Support) -> bool:
    return not source.cell_of(year) and any(cell.period.any_year == year.values[0] for cell in source.cells)


def scales(number: Figure, source: Support, *, money: bool) -> set[int] | None:
    """Return the powers of ten by which `number` may be meant, or None if its source doesn't say."""
    if number.scale is not None:
        return {number.scale}
    if (cell := source.cell_of(number)) and cell.scale is not None and cell.unit != "%":
        return {cell.scale}
    if source.heading == UNSCALED and source.computed:
        return {0}
    if not (units := [unit for unit in source.units if not (unit.of_counts and (money or number.currency))]):
        return {0} if source.kind in ("claim", "user") else None
    unscaled = (not money and not number.currency and any(unit.partial for unit in units)) or (
        source.in_prose(number) and not any(0 <= number.start - unit.at < len(source.line(number)) for unit in units)
    )
    unscaled = unscaled or (cell is not None and (cell.unit in ("%", "shares") or "." in cell.text[-3:]) and not money)
    return {unit.scale for unit in units} | ({0} if unscaled else set[int]())


def _shifts(said: Figure, number: Figure, source: Support) -> Iterator[int]:
    """The powers of ten that may take the source's digits to the claim's."""
    if said.rate:
        yield from (shift + 2 * (said.rate == "basis points") for shift in _shifts_to_percent(said, number, source))
    elif number.rate or source.in_percent:
        if said.bare:
            yield from (0, -2) if said.values[0] % 1 else (0,)
    else:
        stated, own = scales(number, source, money=bool(said.currency)), said.scale or 0
        if stated is None:
            # A sentence gives its own scale: 5 stores aren't 5,000, nor is a fee of $500 one of $500 million.
            # But a filing may have said "dollars in millions" many pages before.
            in_prose = source.in_prose(number) and not (number.currency and company_in(source.heading))
            whole = in_prose or (source.kind in ("query", "python") and said.scale is None)
            stated = {min(own, 0), 0} if whole else {*_ANY_SCALE, own}
        elif number.scale is None and own <= 0:
            stated = stated | {0}  # As printed: a unit line may not govern every row.
        yield from (scale - own for scale in stated)


def _shifts_to_percent(said: Figure, number: Figure, source: Support) -> tuple[int, ...]:
    if number.rate:
        # A table's column of changes often prints % for points.
        confused = {said.rate, number.rate} == {"percent", "points"}
        if confused and (number.rate == "points" or source.kind == "claim" or source.in_prose(number)):
            return ()
        return (-2,) if number.rate == "basis points" else (0,)
    if not number.bare or number.role == "year":
        return ()
    as_printed = (0, -2) if said.rate == "basis points" else (0,)
    if source.computed:
        return (0,) if source.in_percent else (*as_printed, 2)
    if source.in_prose(number) and (source.kind == "claim" or not source.speaks_of_rates) and number.values[0] >= 1:
        return ()
    # A spreadsheet holds 15% as 0.15.
    return (*as_printed, 2) if number.values[0] % 1 and "%" not in source.line(number) else as_printed


def _shifts_near(claimed: Decimal, value: Decimal) -> tuple[int, ...]:
    if not claimed or not value:
        return (0,) if value else (0, 2, *_ANY_SCALE, *(-scale for scale in _ANY_SCALE))
    shift = claimed.adjusted() - value.adjusted()
    return (shift - 1, shift)


def _rounds_to(said: Figure, claimed: Decimal, value: Decimal, *, is_limit: bool) -> bool:
    error = value - claimed
    if not error:
        return True
    if is_limit and said.is_bound and abs(error) > claimed / 100:  # A minimum of $1.2 million is not one of $1 million.
        return False
    if len(value.as_tuple().digits) >= SHOWN_DIGITS and abs(error) <= step_of(value):
        return True
    step, coarse = step_of(claimed), step_of(claimed.normalize())
    # Zeros before the point may be rounding (1,200) or digits (120). After a hedge they are rounding.
    if step == 1 and claimed and abs(error) <= claimed / (3 if said.hedge == "over" else 5 if said.hedge else 10):
        plainly_round = len(_digits(claimed)) > 1 and (coarse > 10 or (said.scale and step_of(value) < 1))
        step = coarse if said.hedge or (plainly_round and not said.rate) else step
    bounded = {"over": 0 < error < step, "under": 0 < -error < step}
    return bounded.get(said.hedge or "", abs(error) <= step / 2)


def _has_claimed_decimals(said: Figure, number: Figure, shift: int, source: Support) -> bool:
    """A source's 9% doesn't support a claim of 9.0%."""
    if source.computed:
        return True
    finest = min(step_of(value.scaleb(shift)) for value in number.values)
    cents = said.currency and said.scale is None and step_of(said.values[0]) == Decimal("0.01")
    return bool(cents) or any(step_of(claimed) >= min(finest, Decimal(1)) for claimed in said.values)


def _digits(value: Decimal) -> tuple[int, ...]:
    return value.normalize().as_tuple().digits
