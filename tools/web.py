"""Search the web and the news, and read a page."""

from datetime import date
from typing import Annotated

from pydantic import StringConstraints

from ..config.settings import Settings
from ..schema.evidence import Evidence
from ..sources.documents.library import Library
from ..sources.outside.fetch import fetch
from ..sources.outside.webpage import best_matches, passages
from ..sources.outside.websearch import Recency, search
from .tool import GroupOff, Tool, ToolResult, tool

# Tavily takes no longer a query.
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=400)]
WEB_OFF = "the web is off: give --web"
_SHOWN = 5


def tools(settings: Settings, library: Library) -> list[Tool]:
    if not settings.web:
        raise GroupOff(WEB_OFF)

    def search_web(query: Words, news: bool = False, within: Recency | None = None) -> ToolResult:
        """Search the web, or the news. The query leaves this machine: put nothing private in it."""
        hits, warnings = search(query, settings, news=news, recency=within)
        return ToolResult(evidence=tuple(hits), warnings=tuple(warnings), note=f"Today is {date.today()}.")

    def fetch_page(url: str, query: str = "", skip: int = 0) -> ToolResult:
        """Read a page or PDF whose URL you were shown. A long one gives the passages that best match `query`,
        after the first `skip`."""
        found = passages(*fetch(url, settings), settings)
        read = "" if found[0].date else f" The page gives no date; it was read on {date.today()}."
        result = excerpt(found, query, skip)
        return result.but(note=(result.note + read).strip())

    return [tool(search_web), tool(fetch_page, opens_url=True)]


def excerpt(found: list[Evidence], query: str, skip: int = 0) -> ToolResult:
    """Return a short document whole, or else its few best passages for `query`, after the first `skip`."""
    skip = max(skip, 0)
    if len(found) <= _SHOWN and not skip:
        return ToolResult(evidence=tuple(found))
    matching = best_matches(found, query, len(found))
    shown = (matching or found)[skip : skip + _SHOWN]
    order = "best match first" if matching else "in order, as none matches the query" if query else "in order"
    return ToolResult(evidence=tuple(shown), note=f"{len(shown)} of {len(found)} passages, {order}.")
