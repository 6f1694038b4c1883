"""The fields of a report. They stand apart from `Report` so that the renderers which it calls can import them."""

from typing import Literal

from pydantic import BaseModel

from ..schema.artifacts import Chart, Section, Table
from ..schema.audit import Audit
from ..schema.evidence import Claim, Evidence, Statement
from ..schema.grid import Grid
from ..schema.record import Record
from ..schema.rounds import Round, StopReason
from ..schema.signoffs import SignOff
from ..schema.task import KindName, PlanEntry
from ..schema.usage import Usage


class ReportContent(BaseModel):
    model_config = Record.model_config

    format: Literal[1] = 1
    run_id: str
    kind: KindName = "question"
    query: str
    engine: str
    language: str = "en"
    created: str = ""
    """UTC, in ISO 8601."""
    checked: bool = True
    """False when a study turned code's check off: then no claim earns the mark for its figures."""
    status: Literal["complete", "partial", "failed"]
    stop_reason: StopReason
    title: str
    answer: Statement | None = None
    """The writer's judgement on a query that asks for a yes or a no."""
    summary: list[Statement] = []
    findings: list[Statement] = []
    analysis: list[Section] = []
    conclusions: list[Statement] = []
    tables: list[Table] = []
    charts: list[Chart] = []
    confidence: float = 0.0
    assumptions: list[str] = []
    gaps: list[str] = []
    contradictions: list[Statement] = []
    warnings: list[str] = []
    claims: list[Claim] = []
    evidence: list[Evidence] = []
    plan: list[PlanEntry] = []
    rounds: list[Round] = []
    usage: Usage = Usage()
    grid: Grid | None = None
    """A grid's own, or in a question's report the rows of its sub-questions that were asked of each file."""
    audit: Audit | None = None
    signoffs: list[SignOff] = []
    """The latest mark on each figure or cell, in a report that was read from the saved runs."""
