"""Charts and statistical summaries. Code reads every point from evidence or a claim."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from ..config.settings import Settings
from ..grounding.parse.figures import Figure, figures
from ..schema.artifacts import Artifacts, Chart, Point
from ..schema.errors import ToolError
from ..schema.evidence import Citable, Claim, Evidence
from ..schema.record import Record
from ..sources.documents.library import Library
from ..sources.tables.inventory import tables_in
from ..sources.tables.query.database import Database
from .results import rows_in_evidence, tabulated, written
from .surveys import summary
from .tool import Tool, ToolResult, tool
from .writing import claims_in, label_problems, refuse_if_any

_MOST_SERIES = 10
_PLAIN = re.compile(r"(-?\d+(?:\.\d+)?)%?")
_DOWN = re.compile(r"(?i)\b(fell|fall|drop|declin|decreas|down|los[st]|reduc|cut|shr[aiu]nk|lower|deficit|negative)")


class Pick(Record):
    label: str
    claim: str = Field(description="A claim's id")
    figure: str = Field(description="As the claim writes it; with a minus for a fall or loss")
    series: str = Field(default="", description='In a waterfall, "total" marks a level')


def tools(settings: Settings, library: Library) -> list[Tool]:
    if not (tables := tables_in(library, settings)):
        return [tool(chart_claims)]
    database = Database(tables, settings)

    def summarise(sql: str) -> ToolResult:
        """n, mean, standard deviation, range and quartiles of each numeric column that sql selects, grouped by its
        other columns."""
        result = database.query(sql)
        return tabulated(result.read, summary(result))

    return [tool(chart_result), tool(chart_claims), tool(summarise)]


def chart_result(
    title: str,
    kind: Literal["line", "bar", "scatter", "waterfall"],
    evidence: list[str],
    x: str,
    y: list[str],
    cited: Citable,
    series: str = "",
    y_label: str = "",
) -> ToolResult:
    """Chart a query's result in the report. evidence is its ids; x, y and series are its column names. In a
    waterfall y holds signed steps, and rows whose series column is "total" are levels."""
    pieces = [item for id_ in dict.fromkeys(evidence) if isinstance(item := cited.get(id_), Evidence)]
    if len(pieces) < len(set(evidence)) or any(piece.kind != "query" for piece in pieces):
        raise ToolError("evidence must be the ids of a query's result that you were shown.", "invalid_sequence")
    points: list[Point] = []
    for id_, row in rows_in_evidence(pieces):
        if missing := [name for name in (x, *y, *filter(None, [series])) if name not in row]:
            raise ToolError(f"{id_} has no column {missing[0]}. It has: {', '.join(row)}.")
        for column in y:
            if row[column] != "null" and not (kind == "scatter" and row[x] == "null"):
                name = " ".join(filter(None, (row.get(series), _spaced(column) if y[1:] else "")))
                place = _number_at(row, x) if kind == "scatter" else row[x]
                points.append(Point(x=place, y=_number_at(row, column), series=name, cites=id_))
    percent = " (%)" if any(row[y[0]].endswith("%") for _, row in rows_in_evidence(pieces) if y) else ""
    y_label = y_label or (_spaced(y[0]) + percent if len(y) == 1 else "")
    return _checked_chart(Chart(title=title, kind=kind, x_label=_spaced(x), y_label=y_label, points=tuple(points)))


def chart_claims(
    title: str, kind: Literal["line", "bar", "waterfall"], points: list[Pick], y_label: str, cited: Citable
) -> ToolResult:
    """Chart figures that claims state, in the report. Values are drawn at full scale, so y_label gives the unit
    without thousands or millions."""
    claims = claims_in(cited)
    if unknown := [pick.claim for pick in points if pick.claim not in claims]:
        raise ToolError(f"{unknown[0]} is not a claim that you were shown.", "invalid_sequence")
    refuse_if_any(label_problems([text for pick in points for text in (pick.label, pick.series)], claims.values()))
    if re.search(r"(?i)\b(thousands?|[mb]illions?|bn|mn?|k|000s?)\b", y_label):
        raise ToolError("Values are drawn at full scale. Give y_label without thousands or millions.")
    found = [_picked_figure(pick, claims[pick.claim]) for pick in points]
    currencies = [figure.currency for figure in found if figure.currency]
    if len({figure.rate for figure in found}) > 1 or any(not currencies[0] & other for other in currencies):
        raise ToolError("The figures are in different units. Chart those of one unit.")
    drawn = [
        Point(
            x=pick.label, y=_signed_value(pick, figure, claims[pick.claim], kind), series=pick.series, cites=pick.claim
        )
        for pick, figure in zip(points, found, strict=True)
    ]
    return _checked_chart(Chart(title=title, kind=kind, y_label=y_label, points=tuple(drawn)))


def _spaced(column: str) -> str:
    return column.replace("_", " ")


def _number_at(row: dict[str, str], column: str) -> float:
    if not (plain := _PLAIN.fullmatch(row[column])):
        raise ToolError(f"Column {column} must hold numbers, but has {row[column][:40]!r}.")
    return float(plain[1])


def _picked_figure(pick: Pick, claim: Claim) -> Figure:
    stated = figures(claim.text)
    same = [f for wanted in figures(pick.figure)[:1] for f in stated if f.values == wanted.values]
    exact = [f for f in same for wanted in figures(pick.figure)[:1] if (f.scale, f.rate) == (wanted.scale, wanted.rate)]
    if not same:
        listed = ", ".join(figure.text for figure in stated) or "none"
        raise ToolError(f"{pick.figure!r} is not a figure of {claim.id}. It has: {listed}.")
    return (exact or same)[0]


def _signed_value(pick: Pick, figure: Figure, claim: Claim, kind: str) -> float:
    down = figure.sign < 0 or pick.figure.lstrip("$€£ ").startswith(("-", "−"))
    # A cost is a step down whatever its claim's words, and a waterfall's signs are checked against its totals.
    if down and figure.sign >= 0 and kind != "waterfall" and not _DOWN.search(claim.text):
        raise ToolError(f"{claim.id} doesn't give {figure.text} as a fall or loss.")
    return float(figure.values[0].scaleb(figure.scale or 0)) * (-1 if down else 1)


def _checked_chart(chart: Chart) -> ToolResult:
    if len(chart.points) < 2:
        raise ToolError("A chart needs at least two points.")
    if chart.kind == "waterfall":
        chart = chart.but(points=tuple(p if p.series == "total" else p.but(series="") for p in chart.points))
        _check_waterfall(chart.points)
    (x, _), count = Counter((point.x, point.series) for point in chart.points).most_common(1)[0]
    if count > 1 and chart.kind != "scatter":
        raise ToolError(f"There are {count} points at {x}. Aggregate them, or tell them apart with series.")
    if len({point.series for point in chart.points}) > _MOST_SERIES:
        raise ToolError(f"A reader can't tell more than {_MOST_SERIES} series apart. Filter or group them.")
    note = f"The chart is in the report, with {len(chart.points)} points."
    return ToolResult(artifacts=Artifacts(charts=(chart,)), note=note)


def _check_waterfall(points: Sequence[Point]) -> None:
    level, steps = 0.0, 0
    for point in points:
        if point.series != "total":
            level, steps = level + point.y, steps + 1
            continue
        # Claims round their figures.
        if steps and abs(level - point.y) > 0.005 * max(abs(each.y) for each in points):
            raise ToolError(
                f"The steps lead to {written(level)}, but {point.x} is {written(point.y)}. "
                "Check their signs, or add the missing step."
            )
        level, steps = point.y, 0
