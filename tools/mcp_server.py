"""Serves one tool group over HTTP as an MCP server."""

import hmac
import socket
from typing import Any

import uvicorn
from anyio import to_thread
from mcp import types
from mcp.server import Server
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ..config.settings import Settings
from ..prompts import evidence_tag
from ..schema.arguments import parse
from ..schema.artifacts import Artifacts
from ..schema.errors import SettingsError, ToolError
from ..schema.evidence import by_id
from ..schema.record import Json
from .mcp_connection import LARGEST_MESSAGE
from .mcp_wire import KEY, Cited, Listing, Outcome
from .tool import GroupOff, Tool
from .toolbox import Toolbox

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_INSTRUCTIONS = (
    "Results are evidence records with ids. The server keeps none, so where a call's arguments mention ids, "
    'pass their records too, as the extra argument "cited": {"evidence": [...], "claims": [...]}.'
)


class ServedGroup:
    """A tool group to serve: `open` it, `listen`, then `serve`."""

    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self._token = settings.tools_token
        # The same settings file may tell runs to find this group here.
        self._toolbox = Toolbox(settings.model_copy(update={"mcp_servers": {}}))

    def open(self) -> list[str]:
        """Read the sources, and return the warnings. Raises `SettingsError` if the group is off."""
        warnings = self._toolbox.refresh(lambda done, total: None)
        if isinstance(off := self._toolbox.group(self.name), GroupOff):
            raise SettingsError(f"The {self.name} tools can't be served: {str(off).rstrip('.')}.")
        return warnings

    def listen(self, host: str, port: int) -> socket.socket:
        """Return a listening socket. Raises `SettingsError` for a taken port, or a public host with no token."""
        if host not in LOOPBACK and not self._token:
            raise SettingsError(f"Serving on {host} needs a token: set VMAO_TOOLS_TOKEN, or serve on 127.0.0.1.")
        try:
            return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            raise SettingsError(f"Can't listen on {host}:{port} ({error.strerror}): choose another.") from None

    def serve(self, listener: socket.socket) -> None:
        server: Server[Any] = Server(
            f"vmao-{self.name}", instructions=_INSTRUCTIONS, on_list_tools=self._list, on_call_tool=self._call
        )
        # Without a token, the library's check of the Host header keeps web pages out. With one, any name will do.
        app: ASGIApp = server.streamable_http_app(
            json_response=True,
            stateless_http=True,
            max_request_body_size=LARGEST_MESSAGE,
            host="" if self._token else "127.0.0.1",
        )
        app = _guarded(app, self._token.get_secret_value()) if self._token else app
        uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)).run([listener])

    def _tools(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in self._toolbox.tools_in([self.name])}

    async def _list(self, context: Any, request: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        return await to_thread.run_sync(self._listed, bool(request and request.meta and KEY in request.meta))

    def _listed(self, run_begins: bool) -> types.ListToolsResult:
        warnings = self._toolbox.refresh(lambda done, total: None) if run_begins else []
        tools = self._tools().values()
        offered = [types.Tool(name=t.name, description=t.description, input_schema=t.parameters) for t in tools]
        if not run_begins:
            return types.ListToolsResult(tools=offered)
        listing = Listing(
            overview=self._toolbox.overview_of(self.name),
            warnings=tuple(warnings),
            opens_url=tuple(t.name for t in tools if t.opens_url),
        )
        return types.ListToolsResult(tools=offered, _meta={KEY: listing.model_dump(mode="json")})

    async def _call(self, context: Any, request: types.CallToolRequestParams) -> types.CallToolResult:
        outcome = await to_thread.run_sync(self._outcome, request.name, dict(request.arguments or {}))
        content: list[types.ContentBlock] = [types.TextContent(text=_readable(outcome))]
        if outcome.image:
            content.append(types.ImageContent(data=outcome.image, mime_type="image/png"))
        structured = outcome.model_dump(mode="json", exclude_defaults=True)
        return types.CallToolResult(content=content, structured_content=structured, is_error=bool(outcome.error))

    def _outcome(self, name: str, arguments: Json) -> Outcome:
        try:
            if (tool := self._tools().get(name)) is None:
                raise ToolError(f"There is no tool {name}.", "wrong_tool")
            cited = parse(Cited, arguments.pop("cited", None) or {})
            return Outcome(**dict(tool.run(arguments, by_id(cited.evidence, cited.claims))))
        except ToolError as error:
            return Outcome(error=str(error), error_kind=error.kind)
        except Exception as error:  # As in process, the model is told and goes on.
            return Outcome(error=f"{name} failed: {error!r}")


def _readable(outcome: Outcome) -> str:
    """Return the outcome as text, for a client that reads no structured content."""
    made = outcome.artifacts.model_dump_json(exclude_defaults=True) if outcome.artifacts != Artifacts() else ""
    parts = (outcome.error, *map(evidence_tag, outcome.evidence), outcome.note, made, *outcome.warnings)
    return "\n".join(filter(None, parts)) or "Nothing found."


def _guarded(app: ASGIApp, token: str) -> ASGIApp:
    expected = f"Bearer {token}".encode()

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        given = dict(scope.get("headers", ())).get(b"authorization", b"")
        allowed = scope["type"] == "lifespan" or hmac.compare_digest(given, expected)
        refusal = PlainTextResponse("A bearer token is required.", 401, {"WWW-Authenticate": "Bearer"})
        await (app if allowed else refusal)(scope, receive, send)

    return guard
