"""How far a run has come, worked out from its events. The terminal and the app both show this one account."""

from pydantic import TypeAdapter

from ..nodes.rows.tasks import filled_events
from ..schema import events
from ..schema.grid import Column, GridCell
from ..schema.state import State
from ..schema.task import KindName, PlanEntry, entries
from ..schema.usage import Allowance, Phase, Usage

read_event = TypeAdapter[events.Event](events.Event).validate_python


def events_so_far(state: State, budget: Allowance) -> list[events.Event]:
    """Return the events that bring a listener up to date with a saved state."""
    if not (turn := state.turn).query:
        return []
    began = events.Began(run_id=turn.run_id, kind=turn.kind, query=turn.query, budget=budget)
    planned = events.Planned(plan=entries(state.tasks))
    return [began, planned, *filled_events(state.tasks.values()), events.Spent(usage=state.usage)]


class RunProgress:
    """One thread writes it while others read, so a change replaces a collection and never alters one."""

    def __init__(self) -> None:
        self.has_events = False
        self.kind: KindName = "question"
        self.phase: Phase | None = None
        self.indexing: events.Indexing | None = None
        self.plan: dict[str, PlanEntry] = {}
        self.rounds = 0
        self.usage = Usage()
        self.budget: Allowance | None = None
        self.columns: tuple[Column, ...] = ()
        self.rows: dict[str, dict[str, GridCell]] = {}
        """The cells that are settled, by row and column."""
        self.rows_done = (0, 0)
        """How many rows have all their cells, and how many rows there are."""
        self.warnings: tuple[str, ...] = ()
        self._is_done: dict[tuple[str, str], bool] = {}
        """By first column and label, since two sub-questions may each ask their own columns of one file."""
        self._started = frozenset[str]()

    @property
    def running(self) -> frozenset[str]:
        """The ids of the tasks that are being worked on, and of the sub-questions whose rows are."""
        (done, total), plan = self.rows_done, self.plan.values()
        pending = {entry.id for entry in plan if entry.status == "pending"}
        due = (e.id for e in plan if e.for_each_file and e.id in pending and pending.isdisjoint(e.dependencies))
        return self._started.union(due) if done < total else self._started

    def take(self, event: events.Event) -> None:
        self.has_events = True
        match event:
            case events.Indexing():
                self.indexing = event
            case events.Began():
                self.kind, self.budget, self.usage, self.indexing = event.kind, event.budget, Usage(), None
                self.phase = self.phase or "plan"
            case events.PhaseStarted():
                self.phase, self.indexing = event.phase, None
            case events.Planned():
                self.phase, self.plan, self.indexing = "execute", {entry.id: entry for entry in event.plan}, None
            case events.Verified():
                self.rounds, self.plan = event.number, {entry.id: entry for entry in event.plan}
            case events.TaskStarted(task=task):
                self.phase, self._started, self.indexing = "execute", self._started | {task.id}, None
                self.plan = self.plan | {task.id: task}
            case events.TaskFinished(task=task):
                self._started -= {task.id}
                self.plan = self.plan | {task.id: task}
            case events.Filled():
                self._fill(event)
            case events.Spent():
                self.usage += event.usage
            case events.Warned():
                self.warnings = (*self.warnings, event.message)

    def _fill(self, event: events.Filled) -> None:
        names = {column.name for column in event.columns}
        rows = dict(self.rows)
        for row in event.rows:
            others = {name: cell for name, cell in rows.get(row.label, {}).items() if name not in names}
            rows[row.label] = others | {cell.column: cell for cell in row.cells}
            self._is_done[event.columns[0].name, row.label] = len(row.cells) == len(names)
        self.columns = tuple({column.name: column for column in (*self.columns, *event.columns)}.values())
        self.rows, self.rows_done = rows, (sum(self._is_done.values()), len(self._is_done))
