"""A user's own worker, in place of the tool loop. Its claims pass the same check as any other's."""

import asyncio
import inspect
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ..prompts import escape
from ..schema.arguments import parse, schema_of
from ..schema.errors import ModelFailure, ToolError
from ..schema.record import Json
from ..schema.submissions import Answer
from ..schema.usage import Usage
from ..schema.warning_forms import WarningForm
from .briefs import worker_prompt
from .calls.tool_schemas import plain_object
from .workspace import Workspace


@dataclass(frozen=True)
class WorkerTool:
    """Call it with the arguments that `parameters`, a JSON schema, describes. It returns text for a model."""

    name: str
    description: str
    parameters: Json
    _use: Callable[[Json], str] = field(repr=False)

    def __call__(self, /, **arguments: Any) -> str:
        return self._use(arguments)


class Assignment:
    """All that a worker is handed. It finishes by calling the tool `submit_answer`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._answer: Answer | None = None
        self._over = False
        self._one_call, self._one_charge = threading.Lock(), threading.Lock()
        self.question: str = workspace.job.task.question
        self.instructions, self.brief = worker_prompt(workspace)
        self.submitted = False
        """Whether an answer has been accepted whole, so that the worker can stop."""
        specs = [(t.name, t.description, plain_object(t.parameters)) for t in workspace.tools.values()]
        specs.append((Answer.tool, Answer.__doc__ or "", schema_of(Answer)))
        self.tools = {name: WorkerTool(name, text, schema, partial(self._use, name)) for name, text, schema in specs}

    @property
    def tokens_left(self) -> int:
        return self._workspace.meter.left.tokens

    @property
    def seconds_left(self) -> float:
        return self._workspace.meter.seconds_left

    def spend(self, input_tokens: int, output_tokens: int, cost_usd: float | None = None) -> None:
        """Report one model call. Once the allowance is gone, only `submit_answer` still works."""
        meter, total = self._workspace.meter, input_tokens + output_tokens
        if min(input_tokens, output_tokens, cost_usd or 0) < 0:
            raise ValueError("what was spent can't be negative")
        with self._one_charge:
            if cost_usd is None and meter.allowance.usd is not None:
                meter.warnings.append(WarningForm.WORKER_WITHOUT_COST.format(agent=self._agent))
            meter.usage += Usage(
                total_tokens=total,
                output_tokens=output_tokens,
                cost_usd=cost_usd,
                by_phase={meter.phase: total},
                model_calls=1,
            )

    @property
    def _agent(self) -> str:
        return self._workspace.job.task.agent_type

    def _use(self, name: str, arguments: Json) -> str:
        with self._one_call:
            if self._over:
                raise ModelFailure("this assignment has ended")
            try:
                return self._submit(arguments) if name == Answer.tool else self._research(name, arguments)
            except ToolError as error:
                return f"Error: {escape(error)}"

    def _research(self, name: str, arguments: Json) -> str:
        left = self._workspace.meter.left
        if left.tokens <= 0 or (left.usd is not None and left.usd <= 0):
            raise ToolError("Your allowance is spent. Call submit_answer.")
        return self._workspace.use(name, arguments)[0]

    def _submit(self, arguments: Json) -> str:
        self._answer = parse(Answer, arguments)
        problems = self._workspace.submit(self._answer)
        self.submitted = not problems
        return "\n".join(problems) or "Accepted."

    def _carry_out(self, worker: Callable[["Assignment"], object]) -> Answer:
        def work() -> None:
            try:
                if inspect.iscoroutine(outcome := worker(self)):
                    asyncio.run(outcome)
            except ModelFailure:
                raise
            except (Exception, SystemExit) as error:  # Only its name: a provider's message may echo a key.
                raise ModelFailure(f"the {self._agent} worker raised {type(error).__name__}") from error

        meter = self._workspace.meter
        try:
            meter.in_time(work)
        finally:
            # A thread can't be stopped, so a late worker is shut out of the workspace instead.
            with self._one_call:
                self._over = True
            if self.tokens_left < 0:
                meter.warnings.append(WarningForm.WORKER_OVER_BUDGET.format(agent=self._agent))
        if self._answer is None:
            raise ModelFailure(f"the {self._agent} worker made no valid submit_answer call")
        return self._answer


def run_worker(workspace: Workspace) -> Answer:
    """Have the agent's own `worker` answer. Raises `ModelFailure` if it fails, is late or submits nothing."""
    assert workspace.agent.worker, "only for an agent that has one"
    return Assignment(workspace)._carry_out(workspace.agent.worker)  # pyright: ignore[reportPrivateUsage]
