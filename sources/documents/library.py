"""The user's documents, searchable."""

import hashlib
import re
import sqlite3
import threading
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING

from filelock import FileLock

from ...config.settings import Settings
from ...schema.errors import InputError, SettingsError
from ...schema.evidence import Evidence
from ..passage import SourceFile
from .catalog import Address, Catalog, index_folder
from .document import Document
from .indexing import Progress, take_stock
from .overview import outline, overview
from .retrievers import Retrievers

if TYPE_CHECKING:
    from .ranking import Ranker

OVERVIEW_SIZE = 2_400
_ROW_RANGE = re.compile(r"(?:rows?|lines?) \d.*")


@dataclass(frozen=True)
class Filter:
    source: str = ""
    """A file's name, or any part of the names wanted."""
    kind: str = ""
    since: str = ""
    until: str = ""
    """A year, month or day in ISO form, inclusive. With either, documents of unknown date are left out."""

    def admits(self, document: Document) -> bool:
        dated = not (self.since or self.until) or document.period.overlaps(self.since, self.until)
        return dated and self.kind in ("", document.kind)


@dataclass(frozen=True)
class Found:
    evidence: list[Evidence]
    warnings: list[str]


class Library:
    """Safe to share between threads, and with other processes. It opens its index on first use."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folder = index_folder(settings)
        self._keywords = self._folder / hashlib.sha256(repr(sorted(map(str, settings.docs))).encode()).hexdigest()[:16]
        self._catalog = Catalog(self._folder)
        self._retrievers = Retrievers(settings)
        self._documents: list[Document] | None = None if settings.docs else []
        self._ranker: Ranker | None = None
        self._lock = threading.RLock()

    def refresh(self, progress: Progress = lambda done, total: None) -> list[str]:
        """Read what is new or changed, and return a warning for each file that can't be read."""
        if not self._settings.docs:
            return []
        with self._lock, self._exclusive():
            try:
                documents, warnings = self._take_stock(progress)
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorname not in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
                    raise
                for damaged in self._folder.glob("catalog.sqlite*"):
                    damaged.unlink()
                documents, warnings = self._take_stock(progress)
            if documents != self._documents:
                self._documents, self._ranker = documents, None
            return warnings

    def prepare(self) -> None:
        """Do now what the first search would."""
        self._searchable()

    def find(self, query: str, k: int = 5, only: Filter | None = None) -> Found:
        """The best passages, one for each page, with warnings of any way in which the search fell short."""
        local = self._find_in_files(query, k, only or Filter()) if self._settings.docs else Found([], [])
        remote, warnings = self._retrievers.search(query)
        if only and only != Filter():  # A retriever's results have no known kind or date.
            by_name = only == Filter(source=only.source)
            remote = [[e for e in found if by_name and only.source.lower() in e.source.lower()] for found in remote]
        # Scores from different engines can't be compared, so each takes its turn.
        merged = {item.id: item for turn in zip_longest(local.evidence, *remote) for item in turn if item}
        return Found([*merged.values()][:k], [*local.warnings, *warnings])

    def read(self, source: str, page: int | None = None, folder: str | None = None) -> list[Evidence]:
        """A page of a file, or all of it. `folder` tells apart files of one name in several folders."""
        documents = [d for d in self.documents() if d.source == source and folder in (None, d.listed.folder)]
        return [d.evidence(passage) for d in documents for passage in self._catalog.passages(d.entry.key, page)]

    def documents(self, name: str = "") -> list[Document]:
        """The readable files: all, or the one called `name`, or else those with each of its words in their names."""
        with self._lock:
            if self._documents is None:
                self.refresh()
            documents = self._documents or []
        words = name.casefold().split()
        exact = [d for d in documents if name in (d.source, d.listed.path)]
        return exact or [
            d for d in documents if all(word in f"{d.source} {d.entry.title}".casefold() for word in words)
        ]

    def files(self) -> list[SourceFile]:
        return [document.file for document in self.documents()]

    def overview(self) -> str:
        """What the planner is told of the sources, bounded in size."""
        files = overview(documents, OVERVIEW_SIZE) if (documents := self.documents()) else ""
        remote = f"Also searched: {', '.join(self._retrievers.names[:5])}." if self._retrievers.names else ""
        return f"{files}\n{remote}".strip()

    def outline(self, document: Document, size: int) -> str:
        return outline(self._catalog.passages(document.entry.key), size)

    def unchanged(self, evidence: Evidence) -> bool:
        """Whether the file behind `evidence` is in the library as it was then."""
        return any((d.source, d.entry.hash) == (evidence.source, evidence.hash) for d in self.documents())

    def _take_stock(self, progress: Progress) -> tuple[list[Document], list[str]]:
        with FileLock(self._folder / "catalog.lock"):
            self._catalog.create()
        return take_stock(self._settings, self._catalog, progress)

    def _searchable(self) -> tuple[list[Document], "Ranker"]:
        from .keywords import Keywords
        from .ranking import Ranker

        with self._lock:
            documents = self.documents()
            if self._ranker is None:
                with self._exclusive():
                    keywords = Keywords(self._keywords, documents, self._catalog)
                self._ranker = Ranker(documents, keywords, self._catalog, self._settings.embedding_model)
            return documents, self._ranker

    def _find_in_files(self, query: str, k: int, only: Filter, again: bool = True) -> Found:
        if not query.strip():
            raise InputError("The query is empty.")
        documents, ranker = self._searchable()
        wanted = {d.entry.key for d in self.documents(only.source)}
        files = {d.entry.key: d for d in documents if d.entry.key in wanted and only.admits(d)}
        ranked, warnings = ranker.rank(query, files, k, self._settings.search)
        passages = self._catalog.at(ranked := ranked[: 4 * k + 80])
        if again and len(passages) < len(ranked):  # A file has changed, and another process has read it.
            self.refresh()
            return self._find_in_files(query, k, only, again=False)
        asked_for = [key for key, d in files.items() if only.source or only.kind or d.file.path.name in query]
        leading: dict[tuple[int, object], Address] = {}
        spare: list[Address] = []
        for (key, number), passage in passages.items():
            # More rows of one sheet or log would crowd out the other documents, so they come last.
            rows = files[key].is_rows and key not in asked_for
            place = _ROW_RANGE.sub("", passage.locator) if rows else passage.page or passage.locator
            if leading.setdefault((key, place), (key, number)) != (key, number) and rows:
                spare.append((key, number))
        return Found([files[at[0]].evidence(passages[at]) for at in [*leading.values(), *spare][:k]], warnings)

    @contextmanager
    def _exclusive(self) -> Generator[None]:
        """One process at a time indexes these folders. The next finds the work done."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            with FileLock(self._keywords.with_suffix(".lock")):
                yield
        except (OSError, sqlite3.OperationalError) as error:
            raise SettingsError(f"The index can't be kept in {self._folder} ({error}): set VMAO_HOME.") from None
