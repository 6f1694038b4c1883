"""Sets of sources: their files, uploads, search, and a file's pages."""

from typing import Annotated

from fastapi import APIRouter, Body, Request, Response
from fastapi.responses import FileResponse, RedirectResponse

from ..runs.uploads import check_upload_size, save_upload
from ..schema.errors import InputError
from ..schema.record import Json
from ..sources.documents.pictures import webp_of
from ..sources.documents.search.snippets import best_lines, mark_query_words, snippet
from .pages import AppBackend, body_of, event_stream, fragment, page

routes = APIRouter(prefix="/sources")
_RESULTS, _PARTS = 20, 20
"""How many results a search shows, and how many passages of a file that has no pages are shown at once."""
SetName = Annotated[str, Body(embed=True)]


@routes.get("")
def sets_page(request: Request, backend: AppBackend) -> Response:
    if not (ids := [each.id for each in backend.sets.all()]):
        return page(request, "no_sources.html")
    return RedirectResponse(f"/sources/{last if (last := request.app.state.last_set) in ids else ids[0]}", 303)


@routes.post("")
def create(name: SetName, backend: AppBackend) -> Json:
    return {"url": f"/sources/{backend.sets.create(name).id}"}


@routes.get("/{set_id}")
def set_page(set_id: str, request: Request, backend: AppBackend, q: str = "") -> Response:
    index = backend.index(sources := backend.sets.get(set_id))
    request.app.state.last_set, ended = set_id, index.ended.wait(0.3)
    searchable = ended and q.strip() and any(file.readable for file in index.files)
    found = index.library.find(q, _RESULTS) if searchable else None
    hits = (
        [(item, [mark_query_words(line, q) for line in snippet(item.text, q)]) for item in found.evidence]
        if found
        else []
    )
    values = {"sources": sources, "index": index, "ended": ended, "q": q, "found": found, "hits": hits}
    return page(request, "sources.html", sets=backend.sets.all(), **values)


@routes.get("/{set_id}/events")
def events(set_id: str, backend: AppBackend) -> Response:
    index = backend.index(backend.sets.get(set_id))
    return event_stream(lambda: None if index.ended.is_set() else fragment("reading.html", index=index))


@routes.post("/{set_id}")
def rename(set_id: str, name: SetName, backend: AppBackend) -> Json:
    backend.sets.rename(set_id, name)
    return {}


@routes.delete("/{set_id}")
def delete(set_id: str, backend: AppBackend) -> Json:
    backend.sets.delete(set_id)
    return {"url": "/sources"}


@routes.put("/{set_id}/files")
def upload(set_id: str, name: str, request: Request, backend: AppBackend, replace: bool = False) -> Json:
    if stated := request.headers.get("content-length"):
        check_upload_size(name, int(stated), backend.settings)
    save_upload(backend.sets.get(set_id).uploads, name, body_of(request), backend.settings, replace=replace)
    return {}


@routes.delete("/{set_id}/files")
def remove(set_id: str, name: str, backend: AppBackend) -> Json:
    backend.sets.get(set_id).remove(name)
    return {}


@routes.get("/{set_id}/file")
def file_page(
    set_id: str, name: str, request: Request, backend: AppBackend, at: int = 0, part: str = "", q: str = ""
) -> Response:
    """Page `at` of a file, or the page with the place `part`. A file with no pages is shown in runs of passages."""
    index = backend.index(sources := backend.sets.get(set_id))
    document, number = index.document(name), max(at, 1)
    if last := document.entry.pages:
        every = index.library.read(name, None, document.listed.folder) if part else []
        number = next((item.page for item in every if item.locator == part and item.page), number)
        passages = index.library.read(name, number, document.listed.folder)
    else:
        every = index.library.read(name, None, document.listed.folder)
        number = next((n // _PARTS + 1 for n, item in enumerate(every) if item.locator == part), number)
        last, passages = (len(every) - 1) // _PARTS + 1, every[(number - 1) * _PARTS : number * _PARTS]
    if number > last:
        raise InputError(f"{name} has no page {number}: its last is {last}.")
    values = {"sources": sources, "document": document, "number": number, "last": last, "part": part, "q": q}
    lines = [(n, line) for n, item in enumerate(passages) for line in item.text.splitlines(keepends=True)]
    # The page opens at the line that has most of the words, within the part that was asked for.
    ranked = best_lines([line for _, line in lines], q)
    found = next((at for at in ranked if (part or q) and part in ("", passages[lines[at][0]].locator)), None)
    shown = [
        (item, [(mark_query_words(line, q), at == found) for at, (own, line) in enumerate(lines) if own == n])
        for n, item in enumerate(passages)
    ]
    return page(request, "file.html", passages=shown, **values)


@routes.get("/{set_id}/picture")
def picture(set_id: str, name: str, at: int, backend: AppBackend) -> Response:
    document = backend.index(backend.sets.get(set_id)).document(name)
    return Response(webp_of(document, max(at, 1)), media_type="image/webp")


@routes.get("/{set_id}/download")
def download(set_id: str, name: str, backend: AppBackend) -> Response:
    """The file itself, as bytes to save. A browser is never asked to show it."""
    path = backend.index(backend.sets.get(set_id)).document(name).file.path
    return FileResponse(path, media_type="application/octet-stream", filename=path.name)
