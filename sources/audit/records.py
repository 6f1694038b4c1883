"""A tie-out as a report keeps it: each figure's record, with the claims and evidence that it rests on."""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal

from ...grounding.audit.judging import Tie
from ...grounding.audit.memo_figure import MemoFigure
from ...grounding.audit.source_places import Place
from ...grounding.calculate.calculations import calculations
from ...grounding.claims import Ungrounded, ground
from ...schema.audit import AuditedFigure
from ...schema.cells import Cell, FigureCheck
from ...schema.evidence import Citation, Claim, Evidence
from ...schema.record import content_id
from ...schema.submissions import DraftClaim
from ..documents.lookup import StatedCell


class Records:
    """Makes the records of one audit. Each claim passes the check, so that `vmao check` can verify it later."""

    def __init__(self) -> None:
        self.known: dict[str, Evidence | Claim] = {}
        self._claims: dict[tuple[str, int], Claim | None] = {}

    def figure(self, written: MemoFigure, tie: Tie, locator: str) -> AuditedFigure:
        """Return a figure's record, and add the claims and evidence that it cites to `known`."""
        places = list(_places(tie))
        claims = [claim for place in places if (claim := self._claim(place))]
        if tie.status == "confirmed" and claims and (cell := places[0].cell):
            self.known[claims[0].id] = _mark_confirmed(claims[0], cell)
        evidence = places[0].page.evidence if places else None
        expected = (tie.result or (tie.place and tie.place.stated_like(written))) if tie.status == "differs" else None
        check = FigureCheck(text=written.text, status=tie.status, expected=expected, reason=tie.reason)
        if tie.formula and (calculated := self._formula_claim(tie)):
            claims, check = [calculated], check.but(cites=calculated.citations[0].id)
        elif evidence:
            cell = places[0].cell
            check = check.but(cites=evidence.id, page=evidence.page)
            check = check.but(row=cell.row, column=cell.column, box=cell.box) if cell else check
        return AuditedFigure(
            text=written.text,
            context=written.context,
            locator=locator,
            status=tie.status,
            expected=expected,
            source=evidence and evidence.source,
            page=evidence and evidence.page,
            claims=tuple(dict.fromkeys(claim.id for claim in claims)),
            reason=tie.reason,
            check=check if check.cites else None,
            block=written.block,
            start=written.start,
            id=content_id("f", written.block, written.start, written.text, written.context),
            meant=written.meant,
        )

    def _claim(self, place: Place) -> Claim | None:
        """What the source says there: a cell in words, or else the source's own row or sentence."""
        evidence = place.page.evidence
        if (key := (evidence.id, place.number.start)) not in self._claims:
            self.known[evidence.id] = evidence
            texts = [StatedCell(place.cell, evidence).sentence] if place.cell else []
            self._claims[key] = self._first_claim([*texts, " ".join(place.quote.split())], _citation(place))
        return self._claims[key]

    def _formula_claim(self, tie: Tie) -> Claim | None:
        """The claim that a formula gives the result, if the sources have all its operands."""
        scale = min((place.scale or 0 for place in _places(tie)), default=0)
        with suppress(Ungrounded):
            [result] = calculations(_expression(tie, scale), map(_citation, _places(tie)), self.known)
            self.known[result.id] = result
            return self._first_claim([f"The sources' figures give {tie.result}."], Citation(id=result.id))
        return None

    def _first_claim(self, texts: list[str], citation: Citation) -> Claim | None:
        outcomes = (ground(DraftClaim(text=text[:2000], citations=(citation,)), self.known) for text in texts)
        if claim := next((outcome for outcome in outcomes if isinstance(outcome, Claim)), None):
            self.known[claim.id] = claim
        return claim


def _mark_confirmed(claim: Claim, cell: Cell) -> Claim:
    """The document's words have confirmed this cell, though its bare label may be too vague to do so again."""

    def mark(check: FigureCheck) -> FigureCheck:
        if (check.row, check.column) == (cell.row, cell.column):
            return check.but(status="confirmed")
        is_in_label = check.status == "found" and not check.is_date and check.text in cell.row  # As in "Home 100".
        return check.but(status="unchecked") if is_in_label else check

    return claim.but(figures=[*map(mark, claim.figures)])


def _places(tie: Tie) -> Iterator[Place]:
    """Where the sources give a figure, or its operands."""
    yield from [tie.place] if tie.place else (place for operand in tie.operands for place in _places(operand))


def _citation(place: Place) -> Citation:
    return Citation(id=place.page.evidence.id, quote=place.quote)


def _expression(tie: Tie, scale: int) -> str:
    """The formula over the sources' own digits, in units of ten to the power of `scale`."""
    if tie.place:
        factor = Decimal(1).scaleb((tie.place.scale or scale) - scale)
        return f"{tie.place.number.values[0]:f}" if factor == 1 else f"({tie.place.number.values[0]:f} * {factor:f})"
    if not tie.formula:
        raise Ungrounded("An operand has no source.")
    parts = (f"({_expression(o, scale)})" if o.formula else _expression(o, scale) for o in tie.operands)
    return tie.formula.format(*parts)
