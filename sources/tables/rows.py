"""A sheet as rows of text, whatever kind of file it came from."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...schema.errors import InputError

MOST_CELLS = 20_000_000
UNSTYLED = "was read without its number formats, hidden rows and struck-out text: save it as .xlsx to have them read"

_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")
# After 10, raised digits are a power.
_RAISED = re.compile(r"(?<=[\d%)])(?<!(?<![\d.,])10) ?⁽?([⁰¹²³⁴-⁹]+(?:,[⁰¹²³⁴-⁹]+)*)⁾?")


class MergedBlank(str):
    """A blank cell that is merged with the one to its left."""

    __slots__ = ()


class SheetRow(NamedTuple):
    number: int
    """As a spreadsheet program shows it."""
    cells: list[str]
    gap: bool = False
    """Whether the row above it is blank."""
    hidden: bool = False

    @property
    def filled(self) -> int:
        """How many of its cells aren't blank."""
        return len(self.cells) - self.cells.count("")

    @property
    def first_filled(self) -> str:
        return next(filter(None, self.cells))

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class SourceSheet:
    name: str
    rows: list[SheetRow]
    """The rows that aren't blank."""
    delimiter: str = ""
    hidden_columns: frozenset[int] = frozenset()
    struck: Sequence[tuple[int, int]] = ()
    """The row number and column of each cell whose text, or part of it, is struck out and so left out."""
    hidden: bool = False
    unstyled: bool = False
    """Whether only its values could be read, and not its formats."""
    doubts: tuple[str, ...] = ()
    """Anything else that a reader of its tables must know."""
    unsaved_formulas: int = 0


def rows_of(records: Iterable[tuple[int, list[str]]]) -> list[SheetRow]:
    """Return the numbered records as tidy rows, leaving out blank ones. Raises `InputError` past `MOST_CELLS`."""
    rows: list[SheetRow] = []
    count = 0
    for number, record in records:
        if not (joined := "".join(record)).strip():
            continue
        if not (joined.isascii() and joined.isprintable()):
            record = [tidy(cell) if type(cell) is str else cell for cell in record]
        elif " " in joined:
            record = [cell.strip() if type(cell) is str else cell for cell in record]
        while record and not record[-1] and not isinstance(record[-1], MergedBlank):
            record.pop()
        check_cells(count := count + len(record))
        if any(record):
            rows.append(SheetRow(number, record, bool(rows) and number > rows[-1].number + 1))
    return rows


def tidy(cell: str) -> str:
    """Return the cell on one line, with no invisible characters, and a footnote's mark set apart from its figure."""
    cell = " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).split())
    return _RAISED.sub(lambda mark: f" [{unicodedata.normalize('NFKC', mark[1])}]", cell)


def check_cells(count: int) -> None:
    """Raise `InputError` if a sheet of `count` cells is too large to read."""
    if count > MOST_CELLS:
        raise InputError(f"a sheet has more than the limit of {MOST_CELLS:,} cells: split it")
