"""The application, and serving it on loopback."""

import os
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import cast

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from ..config.settings import Settings
from ..runs.backend import Backend
from ..runs.uploads import NameTaken
from ..schema.errors import InputError, VmaoError
from ..sources.documents.indexing.folders import require_paths
from . import forms, review, runs, sources
from .guard import Guard
from .pages import history_of, page

USUAL_PORT = 8750


def create_app(backend: Backend, token: str, port: int) -> FastAPI:
    """Return the application, which answers only requests to `port` that carry `token`."""
    app = FastAPI(openapi_url=None)
    app.state.backend, app.state.last_set = backend, ""
    for module in (forms, runs, review, sources):
        app.include_router(module.routes)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (VmaoError, HTTPException, RequestValidationError, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _error_response)
    app.add_middleware(Guard, token=token, port=port)
    return app


def serve(settings: Settings, port: int | None, announce: Callable[[str, str], None]) -> None:
    """Serve until interrupted. `announce` is given the URL once it can be opened, and why no model is set up."""
    require_paths(settings.docs)
    listener, token, backend = _listen(port), secrets.token_urlsafe(24), Backend(settings)
    backend.prepare()
    taken: int = listener.getsockname()[1]
    # No access log, which would hold the token.
    config = uvicorn.Config(
        create_app(backend, token, taken),
        log_level="error",
        access_log=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=1,
    )
    announce(f"http://127.0.0.1:{taken}/?token={token}", backend.model_problem)
    uvicorn.Server(config).run([listener])


def _listen(port: int | None) -> socket.socket:
    """A socket on `port`, or else on the usual one if it is free, or else on any."""
    try:
        # Naming the protocol makes asyncio send each reply at once, where it would otherwise wait 40 ms.
        made = socket.create_server(("127.0.0.1", USUAL_PORT if port is None else port))
        return socket.socket(made.family, made.type, socket.IPPROTO_TCP, made.detach())
    except OSError as error:
        if port is None:
            return _listen(0)
        cause = os.strerror(error.errno or 0).lower()
        raise InputError(f"Can't listen on port {port} ({cause}): choose another with --port.") from None


def _error_response(request: Request, error: Exception) -> Response:
    """Any error as a page, or as JSON for a script to show beside what was typed."""
    match error:
        case VmaoError():
            status = 409 if isinstance(error, NameTaken) else 404 if request.method == "GET" else 400
            status, reason = status if isinstance(error, InputError) else 503, str(error)
        case HTTPException():
            status, reason = error.status_code, "There is nothing at this address."
        case RequestValidationError():
            problems = cast(list[dict[str, list[str]]], error.errors())
            said = (
                f"{str(problem['loc'][-1]).replace('_', ' ').capitalize()}: {problem['msg']}." for problem in problems
            )
            status, reason = 422, " ".join(said)
        case _:
            status, reason = (
                500,
                f"vmao met an unexpected error ({type(error).__name__}). The terminal has the details.",
            )
    if request.method == "GET" and "text/html" in request.headers.get("accept", ""):
        with suppress(VmaoError):
            history_of(request)
        return page(request, "error.html", status, reason=reason)
    return JSONResponse({"error": reason}, status)
