"""Search, read and look at the user's documents."""

from collections.abc import Iterable
from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from ..config.settings import Settings, has_documents
from ..grounding.parse.terms import glossary
from ..schema.errors import ToolError
from ..schema.evidence import Evidence
from ..sources.cutting import batches
from ..sources.documents import lookup
from ..sources.documents.document import Document
from ..sources.documents.library import Filter, Library
from ..sources.documents.overview import overview
from .lookups import looked_up
from .tool import GroupOff, Tool, ToolResult, tool

RESULTS = 5
MOST_CELLS = 12
READ_SIZE = 6_000
LIST_SIZE = 5_500

Kind = Literal["pdf", "word", "slides", "sheet", "html", "email", "image", "text", "json", "log"]
Date = Annotated[str, Field(pattern=r"^(\d{4}(-\d\d){0,2})?$", description="YYYY[-MM[-DD]]")]
Page = Annotated[int, Field(ge=1, le=1_000_000)]


def tools(settings: Settings, library: Library) -> list[Tool]:
    if not has_documents(settings):
        raise GroupOff("no documents are set: give --docs")

    def laid_out(passages: Iterable[Evidence]) -> tuple[Evidence, ...]:
        return tuple(map(library.with_page_cells, passages))

    def search_documents(
        query: str,
        source: Annotated[str, Field(description="All or part of a file name")] = "",
        kind: Kind | None = None,
        since: Date = "",
        until: Date = "",
    ) -> ToolResult:
        """Search the user's documents. Name the entity and period, in the words that a document would use.
        since and until filter by a document's own date, and drop undated ones."""
        if not query.strip():
            raise ToolError("The query is empty.")
        only = Filter(source, kind or "", since, until)
        found = library.find(query, RESULTS, only)
        if found.warnings and not found.evidence and not settings.docs:
            raise ToolError(" ".join(found.warnings), "integration")
        hint = "" if found.evidence or only == Filter() else "Nothing found with these filters. Try without them."
        return ToolResult(
            evidence=laid_out(found.evidence), note=hint, warnings=tuple(found.warnings), ranked_for=query
        )

    def look_up(measure: str, period: str = "", company: str = "") -> ToolResult:
        """Get a table's line by name, such as "capex" for "FY2021": its row, from the primary statements if they
        have it, and any later filing's recast value. Far shorter than a search. Finds nothing if unsure."""
        asked = " , ".join(filter(None, (f"{company}'s" if company else "", measure, period)))
        find = partial(lookup.look_up, library, terms=glossary(settings.synonyms))
        found = looked_up(asked, settings.terms, find)[:MOST_CELLS]
        if not found and company and not (library.entities(company) or library.documents(company)):
            return ToolResult(note=f"No file is named or titled for {company}. search_documents finds any mention.")
        return ToolResult(
            evidence=tuple({item.id: item for one in found for item in one.evidence}.values()),
            note="\n".join(f"{one.evidence[0].id}: {one.sentence}" for one in found)
            or "No table states that in so many words. Use search_documents.",
            warnings=tuple(one.recast_note for one in found if one.recast_note),
            statements=tuple(one.as_claim() for one in found),
        )

    def read_document(source: str, page: Page | None = None, at: str = "") -> ToolResult:
        """Read a PDF page, or read on from the place `at`, such as "slide 3"."""
        name = _only_match(library, source).source
        passages = library.read(name, page)
        if page and not passages:
            raise ToolError(f"{name} has no text on a page {page}. list_documents gives its outline.")
        if page:
            return ToolResult(evidence=laid_out(passages))
        place = at.partition(" · ")[0].strip().casefold()
        locators = [passage.locator.casefold() for passage in passages]
        if not (matching := [n for n, locator in enumerate(locators) if place in locator]):
            raise ToolError(f"{name} has no place {at!r}. list_documents gives its outline.")
        start = locators.index(place) if place in locators else matching[0]
        end = start + next(batches((len(passage.text) for passage in passages[start:]), READ_SIZE))[1]
        note = f"Next is at: {passages[end].locator}" if end < len(passages) else "That is the end."
        return ToolResult(evidence=laid_out(passages[start:end]), note=note)

    def list_documents(name: str = "") -> ToolResult:
        """List the files with `name` in theirs, or outline the file if there is just one."""
        documents = _matching(library, name)
        listing = overview(documents, LIST_SIZE)
        outline = library.outline(documents[0], LIST_SIZE - len(listing)) if len(documents) == 1 else ""
        return ToolResult(note=f"{listing}\n{outline}".strip())

    def view_page(source: str, page: Page = 1) -> ToolResult:
        """Look at a PDF page or an image, for a chart or diagram. Only the text given with it can be cited."""
        from ..sources.documents.pictures import look_at

        document = _only_match(library, source)
        image, seen = look_at(document, page, settings)
        own = library.read(document.source, page if document.entry.pages else None, document.listed.folder)
        return ToolResult(evidence=(*laid_out(own), *seen), image=image)

    for_files = (look_up, read_document, list_documents, view_page) if settings.docs else ()
    return [*map(tool, (search_documents, *for_files))]


def _matching(library: Library, name: str) -> list[Document]:
    if not (documents := library.documents(name)):
        raise ToolError(f"No document is named like {name!r}. list_documents with no name lists them.")
    return documents


def _only_match(library: Library, source: str) -> Document:
    documents = _matching(library, source)
    if len(names := list(dict.fromkeys(document.source for document in documents))) > 1:
        raise ToolError(f"{source!r} could be any of {len(names)} files: {', '.join(names[:10])}.")
    return documents[0]
