"""Turns a plain function of the state and a `Run` into a LangGraph node.

The node works under both `invoke` and `ainvoke`. It logs its step, saves what it spends, sends the events for its
spending and warnings, and writes its update as plain JSON.
"""

import logging
import time
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any

from langchain_core.runnables import RunnableLambda
from langgraph.config import get_config, get_stream_writer
from langgraph.runtime import get_runtime
from pydantic_core import to_jsonable_python

from ..nodes.run import Run
from ..schema.events import Event, Spent, Warned
from ..schema.record import Json
from ..schema.state import OVERWRITE, State, Update, combined
from ..schema.text import with_text
from ..schema.usage import Usage
from .spending import StepSpending, clear_spending
from .threads import off_loop

Node = RunnableLambda[Any, Json]
Step = Callable[[State, Run], Update]
MakeRun = Callable[[str, dict[str, object]], Run]
"""Makes a `Run` from a run's id and its caller's context."""
RUN_ID = "vmao_run_id"
"""The key under `configurable` by which a caller names a run."""

log = logging.getLogger(__name__)


def first_node(step: Step, make_run: MakeRun) -> Node:
    """Return a node that starts a new run under the caller's context, and calls `step(state, run)`."""

    def call(state: State) -> Json:
        run = make_run(get_config().get("configurable", {}).get(RUN_ID) or new_run_id(), caller_context())
        return as_writes(announce(run_step(step.__name__, partial(step, state), run), run))

    return runnable(step.__name__, call)


def node(step: Step, make_run: MakeRun) -> Node:
    """Return a node that calls `step(state, run)` for the run that the state belongs to."""

    def call(state: State) -> Json:
        state, run, context_update = continue_run(state, make_run)
        update = announce(run_step(step.__name__, partial(step, state), run), run)
        if update.get("report") and (store := get_runtime().store):
            clear_spending(store, run.id)
        return as_writes(combined([context_update, update]))

    return runnable(step.__name__, call)


def new_run_id() -> str:
    return uuid.uuid4().hex[:12]


def event_writer() -> Callable[[Event], None]:
    """Return a function that sends an event to the current run's `custom` stream."""
    write = get_stream_writer()
    return lambda event: write(event.model_dump(mode="json"))


def caller_context() -> dict[str, object]:
    """Return the settings that the caller has chosen for this run."""
    context: Any = get_runtime().context
    return {key: value for key, value in dict(context or {}).items() if value is not None}


def continue_run(state: State, make_run: MakeRun) -> tuple[State, Run, Json]:
    """Return the state, its `Run`, and an update that records any context that was changed on resuming."""
    turn = state.turn
    changes = {key: value for key, value in caller_context().items() if turn.overrides.get(key) != value}
    run = make_run(turn.run_id, turn.overrides | changes)
    if not changes:
        return state, run, {}
    turn = turn.but(overrides=run.overrides)
    warning = f"The run was resumed with another context, which changed: {', '.join(changes)}."
    state = state.model_copy(update={"turn": turn, "warnings": [*state.warnings, warning]})
    return state, run, announce(_as_json({"turn": turn, "warnings": [warning]}), run)


def run_step(name: str, work: Callable[[Run], Update], run: Run) -> Json:
    """Do one step's work, saving what it spends as it goes, and return its update as JSON."""
    runtime, started = get_runtime(), time.monotonic()
    assert runtime.execution_info, "only inside a step"
    spending = StepSpending(runtime.store, run.id, f"{runtime.execution_info.task_id} {name}")
    log.debug("Run %s: %s began.", run.id, name)
    update = work(replace(run, new_meter=spending.meter))
    spending.check()
    usage, seconds = update.get("usage", Usage()), time.monotonic() - started
    spent = f"{usage.total_tokens:,} tokens, {usage.model_calls} model calls and {usage.tool_calls} tool calls"
    log.info("Run %s: %s took %.2f s, %s.", run.id, name, seconds, spent)
    return _as_json(update)


def _as_json(update: Update) -> Json:
    # Postgres refuses a NUL in JSON.
    return {
        key: value if key == "messages" else with_text(to_jsonable_python(value), lambda text: text.replace("\0", ""))
        for key, value in update.items()
    }


def announce(update: Json, run: Run) -> Json:
    """Send the events for an update's spending and warnings, and return the update."""
    if (usage := update.get("usage")) and (usage["model_calls"] or usage["tool_calls"]):
        run.emit(Spent(usage=usage))
    for message in dict.fromkeys(update.get("warnings", ())):
        log.warning("Run %s: %s", run.id, message)
        run.emit(Warned(message=message))
    return update


def as_writes(update: Json) -> Json:
    """Return the writes that LangGraph takes for an update. A channel that it `replaces` is overwritten."""
    replaced = update.get("replaces", ())
    writes = {key: {OVERWRITE: value} if key in replaced else value for key, value in update.items()}
    writes.pop("replaces", None)
    # LangGraph would take a sub-question of this id for an order to replace them all. As pairs, they are safe.
    if "tasks" not in replaced and OVERWRITE in update.get("tasks", ()):
        writes["tasks"] = list(update["tasks"].items())
    return writes


def runnable(name: str, call: Callable[[Any], Json], acall: Callable[[Any], Awaitable[Json]] | None = None) -> Node:
    """Return `call` as a node. Under `ainvoke` it runs on a thread, unless `acall` is given."""

    async def on_a_thread(value: Any) -> Json:
        return await off_loop(partial(call, value))

    made = RunnableLambda(call, acall or on_a_thread, name=name)
    # LangGraph would otherwise parse each function's source, in search of subgraphs.
    made.deps = []
    return made
