"""Exact arithmetic on a formula, with no `eval`, and bounded in size and time."""

import ast
import operator
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal, DecimalException
from fractions import Fraction
from statistics import mean
from typing import Any

from ..claims import Ungrounded
from ..match.amounts import SHOWN_DIGITS

_DEEPEST, _MOST_BITS, _LARGEST = 150, 20_000, 10**40
_PRECISE = Context(prec=50)
_SYNTAX = "Use numbers, + - * / ^, brackets and abs, min, max, sum, avg, sqrt, round."


def parse(formula: str) -> ast.expr:
    """Return the formula's tree, where a number is a `Name` that holds its digits. Raises `Ungrounded` if invalid."""
    if odd := re.search(r"[^\w\s.,+*/^()-]|[^\x00-\x7f]", formula):
        raise Ungrounded(f"{odd[0]!r} has no meaning in a formula. {_SYNTAX}")
    source = formula.replace("^", "**").strip()
    try:
        tree = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise Ungrounded(f"{formula[:60]!r} is not a formula. {_SYNTAX}") from None
    return _safe_tree(tree, source, 0)


def _safe_tree(node: ast.expr, source: str, depth: int) -> ast.expr:
    if depth > _DEEPEST:
        raise Ungrounded("The formula is too deep. Use sum(...), or take it in steps.")
    written = source[node.col_offset : node.end_col_offset]
    match node:
        case ast.Constant() if re.fullmatch(r"[\d.]{1,40}(?:[eE][-+]?\d\d?)?", written):
            return ast.Name(written)
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            return ast.UnaryOp(sign, _safe_tree(operand, source, depth + 1))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return ast.BinOp(_safe_tree(left, source, depth + 1), sign, _safe_tree(right, source, depth + 1))
        case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS and arguments:
            return ast.Call(ast.Name(name), [_safe_tree(argument, source, depth + 1) for argument in arguments], [])
        case _:
            raise Ungrounded(f"{written[:60]!r} has no meaning in a formula. {_SYNTAX}")


def operands(tree: ast.expr) -> list[Decimal]:
    """Return the numbers in a parsed formula."""
    return [Decimal(n.id) for n in ast.walk(tree) if isinstance(n, ast.Name) and n.id not in FUNCTIONS]


def evaluate(tree: ast.expr, value_of: Callable[[Decimal], Fraction] = Fraction) -> Fraction:
    """Return a parsed formula's exact value. Raises `Ungrounded` if it has none, or one that is out of bounds."""
    try:
        return _value(tree, value_of)
    except ZeroDivisionError:
        raise Ungrounded("The formula divides by zero.") from None
    except DecimalException:
        raise Ungrounded("The formula has no real value, or one too large.") from None
    except TypeError:
        raise Ungrounded("A function has the wrong number of arguments. Write numbers without commas.") from None


def _value(node: ast.expr, value_of: Callable[[Decimal], Fraction]) -> Fraction:
    match node:
        case ast.Name(digits):
            value = value_of(Decimal(digits))
        case ast.UnaryOp(sign, operand):
            value = _value(operand, value_of) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left, sign, right):
            value = _OPERATORS[type(sign)](_value(left, value_of), _value(right, value_of))
        case _:
            assert isinstance(node, ast.Call)
            value = FUNCTIONS[ast.unparse(node.func)]([_value(argument, value_of) for argument in node.args])
    if abs(value) >= _LARGEST or 0 < abs(value) * _LARGEST < 1:
        raise Ungrounded("A value in the formula is too large or too small: keep between 1e-40 and 1e40.")
    return value if _bits(value) < _MOST_BITS else Fraction(_decimal(value))


def plain_digits(value: Fraction) -> str:
    """Return `value` in plain digits: all of them if they are few, and otherwise enough for any claim."""
    exact = _decimal(value)
    digits = max(SHOWN_DIGITS, exact.adjusted() + 5)
    rounded = Context(prec=digits, rounding=ROUND_HALF_UP).plus(exact)
    return f"{rounded.normalize(_PRECISE) if rounded == exact else rounded:f}"


def _decimal(value: Fraction) -> Decimal:
    return _PRECISE.divide(value.numerator, value.denominator)


def _bits(value: Fraction) -> int:
    return value.numerator.bit_length() + value.denominator.bit_length()


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if abs(exponent) > 1_000:
        raise Ungrounded("An exponent may be at most 1000.")
    if exponent.denominator == 1 and _bits(base) * abs(exponent) < _MOST_BITS:
        return base**exponent.numerator
    if not base and exponent < 0:
        raise ZeroDivisionError
    return Fraction(_PRECISE.power(_decimal(base), _decimal(exponent)))


def _round(value: Fraction, places: Fraction = Fraction(0)) -> Fraction:
    step = _PRECISE.scaleb(1, -int(places))
    return Fraction(_decimal(value).quantize(step, ROUND_HALF_UP, _PRECISE))


def _root(value: Fraction) -> Fraction:
    return Fraction(_PRECISE.sqrt(_decimal(value)))


_OPERATORS: dict[type[ast.operator], Callable[[Any, Any], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda dividend, divisor: dividend / divisor,
    ast.Pow: _power,
}
FUNCTIONS: dict[str, Callable[[list[Fraction]], Fraction]] = {
    "abs": lambda values: abs(*values),
    "min": min,
    "max": max,
    "sum": lambda values: sum(values, Fraction(0)),
    "avg": mean,
    "mean": mean,
    "sqrt": lambda values: _root(*values),
    "round": lambda values: _round(*values),
}
