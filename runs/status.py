"""Whether a run is running, waiting, stopped or finished, and what it has done so far."""

from collections import ChainMap
from dataclasses import dataclass, field, replace
from typing import Literal

from ..config.settings import Settings
from ..graph.builder import build_graph
from ..graph.spending import saved_spending
from ..schema.dag import ancestors
from ..schema.events import Filled
from ..schema.record import Json
from ..schema.state import State
from ..schema.task import PlanEntry
from ..schema.usage import Allowance
from .background import RunProcess
from .execution import thread_of
from .progress import RunProgress, events_so_far
from .store import Runs, SavedRun

Stage = Literal[
    "running",
    "elsewhere",  # running in another process, such as a terminal's
    "waiting",  # for its plan to be approved
    "stopped",  # and can be resumed
    "refused",  # or stopped before anything was saved
    "finished",
]


@dataclass(frozen=True)
class RunStatus:
    run: SavedRun
    stage: Stage
    error: str = ""
    progress: RunProgress = field(default_factory=RunProgress)
    state: State = field(default_factory=State)
    request: Json | None = None
    """The plan that waits for approval."""

    @property
    def budget(self) -> Allowance:
        limits = self.run.settings
        tokens = limits.get("max_total_tokens", Settings.model_fields["max_total_tokens"].default)
        return self.progress.budget or Allowance(tokens=tokens, usd=limits.get("max_cost"))

    @property
    def phases_done(self) -> set[str]:
        """The phases that it has been through. Reading the files, which comes before them all, is the empty name."""
        plan, rounds = self.progress.plan.values(), self.state.rounds
        is_done = {
            "": self.progress.budget,
            "plan": plan,
            "execute": any(entry.attempts for entry in plan),
            "verify": rounds or any(entry.score is not None for entry in plan),
            "replan": any(entry.attempts > 1 for entry in plan) or any(round_.added for round_ in rounds),
            "synthesize": self.stage == "finished",
        }
        return {phase for phase, done in is_done.items() if done}

    def layers(self) -> list[list[PlanEntry]]:
        """Return the plan by depth: first what depends on nothing, then what depends only on that, and so on."""
        plan, depths = self.progress.plan, dict[str, int]()
        for id_ in ancestors(plan.values()):
            depths[id_] = 1 + max((depths[parent] for parent in plan[id_].dependencies), default=-1)
        return [[entry for entry in plan.values() if depths[entry.id] == n] for n in sorted(set(depths.values()))]


def status_of(run: SavedRun, process: RunProcess | None, runs: Runs) -> RunStatus:
    """Return a run's stage, and its progress if `process` is running it. Its checkpoint is not read."""
    if run.finished:
        return RunStatus(run, "finished")
    if process and not process.ended.is_set():
        return RunStatus(run, "running", progress=process.progress)
    error = process.error if process else ""
    if run.id not in runs:
        return RunStatus(run, "refused", error)
    if runs.is_running(run.id):
        return RunStatus(run, "elsewhere")
    run = runs.get(run.id)  # It may have ended since it was read.
    return RunStatus(run, "finished" if run.finished else "waiting" if run.status == "waiting" else "stopped", error)


def with_checkpoint(status: RunStatus, runs: Runs) -> RunStatus:
    """Return `status` with the run's last saved state, which also gives its progress unless it is running here."""
    # A grid's or an audit's state is large, and while it runs here its events tell enough.
    if status.stage == "running" and status.run.kind != "question":
        return status
    saved = build_graph(runs.settings, runs.checkpointer, store=runs.store).get_state(thread_of(status.run.id))
    values: Json = dict(saved.values)
    if saved.next:
        # In the middle of a wave, each attempt that has ended is saved apart from the state, and so is what was spent.
        writes = (last := runs.checkpointer.get_tuple(saved.config)) and last.pending_writes
        ended = [update["tasks"] for _, channel, update in writes or () if channel == "__return__"]
        values["tasks"] = dict(ChainMap[str, Json](*ended, values.get("tasks", {})))
        values["usage"] = saved_spending(runs.store, status.run.id)
    state = State.model_validate(values)
    for event in events_so_far(state, status.budget) if status.stage != "running" else ():
        if status.stage != "finished" or not isinstance(event, Filled):  # A finished grid's cells are in its report.
            status.progress.take(event)
    return replace(status, state=state, request=saved.interrupts[0].value if saved.interrupts else None)
