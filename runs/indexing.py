"""Indexing a set's files in the background, and which of them could be read."""

import logging
import threading
from dataclasses import dataclass
from pathlib import Path

from ..config.settings import Settings, with_changes
from ..schema.errors import InputError, VmaoError
from ..sources.documents.document import Document, ListedFile
from ..sources.documents.indexing.folders import list_files
from ..sources.documents.library import Library
from .source_sets import SourceSet

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FileState:
    name: str
    size: int
    upload: str = ""
    """The upload that holds it, which is an archive's name for a file in one. Empty for a file of `docs`."""
    document: Document | None = None
    """None until it has been read, or if nothing in its set can be."""

    @property
    def causes(self) -> list[str]:
        """Why it, or parts of it, can't be read."""
        return list(self.document.entry.causes) if self.document else []

    @property
    def readable(self) -> bool:
        return bool(self.document and self.document.entry.passages)


class SetIndex:
    """The index of a set's files as they were listed. A thread builds it, and sets `ended` when it is done."""

    def __init__(self, sources: SourceSet, settings: Settings) -> None:
        self.sources, self._settings = sources, with_changes(settings, docs=sources.docs)
        self.library = Library(self._settings)
        self.ended = threading.Event()
        self.progress = (0, 0)
        self.warnings: list[str] = []
        self._listed = self._list(sources)
        self.files = self._states([(file, None) for file in self._listed])
        threading.Thread(target=self._read, daemon=True).start()

    def is_current(self, sources: SourceSet) -> bool:
        """Whether no file has come, gone or changed since it began."""
        return self._list(sources) == self._listed

    def document(self, name: str) -> Document:
        """Return the readable file of this name, once the set is indexed. Raises `InputError` if there is none."""
        self.ended.wait()
        if found := next((file.document for file in self.files if file.name == name and file.readable), None):
            return found
        raise InputError(f"{self.sources.name} has no readable file called {name}.")

    def _list(self, sources: SourceSet) -> list[ListedFile]:
        try:
            return list_files(sources.docs, self._settings.home)[0]
        except InputError:
            return []

    def _read(self) -> None:
        def progress(done: int, total: int) -> None:
            self.progress = (done, total)

        try:
            self.warnings = self.library.update(progress)
            if self._settings.docs:
                self.library.prepare()
            self.files = self._states([(document.listed, document) for document in self.library.every_file()])
        except VmaoError as error:
            self.warnings = [str(error)]
        except Exception as error:
            log.exception("Reading %s failed.", self.sources.name)
            self.warnings = [f"Reading the files failed ({type(error).__name__}). The terminal has the details."]
        finally:
            self.ended.set()

    def _states(self, files: list[tuple[ListedFile, Document | None]]) -> list[FileState]:
        uploads = {file.source for file in self._listed if Path(file.folder) == self.sources.uploads}

        def upload(file: ListedFile) -> str:
            holders = (file.source, *(folder.as_posix() for folder in Path(file.source).parents))
            return next((n for n in holders if n in uploads), "") if Path(file.folder) == self.sources.uploads else ""

        return [FileState(file.source, file.size, upload(file), document) for file, document in files]
