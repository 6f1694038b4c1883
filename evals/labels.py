"""Files of labels: what a person says that the cells of a grid, or the figures of a document, should be."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from pydantic import ValidationError, model_validator

from ..config.settings import Settings
from ..schema.errors import InputError
from ..schema.grid import Value
from ..schema.record import Json, Record, validation_problems
from ..sources.json_lines import objects_in

T = TypeVar("T")
R = TypeVar("R", bound=Record)


class CellLabel(Record):
    """The right value of one cell, as `value`, or as `values` if several can be defended."""

    source: str
    """The row: its file's name, or the name that it was given."""
    column: str
    value: Value = None
    """False for a no and for a clause that the file lacks. None for anything else that the file doesn't state."""
    values: tuple[Value, ...] = ()

    @model_validator(mode="after")
    def _has_a_value(self) -> Self:
        if not self.values and "value" not in self.model_fields_set:
            raise ValueError("it needs `value` or `values`")
        return self

    @property
    def accepted(self) -> tuple[Value, ...]:
        return self.values or (self.value,)


class FigureLabel(Record):
    """What is true of one figure in an audited document."""

    file: str
    figure: str
    """As the document writes it."""
    label: Literal["right", "derived", "wrong", "unsourced"]
    correct: str | None = None
    """What a wrong figure should have been."""


def read_records(path: Path, parse: Callable[[Json, int], T], settings: Settings, **decoding: Any) -> list[T]:
    """Return what `parse` makes of each line's keys and number. Raises `InputError`, naming a line that won't do."""
    records: list[T] = []
    for number, keys in objects_in(path, settings, **decoding):
        try:
            records.append(parse(keys, number))
        except ValidationError as error:
            problems = "; ".join(validation_problems(error)[:3])
            raise InputError(f"Line {number} of {path} can't be used: {problems}.") from None
    return records


def read_labels(kind: type[R], path: Path, settings: Settings) -> list[R]:
    return read_records(path, lambda keys, number: kind.model_validate(keys), settings)
