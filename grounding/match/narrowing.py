"""Signs that a cell is only a part of the measure that its words name, or another basis of it.

Such a cell can be found, but never confirmed.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from ..parse.terms import CHANGE, DATA, stem
from .cell_fit import AXIS, HEADING, TITLE, Fit, Fitter, union

_STATEMENT = re.compile(
    r"(?i)statements? of|balance shee(?!t location)|(?:income|flows?) statement|profit (?:and|or) loss"
)
_BASES = re.compile(rf"\b(?:{'|'.join(map(re.escape, DATA['narrowing']))})")
_NAME_IN_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Z][\w&-]+|\A[A-Z][\w&-]+(?= [A-Z])")
_OF_THE_GROUP = re.compile(r"(?i)consolidated|selected|highlights|summary|\b(?:company|group|worldwide)\b")
_INTRODUCING = re.compile(
    r"(?i)\b(?:note \d+|notes?|table|follow\w+|consist\w+|comprised?|composed|components|summar\w+|presents?|provides"
    r"|shows|below|statements?|condensed|changes in)\b"
)
_COUNTRIES = {"united_states", "united_kingdom"}
_EXPENSE = re.compile(r"(?i)cost|expense|charge")
_OWED = re.compile(r"(?i)balance shee|liabilit|obligation|maturit|future|minimum|payments due")
_GOODS, _COST_OF_SERVICES = re.compile(r"(?i)product|goods|merchandise"), re.compile(r"(?i)costs? of (?:\w+ )?service")


def is_narrowed(fit: Fit, fitter: Fitter) -> bool:
    """Return whether the cell may be about a part, or a basis, that the fitter's description doesn't name."""
    signs = _Signs(fit, fitter)
    in_title = signs.has_other_basis() or signs.may_be_a_segments() or signs.is_total_of_a_part()
    return in_title or signs.is_another_rows() or signs.is_no_expense() or signs.is_misnamed()


def is_misnamed(fit: Fit, fitter: Fitter) -> bool:
    """Return whether the cell's label is one of the measure's names, but means something else in its table."""
    return _Signs(fit, fitter).is_misnamed()


@dataclass(frozen=True)
class _Signs:
    fit: Fit
    fitter: Fitter

    @property
    def terms(self) -> set[str]:
        """Those of the cell's row and column."""
        return {*self.fit.needed}

    @cached_property
    def table(self) -> list[Fit]:
        return [self.fitter.fit(cell) for cell in self.fitter.cells if cell.position[0] == self.fit.cell.position[0]]

    def unstated(self, text: str) -> frozenset[str]:
        """The terms of `text` that neither the description, the document's label nor the cell's own row has."""
        return self.fitter.read(text).needed - self.fitter.known - self.fitter.identity.terms - self.fit.needed

    def has_other_basis(self) -> bool:
        """Whether its title has words such as "pro forma"."""
        return any(map(self.unstated, _BASES.findall(self.fit.cell.title.lower().replace("-", " "))))

    def may_be_a_segments(self) -> bool:
        """A segment's table has the same lines as the company's, so only its title can tell them apart."""
        fit, cell, glossary = self.fit, self.fit.cell, self.fitter.glossary
        common = glossary.grouping | glossary.measures | {CHANGE}
        if _STATEMENT.search(cell.title) or not fit.needed <= common - _COUNTRIES:
            return False
        titles = cell.title.split(" · ")
        parts = (p if len(p) < 70 and p[-1:] != ":" else " ".join(_NAME_IN_SENTENCE.findall(p)) for p in titles)
        names = {term for term in self.unstated(" , ".join(parts)) - common if term[1:].isalpha()}
        if names and names - union(other.needed | other.unnamed_above for other in self.table):
            return True
        is_placed = TITLE in fit.closeness.values() or _OF_THE_GROUP.search(f"{cell.title} {cell.row} {cell.column}")
        if is_placed or not self.fitter.company:
            return False
        if not fit.label.needed:  # Many of a filing's notes have a column of assets, or of liabilities.
            return self.terms in ({stem("assets")}, {stem("liabilities")})
        # In a filing, the segment's name may be pages back. Its results stop short of net income.
        lines = [other.label.needed for other in self.table]
        has_results = all(frozenset([line]) in lines for line in ("revenue_", "operating_income"))
        return has_results and not union(lines) & {"net_income", "per_share"} and not fit.is_total

    def is_total_of_a_part(self) -> bool:
        """Whether only its title says what it is, and says more, as "accrued liabilities" does of liabilities."""
        fit, (_, row, _) = self.fit, self.fit.cell.position
        # Every table has a row "Other", which says no more than "Total" does.
        is_other = self.terms == {"other"} and len(fit.closeness) > 1
        if is_other and self.unstated("".join(fit.cell.headings[-1:])):
            return True
        if fit.is_total and fit.label.needed and fit.closeness.get("other") == HEADING:
            return True  # "Total liabilities" comes straight after the lines that "Other liabilities" heads.
        if any(closeness > TITLE for term, closeness in fit.closeness.items() if not (is_other and term == "other")):
            return False
        if self.terms and not is_other:
            return bool(self.terms & self.fitter.glossary.measures)  # As "Total debt" is, in a table of net debt.
        titles = {part: self.fitter.read(part) for part in _INTRODUCING.sub(",", fit.cell.title).split(" · ")}
        naming = (p for p, words in titles.items() if p[-1:] == ":" or {*fit.closeness} & {*words.terms, *words.stems})
        above = (other.cell.label for other in self.table if other.cell.position[1] == row - 1)
        is_remainder = any(label.lower().startswith("less") for label in above)
        return any(map(self.unstated, naming)) or is_remainder

    def is_another_rows(self) -> bool:
        """Whether it has a word only from its title, as a tax table has "statutory", and another row has it too."""
        measures = self.fitter.glossary.measures - _COUNTRIES
        borrowed = {term for term, closeness in self.fit.closeness.items() if closeness == TITLE} - measures
        is_elsewhere = (other.closeness[term] == AXIS for term in borrowed for other in self.table)
        return bool(self.terms & measures) and any(is_elsewhere)

    def is_no_expense(self) -> bool:
        """Whether an expense is described, and nothing shows that the cell is one: leases are liabilities too."""
        cell, is_expense = self.fit.cell, self.fitter.said.own.optional & {"cost", stem("expense")}
        return bool(is_expense and _OWED.search(cell.title) and not _EXPENSE.search(f"{cell.row} {cell.column}"))

    def is_misnamed(self) -> bool:
        fit, cell, said = self.fit, self.fit.cell, self.fitter.said.own.stems
        if "per_share" in fit.closeness and cell.scale and cell.unit != "shares":
            return True  # It is the amount that is divided by the shares.
        if "cost_of_sales" in fit.needed and (goods := _GOODS.search(cell.label)):
            services = (_COST_OF_SERVICES.match(other.cell.label) for other in self.table)
            return stem(goods[0].lower()) not in said and any(services)
        if self.terms == {stem("equity")} and (holders := stem("shareholders")) in said:
            minorities = ("noncontrolling_interest" in other.needed for other in self.table)
            return holders not in fit.label.stems and any(minorities)
        if stem("outstanding") in said and self.terms == {"share"}:  # Not those issued, nor what was paid for them.
            return "par value" in cell.label or "outstanding" not in f"{cell.title} {cell.row} {cell.column}".lower()
        if stem("activities") in fit.label.stems:  # "Investing activities" are no investments.
            return not {"cash", "flow", stem("activities")} & {*said, *self.fitter.said.own.terms}
        # In a statement of cash flows, "Borrowings" are the year's new debt.
        return self.terms == {"debt"} and "cash flow" in cell.title.lower()
