"""Sections, tables and charts. Every cell and point leads to a claim or to evidence."""

from collections.abc import Sequence
from typing import Literal, Protocol

from pydantic import Field

from .evidence import Statement
from .record import Record


class Section(Record):
    heading: str
    statements: tuple[Statement, ...]


class Table(Record):
    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Statement, ...], ...] = Field(description="One cell per column; the first is the row's label")


def labelled(table: Table, row: tuple[Statement, ...]) -> list[tuple[Statement, str]]:
    """Return a row's cells, each with its row and column as a label. The first cell's label is empty."""
    labels = (f"{row[0].text}, {column}" if n else "" for n, column in enumerate(table.columns))
    return list(zip(row, labels, strict=False))


class Point(Record):
    x: str | float
    y: float
    series: str = ""
    cites: str
    """The id of the evidence or claim that the value was read from."""


class Chart(Record):
    title: str
    kind: Literal["line", "bar", "scatter", "waterfall"]
    x_label: str = ""
    y_label: str = ""
    points: tuple[Point, ...]


class Artifacts(Record):
    sections: tuple[Section, ...] = ()
    tables: tuple[Table, ...] = ()
    charts: tuple[Chart, ...] = ()

    def __or__(self, later: "Artifacts") -> "Artifacts":
        """Both sets, where a later artifact replaces an earlier one of the same title."""
        return Artifacts(
            sections=tuple({s.heading: s for s in self.sections + later.sections}.values()),
            tables=tuple({t.title: t for t in self.tables + later.tables}.values()),
            charts=tuple({c.title: c for c in self.charts + later.charts}.values()),
        )

    def cited(self) -> list[str]:
        """Return the id of each claim and piece of evidence that they cite."""
        statements = [s for section in self.sections for s in section.statements]
        statements += [cell for table in self.tables for row in table.rows for cell in row]
        return [id_ for s in statements for id_ in s.claims] + [p.cites for c in self.charts for p in c.points]


class Prose(Protocol):
    """A draft or a report."""

    @property
    def answer(self) -> Statement | None: ...
    @property
    def summary(self) -> Sequence[Statement]: ...
    @property
    def findings(self) -> Sequence[Statement]: ...
    @property
    def analysis(self) -> Sequence[Section]: ...
    @property
    def conclusions(self) -> Sequence[Statement]: ...
    @property
    def tables(self) -> Sequence[Table]: ...


def statements_in(written: Prose) -> list[tuple[Statement, str | None]]:
    """Return every statement of a draft or report, with None for prose and a label for a table's cell."""
    analysis = [statement for section in written.analysis for statement in section.statements]
    opening = filter(None, (written.answer, *written.summary))
    prose = [(s, None) for s in (*opening, *written.findings, *analysis, *written.conclusions)]
    return [*prose, *(cell for table in written.tables for row in table.rows for cell in labelled(table, row))]
