"""PowerPoint: each slide's text, tables, chart data and notes."""

import io
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any

from pptx import Presentation

from ...config.settings import Settings
from ..cutting import brief
from ..passage import Reading, Unread
from .sections import Block, sections, table_of


def read_slides(data: bytes, name: str, settings: Settings) -> Reading:
    deck: Any = Presentation(io.BytesIO(data))
    blank: list[str] = []
    for number, slide in enumerate(deck.slides, 1):
        blocks = list(_blocks(slide.shapes))
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None and notes.text.strip():
            blocks.append(f"Notes: {notes.text}")
        title = "" if slide.shapes.title is None else brief(slide.shapes.title.text)
        passages = list(sections(blocks, title=title, place=f"slide {number}"))
        if not any(passage.text for passage in passages):
            blank.append(str(number))
        yield from passages
    if blank:
        yield Unread(f"there is no text on slide {', '.join(blank)}")


def _blocks(shapes: Iterable[Any]) -> Iterator[Block]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if hasattr(shape, "shapes"):
            yield from _blocks(shape.shapes)
        elif shape.has_text_frame:
            yield shape.text_frame.text.replace("\v", "\n")
        elif getattr(shape, "has_table", False):
            yield table_of((cell.text for cell in row.cells) for row in shape.table.rows)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart.element)


def _chart(chart: Any) -> Iterator[Block]:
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
            points[index] = f"{value.text or ''} {points.get(index, '')}".strip()
    return [points.get(index, "") for index in range(min(max(points, default=-1) + 1, 100_000))]
