"""A chart as SVG, by Vega-Lite. Every text travels as data or a title, and never inside an expression."""

from importlib import import_module
from typing import Any

from ...config.extras import install_hint
from ...schema.artifacts import Chart

BLUE, GREEN, RED = "#3572b0", "#2f8f6b", "#c9523f"
PALETTE = [BLUE, "#e08a2e", GREEN, RED, "#8a6bbe", "#8c7b6b", "#d475ae", "#5bb0c4"]
WIDTH, HEIGHT = 520, 220
FONT = "Liberation Sans, Arial, Helvetica, sans-serif"

_TEXT = {"labelFontSize": 13, "titleFontSize": 13, "titleFontWeight": 400, "labelColor": "#444", "titleColor": "#666"}
_LOOK = {
    "aria": False,
    "background": None,
    "font": FONT,
    "view": {"stroke": None},
    "range": {"category": PALETTE},
    "axis": _TEXT | {"gridColor": "#e4e4e4", "domainColor": "#999", "ticks": False, "labelPadding": 6},
    "legend": _TEXT | {"orient": "top", "title": None},
}


def chart_svg(chart: Chart) -> str | None:
    """Return a chart as SVG, or None if it has no points or the `export` extra isn't installed."""
    if install_hint("export") or not chart.points:
        return None
    converter: Any = import_module("vl_convert")
    return converter.vegalite_to_svg(specification(chart), allowed_base_urls=[])


def specification(chart: Chart) -> dict[str, Any]:
    """Return the Vega-Lite specification of a chart."""
    measured = chart.kind in ("line", "scatter") and not any(isinstance(point.x, str) for point in chart.points)
    values: list[dict[str, Any]] = [
        {"x": p.x if measured or isinstance(p.x, str) else f"{p.x:.15g}", "y": p.y, "series": p.series}
        for p in chart.points
    ]
    x: dict[str, Any] = {"field": "x", "title": chart.x_label or None}
    if measured:
        # Whole numbers are often years, which take no separator and have no halves.
        whole = {"format": "d", "tickMinStep": 1} if all(row["x"] % 1 == 0 for row in values) else {}
        x |= {"type": "quantitative", "scale": {"zero": False}, "axis": {"grid": False, **whole}}
    else:
        labels = {row["x"] for row in values}
        crowded = len(labels) * max(map(len, labels)) * 7 > WIDTH
        axis = {"labelAngle": -35 if crowded else 0, "labelOverlap": chart.kind == "line", "labelLimit": 160}
        x |= {"type": "nominal", "sort": None, "axis": axis}
    y = {"field": "y", "type": "quantitative", "title": chart.y_label or None, "stack": None, "axis": {"tickCount": 5}}
    encoding: dict[str, Any] = {"x": x, "y": y}
    if chart.kind == "waterfall":
        values = _steps(values)
        colours = {"domain": ["total", "rise", "fall"], "range": [BLUE, GREEN, RED]}
        encoding |= {"y2": {"field": "base"}, "color": {"field": "series", "scale": colours, "legend": None}}
    elif len({point.series for point in chart.points}) > 1:
        encoding["color"] = series = {"field": "series", "type": "nominal", "sort": None}
        encoding |= {"xOffset": series} if chart.kind == "bar" else {}
    marks: dict[str, dict[str, Any]] = {
        "line": {"type": "line", "point": {"color": BLUE}},
        "scatter": {"type": "circle", "size": 70},
    }
    mark = marks.get(chart.kind, {"type": "bar"}) | {"color": BLUE}
    size = {"width": WIDTH, "height": HEIGHT}
    return {"data": {"values": values}, "mark": mark, "encoding": encoding, "config": _LOOK, **size}


def _steps(values: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each step floats from the level before it. A total stands on zero, and sets the level."""
    bars: list[dict[str, Any]] = []
    level = 0.0
    for row in values:
        base = 0.0 if row["series"] == "total" else level
        level = base + row["y"]
        kind = "total" if row["series"] == "total" else "rise" if row["y"] >= 0 else "fall"
        # Two bars of one name would share a place on the axis.
        namesakes = sum(bar["x"].rstrip() == row["x"] for bar in bars)
        bars.append({"x": row["x"] + " " * namesakes, "y": level, "base": base, "series": kind})
    return bars
