"""What the builder hands every node."""

from collections.abc import Callable
from dataclasses import dataclass

from ..agents.engine import Engine
from ..agents.meter import Meter
from ..agents.workspace import Workspace
from ..config.settings import Settings
from ..schema.dag import plan_problems
from ..schema.events import Event, PhaseStarted
from ..schema.submissions import Plan
from ..schema.task import Task
from ..schema.usage import Allowance, Phase
from ..tools.toolbox import Toolbox
from .rules.budget import USUAL_RESERVES, Reserves
from .rules.draft_check import DraftCheck


@dataclass(frozen=True)
class Run:
    """Everything that a node may use besides the state."""

    id: str
    overrides: dict[str, object]
    settings: Settings
    """The operator's, narrowed by the caller's `overrides`."""
    engine: Engine
    toolbox: Toolbox
    emit: Callable[[Event], None]
    new_meter: Callable[[Phase, Allowance, float], Meter] = Meter
    """A step calls it once. After a resume, the meter starts at what that step had spent."""
    new_workspace: type[Workspace] = Workspace
    draft_check: type[DraftCheck] = DraftCheck
    reserves: Reserves = USUAL_RESERVES
    has_verifier: bool = True
    warnings: tuple[str, ...] = ()
    """What its report must say about how it was set up."""

    @property
    def has_model(self) -> bool:
        return self.settings.engine == "model"

    def start(self, phase: Phase, allowance: Allowance) -> Meter:
        """Announce that a phase has started, and return its meter."""
        self.emit(PhaseStarted(phase=phase))
        return self.new_meter(phase, allowance, self.settings.worker_timeout)

    def least(self, task: Task) -> Allowance:
        """Return the smallest allowance with which an attempt at `task` is worth making."""
        return task.needs.least if task.needs else self.engine.least_task()

    def problems_in(self, plan: Plan, *, may_be_empty: bool = False) -> list[str]:
        """Return each reason why `plan` can't run with this run's agents and limits."""
        if not plan.sub_questions and not may_be_empty:
            return ["A plan needs at least one sub-question."]
        return plan_problems(plan.sub_questions, self.toolbox.usable_agents(), self.settings.max_sub_questions)
