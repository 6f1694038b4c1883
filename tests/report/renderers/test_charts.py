"""Charts, as Vega-Lite draws them."""

import pytest

from vmao.report.renderers.charts import chart_svg, specification
from vmao.schema.artifacts import Chart


def test_a_waterfalls_steps_float_and_its_totals_stand_on_zero():
    steps = [("Then", 100, "total"), ("Price", 20, ""), ("Price", -50, ""), ("Now", 70, "total")]
    points = [{"x": x, "y": y, "series": series, "cites": "e1"} for x, y, series in steps]

    bars = specification(Chart(title="", kind="waterfall", points=points))["data"]["values"]

    assert [(bar["base"], bar["y"]) for bar in bars] == [(0, 100), (100, 120), (120, 70), (0, 70)]
    assert len({bar["x"] for bar in bars}) == 4


@pytest.mark.parametrize("kind", ["line", "bar", "scatter", "waterfall"])
def test_years_on_an_axis_have_no_separator(kind):
    points = [{"x": year, "y": 5, "series": s, "cites": "e1"} for year in (2021, 2022, 2023) for s in "ab"]

    assert ">2022<" in chart_svg(Chart(title="", kind=kind, points=points))
