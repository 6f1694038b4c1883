"""Files of labels: what a person says that the cells of a grid, or the figures of a document, should be."""

from pathlib import Path
from typing import Literal, Self, TypeVar

from pydantic import ValidationError, model_validator

from ..config.settings import Settings
from ..schema.errors import InputError
from ..schema.grid import Value
from ..schema.record import Record, validation_problems
from ..sources.json_lines import objects_in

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


def read_labels(kind: type[R], path: Path, settings: Settings) -> list[R]:
    """Each line of a JSON Lines file as a `kind`. Raises `InputError`, naming the line, if one isn't."""
    labels: list[R] = []
    for number, keys in objects_in(path, settings):
        try:
            labels.append(kind.model_validate(keys))
        except ValidationError as error:
            raise InputError(
                f"Line {number} of {path} can't be used: {'; '.join(validation_problems(error)[:3])}."
            ) from None
    return labels
