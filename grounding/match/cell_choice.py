"""Which cell of a page a description names, and whether it clearly names another.

A cell is confirmed only if no rival fits as well, and refused only if a rival clearly fits better. Between the two,
code says nothing.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ...schema.cells import Cell
from ..layout.columns import COMPARISON
from ..parse.calendars import Agreement
from ..parse.terms import CHANGE, DATA, stem
from .cell_fit import TITLE, Fit, Fitter
from .narrowing import is_misnamed, is_narrowed

_GAIN = re.compile(r"(?i)income|earnings|profit|provided|increase|gain|equity|\bfrom\b")
_LOSS = re.compile(r"(?i)\bloss|deficit|\bused\b|decrease")
_SHARE_OF_PROFIT = re.compile(r"(?i)attributable|available|applicable|controlling")
_PROFIT = re.compile(
    r"(?i)\b(?:income|earnings|profit|loss)\)? (?:\(\w+\) )?(?:before|from|attrib)|^net (?:income|loss|cash)"
)
_INVERTED = re.compile(r"(?i)\((?:gains?|income|benefits?|credits?)(?: from)?\)")
"""In such a line, brackets are the good news."""
_BOTH_DIRECTIONS = re.compile(r"(?i)\b(?:income|gains?)\)?\W{1,3}(?:and |or )?\(?(?:expenses?|charges?|loss(?:es)?)\b")
_NEVER_NEGATIVE = re.compile(
    r"(?i)(?:less:? )?(?:interest|sublease|dividend) income$|(?:total|gross) deferred .*tax (?:assets|liabilities)$"
)
"""In such a line, brackets show only that the table deducts it."""
_DEDUCTION = re.compile(r"(?i)^less\b| credits?$")
_OUTFLOWS = frozenset[str](DATA["outflows"].split())
_COSTS = {"cost", "costs", "expense", "expenses", "provision"}
_HEADLINES = {"revenue_", "operating_income", "net_income"}


@dataclass(frozen=True)
class CellChooser:
    """Decides which of a page's cells the fitter's description names."""

    fitter: Fitter
    is_kind: Callable[[Cell], bool]
    """Whether a cell holds the kind of figure that is described, such as a percent."""

    def confirms(self, cell: Cell, *, period: Agreement = "same") -> bool:
        """Return whether the description names this cell in full, and fits no cell with another value as well."""
        own = self.fitter.fit(cell)
        undated = not self.fitter.said.periods and not cell.period.any_year
        # In lower case on a page, it is the end of a label that wraps.
        legible = cell.column is not None and not (cell.box and cell.label.partition(" ")[0].islower())
        return (
            own.is_whole
            and (own.period in ("same", period) or undated)
            and legible
            and self.is_kind(cell)
            and not is_narrowed(own, self.fitter)
            and not any(self._is_as_likely(rival, own) for rival in self._rivals(cell))
        )

    def named(self, *, period: Agreement = "same") -> list[Cell]:
        """Return the cells that the description names in full. With `period="unsure"`, their period may be in doubt."""
        return [cell for cell in self.fitter.cells if self.confirms(cell, period=period)]

    def instead_of(self, cell: Cell) -> Fit | None:
        """Return the cell that the description clearly names, if it clearly isn't this one."""
        own = self.fitter.fit(cell)
        rivals = (rival for rival in self._rivals(cell) if rival.period == "same" or own.period != "same")
        better = (rival for rival in rivals if self._beats(rival, own) or self._is_better_dated(rival, own))
        return max(better, key=_merit, default=None)

    def has_sign_of(self, cell: Cell) -> bool:
        """Return whether a loss is called a loss, and a fall a fall. An outflow's brackets prove nothing."""
        said = self.fitter.said
        if CHANGE in said.own.needed:
            return cell.is_negative == said.negative or is_loss(cell)
        if cell.is_negative and _INVERTED.search(cell.label):
            return False
        if is_below_zero(cell, self.fitter.cells) or is_loss(cell):
            return said.negative
        return not said.negative or cell.is_negative or _is_outflow(cell) or bool(_INVERTED.search(cell.label))

    def _rivals(self, cell: Cell) -> Iterator[Fit]:
        others = (other for other in self.fitter.cells if other.digits != cell.digits and self.is_kind(other))
        return (fit for fit in map(self.fitter.fit, others) if fit.period != "other")

    def _beats(self, rival: Fit, own: Fit) -> bool:
        """Whether `rival` clearly is the measure that is named, and `own` clearly isn't."""
        beside = rival.cell.position[0] == own.cell.position[0]
        pairs = [(rival.closeness[term], ours) for term, ours in own.closeness.items()]
        # It may have a word less closely than `own` does, if it is in another table or only it is named in full.
        excused = not beside or (not rival.unnamed and bool(own.unnamed))
        garbled = own.cell.label and not re.search(r"[^\W\d]{2}", own.cell.label)
        if garbled or any(theirs < ours and not (theirs and excused) for theirs, ours in pairs):
            return False
        gains = any(theirs > max(ours, TITLE) and (beside or not ours) for theirs, ours in pairs)
        if not rival.explains_all:
            return gains and beside and _beats_despite_unknown_words(rival, own, pairs)
        if gains and own.is_whole:
            return not rival.unnamed
        if gains:
            return 2 * len(rival.unnamed - own.unnamed) <= len(rival.needed)
        if any(theirs and not ours for theirs, ours in pairs):
            return not rival.unnamed
        if not beside or rival.unnamed:
            return False
        # Both have all of the description's terms, so it comes down to what else each has.
        quoted = self._is_quoted(rival, rather_than=own) or stem("attributable") in rival.extras - own.extras
        if rival.unnamed_above - own.unnamed_above:
            return quoted and bool(own.unnamed)
        return quoted or bool(own.unnamed) or (own.cell.unit == "shares" and not self.is_kind(own.cell))

    def _is_better_dated(self, rival: Fit, own: Fit) -> bool:
        """Whether `rival` is the same measure for the period that is named, which `own` at best might be."""
        said, ours, theirs = self.fitter.said, own.cell.period, rival.cell.period
        same_measure = rival.needed == own.needed and (rival.cell.headings == own.cell.headings or rival.is_whole)
        if not same_measure or own.period == "same":
            return False
        if own.period == "other":
            return rival.period == "same" or (len(said.periods) == 1 and said.periods[0].year == theirs.end_year)
        if said.is_implied or len(said.periods) != 1 or not ours.any_year or self.fitter.is_opening(own.cell):
            return False
        year, plain = said.periods[0].year, said.periods[0].months is None
        if rival.period == "same":
            return year != ours.end_year or ours.months != theirs.months or bool(ours.year) or not plain
        # With no fiscal calendar to go by, a plain year means the column that prints it.
        return plain and not ours.year and year == theirs.end_year != ours.end_year and ours.months == theirs.months

    def _is_as_likely(self, rival: Fit, own: Fit) -> bool:
        """Whether the description may mean `rival` as well as `own`."""
        if not rival.explains_all or rival.unnamed or own.period == "same" != rival.period:
            return False
        if is_misnamed(rival, self.fitter):
            return False
        if rival.extras - own.extras or self._is_quoted(rival, rather_than=own):
            return not rival.unnamed_above or own.label.needed <= rival.label.needed
        if self._is_quoted(own, rather_than=rival) or sum(rival.closeness.values()) < sum(own.closeness.values()):
            return False
        shared = [len(set(self.fitter.said.own.stems) & set(fit.label.stems)) for fit in (own, rival)]
        if own.is_total and not rival.is_total and shared[0] >= shared[1]:
            return False
        # "Net income" may be said of the group's or of its shareholders' part, and each is right.
        either = rival.label.stems != own.label.stems and _SHARE_OF_PROFIT.search(rival.cell.label + own.cell.label)
        return not either and not (rival.unnamed_above and not own.cell.headings)

    def _is_quoted(self, fit: Fit, *, rather_than: Fit) -> bool:
        """Whether the description has this cell's label word for word, and the other's only as a part of it."""
        said, label, other = (f" {' '.join(w.stems)} " for w in (self.fitter.said.own, fit.label, rather_than.label))
        # The company's own name on a row says nothing of which row is meant.
        telling = fit.label.terms & (fit.closeness.keys() | self.fitter.said.own.optional)
        return bool(telling) and label in said and label not in other and (other in label or other not in said)


def _beats_despite_unknown_words(rival: Fit, own: Fit, pairs: list[tuple[int, int]]) -> bool:
    """A word that neither cell has may be another name for `own`'s row.

    That is unlikely if the two are much alike, or if the rival has most of the words, `own` has none, and the rival
    is no total of which the unknown word might name a part.
    """
    alike = any(ours > TITLE for _, ours in pairs)
    mostly = not any(ours for _, ours in pairs) and 2 * sum(theirs > 0 for theirs, _ in pairs) >= len(pairs)
    whole_business = rival.is_total or rival.needed <= _HEADLINES
    plainly = not rival.unnamed - own.unnamed and bool(own.unnamed | own.unnamed_above)
    return plainly and (alike or (mostly and not whole_business))


def _merit(fit: Fit) -> tuple[bool, bool, int, int]:
    return fit.period == "same", fit.is_whole, sum(fit.closeness.values()), -len(fit.unnamed)


def is_below_zero(cell: Cell, cells: Sequence[Cell]) -> bool:
    """Return whether a cell's brackets mean a loss, a fall or a credit, and not only that its line is deducted."""
    if not cell.is_negative:
        return False
    row = (other for other in cells if other.position[:2] == cell.position[:2] and other.unit != "%")
    is_deducted = _NEVER_NEGATIVE.match(cell.label) or (_is_outflow(cell) and not _may_be_credit(cell, cells))
    return not (is_deducted and all(other.is_negative or COMPARISON.search(other.column or "") for other in row))


def _may_be_credit(cell: Cell, cells: Sequence[Cell]) -> bool:
    """Whether a cost's own label says that it can be one, or its table adds up to a cost that has no brackets."""
    if has_both_directions(cell.label) or _INVERTED.search(cell.label):
        return True
    last = max(other.position[:2] for other in (cell, *cells) if other.position[0] == cell.position[0])
    totals = (other for other in cells if other.position[:2] == last != cell.position[:2] and other.unit != "%")
    named = (_words(total.label) - {"total"} for total in totals if _is_outflow(total) and not total.is_negative)
    return not _DEDUCTION.search(cell.label) and any(words & _COSTS and words <= _words(cell.title) for words in named)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]+", text.lower()))


def _is_outflow(cell: Cell) -> bool:
    return names_outflow(cell.label, cell.column or "")


def has_both_directions(label: str) -> bool:
    """Return whether the label names an income that can be an expense, as "Other income (expense)" does."""
    return bool(_BOTH_DIRECTIONS.search(label))


def names_outflow(label: str, column: str = "") -> bool:
    """Return whether these words name a payment or a cost, which is a plain amount whatever its brackets."""
    return bool(_words(f"{label} {column}") & _OUTFLOWS) and not _PROFIT.search(label)


def is_loss(cell: Cell) -> bool:
    """Return whether a cell's own words call it a loss, an outflow or a fall, whatever its brackets."""
    words = f"{cell.label} {cell.column}"
    return bool(_LOSS.search(words)) and not _GAIN.search(words)
