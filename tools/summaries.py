"""Descriptive statistics of a query's columns."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from ..schema.errors import ToolError
from ..sources.tables.database import Result
from .results import ResultTable, number, written


def summary(result: Result) -> ResultTable:
    firsts = [next((row[n] for row in result.rows if row[n] is not None), None) for n in range(len(result.columns))]
    measures = [n for n, first in enumerate(firsts) if type(first) in (int, float, Decimal)]
    if not measures:
        raise ToolError("The query gives no column of numbers.")
    keys = [n for n in range(len(firsts)) if n not in measures]
    groups: dict[tuple[str, ...], list[float]] = defaultdict(list)
    for row in result.rows:
        group = [written(row[n]) for n in keys]
        for n in (n for n in measures if row[n] is not None):
            groups[(*group, result.columns[n])].append(number(row[n], result.columns[n]))
    rows: list[Sequence[object]] = []
    for group, values in sorted(groups.items()):
        spread = statistics.stdev(values) if values[1:] else None
        quartiles = statistics.quantiles(values, method="inclusive") if values[1:] else values * 3
        rows.append((*group, len(values), statistics.fmean(values), spread, min(values), *quartiles, max(values)))
    columns = ("measure", "n", "mean", "std_dev", "min", "lower_quartile", "median", "upper_quartile", "max")
    return ResultTable("summary", [*(result.columns[n] for n in keys), *columns], rows, "Blanks are left out")
