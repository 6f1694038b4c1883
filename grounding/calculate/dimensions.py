"""The unit of a calculation's result, as far as its operands' units prove it."""

import ast
from collections.abc import Mapping
from decimal import Decimal
from functools import reduce
from typing import NamedTuple

from ..claims import Ungrounded
from ..match.amounts import PERCENT_RESULT, UNSCALED
from ..match.support import IN_PERCENT
from ..parse.vocabulary import SCALE_NAMES

PERCENT = -2


class Unit(NamedTuple):
    """What is known of the unit of an operand, or of a part of a formula."""

    scales: frozenset[int] = frozenset()
    """The powers of ten by which the number may be meant. Empty if unknown."""
    certain: bool = False
    """Whether the scale stood beside the number, and not in a unit line that may not apply to it."""
    constant: bool = False
    ratio: bool = False
    difference: bool = False
    hundredfold: bool = False
    """Whether it has been multiplied by 100, so that its ratio to a figure is a percent."""

    @property
    def line(self) -> str:
        """The unit line that a result is read under."""
        if set(self.scales) == {PERCENT}:
            # The change in a rate is in points, and what is left of a share is still a percent.
            return f"Difference of figures {IN_PERCENT}" if self.difference else PERCENT_RESULT
        if set(self.scales) in ({4}, {8}):
            return f"単位:{'万' if 4 in self.scales else '億'}"
        if set(self.scales) == {0}:
            return UNSCALED
        # Where a unit line may not apply to an operand, the result's scale isn't known.
        if not self.scales or not self.scales <= {*SCALE_NAMES}:
            return ""
        return "Inputs " + " or ".join(f"in {SCALE_NAMES[scale]}" for scale in sorted(self.scales))


def unit_of(node: ast.expr, units: Mapping[Decimal, Unit]) -> Unit:
    """Return a formula's unit, given its operands'. Raises `Ungrounded` if it adds figures of different scales."""
    match node:
        case ast.Name(digits):
            return units[Decimal(digits)]
        case ast.UnaryOp(_, operand) | ast.Call(ast.Name("abs" | "round"), [operand, *_]):
            return unit_of(operand, units)
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
            first, second = unit_of(left, units), unit_of(right, units)
            between = isinstance(sign, ast.Sub) and not (first.constant or second.constant)
            return _sum_unit(first, second)._replace(difference=between)
        case ast.Call(ast.Name(name), arguments) if name != "sqrt":
            return reduce(_sum_unit, (unit_of(argument, units) for argument in arguments))
        case ast.BinOp(left, ast.Mult() | ast.Div(), right):
            return _product_unit(node, unit_of(left, units), unit_of(right, units))
        case ast.BinOp(left, ast.Pow(), _):
            return Unit(ratio=unit_of(left, units).ratio)
        case _:
            return Unit()


def _sum_unit(left: Unit, right: Unit) -> Unit:
    if left.constant != right.constant:
        return right if left.constant else left
    shared, certain = left.scales & right.scales, left.certain and right.certain
    if certain and not shared and PERCENT not in left.scales | right.scales:
        raise Ungrounded("The formula adds figures of different scales. Write them in one, as 1500 + 300 million.")
    return Unit(shared, certain and bool(shared), left.constant, left.ratio and right.ratio)


def _product_unit(node: ast.BinOp, left: Unit, right: Unit) -> Unit:
    dividing = isinstance(node.op, ast.Div)
    for factor, own, other in ((node.right, right, left), (node.left, left, right))[: 1 if dividing else 2]:
        if own.constant and isinstance(factor, ast.Name):
            value = Decimal(factor.id)
            if value == 100 and other.ratio and not dividing:
                return Unit(frozenset({PERCENT}))
            if value == 100 and not dividing:
                return Unit(hundredfold=True)
            # A power of ten may change the unit or the amount: nothing tells which.
            return Unit() if value.normalize().as_tuple().digits == (1,) and abs(value.adjusted()) > 1 else other
    if dividing and left.hundredfold and not right.constant:
        return Unit(frozenset({PERCENT}))
    return Unit(ratio=dividing and not right.constant)
