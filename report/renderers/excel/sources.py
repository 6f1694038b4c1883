"""The Sources sheet: a line for each cell or figure, with its quote, file and page."""

from collections.abc import Sequence

from ....schema.cells import FigureCheck
from ....schema.evidence import Evidence
from ...phrases import Words
from ...provenance.quotes import Provenance, SourceQuote, link_to, with_page
from .sheets import ColumnHead, Content, Sheet, SheetCell
from .styles import Look

_PLACE_HEADERS = (ColumnHead("File", 34), ColumnHead("Page", align="right"), ColumnHead("Place", 24, optional=True))


class SourcesSheet:
    """Collects a line for each cell as that is written, until `write` lays them all out."""

    def __init__(self, sheet: Sheet, words: Words, before: Sequence[ColumnHead], after: Sequence[ColumnHead]) -> None:
        """`before` are the columns that say what a line is about, and `after` those that follow its quote."""
        self._sheet, self._words = sheet, words
        self._headers = (*before, *_PLACE_HEADERS, ColumnHead("Quote", 70), *after)
        self._lines: list[tuple[Content, ...]] = []

    def add(
        self, before: Sequence[Content], sources: Sequence[SourceQuote], after: Sequence[Content]
    ) -> tuple[str, str]:
        """Add a line for each source, or one if there is none. Return the link to the first, and the link's tip."""
        link = self._sheet.address(len(self._lines) + 1)
        for cells in [self._cells(*source) for source in sources] or [(None, None, None, None)]:
            self._lines.append((*before, *cells, *after))
        return link, "\n".join(f"{source_place(evidence, self._words)}: {quote}" for evidence, quote in sources)

    def write(self, frozen: int) -> None:
        self._sheet.table(self._headers, self._lines, frozen)

    def _cells(self, evidence: Evidence, quote: str) -> tuple[Content, ...]:
        name = _name(evidence, self._words)
        link = link_to(evidence) if evidence.url else None  # A file's link would give away its folder.
        within = "" if evidence.locator == f"page {evidence.page}" else evidence.locator
        quote = quote or (evidence.text if evidence.expression else "")  # A query is cited for its whole result.
        return (SheetCell(name, Look.LINK, link=link) if link else name, evidence.page, within, quote)


def source_place(evidence: Evidence, words: Words) -> str:
    """Return a source's name and page."""
    return with_page(_name(evidence, words), evidence, words)


def table_place(check: FigureCheck | None) -> str:
    """Return the row and column of the source's table that a figure was read from."""
    return " · ".join(filter(None, (check.row, check.column))) if check else ""


def provenance_notes(provenance: Provenance, words: Words) -> list[str]:
    """Return the formula and the caution that go with a figure's sources, where it has them."""
    return [note for note in (provenance.formula, provenance.caution(words)) if note]


def _name(evidence: Evidence, words: Words) -> str:
    return words["evidence_user"] if evidence.kind == "user" else evidence.source
