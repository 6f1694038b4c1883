"""Taking a run of any kind through the graph, and saving it as it goes."""

import json
import logging
import re
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.runnables import RunnableConfig
from langgraph.types import Command

from ..config.settings import Settings, with_changes
from ..graph.binding import RUN_ID, new_run_id
from ..graph.builder import Graph, build_graph
from ..report.report import Report
from ..schema.errors import ApprovalNeeded, InputError, VmaoError
from ..schema.record import Json
from ..schema.state import State
from ..schema.usage import Allowance
from .databases import open_runs
from .progress import events_so_far
from .signoffs import carry_signoffs, signed
from .store import Runs, SavedRun, saveable

OnEvent = Callable[[Json], None]

log = logging.getLogger(__name__)


def settings_for(keys: Json, settings: Settings | None = None, earlier: str | None = None) -> Settings:
    """Return `settings`, or else those of the run `earlier`, or else the usual ones, with `keys` changed."""
    if settings:
        return with_changes(settings, **keys) if keys else settings
    settings = Settings(**keys)
    if not earlier:
        return settings
    with open_runs(settings) as runs:
        run = runs.get(earlier)
    # Another settings file wins over the earlier run's settings, as a flag does.
    if "config" in keys and str(settings.config) != run.settings.get("config"):
        keys = {key: getattr(settings, key) for key in settings.model_fields_set}
    return run.restored({"approve": False} | keys)


def new_run(run_id: str | None, query: str, settings: Settings, **fields: Any) -> SavedRun:
    """Return the record of a run that starts now, under a new id for None. Raises `InputError` for a bad id."""
    if not re.fullmatch(r"\w[\w.-]{0,63}", run_id := run_id or new_run_id()):
        raise InputError("A run's id is up to 64 letters, digits, dots, hyphens and underscores.")
    (saved, unsaved), query = saveable(settings), query.replace("\0", "")
    created = datetime.now(UTC).isoformat(timespec="milliseconds")
    return SavedRun(id=run_id, query=query, created=created, settings=saved, unsaved=unsaved, **fields)


def start_run(
    run: SavedRun, start: Json, settings: Settings, on_event: OnEvent | None, earlier: Report | None = None
) -> Report:
    """Save a new run, and return its report. `start` is the graph's input, and `earlier` the report that it builds on.

    Raises `InputError` if the id is taken, and `ApprovalNeeded` if its plan waits.
    """
    with open_runs(settings) as runs, runs.lease(run.id):
        if run.id in runs:
            raise InputError(f"There is a run {run.id} already. Resume it, delete it or choose another id.")
        graph = build_graph(settings, runs.checkpointer, store=runs.store)
        if earlier:
            seed_thread(graph, run.id, earlier)
            run = run.but(earlier=earlier.run_id)
        runs.save(run)
        log.info("Run %s starts, with the %s engine.", run.id, settings.engine)
        try:
            return _run_to_end(graph, start, run, runs, on_event)
        except VmaoError as error:
            state = graph.get_state(thread_of(run.id)).values
            if not state.get("turn") or (isinstance(error, InputError) and not state.get("tasks")):
                runs.delete(run.id)  # It was refused before any work.
            raise


def continue_run(run: SavedRun, settings: Settings, reply: Any, runs: Runs, on_event: OnEvent | None) -> Report:
    """Take an unfinished run on from its checkpoint, and return its report. The caller holds its lease."""
    graph = build_graph(settings, runs.checkpointer, store=runs.store)
    saved = graph.get_state(thread_of(run.id))
    log.info("Run %s resumes at %s.", run.id, ", ".join(dict.fromkeys(saved.next)) or "its start or end")
    if on_event:
        budget = Allowance(tokens=settings.max_total_tokens, usd=settings.max_cost)
        for event in events_so_far(State.model_validate(saved.values), budget):
            on_event(event.model_dump(mode="json"))
    waits = bool(saved.interrupts) and reply is None
    runs.save(run.but(status="waiting" if waits else "unfinished"))
    if waits:
        raise ApprovalNeeded(run.id, saved.interrupts[0].value)
    start = None if saved.next or saved.values.get("turn") else run.start or {"query": run.query}
    return _run_to_end(graph, Command(resume=reply) if saved.interrupts else start, run, runs, on_event)


def _run_to_end(graph: Graph, start: Any, run: SavedRun, runs: Runs, on_event: OnEvent | None) -> Report:
    for event in graph.stream(start, thread_of(run.id), stream_mode="custom", durability="sync"):  # pyright: ignore[reportUnknownMemberType]
        if on_event:
            on_event(event)
    end = graph.get_state(thread_of(run.id))
    if end.interrupts:
        runs.save(run.but(status="waiting"))
        raise ApprovalNeeded(run.id, end.interrupts[0].value)
    report = Report.model_validate(end.values["report"])
    if report.audit:
        report = report.model_copy(update={"audit": report.audit.but(path=run.document)})
    # Before the run counts as finished, so that nobody sees it without its sign-offs.
    if report.kind == "grid" and run.earlier and runs.signoffs(run.earlier).by_target():
        report = carry_signoffs(runs.unsigned_report(run.earlier), report, runs.store)
    runs.finish(run, report)
    log.info("Run %s is %s (%s).", run.id, report.status, report.stop_reason)
    return signed(report, runs.signoffs(run.id).latest())


def thread_of(run_id: str) -> RunnableConfig:
    return {"configurable": {"thread_id": run_id, RUN_ID: run_id}}


def seed_thread(graph: Graph, run_id: str, earlier: Report) -> None:
    """Make a new run's thread end as if it had just written the report `earlier`."""
    messages = [HumanMessage(earlier.query), AIMessage(earlier.to_markdown())]
    values = {"report": earlier.model_dump(mode="json"), "messages": messages}
    graph.update_state(thread_of(run_id), values, "synthesize")


def read_plan_file(path: Path) -> Any:
    """Return the JSON of a saved plan or report. Raises `InputError` if it can't be read."""
    try:
        return json.loads(path.expanduser().read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"Can't read the plan {path}: {getattr(error, 'strerror', error)}.") from None
