"""Reads PDFs. A passage is a page's text, so that every quote is on the page it cites."""

import threading
from collections import defaultdict
from collections.abc import Generator, Sequence
from contextlib import closing, contextmanager
from hashlib import sha256
from itertools import groupby
from typing import Any, NamedTuple, cast

import pypdfium2

from ...config.settings import Settings
from ...schema.errors import InputError
from ..passage import Contents, PlacedWord, Placing, UnreadPart
from . import ENCRYPTED
from .labels import first_line
from .ocr import LARGE, OcrResult, is_blank, may_hold_text, recognise, why_no_ocr
from .pdf_forms import fields_on
from .pdf_objects import Graphics, graphics_on, hide_text, raw
from .pdf_text import PageText
from .sections import page_passages

_PDFIUM = threading.RLock()
"""PDFium isn't thread-safe, even across documents."""
_PIXELS = 2_000
"""The length of a rendered page's longer side."""
_Area = tuple[float, float, float, float]
"""Left, top, right and bottom, in points on the page as it is shown."""


class _ReadPage(NamedTuple):
    text: str
    ocr_placing: Placing | None = None
    """Where its words stand, if OCR read any of them."""
    problem: str = ""
    """Why it can't be read in full, with `{}` where the numbers of all such pages go."""


def read_pdf(data: bytes, name: str, settings: Settings) -> Contents:
    obstacle, pages, recognised = why_no_ocr(settings), list[_ReadPage](), dict[bytes, OcrResult]()
    with _open(data) as document:
        if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
            yield UnreadPart("it is an XFA form, whose fields only Adobe's programs show: print it to a new PDF")
        for index in range(len(document)):
            try:
                with closing(document[index]) as page:
                    pages.append(_read(page, obstacle, recognised))
            except pypdfium2.PdfiumError:
                pages.append(_ReadPage("", problem="it is corrupt on {}"))
    title = first_line(next((page.text for page in pages if page.text), ""))
    problems: defaultdict[str, list[int]] = defaultdict(list)
    for number, page in enumerate(pages, 1):
        yield from page_passages(page.text, f"page {number}", number, title, page.ocr_placing)
        problems[page.problem].append(number)
    yield from (
        UnreadPart(problem.replace("{}", _page_list(numbers))) for problem, numbers in problems.items() if problem
    )


def picture(data: bytes, page: int) -> Any:
    """Return a page as a PIL image. Raises `IndexError` if there is no such page."""
    with _open(data) as document:
        if page > len(document):
            raise IndexError(page)
        with closing(document[page - 1]) as opened:
            return _render(opened)


def page_words(data: bytes, page: int) -> Placing:
    """Return a page's own words with their boxes, in the order of its text, as the page is displayed."""
    with _open(data) as document, closing(document[page - 1]) as opened:
        return PageText(opened, graphics_on(opened).rules, fields_on(opened)).placing


def has_unread_picture(data: bytes, page: int) -> bool:
    """Whether a page has a picture that indexing passed over, as too small or as the background of its text."""
    with _open(data) as document, closing(document[page - 1]) as opened:
        graphics = graphics_on(opened)
        return bool(graphics.pictures) and not _area_to_recognise(PageText(opened, (), ()), graphics)


@contextmanager
def _open(data: bytes) -> Generator[Any]:
    with _PDFIUM:
        try:
            document: Any = pypdfium2.PdfDocument(data)
        except pypdfium2.PdfiumError as error:
            is_locked = cast(Any, error).err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
            raise InputError(ENCRYPTED if is_locked else "it is corrupt, or not a PDF") from None
        with closing(document):
            document.init_forms()
            yield document


def _read(page: Any, obstacle: str, recognised: dict[bytes, OcrResult]) -> _ReadPage:
    """Read a page's own text, then its pictures. `recognised` keeps a letterhead from being read again."""
    graphics = graphics_on(page)
    own = PageText(page, graphics.rules, fields_on(page))
    if not (area := _area_to_recognise(own, graphics)):
        return _ReadPage(own.text)
    hide_text(page)
    scale = _PIXELS / max(page.get_size())
    image = _render(page, draw_annots=False, may_draw_forms=False).crop([round(side * scale) for side in area])
    if is_blank(image):
        return _ReadPage(own.text)
    if obstacle:
        problem = "the pictures on {} can't be read" if own.text else "there is no text on {}"
        return _ReadPage(own.text, problem=f"{problem} ({obstacle})" if _size(area) >= LARGE * 72**2 else "")
    if (key := sha256(image.tobytes()).digest()) not in recognised:
        recognised[key] = recognise(image)
    if not own.text and not recognised[key].text:
        return _ReadPage("", problem="OCR found no text on {}")
    return _merge(own, recognised[key], area, scale)


def _area_to_recognise(own: PageText, graphics: Graphics) -> _Area | None:
    """The part of the page that holds the pictures which may have text that the page lacks."""
    if not graphics.pictures and own.text:
        return None
    width, height = own.size
    shown = [_overlap(own.displayed(rect), (0, 0, width, height)) for rect in graphics.pictures]
    covered = sum(map(_size, shown)) / (width * height)
    # Text turned to outlines is many paths, and a scan may be stored in strips. A blank page has a rule or a logo.
    if not own.text:
        return (0, 0, width, height) if covered > 0.02 or graphics.paths > 20 else None
    areas = [a for a in shown if _size(a) and (covered > 0.5 or may_hold_text((a[2] - a[0]) / 72, (a[3] - a[1]) / 72))]
    if not areas or own.is_invisible:
        return None
    # A picture with a page's worth of lines on it is their background, or a scan that they transcribe.
    words = [word[1:] for word in own.placing.words if word[4] - word[2] < 40]
    areas = [area for area in areas if sum(_size(_overlap(word, area)) for word in words) < 0.2 * _size(area)]
    if not areas:
        return None
    left, top, right, bottom = zip(*areas, strict=True)
    return _overlap((min(left) - 6, min(top) - 6, max(right) + 6, max(bottom) + 6), (0, 0, width, height))


def _merge(own: PageText, ocr: OcrResult, area: _Area, scale: float) -> _ReadPage:
    """The page's own text, and below it the words of `ocr` that it doesn't have in the same place."""
    if not ocr.turned:
        lines = [[_on_page(word, area, scale) for word in line] for line in ocr.lines]
        lines = [[word for word in line if not _is_among(word, own.placing.words)] for line in lines]
        ocr = OcrResult([line for line in lines if line], own.size)
    if own.text and not ocr.is_more_than_a_logo:
        return _ReadPage(own.text)
    if not ocr.turned:
        placing = Placing(own.size, [*own.placing.words, *ocr.placing.words])
        return _ReadPage(f"{own.text}\n{ocr.text}".strip(), placing)
    # The two don't stand the same way up, so only the longer is laid out.
    if len(ocr.text) > len(own.text):
        return _ReadPage(f"{ocr.text}\n{own.text}".strip(), ocr.placing)
    return _ReadPage(f"{own.text}\n{ocr.text}", own.placing)


def _on_page(word: PlacedWord, area: _Area, scale: float) -> PlacedWord:
    text, left, top, right, bottom = word
    return text, area[0] + left / scale, area[1] + top / scale, area[0] + right / scale, area[1] + bottom / scale


def _is_among(word: PlacedWord, others: Sequence[PlacedWord]) -> bool:
    height, size = word[4] - word[2], _size(word[1:])
    return any(o[4] - o[2] < 2 * height and _size(_overlap(word[1:], o[1:])) > 0.4 * size for o in others)


def _overlap(area: _Area, frame: _Area) -> _Area:
    return max(area[0], frame[0]), max(area[1], frame[1]), min(area[2], frame[2]), min(area[3], frame[3])


def _size(area: _Area) -> float:
    return max(area[2] - area[0], 0) * max(area[3] - area[1], 0)


def _render(page: Any, **options: bool) -> Any:
    return page.render(scale=_PIXELS / max(page.get_size()), **options).to_pil().convert("RGB")


def _page_list(numbers: list[int]) -> str:
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    ranges = ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)
    return f"page {ranges}" if len(numbers) == 1 else f"pages {ranges}"
