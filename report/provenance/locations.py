"""Finding the exact characters of a source that give a figure of a report."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any

from ...grounding.claims import check_text
from ...grounding.match.amounts import likeness
from ...grounding.match.support import Support
from ...grounding.match.verdicts import check_numbers
from ...grounding.parse.figures import Figure, numbers
from ...grounding.parse.notation import plain
from ...grounding.parse.quotes import Span, places
from ...schema.cells import Cell, FigureCheck
from ...schema.evidence import Citable, Citation, Claim, Evidence, by_id, cited_by, cited_records
from ..phrases import Words

MOST_PLACES = 4
"""Places that are marked for a value which stands in several, when code can't tell which is meant."""


@dataclass(frozen=True)
class Location:
    """A piece of evidence, with the quotes and the figure that are to be marked in it."""

    evidence: Evidence
    quotes: tuple[str, ...] = ()
    values: tuple[Span, ...] = ()
    """Where the figure stands in the evidence's text."""
    cell: Cell | None = None
    """Its cell, if it is known to be just that one."""


def locate_figure(check: FigureCheck, claims: Sequence[str], known: Citable) -> Location | None:
    """Follow a figure that rests on `claims` from claim to claim, and return its place in the evidence, if known."""
    item, seen = known.get(check.cites or ""), set[str]()
    citations = [citation for id_ in claims if id_ in known for citation in cited_by(known[id_])]
    while isinstance(item, Claim) and item.id not in seen:
        seen.add(item.id)
        if not (theirs := _same_figure(check, verdicts_of(item, known))):
            return None
        check, citations, item = theirs, item.citations, known.get(theirs.cites or "")
    if not isinstance(item, Evidence):
        return None
    quotes = quotes_by_id(citations).get(item.id, ())
    return Location(item, quotes) if item.kind == "calculation" else _location_in(check, item, quotes)


def quoted_locations(ids: Iterable[str], known: Citable) -> Iterator[Location]:
    """Return the quoted evidence that these claims rest on, however indirectly, with no one figure marked."""
    ids = list(ids)
    claims = [item for item in cited_records(ids, known) if isinstance(item, Claim)]
    cited = dict.fromkeys(ids, ()) | quotes_by_id(citation for claim in claims for citation in claim.citations)
    return (Location(item, quotes) for id_, quotes in cited.items() if isinstance(item := known.get(id_), Evidence))


def locate_operand(operand: Decimal, calculation: Evidence, known: Citable) -> Location | None:
    """Return where one of a calculation's operands was read, or None for a constant such as 12 or 100."""
    constant = (operand <= 12 and operand == int(operand)) or operand.normalize().as_tuple().digits == (1,)
    for id_, quotes in quotes_by_id(calculation.inputs).items():
        if (item := known.get(id_)) is None:
            continue
        for source in (Support.of(item, quote) for quote in quotes or [""]):
            # An operand may be the source's number in another scale, or a percent as a fraction.
            near = list(source.near(operand, exactly=not source.computed))
            found = [n for n in near if operand in n.values] or [n for n in near if _same_digits(operand, n)]
            found = found or (near if item.kind == "calculation" else [])
            if not found or (constant and operand not in found[0].values):
                continue
            if isinstance(item, Claim):
                check = FigureCheck(text=found[0].text, status="found", cites=item.id)
                return locate_figure(check, (), known) or next(quoted_locations([item.id], known), None)
            return _locate_numbers(item, quotes, [(source, number) for number in found])
    return None


def verdicts_of(claim: Claim, known: Citable) -> Sequence[FigureCheck]:
    """Return the verdicts on a claim's figures. One of an earlier version has none, so it is checked again."""
    if claim.figures:
        return claim.figures
    records: tuple[Any, ...] = (
        claim,
        *cited_records([claim.id], known),
    )  # Pydantic makes them hashable only at run time.
    return _check_again(*records)


def quotes_by_id(citations: Iterable[Citation]) -> dict[str, tuple[str, ...]]:
    """Return the quotes of these citations, by the id that they cite."""
    quotes: dict[str, tuple[str, ...]] = {}
    for citation in citations:
        quotes[citation.id] = (*quotes.get(citation.id, ()), *filter(None, [citation.quote]))
    return quotes


def cell_meaning(cell: Cell, words: Words) -> str:
    """Return a cell in one line, such as `Total current liabilities · November 27, 2015 · in thousands`."""
    # A short label, such as Diluted or Total, says little without the heading above it.
    row = " › ".join(filter(None, (*cell.headings[-1:], cell.label))) if len(cell.label.split()) < 3 else cell.label
    year, column = cell.period.any_year, cell.column or ""
    period = str(cell.period) if year and str(year)[2:] not in f"{row} {column}" else ""
    return " · ".join(filter(None, (row, column, period, words.get(f"scale_{cell.scale}"))))


@lru_cache(maxsize=256)
def _check_again(claim: Claim, *support: Evidence | Claim) -> Sequence[FigureCheck]:
    known = by_id(support)
    return check_text(claim.text, [c for c in claim.citations if c.id in known], known).figures


def _same_digits(operand: Decimal, number: Figure) -> bool:
    return any(value.normalize().as_tuple().digits == operand.normalize().as_tuple().digits for value in number.values)


def _same_figure(check: FigureCheck, verdicts: Sequence[FigureCheck]) -> FigureCheck | None:
    """The verdict on the same figure in a claim, or on the one that it is a rounding of."""

    def is_rounded(verdict: FigureCheck) -> bool:
        said = check_numbers(check.text, [Support("claim", verdict.text, id=verdict.cites)], label=check.text)
        return any(figure.cites and not figure.fails for figure in said)

    given = [verdict for verdict in verdicts if verdict.cites and verdict.is_date == check.is_date]
    same = [verdict for verdict in given if verdict.text == check.text] or list(filter(is_rounded, given))
    place = (check.row, check.column, check.box)
    return max(same, key=lambda v: ((v.row, v.column, v.box) == place, v.start == check.start), default=None)


def _location_in(check: FigureCheck, evidence: Evidence, quotes: tuple[str, ...]) -> Location:
    text = check.expected or check.text
    if not (check.box or check.row) and (copy := _only_copy(text, quotes, evidence.text)):
        return Location(evidence, quotes, (copy,))
    sources = [Support.of(evidence, quote) for quote in quotes or [""]]
    quoted = [span for source in sources for span in source.spans]
    if check.box or check.row:
        place = (check.row, check.column, check.box)
        cells = [cell for cell in sources[0].cells if (cell.row, cell.column, cell.box) == place]
        if cell := max(cells, key=lambda c: any(low <= c.span[0] < high for low, high in quoted), default=None):
            return Location(evidence, quotes, (cell.span,), cell)
    said = [] if check.is_date else numbers(plain(text))[:1]
    near = [(likeness(s, n, source), source, n) for s in said for source in sources for n in source.near(s.values[0])]
    if best := max((how for how, _, _ in near), default=0):
        return _locate_numbers(evidence, quotes, [(source, number) for how, source, number in near if how == best])
    copies = [span for span in places(text, evidence.text) if any(low <= span[0] < high for low, high in quoted)]
    return Location(evidence, quotes, tuple(copies[:1]))


def _only_copy(figure: str, quotes: Sequence[str], text: str) -> Span | None:
    """Where a figure stands, if its quote has its digits only once. That saves reading the whole page."""
    if len(quotes) != 1 or len(within := places(figure, quotes[0])) != 1 or text.count(quotes[0]) != 1:
        return None
    (start, end), offset = within[0], text.index(quotes[0])
    digits = "".join(filter(str.isdigit, figure))
    repeated = "".join(filter(str.isdigit, quotes[0])).count(digits) != 1
    return None if repeated else (offset + start, offset + end)


def _locate_numbers(evidence: Evidence, quotes: tuple[str, ...], found: Sequence[tuple[Support, Figure]]) -> Location:
    shift = len(evidence.heading) + 1
    cells: dict[Span, Cell | None] = {}
    for source, number in found:
        cell = source.cell_of(number)
        cells[cell.span if cell else (number.start - shift, number.end - shift)] = cell
    only_cell = next(iter(cells.values())) if len(cells) == 1 else None
    return Location(evidence, quotes, tuple(cells)[:MOST_PLACES], only_cell)
