"""What `vmao doctor --live` pays for: one tiny question about an invented document, put to the real models."""

from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..agents.briefs import worker_prompt
from ..agents.calls.caller import Caller
from ..agents.calls.models import Model
from ..agents.dialogue import Dialogue
from ..agents.meter import Meter
from ..agents.workspace import Workspace
from ..config.settings import Settings, with_changes
from ..graph.builder import build_graph
from ..report.report import Report
from ..schema.errors import ModelFailure
from ..schema.submissions import Answer
from ..schema.task import Job, Task
from ..schema.usage import Allowance, Usage
from ..tools.toolbox import Toolbox

QUESTION = "How many crates did the Leeds depot ship in March 2025?"
DOCUMENT = "The Leeds depot shipped 4,180 crates in March 2025.\n"
TOKENS = 200_000
"""The most that all of it may use."""
SECONDS = 180


@contextmanager
def trial_settings(settings: Settings) -> Generator[Settings]:
    """Yield settings with the user's models and one invented document. Nothing of the user's is read or saved."""
    with TemporaryDirectory() as folder:
        (document := Path(folder, "depot.txt")).write_text(DOCUMENT, encoding="utf-8")
        trial = with_changes(
            settings,
            docs=[document],
            web=False,
            knowledge_bases=(),
            retrievers=(),
            home=Path(folder, "home"),
            search="keyword",
            ablate=(),
            approve=False,
            max_total_tokens=TOKENS,
            max_iterations=1,
            worker_timeout=SECONDS,
        )
        # Tables that are given as arguments are merged with those of vmao.toml, so these are emptied afterwards.
        yield trial.model_copy(update={"agents": {}, "mcp_servers": {}})


def allowance_left(trial: Settings, spent: Usage) -> Allowance:
    return Allowance(tokens=trial.max_total_tokens, usd=trial.max_cost) - spent


def try_as_worker(model: Model, meter: Meter, trial: Settings) -> None:
    """Have `model` answer as a worker with no fallback, over at least two turns. Raises a `VmaoError` if it can't."""
    toolbox, task = Toolbox(trial), Task(id="sq_001", question=QUESTION, agent_type="rag")
    toolbox.library.refresh()
    job = Job(run_id="doctor", query=QUESTION, overrides={}, task=task, allowance=meter.allowance)
    workspace = Workspace(job, toolbox.tools_for(task.agent_type), meter, trial)

    def check(answer: Answer) -> list[str]:
        first = meter.usage.model_calls == 1
        return ["This is a test of a second turn. Submit the same again."] if first else workspace.submit(answer)

    caller = Caller([replace(model, essential=True)], meter, trial.retry_delay)
    Dialogue(caller, worker_prompt(workspace), Answer, check, workspace).until_sound()
    if not workspace.claims:
        raise ModelFailure("it found no answer in a document of one line")


def run_question(trial: Settings, spent: Usage) -> Report:
    """Plan, research, verify, write and review the question, with what is left after `spent`."""
    rest = allowance_left(trial, spent)
    graph: Any = build_graph(trial.model_copy(update={"max_total_tokens": rest.tokens, "max_cost": rest.usd}))
    return Report.model_validate(graph.invoke({"query": QUESTION})["report"])
