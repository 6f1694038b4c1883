"""The grid: the same questions asked of every file, as columns, rows and their cells."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from .record import Record, content_id

MOST_COLUMNS = 50

ColumnType = Literal["text", "number", "money", "percent", "date", "yes/no"]
NUMERIC: tuple[ColumnType, ...] = ("number", "money", "percent")
CellStatus = Literal[
    "answered",  # by an accepted claim, or by a formula over such
    "not_stated",  # the row's files seem not to say; `coverage` tells what that is worth
    "failed",  # unreadable, refused, withdrawn or unfunded, and so never a "no"
]
Coverage = Literal["whole", "searched"]
Value = bool | int | float | str | None
"""A number in whole units (dollars, not millions; a percent as a fraction), an ISO date, a boolean or text."""


class Column(Record):
    name: str
    type: ColumnType = "text"
    question: str = Field(default="", description="What to ask of one file, if the name doesn't say")
    formula: str = ""
    """Arithmetic over other columns, as `[Net income] / [Total revenue]`. Code computes it."""

    if TYPE_CHECKING:  # Pydantic gives a frozen model its hash only at run time.

        def __hash__(self) -> int: ...


class Correction(Record):
    """A value that a person has put beside a cell's own, or that a formula gives from such values."""

    value: Value
    text: str
    by: str = ""
    """Who made it. Empty for a formula's."""


class GridCell(Record):
    column: str
    status: CellStatus
    value: Value = None
    """None if it isn't answered, or if no model has read the passage that is quoted in `text`."""
    text: str = ""
    """The value in words for the reader, such as `$32,765 million` or `Yes`."""
    claims: tuple[str, ...] = ()
    """The claims that it rests on. A formula's are those of its inputs."""
    coverage: Coverage = "searched"
    reviewed: bool = False
    reason: str = ""
    """Why it is empty, or what else the reader needs to know of how it was filled."""
    flags: tuple[str, ...] = ()
    """Sentences in which code doubts it: out of scale, another currency or period, recast."""
    column_flags: tuple[str, ...] = ()
    """Those of `flags` that come from comparing it with the rest of its column."""
    review_flags: tuple[str, ...] = ()
    """Those of `flags` that come from the verifier's last review."""
    is_looked_up: bool = False
    """Whether code found it in a table, with no model."""
    is_from_notes: bool = False
    """Whether that table is outside a filing's main statements, where a line may only look like the measure.

    A formula's cell has it while an input from such a table lacks its review.
    """
    currency: str = ""
    """As the source prints it."""
    period: str = ""
    searches: tuple[str, ...] = ()
    pages: tuple[str, ...] = ()
    """What was searched for, and what was read, before it was left empty."""
    id: str = ""
    """What a sign-off names. It changes whenever the cell does."""
    correction: Correction | None = None

    @property
    def lacks_review(self) -> bool:
        """Whether it has an answer that the verifier hasn't passed, and that lookup can't vouch for alone."""
        return self.status == "answered" and not self.reviewed and (self.is_from_notes or not self.is_looked_up)

    @property
    def is_unreviewed_from_notes(self) -> bool:
        """Whether its figure rests on a line from a filing's notes that the verifier hasn't passed."""
        return self.is_from_notes and self.lacks_review

    def identified(self, row: str) -> "GridCell":
        """Return the cell with the `id` that its row's label and its content give it."""
        return self.but(id=content_id("g", row, self.column, self.status, self.value, self.claims))


class Row(Record):
    label: str
    sources: tuple[str, ...] = ()
    cells: tuple[GridCell, ...] = ()
    """One for each column, in their order."""
    hashes: tuple[str, ...] = ()
    """Of its sources when they were read, by which a later run knows that they have changed."""


class Change(Record):
    """A cell that differs from the grid that this one started from."""

    row: str
    column: str
    before: Value
    after: Value
    before_text: str = ""
    after_text: str = ""
    before_sources: tuple[str, ...] = ()
    after_sources: tuple[str, ...] = ()
    """Each as a file and a place in it."""


class Grid(Record):
    columns: tuple[Column, ...]
    rows: tuple[Row, ...] = ()
    changes: tuple[Change, ...] = ()
    named_rows: tuple[str, ...] = ()
    """The labels of the rows that the user named. Any other row is a file."""
    every_file: bool = False
    """Whether each file has a row, so that a refresh gives one to a new file too."""
    terms: dict[str, str] = {}
    """The user's definitions that its columns use."""


class GridRequest(Record):
    """What a user asks for."""

    columns: tuple[Column, ...]
    rows: tuple[str, ...] | None = None
    """Names such as `Nike FY2021`. With none, each file is a row."""
    every_file: bool = False
    """Whether each file is a row as well as those that are named."""

    @property
    def query(self) -> str:
        """What lists of runs call it."""
        return f"Grid: {', '.join(column.name for column in self.columns)}"
