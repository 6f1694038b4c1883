"""Lists the tables in the user's files under their names in SQL, and describes them to models and in evidence."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from ...config.settings import Settings
from ...schema.evidence import Citation, Evidence, EvidenceKind, derive_evidence
from ..documents.library import Library
from ..passage import SourceFile
from .files import SUFFIXES
from .sheets import line
from .store import column_values, profiles
from .store.profile import ColumnProfile, TableProfile
from .structure.columns import distinct, identifier

_RESERVED = frozenset(
    "all and any array as asc at both by case cast check column columns create cross default desc describe distinct "
    "do else end except false fetch for foreign from full group having in inner into is join lambda leading left like "
    "limit map natural not null offset on only or order outer pivot primary references returning right select semi "
    "show some table then to trailing true union unique using when where window with".split()
)
"""Words that SQL takes as a name only in quotes."""


@dataclass(frozen=True)
class StoredTable:
    """A table in one of the user's files, under its name in SQL."""

    name: str
    file: SourceFile
    profile: TableProfile

    def load(self, settings: Settings) -> list[str]:
        """Return the table's `column_values`. Raises `ToolError` if its file has changed or can't be read."""
        return column_values(self.file, self.profile, settings)

    def evidence(self) -> Evidence:
        """Return evidence that describes the table's columns, tied to the file that it was read from."""
        lines = [f"{self.name}: {self.profile.rows} rows", "column | type | unit | blanks | values"]
        lines += [line((c.name, c.kind, c.unit, str(c.blanks), c.extent)) for c in self.profile.columns]
        return Evidence(
            kind="query",
            source=self.file.source,
            folder=self.file.folder,
            hash=self.file.hash,
            locator=f"sheet {self.profile.sheet}" if self.profile.sheet else f"table {self.name}",
            heading="; ".join(filter(None, (self.profile.title, *(f"{self.name} {n}" for n in self.profile.notes)))),
            expression=f"DESCRIBE {self.name}",
            text="\n".join(lines),
        )


@dataclass(frozen=True)
class TablesRead:
    """The tables that a query or script read, from which its evidence and warnings are made."""

    tables: Sequence[StoredTable]
    code: str
    every_column: bool = False

    def evidence(self, kind: EvidenceKind, text: str, locator: str, method: str = "") -> Evidence:
        """Return a result as evidence. It is tied to its file, or cites the `file_evidence` of several."""
        files = list(dict.fromkeys(table.file for table in self.tables))
        context = [method, *(f"{c.name} in {c.unit}" for _, c in self._columns() if c.unit)]
        context += [f"{table.name} {note}" for table in self.tables for note in table.profile.notes]
        context += [f"{c.name}: {note}" for _, c in self._columns() for note in c.notes]
        context += [table.profile.title for table in self.tables]
        context += [f"{c.name} is blank in {c.blanks} of {t.profile.rows} rows" for t, c in self._columns() if c.blanks]
        return Evidence(
            kind=kind,
            source=", ".join(file.source for file in files),
            folder=None if files[1:] else files[0].folder,
            hash=None if files[1:] else files[0].hash,
            locator=f"{', '.join(table.name for table in self.tables)}: {locator}",
            heading="; ".join(dict.fromkeys(filter(None, context)))[:600],
            text=text,
            expression=self.code,
            inputs=tuple(Citation(id=item.id) for item in self.file_evidence()),
        )

    def file_evidence(self) -> tuple[Evidence, ...]:
        """Return a piece of evidence for each table if they are in several files, since one holds only one hash."""
        several = len({table.file for table in self.tables}) > 1
        return tuple(
            derive_evidence(t.evidence(), text=f"{t.name}: {t.profile.rows} rows") for t in self.tables if several
        )

    def warnings(self) -> tuple[str, ...]:
        """Return what a reader must know about the tables, and about the columns that the code names."""
        found = [
            f"The table in {_file_and_sheet(table)} {doubt}." for table in self.tables for doubt in table.profile.doubts
        ]
        found += [table.profile.problem for table in self.tables if table.profile.problem]
        found += [
            f"Column {c.name} of {_file_and_sheet(table)} {doubt}."
            for table, c in self._columns()
            for doubt in c.doubts
        ]
        return tuple(found)

    def _columns(self) -> list[tuple[StoredTable, ColumnProfile]]:
        words = set(re.findall(r"\w+", self.code.lower()))
        return [(t, c) for t in self.tables for c in t.profile.columns if self.every_column or c.name in words]


def tables_in(library: Library, settings: Settings) -> list[StoredTable]:
    """Return every table, named after its file, and after its sheet or folder where that tells it from another."""
    found: list[StoredTable] = []
    for file in library.files() if settings.docs else ():
        if file.path.suffix.lower() in SUFFIXES:
            held = profiles(file, settings)
            several = len({profile.sheet for profile in held}) > 1
            stem = PurePath(file.source).stem
            found += [StoredTable(identifier(f"{stem} {p.sheet}" if several else stem, "t"), file, p) for p in held]
    # Of the tables on one sheet, the largest gets the plain name.
    found.sort(key=lambda t: (t.file.source, t.file.folder, t.profile.sheet, -t.profile.rows))
    folders = Counter(name for name, _ in {(t.name, t.file.path.parent) for t in found})
    names = [identifier(f"{t.file.path.parent.name} {t.name}", "t") if folders[t.name] > 1 else t.name for t in found]
    names = distinct(f"t_{name}" if name in _RESERVED else name for name in names)
    return [StoredTable(name, table.file, table.profile) for name, table in zip(names, found, strict=True)]


def overview(library: Library, settings: Settings) -> str:
    """Return what the planner is told of the tables, in a bounded size."""
    tables = tables_in(library, settings)
    return f"Tables for SQL:\n{schema(tables)}" if tables else ""


def schema(tables: Sequence[StoredTable], size: int = 1_500) -> str:
    """Describe the tables in at most `size` characters: names first, then columns, then the briefest details."""
    heads = [f"{t.name} ({'unreadable' if t.profile.problem else f'{t.profile.rows} rows'})" for t in tables]
    shown = len(tables)
    room = size - sum(len(head) + 1 for head in heads)
    if room < 0:
        room -= len(f"and {shown} more tables")
        while room < 0 and shown:
            room += len(heads[shown := shown - 1]) + 1
    names: dict[int, list[str]] = {}
    for n in sorted(range(shown), key=lambda n: -tables[n].profile.rows):
        columns = [f'"{c.name}"' if c.name in _RESERVED else c.name for c in tables[n].profile.columns]
        columns = columns if len(columns) <= 30 else [*columns[:30], "…"]
        if (cost := sum(len(name) + 2 for name in columns)) <= room:
            names[n], room = columns, room - cost
    details = [(n, m, _detail(column)) for n in names for m, column in enumerate(tables[n].profile.columns[:30])]
    described: set[str] = set()
    for n, m, detail in sorted(details, key=lambda item: len(item[2])):
        if (whole := names[n][m] + detail) not in described and len(detail) <= room:
            names[n][m], room = whole, room - len(detail)
            described.add(whole)
    lines = [f"{head}: {', '.join(names[n])}" if n in names else head for n, head in enumerate(heads[:shown])]
    return "\n".join([*lines, f"and {len(tables) - shown} more tables"] if shown < len(tables) else lines)


def _detail(column: ColumnProfile) -> str:
    if column.kind in ("int", "number"):
        small = column.kind == "int" and len(column.extent) <= len("0 to 10")
        return f" [{detail}]" if (detail := column.unit or (column.extent if small else "")) else ""
    words = column.extent if column.kind == "text" and column.extent else f"{column.kind} {column.extent}"
    return f" [{words.strip()}]"


def _file_and_sheet(table: StoredTable) -> str:
    return f"{table.file.source}, sheet {table.profile.sheet}," if table.profile.sheet else table.file.source
