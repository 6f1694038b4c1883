"""Agents and MCP servers, as data."""

import os
import shlex
import shutil
import sys
import tomllib
from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ImportString, SecretStr, field_validator, model_validator

from .unknown import refuse_unknown

GROUPS = ("documents", "web", "finance", "competitors", "analytics", "python", "writing", "charts")
"""Each is a module of `vmao.tools` with `tools(settings, library)`, which may raise `GroupOff`."""


class Agent(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    description: str = Field(min_length=1, description="What the planner is told that it is good for.")
    prompt: str = Field(default="", description="Added to the instructions that every worker has.")
    tools: tuple[str, ...] = Field(default=(), description="Tool groups and MCP servers, by name.")
    tier: Literal["gather", "analyse", "produce"] = Field(
        default="gather", description="Whether it works from sources, from claims and tables, or makes exhibits."
    )
    reasons: bool = Field(default=False, description="May make claims that cite nothing, for logic and mathematics.")
    worker: ImportString[Callable[..., object]] | None = Field(
        default=None, description="A function, or `module:function`, that works in place of vmao's tool loop."
    )

    @field_validator("worker", mode="before")
    @classmethod
    def _search_current_folder(cls, worker: object) -> object:
        """Unlike `python`, the `vmao` command doesn't look for modules in the current folder."""
        if isinstance(worker, str) and os.getcwd() not in sys.path:
            sys.path.append(os.getcwd())
        return worker


class McpServer(BaseModel):
    """A foreign server or, under the name of a tool group, that group served from elsewhere.

    `${NAME}` in `url`, `token` and `env` is read from the environment on connecting.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    url: SecretStr | None = Field(default=None, description="Its streamable HTTP endpoint.")
    command: str | tuple[str, ...] | None = Field(default=None, description="Starts it, to talk over stdio.")
    args: tuple[str, ...] = Field(default=(), description="More arguments for `command`.")
    env: dict[str, SecretStr] = Field(default={}, description="Variables for `command`, which inherits few.")
    token: SecretStr | None = Field(default=None, description="A bearer token for `url`.")
    agents: tuple[str, ...] | None = Field(default=None, description="Who gets its tools; by default, all that gather.")
    timeout: float = Field(default=30, gt=0, description="Seconds to connect, and for each call.")

    @model_validator(mode="after")
    def _check_transport(self) -> Self:
        if bool(self.url) == bool(self.command):
            raise ValueError("give either `url` or `command`")
        if self.url and not self.url.get_secret_value().startswith(("http://", "https://", "${")):
            raise ValueError("`url` must start with http:// or https://")
        if (self.url and (self.args or self.env)) or (self.command and self.token):
            raise ValueError("`token` goes with `url`, and `args` and `env` with `command`")
        if self.command and not self.command_line():
            raise ValueError("`command` is empty")
        return self

    def command_line(self) -> list[str]:
        """A string is split as a shell would, unless it is one program's path."""
        command = self.command or ()
        if isinstance(command, str):
            command = [command] if shutil.which(command) else shlex.split(command)
        return [*command, *self.args]


@cache
def built_in_agents() -> dict[str, Agent]:
    roster = tomllib.loads((files("vmao.config") / "roster.toml").read_text(encoding="utf-8"))
    return {name: Agent(**keys) for name, keys in roster.items()}


def check_roster(roster: Mapping[str, Agent], servers: Mapping[str, McpServer]) -> None:
    """Refuse agents and servers that name what doesn't exist."""
    for name, agent in roster.items():
        refuse_unknown(f"Agent {name!r}", agent.tools, [*GROUPS, *servers], "names the unknown tool group or server")
    for name, server in servers.items():
        refuse_unknown(f"MCP server {name!r}", server.agents or (), roster, "names the unknown agent")
