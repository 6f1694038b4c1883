"""Tables and sections for the report, made of claims."""

from collections.abc import Iterable

from ..config.settings import Settings
from ..grounding.prose import check_statement, marks_absence, redactor
from ..schema.artifacts import Artifacts, Section, Table
from ..schema.errors import ToolError
from ..schema.evidence import Citable, Claim, Statement
from ..schema.record import Record
from ..sources.documents.library import Library
from .tool import Tool, ToolResult, tool


class LabelledRow(Record):
    label: str
    cells: tuple[Statement, ...]


def tools(settings: Settings, library: Library) -> list[Tool]:
    return [tool(write_table), tool(write_section)]


def write_table(title: str, columns: list[str], rows: list[LabelledRow], cited: Citable) -> ToolResult:
    """Add a comparison table to the report. columns names the labels' column, then one for each cell. Each cell
    is a few words or a figure with its unit, and cites its claims; where there is none, write n/a. The same
    title replaces the table."""
    if len(columns) < 2 or not rows or not all(row.label for row in rows):
        raise ToolError("A table needs at least two columns and a row, and each row a label.")
    if uneven := [row.label for row in rows if len(row.cells) != len(columns) - 1]:
        raise ToolError(f'"{uneven[0]}" needs {len(columns) - 1} cells, one for each column after the first.')
    claims = claims_in(cited)
    problems = label_problems([title, *columns, *(row.label for row in rows)], claims.values())
    for row in rows:
        problems += [] if any(cell.claims for cell in row.cells) else [f'"{row.label}" cites no claim: leave it out.']
        for column, cell in zip(columns[1:], row.cells, strict=True):
            label = f"{row.label}, {column}"
            absent = not cell.claims and marks_absence(cell.text)
            if not absent and not (check := check_statement(cell, claims, query="", label=label)).ok:
                problems.append(f'"{label}": {check.reason}')
    refuse_if_any(problems)
    cells = tuple((Statement(text=row.label), *row.cells) for row in rows)
    table = Table(title=title, columns=tuple(columns), rows=cells)
    return ToolResult(artifacts=Artifacts(tables=(table,)), note="The table is in the report.")


def write_section(heading: str, statements: list[Statement], cited: Citable) -> ToolResult:
    """Add a section to the report. Each statement is one sentence that says no more than the claims it cites.
    The same heading replaces the section."""
    if not statements:
        raise ToolError("A section needs at least one statement.")
    claims = claims_in(cited)
    checks = [(statement, check_statement(statement, claims, query="")) for statement in statements]
    problems = [f'"{statement.text[:80]}": {check.reason}' for statement, check in checks if not check.ok]
    refuse_if_any(problems + label_problems([heading], claims.values()))
    section = Section(heading=heading, statements=tuple(statements))
    return ToolResult(artifacts=Artifacts(sections=(section,)), note="The section is in the report.")


def claims_in(cited: Citable) -> dict[str, Claim]:
    return {id_: item for id_, item in cited.items() if isinstance(item, Claim)}


def label_problems(labels: Iterable[str], claims: Iterable[Claim]) -> list[str]:
    """Return a problem for each label that holds a figure or source which none of the claims has."""
    redact = redactor([claim.text for claim in claims])
    return [
        f'"{label}" holds a figure or source that no cited claim has.' for label in labels if redact(label) != label
    ]


def refuse_if_any(problems: list[str]) -> None:
    if problems:
        raise ToolError(f"Nothing was added. {' '.join(problems[:10])}")
