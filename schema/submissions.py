"""What an engine hands back from each phase. For a model, these are the `submit_*` tools."""

import re
from typing import Annotated, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from .artifacts import Section, Table
from .evidence import Citation, Statement
from .grid import Column
from .record import Fraction, Record

MOST_FINDINGS = 8

Language = Annotated[str, AfterValidator(lambda code: code if re.fullmatch(r"[a-z]{2,3}(-[A-Za-z]+)?", code) else "en")]


def _as_text(value: object) -> object:
    """A model may send a number or a boolean as such."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value) if isinstance(value, int | float) else value


def _unless_blank(statement: Statement | None) -> Statement | None:
    return statement if statement and statement.text.strip() else None


class Submission(Record):
    tool: ClassVar[str]


class SubQuestion(Record):
    id: str = Field(pattern=r"^(?:[\w-]|\.\d){1,40}$", description="sq_001, sq_002, ...")
    question: str = Field(min_length=1, max_length=2000)
    agent_type: str
    dependencies: tuple[str, ...] = ()
    priority: int = Field(default=5, ge=1, le=10)
    context_from_deps: bool = Field(default=True, description="Whether it is shown its dependencies' claims")
    verification_criteria: str = ""
    search: str = Field(default="", description="Keywords for its first document search, in the documents' language")
    lookups: tuple[str, ...] = Field(
        default=(),
        description="If lines of financial statements are all it needs: each as 'Acme's inventories FY2021', "
        "once, since its row has the years before too",
    )
    for_each_file: bool = False
    columns: tuple[Column, ...] = ()
    """What is asked of each file. With none, the question itself is the one column."""
    files: str = Field(default="", description="With for_each_file: words that the files' names or titles all have")


class Plan(Submission):
    """Submit the plan."""

    tool = "submit_plan"
    sub_questions: tuple[SubQuestion, ...]
    language: Language = Field(default="en", description="The query's language: en, de, ja, ...")
    assumptions: tuple[str, ...] = Field(default=(), description="How you read what is ambiguous in the query")
    gaps: tuple[str, ...] = Field(default=(), description="What the query needs that the sources plainly lack")
    clarification: str = Field(default="", description="One question for the user, only if invited")
    reuse: tuple[str, ...] | None = Field(default=None, description="Ids of earlier claims that bear on this query")


class DraftClaim(Record):
    text: str = Field(pattern=r"\S", max_length=2000)
    citations: tuple[Citation, ...] = ()
    formula: str = ""
    """Arithmetic over the cited figures, whose results the text may give."""


class Answer(Submission):
    """Submit your answer."""

    tool = "submit_answer"
    claims: tuple[DraftClaim, ...]
    confidence: Fraction = 0.5
    gaps: tuple[str, ...] = ()


class DraftCell(Record):
    column: str
    value: Annotated[str | None, BeforeValidator(_as_text), Field(max_length=2000)] = None
    text: str = Field(default="", max_length=2000)
    citations: tuple[Citation, ...] = ()
    formula: str = ""


class Cells(Submission):
    """Submit the row's cells."""

    tool = "submit_cells"
    cells: tuple[DraftCell, ...]


class Verdict(Record):
    id: str
    score: Fraction
    confidence: Fraction
    recommendation: Literal["accept", "retry", "split", "escalate"] = "accept"
    missing_aspects: tuple[str, ...] = ()
    contradictions: tuple[str, ...] = ()
    unsupported_claims: tuple[str, ...] = Field(default=(), description="Each as 'claim id: what is wrong'")


class Verdicts(Submission):
    """Submit one verdict per result."""

    tool = "submit_verdicts"
    verdicts: tuple[Verdict, ...]
    uncovered_aspects: tuple[str, ...] = ()

    def __or__(self, later: "Verdicts") -> "Verdicts":
        """One verdict per id: the latest scores, with every problem that any of them found."""
        merged: dict[str, Verdict] = {}
        for verdict in (*self.verdicts, *later.verdicts):
            both = (merged.get(verdict.id, verdict), verdict)
            merged[verdict.id] = verdict.but(
                contradictions=tuple(dict.fromkeys(text for v in both for text in v.contradictions)),
                unsupported_claims=tuple(dict.fromkeys(text for v in both for text in v.unsupported_claims)),
            )
        aspects = dict.fromkeys((*self.uncovered_aspects, *later.uncovered_aspects))
        return Verdicts(verdicts=tuple(merged.values()), uncovered_aspects=tuple(aspects))


class Retry(Record):
    id: str
    guidance: str = ""


class Replan(Submission):
    """Submit the repairs."""

    tool = "submit_replan"
    retries: tuple[Retry, ...] = ()
    sub_questions: tuple[SubQuestion, ...] = Field(default=(), description="New ones only")


class Draft(Submission):
    """Submit the report."""

    tool = "submit_report"
    title: str = ""
    answer: Annotated[Statement | None, AfterValidator(_unless_blank)] = None
    summary: tuple[Statement, ...]
    findings: tuple[Statement, ...] = ()
    tables: tuple[Table, ...] = ()
    analysis: tuple[Section, ...] = ()
    conclusions: tuple[Statement, ...] = ()


class Review(Submission):
    """Submit the review."""

    tool = "submit_review"
    unsupported: tuple[int, ...] = Field(description="Numbers of the statements that say more than their claims")
