"""A grid's sheets: the grid itself, its counts and key, the source of each cell, and what changed."""

from ....schema.evidence import Claim
from ....schema.grid import NUMERIC, Column, ColumnType, Grid, GridCell, Row, Value
from ....schema.text import counted
from ...outline import Outline
from ...outline.grid import grid_status
from ...outline.grid_cells import (
    cell_verdict,
    count_cells,
    current_value,
    explanation_of,
    is_only_a_quote,
    review_notes,
    value_text,
    without_quotes_as_values,
)
from ...provenance.quotes import SourceQuote, provenance_of
from .formulas import ExcelFormula
from .sheets import Book, ColumnHead, Content, Sheet, SheetCell, linked_rows
from .sources import SourcesSheet, provenance_notes, table_place
from .styles import Look
from .summary import write_caveats, write_method, write_title
from .values import ColumnFormat, date_cell, is_number, typed_cell

_KEY = (
    ("Blue", Look.SOURCED, "From a source. Select the cell to go to its quote, file and page."),
    ("Black", Look.FORMULA, "A live formula. It is empty where an input is empty or a divisor is zero."),
    ("Amber", Look.FLAGGED, "Flagged by a check or by a person. The cell's note says why."),
    ("Purple", Look.CORRECTED, "Corrected by a person. The cell's note gives their name and the source's value."),
    ("Unreviewed", Look.UNREVIEWED, "A passage, or a figure from a filing's notes, that no model has read. Check it."),
    ("Not stated", Look.EMPTY, "Nothing was found. The cell's note says how much was read. It is not a “no”."),
    ("Failed", Look.FAILED, "The cell could not be filled, for the reason in its note. It is not a “no”."),
)
_COUNTED = ("answered", "yes", "no", "unreviewed", "not_stated", "failed", "flagged")
_NOTES_WIDTHS = (26, 80, *(14,) * len(_COUNTED))
_EMPTY_LOOKS = {"failed": Look.FAILED, "not_stated": Look.EMPTY, "unreviewed": Look.UNREVIEWED}
_ALIGNMENT: dict[ColumnType, str] = {"text": "", "yes/no": "center"}
_AFTER_QUOTE = (
    ColumnHead("Row and column in the source", 40, optional=True),
    ColumnHead("Period", 26, optional=True),
    ColumnHead("Notes", 60, optional=True),
)


def write_grid(book: Book, outline: Outline) -> None:
    """Add the sheets of a report that is a grid."""
    report = outline.report
    grid = without_quotes_as_values(report.grid or Grid(columns=()), report.engine)
    cells, notes, sources = map(book.sheet, ("Grid", "Notes", "Sources"))
    _GridWriter(grid, outline, cells, sources).write()
    notes.widths(*_NOTES_WIDTHS)
    write_title(notes, outline, grid_status(report, grid, outline.words).text)
    write_caveats(notes, outline)
    _write_counts_and_key(notes, grid)
    write_method(notes, outline)
    if grid.changes:
        _write_changes(book.sheet("Changes"), grid)


def write_grid_of_question(book: Book, grid: Grid, outline: Outline) -> None:
    """Add the sheets for the sub-questions that were asked of each file."""
    cells, notes, sources = map(book.sheet, ("Grid", "Grid notes", "Grid sources"))
    _GridWriter(grid, outline, cells, sources).write()
    notes.widths(*_NOTES_WIDTHS)
    _write_counts_and_key(notes, grid)


class _GridWriter:
    def __init__(self, grid: Grid, outline: Outline, sheet: Sheet, sources: Sheet) -> None:
        self._grid, self._outline, self._sheet = grid, outline, sheet
        self._words, self._signoffs = outline.words, outline.signoffs
        about = (ColumnHead("Row", 34), ColumnHead("Column", 26), ColumnHead("Value", 26), ColumnHead("Status", 24))
        self._sources = SourcesSheet(sources, outline.words, about, _AFTER_QUOTE)
        self._formats = [ColumnFormat(c, [row.cells[n] for row in grid.rows]) for n, c in enumerate(grid.columns)]
        self._formulas = [ExcelFormula(c.formula, grid.columns) if c.formula else None for c in grid.columns]

    def write(self) -> None:
        label = ColumnHead("Row" if self._grid.named_rows else "File", 44)
        headers = [label, *map(_header, self._grid.columns, self._formats)]
        self._sheet.table(headers, [self._row(row, at) for at, row in enumerate(self._grid.rows, 1)])
        self._sheet.print_across()
        self._sheet.footer(
            "Blue: from a source. Black: a formula. Amber: flagged. Purple: corrected. Italic: no checked answer."
        )
        self._sources.write(frozen=2)

    def _row(self, row: Row, at: int) -> list[Content]:
        cells = [self._cell(row, n, at) for n in range(len(self._grid.columns))]
        if (linked := linked_rows(len(self._grid.rows), len(cells))) == len(self._grid.rows):
            return [row.label, *cells]
        label = SheetCell(row.label, link=cells[0].link, tip="The sources of this row")
        return [label, *(cells if at <= linked else (cell._replace(link="") for cell in cells))]

    def _cell(self, row: Row, n: int, at: int) -> SheetCell:
        column, cell, formula = self._grid.columns[n], row.cells[n], self._formulas[n]
        # A formula's inputs have lines of their own among the sources, next to its line.
        claims = [] if column.formula else self._outline.notes.claims(cell.claims)
        notes = self._notes(cell, column)
        link, tip = self._cite(row, cell, column, claims, notes)
        value, look = current_value(cell), self._look(cell, column)
        shown = SheetCell(None, align=_alignment(column))
        if formula or is_number(value):
            amount = value if is_number(value) else None
            live = formula.at(at) if formula and not (cell.correction and cell.correction.by) else ""
            shown = SheetCell(amount, Look.PLAIN, self._formats[n].of(amount, cell.currency), "right", live)
        elif cell.is_looked_up and column.type == "text" and isinstance(value, str):
            shown = typed_cell(value, ".")
        elif value is not None:
            shown = _cell_of(value, column.type)
        elif is_only_a_quote(cell):
            # One quote would make a column of numbers as wide as a paragraph.
            among_numbers = self._formats[n].has_numbers
            shown = shown._replace(value="Unreviewed") if among_numbers else SheetCell(f"Unreviewed: “{cell.text}”")
        else:
            shown = shown._replace(value="Failed" if cell.status == "failed" else "Not stated")
        # That code looked it up is no reason to mark a cell with a note, unless it lacks a review.
        is_routine = cell.is_looked_up and not cell.lacks_review
        comment = "\n".join(note for note in notes if not (is_routine and note == cell.reason))
        return shown._replace(look=look, link=link, tip=tip or comment or column.formula, comment=comment)

    def _look(self, cell: GridCell, column: Column) -> Look:
        signoff = self._signoffs.get(cell.id)
        if cell.correction and cell.correction.by:
            return Look.CORRECTED
        if current_value(cell) is None:
            return _EMPTY_LOOKS.get(cell_verdict(cell, column, ())[0], Look.EMPTY)
        if cell.flags or (signoff and signoff.state == "flagged"):
            return Look.FLAGGED_FORMULA if column.formula else Look.FLAGGED
        if cell.is_unreviewed_from_notes:
            return Look.UNREVIEWED
        return Look.FORMULA if column.formula else Look.SOURCED

    def _notes(self, cell: GridCell, column: Column) -> list[str]:
        coverage = [self._words[f"means_{cell.coverage}"]] if cell.status == "not_stated" and not column.formula else []
        return [*review_notes(cell, self._signoffs.get(cell.id)), *coverage, *explanation_of(cell, self._words)]

    def _cite(self, row: Row, cell: GridCell, column: Column, claims: list[Claim], notes: list[str]) -> tuple[str, str]:
        """Add the cell's lines to the Sources sheet, and return the link to them with its tip."""
        sources: list[SourceQuote] = []
        notes = [f"Formula: {column.formula}", *notes] if column.formula else [*notes]
        for claim in claims:
            provenance = provenance_of(claim, self._outline.notes.known)
            sources += provenance.sources
            notes += provenance_notes(provenance, self._words)
        status, check = cell_verdict(cell, column, claims)
        value = "" if is_only_a_quote(cell) else cell.text or value_text(cell.value)
        before = (row.label, column.name, value, self._status(cell, column, status))
        return self._sources.add(before, sources, (table_place(check), cell.period, "\n".join(dict.fromkeys(notes))))

    def _status(self, cell: GridCell, column: Column, status: str) -> Content:
        """What code has shown, and whether a model has reviewed it."""
        said = "Empty" if column.formula and status == "not_stated" else self._words[f"figure_{status}"].capitalize()
        if look := _EMPTY_LOOKS.get(status):
            return SheetCell(said, look)
        return f"{said}; {'reviewed' if cell.reviewed else 'not reviewed by a model'}"


def _write_counts_and_key(sheet: Sheet, grid: Grid) -> None:
    sheet.section(f"Columns, and their cells in {counted(len(grid.rows), 'row')}")
    names = (SheetCell(name.replace("_", " ").capitalize(), Look.HEADER, align="right") for name in _COUNTED)
    sheet.line(SheetCell("Column", Look.HEADER), SheetCell("Question or formula", Look.HEADER), *names)
    for n, column in enumerate(grid.columns):
        counts = count_cells(row.cells[n] for row in grid.rows)
        absent = () if column.type == "yes/no" else ("yes", "no")
        shown = (SheetCell() if name in absent else counts[name] for name in _COUNTED)
        sheet.line(column.name, SheetCell(column.formula or column.question), *shown)
    sheet.section("Key")
    for name, look, meaning in _KEY:
        sheet.line(SheetCell(name, look), meaning)
    units = "A cell holds whole units, and a percent as a fraction. An “m” shows millions, and is only a format."
    sheet.line("Units", units)
    if (linked := linked_rows(len(grid.rows), len(grid.columns))) < len(grid.rows):
        limit = f"Excel limits the links on a sheet, so below row {linked + 1:,} select the row's name for its sources."
        sheet.line("Links", limit)


def _write_changes(sheet: Sheet, grid: Grid) -> None:
    types: dict[str, ColumnType] = {column.name: column.type for column in grid.columns}
    headers = [ColumnHead("Row", 34), ColumnHead("Column", 26), ColumnHead("Before", 36), ColumnHead("After", 36)]
    rows = [
        (
            change.row,
            change.column,
            _changed_value(change.before, change.before_text, types.get(change.column, "text")),
            _changed_value(change.after, change.after_text, types.get(change.column, "text")),
            "\n".join(change.before_sources),
            "\n".join(change.after_sources),
        )
        for change in grid.changes
    ]
    sheet.table([*headers, ColumnHead("Source before", 44), ColumnHead("Source after", 44)], rows, frozen=2)


def _changed_value(value: Value, text: str, type_: ColumnType) -> SheetCell:
    if value is None:
        return SheetCell(text or "No value", Look.EMPTY)
    if is_number(value):
        written = typed_cell(text, ".")
        return SheetCell(value, Look.SOURCED, written.number_format if written.value == value else "")
    return _cell_of(value, type_)._replace(look=Look.SOURCED, align="")


def _cell_of(value: Value, type_: ColumnType) -> SheetCell:
    if type_ == "date" and isinstance(value, str):
        return date_cell(value)
    return SheetCell(value_text(value), align=_ALIGNMENT.get(type_, "right"))


def _header(column: Column, form: ColumnFormat) -> ColumnHead:
    unit = form.unit if column.type in NUMERIC or column.formula else ""
    name = f"{column.name} ({unit})" if unit and not column.name.endswith(f"({unit})") else column.name
    return ColumnHead(name, 44, _alignment(column), column.formula or column.question)


def _alignment(column: Column) -> str:
    return "right" if column.formula else _ALIGNMENT.get(column.type, "right")
