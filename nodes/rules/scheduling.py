"""What runs next, and in what order."""

from collections import Counter
from collections.abc import Iterable, Mapping

from ...config.settings import Settings, roster_of
from ...schema.dag import ancestors
from ...schema.task import Task

Tasks = Mapping[str, Task]

WAVE = 100
"""The most sub-questions that share out an allowance at once. What they leave unspent goes to the next."""


def offered_claims(task: Task, tasks: Tasks) -> list[str]:
    """Return the ids of the claims that a task's dependencies now have for it."""
    return [claim.id for id_ in task.dependencies for claim in tasks[id_].claims] if task.context_from_deps else []


def schedule(tasks: Tasks, *, may_wait: bool) -> tuple[dict[str, Task], list[Task]]:
    """Return the tasks with their statuses brought up to date, and those that are ready to run.

    A task is reopened if its dependencies have new claims. With `may_wait`, it is blocked if they have none.
    """
    # A row depends on nothing. A sub-question waits for its rows, and for their review.
    settled, ready = dict(tasks), [task for task in tasks.values() if task.is_row and task.status == "pending"]
    waiting = {task.parent for task in tasks.values() if task.parent and task.status in ("pending", "answered")}
    for id_ in ancestors(task for task in tasks.values() if not task.is_row):
        task = settled[id_]
        if id_ in waiting or waiting.intersection(task.dependencies):
            waiting.add(id_)
            continue
        offered = offered_claims(task, settled)
        if task.attempts and task.status not in ("pending", "split", "skipped") and set(offered) - set(task.basis):
            task = task.but(status="pending", guidance="Your dependencies have new claims. Take them into account.")
        starved = task.dependencies and task.context_from_deps and not offered and not task.claims
        if task.status == "pending" and starved and may_wait:
            task = task.but(status="blocked")
        if task.status == "pending":
            waiting.add(id_)
            ready.append(task)
        settled[id_] = task
    return settled, ready


def by_priority(ready: Iterable[Task], tasks: Tasks, settings: Settings) -> list[Task]:
    """Return the ready tasks, most urgent first. The order matters only when slots or budget are short."""
    tasks = {id_: task for id_, task in tasks.items() if not task.is_row}
    dependants = Counter(id_ for above in ancestors(tasks.values()).values() for id_ in above)
    roster = roster_of(settings)
    widest = max(len(agent.tools) for agent in roster.values())
    place = {id_: number for number, id_ in enumerate(tasks)}

    def priority(task: Task) -> float:
        # Every tool group adds to each call's tokens, so their number stands for cost.
        cost = 1.0 if task.escalated else len(roster[task.agent_type].tools) / widest
        return (
            settings.centrality_weight * dependants[task.id] / max(len(tasks) - 1, 1)
            + settings.relevance_weight * task.priority / 10
            + settings.uncertainty_weight * (1 - task.confidence)
            - settings.cost_weight * cost
        )

    return sorted(ready, key=lambda task: (-priority(task), place[task.id]))
