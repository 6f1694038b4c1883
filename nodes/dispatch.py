"""Dispatch: choose the next wave, and give each of its tasks an allowance."""

import logging
from collections import Counter

from ..config.settings import roster_of
from ..schema.dag import plan_problems
from ..schema.errors import InputError
from ..schema.evidence import Evidence
from ..schema.state import State, Update
from ..schema.task import Dependency, Job, Task
from ..schema.usage import FREE, Allowance
from . import each_file
from .budget import Budget, funded
from .kinds import KINDS
from .memory import Memory
from .rows import require_room, unfunded
from .run import Run
from .scheduling import WAVE, by_priority, given, settle

log = logging.getLogger(__name__)


def dispatch(state: State, run: Run) -> Update:
    _refuse_unsound(state, run)
    tasks, evidence = dict(state.tasks), dict[str, Evidence]()
    budget = KINDS[state.turn.kind].budget(run, state.usage)
    while True:
        # Without a review, a dependency that found nothing has no better result to wait for.
        tasks, ready = settle(tasks, may_wait=run.engine.reviews_meaning)
        if counting := next((task for task in ready if task.for_each_file), None):
            tasks |= _expanded_or_counted(counting, tasks, evidence, state, run)
        elif (wave := _next_wave(ready, tasks, budget, state, run)) is not None:
            break
    changed = {id_: task for id_, task in tasks.items() if task is not state.tasks.get(id_)}
    for name, kind in KINDS.items():
        kind.announce([task for task in changed.values() if task.kind == name], run)
    return {"tasks": changed, "evidence": evidence, "wave": wave}


def _refuse_unsound(state: State, run: Run) -> None:
    """A server's caller can write tasks straight into the state."""
    asked = [task for task in state.tasks.values() if not task.needs]
    if faults := plan_problems(asked, roster_of(run.settings), run.settings.max_sub_questions):
        raise InputError(f"The plan can't be run. {' '.join(faults)}")
    require_room(max(Counter(task.parent for task in state.tasks.values() if task.needs).values(), default=0), run)


def _expanded_or_counted(
    task: Task, tasks: dict[str, Task], evidence: dict[str, Evidence], state: State, run: Run
) -> dict[str, Task]:
    """What becomes of a sub-question that is asked of each file. Its counts are added to `evidence`."""
    if not (rows := [row for row in tasks.values() if row.parent == task.id]):
        return each_file.expanded(task, run)
    counted, counts = each_file.counted(task, rows, given(task, tasks), state.turn.query)
    evidence |= {count.id: count for count in counts}
    gone = {claim.id for claim in task.claims} - {claim.id for claim in counted.claims}
    others = (other for other in tasks.values() if gone and not other.needs)
    return {other.id: each_file.without_stale(other, gone, state) for other in others} | {task.id: counted}


def _next_wave(
    ready: list[Task], tasks: dict[str, Task], budget: Budget, state: State, run: Run
) -> dict[str, Allowance] | None:
    """Rows go first, and their review as soon as it is worth a call. None if `tasks` changed and must settle again."""
    unfinished = [task for task in tasks.values() if task.status == "pending" and not task.needs]
    reviews = [task.needs.review for task in tasks.values() if task.needs and task.status == "answered"]
    if rows := [task for task in ready if task.needs]:
        held = sum(reviews, FREE) + run.engine.least_task() * sum(not task.for_each_file for task in unfinished)
        wave = {} if len(reviews) >= WAVE // 2 else funded(rows, budget.for_work - held, WAVE)
        log.info("Run %s: %d rows wait, and %d are sent.", run.id, len(rows), len(wave))
        if wave or reviews:
            return wave
        tasks |= {task.id: unfunded(task) for task in rows}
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
    """What each worker of the chosen wave is sent, most urgent first."""
    tasks = [state.tasks[id_] for id_ in state.wave]
    # A server's caller can write a wave of any size and cost into the state, and a resume can lower the budget.
    asked, limit = sum(not task.needs for task in tasks), run.settings.max_sub_questions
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
            memory=memory.near(task) if memory and not task.needs else (),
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
