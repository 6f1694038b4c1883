"""Turns the rows of a query or an analysis into evidence, and reads them back."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from ..schema.errors import ToolError
from ..schema.evidence import Evidence
from ..sources.cutting import batches
from ..sources.tables.inventory import TablesRead
from ..sources.tables.query.database import QueryResult
from ..sources.tables.sheets import line
from .tool import ToolResult

MOST_SHOWN = 200
Groups = dict[tuple[str, ...], list[tuple[Any, ...]]]

_PIECE = 5_000
_CELL = 300
_SPAN = re.compile(r"rows (\d+)-(\d+) of (\d+)$")


@dataclass(frozen=True)
class ResultTable:
    name: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    method: str = ""


def tabulated(read: TablesRead, *tables: ResultTable, count: int | None = None) -> ToolResult:
    """Return the tables as evidence from what was `read`. `count` is the number of rows, if more than those given."""
    evidence = [item for table in tables for item in _evidence(read, table, count or len(table.rows))]
    cut = max(count or 0, *(len(table.rows) for table in tables)) > MOST_SHOWN
    notes = [f"Only the first {MOST_SHOWN} rows are shown: aggregate or filter."] if cut else []
    warnings = read.warnings()
    return ToolResult(
        evidence=(*evidence, *read.file_evidence()), note=" ".join([*notes, *warnings]), warnings=warnings
    )


def _evidence(read: TablesRead, table: ResultTable, count: int) -> Iterator[Evidence]:
    header = line(table.columns)
    lines = [line(map(written, row)) for row in table.rows[:MOST_SHOWN]]
    for start, end in batches(map(len, lines), _PIECE - len(header)):
        is_whole = not start and end >= count
        span = f"{count} row{'s' * (count != 1)}" if is_whole else f"rows {start + 1}-{end} of {count}"
        text = "\n".join([header, *(lines[start:end] or ["(no rows)"])])
        yield read.evidence("query", text, f"{table.name}, {span}", table.method)


def written(value: object) -> str:
    """Return a value in plain digits, without the noise that floats gather."""
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return "null"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float | Decimal):
        rounded = f"{value:.6g}" if abs(value) < 1 else f"{round(value, 4):.14g}"
        return f"{Decimal(rounded).normalize() + 0:f}" if abs(value) > 1e-10 else "0"
    text = " ".join(str(value).removesuffix(" 00:00:00").split())
    return text if len(text) <= _CELL else f"{text[:_CELL].rpartition(' ')[0]} …"


def grouped(result: QueryResult, width: int) -> tuple[Groups, int]:
    """Group the rows' last `width` columns by those before them. Also return how many are left out for blanks."""
    groups: Groups = {}
    for row in result.rows:
        if None not in row[-width:]:
            groups.setdefault(tuple(map(written, row[:-width])), []).append(row[-width:])
    if not groups:
        raise ToolError(f"The query gives no rows with a value in {' and '.join(result.columns[-width:])}.")
    return dict(sorted(groups.items())), result.count - sum(map(len, groups.values()))


def percent(share: float, places: int) -> str:
    return f"{100 * share:z.{places}f}%"


def p_value(p: float) -> str:
    return "under 0.001" if p < 0.001 else f"{p:.3f}"


def number(value: Any, column: str) -> float:
    """Return a value of `column` as a float. Raises `ToolError` if it is no number."""
    if isinstance(value, int | float | Decimal) and math.isfinite(value):
        return float(value)
    raise ToolError(f"Column {column} must hold numbers, but has {written(value)[:40]!r}.")


def rows_in_evidence(pieces: Sequence[Evidence]) -> list[tuple[str, dict[str, str]]]:
    """Return a result's rows by column name, each with its evidence's id. Raises `ToolError` if it isn't whole."""
    spans = [span for piece in pieces if (span := _SPAN.search(piece.locator))]
    if spans and sum(int(span[2]) - int(span[1]) + 1 for span in spans) < int(spans[0][3]):
        raise ToolError(f"That is only part of a result. Give all its ids, or aggregate it to {MOST_SHOWN} rows.")
    rows: list[tuple[str, dict[str, str]]] = []
    for piece in pieces:
        lines = [[cell.strip() for cell in text.split("|")] for text in piece.text.splitlines() if "|" in text]
        header, *body = lines or [[]]
        rows += [(piece.id, dict(zip(header, cells, strict=True))) for cells in body if len(cells) == len(header)]
    return rows
