"""The verdict on one figure: where its value stands in what is cited, and whether it means the same there."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from ...schema.cells import Cell, FigureCheck, FigureStatus, Period, strongest
from ..parse.calendars import agreement
from ..parse.figures import Figure
from ..parse.notation import step_of
from ..parse.sentences import Description
from ..parse.terms import glossary
from ..parse.units import unit_lines
from ..parse.vocabulary import SCALE_NAMES
from .amounts import Likeness, likeness, scales
from .cell_choice import CellChooser
from .cell_fit import Fitter
from .support import Support

_MOST_MATCHES = 50
_ADVICE = "Copy the source's figure or round it honestly; if it is derived, get it from calculate and cite the result."
_MISSES = {
    Likeness.SCALE: "{said} has the wrong scale: the source has {source}{unit}.",
    Likeness.RATE: "{said} has the wrong unit: the source has {source}.",
    Likeness.CURRENCY: "{said} has the wrong currency: keep the one that the source has for {source}.",
    Likeness.PRECISION: "{said} is more precise than the source's {source}. "
    "Write it as the source does, or calculate it.",
    Likeness.SIGN: "{said} has the opposite sign to {source}. Give the direction in words, or mend the sign.",
}


class _Match(NamedTuple):
    reading: Figure
    number: Figure
    source: Support
    likeness: Likeness


def check_figure(
    figure: Figure, said: Description, cited: Sequence[Support], text: str = "", label: str = ""
) -> FigureCheck:
    """Return the verdict on `figure`, which `said` describes. It stands in `text`, or in a cell with this `label`."""
    if source := next((source for source in cited if _is_threshold(figure, source)), None):
        return _verdict(figure, "found", source)
    near = [match for match in _matches(_readings(figure, text, label), cited) if match.likeness]
    if equal := [match for match in near if match.likeness == Likeness.SAME][:_MOST_MATCHES]:
        judged = [(match, _judge(figure, match, said)) for match in equal]
        if any(check.fails and match.source.cell_of(match.number) for match, check in judged):
            # Prose often repeats a table's figures. It saves one only by saying the same of it.
            judged = [(m, check) for m, check in judged if not _is_prose(m) or _says_the_same(m, said)]
        best = strongest(check.status for _, check in judged)
        first, *others = (check for _, check in judged if check.status == best)
        # Where the value stands in several cells and the words confirm none, code doesn't know which is meant.
        unsure = best == "found" and any(o.row and (o.row, o.column) != (first.row, first.column) for o in others)
        return first.but(row=None, column=None, box=None) if unsure else first
    if parts := _as_parts(figure, cited):
        return parts[0].but(text=figure.text, start=figure.start, status="found")
    return _near_miss(figure, max(near, key=lambda match: match.likeness)) if near else _no_match(figure, said, cited)


def is_given(figure: Figure, cited: Sequence[Support]) -> bool:
    """Return whether the figure's value is in what is cited, whatever it measures there."""
    return (
        any(match.likeness == Likeness.SAME for match in _matches([figure], cited))
        or any(_is_threshold(figure, source) for source in cited)
        or bool(_as_parts(figure, cited))
    )


def may_hold(figure: Figure, cell: Cell) -> bool:
    """Return whether a cell is of the figure's kind: a rate for a rate, and no share count or price for an amount."""
    per_share = cell.scale == 0 and "." in cell.text and bool(figure.scale)
    counted = figure.currency and cell.unit == "shares"
    return (cell.unit == "%") == bool(figure.rate) and not counted and not per_share


def _matches(readings: Sequence[Figure], cited: Sequence[Support]) -> Iterator[_Match]:
    for reading in readings:
        for source in cited:
            found = (_Match(reading, n, source, likeness(reading, n, source)) for n in source.near(reading.values[0]))
            yield from islice((match for match in found if match.likeness), 20 * _MOST_MATCHES)


def _readings(figure: Figure, text: str, label: str) -> list[Figure]:
    """A figure with no unit of its own may take one from its sentence, or a cell from its row and column."""
    if figure.scale is not None or figure.rate:
        return [figure]
    stated = {unit.scale for unit in unit_lines(f"{label}\n{text}")}
    # With none in its label, a cell's unit may be in the table's title.
    implied = [figure._replace(scale=scale) for scale in stated or (SCALE_NAMES if label else ())]
    if label and figure.bare:
        implied += [figure._replace(rate=rate) for rate in ("percent", "points", "basis points")]
    return [*implied, figure] if stated else [figure, *implied]


def _as_parts(figure: Figure, cited: Sequence[Support]) -> list[FigureCheck]:
    """The verdicts on the other way to read it, if that holds: `199 272` as two numbers, or a range's start."""
    parts = [other for other in figure.others if not re.search(r"\d \d", other.text)]
    digits = [len(re.findall(r"\d", "".join(n.text for n in group))) for group in (parts, [figure])]
    checks = [check_figure(part, Description(), cited) for part in parts] if digits[0] == digits[1] else []
    return [] if any(check.fails for check in checks) else checks


def _is_threshold(figure: Figure, source: Support) -> bool:
    """Whether it repeats, as a bound, a value that the source's SQL or Python compared the data with."""
    shifts = (0, -2) if figure.rate else (figure.scale or 0,)
    values = {value.scaleb(shift) for value in figure.values for shift in shifts}
    return figure.is_bound and bool(values & source.typed.thresholds)


def _judge(figure: Figure, match: _Match, said: Description) -> FigureCheck:
    source = match.source
    if source.kind == "calculation":
        return _verdict(figure, "calculated", source)
    if source.kind == "claim":
        return _from_claim(figure, match, said)
    if not (cell := source.cell_of(match.number)):
        return _verdict(figure, "found", source)
    naming = _naming(match.reading, said, source)
    own, rival = naming.fitter.fit(cell), naming.instead_of(cell)
    other = rival and rival.cell
    if own.period == "other" or (rival and rival.needed == own.needed and rival.cell.period != cell.period):
        reason = _wrong_period(figure, [cell.period], said.periods) + (f" {_gives(other)}" if other else "")
        return _verdict(figure, "differs", source, other or cell, reason, expected=other and other.text)
    if other:
        reason = f"The source gives {figure.text} for {_place(cell)}. {_gives(other)}"
        return _verdict(figure, "differs", source, other, reason, expected=other.text)
    whole = _has_its_scale(match, cell)
    # A row's own label and digits, and no more, are a copy of the row, and say nothing of its scale.
    copied = set(said.own.stems) <= set(glossary().read(cell.row).stems) and cell.digits in figure.text
    if not whole and cell.scale and match.reading.currency and own.needed and not own.unnamed and not copied:
        return _near_miss(figure, match._replace(likeness=Likeness.SCALE))
    proved = (
        whole
        and _is_exact(match, cell)
        and source.kind == "passage"
        and naming.confirms(cell)
        and naming.has_sign_of(cell)
    )
    return _verdict(figure, "confirmed" if proved else "found", source, cell)


def _has_its_scale(match: _Match, cell: Cell) -> bool:
    """Whether the figure is the cell's in whole units, and not only in its digits."""
    reading, number = match.reading, match.number
    if reading.rate or number.rate or cell.unit == "%":
        return bool(reading.rate) and cell.unit == "%"
    scale = cell.scale if number.scale is None else number.scale
    if scale is None:  # On a page, a unit line may stand anywhere before.
        plain = not cell.box or not reading.currency or bool(re.search(r"\.\d\d\Z", cell.text))
        return plain and reading.scale is None and reading.values[0] in number.values
    said, given = reading.values[0].scaleb(reading.scale or 0), number.values[0].scaleb(scale)
    return abs(said - given) <= given / 2


def _is_exact(match: _Match, cell: Cell) -> bool:
    """Whether it is the cell's value to the last digit that it shows. 1,200 for 1,160 may be another cell's."""
    reading, number = match.reading, match.number
    shift = 0 if reading.rate else (reading.scale or 0) - ((cell.scale if number.scale is None else number.scale) or 0)
    claimed = reading.values[0].scaleb(shift)
    error = abs(claimed - number.values[0])
    return bool(error) if reading.is_bound else reading.hedge == "about" or error <= step_of(claimed) / 2


def _naming(figure: Figure, said: Description, source: Support) -> CellChooser:
    fitter = Fitter(said, source.cells, source.heading, source.name, glossary())
    return CellChooser(fitter, partial(may_hold, figure))


def _from_claim(figure: Figure, match: _Match, said: Description) -> FigureCheck:
    """A figure that is passed on keeps its verdict only while it is said of the same thing."""
    source, theirs = match.source, match.source.description(match.number)
    outcomes = {agreement(ours, given, Period()) for ours in said.periods for given in theirs.periods}
    stated = not (said.is_implied or theirs.is_implied)
    years = [{period.any_year for period in side.periods} for side in (said, theirs)]
    if (
        stated
        and outcomes == {"other"}
        and (not years[0] & years[1] or all(p.months for p in (*said.periods, *theirs.periods)))
    ):
        return _verdict(figure, "differs", source, reason=_wrong_period(figure, theirs.periods, said.periods))
    earlier = source.verdict_on(match.number) or _verdict(figure, "found", source)
    alike = said.own.needed == theirs.own.needed and said.negative == theirs.negative and outcomes <= {"same"}
    kept = earlier.status == "calculated" or (alike and bool(said.periods) == bool(theirs.periods))
    return earlier.but(
        text=figure.text, start=figure.start, cites=source.id, status=earlier.status if kept else "found"
    )


def _is_prose(match: _Match) -> bool:
    return match.source.kind == "passage" and not match.source.cell_of(match.number)


def _says_the_same(match: _Match, said: Description) -> bool:
    theirs = match.source.description(match.number)
    outcomes = {agreement(ours, given, Period()) for ours in said.periods for given in theirs.periods}
    wanted = said.own.needed - glossary().read(said.subject).terms
    shared = wanted & (theirs.background | theirs.own.terms)
    return (outcomes != {"other"} or theirs.is_implied) and (not wanted or 2 * len(shared) > len(wanted))


def _near_miss(figure: Figure, match: _Match) -> FigureCheck:
    _, number, source, how = match
    stated = scales(number, source, money=bool(figure.currency)) if number.scale is None else None
    names = " or ".join(SCALE_NAMES[scale] for scale in sorted(stated or ()) if scale in SCALE_NAMES)
    reason = _MISSES[how].format(said=figure.text, source=number.text, unit=f", in {names}" if names else "")
    cell = source.cell_of(number)
    return _verdict(figure, "differs", source, cell, reason, expected=cell.text if cell else number.text)


def _no_match(figure: Figure, said: Description, cited: Sequence[Support]) -> FigureCheck:
    for source in cited:
        if source.typed.holds(figure):
            where = "the tool's arguments" if source.kind == "tool" else "the code"
            reason = f"{figure.text} was typed into {where}, so its output is no evidence for it."
            return _verdict(figure, "absent", reason=f"{reason} Cite where it came from.")
        if source.kind == "passage" and source.quote and len(source.text) < 20_000:
            whole = source.unquoted()
            printed = any(figure.values == number.values for number in whole.near(figure.values[0]))
            if printed and not check_figure(figure, said, [whole]).fails:
                reason = f"{figure.text} is in the evidence but not in the quote. Quote the words that hold it too."
                return _verdict(figure, "absent", reason=reason)
    if all(source.kind == "claim" for source in cited):
        reason = f"{figure.text} is not in the claims cited. Give a figure as they do, or honestly rounded."
        return _verdict(figure, "absent", reason=reason)
    reason = f"{figure.text} is not in what the claim cites."
    for source in (source for source in cited if source.kind == "passage" and said.own.needed):
        for cell in _naming(figure, said, source).named()[:1]:
            return _verdict(figure, "differs", source, cell, f"{reason} {_gives(cell)}", expected=cell.text)
    return _verdict(figure, "absent", reason=f"{reason} {_ADVICE}")


def _verdict(
    figure: Figure,
    status: FigureStatus,
    source: Support | None = None,
    cell: Cell | None = None,
    reason: str = "",
    *,
    expected: str | None = None,
) -> FigureCheck:
    return FigureCheck(
        text=figure.text,
        status=status,
        expected=expected,
        row=cell and cell.row,
        column=cell and cell.column,
        page=source and source.page_number,
        box=cell and cell.box,
        start=figure.start,
        cites=source and source.id,
        reason=reason,
    )


def _wrong_period(figure: Figure, given: Sequence[Period], said: Sequence[Period]) -> str:
    by_year = {period.any_year for period in given}.isdisjoint(period.any_year for period in said)
    theirs, ours = (
        " and ".join(str(p.any_year if by_year and p.any_year else p) for p in side[:6]) for side in (given, said)
    )
    advice = "Take that period's figure, or put each figure's own period beside it."
    return f"The source gives {figure.text} for {theirs}, not {ours}. {advice}"


def _gives(cell: Cell) -> str:
    unit = f", in {SCALE_NAMES[cell.scale]}" if cell.scale in SCALE_NAMES else ""
    return f"For {_place(cell)} it gives {cell.text}{unit}."


def _place(cell: Cell) -> str:
    return "“" + " · ".join(filter(None, (cell.row, cell.column))) + "”"
