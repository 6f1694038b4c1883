"""A row of a grid while it is being filled."""

from collections.abc import Iterable

from .grid import Column, GridCell, Value
from .record import Record

WHOLE = 240_000
"""Bytes of text, about 60,000 tokens, up to which a row's files are read whole."""
SMALL = 12_000
"""Up to this, reading them again costs no more than a search would."""


class RowFile(Record):
    source: str
    folder: str
    hash: str
    size: int = 0
    """Bytes of its text. 0 if none could be read."""
    problem: str = ""
    """Why it, or a part of it, couldn't be read."""


class EarlierCell(Record):
    """What the grid that this one starts from had in a cell that is being filled again."""

    value: Value = None
    text: str = ""
    sources: tuple[str, ...] = ()
    passed: GridCell | None = None
    """The cell, if the verifier passed it for the same column and files. To find it again needs no second review."""


class RowTask(Record):
    label: str
    files: tuple[RowFile, ...] = ()
    later: tuple[RowFile, ...] = ()
    """Its company's next filings, in which code looks for recast figures. No worker sees them."""
    period: str = ""
    """What a column means that names none."""
    parent: str = ""
    columns: tuple[Column, ...] = ()
    cells: dict[str, GridCell] = {}
    """By column. An open column may have one, which the reader gets if no later attempt does better."""
    open: tuple[str, ...] = ()
    """The columns that the next attempt works on."""
    unreviewed: tuple[str, ...] = ()
    """The columns whose cells wait for the verifier."""
    leads: tuple[str, ...] = ()
    """The ids of passages that were cited for the open columns, and are worth showing again."""
    was_read: bool = False
    """Whether a model has been through it once, so that a repair needs only the pages that bear on it."""
    before: dict[str, EarlierCell] | None = None
    """By column, if the grid starts from another."""

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def is_shown_whole(self) -> bool:
        """Whether the next attempt is shown all of its text."""
        return self.size <= (SMALL if self.was_read else WHOLE)

    @property
    def open_columns(self) -> list[Column]:
        return [column for column in self.columns if column.name in self.open]

    def failing(self, columns: Iterable[str], reason: str) -> "RowTask":
        """Return the row with these columns failed for `reason`. A cell that is `not_stated` already stays so."""
        names = [name for name in columns if name not in self.cells or self.cells[name].status != "not_stated"]
        return self.but(cells=self.cells | {n: GridCell(column=n, status="failed", reason=reason) for n in names})
