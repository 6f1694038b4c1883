"""Word: the body as it reads with tracked changes accepted, then its charts, notes, comments and margins."""

import io
import re
import zipfile
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from ...config.settings import Settings
from ..passage import Contents, Unread
from .drawings import chart_blocks, is_unread
from .sections import Block, Heading, sections, table_of

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_STRICT = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
_CHART = "{http://schemas.openxmlformats.org/drawingml/2006/chart}chart"
_LINK = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_MARKS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
_LEFT_OUT = {
    *(f"{_W}{name}" for name in ("del", "moveFrom", "pPr")),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
}
_MARGINS = {
    "footnotes": "footnotes",
    "endnotes": "endnotes",
    "comments": "comments",
    "headers and footers": r"(head|foot)er\d*",
}


def read_word(data: bytes, name: str, settings: Settings) -> Contents:
    etree: Any = import_module("lxml.etree")  # It has no type stubs.
    archive = zipfile.ZipFile(io.BytesIO(data))

    def parts(pattern: str, ending: str = "") -> list[Any]:
        names = [name for name in archive.namelist() if re.fullmatch(rf"word/{pattern}\.xml{ending}", name)]
        parser = etree.XMLParser(resolve_entities=False)
        return [etree.fromstring(archive.read(name).replace(_STRICT, _W[1:-1].encode()), parser) for name in names]

    levels = {style.get(f"{_W}styleId"): _level(style) for part in parts("styles") for style in part.iter(f"{_W}style")}
    [document] = parts(r"document\d*")
    yield from sections(_blocks(document, levels))
    targets = {link.get("Id"): link.get("Target") for part in parts(r"_rels/document\d*", ".rels") for link in part}
    unread = len(_kept(document, f"{_W}object"))
    for number, chart in enumerate(_kept(document, _CHART), 1):
        try:
            [part] = parts(re.escape(targets[chart.get(_LINK)].removeprefix("/word/").removesuffix(".xml")))
            yield from sections(chart_blocks(part), place=f"chart {number}")
        except (KeyError, ValueError, SyntaxError):  # A damaged chart shouldn't cost the text around it.
            unread += 1
    for place, pattern in _MARGINS.items():
        yield from sections((block for part in parts(pattern) for block in _blocks(part, {})), place=place)
    for size in _kept(document, "{*}extent"):
        unread += is_unread(size.getparent(), float(size.get("cx", 0)), float(size.get("cy", 0)))
    if unread:
        yield Unread(f"its pictures or objects ({unread}) can't be searched")


def _kept(document: Any, tag: str) -> list[Any]:
    """The elements that no tracked change has removed."""
    return [element for element in document.iter(tag) if next(element.iterancestors(*_LEFT_OUT), None) is None]


def _level(style: Any) -> int | None:
    # A style's name is English in the file, whatever language Word shows it in.
    name = _value(style, "name").lower()
    if match := re.fullmatch(r"heading (\d)", name):
        return int(match[1])
    outline = _value(style, f"pPr/{_W}outlineLvl")
    return 0 if name == "title" else int(outline) + 1 if outline.isdecimal() and outline != "9" else None


def _value(element: Any, path: str) -> str:
    return "" if (found := element.find(f"{_W}{path}")) is None else found.get(f"{_W}val", "")


def _blocks(parent: Any, levels: dict[str, int | None]) -> Iterator[Block]:
    for element in parent:
        if element.tag == f"{_W}p":
            level = levels.get(_value(element, f"pPr/{_W}pStyle"))
            yield _text(element).strip() if level is None else Heading(level, _text(element).strip())
        elif element.tag == f"{_W}tbl":
            yield table_of(_cells(row) for row in _own(element, "tr"))
        elif element.tag not in _LEFT_OUT:
            yield from _blocks(element, levels)


def _own(parent: Any, name: str) -> Iterator[Any]:
    """A table's rows or a row's cells, through any content control but not into a nested table."""
    for element in parent:
        yield from [element] if element.tag == f"{_W}{name}" else _own(element, name)


def _cells(row: Any) -> Iterator[str]:
    for cell in _own(row, "tc"):
        yield _text(cell)
        yield from [""] * (min(int(_value(cell, f"tcPr/{_W}gridSpan") or 1), 64) - 1)


def _text(element: Any) -> str:
    if element.tag in _LEFT_OUT:
        return ""
    if element.tag == f"{_W}t":
        return element.text or ""
    text = _MARKS.get(element.tag) or "".join(map(_text, element))
    # Run together, a figure and its footnote's number would read as another figure.
    if text[:1].isdigit() and _value(element, f"rPr/{_W}vertAlign") == "superscript":
        return f"^{text}"
    return f"\n{text}\n" if element.tag == f"{_W}p" else text
