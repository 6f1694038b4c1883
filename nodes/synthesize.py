"""The `synthesize` node: make the run's `Report`."""

from datetime import UTC, datetime

from langchain_core.messages import AIMessage

from ..report.report import Report
from ..schema.state import State, Update
from ..schema.task import entries
from .kinds import KINDS
from .run import Run


def synthesize(state: State, run: Run) -> Update:
    """Have the run's kind assemble its result, and return it as a report and as a Markdown message."""
    kind = KINDS[state.turn.kind]
    meter = run.start("synthesize", kind.budget(run, state.usage).for_writing)
    own = kind.assemble(state, run, meter)
    common = {
        "run_id": run.id,
        "kind": state.turn.kind,
        "query": state.turn.query,
        "engine": run.settings.engine,
        "checked": run.draft_check.checks_figures,
        "language": state.turn.language,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "stop_reason": state.stop_reason or "no_work",
        "plan": entries(state.tasks),
        "rounds": state.rounds,
        "usage": state.usage + meter.usage,
    }
    report = Report.model_validate(common | own)
    return {
        "report": report.model_dump(mode="json"),
        "messages": [AIMessage(report.to_markdown())],
        "usage": meter.usage,
        "warnings": meter.warnings,
    }
