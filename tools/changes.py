"""Analyses of a query's rows: trends, correlations, and what drove a change. Unfit rows raise `ToolError`."""

import math
import re
import statistics
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from ..schema.errors import ToolError
from ..sources.tables.query.database import QueryResult
from .distributions import Z, t_critical, t_p_value
from .results import Groups, ResultTable, grouped, number, p_value, percent, written

_PERIODS = {"month": (r"(\d{4})-(\d\d)", 12), "quarter": (r"(\d{4})[- ]?Q(\d)", 4), "half": (r"(\d{4})[- ]?H(\d)", 2)}


def trend(result: QueryResult) -> list[ResultTable]:
    """Return each group's change and fitted slope. `result` has any group columns, then the period and the value."""
    groups, left_out = _pairs(result, "period, value")
    *names, period, name = result.columns
    changes: list[Sequence[object]] = []
    slopes: list[Sequence[object]] = []
    for group, rows in groups.items():
        periods = [row[0] for row in rows]
        if len(set(periods)) < len(periods) or len(periods) < 2:
            raise ToolError(f"A trend needs one row for each of at least two values of {period}. Use GROUP BY.")
        step, times = _timeline(periods)
        points = sorted(zip(times, map(written, periods), (number(row[1], name) for row in rows), strict=True))
        times, labels, values = ([point[0] for point in points], [p[1] for p in points], [p[2] for p in points])
        first, last = values[0], values[-1]
        growing = first > 0 and last > 0 and times[-1] - times[0] >= 1
        compound = percent((last / first) ** (1 / (times[-1] - times[0])) - 1, 2) if growing else None
        relative = percent(last / first - 1, 2) if first > 0 else None
        changes.append((*group, labels[0], labels[-1], first, last, last - first, relative, compound, step))
        if len(values) > 2:
            slopes.append((*group, len(values), *_slope(times, values, step)))
    change = ("from", "to", f"first_{name}", f"last_{name}", "change", "change_pct", "compound_growth", "per")
    slope = ("n", f"slope_of_{name}", "per", "confidence", "low", "high", "r_squared", "p_value")
    method = "Least squares; the interval ignores seasons and serial correlation"
    tables = [
        ResultTable(f"change in {name}", [*names, *change], changes, left_out),
        ResultTable(f"trend of {name}", [*names, *slope], slopes, method),
    ]
    return [table for table in tables if table.rows]


def correlation(result: QueryResult) -> list[ResultTable]:
    """Return each group's correlation. `result` has any group columns, then x and y."""
    groups, left_out = _pairs(result, "x, y")
    *names, x, y = result.columns
    rows: list[Sequence[object]] = []
    for group, pairs in groups.items():
        xs, ys, n = [number(pair[0], x) for pair in pairs], [number(pair[1], y) for pair in pairs], len(pairs)
        if n < 4 or len(set(xs)) == 1 or len(set(ys)) == 1:
            raise ToolError(f"A correlation needs at least 4 pairs in each group, and both {x} and {y} must vary.")
        r = max(min(statistics.correlation(xs, ys), 1 - 1e-15), 1e-15 - 1)
        low, high = (math.tanh(math.atanh(r) + side * Z / math.sqrt(n - 3)) for side in (-1, 1))
        p = p_value(t_p_value(r * math.sqrt((n - 2) / (1 - r * r)), n - 2))
        rho = statistics.correlation(_ranks(xs), _ranks(ys))
        slope = statistics.linear_regression(xs, ys).slope
        rows.append((*group, n, round(r, 3), "95%", round(low, 3), round(high, 3), p, round(rho, 3), slope))
    columns = [*names, "n", "pearson_r", "confidence", "low", "high", "p_value", "spearman_rho", f"{y}_per_{x}"]
    method = f"A correlation is not a cause. {left_out}".strip()
    return [ResultTable(f"correlation of {x} and {y}", columns, rows, method)]


def price_volume_mix(result: QueryResult) -> list[ResultTable]:
    """Split a change into effects that add up to it. `result` has the item, period, quantity and amount."""
    if len(result.columns) != 4:
        raise ToolError("Select four columns: item, period, quantity, revenue.")
    kind, period, quantity, amount = result.columns
    periods = list(dict.fromkeys(row[1] for row in result.rows))
    if len(periods) != 2 or None in periods:
        raise ToolError(f"{period} must have exactly two values, and has {len(periods)}. Filter or group it.")
    periods = [p for _, p in sorted(zip(_timeline(periods)[1], periods, strict=True))]
    sums: dict[str, list[float]] = defaultdict(lambda: [0.0] * 4)
    for item, when, units, money in result.rows:
        sums[written(item)][2 * periods.index(when)] += number(units, quantity)
        sums[written(item)][2 * periods.index(when) + 1] += number(money, amount)
    kept = [figures for figures in sums.values() if figures[0] and figures[2]]
    before, after = sum(figures[0] for figures in kept), sum(figures[2] for figures in kept)
    if before <= 0:
        raise ToolError(f"No {kind} has a positive {quantity} in both periods.")
    items: dict[str, list[float]] = {}
    for item, (q0, r0, q1, r1) in sorted(sums.items()):
        if q0 and q1:
            volume = (after / before - 1) * r0
            mix = (q1 - q0 * after / before) * r0 / q0
            items[item] = [r0, (r1 / q1 - r0 / q0) * q1, volume, mix, 0, r1 - r0, r1]
        else:
            items[item] = [r0, 0, 0, 0, r1 - r0, r1 - r0, r1]
    start, price, volume, mix, other, change, end = (round(sum(c), 2) for c in zip(*items.values(), strict=True))
    first, last = map(written, periods)
    steps = {"price effect": price, "volume effect": volume, "mix effect": mix}
    steps |= {"new or dropped": other} if other else {}
    bridge = [(first, start, "total"), *((name, step, "step") for name, step in steps.items()), (last, end, "total")]
    effects = ("price_effect", "volume_effect", "mix_effect", "new_or_dropped", "change")
    columns = (kind, f"{amount}_{first}", *effects, f"{amount}_{last}")
    rows = [(item, *(round(value, 2) for value in values)) for item, values in items.items()]
    rows.append(("all", start, price, volume, mix, other, change, end))
    method = f"Price is valued at the quantities of {last}, volume and mix at the prices of {first}"
    return [
        ResultTable(f"bridge of {amount}", ("effect", amount, "kind"), bridge, method),
        ResultTable(f"effects by {kind}", columns, rows, method),
    ]


def _pairs(result: QueryResult, wanted: str) -> tuple[Groups, str]:
    if len(result.columns) < 2:
        raise ToolError(f"Select any group columns, then {wanted}.")
    groups, blanks = grouped(result, 2)
    return groups, f"{blanks} rows with blanks left out" if blanks else ""


def _timeline(periods: list[Any]) -> tuple[str, list[float]]:
    """The unit of time, and each period's place in it, so that a missing month doesn't bend the slope."""
    if all(isinstance(period, int | float) for period in periods):
        return "year" if all(1900 < period < 2100 for period in periods) else "period", [float(p) for p in periods]
    if all(isinstance(period, date) for period in periods):
        months = [12 * period.year + period.month for period in periods]
        days = {period.day for period in periods}
        if len(set(months)) < len(months) or (len(days) > 1 and min(days) < 28):
            return "day", [(period - periods[0]) / timedelta(days=1) for period in periods]
        gap = math.gcd(*(month - months[0] for month in months))
        unit, size = ("year", 12) if gap % 12 == 0 else ("quarter", 3) if gap % 3 == 0 else ("month", 1)
        return unit, [month / size for month in months]
    for unit, (pattern, per_year) in _PERIODS.items():
        found = [match for period in periods if (match := re.fullmatch(pattern, str(period)))]
        if len(found) == len(periods):
            return unit, [int(match[1]) * per_year + int(match[2]) for match in found]
    return "period", list(range(len(periods)))


def _slope(times: list[float], values: list[float], step: str) -> Sequence[object]:
    slope, intercept = statistics.linear_regression(times, values)
    freedom = len(values) - 2
    residual = sum((value - intercept - slope * time) ** 2 for time, value in zip(times, values, strict=True))
    error = math.sqrt(residual / freedom / (statistics.pvariance(times) * len(times)))
    margin = t_critical(freedom) * error
    fit = round(statistics.correlation(times, values) ** 2, 3) if len(set(values)) > 1 else None
    p = t_p_value(slope / error, freedom) if error else float(not slope)
    return slope, step, "95%", slope - margin, slope + margin, fit, p_value(p)


def _ranks(values: list[float]) -> list[float]:
    """Equal values share the mean of their places."""
    ordered = sorted(values)
    return [(bisect_left(ordered, value) + bisect_right(ordered, value) + 1) / 2 for value in values]
