"""A question's sheets: its answer, its tables as typed cells, and the source of each figure."""

from collections.abc import Iterable, Sequence

from ....schema.artifacts import Chart, Table, labelled
from ....schema.cells import FigureCheck
from ....schema.evidence import Claim, Evidence, Statement
from ...outline import Outline
from ...outline.builder import OutlineBuilder
from ...outline.grid_cells import value_text
from ...outline.lines import WRAPS, Line
from ...outline.question import question_status
from ...outline.signoffs import signoff_sentence
from ...provenance.quotes import provenance_of
from .grid import write_grid_of_question
from .sheets import Book, ColumnHead, Sheet, SheetCell
from .sources import SourcesSheet, provenance_notes, source_place, table_place
from .styles import Look
from .summary import write_caveats, write_method, write_title
from .values import typed_cell

MOST_PLACES = 4
"""Beside one statement. A count over the files may rest on hundreds, which the Sources sheet lists."""
_BEFORE_SOURCE = (
    ColumnHead("Figure", 18, "right"),
    ColumnHead("Section", 20),
    ColumnHead("Statement", 50),
    ColumnHead("Status", 20),
)
_AFTER_QUOTE = (ColumnHead("Row and column in the source", 32, optional=True), ColumnHead("Notes", 40, optional=True))


def write_question(book: Book, outline: Outline) -> None:
    """Add the sheets of a report that answers a question."""
    report, answer = outline.report, book.sheet("Answer")
    tables = [(book.sheet(f"Table {n}"), table) for n, table in enumerate(report.tables, 1)]
    charts = [(book.sheet(f"Chart data {n}"), chart) for n, chart in enumerate(report.charts, 1)]
    writer = _QuestionWriter(outline, book.sheet("Sources"))
    writer.write_answer(answer)
    for sheet, table in tables:
        writer.write_table(sheet, table)
    for sheet, chart in charts:
        writer.write_chart(sheet, chart)
    writer.write_sources()
    if report.grid:
        write_grid_of_question(book, report.grid, outline)


class _QuestionWriter:
    def __init__(self, outline: Outline, sources: Sheet) -> None:
        self._outline, self._report, self._words = outline, outline.report, outline.words
        self._known, self._claims = outline.notes.known, outline.notes.claims
        self._builder = OutlineBuilder(outline.report)
        self._sources = SourcesSheet(sources, self._words, _BEFORE_SOURCE, _AFTER_QUOTE)

    def write_answer(self, sheet: Sheet) -> None:
        report, words = self._report, self._words
        sheet.widths(100, 42, 9)
        write_title(sheet, self._outline, question_status(report, words).text)
        if report.status == "failed":
            sheet.prose(words["no_answer"], Look.STRONG)
        self._section(sheet, "Answer", [report.answer] if report.answer else [], judged=True)
        self._section(sheet, "Summary" if report.answer else "Answer", report.summary)
        write_caveats(sheet, self._outline)
        self._section(sheet, words["findings"], report.findings)
        for section in report.analysis:
            self._section(sheet, section.heading or words["analysis"], section.statements)
        self._section(sheet, words["conclusions"], report.conclusions, judged=True)
        write_method(sheet, self._outline)

    def write_table(self, sheet: Sheet, table: Table) -> None:
        rows = [[self._cell(table.title, *cell) for cell in labelled(table, row)] for row in table.rows]
        _write_table(sheet, table.title, table.columns, rows)

    def write_chart(self, sheet: Sheet, chart: Chart) -> None:
        """A chart's points, one to a row."""
        rows: list[list[SheetCell]] = []
        for point in chart.points:
            where = ", ".join(filter(None, (value_text(point.x), point.series)))
            cited = [self._known[point.cites]] if point.cites in self._known else []
            link, tip = self._add(value_text(point.y), chart.title, where, cited, None)
            shown = typed_cell(f"{point.y:,.15g}", ".").number_format
            value = SheetCell(point.y, Look.SOURCED, shown, link=link, tip=tip)
            rows.append([SheetCell(point.x), SheetCell(point.series), value])
        names = (chart.x_label or "Point", "Series", chart.y_label or self._words["value"])
        _write_table(sheet, chart.title, names, rows)

    def write_sources(self) -> None:
        """Last, once the other sheets have added their lines. The sides of each contradiction close the list."""
        for claim in self._claims(id_ for dispute in self._report.contradictions for id_ in dispute.claims):
            side = Statement(text=claim.text, claims=(claim.id,))
            self._cite(side, self._builder.statement(side), self._words["before_use"])
        self._sources.write(frozen=1)

    def _section(self, sheet: Sheet, heading: str, statements: Sequence[Statement], judged: bool = False) -> None:
        if statements:
            sheet.section(heading)
        for statement in statements:
            line = self._builder.statement(statement, judged=judged)
            text = "".join(WRAPS.get(s.style, "{}").format(s.text) for s in line if s.style != "citation")
            link, _ = self._cite(statement, line, heading)
            claims = self._claims(statement.claims)
            sources = (source for claim in claims for source in provenance_of(claim, self._known).sources)
            named = [*dict.fromkeys(source_place(source.evidence, self._words) for source in sources)]
            more = [f"and {len(named) - MOST_PLACES:,} more"] if named[MOST_PLACES:] else []
            places = SheetCell("\n".join((*named[:MOST_PLACES], *more)), Look.QUIET)
            sheet.line(text, places, SheetCell("Source", Look.LINK, link=link) if named else SheetCell())

    def _cell(self, title: str, statement: Statement, label: str) -> SheetCell:
        if not statement.claims:
            return SheetCell(statement.text)
        line = self._builder.statement(statement, label=label)
        link, tip = self._cite(statement, line, title, label)
        signoffs = [span.figure.signoff for span in line if span.figure and span.figure.signoff]
        notes = [*map(signoff_sentence, signoffs), *(span.text.capitalize() for span in line if span.style == "tag")]
        look = Look.FLAGGED if any(s.state == "flagged" or s.corrected for s in signoffs) else Look.SOURCED
        shown = typed_cell(statement.text, self._words["decimal_mark"]) if label else SheetCell(statement.text)
        return shown._replace(look=look, link=link, tip=tip, comment="\n".join(notes))

    def _cite(self, statement: Statement, line: Line, section: str, label: str = "") -> tuple[str, str]:
        """Add lines to the Sources sheet for each figure, or for the statement if it has none. Links to the first."""
        said, claims = f"{label}: {statement.text}" if label else statement.text, self._claims
        links = [
            self._add(figure.text, section, said, claims(figure.claims), figure.check, signoff_sentence(figure.signoff))
            for span in line
            if (figure := span.figure)
        ]
        return links[0] if links else self._add("", section, said, claims(statement.claims), None)

    def _add(
        self,
        figure: str,
        section: str,
        said: str,
        cited: Iterable[Evidence | Claim],
        check: FigureCheck | None,
        signed: str = "",
    ) -> tuple[str, str]:
        links: list[tuple[str, str]] = []
        for item in cited:
            found = provenance_of(item, self._known, check)
            notes = "\n".join(filter(None, (signed, *provenance_notes(found, self._words))))
            before = (SheetCell(figure, align="right"), section, said, self._status(item, check))
            links.append(self._sources.add(before, found.sources, (table_place(check), notes)))
        return links[0] if links else ("", "")

    def _status(self, item: Evidence | Claim, check: FigureCheck | None) -> str:
        """What code has shown, and whether a model has reviewed it."""
        if item.kind == "reasoned":
            shown = self._words["kind_reasoned"]
        elif not self._report.checked:
            shown = "not checked"
        else:
            shown = check.status if check else self._words.get(f"kind_{item.kind}", "quoted")
        review = "reviewed" if isinstance(item, Claim) and item.reviewed else "not reviewed by a model"
        return f"{shown.capitalize()}, {review}"


def _write_table(sheet: Sheet, title: str, names: tuple[str, ...], rows: list[list[SheetCell]]) -> None:
    """A table under its title. A column that holds a number is set to the right, header and all."""
    rows = [row + [SheetCell()] * (len(names) - len(row)) for row in rows]
    aligns = ["right" if any(isinstance(row[n].value, float) for row in rows) else "" for n in range(len(names))]
    aligned = [[cell._replace(align=align) for cell, align in zip(row, aligns, strict=True)] for row in rows]
    if headers := [ColumnHead(name, 50, align) for name, align in zip(names, aligns, strict=True)]:
        sheet.table(headers, aligned, title=title)
