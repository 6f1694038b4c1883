"""What is asked of a worker about a figure that code left open, and what its answer makes of that figure."""

from collections.abc import Mapping

from ...schema.audit import AuditedFigure
from ...schema.cells import FigureCheck, FigureStatus
from ...schema.evidence import Claim, Evidence, cited_records
from ...schema.grid import Column, ColumnType, GridCell
from ..match.support import Support
from ..match.verdicts import check_numbers
from ..parse.figures import numbers
from .memo_figure import MemoFigure

_SIGNS = str.maketrans("", "", "()+-–−")


def column_name(number: int, figure: AuditedFigure) -> str:
    """Return the name of the column that asks about a figure. `number` counts the document's figures from 1."""
    return f"Figure {number}: {figure.text}"


def column_for(number: int, figure: AuditedFigure, written: MemoFigure) -> Column:
    """Return the column that asks a worker what the sources give for the thing that the figure measures."""
    kind: ColumnType = "percent" if written.figure.rate else "money" if written.figure.currency else "number"
    if written.position:
        marked = f"{written.context}: «{written.meant}»"
    else:
        start = written.figure.start - (len(written.sentence) - len(written.sentence.lstrip()))
        marked = f"{written.context[:start]}«{written.text}»{written.context[start + len(written.text) :]}"
    about = [*written.scope.companies[: written.scope.is_sure], *map(str, written.said.periods)]
    hints = {"Under": " › ".join(written.scope.headings[::-1]), "Likely about": ", ".join(about)}
    said = " ".join(f"{name}: {hint}." for name, hint in hints.items() if hint)
    question = f"What do the sources give for the same thing as the marked figure, which may be wrong? {marked} {said}"
    return Column(name=column_name(number, figure), type=kind, question=question.strip())


def with_answer(figure: AuditedFigure, cell: GridCell, known: Mapping[str, Evidence | Claim]) -> AuditedFigure:
    """Return the figure with a worker's answer applied. Only an answer that passed both checks changes its status."""
    if cell.status != "answered" or not cell.reviewed:
        notes = {
            "answered": f"A model gave {cell.text} for it, which the verifier could not review.",
            "not_stated": "A model looked for it, and could not tie it to a source.",
            "failed": cell.reason,
        }
        return figure.but(reason=f"{figure.reason} {notes[cell.status]}".strip())
    claim = known[cell.claims[0]]
    assert isinstance(claim, Claim)
    given = cell.text.translate(_SIGNS)
    amounts = [check for check in claim.figures if not check.is_date and check.cites]
    theirs = next((check for check in amounts if _is_rounding(given, check.text)), next(iter(amounts), None))
    check = theirs or FigureCheck(text=given, status="found", cites=claim.citations[0].id)
    status = _status(figure, check) if _is_rounding(figure.meant, given) else "differs"
    expected, cited = cell.text if status == "differs" else None, cited_records([check.cites or claim.id], known)
    source = next((item for item in cited if isinstance(item, Evidence) and item.kind == "passage"), None)
    reason = f"A model read this in the sources, and the verifier agreed: {claim.text}"
    return figure.but(
        status=status,
        expected=expected,
        source=source and source.source,
        page=source and source.page,
        claims=cell.claims,
        reason=reason,
        check=check.but(text=figure.text, start=0, status=status, expected=expected, reason=reason),
        reviewed=True,
    )


def _status(figure: AuditedFigure, theirs: FigureCheck) -> FigureStatus:
    """A worker's own words may confirm a cell. The document's figure is confirmed only if its words led there too."""
    their_label = (theirs.row or "?").rpartition(" > ")[2]
    is_same_row = figure.check is not None and (figure.check.row or "").endswith(their_label)
    return theirs.status if theirs.status == "calculated" or (theirs.status == "confirmed" and is_same_row) else "found"


def _is_rounding(written: str, given: str) -> bool:
    """Whether `written` is `given` after honest rounding. A figure with no unit of its own may have any."""
    written = written.translate(_SIGNS)
    if any(number.scale is None and number.currency and given.endswith("illion") for number in numbers(written)):
        return False
    checks = check_numbers(written, [Support("claim", given)], label="Value")
    return bool(checks) and not any(check.fails for check in checks)
