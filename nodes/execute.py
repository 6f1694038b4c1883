"""The `execute` node: one attempt at one task."""

from ..grounding.claims import with_quoted_cells
from ..schema.events import TaskFinished, TaskStarted
from ..schema.evidence import cited_records
from ..schema.state import Update
from ..schema.task import Job
from .kinds import KINDS
from .run import Run


def execute(job: Job, run: Run) -> Update:
    """Attempt the job's task, and return it with the evidence that it cites. A failed attempt affects no other task."""
    kind, attempts = KINDS[job.task.kind], job.task.attempts + 1
    meter = run.new_meter("execute", job.allowance, run.settings.worker_timeout)
    if meter.usage.model_calls and not meter.left.covers(run.least(job.task)):
        # An attempt that was stopped has left too little for another, so the next wave funds it again.
        return {"tasks": {job.task.id: job.task}, "usage": meter.usage}
    if not job.task.parent:
        run.emit(TaskStarted(task=job.task.entry().but(attempts=attempts)))
    task, shown = kind.attempt(job, run, meter)
    task = task.but(attempts=attempts, basis=tuple(c.id for d in job.dependencies for c in d.claims))
    if not task.parent:
        run.emit(TaskFinished(task=task.entry(), claims=len(task.claims)))
    kind.announce([task], run)
    cited = cited_records([*(claim.id for claim in task.claims), *task.artifacts.cited()], shown)
    return {
        "tasks": {task.id: task},
        "evidence": with_quoted_cells(cited),
        "usage": meter.usage,
        "warnings": meter.warnings,
    }
