"""The graph's state.

Channels hold plain JSON, so a checkpoint names no class and opens in any later version and on any
server. LangGraph validates them into `State` on the way into each node.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial, reduce
from typing import Annotated, Any, Literal, TypedDict, cast

from langchain_core.messages import AnyMessage, RemoveMessage, convert_to_messages
from langgraph.channels import DeltaChannel, EphemeralValue
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from pydantic import BaseModel, BeforeValidator, Field

from .audit import Audit, AuditRequest
from .evidence import Claim, Evidence
from .grid import Change, GridRequest
from .record import Json, Record, content_id
from .rounds import Round, StopReason
from .submissions import Plan, SubQuestion
from .task import KindName, Task
from .usage import Allowance, Usage

LONGEST_QUERY = 10_000
SHOWN_ROWS = 40
OVERWRITE = "__overwrite__"
"""The one key of a write that replaces a channel's value, in place of being merged into it."""
_SNAPSHOT_EVERY = 24
"""Changes between full copies of a channel, which bounds what a new turn has to read."""


def _merge_messages(old: list[Any], writes: Sequence[Any]) -> list[Any]:
    """Add messages, or replace or remove them by id. Unlike `add_messages`, it gives the same ids on every replay."""
    new = [each for write in writes for each in (cast(list[Any], write) if isinstance(write, list) else [write])]
    kept: Json = {}
    for message in convert_to_messages([*old, *new]):
        id_ = message.id or content_id("m", next(reversed(kept), ""), message.text)
        if not isinstance(message, RemoveMessage):
            kept[id_] = message if message.id else message.model_copy(update={"id": id_})
        elif id_ == REMOVE_ALL_MESSAGES:
            kept.clear()
        else:
            kept.pop(id_, None)
    return list(kept.values())


class _CachedJson(dict[str, Any]):
    """A record's JSON in a channel. It keeps the validated record, so a large plan isn't validated at each step."""

    record: Record | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def _cached(value: Any) -> Any:
    return _CachedJson(cast(Json, value)) if type(value) is dict else value


def _validated_once(type_: type[Record]) -> BeforeValidator:
    def validated(value: object) -> object:
        if isinstance(value, _CachedJson):
            value.record = value.record or type_.model_validate(value)
            return value.record
        return value

    return BeforeValidator(validated)


def _merge_records(old: Json, writes: Sequence[Json]) -> Json:
    return {key: _cached(value) for part in (old, *writes) for key, value in dict(part).items()}


def _merge_evidence(old: Json, writes: Sequence[Json]) -> Json:
    """Merge evidence by id. Where workers cite the same page, it keeps the cells that any of them quoted."""
    kept = _merge_records(old, ())
    for id_, item in (pair for write in writes for pair in dict(write).items()):
        if dict(kept.get(id_, {})).get("cells"):
            new = Evidence.model_validate(item)
            cells = {*Evidence.model_validate(kept[id_]).cells, *new.cells}
            item = new.but(cells=sorted(cells, key=lambda cell: cell.span)).model_dump(mode="json")
        kept[id_] = _cached(item)
    return kept


def _merge_warnings(old: list[str], new: list[str]) -> list[str]:
    return list(dict.fromkeys([*old, *new]))


def _add_usage(old: Json, new: Json) -> Json:
    return (Usage.model_validate(old) + Usage.model_validate(new)).model_dump()


def combined(updates: Iterable[Json]) -> Json:
    """Return one update, as plain JSON, with the effect that these would have in turn."""
    writes: dict[str, list[Any]] = {}
    for update in updates:
        for key, value in update.items():
            writes.setdefault(key, []).append(value)
    folds: dict[str, Callable[[list[Any]], Any]] = {
        "tasks": partial(_merge_records, {}),
        "evidence": partial(_merge_evidence, {}),
        "usage": partial(reduce, _add_usage),
        "warnings": partial(reduce, _merge_warnings),
    }
    return {key: folds[key](values) if key in folds else values[-1] for key, values in writes.items()}


class Exchange(Record):
    role: Literal["user", "report"]
    text: str


class Turn(Record):
    """One question, grid or audit on a thread."""

    run_id: str = ""
    kind: KindName = "question"
    query: str = ""
    overrides: dict[str, object] = {}
    conversation: tuple[Exchange, ...] = ()
    given_plan: Plan | None = None
    feedback: tuple[str, ...] = ()
    """What the user said to earlier plans for this query."""
    language: str = "en"
    assumptions: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()
    """What the planner saw that the sources lack."""
    clarification: str = ""
    approved: bool = False
    title: str = ""
    kept_assumptions: tuple[str, ...] = ()
    """These two are the last report's, which a follow-up keeps."""
    grid: GridRequest | None = None
    dropped: tuple[Change, ...] = ()
    """The cells of the last grid whose rows are gone."""
    audit: Audit | None = None
    """The document, and once it is planned, code's verdict on each figure."""


# What grows is stored as changes, since SQLite would otherwise write all of it again at every step.
Messages = Annotated[list[AnyMessage], DeltaChannel(_merge_messages, snapshot_frequency=_SNAPSHOT_EVERY)]


_Task = Annotated[Task, _validated_once(Task)]
_Evidence = Annotated[Evidence, _validated_once(Evidence)]


class Input(BaseModel):
    # Ephemeral, or a turn that sends `messages` would inherit the last turn's `query` and `plan`.
    query: Annotated[str, EphemeralValue] = Field(default="", description="The research question. Or send `messages`.")
    messages: Messages = Field(default=[], description="The conversation. Its last message is the question.")
    plan: Annotated[list[SubQuestion] | list[Any] | Json | None, EphemeralValue] = Field(
        default=None, description="Sub-questions to run in place of the planner's, such as an earlier report's `plan`."
    )
    grid: Annotated[GridRequest | Json | None, EphemeralValue] = Field(
        default=None, description="In place of a question: the `columns` to fill for each file, or for named `rows`."
    )
    audit: Annotated[AuditRequest | Json | None, EphemeralValue] = Field(
        default=None, description="In place of a question: the `text` of a document whose figures are to be tied out."
    )


class Output(BaseModel):
    report: Json | None = Field(default=None, description="The report, for `vmao.Report.model_validate`.")
    messages: Messages = Field(default=[], description="The conversation, ending with the report as Markdown.")


class State(Input, Output):
    """What the nodes read and update."""

    turn: Turn = Turn()
    tasks: Annotated[dict[str, _Task], DeltaChannel(_merge_records, snapshot_frequency=_SNAPSHOT_EVERY)] = {}
    evidence: Annotated[dict[str, _Evidence], DeltaChannel(_merge_evidence, snapshot_frequency=_SNAPSHOT_EVERY)] = {}
    reused: list[Claim] = []
    """Claims of the last turn whose sources haven't changed."""
    withdrawn: list[str] = []
    """The `assertion_id` of each withdrawn claim, so that no retry restores it."""
    wave: dict[str, Allowance] = {}
    rounds: list[Round] = []
    stop_reason: StopReason | None = None
    usage: Annotated[Usage, _add_usage] = Usage()
    warnings: Annotated[list[str], _merge_warnings] = []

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

    @cached_property
    def planned(self) -> list[Task]:
        """The tasks of the plan, without the rows into which a sub-question was expanded."""
        return [task for task in self.tasks.values() if not task.parent]

    @property
    def live(self) -> list[Task]:
        """The tasks that count towards completeness."""
        return [task for task in self.planned if task.status != "split"]

    def answering_rows(self, parent: str) -> list[Task]:
        """Return the first rows of a sub-question that have an answer other than no."""
        rows = [(task, task.row.cells.values()) for task in self.tasks.values() if task.row and task.parent == parent]
        return [task for task, cells in rows if any(c.claims and c.value is not False for c in cells)][:SHOWN_ROWS]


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
    replaces: tuple[str, ...]
    """Tasks, evidence, usage and warnings are merged into the state's, unless this names them."""
