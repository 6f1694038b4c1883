"""Finds the cells of a PDF's or a scan's page from where its words stand, when it is first needed, and keeps them."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from ...grounding.layout import Word, cells_in
from ...schema.cells import Cell
from ...schema.errors import InputError
from ...schema.evidence import Evidence
from ..passage import Placing
from .document import Document
from .indexing.catalog import Catalog

_LONGEST_TABLE = 4
"""How many earlier pages are searched for the header of a table that runs on."""


class PageLayouts:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._page = lru_cache(maxsize=512)(self._lay_out)
        self._bytes = lru_cache(maxsize=2)(Document.read_bytes)

    def add_cells(self, document: Document, evidence: Evidence) -> Evidence:
        """Return `evidence`, which is a page or a part of one, with the cells that lie in it."""
        text, cells = self._page(document, evidence.page)
        if (start := text.find(evidence.text)) < 0:
            return evidence
        inside = (cell for cell in cells if start <= cell.span[0] < start + len(evidence.text))
        moved = (c.but(span=(c.span[0] - start, c.span[1] - start)) if start else c for c in inside)
        return evidence.but(cells=tuple(moved))

    def _lay_out(self, document: Document, page: int | None, reach: int = _LONGEST_TABLE) -> tuple[str, list[Cell]]:
        passages = self._catalog.passages(document.entry.key, page)
        text = "\n".join(passage.text for passage in passages)
        if not passages or not (placing := self._placing(document, page)):
            return text, []
        words, heading = [Word(*word) for word in placing.located(text)], passages[0].heading
        cells = cells_in(text, words, placing.size, heading=heading)
        if page and page > 1 and reach and _may_continue_table(cells):
            before = self._page(document, page - 1, reach - 1)[1]
            if before and before[-1].box and before[-1].box[3] > 0.6:
                cells = cells_in(text, words, placing.size, heading=heading, before=before)
        return text, cells

    def _placing(self, document: Document, page: int | None) -> Placing | None:
        from ..readers.pdf import page_words

        if (seen := self._catalog.placing(document.entry.key, page)) or document.kind != "pdf" or not page:
            return seen
        # A file that has changed since it was read is left to the text that was read from it.
        with suppress(OSError, InputError):
            return page_words(data, page) if (data := self._bytes(document)) else None


def _may_continue_table(cells: Sequence[Cell]) -> bool:
    """Whether the page opens on a table that lacks a header or a unit."""
    first = [cell for cell in cells if cell.position[0] == cells[0].position[0]]
    at_top = bool(first and first[0].box and first[0].box[1] < 0.3)
    return at_top and not (any(cell.column for cell in first) and any(cell.scale for cell in first))
