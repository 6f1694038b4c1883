"""Starting a grid from an earlier one: which cells still hold, and which have changed."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from ...config.terms import terms_in
from ...grounding.claims import Ungrounded
from ...grounding.match.support import Support
from ...grounding.values import read_value
from ...report.report import Report
from ...schema.evidence import Citable, Claim, Evidence, by_id, cited_records
from ...schema.grid import Change, Column, Grid, GridCell, Row
from ...schema.rows import EarlierCell, RowTask
from ..run import Run


class EarlierGrid:
    """The grid that a new one starts from."""

    def __init__(self, report: Report, columns: Sequence[Column], run: Run) -> None:
        self._grid = report.grid or Grid(columns=())
        self._rows = {row.label: row for row in self._grid.rows}
        self._known = by_id(report.evidence, report.claims)
        self._by_model = run.has_model
        self._was_by_model = report.engine != "extractive"
        was = {column.name: column for column in self._grid.columns}
        # A new formula makes numbers of the text columns that it names.
        self._now_numbers = {c.name: c for c in columns if c.type == "number" and was.get(c.name) == c.but(type="text")}

        def is_same(column: Column) -> bool:
            then, now = (terms_in(t, column.name, column.question) for t in (self._grid.terms, run.settings.terms))
            return then == now and (was.get(column.name) == column or column.name in self._now_numbers)

        self._same = {column.name for column in columns if not column.formula and is_same(column)}

    def carry_over(self, row: RowTask) -> tuple[RowTask, list[Evidence | Claim]]:
        """Return the row with its earlier cells that still hold, and the claims and evidence that those cite."""
        last = self._rows.get(row.label) or Row(label=row.label)
        is_unchanged = (last.sources, last.hashes) == (
            tuple(f.source for f in row.files),
            tuple(f.hash for f in row.files),
        )
        held = (cell for cell in last.cells if is_unchanged and self._still_holds(cell, row))
        cells = {cell.column: kept for cell in held if (kept := self._in_new_type(_as_filled(cell), row))}
        before = {cell.column: self._as_earlier(cell, is_unchanged) for cell in last.cells}
        records = cited_records((id_ for cell in cells.values() for id_ in cell.claims), self._known)
        # A cell that the verifier never saw needs only its review.
        waiting = [name for name, cell in cells.items() if self._by_model and cell.lacks_review]
        again = {id_ for name in waiting for id_ in cells[name].claims}
        records = [record.but(reviewed=False) if record.id in again else record for record in records]
        return row.but(cells=cells, before=before, unreviewed=waiting), records

    def dropped(self, labels: set[str]) -> Iterator[Change]:
        """Yield a change for each value of an earlier row that isn't among `labels`."""
        for row in (row for row in self._grid.rows if row.label not in labels):
            for cell in (cell for cell in row.cells if cell.value is not None):
                was = {"before_text": cell.text, "before_sources": _sources(cell, self._known)}
                yield Change(row=row.label, column=cell.column, before=cell.value, after=None).but(**was)

    def _as_earlier(self, cell: GridCell, is_unchanged: bool) -> EarlierCell:
        may_recur = is_unchanged and cell.is_looked_up and cell.column in self._same - self._now_numbers.keys()
        passed = _as_filled(cell) if may_recur and cell.reviewed else None
        return EarlierCell(value=cell.value, text=cell.text, sources=_sources(cell, self._known), passed=passed)

    def _in_new_type(self, cell: GridCell, row: RowTask) -> GridCell | None:
        """Read a text that is only a number as that number. Returns None if the cell has to be filled again."""
        if cell.column not in self._now_numbers or cell.status != "answered":
            return cell
        # Looking up again is free, and a passage that no model has read is no answer yet.
        if cell.reviewed and not cell.is_looked_up and isinstance(claim := self._known[cell.claims[0]], Claim):
            cited = [Support.of(self._known[citation.id], citation.quote) for citation in claim.citations]
            with suppress(Ungrounded):
                read = read_value(cell.text, self._now_numbers[cell.column], claim.text, cited, row.period)
                if read.text == cell.text:  # The number in "waived (normally $500)" is not the answer.
                    return cell.but(**read._replace(flags=(*read.flags, *cell.flags))._asdict())
        return None

    def _still_holds(self, cell: GridCell, row: RowTask) -> bool:
        if cell.column not in self._same or cell.status == "failed":
            return False
        if cell.is_looked_up:  # It costs nothing to look again, and a new filing may have recast it.
            return not row.later
        # A cell that was filled with no model is filled again when there is one.
        return self._was_by_model or cell.reviewed or cell.coverage == "whole" or not self._by_model


def _as_filled(cell: GridCell) -> GridCell:
    """Return the cell without the flags from its column, its id and any person's correction."""
    own = [flag for flag in cell.flags if flag not in cell.column_flags]
    return cell.but(flags=own, column_flags=(), id="", correction=None)


def _sources(cell: GridCell, known: Citable) -> tuple[str, ...]:
    cited = (
        item for item in cited_records(cell.claims, known) if isinstance(item, Evidence) and item.kind == "passage"
    )
    return tuple(dict.fromkeys(", ".join(filter(None, (item.source, item.locator))) for item in cited))


def changes_in(before: Mapping[str, EarlierCell] | None, row: Row, known: Citable) -> Iterator[Change]:
    """Yield the cells whose values differ from `before`. A new row or column has no changes."""
    for cell in row.cells:
        was = (before or {}).get(cell.column)
        # A column that a new formula has made a number says the same as before.
        if was and was.value != cell.value and not (was.value == was.text == cell.text):
            yield Change(
                row=row.label,
                column=cell.column,
                before=was.value,
                after=cell.value,
                before_text=was.text,
                after_text=cell.text,
                before_sources=was.sources,
                after_sources=_sources(cell, known),
            )
