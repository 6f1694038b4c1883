"""The `replan` node: send unfinished tasks back, and call the replanner only when a plain retry won't do."""

from collections.abc import Mapping

from ..schema.dag import ancestors, plan_problems
from ..schema.errors import ModelFailure
from ..schema.events import Planned
from ..schema.state import State, Update
from ..schema.submissions import Replan
from ..schema.task import Task, as_tasks, entries
from ..schema.warning_forms import WarningForm
from .rules.budget import Budget
from .rules.stopping import UNFINISHED, Progress, stop_reason
from .run import Run


def replan(state: State, run: Run) -> Update:
    """Reopen the unfinished tasks with guidance, and add any new sub-questions. With neither, the run stops."""

    def check(repairs: Replan) -> list[str]:
        agents = {*run.toolbox.usable_agents(), *(task.agent_type for task in state.planned)}
        whole = [*state.planned, *repairs.sub_questions]
        unknown = [f"There is no sub-question {r.id} to retry." for r in repairs.retries if r.id not in state.tasks]
        return unknown + plan_problems(whole, sorted(agents), run.settings.max_sub_questions)

    meter = run.start("replan", Budget(run.settings, state.usage, run.reserves).for_work * 0.5)
    progress = Progress([task for task in state.live if not task.is_row], state.rounds, affordable=True)
    repairs = Replan()
    if _needs_replanner(progress):
        try:
            if check(proposed := run.engine.replan(state, check, meter)):
                raise ModelFailure("its repairs were not valid")
            repairs = proposed
        except ModelFailure as failure:
            meter.warnings.append(WarningForm.REPLANNER_FAILED.format(cause=failure))

    added = as_tasks(repairs.sub_questions)
    guidance = {retry.id: retry.guidance for retry in repairs.retries}
    repaired = {id_: _prepare_retry(task, guidance.get(id_), bool(added), state) for id_, task in state.tasks.items()}
    tasks = _wait_for_new_parts(repaired | added, added)
    # A sub-question whose rows go back is counted again.
    tasks |= {t.parent: tasks[t.parent].but(status="pending") for t in tasks.values() if t.parent and t.is_open}
    retried = tuple(task.id for task in state.planned if tasks[task.id].status == "pending")
    run.emit(Planned(plan=entries(tasks)))
    return {
        "tasks": {id_: task for id_, task in tasks.items() if task is not state.tasks.get(id_)},
        "rounds": [*state.rounds[:-1], state.rounds[-1].but(retried=retried, added=tuple(added))],
        "stop_reason": None if retried or added else stop_reason(progress, run.settings, settled=True),
        "usage": meter.usage,
        "warnings": meter.warnings,
    }


def _needs_replanner(progress: Progress) -> bool:
    lacking = [t for t in progress.tasks if t.status in UNFINISHED and t.verdict and t.verdict.missing_aspects]
    return (
        bool(progress.new_aspects)
        or any(_should_split(task) or task.disputed for task in progress.tasks)
        # A plain retry has failed already, or so much is missing that the plan itself is in doubt.
        or any(task.attempts > 1 for task in lacking)
        or len(lacking) > max(1, len(progress.tasks) / 2)
    )


def _should_split(task: Task) -> bool:
    return task.status in UNFINISHED and task.verdict is not None and task.verdict.recommendation == "split"


def _prepare_retry(task: Task, guidance: str | None, adding: bool, state: State) -> Task:
    """Return the task as the next round should find it. `adding` says that new sub-questions are being added."""
    if task.is_row:
        return task.but(status="pending") if task.is_open else task
    is_replaced = adding and guidance is None
    if task.status == "split" or (is_replaced and _should_split(task)):
        return task.but(status="split")
    if task.status not in UNFINISHED and not task.disputed:
        return task
    task = task.but(contested=task.contested or task.disputed)
    if is_replaced and task.status not in UNFINISHED:
        # A new sub-question looks into the contradiction, so this one only needs judging again.
        return task.but(status="answered")
    return task.but(
        status="pending",
        guidance=" ".join(filter(None, (*_failure_modes(task, state), guidance))),
        escalated=task.escalated or (task.verdict is not None and task.verdict.recommendation == "escalate"),
    )


def _failure_modes(task: Task, state: State) -> list[str]:
    """Return sentences that tell the next worker what went wrong with the last attempt."""
    if not task.attempts:
        return []
    missing = "; ".join(aspect.rstrip(".") for aspect in task.verdict.missing_aspects) if task.verdict else ""
    cited = (state.evidence.get(citation.id) for claim in task.claims for citation in claim.citations)
    used = ", ".join(dict.fromkeys(evidence.source for evidence in cited if evidence and evidence.kind == "passage"))
    modes = {
        f"The last attempt broke off: {task.error}.": task.error,
        "No evidence: the last attempt found nothing usable. Try other words and sources.": not task.claims,
        "Unsupported claims: see those refused below.": task.rejections,
        f"Incomplete. Missing: {missing}.": missing,
        f"Contradiction: {' '.join(task.contradictions)} To settle it, look beyond: {used}.": task.contradictions,
    }
    return [mode for mode, holds in modes.items() if holds] or ["Weak evidence: find more direct and specific sources."]


def _wait_for_new_parts(tasks: dict[str, Task], added: Mapping[str, Task]) -> dict[str, Task]:
    """Make the dependants of a split task wait for the new sub-questions too, where that makes no cycle."""
    for id_ in [id_ for id_ in tasks if id_ not in added]:
        if any(tasks[parent].status == "split" for parent in tasks[id_].dependencies):
            above = ancestors(task for task in tasks.values() if not task.is_row)
            parts = [new for new in added if id_ not in above[new]]
            tasks[id_] = tasks[id_].but(dependencies=(*tasks[id_].dependencies, *parts))
    return tasks
