"""The records of one file: as its folder lists it, as the catalog holds it, and both together as a `Document`."""

import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ...grounding.parse.filings import calendar_in, company_in
from ...grounding.parse.periods import mentions
from ...schema.cells import Period
from ...schema.evidence import Evidence
from ..passage import Passage, SourceFile
from ..readers import format_of

FORMAT = 2
"""The version of the index. Raise it when passages, typed tables or the way that they are indexed change."""


@dataclass(frozen=True)
class ListedFile:
    path: str
    source: str
    folder: str
    size: int = 0
    stamp: str = ""
    """Changes whenever the file does, even if a copy or sync puts its modification time back."""
    problem: str = ""
    """Why an archive, or a file in one, couldn't be unpacked."""

    def with_status(self, status: os.stat_result) -> "ListedFile":
        return replace(self, size=status.st_size, stamp=f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")


@dataclass(frozen=True)
class CatalogEntry:
    causes: Sequence[str]
    """Why the file, or parts of it, couldn't be read."""
    key: int = 0
    """A hash of the file's path and passages, so that a key never comes to mean other text."""
    stamp: str = ""
    recipe: str = ""
    """Identifies the settings that it was read with."""
    hash: str = ""
    passages: int = 0
    pages: int = 0
    title: str = ""
    opening: str = ""
    date: str | None = None
    is_report: bool = False
    """Whether vmao wrote it."""


@dataclass(frozen=True)
class Document:
    listed: ListedFile
    entry: CatalogEntry

    def __hash__(self) -> int:
        return self.entry.key

    @property
    def source(self) -> str:
        return self.listed.source

    @cached_property
    def kind(self) -> str:
        return format_of(self.source).kind

    @property
    def is_rows(self) -> bool:
        """Whether it is a sheet or a log, whose passages all match a query about equally."""
        return self.kind in ("sheet", "log")

    @cached_property
    def file(self) -> SourceFile:
        return SourceFile(Path(self.listed.path), self.source, self.listed.folder, self.entry.hash)

    @cached_property
    def name(self) -> str:
        return re.sub(r"\.\w+$", "", self.source)

    @cached_property
    def company(self) -> str:
        """The company whose filing or release of results this is. Empty for any other file."""
        return company_in(self.entry.title)

    @cached_property
    def reported(self) -> Period:
        """The period that a filing reports on. For any other file it has no `end`."""
        return calendar_in(self.entry.title)

    @cached_property
    def periods(self) -> list[Period]:
        """The period that it reports on, and those in its name, or else its date, or else its title."""
        sources = (self.name, self.entry.date or "", self.entry.title)
        stated = ([mention.period for mention in mentions(text)] for text in sources)
        named = next((periods for periods in stated if any(period.any_year for period in periods)), list[Period]())
        return [self.reported, *named] if self.reported.end else named

    def overlaps(self, since: str, until: str) -> bool:
        """Whether any of its periods lies between two dates, each a year, a month or a day in ISO form, or empty."""
        dates = [p.end for p in self.periods if p.end_year] or [str(p.year) for p in self.periods if p.year]
        return any(f"{date}-99" >= since and date[: len(until)] <= until for date in dates)

    def is_named(self, words: str) -> bool:
        """Whether each of the words is in its path or its title."""
        return all(word in f"{self.source} {self.entry.title}".casefold() for word in words.casefold().split())

    def evidence(self, passage: Passage) -> Evidence:
        place = {name: value for name, value in vars(passage).items() if name != "placing"}
        return Evidence(source=self.source, folder=self.listed.folder, hash=self.entry.hash, reader=FORMAT, **place)

    def read_bytes(self) -> bytes | None:
        """Return the file's bytes, or None if it has changed since it was indexed."""
        data = self.file.path.read_bytes()
        return data if hashlib.sha256(data).hexdigest() == self.entry.hash else None
