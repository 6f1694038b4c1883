"""A person's mark on a figure or cell. It is stored beside the run, and never changes the evidence."""

from typing import Literal

from .record import Record, content_id


class SignOff(Record):
    target: str
    """The `id` of a grid's cell or an audited figure, or the `figure_id` of one in a statement."""
    state: Literal["ok", "flagged"]
    name: str
    time: str
    """UTC, in ISO 8601."""
    note: str = ""
    corrected: str | None = None
    """The value that this person says is right, as they typed it."""


def figure_id(statement: str, start: int, label: str = "") -> str:
    """Return the id of the figure that begins at `start` in a statement. `label` is a table cell's row and column."""
    return content_id("f", statement, start, label)
