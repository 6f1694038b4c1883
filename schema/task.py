"""A sub-question with all that has been learned about it, and the job that a worker is sent."""

from collections.abc import Iterable, Mapping
from typing import Literal

from .artifacts import Artifacts
from .evidence import Claim, ClaimKind, Rejection, Tally
from .record import Record
from .rows import RowTask
from .submissions import SubQuestion, Verdict
from .usage import Allowance, Needs

KindName = Literal["question", "grid", "audit"]
Status = Literal[
    "pending",  # to run in this round
    "answered",  # ran, and waits for a verdict
    "complete",
    "partial",
    "incomplete",
    "unverified",  # has claims, but no verdict could be had
    "failed",  # its worker ended without an answer
    "blocked",  # its dependencies gave it nothing to work from
    "skipped",  # the budget didn't reach it
    "split",  # replaced by smaller sub-questions
]


class Search(Record):
    query: str
    found: bool


class PlanEntry(SubQuestion):
    """A task as reports and progress events show it."""

    status: Status
    score: float | None
    attempts: int
    rejected_claims: int = 0


class Task(SubQuestion):
    """A sub-question or a row, with all that has been learned about it."""

    status: Status = "pending"
    attempts: int = 0
    claims: tuple[Claim, ...] = ()
    rejections: tuple[Rejection, ...] = ()
    artifacts: Artifacts = Artifacts()
    searches: tuple[Search, ...] = ()
    gaps: tuple[str, ...] = ()
    error: str = ""
    verdict: Verdict | None = None
    guidance: str = ""
    escalated: bool = False
    contested: bool = False
    """Whether a contradiction in its result has had an attempt at repair."""
    basis: tuple[str, ...] = ()
    """The dependencies' claims that its last attempt was shown."""
    kind: KindName = "question"
    """Which kind of plan knows how to do it. A row that a question asks for is a grid's."""
    needs: Needs | None = None
    """What the next attempt at a row will take."""
    row: RowTask | None = None

    @property
    def is_row(self) -> bool:
        """Whether code planned it, as a grid's row or a document's part. Any other task is a sub-question."""
        return self.needs is not None

    @property
    def parent(self) -> str:
        """The sub-question that it is a row of, if it is one."""
        return self.row.parent if self.row else ""

    @property
    def is_open(self) -> bool:
        """Whether it is a row with cells that another attempt might settle."""
        return bool(self.row and self.row.open)

    @property
    def has_work_left(self) -> bool:
        """Whether it has open cells, or waits for a verdict."""
        return self.is_open or self.status == "answered"

    @property
    def unjudged(self) -> list[Claim]:
        """The claims that wait for the verifier. Code's counts don't, nor the cells that lookup can vouch for."""
        theirs = {id_ for name in self.row.unreviewed for id_ in self.row.cells[name].claims} if self.row else None
        waiting = (claim for claim in self.claims if not claim.reviewed and not self.for_each_file)
        return [claim for claim in waiting if theirs is None or claim.id in theirs]

    @property
    def score(self) -> float:
        return self.verdict.score if self.verdict and self.claims else 0.0

    @property
    def confidence(self) -> float:
        return self.verdict.confidence if self.verdict and self.claims else 0.0

    @property
    def contradictions(self) -> tuple[str, ...]:
        return self.verdict.contradictions if self.verdict else ()

    @property
    def disputed(self) -> bool:
        """Whether it has a contradiction that no repair has been tried for."""
        return bool(self.contradictions) and not self.contested

    def entry(self) -> PlanEntry:
        """Return the task as reports and progress events show it."""
        return PlanEntry(
            **self.model_dump(include={*SubQuestion.model_fields, "status", "attempts"}),
            score=self.score if self.verdict else None,
            rejected_claims=len(self.rejections),
        )


def as_tasks(sub_questions: Iterable[SubQuestion]) -> dict[str, Task]:
    """Return a new task for each sub-question, by id."""
    return {q.id: Task(**q.model_dump(include=set(SubQuestion.model_fields))) for q in sub_questions}


def entries(tasks: Mapping[str, Task]) -> tuple[PlanEntry, ...]:
    """Return the plan as reports and events show it, without the rows of its sub-questions."""
    return tuple(task.entry() for task in tasks.values() if not task.parent)


class Dependency(Record):
    id: str
    question: str
    claims: tuple[Claim, ...]
    gaps: tuple[str, ...]


class Note(Record):
    """One entry of the memory that workers share."""

    kind: Literal["accepted", "rejected", "empty search", "conflict"]
    text: str
    claim: tuple[str, ClaimKind] | None = None
    """The id and kind by which an accepted claim can be cited."""
    tally: Tally | None = None
    """That claim's, if it counts files."""


class Job(Record):
    """All that one attempt at a sub-question is given."""

    run_id: str
    query: str
    overrides: dict[str, object]
    task: Task
    dependencies: tuple[Dependency, ...] = ()
    memory: tuple[Note, ...] = ()
    """Nearest first."""
    withdrawn: tuple[str, ...] = ()
    allowance: Allowance
