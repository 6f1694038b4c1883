"""Lookup with the user's own terms: a term that they have defined is looked up, or calculated, by its definition."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from ..config.terms import term_pattern
from ..grounding.calculate.calculations import calculations
from ..grounding.claims import Ungrounded
from ..grounding.formulas import inputs_of, substitute
from ..grounding.match.cell_choice import is_loss
from ..grounding.parse.vocabulary import scale_word
from ..schema.cells import Period
from ..schema.evidence import Citation, Evidence, by_id
from ..schema.submissions import DraftClaim
from ..sources.documents.lookup import StatedCell

_SIGNS = {"divided by": "/", "over": "/", "÷": "/", "plus": "+", "minus": "-", "less": "-", "−": "-", "times": "*"}
_NAME = re.compile(r"[^\W\d](?:[\w&',. ]|(?<=\w)-(?=\w))*")
_RATE = re.compile(r"(?i)margin|rate|yield|return|percent|%|intensity|payout|\bRO[AEIC]+\b")
_DEEPEST = 5


@dataclass(frozen=True)
class LookedUp:
    """A figure that lookup found or calculated, with a sentence that states it."""

    sentence: str
    amount: str
    evidence: tuple[Evidence, ...]
    """First what a claim of it cites, then the rows from which that was calculated."""
    period: Period
    is_from_notes: bool
    """Whether any of those rows is outside a filing's main statements."""
    recast_note: str = ""

    def as_claim(self) -> DraftClaim:
        row = self.evidence[0]
        return DraftClaim(text=self.sentence[:2000], citations=(Citation(id=row.id, quote=row.text),))


def looked_up(asked: str, terms: Mapping[str, str], find: Callable[[str], list[StatedCell]]) -> list[LookedUp]:
    """Return what `find` gives for `asked`. If that uses one of the user's `terms`, its definition is used instead."""
    term = max((term for term in terms if term_pattern(term).search(asked)), key=len, default=None)
    if term is None:
        return list(map(_as_stated, find(asked)))
    formula = _formula(term, terms)
    found = {name: find(term_pattern(term).sub(lambda _, name=name: name, asked)) for name in inputs_of(formula)}
    if re.fullmatch(r"\(*\[[^][]+]\)*", formula):
        return [_as_stated(stated) for cells in found.values() for stated in cells]
    together = defaultdict[tuple[str, int | None], dict[str, StatedCell]](dict)
    for name, cells in found.items():
        for stated in (stated for stated in cells if not stated.recasts):
            together[stated.page.source, stated.cell.period.any_year].setdefault(name, stated)
    complete = (inputs for inputs in together.values() if len(inputs) == len(found))
    return [one for inputs in complete for one in _computed(term, formula, inputs)]


def _as_stated(stated: StatedCell) -> LookedUp:
    period = stated.cell.period
    return LookedUp(stated.sentence, stated.amount, (stated.row,), period, stated.is_from_notes, stated.recast_note)


def _formula(term: str, terms: Mapping[str, str], depth: int = _DEEPEST) -> str:
    """The term's definition with each measure in square brackets, and other terms written out."""
    formula = terms[term].strip(" .=")
    if not inputs_of(formula):
        for words, sign in _SIGNS.items():
            formula = formula.replace(f" {words} ", f" {sign} ")
        formula = _NAME.sub(lambda name: f"[{name[0].strip()}] ", formula).strip()
    others = {other.casefold(): other for other in terms if other != term and depth}
    return substitute(
        formula,
        lambda name: _formula(others[name.casefold()], terms, depth - 1) if name.casefold() in others else f"[{name}]",
    )


def _computed(term: str, formula: str, inputs: Mapping[str, StatedCell]) -> Iterator[LookedUp]:
    """Yield the term's value, or nothing if its definition is no arithmetic or its inputs differ in scale."""

    def operand(name: str) -> str:
        return "-" * (inputs[name].amount.startswith("-") or is_loss(inputs[name].cell)) + inputs[name].cell.digits

    rows, first = [stated.row for stated in inputs.values()], next(iter(inputs.values()))
    is_rate = "/" in formula and bool(_RATE.search(term))
    expression = substitute(formula, operand) + " * 100" * (is_rate and "100" not in formula)
    with suppress(Ungrounded):
        result = calculations(expression, [Citation(id=row.id, quote=row.text) for row in rows], by_id(rows))[-1]
        if len({stated.cell.scale for stated in inputs.values()}) == 1:
            value = Decimal(result.text.rpartition(" = ")[2])
            money = f"{'-' * (value < 0)}{first.cell.unit}{abs(value):,f}{scale_word(first.cell.scale)}"
            amount = f"{value:.2f}%" if is_rate else f"{value:,.4f}" if "/" in formula else money
            whose, period = first.company and f"{first.company}: ", first.cell.period
            when = f" for {period}" if period.any_year else ""
            sentence = f"{whose}{term}, as defined, of {amount}{when}."
            yield LookedUp(sentence, amount, (result, *rows), period, any(s.is_from_notes for s in inputs.values()))
