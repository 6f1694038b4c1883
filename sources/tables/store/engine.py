"""Opens DuckDB, and passes values into it."""

from typing import Any

from ..structure.columns import Kind

SEPARATOR = "\x1f"
"""Between cells that cross into or out of DuckDB as one string. No cell holds it."""
TYPES: dict[Kind, str] = {
    "text": "VARCHAR",
    "int": "BIGINT",
    "number": "DOUBLE",
    "date": "DATE",
    "timestamp": "TIMESTAMP",
    "boolean": "BOOLEAN",
}

_CONFIG = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "python_enable_replacements": False,
}


def connect(memory_mb: int, threads: int = 1, scratch: str = "") -> Any:
    """Return an empty database that loads no extension, and spills only to the folder `scratch`.

    With one thread rows come, and floats add up, in the same order every time, so evidence keeps its id.
    """
    import duckdb

    limits = {"memory_limit": f"{memory_mb}MB", "threads": threads, "temp_directory": scratch}
    return duckdb.connect(config={**_CONFIG, **limits}).execute("SET enable_progress_bar = false")


def literal(text: object) -> str:
    """Return `text` as an SQL string. A bound parameter would make DuckDB import pandas, which is slow."""
    return "'" + str(text).replace("'", "''") + "'"
