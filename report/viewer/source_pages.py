"""The pages of a report's source files, read only from a file that is still as it was when it was cited."""

import hashlib
import io
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any

from PIL import ImageOps

from ...config.settings import Settings
from ...grounding.claims import Ungrounded
from ...schema.cells import Box
from ...schema.errors import InputError
from ...schema.evidence import Evidence
from ...sources.passage import Placing
from ...sources.readers import FORMATS, images, ocr, pdf
from ..provenance.locations import Location
from ..source_files import SourceFiles
from .marks import Mark, PageWords

Band = tuple[float, float]
"""The top and bottom of a strip across a page, in fractions of its height."""
WHOLE: Band = (0, 1)
LONGEST_SIDE, LARGEST_LOSSLESS = 2_000, 200_000
_SHADES = [17 * round(value / 17) for value in range(256)] * 3


class PageUnavailable(Exception):
    """A cited file is gone or has changed. `phrase` is the key of the words that tell the reader which."""

    def __init__(self, phrase: str) -> None:
        self.phrase = phrase


class SourcePages:
    """Draws cited pages, by the id of evidence that `has_page`. Raises `PageUnavailable` for a changed file."""

    def __init__(self, evidence: Iterable[Evidence]) -> None:
        self._evidence = {item.id: item for item in evidence if _kind(item)}
        self._bytes = lru_cache(maxsize=4)(self._read)
        self._image = lru_cache(maxsize=2)(self._drawn)
        self.words = lru_cache(maxsize=256)(self._words)

    def has_page(self, id_: str) -> bool:
        return id_ in self._evidence

    def page_of(self, id_: str) -> tuple[str | None, int]:
        """Return the file's hash and the page's number, which all the evidence of one page shares."""
        return self._evidence[id_].hash, self._evidence[id_].page or 1

    def webp(self, id_: str, band: Band = WHOLE) -> bytes:
        """Return a page, or a strip of it, as a WebP picture."""
        image = self._image(id_)
        image = image.crop((0, round(band[0] * image.height), image.width, round(band[1] * image.height)))
        # In sixteen shades, print stays sharp and packs smaller without loss than with. A scan or photograph doesn't.
        image.point(_SHADES).save(file := io.BytesIO(), "WEBP", lossless=True, quality=20, method=1)
        if file.tell() > LARGEST_LOSSLESS * (band[1] - band[0] + 0.05):
            image.save(file := io.BytesIO(), "WEBP", quality=45, method=2)
        return file.getvalue()

    def marks(self, location: Location) -> list[Mark]:
        """Return the boxes to draw on the page."""
        evidence = location.evidence
        marks = self.words(evidence.id).marks(location)
        if not evidence.ocr:
            return marks
        # A scan's boxes were found after it was turned upright, so they are kept only if OCR finds the value there.
        values = {_digits(evidence.text[start:end]) for start, end in location.values}
        boxes = (mark.box for mark in marks if mark.kind == "here")
        return marks if all(self._read_at(evidence.id, box) in values for box in boxes) else []

    def _read_at(self, id_: str, box: Box) -> str | None:
        if ocr.why_no_ocr(self._settings):
            return None
        (width, height), (left, top, right, bottom) = self._image(id_).size, box
        area = (left * width - 8, top * height - 8, right * width + 8, bottom * height + 8)
        return _digits(ocr.recognise(ImageOps.expand(self._image(id_).crop(area), 24, "white")).text)

    @cached_property
    def _settings(self) -> Settings:
        return Settings()

    @cached_property
    def _files(self) -> SourceFiles:
        return SourceFiles(self._settings, ())

    def _words(self, id_: str) -> PageWords:
        evidence = self._evidence[id_]
        if _kind(evidence) == "pdf":
            return PageWords(pdf.page_words(self._data(evidence), evidence.page or 1), evidence.text)
        return PageWords(Placing(self._image(id_).size, ()), evidence.text)

    def _drawn(self, id_: str) -> Any:
        evidence = self._evidence[id_]
        image: Any = (pdf if _kind(evidence) == "pdf" else images).picture(self._data(evidence), evidence.page or 1)
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        return image

    def _data(self, evidence: Evidence) -> bytes:
        if isinstance(data := self._bytes(evidence.folder, evidence.source, evidence.hash), str):
            raise PageUnavailable(data)
        return data

    def _read(self, folder: str | None, source: str, hash_: str | None) -> bytes | str:
        try:
            data = self._files.path(Evidence(folder=folder, source=source, hash=hash_, text="")).read_bytes()
        except (Ungrounded, InputError, OSError):
            return "file_missing"
        return data if hashlib.sha256(data).hexdigest() == hash_ else "file_changed"


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))


def _kind(evidence: Evidence) -> str | None:
    """`pdf` or `image` for a passage of a local file that can be drawn."""
    format_ = FORMATS.get(f".{evidence.source.rpartition('.')[2].lower()}")
    local = evidence.kind == "passage" and evidence.folder and evidence.hash
    return format_.kind if local and format_ and format_.kind in ("pdf", "image") else None
