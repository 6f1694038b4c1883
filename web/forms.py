"""The three forms that start a run: Ask, Grid and Audit."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from pydantic import BaseModel

from ..runs import column_sets
from ..runs.backend import Backend, Choices
from ..runs.column_types import with_likely_types
from ..runs.grids import earlier_grid, estimate_grid
from ..schema.grid import Column
from ..schema.record import Json
from .pages import AppBackend, body_of, fragment, page, run_url

routes = APIRouter()


class QuestionForm(BaseModel):
    query: str = ""
    follow_up: str | None = None
    choices: Choices = Choices()


class GridForm(BaseModel):
    columns: list[Column] = []
    """One that comes with no type is given the likeliest."""
    rows: str = ""
    """One on each line."""
    start_from: str | None = None
    choices: Choices = Choices()

    def typed_columns(self, backend: Backend) -> list[Column]:
        """One for each line of the form, blank or not."""
        _, earlier = earlier_grid(self.start_from, backend.settings)
        return with_likely_types(self.columns, backend.settings, earlier.columns)

    def named_columns(self, backend: Backend) -> list[Column]:
        """Without the lines that were left blank."""
        return [c for c in self.typed_columns(backend) if f"{c.name}{c.question}{c.formula}".strip()]

    @property
    def row_names(self) -> list[str]:
        return [line.strip() for line in self.rows.splitlines() if line.strip()]


class ColumnSetForm(BaseModel):
    name: str = ""
    columns: list[Column] = []


def _form(request: Request, backend: Backend, template: str, **values: object) -> Response:
    chosen = request.query_params.get("sources") or request.app.state.last_set
    return page(request, template, sets=backend.sets.all(), chosen=chosen, **values)


def _started(request: Request, run_id: str, choices: Choices) -> Json:
    request.app.state.last_set = choices.sources or request.app.state.last_set
    return {"url": run_url(run_id)}


@routes.get("/")
def ask_page(request: Request, backend: AppBackend) -> Response:
    return _form(request, backend, "ask.html")


@routes.post("/ask")
def ask(form: QuestionForm, request: Request, backend: AppBackend) -> Json:
    return _started(request, backend.ask(form.query, form.choices, form.follow_up), form.choices)


@routes.get("/grid")
def grid_page(request: Request, backend: AppBackend, start_from: str = "") -> Response:
    earlier, _ = earlier_grid(start_from, backend.settings)
    return _form(request, backend, "grid.html", earlier=earlier, column_sets=column_sets.saved(backend.settings))


@routes.post("/grid")
def grid(form: GridForm, request: Request, backend: AppBackend) -> Json:
    run_id = backend.grid(form.named_columns(backend), form.row_names, form.choices, form.start_from)
    return _started(request, run_id, form.choices)


@routes.post("/grid/types")
def types(form: GridForm, backend: AppBackend) -> Json:
    return {"types": [column.type for column in form.typed_columns(backend)]}


@routes.post("/grid/estimate")
def estimate(form: GridForm, backend: AppBackend) -> Json:
    limits = backend.settings_for(form.choices, form.start_from)
    found = estimate_grid(form.named_columns(backend), form.row_names, form.start_from, settings=limits)
    return {"html": fragment("estimate.html", estimate=found, limits=limits)}


@routes.post("/columns")
def save_columns(form: ColumnSetForm, backend: AppBackend) -> Json:
    column_sets.save(form.name, with_likely_types(form.columns, backend.settings), backend.settings)
    return {}


@routes.put("/columns")
def read_columns(name: str, request: Request, backend: AppBackend) -> Json:
    return {"columns": column_sets.from_upload(name, body_of(request), backend.settings)}


@routes.delete("/columns")
def delete_columns(name: str, backend: AppBackend) -> Json:
    column_sets.delete(name, backend.settings)
    return {}


@routes.get("/audit")
def audit_page(request: Request, backend: AppBackend) -> Response:
    return _form(request, backend, "audit.html")


@routes.put("/audit")
def audit(name: str, choices: Annotated[Choices, Depends()], request: Request, backend: AppBackend) -> Json:
    return _started(request, backend.audit(name, body_of(request), choices), choices)


@routes.get("/model")
def model_page(request: Request) -> Response:
    return page(request, "model.html")
