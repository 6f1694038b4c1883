"""A grid cell's number and its sign. A worker often gives only digits, so the claim and the page supply the rest."""

import re
from collections.abc import Sequence

from ...schema.cells import Cell
from ...schema.grid import Column, ColumnType
from ..claims import Ungrounded
from ..match.amounts import scales
from ..match.cell_choice import has_both_directions, is_below_zero, is_loss, names_outflow
from ..match.support import Support
from ..match.verdicts import check_numbers, first_reason
from ..parse.figures import Figure, numbers
from ..parse.notation import FRACTION, plain, step_of
from ..parse.periods import first_period, mentions
from ..parse.terms import CHANGE, glossary
from ..parse.timing import RELATIVE
from ..parse.vocabulary import SCALE_NAMES, SCALES, either
from .reading import Reading, number_text, plain_number, with_units

_RATES = {"percent": -2, "points": -2, "basis points": -4}
_OTHER_PERIOD = re.compile(r"(?i)\b(?:prior|previous|next|beginning|opening|guidance|forecast|due|matur|average)")
_UNREAD = re.compile(
    rf"(?i)\b(?:{either(SCALES)}|hundred)\b|\band (?:a|one|two|three)[ -](?:half|quarter|third)|{FRACTION}|⁄"
)
"""Beside a figure, these change it in a way that the figure's own reading has missed."""
_SCALED_CURRENCY = re.compile(r"\b([TKkM])(EUR|USD|GBP|CHF|SEK|NOK|DKK)\b")
_PENCE, _IN_CENTS = re.compile(r"p\b"), re.compile(r"(?i)\((?:in )?(?:cents|pence|p)\)")
_RESULT = re.compile(r"(?i)income|earnings|profit|result|\bEPS\b|EBIT|cash|equity|margin")
_BRACKET_IN_PROSE = re.compile(r"%?\)%?(?:[,;]?\s[a-z]|[.;,](?!\d))")
_GAIN = re.compile(r"(?i)(?:net )?gains?\b")
_LOSS_OF = re.compile(r"(?i)\b(?:loss|deficit|used)\b(?:(?!profit|income|earnings|\bto a)[^.;\d]){0,50}\Z")


def names_period(column: Column) -> bool:
    """Return whether a column says which period it wants. If it doesn't, it means its row's own."""
    asked = plain(f"{column.name} ; {column.question}")
    is_dated = any(mention.period.any_year for mention in mentions(asked))
    return is_dated or bool(RELATIVE.search(asked) or _OTHER_PERIOD.search(asked))


def typed_amount(written: str, type_: ColumnType, currency: str) -> Reading:
    """Return the number that a person has typed. Raises `Ungrounded` if it isn't one of this type."""
    figure = _only_number(written := plain(written))
    if figure.rate and type_ == "money":
        raise Ungrounded("An amount of money is no percent.")
    shift = _RATES[figure.rate] if figure.rate else -2 if type_ == "percent" else figure.scale or 0
    is_repeated = any(_is_same_amount(number, figure) for number in numbers(written[: figure.start]))  # "thirty (30)"
    negative = figure.sign < 0 or (_is_written_negative(figure, written) and not is_repeated)
    value = plain_number(figure.values[0].scaleb(shift) * (-1 if negative else 1))
    return Reading(value, number_text(value, type_, _currency(figure) or currency))


def read_amount(written: str, column: Column, claim: str, cited: Sequence[Support], period: str) -> Reading:
    """Return a worker's number in whole units. Raises `Ungrounded` if the citations don't give it for this column."""
    figure = _only_number(written := plain(written))
    said = next((n for n in numbers(plain(claim)) if n.values[:1] == figure.values[:1]), figure)
    number, source = _in_source(figure, claim, cited)
    cell = source.cell_of(number) if source and number else None
    in_percent = (cell and cell.unit == "%") or (source and source.in_percent)
    rate = figure.rate or said.rate or (number and number.rate) or ("percent" if in_percent else None)
    if rate and column.type == "money":
        raise Ungrounded(f"{written} is a percent, and the column wants an amount of money.")
    if column.type == "percent" and not rate and not (source and source.computed):
        raise Ungrounded(f"The column wants a percent, and nothing shows that {written} is one.")

    # The page shows whether 25.000 has a decimal mark.
    readings = [value for value in figure.values if number and value in number.values] or figure.values
    digits = written[slice(*figure.digits)]
    digits = digits if readings[0] == figure.values[0] and not re.search("[a-z]{3}", digits) else f"{readings[0]:,f}"
    if rate:
        scale, currency, text = _RATES[rate], "", f"{digits}{'%' if rate == 'percent' else f' {rate}'}"
    else:
        scale, currency = _units(figure, said, number, source, column)
        digits = digits if scale in (0, *SCALE_NAMES) else f"{readings[0].scaleb(scale):,f}"
        text = with_units(digits, currency, scale)
    _require_cell((text, written), column, cited, period)
    figure = figure._replace(sign=figure.sign or said.sign, rate=rate)
    negative, flags = _is_negative(column, figure, written, number, source)
    value = plain_number(readings[0].scaleb(scale) * (-1 if negative else 1))
    flags += _period_flags(cell, period) if cell and period and not names_period(column) else ()
    cell_period = str(cell.period) if cell and cell.period.any_year else ""
    return Reading(value, "-" * negative + text, currency, cell_period, flags)


def _only_number(written: str) -> Figure:
    """The value's one number. A contract may give it twice, in words and then in digits."""
    found = [number for number in numbers(written) if number.values and number.role != "code"]
    found = [number for number in found if number.role == "figure"] or found
    if len(found) == 2 and re.fullmatch(r"\D+\(\D*\d[^()]*\)\D*", written) and _is_same_amount(*found):
        return found[1]
    if len(found) != 1 or _UNREAD.search(f"{written[: found[0].start]} {written[found[0].end :]}"):
        raise Ungrounded("Its value must be one number in digits, with its currency and scale.")
    if found[0].is_bound and not written.lower().startswith("up to"):
        raise Ungrounded("Its value is a bound and no number. Give the exact figure, or null.")
    return found[0]


def _is_same_amount(one: Figure, other: Figure) -> bool:
    ours, theirs = ({value.scaleb(figure.scale or 0) for value in figure.values} for figure in (one, other))
    return bool(ours & theirs or {*one.values} & {*other.values})


def _in_source(figure: Figure, claim: str, cited: Sequence[Support]) -> tuple[Figure | None, Support | None]:
    """The quoted number with the figure's digits. Where a row has several, the one whose cell the claim names."""
    near = [(number, source) for source in cited for number in source.near(figure.values[0])]
    found = [(n, source) for n, source in near if {*figure.values} & {*n.values}]
    found = found or [(n, source) for n, source in near if source.computed or _may_be_rounding_of(n, figure)]
    named = {(check.row, check.column) for check in check_numbers(claim, cited)} if found[1:] else set[object]()
    found.sort(key=lambda pair: not ((cell := pair[1].cell_of(pair[0])) and (cell.row, cell.column) in named))
    return found[0] if found else (None, None)


def _may_be_rounding_of(number: Figure, figure: Figure) -> bool:
    half = step_of(figure.values[0]) / 2
    return any(abs(number.values[0].scaleb(shift) - figure.values[0]) <= half for shift in (0, -3, -6, -9, 3, 6))


def _units(
    figure: Figure, said: Figure, number: Figure | None, source: Support | None, column: Column
) -> tuple[int, str]:
    """The scale and the currency: as the value gives them, or else its claim, or else the page."""
    scale, currency = figure.scale if figure.scale is not None else said.scale, _currency(figure) or _currency(said)
    if not (number and source):
        return scale or 0, currency
    cell = source.cell_of(number)
    currency = currency or (cell.unit if cell and cell.unit not in ("", "%", "shares") else _currency(number))
    if scale is not None or not ({*figure.values} & {*number.values} or source.computed):
        return scale or 0, currency
    beside = f"{source.page[: number.start][-5:]} {source.page[number.end :][:5]} {cell.column if cell else ''}"
    if unit := _SCALED_CURRENCY.search(beside):
        return 6 if unit[1] == "M" else 3, unit[2]
    if _PENCE.match(source.page, number.digits[1]) or (cell and _IN_CENTS.search(cell.label)):
        return -2, currency or ("" if cell and "cents" in cell.label.lower() else "£")
    if len(stated := scales(number, source, money=column.type == "money") or {0}) > 1 and 0 not in stated:
        raise Ungrounded(f"The page has several units, so give {figure.text} with its scale.")
    return min(stated, key=abs), currency


def _require_cell(forms: Sequence[str], column: Column, cited: Sequence[Support], period: str) -> None:
    """Refuse a value that the citations lack in each of its forms, or that is provably another row's or period's."""
    problems = {form: first_reason(check_numbers(form, cited, label=column.question or column.name)) for form in forms}
    if (amount := next((form for form in forms if not problems[form]), None)) is None:
        raise Ungrounded(problems[forms[0]])
    if period and not names_period(column):
        dated = check_numbers(amount, cited, label=f"{column.name}, {period}")
        if reason := first_reason(check for check in dated if check.expected and check.row):
            raise Ungrounded(f"The column means {period}. {reason}")


def _period_flags(cell: Cell, period: str) -> tuple[str, ...]:
    """Raises `Ungrounded` for a cell of another year or quarter. One that only began earlier is flagged."""
    asked, given = first_period(period), cell.period
    if not (asked.any_year and given.any_year):
        return ()
    is_other_quarter = asked.quarter and given.quarter and asked.quarter != given.quarter and not asked.end
    if not {asked.year, asked.end_year} & {given.year, given.end_year} - {None} or is_other_quarter:
        raise Ungrounded(f"The column means {period}, and {cell.text} is for {given}.")
    lengths = {asked.months or (3 if asked.quarter else 12), given.months} - {None, 0}
    return (f"It is for {given}, and the row is for {period}.",) if len(lengths) > 1 else ()


def _currency(figure: Figure) -> str:
    if not figure.currency:
        return ""
    sign = re.search(r"[A-Z]{0,2}[$€£¥₹₩]", figure.text)
    return sign[0] if sign else min(figure.currency) if len(figure.currency) == 1 else "$"


def _is_written_negative(figure: Figure, text: str, *, in_prose: bool = False) -> bool:
    """Whether a figure has a minus or accountant's brackets. In prose, `thirty (30) days` has neither."""
    before, after = text[: figure.digits[0]], text[figure.digits[1] :]
    if in_prose:
        return figure.sign < 0 or (before.endswith("(") and (before[-2:-1] in tuple("$€£") or after.startswith(")%")))
    return figure.sign < 0 or bool(re.search(r"\(\D{0,4}\Z", before))


def _is_negative(
    column: Column, figure: Figure, written: str, number: Figure | None, source: Support | None
) -> tuple[bool, tuple[str, ...]]:
    """Whether a worker's `figure`, which the source has as `number`, is below zero, and any flag to raise."""
    cell = source.cell_of(number) if source and number else None
    is_change = CHANGE in glossary().read(column.name).needed
    is_cost = names_outflow(column.name) and not (figure.rate or is_change or has_both_directions(column.name))
    # Under "Net loss" or "Liability for losses", a loss is a plain amount unless a sign is printed.
    is_result = bool(_RESULT.search(column.name))
    if cell and source:
        below = is_below_zero(cell, source.cells)
        if is_cost:
            return False, (f"It is printed as {cell.text}, which may mean a credit and not a cost.",) * below
        if cell.is_negative and _GAIN.match(cell.label) and not has_both_directions(cell.label):
            return False, ()  # Among costs, a gain is printed as a deduction.
        if cell.is_negative:  # A row that is all paid out, such as capital spending, gives plain amounts.
            return below or is_loss(cell), ()
        return figure.sign < 0 or (is_result and is_loss(cell)), ()
    if is_cost or not (source and number):
        return not is_cost and _is_written_negative(figure, written), ()
    in_prose = source.in_prose(number) or bool(_BRACKET_IN_PROSE.match(source.page, number.digits[1]))
    is_called_loss = is_result and _LOSS_OF.search(source.page[: number.start][-70:])
    worded = is_called_loss or (is_change and source.description(number).negative)
    return figure.sign < 0 or _is_written_negative(number, source.page, in_prose=in_prose) or bool(worded), ()
