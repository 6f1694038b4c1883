"""Reads image files, and the pictures inside Office files, by OCR."""

import io
from typing import Any

from PIL import Image, ImageOps, ImageSequence

from ...config.settings import Settings
from ...schema.errors import InputError
from ..passage import Contents, UnreadPart
from .ocr import LARGE, is_blank, may_hold_text, recognise, why_no_ocr
from .sections import Block, OcrText, page_passages, with_column_bars


def read_image(data: bytes, name: str, settings: Settings) -> Contents:
    if obstacle := why_no_ocr(settings):
        raise InputError(f"it is an image, with no text ({obstacle})")
    image = Image.open(io.BytesIO(data))
    paged = image.format == "TIFF" and getattr(image, "n_frames", 1) > 1
    for number, frame in enumerate(ImageSequence.Iterator(image) if paged else [image], 1):
        if not is_blank(shown := _enlarge_if_small(_upright_on_white(frame))):
            locator, found = f"page {number}" if paged else "image", recognise(shown)
            if not found.text:
                yield UnreadPart(f"OCR found no text on {locator if paged else 'it'}")
            yield from page_passages(found.text, locator, number if paged else None, "", found.placing)


def picture(data: bytes, page: int) -> Any:
    """Return a page of an image file as a PIL image. Raises `EOFError` if there is no such page."""
    image = Image.open(io.BytesIO(data))
    image.seek(page - 1)
    return _upright_on_white(image)


class PictureReader:
    """Reads the pictures of one document, each once, and counts in `unread` the large ones that it can't."""

    def __init__(self, settings: Settings) -> None:
        self._obstacle = why_no_ocr(settings)
        self._texts: dict[tuple[bytes, tuple[float, ...]], str | None] = {}
        self.unread = 0

    def warning(self, where: str = "") -> list[UnreadPart]:
        """Return the note that some pictures or objects weren't read, if any weren't, with `where` or their count."""
        cause = f" ({self._obstacle})" if self._obstacle else ""
        which = f"the pictures or objects on {where}" if where else f"its pictures or objects ({self.unread})"
        return [UnreadPart(f"{which} can't be read{cause}")] if self.unread else []

    def read(self, data: bytes, width: float, height: float, trim: tuple[float, ...] = (0, 0, 0, 0)) -> list[Block]:
        """Return the text in a picture shown at this size in inches, once the fractions in `trim` are cropped."""
        if not may_hold_text(width, height):
            return []
        if (data, trim) not in self._texts:
            self._texts[data, trim] = None if self._obstacle else _text_in(data, trim)
        text = self._texts[data, trim]
        self.unread += text is None and width * height >= LARGE
        return [OcrText(text)] if text else []


def _text_in(data: bytes, trim: tuple[float, ...]) -> str | None:
    try:
        image = picture(data, 1)
    except (OSError, Image.DecompressionBombError):  # Such as Windows' vector formats.
        return None
    (left, top, right, bottom), (width, height) = (max(side, 0) for side in trim), image.size
    image = image.crop((left * width, top * height, max(1 - right, left) * width, max(1 - bottom, top) * height))
    if min(image.size) < 8 or is_blank(image):
        return ""
    found = recognise(_enlarge_if_small(image))
    return with_column_bars(found.text, found.placing) if found.is_more_than_a_logo else ""


def _upright_on_white(image: Any) -> Any:
    turned = ImageOps.exif_transpose(image).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", turned.size, "white"), turned).convert("RGB")


def _enlarge_if_small(image: Any) -> Any:
    """A screenshot's letters are too small to be found as they are."""
    return image.resize((2 * image.width, 2 * image.height)) if max(image.size) < 800 else image
