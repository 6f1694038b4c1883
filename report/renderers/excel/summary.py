"""What every kind of workbook says beside its figures: the title, the caveats, the method and the sign-offs."""

from ...outline import Outline
from ...outline.method import cost_sentence
from ...outline.signoffs import decision_of
from ...provenance.quotes import provenance_of
from .sheets import Book, ColumnHead, Sheet, SheetCell
from .sources import source_place
from .styles import Look
from .values import date_cell

_DECISIONS = {
    "ok": SheetCell("OK", Look.PASSED),
    "kept": SheetCell("Kept as written", Look.PASSED),
    "flagged": SheetCell("Flagged", Look.FLAGGED_FORMULA),
}


def write_title(sheet: Sheet, outline: Outline, status: str) -> None:
    """Write the title, the query, the status and the date."""
    report = outline.report
    sheet.prose(outline.title, Look.TITLE)
    if report.query != report.title:
        sheet.prose(report.query, Look.ASIDE)
    sheet.prose(" · ".join(filter(None, (status, report.created[:10]))), Look.ASIDE)
    if report.engine == "extractive":
        sheet.prose(
            "This was made with no model, so the meaning of its figures and quotes was not reviewed.", Look.ASIDE
        )


def write_caveats(sheet: Sheet, outline: Outline) -> None:
    """Write the contradictions with their sides, then the gaps, assumptions and warnings."""
    words, notes = outline.words, outline.notes
    caveats: list[str] = []
    for dispute in outline.report.contradictions:
        lines = [f"{words['contradiction']} {dispute.text}"]
        for claim in notes.claims(dispute.claims):
            places = (source_place(evidence, words) for evidence, _ in provenance_of(claim, notes.known).sources)
            lines.append(f"• {claim.text} ({'; '.join(places)})")
        caveats.append("\n".join(lines))
    caveats += [f"{words[kind]} {text}" for kind, text in outline.caveats.by_kind()]
    if caveats:
        sheet.section(words["before_use"])
    for caveat in caveats:
        sheet.prose(caveat)


def write_method(sheet: Sheet, outline: Outline) -> None:
    """Write a question's plan, the searches, routine warnings, the cost and the run's id, unless for a client."""
    report, words = outline.report, outline.words
    if outline.client:
        return
    sheet.section(words["method"])
    plan = [
        f"{entry.question} ({words[f'status_{entry.status}']})" for entry in report.plan if report.kind == "question"
    ]
    run = words["run"].format(run=report.run_id, engine=report.engine)
    for text in (*plan, *outline.caveats.routine, f"{cost_sentence(report.usage, words)} {run}"):
        sheet.prose(text, Look.ASIDE)


def write_signoffs(book: Book, outline: Outline) -> None:
    """Add a sheet of the sign-offs, if any applies."""
    rows = [
        (
            figure.where,
            figure.text,
            SheetCell(signoff.corrected, Look.PLAIN if signoff.corrected is None else Look.CORRECTED),
            _DECISIONS[decision_of(signoff, figure.status)],
            signoff.name,
            date_cell(signoff.time[:10]),
            signoff.note,
        )
        for figure in (outline.figures if outline.signoffs else ())  # Laying out a large grid takes seconds.
        if (signoff := figure.signoff)
    ]
    names = ("As written" if outline.report.audit else "Source's value", "Corrected to", "Mark", "By")
    headers = (ColumnHead("Figure", 56), *map(ColumnHead, names), ColumnHead("Date", align="right"))
    if rows:
        book.sheet("Sign-offs").table((*headers, ColumnHead("Note", 60)), rows)
