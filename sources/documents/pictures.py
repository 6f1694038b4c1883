"""Draws a page of a PDF or an image, for a model or a person to look at."""

import base64
import io
from typing import Any

from ...config.settings import Settings
from ...schema.errors import ToolError
from ...schema.evidence import Evidence
from ..passage import Passage
from ..readers import images, ocr, pdf
from .document import Document

LONGEST_SIDE = 1_200
"""Pixels. An image's tokens grow with its area, and chart labels are still legible at this."""


def webp_of(document: Document, page: int) -> bytes:
    """Return a page as a WebP picture. Raises `ToolError` if the file has no such page, or has changed."""
    _image_and_bytes(document, page)[0].save(file := io.BytesIO(), "WEBP", quality=70, method=2)
    return file.getvalue()


def look_at(document: Document, page: int, settings: Settings) -> tuple[str, list[Evidence]]:
    """Return a page as a PNG in base64, and any text that OCR finds in pictures that indexing passed over."""
    image, data = _image_and_bytes(document, page)
    text = ""
    if document.kind == "pdf" and not ocr.why_no_ocr(settings) and pdf.has_unread_picture(data, page):
        text = ocr.recognise(image).text
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    image.save(png := io.BytesIO(), "PNG")
    seen = Passage(text, f"page {page}, as a picture", page, document.entry.title, ocr=True)
    return base64.b64encode(png.getvalue()).decode(), [document.evidence(seen)] if text else []


def _image_and_bytes(document: Document, page: int) -> tuple[Any, bytes]:
    if document.kind not in ("pdf", "image"):
        raise ToolError(f"{document.source} is neither a PDF nor an image. Use read_document.")
    if not (data := document.read_bytes()):
        raise ToolError(f"{document.source} has changed since this run began.", "execution")
    try:
        return (pdf if document.kind == "pdf" else images).picture(data, page), data
    except (IndexError, EOFError):
        raise ToolError(f"{document.source} has no page {page}.") from None
