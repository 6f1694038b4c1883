"""What every format says of a grid's cell: its value, its status, and why it is empty."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal

from ...schema.cells import FigureCheck
from ...schema.evidence import Claim
from ...schema.grid import NUMERIC, Column, Grid, GridCell, Value
from ...schema.signoffs import SignOff
from ..phrases import Words
from .lines import ReviewStatus
from .signoffs import signoff_sentence


def current_value(cell: GridCell) -> Value:
    """Return the value to show and to calculate with: a correction if there is one, and otherwise the source's."""
    return cell.correction.value if cell.correction else cell.value


def value_text(value: Value) -> str:
    """Return a value as plain text. A number is written in full, with no exponent or separators."""
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, float):
        return f"{Decimal(f'{value:.15g}'):f}"
    return "" if value is None else str(value)


def is_date(value: Value) -> bool:
    """Whether a value is an ISO year, month or day."""
    return isinstance(value, str) and bool(re.fullmatch(r"\d{4}(-\d\d){0,2}", value))


def is_only_a_quote(cell: GridCell) -> bool:
    """Whether the cell holds a passage that no model has read, and no value."""
    return cell.value is None and cell.status == "answered"


def is_unreviewed(cell: GridCell) -> bool:
    """Whether the cell holds words, a yes or no, or a line from a filing's notes, that nobody has vouched for."""
    worded = isinstance(cell.value, bool | str) and not is_date(cell.value)
    return is_only_a_quote(cell) or cell.is_unreviewed_from_notes or (worded and cell.lacks_review)


def without_quotes_as_values(grid: Grid, engine: str) -> Grid:
    """Return the grid with no value in a text cell that the extractive engine filled with a mere quote."""
    quoted = {column.name for column in grid.columns if column.type == "text"}
    if engine != "extractive" or not quoted:
        return grid

    def emptied(cell: GridCell) -> GridCell:
        return cell.but(value=None) if cell.column in quoted and not cell.is_looked_up else cell

    return grid.but(rows=[row.but(cells=[*map(emptied, row.cells)]) for row in grid.rows])


def cell_verdict(cell: GridCell, column: Column, claims: Sequence[Claim]) -> tuple[ReviewStatus, FigureCheck | None]:
    """Return a cell's status and, if its value was read from a figure in one of its `claims`, that figure's check."""
    if cell.status != "answered":
        return cell.status, None
    if column.formula:
        return "unreviewed" if is_unreviewed(cell) else "calculated", None
    dated = column.type == "date"
    held = [(c, f) for c in claims for f in c.figures if f.is_date == dated and f.status != "unchecked"]
    if held and cell.value is not None and (column.type in (*NUMERIC, "date") or cell.is_looked_up):
        claim, check = max(held, key=lambda pair: len(pair[1].text) * (pair[1].text in cell.text))
        # The check shows that the row has this value, and not that it is the row which the column asks for.
        status = "unreviewed" if cell.is_unreviewed_from_notes else check.status
        return status, check.model_copy(update={"cites": claim.id})
    return "unreviewed" if is_unreviewed(cell) else "quoted", None


def count_cells(cells: Iterable[GridCell]) -> Counter[str]:
    """Count cells by status, with `unreviewed` apart from `answered`. Also count the `yes`, `no` and `flagged`."""
    counts = Counter[str]()
    for cell in cells:
        counts["unreviewed" if is_unreviewed(cell) else cell.status] += 1
        counts["flagged"] += bool(cell.flags)
        if isinstance(cell.value, bool):
            counts["yes" if cell.value else "no"] += 1
    return counts


def explanation_of(cell: GridCell, words: Words) -> list[str]:
    """Return sentences on how a cell was filled or why it is empty, and on what was searched for and read."""
    said = [cell.reason]
    said += [words["gap_searched"].format(queries="; ".join(f"“{s}”" for s in cell.searches))] if cell.searches else []
    said += [words["pages_read"].format(pages="; ".join(cell.pages))] if cell.pages else []
    return list(filter(None, said))


def review_notes(cell: GridCell, signoff: SignOff | None) -> list[str]:
    """Return English sentences on a cell's correction and its sign-off, and then its flags."""
    return list(filter(None, (_correction_sentence(cell), signoff_sentence(signoff), *cell.flags)))


def _correction_sentence(cell: GridCell) -> str:
    if not (correction := cell.correction):
        return ""
    own = "no value" if cell.value is None else cell.text or value_text(cell.value)
    if correction.by:
        return f"Corrected by {correction.by} to {correction.text}. The source gives {own}."
    return f"With corrected inputs it is {correction.text or 'empty'}. The sources' own values give {own}."
