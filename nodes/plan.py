"""The `plan` node: make the run's tasks."""

from ..schema.events import Planned
from ..schema.state import State, Update
from ..schema.task import entries
from .kinds import KINDS
from .run import Run


def plan(state: State, run: Run) -> Update:
    """Have the run's kind make its tasks, and announce them."""
    update = KINDS[state.turn.kind].plan(state, run)
    run.emit(Planned(plan=entries(update.get("tasks", {}))))
    # The kind has taken what it needs from the thread's last report.
    update["report"] = None
    return update
