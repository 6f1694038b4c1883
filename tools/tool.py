"""What a tool is. Tools keep no state of a run, so each can also be served over MCP."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, ConfigDict, create_model

from ..schema.arguments import parse, schema_of
from ..schema.artifacts import Artifacts
from ..schema.errors import VmaoError
from ..schema.evidence import Citable, Evidence
from ..schema.record import Json, Record
from ..schema.submissions import DraftClaim


class ToolResult(Record):
    evidence: tuple[Evidence, ...] = ()
    note: str = ""
    """For the model's orientation. It can't be cited."""
    artifacts: Artifacts = Artifacts()
    image: str | None = None
    """A PNG in base64, for the model to look at."""
    warnings: tuple[str, ...] = ()
    """Sentences for the reader of the report."""
    ranked_for: str = ""
    """The query that the evidence is ranked for, best first, if it is."""
    statements: tuple[DraftClaim, ...] = ()
    """What a lookup found, each as a sentence that cites its row."""


@dataclass(frozen=True)
class Tool:
    """Something that a worker's model can call. `schema` is its arguments' JSON schema, or makes it when needed."""

    name: str
    description: str
    schema: Json | Callable[[], Json]
    run: Callable[[Json, Citable], ToolResult]
    """Takes the model's arguments, and the evidence and claims whose ids they mention."""
    opens_url: bool = False
    """Whether its `url` argument must have come from the user or a source."""

    @property
    def parameters(self) -> Json:
        return self.schema() if callable(self.schema) else self.schema


class GroupOff(VmaoError):
    """A tool group isn't available. The message says why, and how to turn it on."""


def tool(function: Callable[..., ToolResult], *, opens_url: bool = False) -> Tool:
    """Make a tool from a typed function and its docstring. The worker, not the model, fills a `cited` parameter."""
    parameters = inspect.signature(function).parameters
    fields = tuple((name, p.annotation, ... if p.default is p.empty else p.default) for name, p in parameters.items())

    def run(arguments: Json, cited: Citable) -> ToolResult:
        checked = parse(_arguments(fields), arguments)
        return function(**dict(checked), **({"cited": cited} if "cited" in parameters else {}))

    description = " ".join((function.__doc__ or "").split())
    return Tool(function.__name__, description, lambda: schema_of(_arguments(fields)), run, opens_url)


@lru_cache(maxsize=256)
def _arguments(fields: tuple[tuple[str, Any, Any], ...]) -> type[BaseModel]:
    """Built on first use and kept, since every run makes its own tools, and most are never called."""
    shown: Json = {name: (annotation, default) for name, annotation, default in fields if name != "cited"}
    return create_model("Arguments", __config__=ConfigDict(extra="forbid"), **shown)
