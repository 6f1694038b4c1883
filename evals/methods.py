"""The methods under study. Each is vmao's own graph, with other settings and perhaps a fixed plan."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from ..config.roster import Agent
from ..config.settings import Ablation, Settings, roster_of, with_changes
from ..config.unknown import refuse_unknown
from ..schema.errors import SettingsError
from ..schema.record import Json
from ..tools.toolbox import Toolbox

VMAO, SINGLE, STATIC = "vmao", "single", "static"
ABLATIONS: dict[str, Ablation | None] = {
    "no_verifier": "verifier",
    "no_replanning": None,
    "no_dependency_context": "dependency_context",
    "no_memory": "memory",
    "no_claim_check": "claim_check",
}
MOST_VARIANTS = 200

_SINGLE_AGENT = "single_agent"
_ALONE = (
    "You work alone, and your claims, in their order, are the answer that the analyst reads. Lead with the direct "
    "answer, then give as many claims as it takes to cover every part of the query. Prefer primary and final "
    "sources, weigh rival explanations, and calculate what the query asks for. No code counts the files for "
    "you. So where the query is about each of several files, check every one, reading it whole if a search can't "
    "settle it, and let your first claim name those that qualify as the query names them, with a citation for each. "
    "If none qualifies, let that claim be the one word None, with no citation."
)
_STAGES = {
    "rag": "Find what the documents say on every part of the query.",
    "web_search": "Find what the web adds to the earlier stages.",
    "financial": "Find the financial figures that the earlier stages lack.",
}
_ANALYSIS = "Answer every part of the query: analyse the data, calculate and conclude, building on the earlier stages."


@dataclass(frozen=True)
class Method:
    name: str
    settings: Settings
    stages: Sequence[Json] = ()
    """The sub-questions of a fixed plan, each of which asks the whole query. With none, the planner is called."""
    swept: tuple[str, ...] = ()

    def plan(self, query: str) -> list[Json] | None:
        return [stage | {"question": query[:2000]} for stage in self.stages] or None

    def over(self, files: Sequence[str | Path]) -> "Method":
        """Return the same method, with these files as its only documents."""
        return replace(self, settings=with_changes(self.settings, docs=files))


def names_in(choices: Iterable[str]) -> list[str]:
    """Return the methods named in lists such as `single,vmao`, where `ablations` is vmao and each of its ablations."""
    names = [name.strip() for choice in choices for name in choice.split(",")]
    known = (SINGLE, STATIC, VMAO, *ABLATIONS, "ablations")
    if unknown := [name for name in names if name not in known]:
        raise SettingsError(f"There is no method {unknown[0]!r}. Choose from: {', '.join(known)}.")
    groups = ((VMAO, *ABLATIONS) if name == "ablations" else [name] for name in names)
    return list(dict.fromkeys(name for group in groups for name in group))


def method(name: str, toolbox: Toolbox) -> Method:
    """Return the method of this name, with the toolbox's settings changed to suit it."""
    settings = toolbox.settings
    if name in (SINGLE, STATIC):
        return _single(settings) if name == SINGLE else _static(toolbox)
    if name == VMAO:
        return Method(name, settings)
    part = ABLATIONS[name]
    return Method(name, _without(settings, part) if part else with_changes(settings, max_iterations=1))


def _without(settings: Settings, *parts: Ablation, **changes: Any) -> Settings:
    return with_changes(settings, ablate=tuple(dict.fromkeys((*settings.ablate, *parts))), **changes)


def _single(settings: Settings) -> Method:
    groups = [*(group for agent in roster_of(settings).values() for group in agent.tools), *settings.mcp_servers]
    agent = Agent(description="Does it all.", prompt=_ALONE, tools=tuple(dict.fromkeys(groups)), reasons=True)
    # Its one attempt gets what vmao could give a sub-question over all rounds.
    rounds = settings.max_iterations
    alone = _without(
        settings,
        "verifier",
        "writer",
        agents=settings.agents | {_SINGLE_AGENT: agent},
        max_iterations=1,
        max_tool_calls=settings.max_tool_calls * rounds,
        max_repeated_calls=settings.max_repeated_calls * rounds,
        worker_timeout=min(settings.worker_timeout * rounds, 86_400),
    )
    return Method(SINGLE, alone, [{"id": "sq_001", "agent_type": _SINGLE_AGENT}])


def _static(toolbox: Toolbox) -> Method:
    offered = toolbox.offered_agents()
    stages = [(agent, aim) for agent, aim in _STAGES.items() if agent in offered]
    # The extractive engine can only search, which the analysis agent can't.
    analyses = "analysis" in offered and toolbox.settings.engine == "model"
    stages.append(("analysis" if analyses else "reasoning", _ANALYSIS))
    ids = [f"sq_{number:03}" for number in range(1, len(stages) + 1)]
    plan: list[Json] = [
        {"id": ids[n], "verification_criteria": aim, "agent_type": agent, "dependencies": ids[:n]}
        for n, (agent, aim) in enumerate(stages)
    ]
    room = max(toolbox.settings.max_sub_questions, len(stages))
    return Method(STATIC, _without(toolbox.settings, "verifier", max_iterations=1, max_sub_questions=room), plan)


def sweep(grid: str, settings: Settings) -> Iterator[Method]:
    """Yield vmao at each point of a grid such as `complete_threshold=0.65,0.8 max_iterations=2,3`."""
    axes = dict(_axis(part) for part in re.split(r"\s+(?=\w+=)", grid.strip()))
    refuse_unknown("--sweep", axes, Settings.model_fields)
    for number, values in enumerate(product(*axes.values()), 1):
        if number > MOST_VARIANTS:
            raise SettingsError(f"A grid may have {MOST_VARIANTS} points at most.")
        point = dict(zip(axes, values, strict=True))
        varied = with_changes(settings, **point)
        if secret := [key for key in point if "SecretStr(" in repr(getattr(varied, key))]:
            raise SettingsError(f"{secret[0]} is secret, and a sweep would write it into the results.")
        yield Method(" ".join([VMAO, *(f"{key}={value}" for key, value in point.items())]), varied, swept=tuple(point))


def _axis(text: str) -> tuple[str, list[Any]]:
    key, _, values = text.partition("=")
    if not values.strip():
        raise SettingsError("--sweep takes a setting and its values, such as complete_threshold=0.65,0.72,0.8.")
    try:
        return key, json.loads(f"[{values}]")
    except ValueError:
        return key, [value.strip() for value in values.split(",")]
