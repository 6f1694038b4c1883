"""The graph's state.

Channels hold plain JSON, so a checkpoint names no class and opens in any later version and on any
server. LangGraph validates them into `State` on the way into each node.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Literal, TypedDict, cast

from langchain_core.messages import AnyMessage
from langgraph.channels import DeltaChannel, EphemeralValue
from langgraph.graph.message import _messages_delta_reducer  # pyright: ignore[reportPrivateUsage]
from pydantic import BaseModel, Field

from .evidence import Claim, Evidence
from .record import Json, Record
from .rounds import Round, StopReason
from .submissions import Plan, SubQuestion
from .task import Task
from .usage import Allowance, Usage

LONGEST_QUERY = 10_000
_REPLAY = 24
"""Changes between full copies of a channel, which bounds what a new turn has to read."""
# What grows is stored as changes, since SQLite would otherwise write all of it again at every step.
Messages = Annotated[list[AnyMessage], DeltaChannel(cast(Any, _messages_delta_reducer), snapshot_frequency=_REPLAY)]


def _merged(old: Json, writes: Sequence[Json]) -> Json:
    return {key: value for part in (old, *writes) for key, value in part.items()}


def _joined(old: list[str], new: list[str]) -> list[str]:
    return list(dict.fromkeys([*old, *new]))


def _summed(old: Json, new: Json) -> Json:
    return (Usage.model_validate(old) + Usage.model_validate(new)).model_dump()


class Exchange(Record):
    role: Literal["user", "report"]
    text: str


class Turn(Record):
    """One question on a thread."""

    run_id: str = ""
    query: str = ""
    overrides: dict[str, object] = {}
    conversation: tuple[Exchange, ...] = ()
    given_plan: Plan | None = None
    feedback: tuple[str, ...] = ()
    """What the user said to earlier plans for this query."""
    language: str = "en"
    assumptions: tuple[str, ...] = ()
    clarification: str = ""
    approved: bool = False


class Input(BaseModel):
    # Ephemeral, or a turn that sends `messages` would inherit the last turn's `query` and `plan`.
    query: Annotated[str, EphemeralValue] = Field(default="", description="The research question. Or send `messages`.")
    messages: Messages = Field(default=[], description="The conversation. Its last message is the question.")
    plan: Annotated[list[SubQuestion] | Json | None, EphemeralValue] = Field(
        default=None, description="Sub-questions to run in place of the planner's, such as an earlier report's `plan`."
    )


class Output(BaseModel):
    report: Json | None = Field(default=None, description="The report, for `vmao.Report.model_validate`.")
    messages: Messages = Field(default=[], description="The conversation, ending with the report as Markdown.")


class State(Input, Output):
    turn: Turn = Turn()
    tasks: Annotated[dict[str, Task], DeltaChannel(_merged, snapshot_frequency=_REPLAY)] = {}
    evidence: Annotated[dict[str, Evidence], DeltaChannel(_merged, snapshot_frequency=_REPLAY)] = {}
    reused: list[Claim] = []
    """Claims of the last turn whose sources haven't changed."""
    withdrawn: list[str] = []
    """The `assertion` of each withdrawn claim, so that no retry restores it."""
    wave: dict[str, Allowance] = {}
    rounds: list[Round] = []
    stop_reason: StopReason | None = None
    usage: Annotated[Usage, _summed] = Usage()
    warnings: Annotated[list[str], _joined] = []

    @cached_property
    def claims(self) -> dict[str, Claim]:
        """Every accepted claim."""
        found = [*self.reused, *(claim for task in self.tasks.values() for claim in task.claims)]
        return {claim.id: claim for claim in found}

    @cached_property
    def citable(self) -> dict[str, Evidence | Claim]:
        return {**self.evidence, **self.claims}

    @property
    def last_round(self) -> Round | None:
        return self.rounds[-1] if self.rounds else None

    @property
    def live(self) -> list[Task]:
        """The tasks that count towards completeness."""
        return [task for task in self.tasks.values() if task.status != "split"]


class Update(TypedDict, total=False):
    """What a node returns."""

    messages: list[AnyMessage]
    report: Json | None
    turn: Turn
    tasks: dict[str, Task]
    evidence: dict[str, Evidence]
    reused: list[Claim]
    withdrawn: list[str]
    wave: dict[str, Allowance]
    rounds: list[Round]
    stop_reason: StopReason | None
    usage: Usage
    warnings: list[str]
