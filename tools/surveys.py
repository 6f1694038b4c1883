"""Statistics of a query's rows by group: survey scores with their n and 95% interval, and plain summaries."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations, pairwise, product
from typing import Literal

from ..schema.errors import ToolError
from ..sources.tables.query.database import QueryResult
from .distributions import Z, chi_square_p_value, t_critical
from .results import Groups, ResultTable, grouped, number, p_value, percent, written

Metric = Literal["nps", "csat", "mean", "crosstab"]

_FEW = 30
_ALL_PAIRS = 5
_INTERVAL = ("confidence", "low", "high")


@dataclass(frozen=True)
class _Score:
    n: int
    value: float
    low: float | None
    high: float | None
    details: Sequence[object]


def survey(result: QueryResult, metric: Metric, scale: int) -> list[ResultTable]:
    """Return each group's score, and the differences between them. `result` has any group columns, then the answer."""
    *names, question = result.columns
    groups, blanks = grouped(result, 1)
    cautions = f"; {blanks} blank answers left out" if blanks else ""
    cautions += f"; rough where n is under {_FEW}" if min(map(len, groups.values())) < _FEW else ""
    if metric == "crosstab":
        return _crosstab(groups, names, question, cautions)
    answers = {group: [number(answer, question) for (answer,) in found] for group, found in groups.items()}
    if metric == "nps":
        scores = {group: _nps(_on_scale(found, 10, question)) for group, found in answers.items()}
        label, details = "nps", ("promoters", "passives", "detractors")
        method = "NPS is the percent of 9-10 less that of 0-6, with a normal interval"
    elif metric == "csat":
        least = 8 if scale == 10 else scale - 1 if scale > 3 else scale
        scores = {group: _csat(_on_scale(found, scale, question), least) for group, found in answers.items()}
        label, details = "csat", ("satisfied", "mean_score")
        method = f"CSAT is the percent scoring {least} or more of {scale}, with a Wilson interval"
    else:
        scores = {group: _mean(found) for group, found in answers.items()}
        label, details = f"mean_{question}", ("median", "std_dev")
        method = "Mean with a t interval"

    def shown(value: float | None) -> object:
        return value if value is None or metric == "mean" else f"{value:z.1f}{'%' * (metric == 'csat')}"

    rows = [(*g, s.n, shown(s.value), "95%", shown(s.low), shown(s.high), *s.details) for g, s in scores.items()]
    table = ResultTable(f"{metric} of {question}", [*names, "n", label, *_INTERVAL, *details], rows, method + cautions)
    return [table, *_differences(scores, label, in_points=metric != "mean")]


def _on_scale(answers: list[float], highest: int, question: str) -> list[float]:
    if stray := [answer for answer in answers if not (0 <= answer <= highest and answer.is_integer())]:
        raise ToolError(
            f"{question} has {written(stray[0])}, which isn't a whole score up to {highest}. "
            "Select single responses, filter out codes for no answer, or for csat set scale."
        )
    return answers


def _nps(answers: list[float]) -> _Score:
    n = len(answers)
    promoters, detractors = sum(a >= 9 for a in answers) / n, sum(a <= 6 for a in answers) / n
    score = promoters - detractors
    margin = Z * math.sqrt(max(promoters + detractors - score**2, 0) / n)
    # Where everyone answers alike, the normal interval would claim certainty.
    low, high = (100 * max(score - margin, -1), 100 * min(score + margin, 1)) if margin else (None, None)
    shares = (promoters, 1 - promoters - detractors, detractors)
    return _Score(n, 100 * score, low, high, [percent(share, 1) for share in shares])


def _csat(answers: list[float], least: int) -> _Score:
    n, satisfied = len(answers), sum(answer >= least for answer in answers)
    low, high = _wilson(satisfied, n)
    return _Score(n, 100 * satisfied / n, 100 * low, 100 * high, (satisfied, round(statistics.fmean(answers), 2)))


def _mean(answers: list[float]) -> _Score:
    n, mean = len(answers), statistics.fmean(answers)
    if n == 1:
        return _Score(n, mean, None, None, (mean, None))
    deviation = statistics.stdev(answers)
    margin = t_critical(n - 1) * deviation / math.sqrt(n)
    return _Score(n, mean, mean - margin, mean + margin, (statistics.median(answers), deviation))


def _wilson(count: int, n: int) -> tuple[float, float]:
    margin = Z * math.sqrt(count * (n - count) / n + Z**2 / 4)
    return (count + Z**2 / 2 - margin) / (n + Z**2), (count + Z**2 / 2 + margin) / (n + Z**2)


def _differences(scores: dict[tuple[str, ...], _Score], label: str, in_points: bool) -> list[ResultTable]:
    """Groups that differ only in the last group column, by Newcombe's method: all pairs of a few, else neighbours."""
    rows: list[Sequence[object]] = []
    pairs = combinations(scores.items(), 2) if len(scores) <= _ALL_PAIRS else pairwise(scores.items())
    for (before, a), (after, b) in pairs:
        if before[:-1] != after[:-1] or a.low is None or a.high is None or b.low is None or b.high is None:
            continue
        change = b.value - a.value
        low = change - math.hypot(b.value - b.low, a.high - a.value)
        high = change + math.hypot(b.high - b.value, a.value - a.low)
        change, low, high = (round(value, 1 if in_points else 4) for value in (change, low, high))
        verdict = "no" if low <= 0 <= high else "yes"
        rows.append((" ".join(before), " ".join(after), change, "95%", low, high, verdict))
    columns = ("from", "to", f"{label}_change{'_points' * in_points}", *_INTERVAL, "significant")
    method = "Differences between independent samples, not corrected for the number of comparisons"
    return [ResultTable(f"change in {label}", columns, rows, method)] if 0 < len(rows) <= 12 else []


def _crosstab(groups: Groups, names: list[str], question: str, cautions: str) -> list[ResultTable]:
    counts = {group: Counter(written(answer) for (answer,) in found) for group, found in groups.items()}
    overall = sum(counts.values(), Counter[str]())
    if len(overall) > 50:
        raise ToolError(f"{question} has {len(overall)} different answers. Group them first, with CASE.")
    answers = sorted(overall, key=lambda answer: (len(answer) if answer.isdigit() else 0, answer))
    rows: list[Sequence[object]] = []
    for (group, found), answer in product(counts.items(), answers):
        count, n = found[answer], found.total()
        share, low, high = (percent(part, 1) for part in (count / n, *_wilson(count, n)))
        rows.append((*group, answer, count, n, share, "95%", low, high))
    columns = [*names, question, "count", "n", "share", *_INTERVAL]
    tables = [ResultTable(f"crosstab of {question}", columns, rows, f"Shares with Wilson intervals{cautions}")]
    if freedom := (len(counts) - 1) * (len(overall) - 1):
        total = overall.total()
        cells = [(found[a], found.total() * overall[a] / total) for found in counts.values() for a in overall]
        statistic = sum((seen - expected) ** 2 / expected for seen, expected in cells)
        method = "Pearson's test of independence, with no continuity correction"
        method += "; unreliable, as an expected count is under 5" if min(e for _, e in cells) < 5 else ""
        test = (total, statistic, freedom, p_value(chi_square_p_value(statistic, freedom)))
        columns = ["n", "chi_square", "degrees_of_freedom", "p_value"]
        tables.append(ResultTable("chi-square test", columns, [test], method))
    return tables


def summary(result: QueryResult) -> ResultTable:
    """Return the mean, spread and quartiles of each column of numbers, grouped by the other columns."""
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
