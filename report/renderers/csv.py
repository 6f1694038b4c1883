"""CSV: a grid as it stands, an audit's figures, or each figure of an answer with the source that gives it."""

import csv
import re
from collections.abc import Iterable, Iterator
from io import StringIO

from ...grounding.parse.figures import figures
from ...schema.audit import Audit
from ...schema.cells import FigureCheck
from ...schema.evidence import Claim, Evidence
from ...schema.grid import Column, Grid, GridCell
from ...sources.documents.reports import AUDIT_COLUMNS, GRID_MARK
from ..outline import Outline
from ..outline.blocks import Block, Bullets, Group, Heading, OutlineTable, Paragraph, Sides
from ..outline.grid_cells import current_value, is_only_a_quote, review_notes, value_text, without_quotes_as_values
from ..outline.lines import Line, text_of
from ..outline.signoffs import signoff_sentence
from ..provenance.quotes import audited_provenance, link_to, provenance_of

_ABOUT = ("figure", "statement", "section", "note", "kind", "figures_match", "meaning_reviewed")
_SOURCE = ("source", "locator", "page", "quote", "formula", "caution", "link")
_CELL = ("status", "row", "column")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?\d[\d,.]*%?")
Rows = list[tuple[object, ...]]


def render(outline: Outline) -> bytes:
    """Return the report as the bytes of a .csv file."""
    report = outline.report
    if report.audit:
        rows = _audit(report.audit, outline)
    elif report.grid and report.kind == "grid":
        rows = _grid(without_quotes_as_values(report.grid, report.engine), outline)
    else:
        rows = _question(outline)
    return csv_text(rows).encode()


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Return rows as CSV that a spreadsheet opens as it was written."""
    csv.writer(file := StringIO()).writerows(map(_inert, row) for row in rows)
    # Without the byte order mark, Excel reads UTF-8 as the local code page.
    return f"\ufeff{file.getvalue()}"


def _inert(value: object) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    text = "" if value is None else str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _grid(grid: Grid, outline: Outline) -> Rows:
    """The grid, and a last column of flags, corrections, sign-offs and missing reviews if it has any."""
    rows: Rows = [(GRID_MARK, *(column.name for column in grid.columns), "notes (vmao grid)")]
    for row in grid.rows:
        notes = [f"{c.column}: {note}" for c in row.cells for note in review_notes(c, outline.signoffs.get(c.id))]
        notes += [f"{c.column}: {outline.words['means_unreviewed']}" for c in row.cells if c.is_unreviewed_from_notes]
        rows.append((row.label, *map(_cell, row.cells, grid.columns), "\n".join(notes)))
    return _without_empty_last_column(rows)


def _cell(cell: GridCell, column: Column) -> str:
    if (value := current_value(cell)) is not None:
        return value_text(value)
    if is_only_a_quote(cell):
        return f"unreviewed: {cell.text}"
    if cell.status == "failed":
        return ": ".join(filter(None, ("failed", cell.reason)))
    return "" if column.formula else "not stated"


def _audit(audit: Audit, outline: Outline) -> Rows:
    written = {figure.id: f"{figure.text}: {figure.context}" for figure in audit.figures}
    rows: Rows = [AUDIT_COLUMNS]
    for figure in audit.figures:
        found, check = audited_provenance(figure, outline.notes.known), figure.check
        quote = "\n".join(dict.fromkeys(source.quote for source in found.sources))
        verdict = (figure.text, figure.status, figure.expected, figure.reason, figure.context, figure.locator)
        source = (figure.source, figure.page, quote, check and check.row, check and check.column, found.formula)
        earlier = figure.contradicts and written.get(figure.contradicts)
        rows.append((*verdict, *source, earlier, signoff_sentence(outline.signoffs.get(figure.id), figure.status)))
    return rows


def _question(outline: Outline) -> Rows:
    """A row for each figure with the source that gives it. A calculated figure has a row for each input."""
    found = [
        (span.text, label + text_of(line), section, number, span.check, span.figure and span.figure.signoff)
        for section, label, line in _lines(outline.blocks, outline.title)
        for span in line
        for number in span.notes
        if span.style != "citation"
    ]
    stated = {(figure, number) for figure, _, _, number, _, _ in found}
    # The cells of a question's grid are listed by their claims.
    cells = {id_: f.signoff for f in outline.figures if f.record and f.signoff for id_ in f.claims}
    for number, item in enumerate(outline.notes.numbered, 1):
        signoff = cells.get(item.id)
        own = (_figures_of(item) or ([("", None)] if signoff else [])) if isinstance(item, Claim) else []
        where = (item.text, outline.words["sources"], number)
        found += [(text, *where, check, signoff) for text, check in own if signoff or (text, number) not in stated]
    rows = [
        (*about, number, *source, signoff_sentence(signoff))
        for *about, number, check, signoff in dict.fromkeys(found)
        for source in _sources(number, check, outline)
    ]
    return _without_empty_last_column([(*_ABOUT, *_SOURCE, *_CELL, "signoff"), *rows])


def _figures_of(claim: Claim) -> list[tuple[str, FigureCheck | None]]:
    if not claim.figures:  # A report of an earlier version has no verdicts.
        return [(figure.text, None) for figure in figures(claim.text)]
    return [(figure.text, figure) for figure in claim.figures if not figure.is_date]


def _lines(blocks: Iterable[Block], section: str) -> Iterator[tuple[str, str, Line]]:
    """Each line with its section, and for a cell its row and column."""
    for block in blocks:
        match block:
            case Heading(text):
                section = text
            case Paragraph(line):
                yield section, "", line
            case Bullets(lines) | Sides(_, lines):
                yield from ((section, "", line) for line in lines)
            case OutlineTable(title, columns, rows):
                for row in rows:
                    yield from ((title, f"{text_of(row[0])}, {c}: ", x) for c, x in zip(columns, row, strict=False))
            case Group("callout", title, inner):
                yield from _lines(inner, title)
            case _:
                pass


def _sources(number: int, check: FigureCheck | None, outline: Outline) -> Iterator[tuple[object, ...]]:
    """A figure's marks, with the source that gives it, or each that its calculation rests on."""
    item = outline.notes.numbered[number - 1]
    found = provenance_of(item, outline.notes.known, check)
    matched = outline.report.checked and item.kind != "reasoned"
    status = (check.status if check else "found") if matched else "unchecked"
    reviewed = isinstance(item, Claim) and item.reviewed
    marks = (item.kind, "no" if status in ("unchecked", "absent", "differs") else "yes", "yes" if reviewed else "no")
    formula, caution = found.formula, found.caution(outline.words)
    cell = (status, check and check.row, check and check.column)
    sources = found.sources if status != "unchecked" or not matched else []
    for e, quote in sources or [(Evidence(source="", text=""), "")]:
        yield (*marks, e.source, e.locator, e.page or "", quote, formula, caution, link_to(e), *cell)


def _without_empty_last_column(rows: Rows) -> Rows:
    return rows if any(row[-1] for row in rows[1:]) else [row[:-1] for row in rows]
