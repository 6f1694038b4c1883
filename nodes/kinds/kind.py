"""What each kind of plan provides to the nodes."""

from collections.abc import Callable
from dataclasses import dataclass

from ...agents.meter import Meter
from ...config.settings import Settings
from ...schema.evidence import Citable
from ...schema.record import Json
from ...schema.rounds import StopReason
from ...schema.state import State, Turn, Update
from ...schema.task import Job, Task
from ...schema.usage import Usage
from ..rules.budget import NO_RESERVES, Budget
from ..rules.stopping import Progress
from ..run import Run


@dataclass(frozen=True)
class Kind:
    request: Callable[[State, Run], Turn | None]
    """The turn that the input asks for, or None if it is another kind's. It refuses before any file is read."""
    plan: Callable[[State, Run], Update]
    """Make the tasks. The state still has the thread's last report."""
    attempt: Callable[[Job, Run, Meter], tuple[Task, Citable]]
    """Work on a task once. Returns it as it then stands, and all that its claims may cite."""
    stop_reason: Callable[[Progress, Settings], StopReason | None]
    assemble: Callable[[State, Run, Meter], Json]
    """The report's own fields. Those that every report has are added to them."""
    after_review: Callable[[Task, Run], Task] = lambda task, run: task
    """A task once the verifier has judged it, or has withdrawn one of its claims."""
    announce: Callable[[list[Task], Run], None] = lambda tasks, run: None
    """Send any events of its own for tasks that have changed."""
    is_written: bool = False
    """Whether a model writes the result, for which a share of the budget is then held back."""

    def budget(self, run: Run, spent: Usage) -> Budget:
        """Return what is left of the run's limit after `spent`."""
        # Tasks that code plans each say what their review needs, so nothing is held back for them all.
        return Budget(run.settings, spent, run.reserves if self.is_written else NO_RESERVES)
