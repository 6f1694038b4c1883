"""Reads OpenDocument text and RTF with anydoc. What that would lose is first written into the file's text."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import anydoc
from PIL import Image

from ...config.settings import Settings
from ...schema.errors import InputError
from ..passage import Contents
from . import ENCRYPTED
from .drawings import etree, parse_xml
from .images import PictureReader
from .sections import Block, HeadingText, TableText, numeral, sections, struck_out, superscript, table_of, tick

_WORDS = rb"(?:\s*\\(?!nosupersub|plain|up0)[a-z]+-?\d* ?)*"
_RTF_EDITS = {
    # Deleted and hidden text becomes struck text, which is left out.
    rb"\\(?:deleted|v)(?=1?[^a-z\d])": rb"\\strike",
    rb"\\(?:deleted|v)0": rb"\\strike0",
    rb"(\\(?:super|up[1-9]\d*)(?![a-z\d]) ?(?>" + _WORDS + rb"))\s*(?=\(?(?:\d|[a-z]\b))": rb"\1^",
    rb"\\_": rb"-",
}
_RTF_BOX = re.compile(
    rb"\{\\field(?=(?:(?!\\field|\\fldrslt).){0,2000}?FORMCHECKBOX((?:(?!\\fldrslt).){0,2000}))", re.S
)
_RTF_ROW = re.compile(rb"\\trleft(\d+)(?:[^{}]*?\\cellx\d+)(?:(?:\s*\\(?!pard|intbl|cell\b)[a-z]+-?\d* ?)*\\cellx\d+)*")
_TEX = re.compile(r"\\(times ?|cdot |left(?![a-z])|right(?![a-z])|[%$ ])")
_TEX_SIGNS = {"times": "×", "cdot": "·", "left": "", "right": ""}


def read_odt(data: bytes, name: str, settings: Settings) -> Contents:
    source, copy = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    parts = {name: source.read(name) for name in source.namelist()}
    if b"encryption-data" in parts.get("META-INF/manifest.xml", b""):
        raise InputError(ENCRYPTED)
    content, styles = (parse_xml(parts.get(n, b"<none/>")) for n in ("content.xml", "styles.xml"))
    _mark_odt(content, styles)
    comments = ["\n".join("".join(p.itertext()) for p in c.iter("{*}p")) for c in content.iter("{*}annotation")]
    etree.strip_elements(styles, "{*}page-number", "{*}page-count", with_tail=False)
    margins = ["".join(p.itertext()).strip() for p in styles.iterfind(".//{*}master-page//{*}p")]
    etree.strip_elements(content, "{*}annotation", with_tail=False)
    with zipfile.ZipFile(copy, "w") as archive:
        for part, stored in (parts | {"content.xml": etree.tostring(content)}).items():
            archive.writestr(part, stored)
    yield from _AnydocReader(anydoc.to_document(copy.getvalue(), "odt"), settings).contents()
    yield from (*sections(comments, place="comments"), *sections(margins, place="headers and footers"))


def read_rtf(data: bytes, name: str, settings: Settings) -> Contents:
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    for pattern, replacement in _RTF_EDITS.items():
        data = re.sub(rb"(?<!\\)" + pattern, replacement, data)
    data = _RTF_BOX.sub(lambda box: b"{\\uc1\\u%d?}" % ord(tick(_is_ticked(box[1]))) + box[0], data)
    return _AnydocReader(anydoc.to_document(b"\\row".join(_rtf_rows(data)), "rtf"), settings).contents()


def _is_ticked(field: bytes) -> bool:
    return b"\\ffres1" in field or (b"\\ffdefres1" in field and b"\\ffres0" not in field)


def _rtf_rows(data: bytes) -> Iterator[bytes]:
    """The text up to each row's end. A row that starts under a later column is given the empty cell before it."""
    edges: list[int] = []
    for row in re.split(rb"\\row(?![a-z])", data):
        if (layout := _RTF_ROW.search(row)) and any(abs(int(layout[1]) - edge) < 120 for edge in edges):
            row = row[: layout.end()] + b"\\intbl\\cell " + row[layout.end() :]
            row = re.sub(rb"\\trleft(\d+)", rb"\\trleft0\\cellx\1", row)
        edges = [int(edge) for edge in re.findall(rb"\\cellx(\d+)", row)] or edges
        yield row


def _mark_odt(content: Any, styles: Any) -> None:
    """Write `^` before each footnote mark, and a sign for each check box."""
    known = {_attr(s, "name"): s for part in (styles, content) for s in part.iter("{*}style")}
    for span in content.iter("{*}span"):
        style = known.get(_attr(span, "style-name"))
        family = [s for s in (style, known.get(_attr(style, "parent-style-name"))) if s is not None]
        places = (_attr(look, "text-position") for s in family for look in s.iter("{*}text-properties"))
        if re.match(r"super|[1-9]", next(filter(None, places), "")):
            span.text = superscript(span.text or "")
    boxes = {_attr(box, "id"): _attr(box, "current-state") == "checked" for box in content.iter("{*}checkbox")}
    for control in content.iter("{*}control", "{*}fieldmark"):
        if _attr(control, "control") in boxes:
            control.tail = tick(boxes[_attr(control, "control")]) + (control.tail or "")
        elif _attr(control, "type").endswith("FORMCHECKBOX"):
            is_ticked = any(_attr(setting, "value") == "true" for setting in control)
            control.tail = tick(is_ticked) + (control.tail or "")


def _attr(element: Any, name: str) -> str:
    """An attribute, whatever its namespace."""
    return "" if element is None else next((v for k, v in element.items() if k.endswith(f"}}{name}")), "")


class _AnydocReader:
    def __init__(self, document: anydoc.Document, settings: Settings) -> None:
        self._document, self._pictures = document, PictureReader(settings)
        self._notes = {note.id: number for number, note in enumerate(document.notes, 1)}
        self._assets = document.assets
        self._picture_texts: list[Block] = []
        """The text of the pictures in the block that is being read."""

    def contents(self) -> Contents:
        def body() -> Iterator[Block]:
            for block in self._blocks(self._document.blocks):
                yield from (block, *self._picture_texts)
                self._picture_texts.clear()

        yield from sections(body())
        notes = (f"^{self._notes[note.id]} {self._one_line(note.blocks).strip()}" for note in self._document.notes)
        yield from sections(notes, place="footnotes")
        yield from self._pictures.warning()

    def _blocks(self, blocks: Iterable[anydoc.Block], label: str = "") -> Iterator[Block]:
        for block in blocks:
            if block.list:
                for number, item in enumerate(block.list.items, block.list.start):
                    own = "" if block.list.marker == "bullet" else f"{numeral(number, block.list.marker)}."
                    own = own if item.marker_label is None else item.marker_label
                    yield from self._blocks(item.blocks, f"{own} " if re.search(r"\w", own) else "")
            elif block.table:
                rows = block.table.grid
                yield table_of((self._one_line(slot.cell.blocks) if slot.cell else "" for slot in row) for row in rows)
            elif block.blocks:
                yield from self._blocks(block.blocks, label)
            else:
                text = _formula(block.text or "") if block.kind == "math" else block.text or self._text(block.content)
                text = text.strip() and label + text.strip()
                yield HeadingText(block.level or 1, text) if block.kind == "heading" else text
            label = ""

    def _one_line(self, blocks: Iterable[anydoc.Block]) -> str:
        def words(block: Block) -> str:
            if isinstance(block, TableText):
                return " ".join((*block.header, *block.rows)).replace("|", "")
            return block.text if isinstance(block, HeadingText) else block

        return " ".join(map(words, self._blocks(blocks)))

    def _text(self, inlines: Iterable[anydoc.Inline] | None) -> str:
        return "".join(map(self._inline, inlines or ()))

    def _inline(self, inline: anydoc.Inline) -> str:
        text = inline.text or ""
        match inline.kind:
            case "image" if inline.source and inline.source.asset_id is not None:
                data = self._assets[inline.source.asset_id].data
                self._picture_texts += self._pictures.read(data, *_inches(data))
                return ""
            case "note_ref":
                return f"^{self._notes.get(inline.note_id or '', '')}"
            case "line_break":
                return "\n"
            case "checkbox":
                return f"{tick(inline.checked)} "
            case "math":
                return _formula(text)
            case _ if inline.style and inline.style.strike:
                return struck_out(text)
            case _:
                return text or self._text(inline.content)


def _formula(tex: str) -> str:
    return _TEX.sub(lambda command: _TEX_SIGNS.get(command[1].strip(), command[1]), tex)


def _inches(data: bytes) -> tuple[float, float]:
    """A picture's likely size, since anydoc doesn't say how large it is shown. One that can't be opened is large."""
    with suppress(OSError, Image.DecompressionBombError):
        width, height = Image.open(io.BytesIO(data)).size
        return width / 120, height / 120
    return 4, 4
