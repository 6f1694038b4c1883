"""The rows of a query or an analysis as evidence, and back."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from ..schema.errors import ToolError
from ..schema.evidence import Evidence
from ..sources.cutting import batches
from ..sources.tables.inventory import Reading
from ..sources.tables.sheets import line
from .tool import ToolResult

MOST_SHOWN = 200

_PIECE = 5_000
_CELL = 300
_SPAN = re.compile(r"rows (\d+)-(\d+) of (\d+)$")


@dataclass(frozen=True)
class ResultTable:
    name: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    method: str = ""


def tabulated(reading: Reading, *tables: ResultTable, count: int | None = None) -> ToolResult:
    """The tables as evidence. `count` is the number of rows, if more than those given."""
    evidence = [item for table in tables for item in _evidence(reading, table, count or len(table.rows))]
    cut = max(count or 0, *(len(table.rows) for table in tables)) > MOST_SHOWN
    notes = [f"Only the first {MOST_SHOWN} rows are shown: aggregate or filter."] if cut else []
    warnings = reading.warnings()
    return ToolResult(evidence=(*evidence, *reading.profiles()), note=" ".join([*notes, *warnings]), warnings=warnings)


def _evidence(reading: Reading, table: ResultTable, count: int) -> Iterator[Evidence]:
    header = line(table.columns)
    lines = [line(map(written, row)) for row in table.rows[:MOST_SHOWN]]
    for start, end in batches(map(len, lines), _PIECE - len(header)):
        span = (
            f"{count} row{'s' * (count != 1)}" if not start and end >= count else f"rows {start + 1}-{end} of {count}"
        )
        text = "\n".join([header, *(lines[start:end] or ["(no rows)"])])
        yield reading.evidence("query", text, f"{table.name}, {span}", table.method)


def written(value: object) -> str:
    """A value in plain digits, without the noise that floats gather."""
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return "null"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float | Decimal):
        rounded = f"{value:.6g}" if abs(value) < 1 else f"{round(value, 4):.14g}"
        return f"{Decimal(rounded).normalize() + 0:f}" if abs(value) > 1e-10 else "0"
    text = " ".join(str(value).removesuffix(" 00:00:00").split())
    return text if len(text) <= _CELL else f"{text[:_CELL].rpartition(' ')[0]} …"


def p_value(p: float) -> str:
    return "under 0.001" if p < 0.001 else f"{p:.3f}"


def number(value: Any, column: str) -> float:
    if isinstance(value, int | float | Decimal) and math.isfinite(value):
        return float(value)
    raise ToolError(f"Column {column} must hold numbers, but has {written(value)[:40]!r}.")


def rows_of(pieces: Sequence[Evidence]) -> list[tuple[str, dict[str, str]]]:
    """The rows of ` | ` tables by column name, each with the id of its evidence. A result must be whole."""
    spans = [span for piece in pieces if (span := _SPAN.search(piece.locator))]
    if spans and sum(int(span[2]) - int(span[1]) + 1 for span in spans) < int(spans[0][3]):
        raise ToolError(f"That is only part of a result. Give all its ids, or aggregate it to {MOST_SHOWN} rows.")
    rows: list[tuple[str, dict[str, str]]] = []
    for piece in pieces:
        header, *body = [
            [cell.strip() for cell in text.split("|")] for text in piece.text.splitlines() if "|" in text
        ] or [[]]
        rows += [(piece.id, dict(zip(header, cells, strict=True))) for cells in body if len(cells) == len(header)]
    return rows
