"""A finished run: its result in the viewer, its sign-offs and its exports."""

import re
import tempfile
import threading
import warnings
from collections.abc import Generator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

from fastapi import APIRouter, Response

from ..report.outline.lines import Reviewable
from ..report.phrases import phrases
from ..report.renderers.word_comments import is_word_audit
from ..report.viewer import Viewer
from ..runs.backend import Backend
from ..runs.databases import open_runs, saved_report
from ..runs.signoffs import Decision, RunReview, SignOffLog, signed
from ..runs.store import SavedRun
from ..schema.audit import AuditedFigure
from ..schema.errors import InputError
from ..schema.record import Json
from ..schema.signoffs import SignOff
from .pages import AppBackend, run_url

routes = APIRouter(prefix="/runs/{run_id}")
_EXPORTS = {
    ".html": ("Web page", "One file, with the sources' pages"),
    ".xlsx": ("Excel", "With formulas, and each figure's source"),
    ".docx": ("Word", "The report, to edit"),
    ".pdf": ("PDF", "To print or send"),
    ".md": ("Markdown", "Plain text"),
    ".csv": ("CSV", "Each figure with its source"),
    ".json": ("JSON", "Everything, for vmao check"),
}
_FRAMED = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
    )
}
_export_lock = threading.Lock()
"""Catching warnings is not safe in two threads at once."""


def exports_of(run: SavedRun, backend: Backend) -> list[tuple[str, str, str]]:
    """Return the ending, name and description of each export of a finished run, the likeliest first."""
    commented = {".docx": ("Word, with comments", "The document, with a comment on each figure")}
    is_word = is_word_audit(_review(backend, run.id, run.created).report)
    first = commented if is_word else {".xlsx": _EXPORTS[".xlsx"]} if run.kind == "grid" else {}
    return [(ending, *about) for ending, about in (first | _EXPORTS | first).items()]


@routes.get("/viewer/{name:path}")
def viewer(run_id: str, name: str, backend: AppBackend) -> Response:
    """The viewer's page, or one of the scripts, panels and pictures that it asks for by name."""
    with open_runs(backend.settings) as runs:
        latest = runs.signoffs((run := runs.get(run_id)).id).latest()
    reader = f"/sources/{sources.id}/file" if (sources := backend.sets.holding(run.docs)) else ""
    shown = _viewer(_review(backend, run.id, run.created), reader, *latest)  # pyright: ignore[reportArgumentType]
    if not (found := shown.resource(name) if name else (shown.page(), "text/html")):
        raise InputError("This report has no such part, or its file has changed since it was read.")
    return Response(found[0], media_type=found[1], headers=_FRAMED)


@routes.get("/signoffs")
def signoffs(run_id: str, backend: AppBackend) -> Json:
    with _reviewing(backend, run_id) as (review, log):
        return {"figures": list(map(_for_review, review.figures)), "marks": log.by_target()}


@routes.post("/signoffs")
def sign(run_id: str, decision: Decision, backend: AppBackend) -> Json:
    with _reviewing(backend, run_id) as (review, log):
        review.sign(log, decision)
        return {"marks": log.by_target()}


@routes.delete("/signoffs")
def take_back(run_id: str, target: str, backend: AppBackend) -> Json:
    with _reviewing(backend, run_id) as (review, log):
        review.take_back(log, target)
        return {"marks": log.by_target()}


@routes.get("/export.{ending}")
def export(run_id: str, ending: str, backend: AppBackend, client: bool = False) -> Response:
    """The report as bytes to save, under a name from its title."""
    if f".{ending}" not in _EXPORTS:
        raise InputError(f"A report can be exported as {', '.join(_EXPORTS)}.")
    report = saved_report(run_id, backend.settings)
    with _export_lock, tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(record=True) as caught:
        content = report.save(Path(folder, f"report.{ending}"), client=client).read_bytes()
    name = " ".join(re.findall(r"[\w&%$-]+", report.title))[:70].strip() or "report"
    headers = {
        "Content-Disposition": f"attachment; filename*=utf-8''{quote(name)}.{ending}",
        "Vmao-Warnings": quote(" ".join(str(warning.message) for warning in caught)[:1_000]),
    }
    return Response(content, media_type="application/octet-stream", headers=headers)


def _for_review(figure: Reviewable) -> Json:
    expected = figure.record.expected if isinstance(figure.record, AuditedFigure) else None
    told = {key: getattr(figure, key) for key in ("id", "text", "where", "status", "doubtful")}
    return told | {"expected": expected, "label": phrases("en")[f"figure_{figure.status}"]}


@contextmanager
def _reviewing(backend: Backend, run_id: str) -> Generator[tuple[RunReview, SignOffLog]]:
    with open_runs(backend.settings) as runs:
        run = runs.get(run_id)
        yield _review(backend, run.id, run.created), runs.signoffs(run.id)


# Laying a report out takes long, so the last few are kept. `created` tells a run from a deleted one of the same id.
@lru_cache(8)
def _review(backend: Backend, run_id: str, created: str) -> RunReview:
    with open_runs(backend.settings) as runs:
        return RunReview(runs.unsigned_report(run_id))


@lru_cache(8)
def _viewer(review: RunReview, reader: str, *signoffs: SignOff) -> Viewer:
    return Viewer(signed(review.report, [*signoffs]), f"{run_url(review.report.run_id)}/viewer/", reader)
