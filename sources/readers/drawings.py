"""What Word and PowerPoint draw: charts, whose data can be read, and pictures, which can't."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from ..tables.cells import serial_date
from .sections import Block, table_of

_NEWER_CHART = "{http://schemas.microsoft.com/office/drawing/2014/chartex}chart"
_LARGE = 6 * 914_400**2
"""Six square inches, in Office's unit of length. What is smaller is mostly a logo."""


def is_unread(drawing: Any, width: float, height: float) -> bool:
    """Whether a drawing is a picture, SmartArt or a chart of the newer kind, and of a size to hold figures."""
    return width * height >= _LARGE and next(drawing.iter("{*}pic", "{*}relIds", _NEWER_CHART), None) is not None


def chart_blocks(chart: Any) -> Iterator[Block]:
    """A chart's titles and data, from its XML: that is alike for all types, and python-pptx knows only some."""
    titles = ("".join(text.text or "" for text in title.iter("{*}t", "{*}v")) for title in chart.iter("{*}title"))
    yield f"Chart: {'; '.join(filter(None, titles))}"
    rows: dict[tuple[str, ...], list[list[str]]] = {}
    for series in chart.iter("{*}ser"):
        labels, values = (_points(series, *names) for names in (("cat", "xVal"), ("val", "yVal")))
        rows.setdefault(tuple(labels), []).append([" ".join(_points(series, "tx")), *values])
    for labels, columns in rows.items():
        yield table_of(zip_longest(["Category", *labels], *columns, fillvalue=""))


def _points(series: Any, *names: str) -> list[str]:
    """The values by their index, since an empty one isn't stored."""
    points: dict[int, str] = {}
    for name in names:
        for value in series.iterfind(f"{{*}}{name}//{{*}}v"):
            index = int(value.getparent().get("idx", 0))
            points[index] = f"{_shown(value)} {points.get(index, '')}".strip()
    return [points.get(index, "") for index in range(min(max(points, default=-1) + 1, 100_000))]


def _shown(value: Any) -> str:
    """A date is stored as a spreadsheet's serial number."""
    text, style = value.text or "", value.getparent().getparent().findtext("{*}formatCode", "")
    dated = "yy" in style and re.fullmatch(r"\d{5}(\.0)?", text)
    return serial_date(float(text)) if dated else text
