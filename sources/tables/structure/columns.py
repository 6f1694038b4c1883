"""A typed column, its name in SQL, and the rival ways of reading its cells."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, Literal, TypeVar

from ..cells import StoredNumber, shown

T = TypeVar("T")
Kind = Literal["text", "int", "number", "date", "timestamp", "boolean"]

FEW = 8
"""A text column with no more values than this has them listed."""


@dataclass(frozen=True)
class TypedColumn:
    name: str
    cells: list[str]
    kind: Kind = "text"
    meanings: Mapping[str, str] | None = None
    """Each distinct cell in plain digits or ISO form, an absent one being null. None if cells stand as they are."""
    read: Callable[[str], str | None] | None = None
    """Gives the meaning of a cell that isn't among `cells`, by the same conventions."""
    unit: str = ""
    notes: tuple[str, ...] = ()
    """How its cells were read, where that differs from how they are written."""
    doubts: tuple[str, ...] = ()
    """What a reader of any result from this column must know."""
    mark: str = "."
    format_scale: str = ""
    """The scale, such as "thousands", that only its number format gives it."""
    is_code: bool = False
    """Whether its digits are names."""
    keeps_text: bool = False
    """Whether its values lose something, so that the table also needs its cells as written."""

    @cached_property
    def values(self) -> list[str]:
        """The column's values, a null being blank."""
        return [*map(shown, self.cells)] if self.meanings is None else [self.meanings.get(c, "") for c in self.cells]

    def with_doubt(self, doubt: str, **changes: bool) -> "TypedColumn":
        return replace(self, doubts=(*self.doubts, doubt), **changes)

    def extent(self) -> str:
        return extent(set(self.values) - {""}, self.kind)


def extent(present: set[str], kind: Kind) -> str:
    """Return the range of a column's values in words, or the values themselves if they are few."""
    if not present:
        return "empty"
    if kind in ("int", "number"):
        return f"{min(present, key=float)} to {max(present, key=float)}"
    if kind == "text" and len(present) <= FEW and max(map(len, present)) <= 30:
        return "/".join(sorted(present))
    if kind in ("date", "timestamp") or all(re.fullmatch(r"\d{4}[- ]?(Q\d|\d\d)", value) for value in present):
        return f"{min(present)[:10]} to {max(present)[:10]}"
    return ""


@dataclass
class RivalReadings(Generic[T]):
    """A column's distinct cells as two rival conventions read them: two decimal marks, or two orders of a date."""

    by: dict[str, dict[str, T]]

    @classmethod
    def of(cls, cells: list[str], read: Callable[[str, str], T | None], rivals: Iterable[str]) -> "RivalReadings[T]":
        """Read `cells` under each rival, unless a sample shows that few of them can be read at all."""
        sample = cells[:: max(len(cells) // 200, 1)]
        likely = sum(any(read(cell, rival) for rival in rivals) for cell in sample) >= len(sample) / 10
        return cls({r: {c: value for c in cells if (value := read(c, r))} if likely else {} for r in rivals})

    def proven(self) -> str | None:
        """Return the convention that reads more cells than the other, if one does."""
        (one, first), (other, second) = self.by.items()
        return None if len(first) == len(second) else one if len(first) > len(second) else other

    def disputed(self) -> str | None:
        """Return a cell that means different things under the two, if there is one."""
        first, second = self.by.values()
        return next((cell for cell, value in first.items() if second.get(cell, value) != value), None)

    def contradictory(self) -> bool:
        """Whether each convention reads some cell that the other can't."""
        first, second = (cells.keys() for cells in self.by.values())
        return bool(first - second) and any(not isinstance(cell, StoredNumber) for cell in second - first)


def identifier(text: str, prefix: str) -> str:
    """Return `text` as a name that SQL and Python take without quotes, after `prefix` if it starts with a digit."""
    text = unicodedata.normalize("NFKC", text).lower().replace("%", " pct ").replace("#", " no ")
    name = "".join(c if f"_{c}".isidentifier() else " " for c in text).replace("_", " ")
    name = "_".join(name.split())[:60]
    return name if name.isidentifier() else f"{prefix}_{name}".rstrip("_")


def distinct(names: Iterable[str]) -> list[str]:
    """Return the names, with _2, _3 and so on after those that repeat."""
    taken: dict[str, None] = {}
    for name in names:
        free, count = name, 1
        while free in taken:
            free = f"{name}_{(count := count + 1)}"
        taken[free] = None
    return list(taken)
