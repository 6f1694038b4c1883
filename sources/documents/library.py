"""What the rest of vmao asks of the user's documents: to list them, search them and read them."""

from collections.abc import Collection, Iterable
from copy import copy
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import TYPE_CHECKING

from ...config.settings import Settings
from ...grounding.layout import cells_in
from ...schema.errors import InputError
from ...schema.evidence import Evidence
from ..passage import Passage, SourceFile
from .document import Document
from .index import FileSet, Index
from .indexing.update import Progress
from .overview import outline, overview
from .pages import PageLayouts
from .search.retrievers import Retrievers
from .unread import relevant_warnings, unread_warnings

if TYPE_CHECKING:
    from .search.ranking import Ranker

OVERVIEW_SIZE = 2_400
_NAMED = 0.75
"""The least weight of a file that a name is about: a year's quarterly reports have it, and other years don't."""


@dataclass(frozen=True)
class Filter:
    source: str = ""
    """A file's name, or any part of the names wanted."""
    kind: str = ""
    since: str = ""
    until: str = ""
    """A year, month or day in ISO form, inclusive. With either, documents of unknown date are left out."""

    def admits(self, document: Document) -> bool:
        dated = not (self.since or self.until) or document.overlaps(self.since, self.until)
        return dated and self.kind in ("", document.kind)


@dataclass(frozen=True)
class SearchResults:
    evidence: list[Evidence]
    warnings: list[str]


class Library:
    """The files and retrievers of some settings. Safe to share between threads.

    The folders are read on first use, which raises `InputError` if one is missing or nothing in them can be read.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings, self._index, self._retrievers = settings, Index(settings), Retrievers(settings)
        self._layouts = PageLayouts(self._index.catalog)
        self._chosen: FileSet | None = None

    def within(self, documents: Iterable[Document]) -> "Library":
        """Return a view of these files alone, with no retrievers. It shares the index, so it is cheap to make."""
        view = copy(self)
        view._chosen = FileSet(documents)
        view._retrievers = Retrievers(self._settings.model_copy(update={"retrievers": (), "knowledge_bases": ()}))
        return view

    def refresh(self, progress: Progress | None = None, *, each: bool = False) -> list[str]:
        """Read what is new or changed, and warn of what is skipped or unreadable. With `each`, name every file."""
        return [*self.update(progress), *unread_warnings(self._files.every, each=each)]

    def update(self, progress: Progress | None) -> list[str]:
        """As `refresh`, but warn only of what is skipped."""
        return self._index.refresh(progress)

    def prepare(self) -> None:
        """Build the keyword index now, and not at the first search."""
        self._index.ranker(self._files)

    def report_warnings(self, warnings: Iterable[str], query: str, cited: Collection[str]) -> list[str]:
        """Return a run's warnings, with one count for the unread files that aren't `cited` or relevant to `query`."""
        if not (of_files := set(unread_warnings(self._files.every))):
            return list(warnings)
        others = [warning for warning in warnings if warning not in of_files]
        return [*relevant_warnings(query, cited, self._files.every, self._ranker), *others]

    def every_file(self) -> list[Document]:
        """Return every file in order of name, whether it can be read or not."""
        return sorted(self._files.every, key=lambda file: file.source.casefold())

    def documents(self, name: str = "") -> list[Document]:
        """Return the readable files: all, or the one called `name`, or else those named with each of its words."""
        if not name:
            return self._files.readable
        exact = [d for d in self.documents() if name in (d.source, d.listed.path)]
        return exact or [d for d in self.documents() if d.is_named(name)]

    def files(self) -> list[SourceFile]:
        return [document.file for document in self.documents()]

    def documents_at(self, source: str) -> list[Document]:
        """Return the readable files with this relative path. Each source folder may have one."""
        return self._files.by_source.get(source, [])

    def is_unchanged(self, evidence: Evidence) -> bool:
        """Whether the file behind `evidence` is in the library as it was then."""
        return self._document_of(evidence) is not None

    def sizes(self) -> dict[int, int]:
        """Return the bytes of each file's text as a model is shown it, by the file's key."""
        return self._index.with_repair(lambda: self._index.catalog.sizes(d.entry.key for d in self.documents()))

    def overview(self) -> str:
        """Describe the sources for the planner, in a text of bounded size."""
        files = overview(documents, OVERVIEW_SIZE) if (documents := self.documents()) else ""
        remote = f"Also searched: {', '.join(self._retrievers.names[:5])}." if self._retrievers.names else ""
        return f"{files}\n{remote}".strip()

    def outline(self, document: Document, size: int) -> str:
        return outline(self._passages(document), size)

    def read(self, source: str, page: int | None = None, folder: str | None = None) -> list[Evidence]:
        """Return the passages of a file, or of one page. `folder` tells apart files of one name in several folders."""
        documents = [d for d in self.documents_at(source) if folder in (None, d.listed.folder)]
        return [d.evidence(passage) for d in documents for passage in self._passages(d, page)]

    def page(self, source: object, page: object) -> Evidence:
        """Return a whole page with its cells, or all of a file with no pages. Raises `InputError` if there is none."""
        if not isinstance(source, str) or not (page is None or type(page) is int):
            raise InputError("The source must be a file's name, and the page a whole number.")
        named = [d for d in self.documents() if source in (d.source, d.listed.path)]
        named = named or [d for d in self.documents() if d.source.endswith(f"/{source}")]
        if len(named) != 1:
            where = f"could be any of {len(named)} files" if named else "is not among the readable files of --docs"
            raise InputError(f"{source} {where}.")
        document, pages = named[0], named[0].entry.pages
        if (page is None) != (not pages) and 1 not in (page, pages):
            raise InputError(f"{source} has {'no pages: leave out' if page else 'several pages: give'} the page.")
        if not (passages := self._passages(document, page if pages else None)):
            raise InputError(f"{source} has no text on a page {page}.")
        text = ("\n" if pages else "\n\n").join(passage.text for passage in passages)
        return self.with_page_cells(document.evidence(replace(passages[0], text=text)))

    def around(self, part: Evidence) -> Evidence | None:
        """Return the passage that `part` was cut from, with its cells, or None if its file has changed or gone."""
        document = self._document_of(part)
        passages = self.read(document.source, part.page, document.listed.folder) if document else []
        return next((self.with_cells(p) for p in passages if p.locator == part.locator and part.text in p.text), None)

    def with_page_cells(self, evidence: Evidence) -> Evidence:
        """Return a passage of a PDF or a scan with the cells that its page's layout gives, and any other as it is."""
        document = self._document_of(evidence) if evidence.page or evidence.ocr else None
        return self._index.with_repair(lambda: self._layouts.add_cells(document, evidence)) if document else evidence

    def with_cells(self, evidence: Evidence) -> Evidence:
        """As `with_page_cells`, but a passage that gets no cells from its page gets those that its text gives."""
        item = self.with_page_cells(evidence)
        return item if item.cells else item.but(cells=tuple(cells_in(item.text, heading=item.heading)))

    def find(self, query: str, k: int = 5, only: Filter | None = None) -> SearchResults:
        """Return the `k` best passages, one for each page, and warnings of any way in which the search fell short."""
        only, local = only or Filter(), SearchResults([], [])
        if self._settings.docs:
            local = self._index.with_repair(lambda: self._find_in_files(query, k, only))
        remote, warnings = self._retrievers.search(query)
        if only != Filter():  # A retriever's results have no known kind or date.
            by_name = only == Filter(source=only.source)
            remote = [[e for e in found if by_name and only.source.lower() in e.source.lower()] for found in remote]
        # Scores from different engines can't be compared, so each takes its turn.
        merged = {item.id: item for turn in zip_longest(local.evidence, *remote) for item in turn if item}
        return SearchResults([*merged.values()][:k], [*local.warnings, *warnings])

    def entities(self, query: str) -> list[tuple[str, list[Document]]]:
        """Return the words of `query` that name a company or the like, each with its files."""
        entities = self._ranker.directory.scope(query).entities
        return [(name, [d for d in self.documents() if d.entry.key in keys]) for keys, name in entities.items()]

    def company_called(self, name: str) -> str:
        """Return a key that is the same for every name that the files' labels give one company."""
        return self._files.companies.get(name, name)

    def files_about(self, name: str) -> list[Document]:
        """Return the files that suit the company and period in a name such as "Nike FY2021"."""
        scope = self._ranker.directory.scope(name)
        keys = {key for keys in scope.entities for key in keys if scope.weights[key] >= _NAMED}
        return [document for document in self.documents() if document.entry.key in keys]

    def best_matching(self, query: str, among: Iterable[Document]) -> list[Document]:
        """Return those of the files that have the best passages for the words of `query`, best first."""
        files = {document.entry.key: document for document in among}
        ranked, _ = self._ranker.rank(query, files, 20)
        return [files[key] for key in dict.fromkeys(key for key, _ in ranked[:40])]

    def best_pages(self, query: str, document: Document, k: int) -> tuple[list[Evidence], list[Evidence]]:
        """Return one file's financial statements that bear on `query`, and the `k` other passages that match best."""
        statements = self._ranker.statements(query, document.entry.key)
        others = [at for at in self._ranker.rank(query, [document.entry.key], k)[0] if at not in statements][:k]
        passages = self._index.with_repair(lambda: self._index.catalog.at([*statements, *others]))
        found = {at: document.evidence(passage) for at, passage in passages.items()}
        return [found[at] for at in statements if at in found], [found[at] for at in others if at in found]

    @property
    def _files(self) -> FileSet:
        return self._chosen or self._index.files()

    @property
    def _ranker(self) -> "Ranker":
        return self._files.ranker or self._index.ranker(self._files)

    def _passages(self, document: Document, page: int | None = None) -> list[Passage]:
        return self._index.with_repair(lambda: self._index.catalog.passages(document.entry.key, page))

    def _document_of(self, evidence: Evidence) -> Document | None:
        return next((d for d in self.documents_at(evidence.source) if d.entry.hash == evidence.hash), None)

    def _find_in_files(self, query: str, k: int, only: Filter, may_refresh: bool = True) -> SearchResults:
        from .search.ranking import one_for_each_place

        if not query.strip():
            raise InputError("The query is empty.")
        files = {d.entry.key: d for d in self.documents(only.source) if only.admits(d)}
        ranked, warnings = self._ranker.rank(query, files, k, self._settings.search)
        passages = self._index.catalog.at(ranked := ranked[: 4 * k + 80])
        if may_refresh and len(passages) < len(ranked):  # A file has changed, and another process has read it.
            self.refresh()
            return self._find_in_files(query, k, only, may_refresh=False)
        asked_for = {key for key, d in files.items() if only.source or only.kind or d.file.path.name in query}
        best = one_for_each_place(passages, {key for key, d in files.items() if d.is_rows} - asked_for)[:k]
        return SearchResults([files[key].evidence(passages[key, number]) for key, number in best], warnings)
