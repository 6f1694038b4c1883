"""PowerPoint: each slide's text, tables, chart data and notes."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from pptx import Presentation

from ...config.settings import Settings
from ..cutting import brief
from ..passage import Contents, Unread
from .drawings import chart_blocks, is_unread
from .sections import Block, sections, table_of


def read_slides(data: bytes, name: str, settings: Settings) -> Contents:
    deck: Any = Presentation(io.BytesIO(data))
    blank: list[str] = []
    pictured: list[str] = []
    for number, slide in enumerate(deck.slides, 1):
        shapes = list(_ungrouped(slide.shapes))
        blocks = list(_blocks(shapes))
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None and notes.text.strip():
            blocks.append(f"Notes: {notes.text}")
        title = "" if slide.shapes.title is None else brief(slide.shapes.title.text)
        passages = list(sections(blocks, title=title, place=f"slide {number}"))
        if not any(passage.text for passage in passages):
            blank.append(str(number))
        elif any(is_unread(shape.element, shape.width or 0, shape.height or 0) for shape in shapes):
            pictured.append(str(number))
        yield from passages
    if blank:
        yield Unread(f"there is no text on slide {', '.join(blank)}")
    if pictured:
        yield Unread(f"the pictures or objects on slide {', '.join(pictured)} can't be searched")


def _ungrouped(shapes: Iterable[Any]) -> Iterator[Any]:
    """In reading order."""
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        yield from _ungrouped(shape.shapes) if hasattr(shape, "shapes") else [shape]


def _blocks(shapes: Iterable[Any]) -> Iterator[Block]:
    for shape in shapes:
        if shape.has_text_frame:
            yield shape.text_frame.text.replace("\v", "\n")
        elif getattr(shape, "has_table", False):
            yield table_of((cell.text for cell in row.cells) for row in shape.table.rows)
        elif getattr(shape, "has_chart", False):
            yield from chart_blocks(shape.chart.element)
