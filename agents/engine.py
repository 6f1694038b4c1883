"""The one protocol through which nodes reach judgement."""

from collections.abc import Callable, Sequence
from typing import Protocol

from ..schema.evidence import Statement
from ..schema.rows import RowTask
from ..schema.state import State
from ..schema.submissions import Answer, Draft, Plan, Replan, Verdicts
from ..schema.task import Task
from ..schema.usage import Allowance, Needs
from .meter import Meter
from .rows.attempt import RowAttempt
from .workspace import Workspace


class Engine(Protocol):
    """Any method may raise `ModelFailure`. A `check` returns a submission's problems, for the engine to mend."""

    reviews_meaning: bool
    """Whether its verdicts earn a claim the mark `reviewed`."""

    def prepare(self) -> None:
        """Raise a `VmaoError` if it can't work with its settings."""

    def least_task(self) -> Allowance:
        """Return the smallest allowance with which a worker can answer a sub-question."""
        ...

    def plan(self, state: State, check: Callable[[Plan], list[str]], meter: Meter) -> Plan:
        """Return the sub-questions of the state's query."""
        ...

    def answer(self, workspace: Workspace) -> Answer:
        """Answer the workspace's sub-question, putting the claims through `workspace.submit`."""
        ...

    def needs(self, row: RowTask) -> Needs:
        """Return what the next attempt at a row's open columns will take."""
        ...

    def fill(self, attempt: RowAttempt) -> None:
        """Give a cell to each of the attempt's waiting columns."""

    def judge(self, state: State, tasks: Sequence[Task], meter: Meter) -> Verdicts:
        """Return a verdict on each of `tasks` that could be judged."""
        ...

    def replan(self, state: State, check: Callable[[Replan], list[str]], meter: Meter) -> Replan:
        """Return guidance for retries, and any new sub-questions."""
        ...

    def write(self, state: State, caveats: Sequence[str], check: Callable[[Draft], list[str]], meter: Meter) -> Draft:
        """Return a draft of the report. If it has no summary, code writes one from the claims."""
        ...

    def review(self, state: State, statements: Sequence[Statement], meter: Meter) -> set[Statement]:
        """Return the statements that say more than their claims."""
        ...
