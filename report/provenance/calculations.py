"""A calculation as a reader wants it: the formula in words, each input, and a result of sensible length."""

import re
from decimal import Decimal
from typing import NamedTuple

from ...grounding.match.amounts import PERCENT_RESULT, UNSCALED
from ...schema.evidence import Citable, Evidence
from .locations import Location, locate_operand

_OPERAND = re.compile(r"((?<![\w.])\d*\.?\d+(?![\w.]))")
_OPERATOR = re.compile(r"\s*(\*\*|[*/+]|(?<=[\d)])\s*-)\s*")
_SIGNS = {"**": " ^ ", "*": " × ", "/": " ÷ ", "+": " + ", "-": " − "}


class Term(NamedTuple):
    """An operand, or what stands between two."""

    text: str
    location: Location | None = None
    """Where an operand was read, unless it is a constant."""

    @property
    def name(self) -> str:
        """Its row and period, where it was read from a cell. Otherwise its value."""
        if not (cell := self.location and self.location.cell) or not cell.label:
            return self.text
        return f"{cell.label} ({cell.column})" if cell.column else cell.label


def terms_of(calculation: Evidence, known: Citable) -> list[Term]:
    """Split a calculation's formula into its operands, each with where it was read, and the signs between them."""
    terms: list[Term] = []
    for n, part in enumerate(_OPERAND.split(readable_formula(calculation.expression or ""))):
        if n % 2:
            terms.append(Term(f"{Decimal(part):,f}", locate_operand(Decimal(part), calculation, known)))
        elif part:
            terms.append(Term(part))
    return terms


def readable_formula(formula: str) -> str:
    """Return a formula with the signs that people write, such as × and ÷."""
    return _OPERATOR.sub(lambda sign: _SIGNS[sign[1].strip()], formula)


def result_text(calculation: Evidence) -> str:
    """Return the result to six digits or two decimals, with its unit, and without the name that a model gave it."""
    value = calculation.text.rpartition(" = ")[2]
    if re.fullmatch(r"-?[\d,]*\.\d+", value):
        exact = Decimal(value.replace(",", ""))
        value = f"{round(exact, max(2, 5 - exact.adjusted())).normalize():,f}"
    if calculation.heading == PERCENT_RESULT:
        return f"{value}%"
    unit = "" if calculation.heading == UNSCALED else calculation.heading.strip("()")
    return f"{value} ({unit[0].lower()}{unit[1:]})" if unit else value
