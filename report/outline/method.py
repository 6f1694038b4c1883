"""The last part of an outline: how the run went, and what it cost."""

from collections.abc import Iterable, Iterator

from ...schema.rounds import Round
from ...schema.task import PlanEntry
from ...schema.usage import Usage
from ..content import ReportContent
from ..phrases import Words
from .blocks import Block, Bullets, OutlineTable
from .lines import BREAK, Line, Span, plain

MOST_PLANNED = 60
"""A longer plan was made by code, with a task for each row, and the grid says all that it would."""


def method_blocks(report: ReportContent, routine: Iterable[str], words: Words) -> Iterator[Block]:
    """Yield "How this was researched". `routine` holds the searches and warnings that don't bear on the result."""
    asked = report.kind == "question"
    facts = [words[f"stop_{report.stop_reason}"]] if asked or report.stop_reason == "token_budget" else []
    facts += [*routine, *_spending(report.usage, words), words["run"].format(run=report.run_id, engine=report.engine)]
    yield Bullets(tuple(map(plain, facts)))
    if not asked or len(report.plan) > MOST_PLANNED:
        return
    if report.plan:
        columns = tuple(words[key] for key in ("sub_question", "status", "score", "attempts", "rejected"))
        rows = tuple(_plan_row(entry, words) for entry in report.plan)
        yield OutlineTable(words["plan"], columns, rows, tuple(report.plan), numeric=(2, 3, 4))
    if report.rounds:
        columns = tuple(words[key] for key in ("round", "completeness", "confidence", "retried", "added"))
        rows = tuple(_round_row(number, round_) for number, round_ in enumerate(report.rounds, 1))
        yield OutlineTable(words["rounds"], columns, rows)


def dollars(amount: float) -> str:
    """Return an amount such as $1.25, with four decimals if it is less than a cent."""
    return f"${amount:,.{4 if 0 < amount < 0.01 else 2}f}"


def cost_sentence(usage: Usage, words: Words) -> str:
    """Return the sentence that gives a run's cost, or says that it is unknown."""
    return words["cost_unknown"] if usage.cost_usd is None else words["cost"].format(usd=dollars(usage.cost_usd))


def _spending(usage: Usage, words: Words) -> Iterator[str]:
    counts = words["usage"].format(tokens=usage.total_tokens, calls=usage.model_calls, tools=usage.tool_calls)
    yield f"{cost_sentence(usage, words)} {counts}"
    if errors := ", ".join(f"{kind.replace('_', ' ')} {count}" for kind, count in usage.tool_errors.items()):
        yield words["tool_errors"].format(errors=errors)


def _plan_row(entry: PlanEntry, words: Words) -> tuple[Line, ...]:
    after = [words["after"].format(ids=", ".join(entry.dependencies))] if entry.dependencies else []
    asked = (Span(entry.question), BREAK, Span(" · ".join((entry.id, entry.agent_type, *after)), "quiet"))
    score = "–" if entry.score is None else f"{entry.score:.2f}"
    cells = (words[f"status_{entry.status}"], score, str(entry.attempts), str(entry.rejected_claims))
    return (asked, *map(plain, cells))


def _round_row(number: int, round_: Round) -> tuple[Line, ...]:
    repairs = (", ".join(ids) or "–" for ids in (round_.retried, round_.added))
    return tuple(map(plain, (str(number), f"{round_.completeness:.0%}", f"{round_.confidence:.0%}", *repairs)))
