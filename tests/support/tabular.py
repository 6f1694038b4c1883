"""The table tools over files that a test writes."""

import datetime
import hashlib
import io
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import xlsxwriter

from vmao import Settings
from vmao.sources.documents.library import Library
from vmao.sources.passage import SourceFile
from vmao.sources.tables import store

SALES = """region,date,units,revenue
North,2025-01-15,1200,15300.5
South,2025-02-03,80,999.25
North,2025-03-04,15,-120.75
Côte,2025-04-28,2300,1234567.1
"""


class Analyst:
    """Writes `files` under `root`, and calls tools on them. Tests that share a root share an index."""

    def __init__(self, files, groups=("analytics",), root=Path(), **settings):
        self.folder = root.absolute() / "data"
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        self.settings = Settings(docs=[self.folder], home=root / "home", search="keyword", **settings)
        self.library = Library(self.settings)
        self.library.refresh()
        modules = [import_module(f"vmao.tools.{group}") for group in groups]
        self.tools = {tool.name: tool for module in modules for tool in module.tools(self.settings, self.library)}
        self.shown = {}

    def call(self, tool, /, **arguments):
        result = self.tools[tool].run(arguments, self.shown)
        self.shown |= {item.id: item for item in result.evidence}
        return result

    def sql(self, sql):
        return self.call("query_tables", sql=sql)

    def rows(self, sql):
        return self.sql(sql).evidence[0].text.splitlines()[1:]


class Read(NamedTuple):
    columns: dict[str, list[str]]
    said: str
    """Its title, units and notes."""
    warned: str


def tables(content, name="t.csv", **settings):
    """The tables in one file, as SQL gets them, without the time that an index takes."""
    content = content.encode() if isinstance(content, str) else content
    (path := Path(name).absolute()).write_bytes(content)
    file = SourceFile(path, name, "", hashlib.sha256(content).hexdigest())
    settings = Settings(home=path.parent / "home", **settings)
    return [
        Read(
            {
                column.name: joined.split("\x1f")
                for column, joined in zip(table.columns, store.column_values(file, table, settings), strict=True)
            },
            " ".join([table.title, *table.notes, *(text for c in table.columns for text in (c.unit, *c.notes))]),
            " ".join([*table.doubts, *(doubt for column in table.columns for doubt in column.doubts)]),
        )
        for table in store.profiles(file, settings)
    ]


def records(evidence):
    header, *rows = [line.split(" | ") for line in evidence.text.splitlines()]
    return [dict(zip(header, row, strict=True)) for row in rows]


def workbook(merge=None, **sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        day = book.add_format({"num_format": "dd/mm/yyyy"})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            if merge:
                sheet.merge_range(merge, "")
            for number, row in enumerate(rows):
                for column, value in enumerate(row):
                    sheet.write(number, column, value, day if isinstance(value, datetime.date) else None)
    return file.getvalue()
