"""Reading a plan, and the rules that make a list of sub-questions one."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import cast

from .arguments import parse
from .errors import InputError, ToolError
from .record import Json
from .submissions import Plan, SubQuestion


def plan_problems(plan: Sequence[SubQuestion], agents: Collection[str], limit: int) -> list[str]:
    """Return each reason why `plan` can't run, in words that its author can act on."""
    if len(plan) > limit:
        return [f"The plan has {len(plan)} sub-questions, and the limit is {limit}."]
    ids = Counter(q.id for q in plan)
    problems = [f"The id {id_} is repeated." for id_, count in ids.items() if count > 1]
    for q in plan:
        problems += [f"{q.id} depends on the unknown id {d}." for d in q.dependencies if d not in ids]
        if q.agent_type not in agents:
            problems.append(f"{q.id} names the unknown agent {q.agent_type}. Choose from: {', '.join(agents)}.")
    try:
        TopologicalSorter({q.id: q.dependencies for q in plan}).prepare()
    except CycleError as error:
        problems.append(f"The dependencies form a cycle: {' -> '.join(error.args[1])}.")
    return problems


def ancestors(plan: Iterable[SubQuestion]) -> dict[str, set[str]]:
    """Return for each id all that it depends on, however indirectly. Dependencies come before their dependants."""
    parents = {q.id: q.dependencies for q in plan}
    found: dict[str, set[str]] = {}
    for id_ in TopologicalSorter(parents).static_order():
        found[id_] = {a for parent in parents[id_] for a in (parent, *found[parent])}
    return found


def read_plan(value: object) -> Plan:
    """Read a plan from a list of sub-questions, a request for approval or a whole report. Raises `InputError`."""
    keys = cast(Json, value) if isinstance(value, dict) else {"sub_questions": value}
    try:
        return parse(Plan, {"sub_questions": keys.get("plan")} | keys)
    except ToolError as error:
        raise InputError(f"The plan can't be read. {error}") from None
