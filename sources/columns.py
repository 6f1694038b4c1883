"""Reads a grid's columns and rows as people give them: `NAME:TYPE`, a sheet, or records."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import cast, get_args

from pydantic import ValidationError

from ..config.settings import Settings
from ..grounding.formulas import name_key, validate_columns
from ..schema.errors import InputError
from ..schema.grid import Column, ColumnType, GridRequest
from ..schema.record import Json, validation_problems

GivenColumns = str | Path | Iterable[str | Mapping[str, object] | Column]
"""The path of a sheet, or each column as `NAME[:TYPE][=FORMULA]` or by its fields."""

LARGEST_SHEET, LONGEST_LABEL = 5_000_000, 300
_TYPES = get_args(ColumnType)
_SHORT = re.compile(
    r"(?s)(?P<name>.*?)(?::(?P<type>[A-Za-z/]+|\s*(?i:" + "|".join(_TYPES) + r")))?\s*(?:=(?P<formula>.*\[.*))?"
)


def read_request(given: GridRequest | Json, settings: Settings) -> GridRequest:
    """Check the graph's `grid` input, or raise `InputError`. It can't name a sheet: a server's caller gets no paths."""
    fields = dict(given)
    if not isinstance(columns := fields.pop("columns", None), list | tuple) or fields.keys() - {"rows", "every_file"}:
        raise InputError(
            'A grid is {"columns": [{"name": ..., "type": ...}], "rows": [...]}, where rows may be left out.'
        )
    try:
        request = GridRequest.model_validate(fields | {"columns": read_columns(cast(GivenColumns, columns), settings)})
    except ValidationError as error:
        raise InputError(f"The grid can't be read: {validation_problems(error)[0]}.") from None
    names = {name_key(name): " ".join(name.split()) for name in request.rows or ()}
    if any(not 0 < len(name) <= LONGEST_LABEL for name in names):
        raise InputError(f"Each row must be a name of up to {LONGEST_LABEL} characters, such as Nike FY2021.")
    return request.but(rows=tuple(names.values()) or None, every_file=request.every_file or not names)


def read_columns(given: GivenColumns, settings: Settings, earlier: Sequence[Column] = ()) -> tuple[Column, ...]:
    """Return the `earlier` columns and then the `given` ones, each of which replaces an earlier one of its name.

    Raises `InputError`, naming the row or column, for any that can't be run.
    """
    if isinstance(given, str | Path):
        placed = list(_sheet(Path(given).expanduser(), settings))
    else:
        placed = [(f"Column {number}", column) for number, column in enumerate(given, 1)]
    new = [(place, _column(column, place)) for place, column in placed]
    columns = [("The earlier grid", column) for column in earlier]
    places = {name_key(column.name): number for number, column in enumerate(earlier)}
    for place, column in new:
        if (number := places.pop(name_key(column.name), None)) is None:
            columns.append((place, column))
        else:
            columns[number] = (place, column)
    return validate_columns([column for _, column in columns], [place for place, _ in columns])


def _column(given: object, place: str) -> Column:
    if isinstance(given, Column):
        return given
    if isinstance(given, str) and (short := _SHORT.fullmatch(given)):
        given = short.groupdict()
    if not isinstance(given, Mapping):
        raise InputError(f"{place} must be a name, or have a `name`.")
    fields = {key: value for key, value in cast(Json, given).items() if value or key == "name"}
    if (written := str(fields.get("type", "text"))).lower().replace(" ", "") not in _TYPES:
        raise InputError(
            f"{place} ({fields.get('name')}): there is no type {written!r}. Choose from: {', '.join(_TYPES)}."
        )
    try:
        return Column.model_validate(fields | {"type": written.lower().replace(" ", "")}, extra="forbid")
    except ValidationError as error:
        raise InputError(f"{place} can't be read: {validation_problems(error)[0]}.") from None


def _sheet(path: Path, settings: Settings) -> Iterator[tuple[str, object]]:
    from .tables.cells import shown
    from .tables.files import sheets_in

    try:
        if path.stat().st_size > LARGEST_SHEET:
            raise InputError(f"it is over {LARGEST_SHEET // 10**6} MB, which no list of columns is")
        rows = [row for grid in sheets_in(path.read_bytes(), path.name, settings)[:1] for row in grid.rows]
    except (OSError, InputError) as error:
        raise InputError(f"Can't read the columns in {path}: {getattr(error, 'strerror', error)}.") from None
    headers = ([name_key(shown(cell)) for cell in row.cells] for row in rows)
    start, header = next(((n, names) for n, names in enumerate(headers, 1) if "name" in names), (0, list[str]()))
    if not header:
        raise InputError(f"{path} needs a header row with `name`, and optionally `type`, `question` and `formula`.")
    for row in rows[start:]:
        place = f"{path.name}, row {row.number}"
        if any(row.cells[len(header) :]):
            raise InputError(f"{place} has more cells than the header. Put a text that has a comma in quotes.")
        yield place, {key: shown(row.cell(n)).strip() for n, key in enumerate(header) if key in Column.model_fields}
