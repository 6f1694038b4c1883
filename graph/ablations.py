"""The `ablate` setting, which turns parts of a run off so that a study can measure what they are worth.

Each part is swapped for one that does nothing. No node knows of it.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, cast

from ..agents.engine import Engine
from ..agents.meter import Meter
from ..agents.workspace import Workspace
from ..config.settings import Settings
from ..grounding.claims import as_claim
from ..nodes.rules.draft_check import DraftCheck
from ..nodes.run import Run
from ..schema.evidence import Claim, Rejection, Statement
from ..schema.submissions import Draft, DraftClaim, Verdicts
from ..schema.task import Job
from ..tools.tool import Tool


def ablated(run: Run) -> Run:
    """Return `run` without the parts that its settings ablate, and with a warning that names them."""
    if not (off := run.settings.ablate):
        return run
    warning = f"This run was made for a study, without: {', '.join(off).replace('_', ' ')}."
    run = replace(run, new_workspace=_AblatedWorkspace, warnings=(warning,))
    if "verifier" in off:
        engine, reserves = cast(Engine, _NoVerifier(run.engine)), run.reserves._replace(verifying=0)
        run = replace(run, engine=engine, reserves=reserves, has_verifier=False)
    if "writer" in off:
        run = replace(run, engine=cast(Engine, _NoWriter(run.engine)), reserves=run.reserves._replace(writing=0))
    return replace(run, draft_check=_NoDraftCheck) if "claim_check" in off else run


class _WrappedEngine:
    """Passes on to an engine all that a subclass doesn't define."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)


class _NoVerifier(_WrappedEngine):
    reviews_meaning = False

    def judge(self, *_: object) -> Verdicts:
        return Verdicts(verdicts=())

    def review(self, *_: object) -> set[Statement]:
        return set()


class _NoWriter(_WrappedEngine):
    def write(self, *_: object) -> Draft:
        return Draft(summary=())


class _AblatedWorkspace(Workspace):
    def __init__(self, job: Job, tools: Iterable[Tool], meter: Meter, settings: Settings) -> None:
        job = job.but(dependencies=()) if "dependency_context" in settings.ablate else job
        job = job.but(memory=()) if "memory" in settings.ablate else job
        super().__init__(job, tools, meter, settings)

    def ground(self, draft: DraftClaim, query: str) -> Claim | Rejection:
        if "claim_check" not in self.settings.ablate:
            return super().ground(draft, query)
        return as_claim(draft.text, [c for c in draft.citations if c.id in self.shown], self.shown)


class _NoDraftCheck(DraftCheck):
    checks_figures = False

    def redact(self, text: str) -> str:
        return text

    def problem_with(self, statement: Statement, label: str) -> str | None:
        return None if set(statement.claims) <= self.state.claims.keys() else "It cites an unknown claim."
