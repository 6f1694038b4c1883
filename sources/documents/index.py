"""Keeps the catalog and the keyword index of one set of folders up to date, and rebuilds them if they are damaged."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from filelock import FileLock

from ...config.settings import Settings
from .companies import companies_of
from .document import Document
from .indexing.catalog import Catalog, DamagedIndex, index_folder, write_error
from .indexing.update import Progress, update_catalog

if TYPE_CHECKING:
    from .search.ranking import Ranker

_Result = TypeVar("_Result")


class FileSet:
    """The files of an index at one moment, or a choice of them."""

    def __init__(self, files: Iterable[Document]) -> None:
        self.every = list(files)
        self.readable = [file for file in self.every if file.entry.passages]
        self.by_source = defaultdict[str, list[Document]](list)
        for file in self.readable:
            self.by_source[file.source].append(file)
        self.ranker: Ranker | None = None

    @cached_property
    def companies(self) -> dict[str, str]:
        return companies_of(self.readable)


class Index:
    """Safe to share between threads, and with other processes. It reads the folders on first use."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._folder = settings, index_folder(settings)
        self._keywords = self._folder / hashlib.sha256(repr(sorted(map(str, settings.docs))).encode()).hexdigest()[:16]
        self.catalog = Catalog(self._folder)
        self._files = FileSet(())
        self._lock = threading.RLock()
        self._rebuilds = 0

    def files(self) -> FileSet:
        with self._lock:
            if not self._files.every:
                self.refresh()
            return self._files

    def refresh(self, progress: Progress | None = None) -> list[str]:
        """Read what is new or changed, and return the warnings of what was skipped."""
        return self.with_repair(lambda: self._update(progress)) if self._settings.docs else []

    def ranker(self, files: FileSet) -> "Ranker":
        """Return the ranker of some of these files, or all. The first call brings the keyword index up to date."""
        from .search.keywords import Keywords
        from .search.ranking import Ranker

        def open_keywords() -> Keywords:
            with self._exclusive():
                return Keywords(self._keywords, files.readable, self.catalog)

        with self._lock:
            if files.ranker is None:
                whole = self.files()
                keywords = self.with_repair(open_keywords) if files is whole else self.ranker(whole).keywords
                files.ranker = Ranker(files.readable, files.companies, keywords, self.catalog, self._settings)
            return files.ranker

    def with_repair(self, read: Callable[[], _Result]) -> _Result:
        """Call `read`. If it finds the catalog damaged, make that again from the files and call it once more."""
        rebuilds = self._rebuilds
        try:
            return read()
        except DamagedIndex:
            with self._lock:
                if rebuilds == self._rebuilds:  # Otherwise another thread has just done it.
                    with self._exclusive():
                        self.catalog.discard()
                    try:
                        self._update(None)
                    finally:
                        self._rebuilds += 1
            return read()

    def _update(self, progress: Progress | None) -> list[str]:
        with self._lock, self._exclusive():
            with FileLock(self._folder / "catalog.lock"):
                self.catalog.create()
            files, skipped = update_catalog(self._settings, self.catalog, progress or (lambda done, total: None))
            if files != self._files.every:
                self._files = FileSet(files)
            return skipped

    @contextmanager
    def _exclusive(self) -> Generator[None]:
        """One process at a time indexes these folders. The next finds the work done."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            with FileLock(self._keywords.with_suffix(".lock")):
                yield
        except OSError as error:
            raise write_error(self._folder, error) from None
