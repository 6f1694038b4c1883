"""SQL, survey statistics and analyses of change over the user's tables."""

import re
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from ..config.settings import Settings
from ..sources.documents.library import Library
from ..sources.tables.inventory import StoredTable, TablesRead, schema, tables_in
from ..sources.tables.query.database import Database
from .changes import correlation, price_volume_mix, trend
from .results import MOST_SHOWN, ResultTable, tabulated
from .surveys import Metric, survey
from .tool import GroupOff, Tool, ToolResult, tool

_METHODS = {"trend": trend, "correlation": correlation, "price_volume_mix": price_volume_mix}


def tables_or_off(settings: Settings, library: Library) -> list[StoredTable]:
    """Return the user's tables. Raises `GroupOff` if there are none."""
    if not (tables := tables_in(library, settings)):
        raise GroupOff("there are no tables: give --docs a folder with a spreadsheet or CSV file")
    return tables


def tools(settings: Settings, library: Library) -> list[Tool]:
    tables = tables_or_off(settings, library)
    database = Database(tables, settings)

    def query_tables(sql: str) -> ToolResult:
        """Run one DuckDB SELECT on the user's tables; the rows are evidence. Name columns with their unit, and do
        sums, rates and differences in SQL. Figures typed into the output are refused. DESCRIBE t gives a table's
        types and values, SHOW TABLES the names."""
        command = sql.strip(" \n;").lower()
        if command == "show tables":
            return ToolResult(note=schema(tables, 5_000))
        if (asked := re.fullmatch(r'(?:describe|summarize) "?(\w+)"?', command)) and asked[1] in database.tables:
            table = database.tables[asked[1]]
            doubts = TablesRead([table], sql, every_column=True).warnings()
            return ToolResult(evidence=(table.evidence(),), note=" ".join(doubts))
        result = database.query(sql, MOST_SHOWN)
        return tabulated(result.read, ResultTable("SQL result", result.columns, result.rows), count=result.count)

    def analyse_survey(sql: str, metric: Metric, scale: Annotated[int, Field(ge=1)] = 5) -> ToolResult:
        """Scores by group with n, 95% intervals and significance. sql selects a row per response: any group columns
        (the one to compare last), then the answer. scale is csat's top score."""
        result = database.query(sql)
        return tabulated(result.read, *survey(result, metric, scale))

    def analyse_change(sql: str, method: Literal["trend", "correlation", "price_volume_mix"]) -> ToolResult:
        """sql selects, for trend: any group columns, period, value, in time order. For correlation: any groups, x, y.
        For price_volume_mix, which explains a change between two periods: item, period, quantity, revenue, earlier
        period first."""
        result = database.query(sql)
        return tabulated(result.read, *_METHODS[method](result))

    query = tool(query_tables)
    query = replace(query, description=f"{query.description}\n{schema(tables)}")
    return [query, tool(analyse_survey), tool(analyse_change)]
