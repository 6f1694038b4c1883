"""PDF. A passage is a page's own text, so that every quote is on the page it cites."""

import math
import re
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from typing import Any

import pypdfium2

from ...config.settings import Settings
from ...schema.errors import InputError
from ..cutting import brief, cut
from ..passage import Contents, Passage, Unread
from .images import recognise, why_no_ocr
from .sections import UNIT_LINE

PAGE_SIZE = 6_000
_PDFIUM = threading.RLock()
"""PDFium isn't thread-safe, even across documents."""
_IMAGE_OBJECT = 3
_YEARS = re.compile(r"\b(?:19|20)\d\d\b\D{1,25}\b(?:19|20)\d\d\b")
_ROW = re.compile(r"\d[)%]? +[$€£(—-]* ?\d[\d,.]* ?[)%]* *$")
_FORM = re.compile(r"(?im)^\W*(form\s+\d+\s?-\s?[a-z]\S*)")
_FILER = re.compile(r"(?im)^ *(\w.{1,60}\b(?:inc|corp|corporation|company|plc|ltd|limited|l\.?p|n\.?v|co)\b\.?) *$")
_ABOVE_REGISTRANT = re.compile(r"(?im)^ *(?!.*commission)(\w.{1,80}?)\s*\(exact name of registrant")
_PERIOD = re.compile(r"(?i)((?:fiscal year|quarterly period) ended:?\s+\w+\s+\d+ ?,\s*\d{4})")


def read_pdf(data: bytes, name: str, settings: Settings) -> Contents:
    obstacle = why_no_ocr(settings)
    texts: list[tuple[str, bool]] = []
    damaged: list[int] = []
    textless: list[int] = []
    forms: list[int] = []
    with _opened(data) as document:
        for index in range(len(document)):
            try:
                with closing(document[index]) as page:
                    text = _text(page)
                    forms += [index + 1] if document.get_formtype() and _has_fields(page) else []
                    scanned = _is_scanned(page, text)
                    seen = recognise(_rendered(page, 2_000)) if scanned and not obstacle else ""
            except pypdfium2.PdfiumError:
                damaged.append(index + 1)
                texts.append(("", False))
                continue
            ocr = len(seen) > len(text)
            texts.append((seen if ocr else text, ocr))
            if not (text or seen) or (scanned and obstacle):
                textless.append(index + 1)
    title = _title(next((text for text, _ in texts if text), ""))
    for number, (text, ocr) in enumerate(texts, 1):
        for piece, context in _pieces(text):
            yield Passage(piece, f"page {number}", number, " › ".join(filter(None, (title, *context))), ocr=ocr)
    if textless:
        yield Unread(f"there is no text on {_pages(textless)}" + (f" ({obstacle})" if obstacle else ""))
    if forms:
        yield Unread(f"what is typed into the form on {_pages(forms)} isn't in its text: print it to a new PDF")
    if damaged:
        yield Unread(f"it is corrupt on {_pages(damaged)}")


def picture(data: bytes, page: int) -> Any:
    """A page as a PIL image."""
    with _opened(data) as document:
        if page > len(document):
            raise IndexError(page)
        with closing(document[page - 1]) as opened:
            return _rendered(opened, 2_000)


def has_unread_picture(data: bytes, page: int) -> bool:
    """Whether a page has an image on it, and yet enough text of its own not to have been read as a scan."""
    with _opened(data) as document, closing(document[page - 1]) as opened:
        return any(True for _ in opened.get_objects([_IMAGE_OBJECT])) and not _is_scanned(opened, _text(opened))


@contextmanager
def _opened(data: bytes) -> Generator[Any]:
    with _PDFIUM:
        try:
            document = pypdfium2.PdfDocument(data)
        except pypdfium2.PdfiumError as error:
            locked = re.search("(?i)password|security", str(error))
            cause = "it is encrypted: save a copy without the password" if locked else "it is corrupt, or not a PDF"
            raise InputError(cause) from None
        with closing(document):
            yield document


def _text(page: Any) -> str:
    text = page.get_textpage().get_text_range().replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    # PDFium puts U+FFFE for a hyphen at a line's end, which may be part of the word: "year-over-year".
    return text.replace("\ufffe", "-").strip()


def _has_fields(page: Any) -> bool:
    """Whether it has a form field other than a signature, which is the one kind whose value is a dictionary."""
    raw: Any = pypdfium2.raw
    found = False
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        mark = raw.FPDFPage_GetAnnot(page, index)
        signed = raw.FPDFAnnot_GetValueType(mark, b"V") in (raw.FPDF_OBJECT_DICTIONARY, raw.FPDF_OBJECT_REFERENCE)
        found |= raw.FPDFAnnot_GetSubtype(mark) == raw.FPDF_ANNOT_WIDGET and not signed
        raw.FPDFPage_CloseAnnot(mark)
    return found


def _is_scanned(page: Any, text: str) -> bool:
    """Whether the page is a picture, with at most a stamp or page number in text."""
    if len(text) > 200:
        return False
    objects = list(page.get_objects())
    bounds = (item.get_bounds() for item in objects if item.type == _IMAGE_OBJECT)
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds) / math.prod(page.get_size())
    # Text turned to outlines is many paths. A blank page has a rule or a logo.
    return covered > 0.5 if text else covered > 0.02 or len(objects) > 20


def _rendered(page: Any, longest_side: int) -> Any:
    return page.render(scale=longest_side / max(page.get_size())).to_pil().convert("RGB")


def _title(cover: str) -> str:
    """The filer, form and period of an SEC filing, whose first lines are all alike. Otherwise the first line."""
    cover = re.sub("_{3,}", "\n", cover)
    if "registrant" in cover.lower() and (form := _FORM.search(cover)):
        filer = _ABOVE_REGISTRANT.search(cover) or _FILER.search(cover[:2_000])
        return brief(", ".join(match[1] for match in (filer, form, _PERIOD.search(cover)) if match), 110)
    return brief(
        next((line for line in cover.split("\n") if len(line) > 7 and line.lower() != "table of contents"), "")
    )


def _pieces(text: str) -> Iterator[tuple[str, list[str]]]:
    """A page whole, or in even parts. One that starts within a table comes with its unit line and years."""
    parts = math.ceil(len(text) / PAGE_SIZE)
    above: list[str] = []
    for piece in cut(text, PAGE_SIZE if parts < 2 else min(PAGE_SIZE, len(text) // parts + 400)):
        lines = piece.split("\n")
        short = [line for line in reversed(above) if len(line) < 120] if any(map(_ROW.search, lines[:3])) else []
        context = (next(filter(pattern.search, short), "") for pattern in (UNIT_LINE, _YEARS))
        yield piece, list(dict.fromkeys(context))
        above += lines


def _pages(numbers: list[int]) -> str:
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    ranges = ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)
    return f"page {ranges}" if len(numbers) == 1 else f"pages {ranges}"
