"""The node that runs a wave's jobs side by side.

Each job is a LangGraph task, and is saved as it ends. With a `Send` for each, LangGraph would either start a thread for
every job, or save none until all had begun.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from langgraph.config import get_config
from langgraph.func import task

from ..nodes.run import Run
from ..schema.record import Json
from ..schema.state import State, Update, combined
from ..schema.task import Job
from .binding import MakeRun, Node, announce, as_writes, caller_context, continue_run, run_step, runnable
from .threads import aresults, off_loop, results


def parallel_node(
    step: Callable[[Job, Run], Update], make_run: MakeRun, *, for_each: Callable[[State, Run], list[Job]]
) -> Node:
    """Return a node that calls `step(job, run)` for each job of `for_each(state, run)`, `max_concurrent` at a time."""

    def prepare(state: State | Json) -> tuple[list[Job], Run, Json]:
        if isinstance(state, State):
            state, run, context_update = continue_run(state, make_run)
            return for_each(state, run), run, context_update
        # A run that vmao 0.1 stopped in a wave holds a `Send` for each job.
        job = Job.model_validate(state)
        return [job], make_run(job.run_id, job.overrides | caller_context()), {}

    def work(job: Job, run: Run) -> Json:
        return run_step(job.task.id, partial(step, job), run)

    def call(state: State | Json) -> Json:
        jobs, run, context_update = prepare(state)
        if _has_one_thread():
            return _merge(context_update, jobs, [announce(work(job, run), run) for job in jobs])

        @task
        def attempt(job: Job) -> Json:
            return work(job, run)

        ended = results(map(attempt, jobs), run.settings.max_concurrent)
        return _merge(context_update, jobs, [announce(update, run) for update in ended])

    async def acall(state: State | Json) -> Json:
        if _has_one_thread():
            return await off_loop(partial(call, state))
        jobs, run, context_update = await off_loop(partial(prepare, state))

        @task
        async def attempt(job: Job) -> Json:
            return await off_loop(partial(work, job, run))

        start: Any = attempt  # On an event loop it gives asyncio's futures, whatever its type says.
        ended = aresults(map(start, jobs), run.settings.max_concurrent)
        return _merge(context_update, jobs, [announce(update, run) async for update in ended])

    return runnable(step.__name__, call, acall)


def _has_one_thread() -> bool:
    """Whether the caller lets LangGraph run only one thing at a time, so that a node can't wait for a task."""
    return get_config().get("max_concurrency") == 1


def _merge(first: Json, jobs: list[Job], updates: list[Json]) -> Json:
    """Combine the updates in the order of their jobs, so that a report doesn't depend on which ended first."""
    by_task = {id_: update for update in updates for id_ in update["tasks"]}
    return as_writes(combined([first, *(by_task[job.task.id] for job in jobs)]))
