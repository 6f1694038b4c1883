"""Reads Word files: the body with tracked changes accepted, then its charts, notes, comments and margins."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from ...config.settings import Settings
from ..passage import Contents
from .drawings import EQUATION, INCH, LINK, chart_blocks, diagram_text, equation, has_newer_chart, parse_xml, trim_of
from .images import PictureReader
from .ocr import LARGE
from .sections import Block, HeadingText, TableText, sections, struck_out, superscript, table_of, tick
from .word_styles import Numbering, Styles, W, is_on, value

_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(wordprocessingml|drawingml|officeDocument)/")
_CHART = "{http://schemas.openxmlformats.org/drawingml/2006/chart}chart"
_SIGNS = {f"{W}tab": "\t", f"{W}ptab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_WINGDINGS = {**dict.fromkeys(("FE", "FD", "78"), "☒"), **dict.fromkeys(("A8", "6F", "71"), "☐"), "FC": "✓", "FB": "✗"}
_SYMBOLS = {"2D": "-", "B1": "±", "B4": "×", "A3": "≤", "B3": "≥", "3C": "<", "3E": ">", "25": "%"}
_LEFT_OUT = {
    *(f"{W}{name}" for name in ("del", "moveFrom", "pPr", "rPr", "sdtPr")),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
}
_MARGINS = {
    "footnotes": "footnotes",
    "endnotes": "endnotes",
    "comments": "comments",
    "headers and footers": r"(head|foot)er\d*",
}


def read_word(data: bytes, name: str, settings: Settings) -> Contents:
    for place, blocks in _WordReader(data, pictures := PictureReader(settings)).places():
        yield from sections(blocks, place=place)
    yield from pictures.warning()


def word_places(data: bytes, settings: Settings) -> Iterator[tuple[str, list[Block]]]:
    """Yield the body's blocks under an empty name, then the name and blocks of each chart, note part and margin."""
    return _WordReader(data, PictureReader(settings)).places()


def charts_in(document: Any) -> list[Any]:
    """Return a document's chart elements, less those that a tracked change has removed."""
    return _undeleted(document, _CHART)


def texts_in(document: Any) -> list[Any]:
    """Return a document's text elements, less those that a tracked change has removed."""
    return _undeleted(document, f"{W}t")


class _WordReader:
    def __init__(self, data: bytes, pictures: PictureReader) -> None:
        self._archive, self._pictures = zipfile.ZipFile(io.BytesIO(data)), pictures
        self._styles = Styles(self._parts("styles"))
        self._numbering = Numbering(self._parts("numbering"), self._styles)
        links = (link for part in self._parts(r"_rels/document\d*", ".rels") for link in part)
        self._targets = {link.get("Id"): posixpath.join("/word", link.get("Target", ""))[1:] for link in links}
        self._notes: dict[str, dict[str, int]] = {"footnote": {}, "endnote": {}}
        """The number of each note, by its id."""

    def places(self) -> Iterator[tuple[str, list[Block]]]:
        [document] = self._parts(r"document\d*")
        self._pictures.unread += len(_undeleted(document, f"{W}object"))
        yield "", list(self._blocks(document, with_pictures=True))
        for number, chart in enumerate(charts_in(document), 1):
            try:
                yield f"chart {number}", list(chart_blocks(_parse(self._linked(chart, "id"))))
            except (KeyError, ValueError, SyntaxError):  # A damaged chart shouldn't cost the text around it.
                self._pictures.unread += 1
        for place, pattern in _MARGINS.items():
            blocks = (block for part in self._parts(pattern) for block in self._blocks(part, with_pictures=False))
            yield place, [block.text if isinstance(block, HeadingText) else block for block in blocks]

    def _parts(self, pattern: str, ending: str = "") -> list[Any]:
        names = [name for name in self._archive.namelist() if re.fullmatch(rf"word/{pattern}\.xml{ending}", name)]
        return [_parse(self._archive.read(name)) for name in names]

    def _linked(self, element: Any, attribute: str) -> bytes:
        return self._archive.read(posixpath.normpath(self._targets[element.get(LINK + attribute)]))

    def _blocks(self, parent: Any, *, with_pictures: bool) -> Iterator[Block]:
        for element in parent:
            if element.tag == f"{W}p":
                level = self._styles.heading_level(value(element, "pPr", "pStyle"))
                text = self._text(element).strip()
                yield text if level is None else HeadingText(level, text)
            elif element.tag == f"{W}tbl" and not _only_holds_tables(element):
                yield self._table(element)
            else:
                yield from () if element.tag in _LEFT_OUT else self._blocks(element, with_pictures=with_pictures)
                continue
            for drawing in _undeleted(element, "{*}extent", "{*}imagedata") if with_pictures else ():
                yield from self._drawing_blocks(drawing.getparent())

    def _drawing_blocks(self, drawing: Any) -> Iterator[Block]:
        """The text of a drawing's pictures and SmartArt. One of the old kind gives its size as a style, in points."""
        if (extent := drawing.find("{*}extent")) is not None:
            width, height = (float(extent.get(side, 0)) / INCH for side in ("cx", "cy"))
        else:
            sizes = dict(re.findall(r"(width|height):([\d.]+)pt", drawing.get("style", "")))
            width, height = (float(sizes.get(side, 0)) / 72 for side in ("width", "height"))
        self._pictures.unread += has_newer_chart(drawing) and width * height >= LARGE
        for item in drawing.iter("{*}blip", "{*}imagedata", "{*}relIds"):
            try:
                if item.tag.endswith("relIds"):
                    yield diagram_text(_parse(self._linked(item, "dm")))
                elif next(item.iterancestors(f"{W}object"), None) is None:
                    data = self._linked(item, "embed" if item.tag.endswith("blip") else "id")
                    yield from self._pictures.read(data, width, height, trim_of(item))
            except (KeyError, SyntaxError):  # It is linked from elsewhere, or damaged.
                self._pictures.unread += 1

    def _table(self, table: Any) -> TableText:
        return table_of(self._cells(row) for row in _children(table, "tr") if value(row, "trPr", "del") is None)

    def _cells(self, row: Any) -> Iterator[str]:
        yield from [""] * min(int(value(row, "trPr", "gridBefore") or 0), 64)
        for cell in _children(row, "tc"):
            yield self._text(cell)
            yield from [""] * (min(int(value(cell, "tcPr", "gridSpan") or 1), 64) - 1)
        yield from [""] * min(int(value(row, "trPr", "gridAfter") or 0), 64)

    def _text(self, element: Any, style: str | None = None) -> str:
        if element.tag in _LEFT_OUT:
            return ""
        if element.tag == EQUATION:
            return equation(element)
        if element.tag == f"{W}tbl":  # In a text box, or in another table's cell.
            table = self._table(element)
            return "\n".join(("", *table.header, *table.rows, ""))
        if element.tag == f"{W}p":
            gone = any(value(element, "pPr", "rPr", change) is not None for change in ("del", "moveFrom"))
            label, style = "" if gone else self._numbering.label(element), value(element, "pPr", "pStyle")
            text = "".join(self._text(child, style) for child in element)
            return f"\n{label}{text}\n" if text.strip() else "\n"
        text = self._run_content(element) or "".join(self._text(child, style) for child in element)
        if element.tag != f"{W}r" or not text:
            return text
        look = self._styles.of_run(element, style)
        if any(is_on(look.get(name)) for name in ("strike", "dstrike", "vanish")):
            return struck_out(text)
        lifted = look.get("position", "").isdecimal() and int(look["position"]) > 3 and len(text) < 4
        return superscript(text) if lifted or look.get("vertAlign") == "superscript" else text

    def _run_content(self, element: Any) -> str:
        match name := str(element.tag).removeprefix(W):
            case "t":
                return element.text or ""
            case "checkBox":
                chosen = value(element, "checked")
                return tick(is_on(value(element, "default") if chosen is None else chosen))
            case "ddList":
                entries = [entry.get(f"{W}val", "") for entry in element.iter(f"{W}listEntry")]
                return "".join(entries[int(value(element, "result") or value(element, "default") or 0) :][:1])
            case "sym":
                signs = _SYMBOLS if element.get(f"{W}font") == "Symbol" else _WINGDINGS
                return signs.get(element.get(f"{W}char", "")[-2:].upper(), " ")
            case "footnoteReference" | "endnoteReference" if not is_on(element.get(f"{W}customMarkFollows")):
                numbers = self._notes[name.removesuffix("Reference")]
                return f"^{numbers.setdefault(element.get(f'{W}id'), len(numbers) + 1)}"
            case "footnoteRef" | "endnoteRef":
                ids = (note.get(f"{W}id") for note in element.iterancestors(W + name.removesuffix("Ref")))
                return f"^{n}" if (n := self._notes[name.removesuffix("Ref")].get(next(ids, ""))) else ""
            case _:
                return _SIGNS.get(element.tag, "")


def _parse(xml: bytes) -> Any:
    return parse_xml(_STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", xml))


def _undeleted(parent: Any, *tags: str) -> list[Any]:
    return [element for element in parent.iter(*tags) if next(element.iterancestors(*_LEFT_OUT), None) is None]


def _only_holds_tables(table: Any) -> bool:
    """Whether a table of one row or column only serves to place the tables in it."""
    widths = [len(list(_children(row, "tc"))) for row in _children(table, "tr")]
    return (len(widths) == 1 or max(widths, default=0) == 1) and table.find(f".//{W}tbl") is not None


def _children(parent: Any, name: str) -> Iterator[Any]:
    """A table's rows or a row's cells, through any content control but not into a nested table."""
    for element in parent:
        yield from [element] if element.tag == f"{W}{name}" else _children(element, name)
