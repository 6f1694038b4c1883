"""Declared calculations: formulas whose every operand is in a citation. No formula is ever searched for."""

import ast
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from fractions import Fraction

from ...schema.evidence import Citable, Citation, Evidence
from ..claims import Ungrounded, resolve
from ..match.amounts import Likeness, likeness, scales
from ..match.support import Support
from ..parse.figures import Figure
from ..parse.notation import plain
from .arithmetic import FUNCTIONS, evaluate, operands, parse, plain_digits
from .dimensions import PERCENT, Unit, unit_of

MOST_RESULTS, MOST_CITATIONS, LONGEST = 20, 100, 2_000
_CONSTANTS = {*range(13), 52, 360, 365}
_SIGNS = str.maketrans({"×": "*", "·": "*", "÷": "/", "–": "-", "[": "(", "]": ")", **dict.fromkeys("$€£¥")})
_COUNTED = re.compile(r"\s(?:[a-z]+\s){0,2}(?:shares|employees|people|stores|customers|units|options)\b")
_NAME = r"(?<![\w.])[^\W\d]\w*"


def calculations(expression: str, citations: Iterable[Citation], known: Citable) -> list[Evidence]:
    """Return one piece of evidence for each `name = formula`. Raises `Ungrounded` for the first that fails."""
    results, problems = try_calculations(expression, citations, known)
    if problems:
        raise Ungrounded(problems[0])
    return results


def try_calculations(
    expression: str, citations: Iterable[Citation], known: Citable
) -> tuple[list[Evidence], list[str]]:
    """Return the results that hold, and the problems of the rest. Raises `Ungrounded` if the call itself is unsound."""
    lines = [line.strip() for line in re.split(r"[;\n]", plain(expression[: 2 * LONGEST + 1])) if line.strip()]
    citations = list(citations)
    if not 0 < len(lines) <= MOST_RESULTS or len(expression) > 2 * LONGEST or len(citations) > MOST_CITATIONS:
        raise Ungrounded(
            f"Give 1 to {MOST_RESULTS} formulas, in at most {2 * LONGEST:,} characters, "
            f"with at most {MOST_CITATIONS} citations."
        )
    cited = {c: Support.of(known[c.id], c.quote) for c in resolve(citations, known)}
    names: dict[str, str] = {}
    for citation, source in cited.items():
        if source.kind == "calculation":
            name, _, value = source.text.rpartition(" = ")
            names[name] = names[citation.id] = value
    results: list[Evidence] = []
    problems: list[str] = []
    for number, line in enumerate(lines, 1):
        name, _, formula = (part.strip() for part in line.rpartition("="))
        name = "_".join(name.split()) or ("result" if len(lines) == 1 else f"result_{number}")
        try:
            if len(name) > 60 or not re.fullmatch(_NAME, name) or name in FUNCTIONS:
                raise Ungrounded("That can't name a result. Write `growth = formula`.")
            names[name] = _write_out(formula, names)
            results.append(_calculate(name, names[name], cited))
        except Ungrounded as error:
            problems.append(f"{name[:60]}: {error}" if lines[1:] else str(error))
    return results, problems


def _write_out(formula: str, names: dict[str, str]) -> str:
    def meaning(name: re.Match[str]) -> str:
        if name[0] in FUNCTIONS:
            return name[0]
        if name[0] not in names:
            raise Ungrounded(f"{name[0][:60]!r} is not an earlier result. Write each operand as a plain number.")
        return names[name[0]] if re.fullmatch(r"[\d.]+", names[name[0]]) else f"({names[name[0]]})"

    formula = " ".join(formula.translate(_SIGNS).split())
    if not re.search(r"\w\(", formula):  # Between a function's brackets, a comma parts arguments.
        formula = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", formula)
    formula = re.sub(r"(?<![\d.])([\d.]+) ?%(?! ?[\d(])", r"(\1/100)", formula)
    if len(formula := re.sub(_NAME, meaning, formula)) > LONGEST:
        raise Ungrounded(f"A formula may have {LONGEST:,} characters, with its names written out. Take it in steps.")
    return formula


def _calculate(name: str, formula: str, cited: dict[Citation, Support]) -> Evidence:
    tree = parse(formula)
    units: dict[Decimal, Unit] = {}
    sources: dict[Decimal, list[Citation]] = {}
    for operand in dict.fromkeys(operands(tree)):
        found = [(c, unit) for c, source in cited.items() for unit in _units_in(operand, source)]
        if not found and not _is_constant(operand):
            raise Ungrounded(
                f"The operand {operand:f} is not in the citations. Quote the words that hold it, and copy it unrounded."
            )
        if found:
            sources[operand] = list(dict.fromkeys(citation for citation, _ in found))
        certain = bool(found) and all(unit.certain for _, unit in found)
        known = [unit.scales for _, unit in found]
        possible = frozenset[int]().union(*known) if all(known) else frozenset[int]()
        constant = _is_constant(operand) and not (certain and any(possible))
        units[operand] = Unit(possible, certain, constant, bool(found) and 0 < operand < 1 and PERCENT not in possible)
    value = evaluate(tree)
    if not _depends_on(tree, value, list(sources)):
        raise Ungrounded("It doesn't depend on any cited figure. A calculation can't be made of constants alone.")
    used = [citation for found in sources.values() for citation in found]
    return Evidence(
        kind="calculation",
        source="calculation",
        heading=unit_of(tree, units).line,
        text=f"{name} = {plain_digits(value)}",
        expression=formula,
        inputs=tuple(citation for citation in cited if citation in used),
    )


def _is_constant(operand: Decimal) -> bool:
    return operand in _CONSTANTS or operand.normalize().as_tuple().digits == (1,)


def _units_in(operand: Decimal, source: Support) -> Iterator[Unit]:
    """The unit in which `operand` is meant, for each of the source's numbers that it may be."""
    is_constant = _is_constant(operand)
    for number in source.near(operand, exactly=not source.computed):
        for shift in _shifts(operand, number, source):
            cell = source.cell_of(number)
            if number.rate or source.in_percent or (cell and cell.unit == "%" and not number.currency):
                # 0.21 for 21%, and 0.7 for 70 basis points.
                if shift == 0 or (shift in (-2, -4) and not is_constant):
                    yield Unit(frozenset({PERCENT} if shift == 0 and number.rate != "basis points" else ()), True)
                continue
            counted = _COUNTED.match(source.page, number.end) and number.scale is None and source.in_prose(number)
            stated = {0} if counted else scales(number, source, money=False)
            if shift == 0:
                yield Unit(frozenset(stated or ()), number.scale is not None)
            elif stated and stated != {0} and not is_constant and (shift % 3 == 0 or shift in stated):
                yield Unit(frozenset(scale - shift for scale in stated), number.scale is not None)


def _shifts(operand: Decimal, number: Figure, source: Support) -> Iterator[int]:
    """The powers of ten that take `number` to `operand`. Only a calculation's long result may be rounded."""
    for value in number.values:
        shift = operand.adjusted() - value.adjusted() if operand and value else 0
        if value.scaleb(shift) == operand:
            yield shift
        elif source.computed and len(operand.as_tuple().digits) >= 3:
            bare = number._replace(values=(operand,), sign=0, hedge=None)
            if shift == 0 and likeness(bare, number, source) == Likeness.SAME:
                yield 0


def _depends_on(tree: ast.expr, value: Fraction, cited: list[Decimal]) -> bool:
    """Whether the result moves with its cited operands, as `150 * 0 + 12 * 10 + 7` doesn't."""
    if not cited or value in (0, 1, 100):  # Two cells may hold the same number.
        return bool(cited)
    # Unevenly, so that no sum of them cancels. A constant that happens to be cited moves only if nothing else does.
    moving = [operand for operand in cited if not _is_constant(operand)] or cited
    moved = {operand: Fraction(operand) + Fraction(100_003, 997 + n**3) for n, operand in enumerate(moving, 1)}
    try:
        return evaluate(tree, lambda operand: moved.get(operand, Fraction(operand))) != value
    except Ungrounded:
        return True
