"""A figure of the audited memo, deck or report, with all that the document says about it."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from decimal import Decimal

from ...schema.cells import Period
from ..parse.figures import Figure
from ..parse.notation import step_of
from ..parse.periods import mentions
from ..parse.sentences import Description
from ..parse.vocabulary import scale_word

PROFITS = frozenset({"gross_income", "operating_income", "pretax_income", "net_income", "ebitda", "free_cash"})
"""The measures that may be below zero, and that have a margin."""
_DERIVED = re.compile(
    r"(?i)\b(?:combined|together|sum of|total of (?:\w+ ){1,6}and|(?<!weighted.)average(?! (?:number|shares))"
    r"|difference|ratio of|plus|minus|excluding|without|cumulative|remaining after|net of)\b"
)


@dataclass(frozen=True)
class MemoScope:
    """The company and period that the surrounding text gives to a sentence or table."""

    companies: tuple[str, ...] = ()
    """Those among the sources that it may be about, likeliest first."""
    is_sure: bool = True
    """Whether it can only be about the first."""
    periods: tuple[Period, ...] = ()
    """The one that is meant if none is named, and then others that may be."""
    reported: tuple[Period, ...] = ()
    """The period that its section is about, if it has one, whichever the figure is for."""
    before: str = ""
    """The last sentences before it in its paragraph, or its table's caption."""
    headings: tuple[str, ...] = ()
    """Those above it, nearest first."""
    is_forecast: bool = False
    is_own_view: bool = False
    """Whether a forecast is the writer's own, and not one that they quote."""


@dataclass(frozen=True, eq=False)
class MemoFigure:
    figure: Figure
    """The number, with its table's unit. Its positions are in `sentence`."""
    text: str
    block: int
    start: int
    """Where `text` starts in the block with that number."""
    sentence: str
    """Its sentence, or its cell's text."""
    context: str
    """What the reader is shown: the sentence, or the cell's row and column."""
    said: Description
    """Its description, with the likeliest of its periods."""
    scope: MemoScope
    words: str = ""
    """The words of the sentence that are about it."""
    is_base: bool = False
    """Whether it is what another figure is compared with, as in "up from 5"."""
    position: tuple[int, int, int] | None = None
    label: str = ""
    column: str = ""
    """Only a table's cell has a position, a label and a column."""

    @property
    def period(self) -> Period | None:
        return next(iter(self.said.periods), None)

    @property
    def year(self) -> int:
        return (self.period and self.period.any_year) or 0

    @property
    def company(self) -> str:
        """The company that it is likeliest to be about, or nothing."""
        return next(iter(self.scope.companies), "")

    @property
    def group(self) -> Hashable:
        """A key that the figures of one sentence, or of one table, share."""
        return self.position[0] if self.position else (self.block, self.sentence)

    @property
    def amount(self) -> Decimal:
        """Its size in whole units, with no sign."""
        return self.figure.values[0].scaleb(self.figure.scale or 0)

    @property
    def step(self) -> Decimal:
        """The worth of its last digit. After a word such as "about", zeros at its end are no digits."""
        value = self.figure.values[0].normalize() if self.figure.hedge else self.figure.values[0]
        return step_of(value).scaleb(self.figure.scale or 0)

    @property
    def meant(self) -> str:
        """As it would be written on its own, with its table's unit."""
        figure, text = self.figure, self.text
        is_bare = not re.search(r"[^\W\d]|%", text)
        unit = "%" if figure.rate else scale_word(figure.scale)
        return f"{figure.hedge or ''} {text}{unit * is_bare}".strip()

    @property
    def is_measure(self) -> bool:
        """Whether it is plainly a measure of something, and so can be wrong.

        A length of time, a name, a short number that counts nothing and a row of bare values are not.
        """
        figure, before, after = self.figure, self.sentence[: self.figure.start], self.sentence[self.figure.end :]
        if figure.role != "figure" or figure.time or self.position:
            return figure.role == "figure" and not figure.time
        in_row = re.match(r"\)?[ |]+[$€£(]* ?\d", after) or re.search(r"[\d)%][ |]+\(?\Z", before)
        is_stray = figure.bare and len(self.text) < 3 and not re.match(r" [a-z]", after)
        return not is_stray and not (in_row and not mentions(self.sentence[max(0, figure.start - 6) : figure.end + 6]))

    @property
    def is_derived(self) -> bool:
        """Whether its words make it a sum, a mean or the like of reported figures, which no one line need give."""
        return bool(_DERIVED.search(self.words))

    def is_like(self, other: "MemoFigure") -> bool:
        """Whether both are rates, both money or both counts."""
        ours, theirs = self.figure, other.figure
        return bool(ours.rate) == bool(theirs.rate) and bool(ours.currency) == bool(theirs.currency)


def groups_of(figures: Iterable[MemoFigure]) -> list[list[MemoFigure]]:
    """Return the figures of each sentence, and of each table."""
    groups: defaultdict[Hashable, list[MemoFigure]] = defaultdict(list)
    for written in figures:
        groups[written.group].append(written)
    return [*groups.values()]
