"""An audit's sheets: the counts, and every figure with what was found."""

from collections import Counter

from ....schema.audit import Audit
from ....schema.cells import FigureStatus
from ...outline import Outline
from ...outline.signoffs import signoff_sentence
from ...phrases import Words
from ...provenance.quotes import audited_provenance
from .sheets import Book, ColumnHead, Content, Sheet, SheetCell
from .sources import provenance_notes, source_place, table_place
from .styles import Look
from .summary import write_caveats, write_method, write_title

_LOOKS: dict[FigureStatus, Look] = {
    "differs": Look.FAILED,
    "absent": Look.FLAGGED_FORMULA,
    "found": Look.UNREVIEWED,
    "unchecked": Look.EMPTY,
    "calculated": Look.PASSED,
    "confirmed": Look.PASSED,
}
_HEADERS = (
    ColumnHead("No.", align="right"),
    ColumnHead("Figure", 20, "right"),
    ColumnHead("Status"),
    ColumnHead("Source's value", 20, "right"),
    ColumnHead("Cause or note", 36),
    ColumnHead("Contradicts no.", align="right", optional=True),
    ColumnHead("Where", 28),
    ColumnHead("In the document", 50),
    ColumnHead("File", 30),
    ColumnHead("Page", align="right"),
    ColumnHead("Quote", 50),
    ColumnHead("Row and column in the source", 32, optional=True),
    ColumnHead("Sign-off", 32, optional=True),
)


def write_audit(book: Book, outline: Outline) -> None:
    """Add the sheets of a report that is an audit."""
    report, audit = outline.report, outline.report.audit or Audit(document="")
    summary, figures = map(book.sheet, ("Summary", "Figures"))
    summary.widths(18, 18, 96)
    # Over an audit, "Complete" would read as a verdict on the document.
    write_title(summary, outline, "" if report.status == "complete" else outline.words[f"report_{report.status}"])
    _write_counts(summary, audit, figures, outline.words)
    write_caveats(summary, outline)
    write_method(summary, outline)
    _write_figures(figures, audit, outline)


def _write_figures(sheet: Sheet, audit: Audit, outline: Outline) -> None:
    words = outline.words
    numbers = {figure.id: number for number, figure in enumerate(audit.figures, 1)}
    rows: list[tuple[Content, ...]] = []
    for number, figure in enumerate(audit.figures, 1):
        found = audited_provenance(figure, outline.notes.known)
        quotes = [f"{source_place(e, words)}: {quote}" if found.sources[1:] else quote for e, quote in found.sources]
        rows.append(
            (
                number,
                SheetCell(figure.text, Look.STRONG, align="right"),
                SheetCell(figure.status, _LOOKS[figure.status]),
                SheetCell(figure.expected, Look.SOURCED, align="right"),
                "\n".join(filter(None, (figure.reason, *provenance_notes(found, words)))),
                numbers.get(figure.contradicts) if figure.contradicts else None,
                figure.locator,
                figure.context,
                figure.source,
                figure.page,
                "\n".join(dict.fromkeys(quotes)),
                table_place(figure.check),
                signoff_sentence(outline.signoffs.get(figure.id), figure.status),
            )
        )
    sheet.table(_HEADERS, rows, frozen=3)


def _write_counts(sheet: Sheet, audit: Audit, figures: Sheet, words: Words) -> None:
    """The count by status, then each figure that differs with a link to its row in `figures`."""
    counts = Counter(figure.status for figure in audit.figures)
    sheet.row += 1
    counted = SheetCell("Figures", Look.HEADER, align="right")
    sheet.line(SheetCell("Status", Look.HEADER), counted, SheetCell("Meaning", Look.HEADER))
    for status, look in _LOOKS.items():
        sheet.line(SheetCell(status, look), counts[status], words[f"means_{status}"])
    sheet.line(SheetCell("All", Look.STRONG), SheetCell(len(audit.figures), Look.STRONG), SheetCell())
    if counts["differs"]:
        sheet.section("What differs")
        names = (SheetCell(name, Look.HEADER, align="right") for name in ("As written", "Source's value"))
        sheet.line(*names, SheetCell("Where, and the likely cause", Look.HEADER))
    for row, figure in enumerate(audit.figures, 1):
        if figure.status == "differs":
            source = f"{figure.source}, page {figure.page}" if figure.page else figure.source
            sheet.line(
                SheetCell(figure.text, Look.LINK, align="right", link=figures.address(row)),
                SheetCell(figure.expected, Look.SOURCED, align="right"),
                "\n".join(filter(None, (f"“{figure.context}”", figure.reason, source))),
            )
