"""Reads the text in a picture, with RapidOCR."""

import re
import threading
from functools import cache
from typing import Any, NamedTuple

from ...config.extras import install_hint
from ...config.settings import Settings
from ..passage import PlacedWord, Placing

LARGE = 6
"""Square inches. A picture of this size that can't be read is worth a warning."""
_ENGINE = threading.Lock()
_Extent = tuple[float, float, float, float]
_SAMPLE = 6
"""How many of a picture's longest lines are read to tell whether it is upside down."""


class OcrResult(NamedTuple):
    """What OCR found in a picture, after turning it upright."""

    lines: list[list[PlacedWord]]
    size: tuple[float, float]
    turned: bool = False

    @property
    def text(self) -> str:
        return "\n".join(" ".join(word[0] for word in line) for line in self.lines)

    @property
    def placing(self) -> Placing:
        return Placing(self.size, [word for line in self.lines for word in line])

    @property
    def is_more_than_a_logo(self) -> bool:
        return len(self.text.split()) > 3 or bool(re.search(r"\d\d", self.text))


def why_no_ocr(settings: Settings) -> str:
    """Return why OCR can't be used, or an empty string if it can."""
    if not settings.ocr:
        return "OCR is off"
    return (remedy := install_hint("ocr")) and f"OCR needs {remedy}"


def may_hold_text(width: float, height: float) -> bool:
    """Whether a picture that is shown at this size, in inches, is larger than a logo or a rule."""
    return width * height >= 4 or (max(width, height) >= 2.4 and min(width, height) >= 0.2)


def is_blank(image: Any) -> bool:
    """Whether a PIL image is of one shade, but for a scanner's specks."""
    shades: list[int] = image.convert("L").histogram()
    paper = shades.index(max(shades))
    return sum(count for shade, count in enumerate(shades) if abs(shade - paper) > 40) < sum(shades) / 20_000


def recognise(image: Any) -> OcrResult:
    """Read a PIL image, whichever way up it is. What stands side by side is on one line, so rows stay whole."""
    with _ENGINE:
        extents = _find_text(image)
        upright = _straighten(image.rotate(turn := _upright_angle(image, extents), expand=True))
        if turn or upright.size != image.size:
            image, extents = upright, _find_text(upright)
        read = _read([image.crop(extent) for extent in extents])
    lines: list[list[PlacedWord]] = []
    floor = -1.0
    for extent, (text, score) in sorted(zip(extents, read, strict=True), key=lambda pair: pair[0][1] + pair[0][3]):
        if score >= 0.5 and text.strip():
            if (extent[1] + extent[3]) / 2 > floor:
                lines.append([])
                floor = extent[3]
            lines[-1] += _words(text.strip(), *extent)
    return OcrResult([sorted(line, key=lambda word: word[1]) for line in lines], image.size, bool(turn))


def _upright_angle(image: Any, extents: list[_Extent]) -> int:
    """By how many degrees anticlockwise the whole picture must turn. No line is turned alone: 99 would become 66."""
    if not extents:
        return 0
    pieces = [image.crop(extent) for extent in extents]
    quarter = 90 * (sum(piece.height - piece.width for piece in pieces) > 0)
    lines = sorted((piece.rotate(quarter, expand=True) for piece in pieces), key=lambda line: -line.width / line.height)
    lines = [line.crop((0, 0, min(line.width, 8 * line.height), line.height)) for line in lines[:_SAMPLE]]

    # RapidOCR's classifier of direction errs on short words, but its reader is surer of upright ones.
    def confidence(turn: int) -> float:
        read = _read([line.rotate(turn - quarter, expand=True) for line in lines])
        # Digits can read as well upside down. In doubt, a picture stays as it was given.
        return sum(score for _, score in read) + 0.1 * (turn == 0)

    return max({0, quarter, quarter + 180}, key=confidence)


def _straighten(image: Any) -> Any:
    """Turn the picture by the slight angle at which its rows of ink stand out most sharply."""
    import numpy
    from PIL import Image, ImageFilter

    small = image.convert("L").reduce(max(image.size) // 700 + 1).filter(ImageFilter.FIND_EDGES)
    small = small.crop((1, 1, max(small.width - 1, 2), max(small.height - 1, 2)))

    def sharpness(angle: float) -> float:
        rows = numpy.asarray(small.rotate(angle), dtype=float).sum(axis=1)
        return float(numpy.square(rows).sum())

    angle = max((step / 4 for step in range(-28, 29)), key=sharpness)
    if sharpness(angle) <= 1.03 * sharpness(0):
        return image
    return image.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=image.getpixel((0, 0)))


def _find_text(image: Any) -> list[_Extent]:
    # The detector's time goes by area, so white margins are kept from it.
    left, top, right, bottom = image.convert("L").point([255] * 230 + [0] * 26).getbbox() or (0, 0, *image.size)
    left, top = max(left - 32, 0), max(top - 32, 0)
    inked = image.crop((left, top, min(right + 32, image.width), min(bottom + 32, image.height)))
    found: Any = getattr(_engine()(inked, use_det=True, use_cls=False, use_rec=False), "boxes", None)
    boxes: Any = () if found is None else found + (left, top)  # noqa: RUF005
    return [(*box.min(axis=0).tolist(), *box.max(axis=0).tolist()) for box in boxes]


def _read(pieces: list[Any]) -> list[tuple[str, float]]:
    if not pieces:
        return []
    result = _engine().recognize_txt([_engine().load_img(piece) for piece in pieces])
    return list(zip(result.txts, result.scores, strict=True))


def _words(text: str, left: float, top: float, right: float, bottom: float) -> list[PlacedWord]:
    """A piece's words, each given its share of the width. The detector leaves a margin around them."""
    margin = min(bottom - top, right - left) / 8
    left, step = left + margin, (right - left - 2 * margin) / len(text)
    return [
        (word[0], left + step * (word.start() - 0.3), top + margin, left + step * (word.end() + 0.3), bottom - margin)
        for word in re.finditer(r"\S+", text)
    ]


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # By default the shorter side is stretched to 736 pixels, which makes a strip cost more than a page.
    return RapidOCR(params={"Global.log_level": "critical", "Det.limit_type": "max", "Det.limit_side_len": 2_000})
