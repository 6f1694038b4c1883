"""Scans and pictures, read by RapidOCR's convolutional networks."""

import io
import threading
from functools import cache
from typing import Any

from ...config.extras import lacking
from ...config.settings import Settings
from ...schema.errors import InputError
from ..cutting import cut
from ..passage import Contents, Passage, Unread

_ENGINE = threading.Lock()


def why_no_ocr(settings: Settings) -> str:
    """What stands in the way of OCR, if anything does."""
    if not settings.ocr:
        return "OCR is off"
    return (remedy := lacking("ocr")) and f"OCR needs {remedy}"


def read_image(data: bytes, name: str, settings: Settings) -> Contents:
    from PIL import Image, ImageSequence

    if obstacle := why_no_ocr(settings):
        raise InputError(f"it is an image, with no text ({obstacle})")
    image = Image.open(io.BytesIO(data))
    paged = image.format == "TIFF" and getattr(image, "n_frames", 1) > 1
    for number, frame in enumerate(ImageSequence.Iterator(image) if paged else [image], 1):
        locator, page = (f"page {number}", number) if paged else ("image", None)
        if not (text := recognise(_upright(frame))):
            yield Unread(f"OCR found no text on {locator if paged else 'it'}")
        yield from (Passage(piece, locator, page, ocr=True) for piece in cut(text, 6_000))


def picture(data: bytes, page: int) -> Any:
    """An image file's `page`."""
    from PIL import Image

    image = Image.open(io.BytesIO(data))
    image.seek(page - 1)
    return _upright(image)


def recognise(image: Any) -> str:
    """The text in a PIL image, with the pieces that stand side by side on one line, so that rows stay whole."""
    with _ENGINE:
        result = _engine()(image)
    boxes: list[Any] = [] if result.boxes is None else result.boxes.tolist()
    lines: list[list[tuple[float, str]]] = []
    floor = -1.0
    for box, text in sorted(zip(boxes, result.txts or (), strict=True), key=lambda pair: pair[0][0][1]):
        (left, top), _, _, (_, bottom) = box
        if (top + bottom) / 2 > floor:
            lines.append([])
            floor = bottom
        lines[-1].append((left, text))
    return "\n".join(" ".join(text for _, text in sorted(line)) for line in lines)


def _upright(image: Any) -> Any:
    from PIL import Image, ImageOps

    turned = ImageOps.exif_transpose(image).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", turned.size, "white"), turned).convert("RGB")


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical"})
