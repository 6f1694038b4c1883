"""The results as a chart: a panel for each measure in each category."""

from ..schema.record import Json
from .judge import RUBRICS
from .results import MEASURES, Results

_DOMAINS: dict[str, tuple[int, int] | None] = {
    **dict.fromkeys(("right", "confident_wrong", "facts", "pages", "grounded"), (0, 1)),
    **dict.fromkeys(RUBRICS, (1, 5)),
    "tokens": None,
}


def svg(results: Results) -> str:
    """Return the chart as SVG. It needs the extra `export`."""
    import vl_convert

    points = {measure: _points(results, measure) for measure in _DOMAINS}
    is_free = not any(row.usage.total_tokens for row in results.rows)
    drawn = [m for m, values in points.items() if values and not (m == "tokens" and is_free)] or ["tokens"]
    spec: Json = {
        "title": {"text": "Means with 95% bootstrap intervals", "anchor": "start"},
        "hconcat": [_panels(results, measure, points[measure], labelled=measure == drawn[0]) for measure in drawn],
        "config": {"legend": {"disable": True}, "axisY": {"labelLimit": 400}, "facet": {"spacing": 8}},
    }
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])


def _points(results: Results, measure: str) -> list[Json]:
    if not any(measure in summary.scores for summary in results.summaries):
        return []
    points: list[Json] = []
    for place, summary in enumerate(results.summaries):
        # A point with no value still holds its category's place, so that the panels line up.
        points.append({"method": summary.method, "category": summary.category, "place": place})
        if score := summary.scores.get(measure):
            low, high = score.interval or (score.mean, score.mean)
            points[-1] |= {"mean": score.mean, "low": low, "high": high}
    return points


def _panels(results: Results, measure: str, points: list[Json], *, labelled: bool) -> Json:
    methods = list(dict.fromkeys(summary.method for summary in results.summaries))
    scale: Json = {"domain": domain} if (domain := _DOMAINS[measure]) else {"zero": True}
    x = {"type": "quantitative", "scale": scale, "title": MEASURES[measure], "axis": {"tickCount": 4}}
    y = {"field": "method", "scale": {"domain": methods}, "title": None, "axis": {"labels": labelled, "ticks": False}}
    header = {"labels": labelled, "labelAngle": 0, "labelAlign": "left", "labelFontWeight": "bold"}
    return {
        "data": {"values": points},
        "facet": {"row": {"field": "category", "sort": {"field": "place"}, "title": None, "header": header}},
        "spec": {
            "width": 150,
            "height": 18 * len(methods),
            "encoding": {"y": y, "color": {"field": "method", "scale": {"domain": methods}}},
            "layer": [
                {"mark": "rule", "encoding": {"x": x | {"field": "low"}, "x2": {"field": "high"}}},
                {"mark": {"type": "circle", "size": 60, "opacity": 1}, "encoding": {"x": x | {"field": "mean"}}},
            ],
        },
    }
