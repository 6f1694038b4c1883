"""Decides which tools and agents a run has."""

import re
import threading
import weakref
from collections.abc import Callable, Iterable
from dataclasses import replace
from importlib import import_module
from itertools import chain, count
from typing import TYPE_CHECKING

from ..config.extras import require
from ..config.roster import GROUPS, Agent
from ..config.settings import Settings, roster_of
from ..schema.errors import SettingsError
from ..sources.documents.library import Library
from .calculate import calculate
from .tool import GroupOff, Tool, tool

if TYPE_CHECKING:
    from .mcp_client import Remote

SHARED = (tool(calculate),)
"""The tools that every agent has."""
_RESERVED = re.compile(r"submit_\w+|calculate|search_documents|look_up|search_memory|read_more")


class Toolbox:
    """The tool groups and MCP servers that the settings give. Runs that use the same sources share one."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.library = Library(settings)
        self._groups: dict[str, list[Tool] | GroupOff] = {}
        self._remotes: dict[str, Remote] = {}
        self._lock = threading.RLock()

    def refresh(self, progress: Callable[[int, int], None]) -> list[str]:
        """Take in what has changed since the last run, and return the warnings for the next."""
        warnings = self.library.refresh(progress)
        with self._lock:
            self._groups.clear()
        if self._remotes:
            _refresh_together(self._remotes.values())
        remotes = self._connected()
        warnings += [warning for r in remotes.values() if r.listing for warning in r.listing.warnings]
        return list(dict.fromkeys([*warnings, *self._outages(remotes)]))

    def group(self, name: str) -> list[Tool] | GroupOff:
        """Return the tools of a group or server, or why there are none."""
        if name in self.settings.mcp_servers:
            return self._connected()[name].tools
        if name not in GROUPS:
            return GroupOff("it is not among this run's sources")
        with self._lock:
            if name not in self._groups:
                try:
                    self._groups[name] = import_module(f".{name}", __package__).tools(self.settings, self.library)
                except GroupOff as off:
                    # A copy: the traceback would keep this toolbox, and its servers' processes, alive.
                    self._groups[name] = GroupOff(str(off))
            return self._groups[name]

    def groups_of(self, agent_type: str) -> list[str]:
        """Return the groups and servers that an agent names or is given. Raises `SettingsError` if it is unknown."""
        roster = roster_of(self.settings)
        if (agent := roster.get(agent_type)) is None:
            raise SettingsError(f"There is no agent {agent_type!r}. Choose from: {', '.join(roster)}.")
        given = [
            name
            for name, server in self.settings.mcp_servers.items()
            if agent_type in (server.agents or ())
            or (server.agents is None and agent.tier == "gather" and name not in GROUPS)
        ]
        return list(dict.fromkeys([*agent.tools, *given]))

    def tools_in(self, groups: Iterable[str]) -> list[Tool]:
        """Return the tools of those of the groups that are on."""
        foreign = self._foreign_tools()
        found = (foreign.get(name) or self.group(name) for name in groups)
        return [t for group in found if isinstance(group, list) for t in group]

    def tools_for(self, agent_type: str, *, widened: bool = False) -> list[Tool]:
        """Return an agent's tools. `widened` adds those of every agent that gathers, for an escalated retry."""
        gatherers = [name for name, agent in roster_of(self.settings).items() if widened and agent.tier == "gather"]
        # A server that lists its agents is for those alone.
        limited = [name for name, server in self.settings.mcp_servers.items() if server.agents is not None]
        wider = [group for name in gatherers for group in self.groups_of(name) if group not in limited]
        return list({t.name: t for t in (*self.tools_in([*self.groups_of(agent_type), *wider]), *SHARED)}.values())

    def outages(self, agent_type: str) -> list[str]:
        """Return a warning for each of an agent's servers that is down. A resumed run has no other way to know."""
        return self._outages(self.groups_of(agent_type))

    def usable_agents(self) -> dict[str, Agent]:
        """Return the agents that a plan may name: those with anything to work with, even a server that is down."""
        return {
            name: agent
            for name, agent in roster_of(self.settings).items()
            if agent.reasons or not agent.tools or self.tools_in(self.groups_of(name)) or self.outages(name)
        }

    def offered_agents(self) -> dict[str, Agent]:
        """Return the agents that the planner is told of: those whose first group is on, and one for each server."""
        roster = roster_of(self.settings)
        names = [name for name, a in roster.items() if a.reasons or not a.tools or self.tools_in(a.tools[:1])]
        for server in self._foreign_tools():
            holders = [name for name in roster if server in self.groups_of(name)]
            names += [] if set(holders) & set(names) else holders[:1]
        researchers = [name for name in names if roster[name].tier != "produce"]
        if not any(roster[name].worker or self.tools_in(self.groups_of(name)) for name in researchers):
            names = researchers or names
        return {name: agent for name, agent in roster.items() if name in names}

    def overview(self) -> str:
        """Return what the planner is told of the sources."""
        parts = [self.overview_of(name) for name in GROUPS]
        for server, tools in self._foreign_tools().items():
            holders = ", ".join(name for name in self.offered_agents() if server in self.groups_of(name))
            abilities = "; ".join(f"{t.name} ({t.description[:100]})" for t in tools[:20])
            parts.append(f"The server {server}, for {holders}: {abilities}" if holders else "")
        return "\n".join(dict.fromkeys(filter(None, parts)))

    def overview_of(self, group: str) -> str:
        if remote := self._connected().get(group):
            return remote.listing.overview if remote.listing and isinstance(remote.tools, list) else ""
        if group == "documents":
            return self.library.overview()
        if group in ("analytics", "python") and isinstance(self.group(group), list):
            from ..sources.tables.inventory import overview

            return overview(self.library, self.settings)
        return ""

    def _connected(self) -> dict[str, "Remote"]:
        """The servers, each asked for its tools at least once."""
        with self._lock:
            if self.settings.mcp_servers and not self._remotes:
                require("mcp", "MCP")
                from .mcp_client import Remote

                remotes = {name: Remote(name, server) for name, server in self.settings.mcp_servers.items()}
                for remote in remotes.values():
                    weakref.finalize(self, remote.connection.close)
                _refresh_together(remotes.values())
                self._remotes = remotes
            return self._remotes

    def _outages(self, names: Iterable[str]) -> list[str]:
        found = (self.group(name) for name in names if name in self.settings.mcp_servers)
        return [str(off) for off in found if isinstance(off, GroupOff)]

    def _foreign_tools(self) -> dict[str, list[Tool]]:
        """Return other servers' tools by server. A name that is already taken gets the server's name in front."""
        remotes = self._connected()
        foreign = {n: tools for n, r in remotes.items() if not r.listing and isinstance(tools := r.tools, list)}
        ours = (self.group(name) for name in GROUPS if foreign and name not in foreign)
        taken = {t.name for group in ours if isinstance(group, list) for t in group}
        return {server: [_with_free_name(t, server, taken) for t in tools] for server, tools in foreign.items()}


def _with_free_name(foreign: Tool, server: str, taken: set[str]) -> Tool:
    """The tool under the first name that is free, which is then `taken`."""
    prefix = re.sub(r"[^A-Za-z0-9-]", "_", server)[:20]
    names = chain([foreign.name], (f"{prefix}{n if n > 1 else ''}_{foreign.name}"[:64] for n in count(1)))
    taken.add(name := next(name for name in names if name not in taken and not _RESERVED.fullmatch(name)))
    return replace(foreign, name=name)


def _refresh_together(remotes: Iterable["Remote"]) -> None:
    # Daemons, so that Ctrl-C needn't wait for a slow server.
    threads = [threading.Thread(target=remote.refresh, daemon=True) for remote in remotes]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
