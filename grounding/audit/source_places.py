"""The places on a source's page that may state a document's figure: cells, and numbers in prose."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, partial
from typing import NamedTuple

from ...schema.cells import Cell, Period
from ..match.cell_choice import is_below_zero, is_loss
from ..match.cell_fit import AXIS, Fitter
from ..match.narrowing import is_narrowed
from ..parse.calendars import Agreement, agreement, in_calendar
from ..parse.figures import Figure
from ..parse.periods import Mention, mentions, merge_periods
from ..parse.sentences import Description
from ..parse.terms import CHANGE, Glossary, Wording
from ..parse.timing import year_before
from ..parse.vocabulary import scale_word
from .memo_figure import PROFITS, MemoFigure
from .source_page import SourcePage
from .word_match import SoughtWords, Terms, WordMatch

STATEMENT = re.compile(r"(?i)statements? of|balance shee|(?:income|flows?) statement")
_LISTED = re.compile(r"\s*(?:,|,?\s*and)\s*(?:approximately\s|fiscal\s)?")
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True, eq=False)
class Place:
    """One number in a source that may state the figure, with how well its words and period match."""

    reader: "PageReader"
    number: Figure
    cell: Cell | None

    @property
    def page(self) -> SourcePage:
        return self.reader.page

    @cached_property
    def match(self) -> WordMatch:
        return self.reader.of_cell(self.cell) if self.cell else self.reader.of_prose(self.number)

    @property
    def score(self) -> float:
        return self.match.score

    @cached_property
    def in_common(self) -> float:
        """How much it shares with the figure's words, counting every word of its sentence if that is short."""
        is_short = not self.cell and len(self.quote) < 300
        return max(self.match.shared, self.reader.quick_score(self.quote) if is_short else 0)

    @cached_property
    def periods(self) -> tuple[Period, ...]:
        """The periods that it may be for. Prose that names none is about the period that its filing reports on."""
        if self.cell:
            return (self.cell.period,)
        calendar, said = self.page.calendar, self.page.description(self.number)
        if in_list := self._period_in_list:
            return (in_calendar(in_list, calendar),)
        own = (calendar.but(end=""),) if calendar.end else ()
        own = year_before(own) if re.search(r"\b(?:from|compared (?:to|with)|versus)\s+\Z", self._words_before) else own
        named = tuple(in_calendar(period, calendar) for period in said.periods if period.any_year)
        # A year elsewhere in the sentence may be this number's, or only another's.
        is_earlier = named and any(mention.period.any_year for mention in mentions(self._words_before))
        return (*named, *own) if said.is_implied and not is_earlier else named or own

    @property
    def _words_before(self) -> str:
        return self.page.evidence.text[self.page.sentence(self.number)[0] : self.number.start - self.page.shift]

    @cached_property
    def _listed_with(self) -> Sequence[int]:
        """Where the numbers of its list start, if it stands in a list in prose."""
        numbers = self.page.numbers(*self.page.sentence(self.number))
        return next((run for run in _lists(self.page.support.page, numbers) if self.number.start in run), ())

    @cached_property
    def _period_in_list(self) -> Period | None:
        """In "5, 6 and 7 for 2020, 2021 and 2022", the period that has its place in the list."""
        sentence = " ".join(self.quote.split()) if self._listed_with[1:] else ""
        dated = {mention.start: mention.period for mention in mentions(sentence)}
        runs = _lists(sentence, [mention for mention in mentions(sentence) if mention.period.any_year])
        if not (theirs := next((run for run in runs if len(run) == len(self._listed_with)), None)):
            return None
        first, own = dated[theirs[0]], dated[theirs[self._listed_with.index(self.number.start)]]
        return own if own.end else merge_periods([own, first.but(year=None, end=first.end and f"????{first.end[4:]}")])

    def is_copied_by(self, written: MemoFigure) -> bool:
        """Return whether the document repeats a long run of its sentence word for word, including the number."""
        figure, text = written.figure, written.sentence
        before, after = _WORD.findall(text[: figure.digits[0]])[-8:], _WORD.findall(text[figure.digits[0] :])[:9]
        words = "".join((*before, *after)).lower()
        return not self.cell and len(before + after) > 8 and words in "".join(_WORD.findall(self.quote)).lower()

    def is_listed_with(self, other: "Place") -> bool:
        return other.number.start in self._listed_with

    @property
    def when(self) -> str:
        """Its period in a word or two."""
        period = next((own for own in self.periods if own.any_year), None)
        if not period:
            return "another period"
        return str(period.year or period if period.months in (None, 12) and period.quarter in (None, 4) else period)

    @property
    def is_in_statement(self) -> bool:
        return bool(self.cell and STATEMENT.search(self.cell.title))

    @property
    def is_named_in_full(self) -> bool:
        return bool(self.cell and self.reader.fitter.fit(self.cell).is_whole)

    @property
    def is_loss(self) -> bool:
        """Whether it is a cell whose value is below zero."""
        return bool(self.cell and (is_below_zero(self.cell, self.page.support.cells) or is_loss(self.cell)))

    @property
    def is_change(self) -> bool:
        return not self.cell and CHANGE in self.page.description(self.number).own.needed

    @cached_property
    def is_dated(self) -> bool:
        """Whether the source itself gives it a period."""
        said = None if self.cell else self.page.description(self.number)
        is_stated = not said or self._period_in_list or (said.periods and not said.is_implied)
        return bool(self.periods and self.periods[0].any_year and is_stated)

    def agrees(self, period: Period | None) -> Agreement:
        """Return whether it is for this period."""
        if not period or not self.periods:
            return "unsure"
        outcomes: set[Agreement] = {agreement(period, own, self.page.calendar) for own in self.periods}
        if self.cell and self.reader.fitter.is_opening(self.cell):
            return "unsure"
        own = self.periods[0]
        # With no fiscal calendar to go by, a plain year means the column that prints it.
        if self.cell and period == Period(year=own.end_year) and not own.year and own.months in (None, 12):
            return "same"
        return "unsure" if len(outcomes) > 1 else outcomes.pop()

    @property
    def is_rate(self) -> bool:
        return bool(self.number.rate or (self.cell and self.cell.unit == "%"))

    @property
    def scale(self) -> int | None:
        """The power of ten by which it is meant, if its source says so."""
        if self.number.scale is not None or self.is_rate:
            return self.number.scale or 0
        if self.cell:
            # So long a number is in whole units if it has no commas, as in a ledger, or if its file names no other.
            is_whole = self.number.values[0] >= 10**6 and (self.cell.digits.isdecimal() or not self.page.has_units)
            return 0 if self.cell.scale is None and is_whole else self.cell.scale
        stated = {unit.scale for unit in self.page.support.units if not unit.of_counts}
        whole = self.number.currency and not re.search(r"\.\d\d\Z", self.number.text)
        # A filing may have said "dollars in millions" many pages before.
        return (min(stated) if len(stated) == 1 else None) if whole and self.page.has_units else 0

    @property
    def amount(self) -> Decimal:
        """Its size in whole units, with no sign."""
        return self.number.values[0].scaleb(self.scale or 0)

    @property
    def stated(self) -> str:
        """Its value as the source has it, with its currency and scale."""
        number, cell = self.number, self.cell
        unit = scale_word(self.scale) if number.scale is None else ""
        if not cell or number.scale is not None or number.rate:
            return " ".join(re.sub(r"(?<=\$) | (?=%)|[()]", "", number.text).split()) + unit
        sign = "-" * (is_below_zero(cell, self.page.support.cells) and not is_loss(cell))
        return sign + (f"{cell.digits}%" if cell.unit == "%" else cell.unit.removeprefix("shares") + cell.digits + unit)

    def stated_like(self, written: MemoFigure) -> str:
        """Return `stated` in the figure's style: with its currency and unit, and with no minus where words say it."""
        figure, value = written.figure, self.stated.removeprefix("-")
        if self.scale is None and 0.1 < figure.values[0] / (self.amount or 1) < 10:
            value += scale_word(figure.scale)
        sign = re.match(r"[$€£¥]", written.text.lstrip("(+-–"))
        is_worded = written.said.negative and not figure.sign
        may_be_negative = self.is_rate or written.said.own.needed & PROFITS
        is_paid_out = not may_be_negative and all(place.is_loss for place in self.beside())
        is_negative = self.stated.startswith("-") or (self.is_loss and bool(written.said.own.needed & PROFITS))
        minus = is_negative and not is_worded and (figure.sign < 0 or not is_paid_out)
        return f"{'-' * minus}{sign[0] if sign and value[0].isdigit() else ''}{value}"

    @property
    def quote(self) -> str:
        """The source's own words for it: its row, or its sentence."""
        text = self.page.evidence.text
        if not (cell := self.cell):
            return text[slice(*self.page.sentence(self.number))].strip()
        return text[text.rfind("\n", 0, cell.span[0]) + 1 : f"{text}\n".index("\n", cell.span[1])].strip()

    def beside(self) -> Iterator["Place"]:
        """Yield the other values of its row, or of its sentence."""
        if cell := self.cell:
            row = (other for other in self.page.support.cells if other.position[:2] == cell.position[:2])
            found = (place for other in row if other is not cell for place in self.reader.at(*other.span))
        else:
            found = (place for place in self.reader.at(*self.page.sentence(self.number)) if not place.cell)
        return (place for place in found if place.number.start != self.number.start)

    def in_column(self) -> Iterator["Place"]:
        """Yield the other values of its table's column."""
        if cell := self.cell:
            column = (other for other in self.page.support.cells if other.position[::2] == cell.position[::2])
            yield from (place for other in column if other is not cell for place in self.reader.at(*other.span))


class FigureQuery(NamedTuple):
    """What to look for in one file. A word names a part of the business only if that file uses it as a name."""

    said: Description
    """With the part of the business among its own words, as the check needs it."""
    sought: SoughtWords
    names: Callable[[str], Terms]
    """The terms of a text that name parts of the business."""
    terms: Glossary
    parts: Terms
    """The parts of the business that the figure is about."""
    is_whole_company: bool
    """Whether nothing near the figure speaks of a part of the business."""


class PageReader:
    """Finds the places on one page, and scores their words against one query."""

    def __init__(self, page: SourcePage, query: FigureQuery) -> None:
        self.page, self._sought, self._names, self._terms = page, query.sought, query.names, query.terms
        self._places: dict[tuple[int, int], Place] = {}
        self.parts, self.is_whole_company = query.parts, query.is_whole_company
        self.fitter = Fitter(query.said, page.support.cells, page.evidence.heading, page.evidence.source, self._terms)

    def at(self, start: int, end: int) -> list[Place]:
        """Return the places between two positions in the page's text."""
        for number in (found := self.page.numbers(start, end)):
            cell = self.page.support.cell_of(number)
            # A row's last amount may be followed by the next row's label, "Percent of sales".
            read = number._replace(rate=None) if cell and cell.unit != "%" else number
            self._places.setdefault(number.digits, Place(self, read, cell))
        return [self._places[number.digits] for number in found]

    def quick_score(self, text: str) -> float:
        return self._sought.quick_score(self._terms.quickly(text))

    def of_cell(self, cell: Cell) -> WordMatch:
        read = partial(self._terms.read, label=True)
        fit, label, column = self.fitter.fit(cell), read(cell.label), read(cell.column or "")
        asides = (label.optional | column.optional) - label.needed - column.needed
        spelled = frozenset(term for term, closeness in fit.closeness.items() if closeness == AXIS) - asides
        stems = tuple(term for term in label.stems if term not in asides)
        near = Wording(fit.unnamed | fit.needed & spelled, label.needed | column.needed | spelled, stems)
        above = read(" , ".join(cell.headings))
        if not near.needed and cell.headings:  # A bare "Total" is whatever its heading names.
            near = near._replace(needed=read(cell.headings[-1]).needed)
        title = read(f"{cell.title} , {self.page.evidence.heading.partition(' › ')[2]} , {self.page.evidence.locator}")
        is_statement = STATEMENT.search(cell.title)
        names = self._names(f"{cell.row} , {'' if is_statement else cell.title[:80]}")
        names &= label.needed | above.needed | title.needed
        found = self._sought.match(near, above, title.terms | asides, names)
        bonus = 0.15 if is_statement else -0.25 * is_narrowed(fit, self.fitter)
        return found._replace(score=found.score + bonus + 0.02 * fit.is_total)

    def of_prose(self, number: Figure) -> WordMatch:
        said, (start, end) = self.page.description(number), self.page.sentence(number)
        sentence = self._terms.read(" ".join(self.page.evidence.text[start:end].split()))
        before = self._terms.quickly(self.page.evidence.text[max(0, start - 300) : start])
        near = said.own if said.own.needed else sentence._replace(needed=frozenset(), optional=sentence.terms)
        names = self._names(" , ".join(said.names))
        above = Wording(optional=said.background)
        return self._sought.match(near, above, sentence.terms | before, names, is_prose=True)


def _lists(text: str, items: Sequence[Figure | Mention]) -> list[list[int]]:
    """Where each item of `text` starts, in runs that only commas and "and" separate."""
    runs: list[list[int]] = []
    for n, item in enumerate(items):
        if n and _LISTED.fullmatch(text, items[n - 1].end, item.start):
            runs[-1].append(item.start)
        else:
            runs.append([item.start])
    return runs
