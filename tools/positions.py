"""Ranks the companies in a query's rows, or works out their shares."""

from collections import defaultdict
from dataclasses import replace
from statistics import median

from ..schema.errors import ToolError
from ..sources.tables.query.database import QueryResult
from .results import ResultTable, number, written

Values = dict[str, float]


def positions(result: QueryResult, share: bool) -> list[ResultTable]:
    """Return ranks, or with `share` shares, for each measure. `result` has a company, maybe `period`, and measures."""
    measures = [name for name in result.columns[1:] if name != "period"]
    if not measures or not result.rows:
        raise ToolError("The query must give rows of a company, optionally a column named period, and a measure.")
    tables: list[ResultTable] = []
    for measure in measures:
        periods = _by_period(result, measure)
        tables += _shares(measure, periods) if share else [_ranking(measure, periods)]
    return tables if "period" in result.columns else [_without_periods(table) for table in tables]


def rank(value: float, among: list[float]) -> str:
    return f"{1 + sum(other > value for other in among)} of {len(among)}"


def _by_period(result: QueryResult, measure: str) -> dict[str, Values]:
    periods: dict[str, Values] = defaultdict(dict)
    for cells in result.rows:
        row = dict(zip(result.columns, cells, strict=True))
        if row[measure] is None:
            continue
        company, values = written(cells[0]), periods[written(row.get("period", ""))]
        if company in values:
            raise ToolError(f"{company} has several rows. Aggregate them, or select a column named period.")
        values[company] = number(row[measure], measure)
    if max(map(len, periods.values()), default=0) < 2:
        raise ToolError(f"Fewer than two companies have a {measure} for the same period.")
    return periods


def _highest_first(values: Values) -> list[tuple[str, float]]:
    return sorted(values.items(), key=lambda item: -item[1])


def _ranking(measure: str, periods: dict[str, Values]) -> ResultTable:
    rows: list[list[object]] = []
    for period, values in periods.items():
        for company, value in _highest_first(values):
            others = [other for name, other in values.items() if name != company]
            middle = median(others) if others else None
            gap = None if middle is None else value - middle
            rows.append([company, period, value, rank(value, [*values.values()]), middle, gap])
    columns = ["company", "period", measure, "rank", "median_of_the_others", "difference_from_median"]
    method = "rank 1 is the highest value, which may not be the best"
    return ResultTable(f"standing on {measure}", columns, rows, method)


def _shares(measure: str, periods: dict[str, Values]) -> list[ResultTable]:
    rows: list[list[object]] = []
    totals: list[list[object]] = []
    before: Values = {}
    earlier = ""
    for period, values in periods.items():
        if min(values.values()) < 0 or not (total := sum(values.values())):
            raise ToolError(f"Shares need amounts that add up, and {measure} has negative ones or only zeros.")
        shares = {company: 100 * value / total for company, value in values.items()}
        # A company that is missing from one period would look like a gain for all the others.
        alike = shares.keys() == before.keys()
        for company, value in _highest_first(values):
            change = [round(shares[company] - before[company], 2), earlier] if alike else [None, None]
            rows.append([company, period, value, round(shares[company], 2), rank(value, [*values.values()]), *change])
        totals.append([period, len(values), total, round(sum(share**2 for share in shares.values()))])
        before, earlier = shares, period
    columns = ["company", "period", measure, "share_pct", "rank", "share_change_points", "changed_since"]
    method = "shares of the listed companies' total, which may not be the whole market"
    caution = "no change is given where the list of companies changes"
    return [
        ResultTable(f"shares of {measure}", columns, rows, f"{method}; {caution}"),
        ResultTable(f"concentration of {measure}", ["period", "companies", f"total_{measure}", "hhi"], totals, method),
    ]


def _without_periods(table: ResultTable) -> ResultTable:
    kept = [n for n, name in enumerate(table.columns) if name not in ("period", "share_change_points", "changed_since")]
    columns, *rows = ([row[n] for n in kept] for row in (table.columns, *table.rows))
    return replace(table, columns=columns, rows=rows)
