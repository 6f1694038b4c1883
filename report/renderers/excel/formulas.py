"""A column's formula as Excel writes it."""

import ast
from collections.abc import Sequence

from xlsxwriter.utility import xl_col_to_name

from ....grounding.calculate.arithmetic import parse
from ....grounding.formulas import name_key, substitute
from ....schema.grid import Column

_LONGEST = 8_192
_FUNCTIONS = {"avg": "AVERAGE", "mean": "AVERAGE"}
_SIGNS: dict[type[ast.AST], str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
_BINDING: dict[type[ast.AST], int] = {ast.Add: 1, ast.Sub: 1, ast.Mult: 2, ast.Div: 2, ast.Pow: 3}
_ROW = "#"


class ExcelFormula:
    """A live formula that gives vmao's own result, or an empty cell if an input is no number or there is none."""

    def __init__(self, formula: str, columns: Sequence[Column]) -> None:
        """`columns` stand in the sheet from its second column on."""
        # The parser takes only numbers, so each name stands in as one that is too large for any formula to use.
        stand_ins = {name_key(column.name): f"{place + 1}e99" for place, column in enumerate(columns)}
        self._places = {number: place for place, number in enumerate(stand_ins.values())}
        tree = parse(substitute(formula, lambda name: stand_ins[name_key(name)]))
        self._inputs: list[int] = []
        """The places of the columns that it uses."""
        self._guards: list[str] = []
        body = self._written(tree)
        cells = ",".join(map(_reference, self._inputs))
        # Excel takes an empty cell for a zero, and SUM skips text, so the inputs are counted first.
        guards = [*([f"COUNT({cells})={len(self._inputs)}"] if cells else []), *self._guards]
        condition = f"AND({','.join(guards)})" if len(guards) > 1 else "".join(guards)
        guarded = f'IF({condition},{body},"")' if condition else body
        self._text = f'=IFERROR({guarded},"")'

    def at(self, row: int) -> str:
        """Return the formula for a row, counted from 0, or "" if it is too long for Excel."""
        text = self._text.replace(_ROW, str(row + 1))
        return text if len(text) <= _LONGEST else ""

    def _written(self, node: ast.expr) -> str:
        match node:
            case ast.Name(name) if name in self._places:
                place = self._places[name]
                self._inputs += [] if place in self._inputs else [place]
                return _reference(place)
            case ast.Name(digits):
                return digits.upper()
            case ast.UnaryOp(sign, operand):
                # In Excel -x^2 is (-x)^2.
                return ("-" if isinstance(sign, ast.USub) else "") + self._operand(operand, tighter_than=3)
            case ast.BinOp():
                return self._operation(node)
            case _:
                assert isinstance(node, ast.Call)
                name, arguments = ast.unparse(node.func), [*map(self._written, node.args)]
                arguments += ["0"] if name == "round" and len(arguments) == 1 else []
                return f"{_FUNCTIONS.get(name, name.upper())}({','.join(arguments)})"

    def _operation(self, node: ast.BinOp) -> str:
        sign, binding = _SIGNS[type(node.op)], _BINDING[type(node.op)]
        left = self._operand(node.left, tighter_than=binding if sign == "^" else binding - 1)
        right = self._operand(node.right, tighter_than=binding)
        if sign == "^" and not right.isdecimal():
            # Excel finds the cube root of a negative number, and so a growth rate from a profit to a loss.
            self._guards.append(f"OR({left}>=0,{right}=INT({right}))")
        if sign == "/" and isinstance(node.right, ast.BinOp) and _BINDING[type(node.right.op)] == 1:
            # In binary fractions 0.3 - 0.1 - 0.2 is not quite zero.
            self._guards.append(f"ROUND({right},12)<>0")
        return f"{left}{sign}{right}"

    def _operand(self, node: ast.expr, tighter_than: int) -> str:
        """`node`, in brackets if it has a sign or binds no tighter than the operator beside it."""
        text = self._written(node)
        loose = isinstance(node, ast.BinOp) and _BINDING[type(node.op)] <= tighter_than
        return f"({text})" if loose or isinstance(node, ast.UnaryOp) else text


def _reference(place: int) -> str:
    return f"{xl_col_to_name(place + 1)}{_ROW}"
