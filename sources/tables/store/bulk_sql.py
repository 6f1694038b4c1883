"""The SQL with which DuckDB converts the plainly spelled cells of a large file, and finds the others."""

from pathlib import Path
from typing import Any

from ..structure.blocks import Block
from ..structure.columns import FEW, TypedColumn, extent
from ..structure.typed import TypedTable
from .engine import TYPES, literal
from .profile import TableProfile, table_profile

UNTIDY = r"^ | $|  |[^ -~\p{L}\p{P}\p{S}]"
"""Matches every cell that `tidy` may change."""


def plain_cast(column: TypedColumn, cell: str) -> tuple[str, str]:
    """Return SQL that tests whether `cell` is spelled so plainly that a cast reads it, and SQL for that cast."""
    if column.read is None:
        return f"NOT regexp_matches({cell}, {literal(UNTIDY)})", cell
    if column.kind in ("int", "number"):
        return _plain_number_cast(column, cell)
    if column.kind in ("date", "timestamp"):
        forms = ["____-__-__", "____-__-_____:__:__"] if column.kind == "timestamp" else ["____-__-__"]
        spelled = " OR ".join(f"{cell} LIKE '{form}'" for form in forms)
        cast = f"try_cast({cell} AS {TYPES[column.kind]})"
        return f"(({spelled}) AND ({cast} IS NOT NULL OR {cell} IS NULL))", cast
    if column.kind == "boolean":
        return f"lower({cell}) IN ('true', 'false')", f"try_cast({cell} AS BOOLEAN)"
    return f"{cell} = ''", cell


def _plain_number_cast(column: TypedColumn, cell: str) -> tuple[str, str]:
    """Marks between thousands and a currency's sign take time, so they are allowed for only if the sample has them."""
    pattern, digits, sample = r"0|[1-9]\d{0,14}", cell, "".join(column.cells)
    if (group := "," if column.mark == "." else ".") in sample:
        pattern, digits = rf"{pattern}|[1-9]\d{{0,2}}([{group}]\d{{3}}){{1,4}}", f"replace({digits}, '{group}', '')"
    pattern = f"({pattern})"
    if column.kind == "number":
        pattern += rf"([{column.mark}]\d+)?"
        digits = digits if column.mark == "." else f"replace({digits}, ',', '.')"
    if (sign := column.unit) in ("$", "€", "£", "¥") and sign in sample:
        pattern, digits = f"[{sign}]?{pattern}( ?[{sign}])?", f"replace({digits}, '{sign}', '')"
    return f"regexp_full_match({cell}, '-?{pattern}')", f"try_cast({digits} AS {TYPES[column.kind]})"


def spelling_key(cell: str) -> str:
    """Return SQL that groups cells which are read alike: by their digits' pattern, and which parts can be months."""
    telling = r"^0\d|^(1[3-9]|[23]\d)[-/]|^\d\d?[-/](1[3-9]|[23]\d)"
    start = f"CASE WHEN regexp_matches({cell}, '{telling}') THEN left({cell}, 1) || (substr({cell}, 1, 2) > '12') END"
    return f"translate(left({cell}, 40), '012345678', '999999999'), {start}"


def write_parquet(db: Any, sql: str, target: Path, width: int) -> None:
    """Save the rows of `sql`, in groups small enough that a wide table fits in memory."""
    options = "COMPRESSION uncompressed, DICTIONARY_SIZE_LIMIT 2000, WRITE_BLOOM_FILTER false"
    db.execute(f"COPY ({sql}) TO {literal(target)} (FORMAT parquet, {options}, ROW_GROUP_SIZE {500_000 // width + 1})")


def parquet_profile(db: Any, path: Path, block: Block, table: TypedTable) -> TableProfile:
    """Return the profile of a table whose rows are in a Parquet file, as fields v0, v1 and so on."""
    source = f"read_parquet({literal(path)})"
    (count,) = db.execute(f"SELECT count(*) FROM {source}").fetchone()
    contents: list[tuple[str, int]] = []
    for n, column in enumerate(table.columns):
        ends = "NULL, NULL" if column.kind == "text" else f"min(v{n}), max(v{n})"
        filled, *values = db.execute(f"SELECT count(v{n}), {ends} FROM {source}").fetchone()
        # Text whose first rows have many values has no few to list, unless they are periods.
        if column.kind == "text" and column.extent():
            rows = db.execute(f"SELECT DISTINCT v{n} FROM {source} LIMIT {1_000 * FEW}").fetchall()
            values = [value for (value,) in rows]
        present = {f"{v:.15g}" if isinstance(v, float) else str(v) for v in values if v is not None}
        contents.append((extent(present, column.kind) if present or not filled else "", count - filled))
    return table_profile(block, table, count, contents)
