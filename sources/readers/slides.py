"""Reads PowerPoint files: each slide's text, tables, chart data, pictures and notes."""

import io
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pptx import Presentation

from ...config.settings import Settings
from ..cutting import brief
from ..passage import Contents
from .drawings import EQUATION, INCH, LINK, chart_blocks, diagram_text, equation, has_newer_chart, parse_xml, trim_of
from .images import PictureReader
from .sections import Block, numeral, sections, struck_out, superscript, table_of
from .slide_order import TextBox, in_reading_order


class Slide(NamedTuple):
    title: str
    blocks: list[Block]
    """All that it shows, with its title."""
    notes: str
    has_unread: bool


def read_slides(data: bytes, name: str, settings: Settings) -> Contents:
    slides = dict(enumerate(_slides(data, pictures := PictureReader(settings)), 1))
    for number, (title, blocks, notes, _) in slides.items():
        yield from sections([*blocks, notes and f"Notes: {notes}"], title=brief(title), place=f"slide {number}")
    yield from pictures.warning(f"slide {', '.join(str(n) for n, slide in slides.items() if slide.has_unread)}")


def slides_in(data: bytes, settings: Settings) -> Iterator[Slide]:
    return _slides(data, PictureReader(settings))


def _slides(data: bytes, pictures: PictureReader) -> Iterator[Slide]:
    deck: Any = Presentation(io.BytesIO(data))
    for slide in deck.slides:
        # python-pptx passes over a shape that is stored in two forms, as one with an equation is.
        for choice in list(slide.element.iterfind(".//{*}AlternateContent/{*}Choice/{*}sp")):
            wrapper = choice.getparent().getparent()
            wrapper.getparent().replace(wrapper, choice)
        frame = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        notes = "" if frame is None else _text(frame._txBody)
        title = "" if slide.shapes.title is None else _text(slide.shapes.title.element)
        before, blocks = pictures.unread, list(_blocks(slide.shapes, pictures))
        pictures.unread += has_newer_chart(slide.element) or slide.element.find(".//{*}oleObj") is not None
        yield Slide(title, blocks, notes if notes.strip() else "", pictures.unread > before)


def _blocks(shapes: Sequence[Any], pictures: PictureReader) -> Iterator[Block]:
    boxes: list[TextBox] = []
    for shape in shapes:
        if blocks := [block for block in _content(shape, pictures) if not isinstance(block, str) or block.strip()]:
            left, top = shape.left or 0, shape.top or 0
            boxes.append(TextBox(left, top, left + (shape.width or 0), top + (shape.height or 0), blocks))
    return in_reading_order(boxes)


def _content(shape: Any, pictures: PictureReader) -> Iterator[Block]:
    element = shape.element
    if hasattr(shape, "shapes"):
        yield from _blocks(shape.shapes, pictures)
    elif shape.has_text_frame:
        yield _text(element)
    elif getattr(shape, "has_table", False):
        yield table_of(map(_text, row.iterfind("{*}tc")) for row in element.iter("{*}tr"))
    elif getattr(shape, "has_chart", False):
        yield from chart_blocks(shape.chart.element)
    elif (diagram := element.find(".//{*}relIds")) is not None:
        yield diagram_text(parse_xml(shape.part.related_part(diagram.get(f"{LINK}dm")).blob))
    elif (blip := element.find("{*}blipFill/{*}blip")) is not None:
        link = shape.part.rels.get(blip.get(f"{LINK}embed"))
        data = link.target_part.blob if link and not link.is_external else b""
        yield from pictures.read(data, (shape.width or 0) / INCH, (shape.height or 0) / INCH, trim_of(blip))


def _text(body: Any) -> str:
    """The paragraphs of a shape or cell, each after its automatic number."""
    lines: list[str] = []
    counts: dict[int, int] = {}
    for paragraph in body.iter("{*}p"):
        text, numbered = "".join(map(_run, paragraph)), paragraph.find("{*}pPr/{*}buAutoNum")
        if text.strip():
            depth = next((int(own.get("lvl", 0)) for own in paragraph.iterfind("{*}pPr")), 0)
            counts = {level: count for level, count in counts.items() if level < depth + (numbered is not None)}
            if numbered is not None:
                counts[depth] = counts.get(depth, int(numbered.get("startAt", 1)) - 1) + 1
                style = numbered.get("type", "")
                text = ("({}) " if "Paren" in style else "{}. ").format(numeral(counts[depth], style)) + text
        lines.append(text)
    return "\n".join(lines)


def _run(run: Any) -> str:
    if (formula := run.find(f".//{EQUATION}")) is not None:
        return equation(formula)
    text = "\n" if str(run.tag).endswith("}br") else run.findtext("{*}t") or ""
    look: Any = next((own.attrib for own in run.iterfind("{*}rPr")), None) or dict[str, str]()
    if look.get("strike", "noStrike") != "noStrike":
        return struck_out(text)
    return superscript(text) if float(look.get("baseline", "0").rstrip("%")) > 0 else text
