"""The verdict on a derived figure, from its formula and the verdicts on its operands."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from ..calculate.arithmetic import evaluate, parse
from ..claims import Ungrounded
from ..parse.notation import step_of
from ..parse.sentences import UP
from ..parse.terms import CHANGE
from .formulas import GROWTH, Formula, Operand
from .judging import Tie
from .memo_figure import MemoFigure
from .value_match import is_finer

PROVED = ("confirmed", "calculated")
_BOUNDS = {"over": (Decimal(0), Decimal(1)), "under": (Decimal(1), Decimal(0))}
"""By a figure's hedge: how many of its last digit the true value may lie below it, and above it."""


class _Computed(NamedTuple):
    value: Decimal
    slack: Decimal
    """How far it may move because its operands are rounded."""


def recompute(written: MemoFigure, formula: Formula, ties: Sequence[Tie], stated: Tie) -> Tie:
    """Return a derived figure's verdict, from those on its operands (`ties`) and on the figure itself (`stated`)."""
    places = [(tie.place.page, tie.place.number.start) for tie in ties if tie.place]
    looked_up = (tie for operand, tie in zip(formula.operands, ties, strict=True) if not operand.is_given)
    if not all(tie.place for tie in looked_up) or len({*places}) < len(places):
        return stated
    try:
        return _Recomputation(written, formula, ties).verdict(stated)
    except Ungrounded:  # It divides by zero, or the like.
        return stated


class _Recomputation:
    """A formula worked out twice: over the sources' values, and over those that the document gives."""

    def __init__(self, written: MemoFigure, formula: Formula, ties: Sequence[Tie]) -> None:
        self._written, self._formula, self._ties = written, formula, ties
        pairs = list(zip(formula.operands, ties, strict=True))
        exact = [(_sign(o, tie, formula) * _source_value(o, tie), _step(o, tie)) for o, tie in pairs]
        given = [
            (_sign(o, tie, formula) * o.written.amount, o.written.step) if o.is_given else same
            for (o, tie), same in zip(pairs, exact, strict=True)
        ]
        if formula.template == GROWTH and exact[0][0] * exact[1][0] < 0:
            raise Ungrounded("No rate leads from a loss to a profit.")
        self._true, self._given = _compute(formula, exact), _compute(formula, given)
        self._is_sound = all(tie.status != "differs" for tie in ties)
        self._is_sourced = all(tie.status not in ("absent", "unchecked") for tie in ties)
        # A loss that "rose" has become more negative.
        self._falls = _is_called_fall(written) if CHANGE in written.said.own.needed and exact[0][0] > 0 else None
        signed = (f"(-{{{n}}})" if value < 0 else f"{{{n}}}" for n, (value, _) in enumerate(exact))
        self._tie = Tie(
            "found",
            formula=formula.template.format(*signed),
            operands=tuple(ties),
            amount=abs(self._true.value),
            result=_formatted_like(written, self._true.value, signed=self._is_reversed(self._true)),
        )

    def verdict(self, stated: Tie) -> Tie:
        follows = self._is_sound and self._fits(self._given, loosely=self._formula.is_sum)
        return self._accept(stated) if follows or self._fits(self._true, loosely=True) else self._doubt(stated)

    def _accept(self, stated: Tie) -> Tie:
        formula = self._formula
        is_denied = stated.status == "differs" and (formula.is_sum or not (formula.is_given or self._fits(self._true)))
        if stated.status == "confirmed" or is_denied:
            return stated
        if not self._is_sourced or self._written.scope.is_forecast:
            return (
                stated if stated.status == "found" else Tie(reason="It is calculated from figures that have no source.")
            )
        is_proved = all(tie.status in PROVED or (tie.status == "differs" and tie.place) for tie in self._ties)
        if is_proved and (self._fits(self._true) or self._fits(self._given)):
            return replace(self._tie, status="calculated")
        reason = "It follows only roughly." if is_proved else "It follows from figures that were only found."
        return stated if stated.status == "found" else replace(self._tie, reason=reason)

    def _doubt(self, stated: Tie) -> Tie:
        formula, note = self._formula, f"The document's own figures give {self._tie.result}."
        may_be_rounding = self._is_sound and self._fits(self._given, loosely=True)
        if stated.status == "confirmed" or (stated.status == "found" and self._is_stated_so(stated)):
            is_remarkable = formula.is_given and formula.is_sure and self._is_sound and not may_be_rounding
            return replace(stated, reason=note) if is_remarkable else stated
        if formula.is_given and may_be_rounding and not self._is_sourced:
            return stated
        if not formula.is_sure or self._written.scope.is_forecast:
            return Tie(reason=note) if stated.status == "absent" and formula.is_given else stated
        if not formula.is_given and (stated.status == "differs" or any(t.status != "confirmed" for t in self._ties)):
            return stated
        whose = (
            "The document's own figures give" if formula.is_given and self._is_sound else "The source's figures give"
        )
        return replace(self._tie, status="differs", reason=f"{whose} {self._tie.result}.")

    def _fits(self, result: _Computed, *, loosely: bool = False) -> bool:
        """Whether the figure is the result, rounded. With `loosely`, its operands' own rounding is allowed for."""
        written, slack = self._written, result.slack * loosely
        below, above = _BOUNDS.get(written.figure.hedge or "", (Decimal("0.5"), Decimal("0.5")))
        error = abs(result.value) - written.amount
        return not self._is_reversed(result) and -below * written.step - slack <= error <= above * written.step + slack

    def _is_reversed(self, result: _Computed) -> bool:
        """Whether a rise is called a fall, or a fall a rise."""
        return bool(result.value) and self._falls not in (None, result.value < 0)

    def _is_stated_so(self, stated: Tie) -> bool:
        """Whether the source states the figure in a place so fitting that the formula may be the wrong one."""
        is_exact = stated.place is not None and not is_finer(self._written.figure, stated.place)
        if self._formula.is_given and stated.place and stated.place.agrees(self._written.period) == "other":
            return False
        return is_exact and stated.score >= (1.3 if self._formula.is_given and not self._formula.is_sum else 0.3)


def _is_called_fall(written: MemoFigure) -> bool | None:
    """None if the words give the change no direction."""
    if written.said.negative or written.figure.sign:
        return written.said.negative and written.figure.sign <= 0
    return False if written.position or re.search(rf"(?i)\b(?:{UP}|gain)\b", written.words) else None


def _source_value(operand: Operand, tie: Tie) -> Decimal:
    """The operand as the source has it, or else as the document does."""
    if tie.amount is not None:
        return tie.amount
    if not tie.place:
        return operand.written.amount
    if not operand.is_given:
        return tie.place.amount
    # A source or a table that states no unit is taken to be in the other's.
    known = tie.place.scale is not None and (operand.written.figure.scale is not None or not tie.place.scale)
    ratio = operand.written.amount / tie.place.amount if tie.place.amount and operand.written.amount else Decimal(1)
    return tie.place.amount if known else tie.place.amount.scaleb(3 * round(ratio.log10() / 3))


def _step(operand: Operand, tie: Tie) -> Decimal:
    if not tie.place or not tie.place.number.values[0]:
        return operand.written.step
    printed = tie.place.number.values[0]
    return _source_value(operand, tie) / printed * step_of(printed)


def _sign(operand: Operand, tie: Tie, formula: Formula) -> int:
    """A loss counts as less than nothing, but money that is paid out counts for its size."""
    written = operand.written
    if formula.is_sum and written.label:
        return -1 if written.figure.sign < 0 else 1
    if tie.place and tie.place.cell:
        return -1 if tie.place.is_loss else 1
    return -1 if written.said.negative and "capital_expenditure" not in written.said.own.needed else 1


def _compute(formula: Formula, operands: Sequence[tuple[Decimal, Decimal]]) -> _Computed:
    """`operands` are each one's value, and the worth of its last digit."""
    values = [value for value, _ in operands]
    if formula.is_sum:
        return _Computed(sum(values, Decimal(0)), sum((step for _, step in operands), Decimal(0)) / 2)
    moved = ([*values[:n], value + step / 2, *values[n + 1 :]] for n, (value, step) in enumerate(operands))
    result = _value(formula, values)
    return _Computed(result, sum((abs(_value(formula, other) - result) for other in moved), Decimal(0)))


def _value(formula: Formula, amounts: Sequence[Decimal]) -> Decimal:
    value = evaluate(parse(formula.template.format(*(f"({amount:f})" for amount in amounts))))
    return Decimal(value.numerator) / value.denominator


def _formatted_like(written: MemoFigure, value: Decimal, *, signed: bool) -> str:
    """A result in the figure's own unit, and to its precision."""
    figure = written.figure
    last = min(Decimal(1), step_of(figure.values[0]))
    number = abs(value).scaleb(-(figure.scale or 0)).quantize(last, ROUND_HALF_UP)
    before, after = figure.text[: figure.digits[0] - figure.start], figure.text[figure.digits[1] - figure.start :]
    sign = "-" if value < 0 and (signed or figure.sign) else "+" * signed
    return f"{sign}{before.strip('+-–(')}{number:,f}{after.replace(')', '')}"
