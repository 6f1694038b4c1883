"""A table's profile: its columns, size and caveats, which can be shown without loading its rows."""

from ....schema.record import Record
from ..sheets import remarks
from ..structure.blocks import Block
from ..structure.columns import Kind
from ..structure.typed import TypedTable, corner_unit


class ColumnProfile(Record):
    name: str
    kind: Kind
    unit: str
    extent: str
    blanks: int
    notes: tuple[str, ...]
    doubts: tuple[str, ...]


class TableProfile(Record):
    sheet: str = ""
    title: str = ""
    rows: int = 0
    columns: tuple[ColumnProfile, ...] = ()
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    place: int = 0
    """Which of its file's tables it is."""
    bulk: bool = False
    """Whether its rows are kept as Parquet."""
    problem: str = ""
    """Why its rows can't be read, if they can't."""


def table_profile(block: Block, table: TypedTable, rows: int, contents: list[tuple[str, int]]) -> TableProfile:
    """Return the profile of a table of `rows` rows. `contents` has each column's extent and number of blanks."""
    title = "; ".join(filter(None, [corner_unit(block), *remarks(block.above), *remarks(block.below)]))[:200]
    columns = tuple(
        ColumnProfile(name=c.name, kind=c.kind, unit=c.unit, notes=c.notes, doubts=c.doubts, extent=span, blanks=blanks)
        for c, (span, blanks) in zip(table.columns, contents, strict=True)
    )
    return TableProfile(title=title, rows=rows, columns=columns, notes=tuple(table.notes), doubts=tuple(table.doubts))
