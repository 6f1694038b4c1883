"""PDF, by Typst. The outline reaches a fixed template as JSON, so no text is ever read as Typst."""

import json
import warnings
from dataclasses import fields, is_dataclass
from importlib import import_module
from importlib.resources import files
from typing import Any

from ...sources.documents.reports import KEYWORD
from ..outline import Outline
from ..outline.blocks import OutlineTable, Paragraph, on_paper
from ..outline.lines import Span, plain
from .drawings import drawing

typst: Any = import_module("typst")


def render(outline: Outline) -> bytes:
    """Return the report as the bytes of a .pdf file. Warns if no installed font has some of its letters."""
    blocks = _as_json(list(on_paper(outline.blocks)), outline)
    if missing := _font_warning(json.dumps(blocks, ensure_ascii=False)):
        warnings.warn(missing, stacklevel=2)
        blocks.insert(0, _as_json(Paragraph(plain(missing, "strong")), outline))
    content = {"title": outline.title, "language": outline.language, "keyword": KEYWORD, "blocks": blocks}
    template = (files("vmao.report") / "templates" / "report.typ").read_bytes()
    return typst.compile(template, sys_inputs={"outline": json.dumps(content)})


def _as_json(value: Any, outline: Outline) -> Any:
    if type(value) in (list, tuple):
        return [_as_json(member, outline) for member in value]
    if not is_dataclass(value):
        return value
    if isinstance(value, Span):
        return {"text": value.text, "style": value.style, "notes": value.notes, "link": value.link}
    data = {f.name: _as_json(getattr(value, f.name), outline) for f in fields(value)}
    if isinstance(value, OutlineTable):
        data |= {"drawn": drawing(value, outline.words), "shares": value.shares}
    return data | {"type": type(value).__name__}


def _font_warning(text: str) -> str | None:
    """Typst silently draws a box for a letter that no font has, unless the PDF is archival. So this tries one."""
    if not (letters := {letter for letter in text if letter.isalpha() and ord(letter) > 0x24F}):
        return None
    try:
        typst.compile(b"#sys.inputs.letters", sys_inputs={"letters": " ".join(letters)}, pdf_standards=["a-2b"])
    except typst.TypstError:
        return (
            "No font on this machine has some of this report's letters, so the PDF shows empty boxes for them. "
            "Install Noto Sans CJK for Japanese, Chinese or Korean, or the Noto Sans font for another script, "
            "and save it again."
        )
    return None
