"""A connection to one MCP server, for any thread to use. It reconnects, and ends with the process."""

import asyncio
import atexit
import logging
import os
import re
import threading
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from functools import cache
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

import anyio
import httpx2
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CONNECTION_CLOSED, INVALID_PARAMS, INVALID_REQUEST, PARSE_ERROR
from pydantic import SecretStr

from ..config.roster import McpServer
from ..schema.errors import ToolError

T = TypeVar("T")

LARGEST_MESSAGE = 64 * 2**20
_BROKEN = (CONNECTION_CLOSED, INVALID_REQUEST, PARSE_ERROR)
"""Codes with which the client library reports a failure of the transport, and not of a tool."""
_THREAD = "vmao-mcp"
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_SECRET_NAME = re.compile("key|token|secret|pass|auth|sig", re.IGNORECASE)
_sessions: set["_ClientSession"] = set()
_starting = threading.Lock()


class ServerUnreachable(Exception):
    """A server gave no answer. The message is vmao's own, since a library's may repeat a URL with its key."""


class Connection:
    def __init__(self, server: McpServer) -> None:
        self._server = server
        self._session: _ClientSession | None = None
        with _starting:
            self._loop = _background_loop()

    def ask(self, request: Callable[[Client], Awaitable[T]], seconds: float, *, repeatable: bool = False) -> T:
        """Return a request's result, or raise `ServerUnreachable` after `seconds`. A `repeatable` one is retried."""
        return asyncio.run_coroutine_threadsafe(self._ask(request, seconds, repeatable), self._loop).result()

    def close(self) -> None:
        """Hang up once the calls in flight are done. A later call connects again."""
        self._loop.call_soon_threadsafe(lambda: self._session and self._session.retire())

    def without_secrets(self, text: str) -> str:
        """Return the server's `text` with any of our credentials in it masked."""
        server = self._server
        url = urlsplit(_expanded(server.url))
        named = [*parse_qsl(url.query), *((name, _expanded(value)) for name, value in server.env.items())]
        secrets = [_expanded(server.token), url.password or "", *(v for name, v in named if _SECRET_NAME.search(name))]
        for secret in secrets:
            text = text.replace(secret, "[secret]") if len(secret) > 5 else text
        return text

    async def _ask(self, request: Callable[[Client], Awaitable[T]], seconds: float, repeatable: bool) -> T:
        try:
            async with asyncio.timeout(seconds):
                if repeatable and self._session and not self._session.retired:
                    with suppress(ServerUnreachable):  # A server that has restarted no longer knows the session.
                        return await self._current().run(request)
                return await self._current().run(request)
        except TimeoutError:
            if self._session and (repeatable or not self._session.connected):
                self._session.retire()
            raise ServerUnreachable(f"it did not answer within {seconds:g} s") from None

    def _current(self) -> "_ClientSession":
        if self._session is None or self._session.retired:
            self._session = _ClientSession(self._server)
        return self._session


class _ClientSession:
    """One connected client. It has a task of its own, because a client must be closed in the task that opened it."""

    def __init__(self, server: McpServer) -> None:
        self.retired = False
        self._users = 0
        self._status = 0
        self._failure = "the connection was lost"
        self._client: asyncio.Future[Client] = asyncio.Future()
        self._scope = anyio.CancelScope()
        self.task = asyncio.create_task(self._stay_connected(server))
        _sessions.add(self)

    @property
    def connected(self) -> bool:
        return self._client.done()

    async def run(self, request: Callable[[Client], Awaitable[T]]) -> T:
        async def send() -> T:
            return await request(await asyncio.shield(self._client))

        self._users += 1
        sending = asyncio.create_task(send())
        try:
            await asyncio.wait([sending, self.task], return_when=asyncio.FIRST_COMPLETED)
            if not sending.done():
                raise ServerUnreachable(self._failure)
            return sending.result()
        except Exception as error:
            if isinstance(error, MCPError) and error.code == INVALID_PARAMS:
                raise ToolError(error.message) from None
            if isinstance(error, MCPError) and error.code not in _BROKEN and self._status < 300:
                raise ToolError(error.message, "execution") from None
            self.retired = True
            raise ServerUnreachable(self._reason(error)) from None
        finally:
            sending.cancel()
            self._users -= 1
            if self.retired:
                self.retire()

    def retire(self, *, now: bool = False) -> None:
        self.retired = True
        if now or not self._users:
            self._scope.cancel()

    async def _stay_connected(self, server: McpServer) -> None:
        try:
            with self._scope:
                async with AsyncExitStack() as stack:
                    client = Client(await self._transport(server, stack), cache=None)
                    self._client.set_result(await stack.enter_async_context(client))
                    await anyio.sleep_forever()
        except Exception as error:
            self._failure = self._reason(error)
        finally:
            self.retired = True
            _sessions.discard(self)

    async def _transport(self, server: McpServer, stack: AsyncExitStack) -> Any:
        if server.command:
            program, *arguments = server.command_line()
            env = {name: _expanded(value) for name, value in server.env.items()}
            started = StdioServerParameters(command=program, args=arguments, env=env)
            # Its log may hold secrets, and a notebook's stderr is no file that a child can write to.
            return stdio_client(started, stack.enter_context(open(os.devnull, "w")))

        async def note_status(response: httpx2.Response) -> None:
            if response.request.method == "POST":
                self._status = response.status_code

        headers = {"Authorization": f"Bearer {_expanded(server.token)}"} if server.token else {}
        http = httpx2.AsyncClient(headers=headers, timeout=None, event_hooks={"response": [note_status]})
        await stack.enter_async_context(http)
        return streamable_http_client(_expanded(server.url), http_client=http, max_sse_event_size=LARGEST_MESSAGE)

    def _reason(self, error: BaseException) -> str:
        while causes := getattr(error, "exceptions", None):
            error = causes[0]
        if isinstance(error, ServerUnreachable):
            return str(error)
        if isinstance(error, FileNotFoundError | PermissionError):
            return "its command can't be started"
        if isinstance(error, httpx2.ConnectError):
            return "no connection could be made"
        if self._status >= 400:
            return f"it answered HTTP {self._status}" + (", so check its token" if self._status in (401, 403) else "")
        return "the connection was lost, or its reply was not valid"


def _expanded(value: SecretStr | None) -> str:
    try:
        return _VARIABLE.sub(lambda name: os.environ[name[1]], value.get_secret_value() if value else "")
    except KeyError as unset:
        raise ServerUnreachable(f"the variable {unset.args[0]} is not set") from None


@cache
def _background_loop() -> asyncio.AbstractEventLoop:
    """A loop in a thread of its own, since the caller's thread may be running one already, as in a notebook."""
    for name in list(logging.root.manager.loggerDict):
        if name.startswith(("mcp.", "httpx2", "client")):  # These log whole URLs, and tracebacks of what we report.
            logging.getLogger(name).addFilter(lambda record: record.threadName != _THREAD)
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=_THREAD, daemon=True).start()
    atexit.register(lambda: asyncio.run_coroutine_threadsafe(_hang_up(), loop).result())
    return loop


async def _hang_up() -> None:
    """End every session, which stops its child process, by force if it must."""
    for session in _sessions:
        session.retire(now=True)
    if _sessions:
        await asyncio.wait([session.task for session in _sessions], timeout=10)
