"""The files behind a saved report, as they are now."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from ..config.settings import Settings
from ..grounding.claims import Ungrounded
from ..grounding.parse.quotes import find_quote
from ..schema.errors import InputError
from ..schema.evidence import Evidence
from ..sources.documents.document import ListedFile
from ..sources.documents.indexing.folders import list_files
from ..sources.documents.indexing.unpacking import unpack
from ..sources.documents.library import Library
from ..sources.readers.archives import is_archive


class SourceFiles:
    """Opens the files that evidence names, each once. They are sought under `docs`, or else where they were read."""

    def __init__(self, settings: Settings, docs: Sequence[Path]) -> None:
        self._settings, self._docs = settings, docs
        self._library, self._passages = cache(self._open), cache(self._read)
        self._members, self._hash = cache(self._unpack), cache(_sha256)

    def path(self, evidence: Evidence) -> Path:
        """Return the path of the evidence's file. Raises `Ungrounded` if it is missing."""
        roots = self._docs or [Path(evidence.folder or "")]
        places = [place for root in roots for place in self._places(root, Path(evidence.source))]
        if not (found := [place for place in places if place.is_file()]):
            raise Ungrounded(f"{evidence.source} is missing from {roots[0]}. If it has moved, give --docs.")
        return next((place for place in found if self._hash(place) == evidence.hash), found[0])

    def has_changed(self, evidence: Evidence) -> bool:
        """Whether the evidence's file differs from the one that was read."""
        return self._hash(self.path(evidence)) != evidence.hash

    def passage(self, evidence: Evidence, quotes: Iterable[str]) -> Evidence:
        """Return `evidence` with the text that stands in its place now. Raises `Ungrounded` if a quote is gone."""
        path, has_changed = self.path(evidence), self.has_changed(evidence)
        if isinstance(passages := self._passages(path), InputError):
            raise Ungrounded(str(passages))
        here = [p for p in passages if p.page == evidence.page]
        if has_changed and not evidence.page:
            # Lines and rows get other numbers when a file grows, so the same heading will do.
            here = [p for p in here if p.locator == evidence.locator or p.heading == evidence.heading]
        here.sort(key=lambda p: (p.text != evidence.text, p.locator != evidence.locator))
        holding: list[Evidence] = []
        for quote in quotes:
            if passage := next((p for p in here if find_quote(quote, p.text)), None):
                holding.append(passage)
            elif find_quote(quote, "\n".join(p.text for p in here)):
                holding += here
            else:
                place = ", ".join(filter(None, (evidence.source, evidence.locator)))
                cause = ", which has changed" if has_changed else ""
                raise Ungrounded(f"The quote {quote[:80]!r} is no longer in {place}{cause}.")
        now = holding[0].but(id=evidence.id, text="\n".join(dict.fromkeys(p.text for p in holding)))
        return self._library(path).with_page_cells(now)

    def _places(self, root: Path, source: Path) -> Iterator[Path]:
        """Where a file may be under `root`, or its unpacked copy if it is in an archive."""
        for outer in (source, *(folder for folder in source.parents if is_archive(folder.name))):
            place = root if root.is_file() and root.name == outer.name else root / outer
            if outer == source:
                yield place
            elif place.is_file():
                name = f"{place.name}/{source.relative_to(outer).as_posix()}"
                yield from (Path(file.path) for file in self._members(place) if file.source == name)

    def _unpack(self, archive: Path) -> list[ListedFile]:
        return unpack(list_files([archive], self._settings.home)[0][0], self._settings)

    def _open(self, path: Path) -> Library:
        return Library(self._settings.model_copy(update={"docs": (path.absolute(),)}))

    def _read(self, path: Path) -> list[Evidence] | InputError:
        """An error is returned and not raised, so that it is cached too."""
        library = self._library(path)
        try:
            return [passage for file in library.files() for passage in library.read(file.source)]
        except InputError as error:
            return error


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
