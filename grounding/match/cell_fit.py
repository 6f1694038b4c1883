"""How well the words about a figure fit one cell: its row, column, sub-headings, title and period."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from ...schema.cells import Cell
from ..parse.calendars import Agreement, agreement
from ..parse.filings import calendar_in, company_in
from ..parse.sentences import Description
from ..parse.terms import CHANGE, DATA, Glossary, Wording, stem

AXIS, HEADING, TITLE = 3, 2, 1
"""How closely a word bears on a cell: in its row or column, in a sub-heading, or in its table's title."""
_BALANCE = re.compile(r"(?i)(?:beginning|opening|ending|closing) balance\W*\Z|balance,? (?:at )?(?:beginning|end) of")
_OPENING = re.compile(r"(?i)beginning|opening|january(?= 1\W*\Z)")


class Fit(NamedTuple):
    """How one cell compares with a description."""

    cell: Cell
    label: Wording
    needed: frozenset[str]
    """The terms of its row and column."""
    closeness: dict[str, int]
    """For each term of the description, how closely it bears on the cell. 0 if it doesn't."""
    unnamed: frozenset[str]
    """The terms of its row and column that the description lacks."""
    unnamed_above: frozenset[str]
    """The same for its sub-headings."""
    extras: frozenset[str]
    """The description's optional words, such as "net", that its row or column has too."""
    period: Agreement

    @property
    def explains_all(self) -> bool:
        return bool(self.closeness) and all(self.closeness.values())

    @property
    def is_whole(self) -> bool:
        """Whether the description and the cell each have all of the other's terms."""
        return self.explains_all and not self.unnamed and not self.unnamed_above

    @property
    def is_total(self) -> bool:
        return self.cell.label.lower().startswith("total")


class Fitter:
    """Compares one description with the cells of one page. `heading` and `source` say whose page it is."""

    def __init__(self, said: Description, cells: Sequence[Cell], heading: str, source: str, terms: Glossary) -> None:
        self.said, self.cells = said, cells
        self.company, self.glossary = company_in(heading), terms
        self._source, self._calendar = source, calendar_in(heading)
        self.identity = terms.read(f"{heading} , {source}")
        # A change that the sentence speaks of elsewhere doesn't make this figure one.
        self.known = said.own.terms | frozenset(said.own.stems) | said.background - {CHANGE}
        self._fits: dict[tuple[int, int], Fit] = {}

    def fit(self, cell: Cell) -> Fit:
        """Return how the description fits one of the page's cells."""
        if cell.span not in self._fits:
            self._fits[cell.span] = self._fit(cell)
        return self._fits[cell.span]

    def _fit(self, cell: Cell) -> Fit:
        label, column = self.read(cell.label), self.read(cell.column or "")
        above = [self.read(heading) for heading in cell.headings]
        if above and _BALANCE.match(cell.label):
            # The first and last lines under "Change in goodwill" are goodwill, and no change.
            label = label._replace(needed=label.needed | above.pop().needed - {CHANGE})
        # In a statement of cash flows, "Dividends" are those that were paid.
        title = self.read(cell.title + " , paid" * ("cash flow" in cell.title.lower()))
        layers = {AXIS: [label, column], HEADING: above, TITLE: [title, self.identity]}
        spelled = self._spelled_out(cell)
        closeness = {
            term: AXIS if term in spelled else next((n for n, parts in layers.items() if _has(parts, term)), 0)
            for term in self._terms
        }
        known, needed = self.known.union(*spelled.values()), label.needed | column.needed
        if stem("equity") in label.needed:  # "Acme shareholders' equity" is shareholders' equity.
            known |= self.read(self.company).needed
        # A bare "Total" is whatever its heading names.
        grouping = self.glossary.grouping - (above[-1].needed if above and not label.needed else frozenset())
        over = union(heading.needed for heading in above) - grouping
        extras = self.said.own.optional & (label.terms | column.terms)
        return Fit(cell, label, needed, closeness, needed - known, over - known, extras, self._agreement(cell))

    def _agreement(self, cell: Cell) -> Agreement:
        # The year of "Notes due 2030" is a part of their name.
        in_name = {p for p in self.said.periods if p.any_year and str(p.any_year) in cell.label}
        dated_by_row = not re.search(r"\d\d", cell.column or "")
        periods = self.said.periods if dated_by_row else set(self.said.periods) - in_name or in_name
        outcomes = {agreement(period, cell.period, self._calendar) for period in periods}
        if outcomes == {"same"} and not self.is_opening(cell):
            return "same"
        doubtful = self.said.is_implied or self.is_opening(cell) or (periods is in_name)
        return "other" if outcomes == {"other"} and not doubtful else "unsure"

    def is_opening(self, cell: Cell) -> bool:
        """Return whether the cell is an opening balance, which the description may be calling the year before's."""
        return any(stem(word.lower()) not in self.known for word in _OPENING.findall(cell.row))

    def _spelled_out(self, cell: Cell) -> dict[str, frozenset[str]]:
        """The description's initials for the cell's row or column, as EMEA is Europe, Middle East & Africa."""
        if not any(name.isupper() for run in self.said.names for name in run.split()):
            return {}
        names = (re.findall(r"\b[A-Z][a-z]\w*", text) for text in (cell.label, cell.column or ""))
        runs = (words[start:] for words in names for start in range(len(words) - 2))
        short = {stem("".join(word[0] for word in run).lower()): " ".join(run) for run in runs}
        return {term: self.read(short[term]).terms for term in self._terms & short.keys()}

    @cached_property
    def _terms(self) -> frozenset[str]:
        """The description's terms, less the name of the company that the document is about."""
        read, said = self.glossary.read, self.said
        if self.company:
            whose = f"{self.company} {self._source}"
            # A file's name may run the words together.
            in_full = (name for name in said.names if _letters(name) in _letters(whose))
            in_part = read(whose).terms & union(read(name).terms for name in said.names)
            return said.own.needed - in_part - union(read(name).terms for name in in_full)
        # With no label to go by, a sentence's subject that no cell has is taken for the company.
        labels = {text for cell in self.cells for text in (cell.row, cell.column or "")} if said.subject else ()
        places = read(DATA["places"]).needed
        printed = union(self.read(text).needed for text in labels)
        return said.own.needed - (read(said.subject).needed - printed - self.glossary.measures - places)

    def read(self, text: str) -> Wording:
        """Return the terms of a label, heading or title."""
        return self.glossary.read(text, label=True)


def _has(parts: Iterable[Wording], term: str) -> bool:
    return any(term in part.needed or term in part.optional or term in part.stems for part in parts)


def union(groups: Iterable[frozenset[str]]) -> frozenset[str]:
    return frozenset[str]().union(*groups)


def _letters(text: str) -> str:
    return re.sub(r"\W|_", "", text.lower())
