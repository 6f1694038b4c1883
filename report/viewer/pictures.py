"""A source's page in the panel: its picture, whole or in strips, with the marks drawn over it."""

from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple
from urllib.parse import quote

from ..content import ReportContent
from ..phrases import Words
from ..provenance.excerpts import ELLIPSIS, merged
from ..provenance.locations import Location
from .marks import Mark, PageWords
from .source_pages import WHOLE, Band, PageUnavailable, SourcePages

WHOLE_PAGES, ALL_PICTURES = 12_000_000, 18_000_000
"""Bytes of pictures in a saved report. Past the first it keeps crops, and past the second only text."""
_UNITS = 1_000
"""The width of a page in its drawing, and the parts of its height to which a strip's edges are rounded."""
_EDGE = 8
_PADDING = {"here": 4, "label": 3, "head": 3, "quoted": 1}


class ShownPage(NamedTuple):
    markup: str = ""
    marked: bool = False
    """Whether the picture has all that is to be marked, so that no text need be shown."""
    notice: str = ""
    """The phrase that says why this is less than the whole page."""


class PagePictures(ABC):
    def __init__(self, report: ReportContent) -> None:
        self._pages = SourcePages(report.evidence)

    def shown(self, location: Location, words: Words) -> ShownPage:
        """Return the marked page of a location, or no markup if it has none that can be drawn."""
        if not self._pages.has_page(location.evidence.id):
            return ShownPage()
        try:
            return self._shown(location, escape(words["page_picture"].format(source=location.evidence.source)))
        except PageUnavailable as error:
            return ShownPage(notice=error.phrase)

    @abstractmethod
    def _shown(self, location: Location, name: str) -> ShownPage: ...


class ServedPictures(PagePictures):
    """Whole pages, which the browser fetches from `base` followed by the id of their evidence."""

    def __init__(self, report: ReportContent, base: str) -> None:
        super().__init__(report)
        self._base = base

    def webp(self, id_: str) -> bytes | None:
        """Return a page's picture, or None unless the report cites it by this id and its file is unchanged."""
        try:
            return self._pages.webp(id_) if self._pages.has_page(id_) else None
        except PageUnavailable:
            return None

    def _shown(self, location: Location, name: str) -> ShownPage:
        page = self._pages.words(location.evidence.id)
        address = escape(self._base + quote(location.evidence.id, safe=""))
        return _drawn(location, page, self._pages.marks(location), {WHOLE: f'href="{address}"'}, name)


class EmbeddedPictures(PagePictures):
    """Pictures that travel inside the HTML, each once, as `addresses` that the script puts in place."""

    def __init__(self, report: ReportContent, *, crops_only: bool) -> None:
        super().__init__(report)
        self.addresses: list[str] = []
        self.overflowed = False
        self._crops_only, self._size = crops_only, 0
        self._numbers: dict[object, int] = {}

    def _shown(self, location: Location, name: str) -> ShownPage:
        id_ = location.evidence.id
        kept = (self._pages.page_of(id_), WHOLE) in self._numbers
        whole = kept or (not self._crops_only and self._size < WHOLE_PAGES)
        if not kept and self._size >= ALL_PICTURES:
            self.overflowed = True
            return ShownPage(notice="text_only")
        self.overflowed |= not whole and not self._crops_only
        page = self._pages.words(id_)
        marks = self._pages.marks(location)
        if not whole and not marks:
            return ShownPage()
        sources = {band: f'data-picture="{self._number(id_, band)}"' for band in ([WHOLE] if whole else _bands(marks))}
        return _drawn(location, page, marks, sources, name)._replace(notice="" if whole else "crop_only")

    def _number(self, id_: str, band: Band) -> int:
        if (key := (self._pages.page_of(id_), band)) not in self._numbers:
            picture = self._pages.webp(id_, band)
            self._numbers[key], self._size = len(self.addresses), self._size + len(picture)
            self.addresses.append(f"data:image/webp;base64,{b64encode(picture).decode()}")
        return self._numbers[key]


def _bands(marks: Sequence[Mark]) -> list[Band]:
    """The strips of a page that hold its marks, and no other line."""
    edges = ((int(mark.box[1] * _UNITS), int(mark.box[3] * _UNITS) + 1) for mark in marks)
    return [(max(top, 0) / _UNITS, min(bottom, _UNITS) / _UNITS) for top, bottom in merged(edges, slack=8)]


def _drawn(
    location: Location, page: PageWords, marks: Sequence[Mark], sources: Mapping[Band, str], name: str
) -> ShownPage:
    """`sources` has the attribute by which each strip finds its picture."""
    height = _UNITS * page.size[1] / page.size[0]
    margin = max(page.margin * _UNITS - 14, 0)
    strips: list[str] = []
    for (top, bottom), source in sources.items():
        y, tall = top * height, (bottom - top) * height
        drawn = "".join(_rect(mark, height) for mark in marks if top <= (mark.box[1] + mark.box[3]) / 2 <= bottom)
        strips.append(
            f'<svg viewBox="{margin:.0f} {y - _EDGE:.1f} {_UNITS - 2 * margin:.0f} {tall + 2 * _EDGE:.1f}">'
            f'<image {source} y="{y:.1f}" width="{_UNITS}" height="{tall:.1f}" preserveAspectRatio="none"/>'
            f"{drawn}</svg>"
        )
    gap = f'<span class="gap">{ELLIPSIS}</span>'
    marked = any(mark.kind == "here" for mark in marks) if location.values else bool(marks)
    return ShownPage(f'<div class="sheet" role="img" aria-label="{name}">{gap.join(strips)}</div>', marked)


def _rect(mark: Mark, height: float) -> str:
    (left, top, right, bottom), pad = mark.box, _PADDING[mark.kind]
    x, width = left * _UNITS - pad, (right - left) * _UNITS + 2 * pad
    y, tall = top * height - pad / 2, (bottom - top) * height + pad
    return f'<rect class="{mark.kind}" x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{tall:.1f}" rx="2"/>'
