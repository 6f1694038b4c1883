"""The `dispatch` node: choose the next wave of tasks, and give each its allowance."""

import logging
from collections import Counter

from ..config.settings import roster_of
from ..schema.dag import plan_problems
from ..schema.errors import InputError
from ..schema.evidence import Evidence
from ..schema.state import State, Update
from ..schema.task import Dependency, Job, Task
from ..schema.usage import FREE, Allowance
from .kinds import KINDS
from .rows import each_file
from .rows.tasks import mark_unfunded, require_rows_within_limit
from .rules.budget import Budget, fund_rows
from .rules.memory import Memory
from .rules.scheduling import WAVE, by_priority, offered_claims, schedule
from .run import Run

log = logging.getLogger(__name__)


def dispatch(state: State, run: Run) -> Update:
    """Choose the next wave. It is empty if nothing can run until `verify` has.

    Raises `InputError` if the state's tasks break the run's limits.
    """
    _require_valid_plan(state, run)
    tasks, evidence = dict(state.tasks), dict[str, Evidence]()
    budget = KINDS[state.turn.kind].budget(run, state.usage)
    while True:
        # Without a review, a dependency that found nothing has no better result to wait for.
        tasks, ready = schedule(tasks, may_wait=run.has_verifier)
        if counting := next((task for task in ready if task.for_each_file), None):
            tasks |= _advance_each_file(counting, tasks, evidence, state, run)
        elif (wave := _next_wave(ready, tasks, budget, state, run)) is not None:
            break
    changed = {id_: task for id_, task in tasks.items() if task is not state.tasks.get(id_)}
    for name, kind in KINDS.items():
        kind.announce([task for task in changed.values() if task.kind == name], run)
    return {"tasks": changed, "evidence": evidence, "wave": wave}


def _require_valid_plan(state: State, run: Run) -> None:
    """Check the plan again, because a server's caller can write tasks straight into the state."""
    asked = [task for task in state.tasks.values() if not task.is_row]
    if problems := plan_problems(asked, roster_of(run.settings), run.settings.max_sub_questions):
        raise InputError(f"The plan can't be run. {' '.join(problems)}")
    require_rows_within_limit(
        max(Counter(task.parent for task in state.tasks.values() if task.is_row).values(), default=0), run
    )


def _advance_each_file(
    task: Task, tasks: dict[str, Task], evidence: dict[str, Evidence], state: State, run: Run
) -> dict[str, Task]:
    """Make the rows of a sub-question that is asked of each file, or count them if they are done.

    Returns the tasks that this adds or changes. The counts are added to `evidence`.
    """
    if not (rows := [row for row in tasks.values() if row.parent == task.id]):
        return each_file.make_rows(task, run)
    counted, counts = each_file.count_rows(task, rows, offered_claims(task, tasks), state.turn.query)
    evidence |= {count.id: count for count in counts}
    gone = {claim.id for claim in task.claims} - {claim.id for claim in counted.claims}
    others = (other for other in tasks.values() if gone and not other.is_row)
    return {other.id: each_file.without_stale_claims(other, gone, state) for other in others} | {task.id: counted}


def _next_wave(
    ready: list[Task], tasks: dict[str, Task], budget: Budget, state: State, run: Run
) -> dict[str, Allowance] | None:
    """Return the allowance of each task to run next. Rows go first, and an empty wave sends them to be reviewed.

    Returns None after marking rows in `tasks` as unfunded, so that the caller schedules again.
    """
    unfinished = [task for task in tasks.values() if task.status == "pending" and not task.is_row]
    reviews = [task.needs.review for task in tasks.values() if task.needs and task.status == "answered"]
    if rows := [task for task in ready if task.is_row]:
        held = sum(reviews, FREE) + run.engine.least_task() * sum(not task.for_each_file for task in unfinished)
        wave = {} if len(reviews) >= WAVE // 2 else fund_rows(rows, budget.for_work - held, WAVE)
        log.info("Run %s: %d rows wait, and %d are sent.", run.id, len(rows), len(wave))
        if wave or reviews:
            return wave
        tasks |= {task.id: mark_unfunded(task) for task in rows}
        return None
    if reviews:
        return {}
    count, allowance = budget.shares(len(unfinished), run.engine.least_task(), first_round=not state.rounds)
    if not count:
        tasks |= {task.id: task.but(status="incomplete" if task.attempts else "skipped") for task in unfinished}
    wave = {task.id: allowance for task in by_priority(ready, tasks, run.settings)[: min(count, WAVE)]}
    if unfinished:
        counts = (len(unfinished), count, len(wave))
        log.info("Run %s: %d unfinished, %d affordable, %d sent, each with %s.", run.id, *counts, allowance)
    return wave


def jobs(state: State, run: Run) -> list[Job]:
    """Return the job for each worker of the chosen wave, most urgent first. Raises `InputError` if it is too large."""
    tasks = [state.tasks[id_] for id_ in state.wave]
    # A server's caller can write a wave of any size and cost into the state, and a resume can lower the budget.
    asked, limit = sum(not task.is_row for task in tasks), run.settings.max_sub_questions
    if asked > limit or len(tasks) - asked > WAVE:
        raise InputError(f"A wave has {len(tasks)} sub-questions, and the limit is {limit if asked else WAVE}.")
    wave = KINDS[state.turn.kind].budget(run, state.usage).trimmed(state.wave)
    memory = Memory(state) if asked else None
    return [
        Job(
            run_id=state.turn.run_id,
            query=state.turn.query,
            overrides=state.turn.overrides,
            task=task,
            dependencies=_dependencies(state.tasks[task.parent or task.id], state),
            memory=memory.near(task) if memory and not task.is_row else (),
            withdrawn=tuple(state.withdrawn),
            allowance=wave[task.id],
        )
        for task in tasks
    ]


def _dependencies(task: Task, state: State) -> tuple[Dependency, ...]:
    above = [state.tasks[id_] for id_ in task.dependencies if task.context_from_deps]
    rows = (row for parent in above if parent.for_each_file for row in state.answering_rows(parent.id))
    return tuple(map(_dependency, (*above, *rows)))


def _dependency(task: Task) -> Dependency:
    gaps = task.gaps if task.claims else (f"This was not answered ({task.error or 'nothing was found'}).", *task.gaps)
    return Dependency(id=task.id, question=task.question, claims=task.claims, gaps=gaps)
