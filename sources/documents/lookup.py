"""Lookup, which is the check run backwards: given a measure and a period, it finds the cells that state it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from ...grounding.match.cell_choice import CellChooser, is_below_zero, is_loss
from ...grounding.match.cell_fit import TITLE, Fit, Fitter
from ...grounding.parse.figures import figures
from ...grounding.parse.filings import calendar_in, company_in
from ...grounding.parse.notation import step_of
from ...grounding.parse.periods import without_periods
from ...grounding.parse.sentences import Description, describe
from ...grounding.parse.terms import Glossary, glossary, stem
from ...grounding.parse.vocabulary import scale_word
from ...schema.cells import Cell, Period
from ...schema.evidence import Evidence, derive_evidence
from ..readers.labels import is_release_label
from .document import Document
from .library import Library
from .search.headings import statements_titled

MOST_PERIODS, MOST_FILES, MOST_PAGES = 5, 6, 8
"""Limits on the periods of one request, the files tried for each company, and the pages tried in each file."""
_COMPARATIVE_YEARS = 4
_RATE = re.compile(r"(?i)%|\b(?:percent\w*|margins?|rates?|growth|yield|share of)\b")
_GROSS_MARGIN = re.compile(r"(?i)gross margins?")
_MARK = re.compile(r" ?(?:\(\w\)|\^\w+|\*+)|[ :–-]+$")
_SIDE_STATEMENT = re.compile(
    r"(?i)(?:^|· )(?:notes?|schedule)\b|condensed (?!co[nm])|summari[sz]ed|parent|guarantor"
    r"|\blocation|analysis of|\b[io]n (?:[\w'’]+ ){0,3}(?:consolidated|combined) "
)
"""Signs that a statement is an investee's, say, or the parent company's alone, or that a table only refers to one."""
_OTHER_AMOUNTS = re.compile(r"(?:,| \(?|:) ?(?:net of|less|including)\b[^$€£]*[$€£] ?\d.*")
"""The end of a label that has amounts of its own, which a reader could take for the cell's value."""


@dataclass(frozen=True, eq=False)
class StatedCell:
    """A cell that states a measure, with the evidence and the sentence that are made from it."""

    cell: Cell
    page: Evidence
    """The passage that holds it, with all its cells."""
    qualifier: str = ""
    """What was asked for that only its table's title says, such as a segment's name."""
    recasts: "StatedCell | None" = None
    """The same measure and period in an earlier filing, which gave another value."""

    @property
    def company(self) -> str:
        """The company whose filing it is in. Empty for any other file."""
        return company_in(self.page.heading)

    @property
    def reported(self) -> str:
        """The last day of the period that its filing reports on."""
        return calendar_in(self.page.heading).end

    @property
    def is_from_notes(self) -> bool:
        return is_in_notes(self.cell, self.page)

    @property
    def amount(self) -> str:
        """The value with its currency and scale. Brackets become a minus only where they mean a loss or a fall."""
        cell = self.cell
        sign = "-" if is_below_zero(cell, self.page.cells) and not is_loss(cell) else ""
        if cell.unit == "%":
            return sign + cell.digits + (f" {points[0]}" if (points := re.search("[a-z]+", cell.text)) else "%")
        return f"{sign}{cell.unit.removeprefix('shares')}{cell.digits}{scale_word(cell.scale)}"

    @property
    def sentence(self) -> str:
        """A sentence that gives the company, the measure in the source's own words, the value and the period."""
        period = self.cell.period
        when = "" if not period.any_year else f" ({period})" if period.end and not period.months else f" for {period}"
        whose = self.company and f"{self.company}: "
        return f"{whose}{self._measure} {'recast to' if self.recasts else 'of'} {self.amount}{when}."

    @property
    def recast_note(self) -> str:
        """What the reader is told if it recasts an earlier value."""
        if not (earlier := self.recasts):
            return ""
        return (
            f"“{self._measure}” for {earlier.cell.period} was recast: {earlier.page.source} gives {earlier.amount}, "
            f"and the later {self.page.source} gives {self.amount}."
        )

    @property
    def row(self) -> Evidence:
        """The cell's row alone, as evidence, with its table's title in the heading."""
        text, label = self.page.text, self.cell.label
        cells = [cell for cell in self.page.cells if cell.position[:2] == self.cell.position[:2]]
        first, last = min(cell.span[0] for cell in cells), max(cell.span[1] for cell in cells)
        # A label may be wrapped over the lines above.
        wrapped = text.rfind(" ".join(label.split()[:3]), max(0, first - len(label) - 40), first)
        start, end = text.rfind("\n", 0, first if wrapped < 0 else wrapped) + 1, f"{text}\n".index("\n", last)
        moved = [cell.but(span=(cell.span[0] - start, cell.span[1] - start)) for cell in cells]
        heading = " › ".join(filter(None, (self.page.heading, self.cell.title)))
        return derive_evidence(self.page, text=text[start:end].rstrip(), heading=heading, cells=moved)

    @property
    def _measure(self) -> str:
        """Its label, with each part of its sub-headings and column that it needs to be understood."""
        cell, terms = self.cell, glossary()

        def needed(text: str) -> frozenset[str]:
            return terms.read(text, label=True).needed

        column = " ".join(without_periods(cell.column or "").split()).strip(" ,/")
        above = [text for text in cell.headings if needed(text) - terms.grouping or not needed(cell.label)]
        label = _OTHER_AMOUNTS.sub("", cell.label)
        parts = (_MARK.sub("", part) for part in (self.qualifier, *above, label) if part)
        return ", ".join(parts) + (f" ({column})" if terms.read(column).terms else "")


def look_up(library: Library, asked: str, terms: Glossary, among: Sequence[Document] = ()) -> list[StatedCell]:
    """Return the cells that state the measure and period in `asked`, from the files of the companies that it names.

    Each company's own filing for the period comes first. A later one follows only if it gives another value.
    With no period, the latest filing gives the one that it reports on. If unsure, it finds nothing. With `among`, only
    those files are looked in; with neither that nor a company, the files that match best.
    """
    whole = describe(asked, terms=terms)
    periods = [period for period in whole.periods if period.any_year][:MOST_PERIODS]
    scopes = [("", among)] if among else library.entities(asked)
    scopes = scopes or [("", library.best_matching(asked, library.documents()))]
    named = terms.read(" , ".join(name for name, _ in scopes)).needed - terms.measures
    said = whole._replace(own=whole.own._replace(needed=whole.own.needed - named), background=named)
    found: list[StatedCell] = []
    for _, documents in scopes if said.own.needed else ():
        for period in periods or [None]:
            request = _Request(library, asked, said._replace(periods=(period,)) if period else said, terms)
            likely = likeliest_first(documents, period)[:MOST_FILES]
            found += _distinct_values(request.in_files(likely), library, dated=period is not None)
    return found


def is_in_notes(cell: Cell, page: Evidence) -> bool:
    """Whether a cell is in a filing, but outside the main statements. There a line may only look like the measure."""
    is_statement = statements_titled(cell.title.split(" · ")) and not _SIDE_STATEMENT.search(cell.title)
    return bool(calendar_in(page.heading).end) and not is_statement


def likeliest_first(documents: Iterable[Document], period: Period | None) -> list[Document]:
    """Return the files that may state a figure for the period, starting with the filing that reports on it."""
    return sorted((d for d in documents if _may_state(d, period)), key=lambda d: _distance(d, period))


@dataclass(frozen=True)
class _Request:
    library: Library
    asked: str
    said: Description
    terms: Glossary

    def in_files(self, documents: Iterable[Document]) -> Iterator[list[StatedCell]]:
        """Yield each file's cells that state it, from one page: a primary statement, or else the likeliest page."""
        in_a_statement = False
        for document in documents:
            statements, others = self.library.best_pages(self.asked, document, MOST_PAGES)
            cells = self._in_statements(document, statements)
            # Once one filing has it in a statement, only another statement can recast it.
            in_a_statement = in_a_statement or bool(cells)
            found = (self._on_page(document, page) for page in others if not in_a_statement)
            yield cells or next(filter(None, found), cells)

    def _in_statements(self, document: Document, pages: Iterable[Evidence]) -> list[StatedCell]:
        # A subsidiary's or a parent company's statements follow the group's, and a summary may lack the unit.
        def drawbacks(cells: list[StatedCell]) -> tuple[bool, bool, bool]:
            return cells[0].cell.scale is None, "Selected" in cells[0].cell.title, cells[0].is_from_notes

        stating: list[list[StatedCell]] = []
        for cells in filter(None, (self._on_page(document, page) for page in pages)):
            if not any(drawbacks(cells)):
                return cells
            stating.append(cells)
        return min(stating, key=drawbacks, default=list[StatedCell]())

    def _on_page(self, document: Document, page: Evidence) -> list[StatedCell]:
        page, said, read = self.library.with_cells(page), self.said, self.terms.read
        # A name that no cell has may pass for the file's company only if the file opens with it.
        is_owner = read(said.subject).needed <= read(f"{document.entry.title} , {document.entry.opening}").terms
        said = said._replace(periods=said.periods or _own_period(document, page), subject=said.subject * is_owner)
        naming = CellChooser(Fitter(said, page.cells, page.heading, page.source, self.terms), self._has_right_unit)
        cells = naming.named() or [c for c in naming.named(period="unsure") if _ends_early_in(c.period, said.periods)]
        cells.sort(key=lambda cell: (not _is_shareholders_part(cell), cell.label[:5] != "Total"))
        return [StatedCell(cell, page, _qualifier_from_title(naming.fitter.fit(cell))) for cell in cells]

    def _has_right_unit(self, cell: Cell) -> bool:
        # Some companies call their gross profit "Gross margin".
        may_be_profit = cell.label.lower() == "gross margin" and not _RATE.search(_GROSS_MARGIN.sub("", self.asked))
        either = "(%)" in cell.label or may_be_profit
        return either or (cell.unit == "%") == bool(_RATE.search(self.asked))


def _may_state(document: Document, period: Period | None) -> bool:
    """A filing states its own period and a few before it. Any other file may state anything."""
    return not (document.reported.end and period) or -1 <= _years_after(period, document.reported) <= _COMPARATIVE_YEARS


def _distance(document: Document, period: Period | None) -> tuple[int, bool, bool, str]:
    """A sort key: filings come first, and of those the one that reports on the period, or else the latest."""
    reported, is_release = document.reported, is_release_label(document.entry.title)
    if not reported.end:
        return 99, False, False, ""
    if not period:
        return -(reported.any_year or 0), reported.quarter != 4, is_release, ""
    years = _years_after(period, reported)
    quarter = period.quarter or (4 if period.months in (None, 12) and not period.end else None)
    other_part = reported.end != period.end and reported.quarter != quarter
    return (50 if years < 0 else years + 10 * other_part), other_part, is_release, reported.end


def _years_after(period: Period, reported: Period) -> int:
    return ((period.end and reported.end_year) or reported.any_year or 0) - (period.any_year or 0)


def _own_period(document: Document, page: Evidence) -> tuple[Period, ...]:
    """The period that a filing reports on, or the latest on the page of another file. A sheet's rows have none."""
    if (reported := document.reported).end:
        return (reported.but(end="", quarter=None if reported.quarter == 4 else reported.quarter),)
    dated = [cell.period for cell in page.cells if cell.period.any_year and not document.is_rows]
    return (max(dated, key=lambda p: (p.any_year, p.end, p.quarter or 4, p.months or 12)),) if dated else ()


def _ends_early_in(given: Period, asked: Sequence[Period]) -> bool:
    """People call a year that ends in January 2023 "FY2023", whatever the company calls it."""
    early = {f"{period.year}-0{month}" for period in asked if period.months in (None, 12) for month in (1, 2)}
    return given.months in (None, 12) and given.end[:7] in early


def _qualifier_from_title(fit: Fit) -> str:
    terms = [term for term, closeness in fit.closeness.items() if closeness == TITLE]
    words = {stem(word.lower()): word for word in re.findall(r"[\w&]+", fit.cell.title) if stem(word.lower()) in terms}
    return " ".join([*words.values(), *(term.replace("_", " ").strip() for term in sorted(terms) if "_" in term)])


def _is_shareholders_part(cell: Cell) -> bool:
    """Of a profit that is split, this is the part that people usually mean."""
    return "attributable" in cell.label.lower()


def _distinct_values(files: Iterable[list[StatedCell]], library: Library, *, dated: bool) -> list[StatedCell]:
    """Each file's best cell, unless an earlier file of its company has given that value already."""
    kept: list[StatedCell] = []
    for cells in filter(None, files):
        company = library.company_called(cells[0].company)
        earlier = [one for one in kept if library.company_called(one.company) == company]
        if not earlier:
            kept.append(cells[0])
        elif dated and not any(_is_same_value(one.cell, other.cell) for one in cells for other in earlier):
            first = earlier[0]
            alike = [one for one in cells if _is_shareholders_part(one.cell) == _is_shareholders_part(first.cell)]
            # Two filings may call different years "2023".
            alike = [one for one in alike if len({one.cell.period.end, first.cell.period.end} - {""}) < 2]
            kept += [replace(one, recasts=first if "" < first.reported < one.reported else None) for one in alike[:1]]
    return kept


def _is_same_value(one: Cell, other: Cell) -> bool:
    # One of them may be rounded, or in another unit.
    scaled = None not in (one.scale, other.scale)
    a, b = (_number(cell).scaleb(cell.scale or 0) if scaled else _number(cell) for cell in (one, other))
    return abs(a - b) <= max(step_of(a), step_of(b)) / 2


def _number(cell: Cell) -> Decimal:
    return next((figure.values[0] for figure in figures(f"${cell.digits}")), Decimal(0))
