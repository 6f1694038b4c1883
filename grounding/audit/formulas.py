"""The arithmetic that a document's own words name: a growth rate, a change, a margin, a share or a total.

No formula is ever searched for. Where the words don't name the operation and its operands, there is none.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import chain
from typing import NamedTuple

from ..parse.periods import mentions
from ..parse.terms import CHANGE, Wording, glossary, stem
from ..parse.timing import year_before
from .memo_figure import PROFITS, MemoFigure, groups_of

GROWTH, _DIFFERENCE, _SHARE = "({0} / {1} - 1) * 100", "{0} - {1}", "{0} / {1} * 100"
_NOT_PLAIN = re.compile(
    r"(?i)organic|constant|currency|like-for-like|same-store|excluding|compound|CAGR|sequential|annuali[sz]ed|annually"
    r"|a year\b(?! (?:earlier|ago|before))|per year|average (?:annual|growth|rate)|\byears\b(?! end)"
)
"""Words of a rate that isn't simply one value over another."""
_OF_SALES = re.compile(r"(?i)\bmargin\b|(?:%|\bof) +(?:of )?(?:its |group |total |net |company )*(?:sales|revenues?)\b")
_REVENUE = frozenset({"revenue_"})
_OF = re.compile(r"(?i)\s(?:of|out of)\s(?:the |a |its |total |[a-z]+ of )*")
_OF_A_TOTAL = re.compile(r" of ((?:the |its )?total(?: [a-z]+){1,3}?)(?=[,.;]| (?:in|for|as|at|during)\b|\Z)")
_SUMMED = re.compile(r"(?i)\b(?:(?:a|combined) total of|together|combined|in (?:all|total)|altogether|between them)\b")
_BASES = frozenset(map(stem, ("adjusted", "underlying", "comparable", "reported", "volume", "price")))
_OPERATING_CASH, _CAPEX = frozenset({"cash", stem("operating")}), frozenset({"capital_expenditure"})
_CHANGE_HEAD = re.compile(r"(?i)\b(?:growth|change|chg|increase|decrease|yoy|y/y|variance|vs)\b|Δ")
_DATED_HEAD = re.compile(r"(?i)\d|prior|previous|current|last|this")
_SHARE_HEAD = re.compile(r"(?i)of total|\bshare\b|\bmix\b")
_TOTAL = re.compile(r"(?i)(?:grand |sub-?)?total\b|sum\b|.*\btotal\Z")
_NO_PART = re.compile(r"(?i)of which|\bless\b|memo|including|\bper\b|margin|growth|average|\brate\b|price|ratio")


class Operand(NamedTuple):
    written: MemoFigure
    is_given: bool = True
    """False where the words only name it, as "up 7%" names the year before's. Then it is looked up."""
    beside: MemoFigure | None = None
    """The figure whose row in the source should hold this operand too."""


class Formula(NamedTuple):
    """Arithmetic with `{0}`, `{1}` and so on in place of its operands."""

    template: str
    operands: tuple[Operand, ...]
    is_sure: bool = True
    """False for a total that may have parts which its table leaves out."""

    @property
    def is_given(self) -> bool:
        return all(operand.is_given for operand in self.operands)

    @property
    def is_sum(self) -> bool:
        return self.template.startswith("sum")


def formulas_of(figures: Iterable[MemoFigure]) -> dict[MemoFigure, Formula]:
    """Return the formula for each figure whose sentence, or whose table's heads, say how it comes about."""
    found: dict[MemoFigure, Formula] = {}
    for group in groups_of(figures):
        rows, columns = (defaultdict[int, list[MemoFigure]](list) for _ in range(2))
        for cell, (_, row, column) in ((cell, cell.position) for cell in group if cell.position):
            rows[row].append(cell)
            columns[column].append(cell)
        for written in group:
            if at := written.position:
                formulas = _formulas_of_cell(written, rows[at[1]], columns[at[2]], group)
            else:
                formulas = _formulas_in_sentence(written, group)
            if formula := next(formulas, None):
                found[written] = formula
    return found


def _change_of(written: MemoFigure, new: Operand, old: Operand) -> Formula:
    """The change from one value to another, in the figure's own unit: a percent, points or an amount."""
    rate = written.figure.rate
    template = GROWTH if rate == "percent" and not new.written.figure.rate else _DIFFERENCE
    return Formula(f"({template}) * 100" if rate == "basis points" else template, (new, old))


def _sum_of(parts: Sequence[MemoFigure], *, is_sure: bool = True) -> Formula:
    return Formula(f"sum({', '.join(f'{{{n}}}' for n in range(len(parts)))})", tuple(map(Operand, parts)), is_sure)


def _operand_for(written: MemoFigure, terms: frozenset[str]) -> Operand:
    """An amount that the words about a figure name by these terms, and don't give."""
    figure = written.figure._replace(rate=None, values=(Decimal(0),), others=())
    own, stems = written.said.own, tuple(term for term in written.said.own.stems if term != CHANGE)
    own = Wording(terms, own.optional - {CHANGE}, stems) if terms <= own.needed else Wording(terms)
    said = written.said._replace(own=own, background=written.said.background - glossary().measures - {CHANGE})
    return Operand(replace(written, figure=figure, said=said), is_given=False)


def _earlier(written: MemoFigure) -> Iterator[Operand]:
    """The same measure for the earlier year that its sentence names, or else for the year before. None if unclear."""
    year = written.year
    stated = {mention.period for mention in mentions(written.sentence) if 0 < (mention.period.any_year or 0) < year}
    if len(gaps := {year - (period.any_year or 0) for period in stated} or {1}) > 1:
        return
    periods = written.said.periods
    for _ in range(gaps.pop()):
        periods = year_before(periods)
    # A quarter's balance may be set against the last year's end.
    periods = next(((period,) for period in stated if period.end), periods)
    said, scope = written.said._replace(periods=periods), replace(written.scope, periods=periods)
    yield Operand(replace(written, said=said, scope=scope), is_given=False, beside=written)


def _period_order(written: MemoFigure) -> tuple[int, int, bool]:
    return written.year, (written.period.quarter or 4) if written.period else 0, not written.is_base


def _formulas_in_sentence(written: MemoFigure, figures: Sequence[MemoFigure]) -> Iterator[Formula]:
    """How the words say that a figure comes about, if they do. `figures` are all those of its sentence."""
    own, rate = written.said.own.needed, written.figure.rate
    levels = [w for w in figures if w is not written and CHANGE not in w.said.own.needed and w.is_measure]
    amounts = sorted((w for w in levels if not w.figure.rate), key=lambda w: _distance(w, written))
    if _NOT_PLAIN.search(written.words) or not written.is_measure:
        return
    if CHANGE in own:
        is_of_rates = rate in ("points", "basis points")
        alike = [w for w in levels if (bool(w.figure.rate) == is_of_rates if rate else w.is_like(written))]
        yield from (_change_of(written, *pair) for pair in _compared_levels(written, alike) if not written.is_base)
    elif rate == "percent":
        current = [w for w in amounts if w.period == written.period and _distance(w, written)[0] < 2]
        yield from _share_in_sentence(written, amounts, current)
        yield from _margin_in_sentence(written, [w for w in current if w.figure.currency])
    elif "free_cash" in own:
        current = [w for w in amounts if w.period == written.period]
        cash = next((Operand(w) for w in current if stem("operating") in w.said.own.terms), None)
        spent = next((Operand(w) for w in current if w.said.own.needed >= _CAPEX), None)
        operands = cash or _operand_for(written, _OPERATING_CASH), spent or _operand_for(written, _CAPEX)
        yield Formula(_DIFFERENCE, operands)
    elif not rate and _SUMMED.search(written.words):
        parts = [w for w in levels if w.is_like(written) and not w.is_base and w.start < written.start]
        yield from [_sum_of(parts)] if len(parts) > 1 else ()


def _distance(other: MemoFigure, written: MemoFigure) -> tuple[int, int]:
    """A figure in the same clause is nearer than one in another, and one before is nearer than one after."""
    low, high = sorted((other.figure.start, written.figure.start))
    breaks = len(re.findall(r";|\b(?:and|while|but|whereas)\b", written.sentence[low:high]))
    return breaks, high - low + 20 * (other.start > written.start)


def _compared_levels(written: MemoFigure, levels: Sequence[MemoFigure]) -> Iterator[tuple[Operand, Operand]]:
    """The new and old values that a change lies between, chosen from `levels`, which are in reading order."""
    own = written.said.own.needed - {CHANGE}
    nearest = sorted(levels, key=lambda w: _distance(w, written))[:2]
    if not (level := next((w for w in nearest if _is_change_in(written, w)), None)):
        now = _operand_for(written, own)
        yield from ((now, old) for old in _earlier(now.written) if own and written.figure.rate in (None, "percent"))
        return
    # The other is of the same measure, for another period, and stands next to it.
    for other in levels[max(0, levels.index(level) - 1) : levels.index(level) + 2]:
        old, new = sorted((level, other), key=_period_order)
        if _period_order(new) != _period_order(old) and _is_one_measure(new, old):
            yield Operand(new), Operand(old)
    if not level.is_base and not _distance(level, written)[0]:
        yield from ((Operand(level), old) for old in _earlier(level))


def _is_change_in(change: MemoFigure, level: MemoFigure) -> bool:
    own, theirs = change.said.own.needed - {CHANGE}, level.said
    if _distance(level, change)[0]:
        return own <= theirs.own.needed
    unshared = own - theirs.own.terms - theirs.background
    return not unshared or (bool(own & theirs.own.needed) and not unshared & (_BASES | glossary().measures))


def _is_one_measure(new: MemoFigure, old: MemoFigure) -> bool:
    ours, theirs = new.said, old.said
    is_worded = theirs.own.needed <= ours.own.terms | ours.background or ours.own.needed <= theirs.own.terms
    return is_worded and new.is_like(old) and new.scope.companies == old.scope.companies


def _share_in_sentence(
    written: MemoFigure, amounts: Sequence[MemoFigure], current: Sequence[MemoFigure]
) -> Iterator[Formula]:
    """One amount as a percent of another that follows it: "of $5 million", or "of total assets"."""
    text, end = written.sentence, written.figure.end
    before = [w for w in current if w.start < written.start]
    whole = next((w for w in amounts if w.start > written.start and _OF.fullmatch(text, end, w.figure.start)), None)
    if whole and (part := next((w for w in before if w.is_like(whole)), None)):
        yield Formula(_SHARE, (Operand(part), Operand(whole)))
    elif (words := _OF_A_TOTAL.match(text, end)) and not _OF_SALES.search(written.words):
        total = glossary().read(words[1]).needed
        own = glossary().read(written.words.partition("%")[0]).needed
        top = next((Operand(w) for w in before if own <= w.said.own.needed), _operand_for(written, own))
        yield from [Formula(_SHARE, (top, _operand_for(written, total)))] if total and own != total else ()


def _margin_in_sentence(written: MemoFigure, money: Sequence[MemoFigure]) -> Iterator[Formula]:
    """An amount as a percent of sales. `money` are the sentence's amounts for its period, nearest first."""
    own, is_margin = written.said.own.needed, "margin" in written.words.lower()
    if not _OF_SALES.search(written.words) and not (written.is_base and own & PROFITS):
        return
    sales = next((w for w in money if w.said.own.needed >= _REVENUE), None)
    others, profits = (w for w in money if w is not sales), own & PROFITS
    part = next((w for w in others if (profits <= w.said.own.needed if profits else w.start < written.start)), None)
    if sales and sales.start < written.start and not part and not is_margin:  # One part's sales, of the whole's.
        yield Formula(_SHARE, (Operand(sales), _operand_for(replace(written, words="group"), _REVENUE)))
    elif part or own - _REVENUE:
        # A segment's margin is over the segment's own sales.
        whose = (part.said.own.needed if part else own) - glossary().measures if is_margin else _REVENUE
        top = Operand(part) if part else _operand_for(written, own - _REVENUE)
        yield Formula(_SHARE, (top, Operand(sales) if sales else _operand_for(written, _REVENUE | whose)))


def _formulas_of_cell(
    cell: MemoFigure, row: Sequence[MemoFigure], column: Sequence[MemoFigure], table: Sequence[MemoFigure]
) -> Iterator[Formula]:
    is_percent = cell.figure.rate == "percent"
    if _NOT_PLAIN.search(f"{cell.label} , {cell.column}"):
        return
    if _CHANGE_HEAD.search(cell.column):
        yield from _change_column(cell, row)
    elif is_percent and _CHANGE_HEAD.search(cell.label):
        yield from _growth_row(cell, column, table)
    elif is_percent and _OF_SALES.search(f"{cell.label} , {cell.column}"):
        yield from _margin_in_table(cell, column if _OF_SALES.search(cell.label) else row)
    elif _TOTAL.match(cell.label):
        is_summable = cell.figure.values[0] == 100 if is_percent else not _NO_PART.search(cell.column)
        yield from _sum_of_rows(cell, [above for above in column if above.block < cell.block]) if is_summable else ()
    elif is_percent and _SHARE_HEAD.search(cell.column):
        yield from _share_in_table(cell, row, table)
    elif _TOTAL.fullmatch(cell.column) and not cell.figure.rate and not _NO_PART.search(cell.label):
        parts = [other for other in row if other is not cell and other.is_like(cell)]
        yield from [_sum_of(parts)] if len(parts) > 1 else ()


def _change_column(cell: MemoFigure, row: Sequence[MemoFigure]) -> Iterator[Formula]:
    """A column of changes is between the two years that its head names, or else the latest two before it."""
    dated = [other for other in row if _DATED_HEAD.search(other.column) and not _CHANGE_HEAD.search(other.column)]
    dated = [other for other in dated if other.block < cell.block] or dated
    if len(years := {mention.period.any_year for mention in mentions(cell.column)}) == 2:
        dated = [other for other in dated if other.year in years]
    elif len({_period_order(other) for other in dated}) < len(dated):  # Several measures stand side by side.
        dated = dated[-2:]
    if len(pair := sorted(dated, key=_period_order)[-2:]) == 2 and _period_order(pair[0]) != _period_order(pair[1]):
        yield _change_of(cell, Operand(pair[1]), Operand(pair[0]))


def _growth_row(cell: MemoFigure, column: Sequence[MemoFigure], table: Sequence[MemoFigure]) -> Iterator[Formula]:
    """A row of growth rates is that of the nearest row above it that has its words."""
    amounts = (other for other in column[::-1] if other.block < cell.block and not other.figure.rate)
    level = next((other for other in amounts if cell.said.own.needed - {CHANGE} <= other.said.own.terms), None)
    if level and level.period:
        given = (Operand(w) for w in table if w.label == level.label and w.said.periods == year_before([level.period]))
        yield from (_change_of(cell, Operand(level), old) for old in chain(given, _earlier(level)))


def _margin_in_table(cell: MemoFigure, peers: Sequence[MemoFigure]) -> Iterator[Formula]:
    """A margin is the one profit that it names, over the one line of sales."""
    amounts = [other for other in peers if not other.figure.rate and other.period == cell.period]
    sales = [other for other in amounts if other.said.own.needed >= _REVENUE]
    measures = (cell.said.own.needed - _REVENUE) & glossary().measures or PROFITS
    parts = [other for other in amounts if other not in sales and measures & other.said.own.needed]
    if len(sales) == len(parts) == 1:
        yield Formula(_SHARE, (Operand(parts[0]), Operand(sales[0])))


def _share_in_table(cell: MemoFigure, row: Sequence[MemoFigure], table: Sequence[MemoFigure]) -> Iterator[Formula]:
    """A column of shares is that of the amounts before it, in their total."""
    if part := next((other for other in row[::-1] if other.block < cell.block and not other.figure.rate), None):
        totals = [other for other in table if other.column == part.column and _TOTAL.match(other.label)]
        yield from [Formula(_SHARE, (Operand(part), Operand(totals[0])))] if len(totals) == 1 else ()


def _sum_of_rows(total: MemoFigure, above: Sequence[MemoFigure]) -> Iterator[Formula]:
    """The rows since the last total. A plain "Total" under totals with names of their own takes those in too."""
    own, measures = glossary().read(total.label).needed - {"grand", "sum"}, glossary().measures
    last = max((n + 1 for n, other in enumerate(above) if _TOTAL.match(other.label)), default=0)
    subtotals = [other for other in above[:last] if _TOTAL.match(other.label) and other.label != total.label]
    rows = [*(() if own else subtotals), *above[last:]]
    parts = [w for w in rows if bool(w.figure.rate) == bool(total.figure.rate) and not _NO_PART.search(w.label)]
    if len(parts) < 2 or any(part.said.own.needed & PROFITS - total.said.own.needed for part in parts):
        return
    # "Total assets" may stand under a few chosen assets. Then they are other measures, and fall well short of it.
    are_chosen = own and any(glossary().read(part.label).needed & measures - own for part in parts)
    is_near = abs(sum(part.amount for part in parts) - total.amount) < total.amount * Decimal("0.1")
    yield _sum_of(parts, is_sure=len(parts) == len(rows) and not (own and subtotals) and (is_near or not are_chosen))
