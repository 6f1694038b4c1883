"""The blocks that an outline is made of, and how they fit on paper."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from ...schema.artifacts import Chart
from ...schema.audit import DocumentBlock
from ...schema.task import PlanEntry
from .lines import Line

PAGE_WIDTH = 118
"""Characters of a table that fit across a printed page."""
_MANY_COLUMNS = 7
"""A table with this many has narrower columns, and is split if it still doesn't fit a page."""


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    line: Line
    role: Literal["body", "answer", "lead", "about", "quote"] = "body"


@dataclass(frozen=True)
class Bullets:
    items: tuple[Line, ...]


@dataclass(frozen=True)
class OutlineTable:
    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Line, ...], ...]
    drawn: Chart | tuple[PlanEntry, ...] | None = None
    """What to draw above the table, in a format that can."""
    numeric: tuple[int, ...] = ()
    """The columns to align right."""
    browsable: bool = False
    """Whether it may be long, and so is sorted and filtered on a screen, and has no footnotes on paper."""

    @cached_property
    def _widths(self) -> list[int]:
        """Each column's width in characters: that of its longest cell, within bounds that keep all legible."""
        lengths = (
            [*map(len, name.split()), *(sum(len(span.text) for span in row[n]) for row in self.rows if row[n:])]
            for n, name in enumerate(self.columns)
        )
        most = 32 if len(self.columns) >= _MANY_COLUMNS else 56
        return [
            min(max([6, *column]), 18 if n in self.numeric else most - 8 * (n == 0)) + 4
            for n, column in enumerate(lengths)
        ]

    @property
    def shares(self) -> list[float]:
        """Each column's share of a page's width."""
        return [width / sum(self._widths) for width in self._widths]

    @property
    def column_groups(self) -> list[list[int]]:
        """The columns that fit on a page together. Each group starts with the first column."""
        if len(self.columns) < _MANY_COLUMNS:
            return [list(range(len(self.columns)))]
        groups = [[0]]
        for n in range(1, len(self.columns)):
            if sum(self._widths[kept] for kept in (*groups[-1], n)) > PAGE_WIDTH:
                groups.append([0])
            groups[-1].append(n)
        return groups

    def page_wide_parts(self) -> Iterator["OutlineTable"]:
        """Yield the table in as many parts as it takes to fit a page's width."""
        for count, group in enumerate(groups := self.column_groups, 1):
            yield replace(
                self,
                title=f"{self.title} ({count}/{len(groups)})".strip() if groups[1:] else self.title,
                columns=tuple(self.columns[n] for n in group),
                rows=tuple(tuple(row[n] for n in group if row[n:]) for row in self.rows),
                drawn=self.drawn if count == 1 else None,
                numeric=tuple(place for place, n in enumerate(group) if n in self.numeric),
            )


@dataclass(frozen=True)
class Sides:
    """A contradiction, with its claims side by side."""

    line: Line
    sides: tuple[Line, ...]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Group:
    """Blocks under a title. A callout stands out, and a screen keeps an appendix folded until it is wanted."""

    kind: Literal["callout", "appendix"]
    title: str
    blocks: tuple["Block", ...]


@dataclass(frozen=True)
class MarkedDocument:
    """An audited document with its figures marked. Only HTML shows it, since the other formats list them all."""

    title: str
    parts: tuple[tuple[DocumentBlock, Line], ...]


@dataclass(frozen=True)
class SourceNote:
    """What a citation leads to: one claim, its marks, and all that it rests on."""

    number: int
    line: Line
    blocks: tuple["Block", ...]


Block = Heading | Paragraph | Bullets | OutlineTable | Sides | Code | Group | MarkedDocument | SourceNote


def on_paper(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield the blocks as paper shows them: appendices unfolded, wide tables in parts, and no marked document."""
    for block in blocks:
        if isinstance(block, Group) and block.kind == "appendix":
            yield from (Heading(block.title), *on_paper(block.blocks))
        elif isinstance(block, OutlineTable):
            yield from block.page_wide_parts()
        elif not isinstance(block, MarkedDocument):
            yield block
