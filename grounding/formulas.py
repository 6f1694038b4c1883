"""A grid's formula columns: which of them can be computed, and their cells."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter

from ..schema.errors import InputError
from ..schema.grid import MOST_COLUMNS, NUMERIC, Column, Correction, Grid, GridCell, Row, Value
from ..schema.signoffs import SignOff
from .calculate.arithmetic import evaluate, parse
from .claims import Ungrounded
from .flags import OUT_OF_SCALE, currency_of
from .parse.figures import figures
from .values import number_text, plain_number, typed_value

LONGEST_NAME, LONGEST_QUESTION = 200, 2_000
_SYNTAX = "Put each column's name in square brackets, as in [A] / [B], with + - * / ^ or a function."
_INPUT = re.compile(r"\[([^][]+)]")


def name_key(name: str) -> str:
    """Return the key by which the names of columns and rows are compared, ignoring case and spacing."""
    return " ".join(name.split()).casefold()


def inputs_of(formula: str) -> list[str]:
    """Return the names that a formula has in square brackets, each once."""
    return list(dict.fromkeys(name.strip() for name in _INPUT.findall(formula)))


def substitute(formula: str, number: Callable[[str], str]) -> str:
    """Return the formula with `number(name)` in place of each name."""
    return _INPUT.sub(lambda name: f"({number(name[1].strip())})", formula)


def validate_columns(columns: Sequence[Column], places: Sequence[str] = ()) -> tuple[Column, ...]:
    """Return the columns, checked. A formula and its inputs become numbers, unless they have a type of their own.

    Raises `InputError` for the first that can't be run, naming its place, such as `columns.csv, row 3`.
    """
    if not columns:
        raise InputError('A grid needs a column: give --column "NAME:TYPE", or --columns FILE.')
    if len(columns) > MOST_COLUMNS:
        raise InputError(f"The grid has {len(columns):,} columns, and the limit is {MOST_COLUMNS}. Split it in parts.")
    columns = [c.but(name=" ".join(c.name.split()), formula=c.formula.strip().lstrip("=").strip()) for c in columns]
    places = places or [f"Column {number}" for number in range(1, len(columns) + 1)]
    for number, (column, place) in enumerate(zip(columns, places, strict=True)):
        if problem := _column_problem(column, columns[:number], columns):
            raise InputError(f"{place} ({column.name[:60] or 'no name'}): {problem}")
    try:
        _formulas_in_order(columns)
    except CycleError as error:
        names = [next(c.name for c in columns if name_key(c.name) == key) for key in reversed(error.args[1])]
        place = places[[column.name for column in columns].index(names[0])]
        raise InputError(f"{place} ({names[0]}): its formula is in a cycle: {' -> '.join(names)}.") from None
    if all(column.formula for column in columns):
        raise InputError("Every column is a formula. Add one for the files to fill.")
    used = {name_key(name) for column in columns for name in inputs_of(column.formula)}
    numeric = (c.type == "text" and (c.formula or name_key(c.name) in used) for c in columns)
    return tuple(c.but(type="number") if is_number else c for c, is_number in zip(columns, numeric, strict=True))


def _column_problem(column: Column, earlier: Sequence[Column], columns: Sequence[Column]) -> str | None:
    if not column.name or len(column.name) > LONGEST_NAME:
        return f"a column needs a name of up to {LONGEST_NAME} characters. A longer wording goes in its question."
    if max(len(column.question), len(column.formula)) > LONGEST_QUESTION:
        return f"a question or formula may have {LONGEST_QUESTION:,} characters."
    if any(name_key(other.name) == name_key(column.name) for other in earlier):
        return "an earlier column has the same name."
    if not column.formula:
        return None
    if column.type not in (*NUMERIC, "text"):
        return f"a formula gives a number, so its type can't be {column.type}."
    known = {name_key(other.name): other for other in columns}
    for name in inputs_of(column.formula):
        if (other := known.get(name_key(name))) is None:
            near = "".join(f" Did you mean [{known[key].name}]?" for key in get_close_matches(name_key(name), known, 1))
            return f"its formula names [{name}], which is no column.{near}"
        if other.type not in (*NUMERIC, "text"):
            return f"its formula names [{name}], which is of the type {other.type} and no number."
    try:
        parse(substitute(column.formula, lambda name: "1"))
    except Ungrounded:
        return f"its formula, {column.formula[:80]}, can't be read. {_SYNTAX}"
    return None if inputs_of(column.formula) else "its formula names no column. Write it as [A] / [B]."


def _formulas_in_order(columns: Iterable[Column]) -> list[Column]:
    """The formula columns, each after those that it names."""
    formulas = {name_key(column.name): column for column in columns if column.formula}
    inputs = {key: map(name_key, inputs_of(column.formula)) for key, column in formulas.items()}
    return [formulas[key] for key in TopologicalSorter(inputs).static_order() if key in formulas]


def with_formulas(columns: Sequence[Column], cells: Iterable[GridCell]) -> list[GridCell]:
    """Return a row's cells in the order of its columns, adding each formula whose inputs are among them."""
    known = {name_key(cell.column): cell for cell in cells}
    for column in _formulas_in_order(columns):
        if all(name_key(name) in known for name in inputs_of(column.formula)):
            known[name_key(column.name)] = _compute(column, known)
    return [known[key] for column in columns if (key := name_key(column.name)) in known]


def _compute(column: Column, cells: Mapping[str, GridCell]) -> GridCell:
    inputs = [cells[name_key(name)] for name in inputs_of(column.formula)]
    whole = all(cell.coverage == "whole" for cell in inputs)
    empty = GridCell(column=column.name, status="not_stated", coverage="whole" if whole else "searched")
    if failed := [cell.column for cell in inputs if cell.status == "failed"]:
        return empty.but(status="failed", reason=f"It needs {' and '.join(failed)}, which failed.")
    if missing := [cell.column for cell in inputs if cell.value is None]:
        return empty.but(reason=f"There is no value for {' or '.join(missing)}.")
    digits = {name_key(cell.column): f"{Decimal(str(cell.value)):f}" for cell in inputs}
    try:
        exact = evaluate(parse(substitute(column.formula, lambda name: digits[name_key(name)])))
    except Ungrounded as error:
        return empty.but(reason=str(error))
    value = plain_number(exact)
    currency = next((cell.currency for cell in inputs if cell.currency), "") if column.type == "money" else ""
    flags = [f"Its input {cell.column} is flagged." for cell in inputs if cell.flags]
    if len({currency_of(cell) for cell in inputs} - {None}) > 1:
        flags, currency = [*flags, "Its inputs are in different currencies, and nothing was converted."], ""
    return empty.but(
        status="answered",
        value=value,
        text=number_text(value, column.type, currency),
        currency=currency,
        claims=tuple(dict.fromkeys(id_ for cell in inputs for id_ in cell.claims)),
        reviewed=all(cell.reviewed for cell in inputs),
        is_from_notes=any(cell.is_unreviewed_from_notes for cell in inputs),
        flags=flags,
    )


def with_corrections(grid: Grid, signoffs: Iterable[SignOff]) -> Grid:
    """Return the grid with each corrected value beside the cell's own, and the formulas that use it recomputed.

    Raises `InputError` for a correction that is not of its column's type.
    """
    corrected = {signoff.target: signoff for signoff in signoffs if signoff.corrected is not None}
    return grid.but(rows=[_correct(row, grid.columns, corrected) for row in grid.rows]) if corrected else grid


def _require_scale(typed: str, value: Value, cell: GridCell) -> None:
    """Refuse digits with no scale where the cell has one: they may have been copied from a page in millions."""
    own, given = ([figure.scale for figure in figures(text)] for text in (cell.text, typed))
    sizes = [abs(each) for each in (value, cell.value) if isinstance(each, int | float)]
    if any(own) and not any(given) and sizes[1:] and 0 < sizes[0] * OUT_OF_SCALE <= sizes[1]:
        raise InputError(f"The cell is {cell.text}. Give {typed} with its scale too, or write it out in full.")


def _correct(row: Row, columns: Sequence[Column], signoffs: Mapping[str, SignOff]) -> Row:
    if not any(cell.id in signoffs for cell in row.cells):
        return row
    corrections: dict[str, Correction] = {}
    now: dict[str, GridCell] = {}
    for column, cell in zip(columns, row.cells, strict=True):
        if signoff := signoffs.get(cell.id):
            value, text = typed_value(signoff.corrected or "", column.type, cell.currency)
            _require_scale(signoff.corrected or "", value, cell)
            corrections[column.name] = Correction(value=value, text=text, by=signoff.name)
            cell = cell.but(status="answered", value=value)
        now[name_key(column.name)] = cell
    for column in _formulas_in_order(columns):
        cell = _compute(column, now)
        if column.name not in corrections and cell.value != now[name_key(column.name)].value:
            now[name_key(column.name)] = cell
            corrections[column.name] = Correction(value=cell.value, text=cell.text or cell.reason)
    return row.but(cells=[cell.but(correction=corrections.get(cell.column)) for cell in row.cells])
