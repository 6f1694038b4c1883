"""What vmao's own servers and clients say to each other, beyond plain MCP."""

from typing import Literal

from ..schema.errors import ToolErrorKind
from ..schema.evidence import Claim, Evidence
from ..schema.record import Record
from .tool import ToolResult

KEY = "vmao"
"""In the `_meta` of a request for the tools, it asks for a `Listing`; in the reply's, it holds one."""


class Listing(Record):
    """What one of vmao's own servers tells a run about its sources, beside the list of tools."""

    format: Literal[1] = 1
    overview: str = ""
    warnings: tuple[str, ...] = ()
    opens_url: tuple[str, ...] = ()
    """The tools whose `url` the worker must vouch for."""


class Cited(Record):
    """The argument `cited`, which no schema shows: the records whose ids the other arguments mention."""

    evidence: tuple[Evidence, ...] = ()
    claims: tuple[Claim, ...] = ()


class Outcome(ToolResult):
    """A call's structured content."""

    error: str = ""
    error_kind: ToolErrorKind = "execution"
