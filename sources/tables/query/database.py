"""Read-only SQL over the user's tables, in a DuckDB that can reach nothing but their typed copies."""

import json
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ....config.settings import Settings
from ....schema.errors import ToolError
from ..inventory import StoredTable, TablesRead
from ..store import checked_rows_path, rows_path
from ..store.engine import SEPARATOR, TYPES, connect, literal
from ..store.profile import ColumnProfile
from ..structure.columns import distinct, identifier
from .provenance import Node, check_provenance, tables_read

MOST_ROWS = 2_000_000

_BATCH = 50_000


@dataclass(frozen=True)
class QueryResult:
    columns: list[str]
    rows: list[tuple[Any, ...]]
    count: int
    """How many rows the query gave, including those that weren't kept."""
    read: TablesRead


class Database:
    """The tables in DuckDB. Safe to share between threads. Each table is loaded when a query first names it."""

    def __init__(self, tables: Sequence[StoredTable], settings: Settings) -> None:
        self.tables = {table.name: table for table in tables}
        self._settings = settings
        self._connection: Any = None
        self._loaded: set[str] = set()
        self._lock = threading.RLock()

    def query(self, sql: str, keep: int = MOST_ROWS) -> QueryResult:
        """Run one SELECT and keep its first rows. Raises `ToolError` if it fails, or its result isn't evidence."""
        import duckdb

        columns = {name: [column.name for column in table.profile.columns] for name, table in self.tables.items()}
        warnings: tuple[str, ...] = ()
        with self._cursor() as cursor:
            try:
                tree = _parsed(cursor, sql)
                names, every_column = tables_read(tree, columns)
                read = TablesRead([self._load(name) for name in names], sql, every_column)
                warnings = read.warnings()
                # Binding first gives DuckDB's own message for a misspelt name.
                self._fetch(cursor, f"DESCRIBE {sql}", 0)
                check_provenance(tree, columns)
                rows, count = self._fetch(cursor, sql, keep)
            except duckdb.InterruptException:
                limit = self._settings.compute_timeout
                raise ToolError(f"The query was stopped after {limit:g} s (compute_timeout).", "execution") from None
            except duckdb.OutOfMemoryException:
                limit = self._settings.compute_memory_mb
                raise ToolError(f"The query needs more than {limit} MB (compute_memory_mb).", "execution") from None
            except duckdb.Error as error:
                message = " ".join(str(error).partition("\nLINE ")[0].split())[:500]
                raise ToolError(" ".join([message, *warnings])) from None
            header = distinct(identifier(column[0], "c") for column in cursor.description)
        if count == len(rows) and _has_no_order(tree):
            rows.sort(key=lambda row: [(v is None, v if isinstance(v, int | float) else str(v)) for v in row])
        return QueryResult(header, rows, count, read)

    def _cursor(self) -> Any:
        with self._lock:
            if self._connection is None:
                large = [rows_path(t.file, t.profile, self._settings) for t in self.tables.values() if t.profile.bulk]
                paths = f"allowed_paths = [{', '.join(map(literal, large))}]"
                rules = [paths, "enable_external_access = false"]
                rules += [] if large else ["disabled_filesystems = 'LocalFileSystem'"]
                self._connection = connect(self._settings.compute_memory_mb)
                for rule in ("GLOBAL TimeZone = 'UTC'", *rules, "lock_configuration = true"):
                    self._connection.execute(f"SET {rule}")
            return self._connection.cursor()

    def _load(self, name: str) -> StoredTable:
        table = self.tables[name]
        with self._lock:
            if name not in self._loaded:
                self._connection.execute(self._definition(table))
                self._loaded.add(name)
        return table

    def _definition(self, table: StoredTable) -> str:
        if not table.profile.bulk:
            fields = ", ".join(map(_field, table.profile.columns, table.load(self._settings)))
            return f'CREATE TABLE "{table.name}" AS SELECT {fields}'
        fields = ", ".join(f'v{n} AS "{column.name}"' for n, column in enumerate(table.profile.columns))
        path = checked_rows_path(table.file, table.profile, self._settings)
        return f'CREATE VIEW "{table.name}" AS SELECT {fields} FROM read_parquet({literal(path)})'

    def _fetch(self, cursor: Any, sql: str, keep: int) -> tuple[list[tuple[Any, ...]], int]:
        timer = threading.Timer(self._settings.compute_timeout, cursor.interrupt)
        timer.daemon = True
        timer.start()
        try:
            cursor.execute(sql)
            rows: list[tuple[Any, ...]] = []
            count = 0
            while batch := cursor.fetchmany(_BATCH):
                rows += batch[: keep - len(rows)]
                if (count := count + len(batch)) > MOST_ROWS:
                    raise ToolError(f"The result has more than {MOST_ROWS:,} rows. Filter or aggregate it.")
            return rows, count
        finally:
            timer.cancel()


def _field(column: ColumnProfile, joined: str) -> str:
    # One string crosses into DuckDB many times faster than a list of values.
    cells = f"unnest(string_split({literal(joined)}, {literal(SEPARATOR)}))"
    return f"nullif({cells}, '')::{TYPES[column.kind]} AS \"{column.name}\""


def _parsed(cursor: Any, sql: str) -> Node:
    if "\0" in sql:
        raise ToolError("The query holds a NUL character.")
    lean = "skip_null := true, skip_empty := true, skip_default := true"
    tree = json.loads(cursor.execute(f"SELECT json_serialize_sql({literal(sql)}, {lean})").fetchone()[0])
    if tree.get("error_type") == "parser":
        raise ToolError(f"The SQL can't be parsed: {tree['error_message'][:300]}")
    if len(tree.get("statements", ())) != 1:
        raise ToolError("The tables are read-only: send exactly one SELECT. A PIVOT must list its values with IN.")
    return tree["statements"][0]["node"]


def _has_no_order(tree: Node) -> bool:
    """Whether the rows are groups that come in the order of a hash table, rather than the file's or the query's."""
    modifiers = {modifier["type"] for modifier in tree.get("modifiers", ())}
    grouped = "group_expressions" in tree or tree.get("aggregate_handling") == "FORCE_AGGREGATES"
    return (grouped or "DISTINCT_MODIFIER" in modifiers) and "ORDER_MODIFIER" not in modifiers
