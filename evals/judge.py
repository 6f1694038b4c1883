"""Scores by a model, which sees an answer's statements, sources and gaps, and nothing of how it was made."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from ..agents.calls.caller import Caller
from ..agents.calls.models import Model
from ..agents.dialogue import Dialogue
from ..agents.meter import Meter
from ..config.settings import Settings
from ..prompts import Prompt, render
from ..report.report import Report
from ..schema.evidence import Evidence, Statement, by_id, cited_by, cited_records
from ..schema.record import Record, content_id
from ..schema.submissions import Submission
from ..schema.usage import Allowance
from .questions import StudyQuestion
from .scores import statements
from .wide.marking import task_of

RUBRICS = ("completeness", "source_quality")
Mark = Annotated[int, Field(ge=1, le=5)]
_QUOTED = 1_500
"""Characters of one quote or query result that the judge reads."""
_ALLOWANCE = Allowance(tokens=500_000)


class Grades(Submission):
    """Submit your scores."""

    tool = "submit_scores"
    reasons: str = ""
    completeness: Mark
    source_quality: Mark


class Judgement(Record):
    key: str
    """Of the judge and all that it read, so that a change in either is judged again."""
    grades: Grades
    tokens: int


@dataclass(frozen=True)
class Judge:
    """One model with no fallback, because scores by two judges can't be compared."""

    model: Model
    settings: Settings

    def __call__(self, question: StudyQuestion, report: Report, earlier: Judgement | None) -> Judgement:
        """Score a report, unless `earlier` is this judge's score of the same text. Raises `ModelFailure`."""
        prompt = _anonymous_prompt(question, report)
        key = content_id("j", self.model.name, *prompt)
        if earlier and earlier.key == key:
            return earlier
        meter = Meter("verify", _ALLOWANCE, self.settings.worker_timeout)
        grades = Dialogue(Caller([self.model], meter, self.settings.retry_delay), prompt, Grades).run()
        return Judgement(key=key, grades=grades, tokens=meter.usage.total_tokens)


def _anonymous_prompt(question: StudyQuestion, report: Report) -> Prompt:
    """Headings, warnings, review marks, the plan and the usage would all give the method away."""
    known = by_id(report.evidence, report.claims)
    numbers: dict[str, int] = {}

    def sources(statement: Statement) -> list[int]:
        citations = [citation for item in cited_records(statement.claims, known) for citation in cited_by(item)]
        quoted = [_source(item, c.quote) for c in citations if isinstance(item := known.get(c.id), Evidence)]
        return sorted({numbers.setdefault(text, len(numbers) + 1) for text in quoted})

    told = [(f"{label}: {s.text}" if label else s.text, sources(s)) for s, label in statements(report)]
    gaps = [gap.partition(": ")[2] if task_of(gap, report) else gap for gap in report.gaps]
    return render("judge", question=question, statements=told, gaps=gaps, sources=list(numbers))


def _source(evidence: Evidence, quote: str) -> str:
    place = ", ".join(filter(None, (evidence.source, evidence.locator, evidence.heading, evidence.expression)))
    return f"{place}: {(quote or evidence.text)[:_QUOTED]}"
