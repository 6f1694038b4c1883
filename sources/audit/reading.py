"""The document to audit, as blocks: its headings, paragraphs, table cells and notes, in reading order."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from pydantic import ValidationError

from ...config.settings import Settings
from ...grounding.audit.listing import refuse_too_many
from ...schema.audit import Audit, AuditRequest, DocumentBlock
from ...schema.errors import InputError
from ...schema.record import Json, validation_problems
from ..cutting import brief
from ..readers import check_size, format_of, printable, read_file
from ..readers.html import html_blocks
from ..readers.sections import Block, HeadingText, TableText
from ..text import decode

AUDITED = (".docx", ".docm", ".pptx", ".pptm", ".pdf", ".md", ".markdown", ".html", ".htm", ".xhtml", ".txt")
LONGEST_TEXT = 2_000_000
_Place = tuple[str, Iterable[Block]]
_ITEM = re.compile(r"[•▪◦‣–*-]\s+|(?=\(?(?:\d+(?:\.\d+)*|[a-z]|[ivx]+)[.)]\s)")
_FRONT_MATTER = re.compile(r"(?s)\A---\n(?:.*?^title: *[\"']?([^\n\"']*))?.*?\n---\n", re.MULTILINE)


def read_document(path: Path, settings: Settings) -> Audit:
    """Return the file as an audit that has no figures yet.

    Raises `InputError` if the file is missing, unreadable or of a kind that can't be audited.
    """
    try:
        if path.is_dir():
            raise InputError("it is a folder. Give one document, and its sources with --docs")
        check_size(path.stat().st_size, settings)
        if path.suffix.lower() not in AUDITED:
            format_of(path.name)
            raise InputError("only Word, PowerPoint, PDF, Markdown, HTML and text files can be")
        data = path.read_bytes()
        passages, causes = read_file(data, path.name, settings)
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"{path} can't be audited: {error}.") from None
    # Passages repeat their tables' heads, so this count is rough. It refuses a very long document early.
    refuse_too_many(path.name, [passage.text for passage in passages], slack=1.5)
    match format_of(path.name).kind:
        case "word":
            from ..readers.word import word_places

            places = [(place, blocks) for place, blocks in word_places(data, settings) if place != "comments"]
        case "slides":
            places = _slides(data, settings)
        case "pdf":
            from .pdf_blocks import pages_of

            places = pages_of(data, passages)
        case "html":
            places = [("", html_blocks(decode(data, settings)))]
        case _:
            places = [("", _markdown(decode(data, settings)))]
    unread = tuple(f"{path.name} was audited only in part: {cause}." for cause in causes)
    return Audit(document=path.name, blocks=_blocks(places), hash=hashlib.sha256(data).hexdigest(), unread=unread)


def read_request(given: AuditRequest | Json) -> Audit:
    """Return the audit that the graph's input asks for, opening no file. Raises `InputError` if it is malformed."""
    try:
        if isinstance(given, dict) and "blocks" in given:
            audit = Audit.model_validate(given).but(figures=(), path=None)
        else:
            asked = AuditRequest.model_validate(given)
            _require_short(len(asked.text))
            digest = hashlib.sha256(asked.text.encode(errors="replace")).hexdigest()
            audit = Audit(document=printable(asked.name), blocks=_blocks([("", _markdown(asked.text))]), hash=digest)
    except ValidationError as error:
        problem = validation_problems(error)[0]
        raise InputError(f"An audit takes the document's `text`, and no path ({problem}).") from None
    _require_short(sum(len(block.text) + 1 for block in audit.blocks))
    return audit


def _require_short(length: int) -> None:
    if length > LONGEST_TEXT:
        raise InputError(
            f"The document has {length:,} characters, and the limit is {LONGEST_TEXT:,}. Audit it in parts."
        )


def _markdown(text: str) -> Iterator[Block]:
    from markdown_it import MarkdownIt

    text = _FRONT_MATTER.sub(lambda front: f"# {front[1]}\n" if front[1] else "", re.sub(r"\r\n?", "\n", text))
    page = MarkdownIt().enable(["table", "strikethrough"]).render(text)
    bulleted = re.sub(r"(?s)<ul>.*?</ul>", lambda items: re.sub(r"<li>\s*(?:<p>)?", r"\g<0>• ", items[0]), page)
    return html_blocks(bulleted)


def _slides(data: bytes, settings: Settings) -> Iterator[_Place]:
    from ..readers.slides import slides_in

    for number, slide in enumerate(slides_in(data, settings), 1):
        # A box that holds only the slide's number is no figure.
        shown = [block for block in slide.blocks if block not in (slide.title, str(number))]
        yield f"slide {number}", [HeadingText(1, slide.title or f"Slide {number}"), *shown]
        yield f"slide {number}, notes", [slide.notes]


def _blocks(places: Iterable[_Place]) -> tuple[DocumentBlock, ...]:
    found: list[DocumentBlock] = []
    tables, section = count(), "start"
    for place, blocks in places:
        for block in blocks:
            if isinstance(block, HeadingText) and block.text.strip():
                section, text = f"section “{brief(block.text)}”", _tidy(block.text)
                found.append(DocumentBlock(kind="heading", text=text, locator=place or section, level=block.level))
            elif isinstance(block, TableText):
                found += _cells(block, next(tables), place or section)
            elif isinstance(block, str):
                # On a slide each line is a point of its own. Elsewhere a sentence may run over a line break.
                lines = re.split(r"\n" if place.startswith("slide") else r"\n(?! *[a-z]{2})", block)
                found += (_paragraph(line, place, section) for line in map(_tidy, lines) if line)
    # Word's title stands above its first level of headings.
    titled = any(block.kind == "heading" and not block.level for block in found)
    return tuple(block.but(level=block.level + 1) if titled and block.kind == "heading" else block for block in found)


def _paragraph(text: str, place: str, section: str) -> DocumentBlock:
    if place.endswith("notes"):
        return DocumentBlock(kind="note", text=text, locator=place)
    item = _ITEM.match(text)
    kind = "item" if item else "paragraph"
    return DocumentBlock(kind=kind, text=text[item.end() if item else 0 :], locator=place or section)


def _cells(table: TableText, number: int, locator: str) -> Iterator[DocumentBlock]:
    is_chart = "".join(table.header).startswith("Category |")  # It stores 800 as 800.0.
    for row, line in enumerate((*table.header, *table.rows)):
        for column, text in enumerate(line.split("|")):
            text = _tidy(text).removesuffix(".0" * is_chart)
            yield DocumentBlock(kind="cell", text=text, locator=locator, position=(number, row, column))


def _tidy(text: str) -> str:
    return re.sub(r"[ \t\n]+", " ", printable(text)).strip()
