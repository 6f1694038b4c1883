"""Word, with real headings, lists and tables, and a footnote where each claim is first cited."""

import re
from collections.abc import Iterable
from importlib import import_module
from io import BytesIO
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import XmlPart
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from ...sources.documents.reports import KEYWORD
from ..outline import Outline
from ..outline.blocks import Block, Bullets, Code, Group, Heading, OutlineTable, Paragraph, Sides, SourceNote, on_paper
from ..outline.lines import WRAPS, Line, Span, plain
from .drawings import drawing

TEXT_WIDTH, TEXT_HEIGHT = Mm(166), Mm(200)
_FONT_SIZES = {
    "Answer": 13,
    "Lead": 11.5,
    "About": 9,
    "Source": 9,
    "Claim": 10,
    "Code": 8.5,
    "Cell": 9.5,
    "Small Cell": 8,
    "footnote text": 8,
}
_LINK = "1D5FA8"
_STYLES_BY_COLOUR = {
    "5A6372": ("quiet", "empty", "remark"),
    "5B3F96": ("judgement", "tag"),
    "17683F": ("passed",),
    "7D5200": ("open",),
    "A8261B": ("failed",),
    _LINK: ("signed", "corrected"),
}
_COLOURS: dict[str, str] = {style: colour for colour, styles in _STYLES_BY_COLOUR.items() for style in styles}
_WRAPS = WRAPS | {"citation": "[{}]", "break": "\n"}


def render(outline: Outline) -> bytes:
    """Return the report as the bytes of a .docx file."""
    writer = _WordWriter(outline)
    writer.blocks(on_paper(outline.blocks))
    writer.document.save(file := BytesIO())
    return file.getvalue()


class _WordWriter:
    def __init__(self, outline: Outline) -> None:
        self.document: Any = _blank_document(outline)
        self._outline = outline
        self._footnotes = _Footnotes(self.document)

    def blocks(self, blocks: Iterable[Block], style: str = "Normal") -> None:
        document = self.document
        for block in blocks:
            match block:
                case Heading(text, level):
                    document.add_heading(text, level - 1)
                case Paragraph(line, role):
                    self._paragraph(line, style if role == "body" else role.title())
                case Bullets(items):
                    for item in items:
                        self._paragraph(item, "List Bullet")
                case OutlineTable():
                    if block.title:
                        self._paragraph(plain(block.title), "Caption")
                    self._picture(block)
                    self._table(block)
                case Sides(line, sides):
                    self._paragraph(line, style).paragraph_format.keep_with_next = True
                    if pairs := tuple(sides[n : n + 2] for n in range(0, len(sides), 2)):
                        self._table(OutlineTable("", ("", ""), pairs))
                case Code(text):
                    document.add_paragraph(text, "Code")
                case Group(_, title, inner):
                    self.blocks((Heading(title), *inner))
                case SourceNote(number, line, inner):
                    paragraph = self._paragraph((Span(f"[{number}] ", "strong"), *line), "Claim")
                    paragraph._p.insert(1, _element("bookmarkStart", id=number, name=f"note_{number}"))
                    paragraph._p.append(_element("bookmarkEnd", id=number))
                    self.blocks(inner, "Source")
                case _:
                    pass

    def _paragraph(self, line: Line, style: str) -> Any:
        paragraph = self.document.add_paragraph(style=style)
        self._line(paragraph, line, footnotes=style != "Source")
        return paragraph

    def _line(self, paragraph: Any, line: Line, *, footnotes: bool = True) -> None:
        for span in line:
            # Word numbers footnotes itself, so only the note with the next number can be one. Any other is a link.
            if span.style == "citation" and footnotes and span.notes[0] == self._footnotes.next_number:
                self._footnotes.add(paragraph, self._outline.notes.one_line(span.notes[0]))
                continue
            run = paragraph.add_run(_WRAPS.get(span.style, "{}").format(re.sub(r"\s+", " ", span.text)))
            run.bold = span.style in ("strong", "corrected") or None
            run.italic = span.style in ("judgement", "empty") or None
            if colour := _LINK if span.link else _COLOURS.get(span.style):
                run.font.color.rgb = RGBColor.from_string(colour)
            if span.link:
                target = paragraph.part.relate_to(span.link, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
                paragraph._p.append(_element("hyperlink", run._r, **{"r:id": target}))
            elif span.style == "citation":
                run.style = "Footnote Reference"
                paragraph._p.append(_element("hyperlink", run._r, anchor=f"note_{span.notes[0]}"))

    def _table(self, block: OutlineTable) -> None:
        table = self.document.add_table(0, len(block.columns), "Table Grid")
        for column, share in zip(table.columns, block.shares, strict=True):
            column.width = int(TEXT_WIDTH * share)
        header = [tuple(plain(name, "strong") for name in block.columns)] if any(block.columns) else []
        for lines in (*header, *block.rows):
            row = table.add_row()
            row._tr.get_or_add_trPr().append(_element("cantSplit"))
            for n, (cell, line) in enumerate(zip(row.cells, lines, strict=False)):
                paragraph = cell.paragraphs[0]
                paragraph.style = "Small Cell" if block.browsable else "Cell"
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if n in block.numeric else None
                self._line(paragraph, line, footnotes=not block.browsable)
        if header:
            table.rows[0]._tr.trPr.append(_element("tblHeader"))
        self.document.add_paragraph(style="Cell")

    def _picture(self, block: OutlineTable) -> None:
        if svg := drawing(block, self._outline.words):
            converter: Any = import_module("vl_convert")
            picture = self.document.add_picture(BytesIO(converter.svg_to_png(svg, scale=2)))
            shrink = min(0.375, TEXT_WIDTH / picture.width, TEXT_HEIGHT / picture.height)
            picture.width, picture.height = int(picture.width * shrink), int(picture.height * shrink)
            picture._inline.docPr.set("descr", block.title)


def _element(tag: str, *children: Any, **attributes: object) -> Any:
    made: Any = parse_xml(f"<w:{tag} {nsdecls('w', 'r')}/>")
    for name, value in attributes.items():
        made.set(qn(name if ":" in name else f"w:{name}"), str(value))
    made.extend(children)
    return made


class _Footnotes:
    """The footnotes of a document, for which python-docx has no interface."""

    def __init__(self, document: Any) -> None:
        self._document, self._root = document, _element("footnotes")
        self.next_number = 1
        settings = _element("footnotePr")
        for id_, kind in ((-1, "separator"), (0, "continuationSeparator")):
            self._root.append(_element("footnote", _element("p", _element("r", _element(kind))), type=kind, id=id_))
            settings.append(_element("footnote", id=id_))
        document.settings.element.find(qn("w:compat")).addprevious(settings)
        part = XmlPart(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, self._root, document.part.package)
        document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)

    def add(self, citing: Any, text: str) -> None:
        """End `citing` with a new footnote's number, in brackets so that it can't be read as a power."""
        id_ = self.next_number
        self.next_number += 1
        _, number, _ = (citing.add_run(mark, "Footnote Reference") for mark in ("[", "", "]"))
        number._r.append(_element("footnoteReference", id=id_))
        paragraph: Any = WordParagraph(_element("p"), self._document)
        paragraph.style = "footnote text"
        paragraph.add_run("", "Footnote Reference")._r.append(_element("footnoteRef"))
        paragraph.add_run(f" {text}")
        self._root.append(_element("footnote", paragraph._p, id=id_))


def _blank_document(outline: Outline) -> Any:
    document: Any = docx.Document()
    about, page, styles = document.core_properties, document.sections[0], document.styles
    about.title, about.author, about.comments, about.language = outline.title[:255], "", "", outline.language
    about.keywords = KEYWORD
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = (page.page_width - TEXT_WIDTH) // 2
    normal = styles["Normal"]
    normal.font.name, normal.font.size, normal.paragraph_format.space_after = "Arial", Pt(10), Pt(6)
    normal.element.get_or_add_rPr().append(_element("lang", val=outline.language))
    for name, size in _FONT_SIZES.items():
        style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, builtin=name == "footnote text")
        style.base_style, style.font.size = normal, Pt(size)
        style.paragraph_format.space_after = Pt(6 if name in ("Answer", "Lead") else 4 if name == "About" else 2)
    styles["Code"].font.name, styles["Cell"].paragraph_format.space_before = "Consolas", Pt(2)
    styles["Heading 2"].font.size = Pt(11.5)
    styles["Quote"].font.size, styles["Quote"].font.italic = Pt(9), False
    styles["Title"].font.size, styles["Caption"].font.size = Pt(22), Pt(10.5)
    for name in ("Quote", "Code"):
        styles[name].paragraph_format.left_indent = Mm(6)
    for name in ("Claim", "Caption"):
        styles[name].paragraph_format.space_before, styles[name].paragraph_format.keep_with_next = Pt(10), True
    citation = styles.add_style("Footnote Reference", WD_STYLE_TYPE.CHARACTER, builtin=True).font
    citation.superscript, citation.color.rgb = True, RGBColor.from_string(_LINK)
    for border in styles["Table Grid"].element.xpath(".//w:tblBorders/*"):
        border.set(qn("w:color"), "D5D9E0")
    return document
