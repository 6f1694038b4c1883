"""Rendering pages, and what every route needs from its request."""

import re
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, cast
from urllib.parse import quote

import anyio
import anyio.from_thread
import anyio.to_thread
from fastapi import Depends, Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape
from sse_starlette import EventSourceResponse

from ..report.outline.method import dollars
from ..report.phrases import phrases
from ..runs.backend import Backend
from ..runs.status import RunStatus
from ..schema.errors import VmaoError
from ..schema.text import CONTROL, counted

_RECENT = 7
_PAUSE, _LONGEST_PAUSE = 0.3, 2
"""Seconds between two renderings of a fragment that is kept up to date."""


def _size(size: float) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{max(size / 1e3, bool(size)):,.0f} kB"


def _upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def _with_code(text: str) -> Markup:
    """A message, with what it has between backticks set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(CONTROL.sub("", text)))))


def _inert(value: object) -> object:
    return CONTROL.sub("", value) if type(value) is str else value


_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_inert,
    trim_blocks=True,
    lstrip_blocks=True,
)
cast(dict[str, Any], _TEMPLATES.filters).update(  # pyright: ignore[reportUnknownMemberType]
    upper_first=_upper_first,
    size=_size,
    counted=counted,
    dollars=dollars,
    with_code=_with_code,
    thousands="{:,}".format,
    share="{:.0%}".format,
)


async def _backend(request: Request) -> Backend:
    return request.app.state.backend


AppBackend = Annotated[Backend, Depends(_backend)]


def fragment(template: str, **values: object) -> str:
    """Render a part of a page."""
    return _TEMPLATES.get_template(template).render(values, words=phrases("en"))


def history_of(request: Request) -> list[RunStatus]:
    """Return the saved runs, read once for a request."""
    if not hasattr(request.state, "history"):
        request.state.history = []  # If they can't be read, the page that says so is shown without them.
        request.state.history = request.app.state.backend.history()
    return request.state.history


def page(request: Request, template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    """Render a whole page, with the navigation around it."""
    backend: Backend = request.app.state.backend
    history = history_of(request)
    around = {"backend": backend, "history": history, "recent": history[:_RECENT], "path": request.url.path}
    return HTMLResponse(fragment(template, **around | values), status)


def run_url(run_id: str) -> str:
    return f"/runs/{quote(run_id)}"


def event_stream(look: Callable[[], str | None]) -> EventSourceResponse:
    """Send each new fragment that `look` gives as a server-sent event, and `end` once it gives None."""

    async def changes() -> AsyncIterator[dict[str, str]]:
        last = ""
        with suppress(VmaoError):  # What was followed is gone, which the reloaded page will say.
            while (began := anyio.current_time()) and (now := await anyio.to_thread.run_sync(look)) is not None:
                if now != last:
                    yield {"data": (last := now)}
                # A fragment that takes long to make is sent less often, so that pages needn't wait for it.
                await anyio.sleep(min(max(_PAUSE, 50 * (anyio.current_time() - began)), _LONGEST_PAUSE))
        yield {"event": "end", "data": "end"}

    return EventSourceResponse(changes())


def body_of(request: Request) -> Iterator[bytes]:
    """Yield a request's body as it arrives, for a route that runs on a thread."""
    stream = request.stream()

    async def more() -> bytes | None:
        return await anext(stream, None)

    while (chunk := anyio.from_thread.run(more)) is not None:
        yield chunk
