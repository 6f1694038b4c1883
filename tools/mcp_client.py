"""Offers an MCP server's tools to workers as if they were vmao's own."""

import json
import re
from functools import partial
from typing import Any

from mcp import Client, types
from pydantic import ValidationError

from ..config.roster import GROUPS, McpServer
from ..schema.errors import ToolError
from ..schema.evidence import Citable, Claim, Evidence
from ..schema.record import Json
from .mcp_connection import Connection, ServerUnreachable
from .mcp_wire import KEY, Cited, Listing, Outcome
from .tool import GroupOff, Tool, ToolResult

GROUP_TIMEOUT = 180
"""Seconds for a call to one of our groups, unless set: their tools keep time limits of their own."""
LONGEST_DESCRIPTION = 1_000
LARGEST_IMAGE = 4_000_000


class Remote:
    """One configured MCP server, and the tools that it offered at the last `refresh`."""

    def __init__(self, name: str, server: McpServer) -> None:
        self.name, self.server = name, server
        self.connection = Connection(server)
        self.listing: Listing | None = None
        """None for a foreign server, whose word on what is evidence is never taken."""
        self.tools: list[Tool] | GroupOff = []

    def refresh(self) -> None:
        """Ask what it offers now. Tools that were handed out earlier go on working."""
        try:
            pages = self.connection.ask(self._list, self.server.timeout, repeatable=True)
            ours = (pages[0].meta or {}).get(KEY) if self.name in GROUPS else None
            self.listing = None if ours is None else Listing.model_validate(ours)
        except (ServerUnreachable, ToolError, ValidationError) as error:
            reason = error if isinstance(error, ServerUnreachable) else "its list of tools can't be read"
            self.tools = GroupOff(f"The MCP server {self.name} is unavailable, so its tools were not used: {reason}.")
        else:
            self.tools = [self._tool(offered) for page in pages for offered in page.tools]

    async def _list(self, client: Client) -> list[types.ListToolsResult]:
        meta: Any = {KEY: True} if self.name in GROUPS else None
        pages = [await client.list_tools(meta=meta)]
        while cursor := pages[-1].next_cursor:
            pages.append(await client.list_tools(cursor=cursor))
        return pages

    def _tool(self, offered: types.Tool) -> Tool:
        name, schema = offered.name, offered.input_schema
        description = " ".join((offered.description or "").split()) or name
        if self.listing:
            return Tool(name, description, schema, partial(self._call_ours, name), name in self.listing.opens_url)
        allowed_by_models = re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64]
        schema.setdefault("properties", {})
        return Tool(allowed_by_models, description[:LONGEST_DESCRIPTION], schema, partial(self._call_foreign, name))

    def _call(self, name: str, arguments: Json, seconds: float) -> types.CallToolResult:
        try:
            return self.connection.ask(lambda client: client.call_tool(name, arguments), seconds)
        except ServerUnreachable as error:
            raise ToolError(f"The MCP server {self.name} failed during the run: {error}.", "integration") from None
        except ToolError as error:
            raise ToolError(self.connection.without_secrets(str(error)), error.kind) from None

    def _call_ours(self, name: str, arguments: Json, cited: Citable) -> ToolResult:
        records = Cited(
            evidence=tuple(item for item in cited.values() if isinstance(item, Evidence)),
            claims=tuple(item for item in cited.values() if isinstance(item, Claim)),
        )
        seconds = self.server.timeout if "timeout" in self.server.model_fields_set else GROUP_TIMEOUT
        reply = self._call(name, arguments | {"cited": records.model_dump(mode="json")}, seconds)
        try:
            outcome = Outcome.model_validate(reply.structured_content)
        except ValidationError:
            raise ToolError(f"The MCP server {self.name} sent a result that can't be read.", "integration") from None
        if reply.is_error:
            raise ToolError(outcome.error, outcome.error_kind)
        return ToolResult(**{field: getattr(outcome, field) for field in ToolResult.model_fields})

    def _call_foreign(self, name: str, arguments: Json, cited: Citable) -> ToolResult:
        reply = self._call(name, arguments, self.server.timeout)
        text = self.connection.without_secrets(_text(reply))
        if reply.is_error:
            raise ToolError(f"{name} failed: {text[:2000]}", "execution")
        # The call stays with its result, so that the verifier and the reader can see a reply that only repeats it.
        call = f"{name}({json.dumps(arguments, ensure_ascii=False, sort_keys=True)})"
        evidence = Evidence(kind="tool", source=self.name, locator=name, expression=call, text=text)
        images = (b.data for b in reply.content if b.type == "image" and b.mime_type == "image/png")
        image = next((data for data in images if len(data) < LARGEST_IMAGE), None)
        return ToolResult(evidence=(evidence,) if text.strip() else (), image=image)


def _text(reply: types.CallToolResult) -> str:
    """The reply's text, and its structured content unless the text is only that written out."""
    texts: list[str] = []
    for block in reply.content:
        if block.type == "text":
            texts.append(block.text)
        elif block.type == "resource":
            texts.append(getattr(block.resource, "text", ""))
        elif block.type == "resource_link":
            texts.append(f"{block.name}: {block.uri}")
    written: list[Any] = [_parsed(text) for text in texts]
    forms: list[Any] = [None, written, texts, *written, *texts]
    if (structured := reply.structured_content) not in forms and structured not in [{"result": f} for f in forms]:
        texts.append(json.dumps(structured, ensure_ascii=False))
    return "\n".join(texts)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
