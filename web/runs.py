"""The history of runs, and showing, stopping, resuming and deleting one."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from ..runs.backend import Backend
from ..runs.status import RunStatus
from ..runs.store import SavedRun
from ..schema.record import Json
from .pages import AppBackend, event_stream, fragment, history_of, page
from .review import exports_of

routes = APIRouter()
_PAGE = 100
"""Runs on one page of the history."""


class ResumeForm(BaseModel):
    """With no `action` a stopped run goes on. The others answer a plan that waits."""

    action: str = ""
    sub_questions: list[Json] = []
    feedback: str = ""


@routes.get("/history")
def history(request: Request, backend: AppBackend, q: str = "", kind: str = "", skip: int = 0) -> Response:
    everything, words, skip = history_of(request), q.casefold().split(), max(skip, 0)
    names = {docs: backend.sets.name_for(docs) for docs in {past.run.docs for past in everything}}

    def matches(run: SavedRun) -> bool:
        text = f"{run.query} {run.id} {names[run.docs]}".casefold()
        return kind in ("", run.kind) and all(word in text for word in words)

    rows = [(past, names[past.run.docs]) for past in everything if matches(past.run)]
    older = skip + _PAGE if rows[skip + _PAGE :] else 0
    return page(request, "history.html", rows=rows[skip : skip + _PAGE], q=q, kind=kind, older=older)


@routes.get("/runs/{run_id}")
def run_page(run_id: str, request: Request, backend: AppBackend) -> Response:
    if (status := backend.status(run_id)).stage != "finished":
        return progress_page(run_id, request, backend)
    return _run_page(request, backend, "result.html", status, exports=exports_of(status.run, backend))


@routes.get("/runs/{run_id}/plan")
def progress_page(run_id: str, request: Request, backend: AppBackend) -> Response:
    return _run_page(request, backend, "progress.html", backend.status(run_id, detailed=True))


@routes.get("/runs/{run_id}/events")
def events(run_id: str, backend: AppBackend) -> Response:
    def look() -> str | None:
        status = backend.status(run_id, detailed=True)
        return (
            fragment("live.html", run=status.run, status=status) if status.stage in ("running", "elsewhere") else None
        )

    return event_stream(look)


@routes.post("/runs/{run_id}/stop")
def stop(run_id: str, backend: AppBackend) -> Json:
    backend.stop(run_id)
    return {}


@routes.post("/runs/{run_id}/resume")
def resume(run_id: str, form: ResumeForm, backend: AppBackend) -> Json:
    backend.resume(run_id, form.model_dump() if form.action else None)
    return {}


@routes.delete("/runs/{run_id}")
def delete(run_id: str, backend: AppBackend) -> Json:
    backend.delete(run_id)
    return {"url": "/history"}


def _run_page(request: Request, backend: Backend, template: str, status: RunStatus, **values: object) -> Response:
    sources = backend.sets.name_for(status.run.docs)
    return page(request, template, run=status.run, status=status, sources=sources, **values)
