"""The stop conditions."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from ...agents.similarity import overlap
from ...config.settings import Settings
from ...schema.rounds import Round, StopReason
from ...schema.task import Task

ESSENTIAL = 9
"""The priority from which a sub-question can't be left unfinished without a second attempt."""
UNFINISHED = ("partial", "incomplete", "failed", "blocked", "skipped")
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Progress:
    """Where a run stands at the end of a round."""

    tasks: Sequence[Task]
    rounds: Sequence[Round]
    """Ending with the round that was just verified."""
    affordable: bool
    has_open_rows: bool = False

    @property
    def new_aspects(self) -> list[str]:
        """The uncovered aspects that no repair has been tried for."""
        tried = [aspect for earlier in self.rounds[:-1] for aspect in earlier.uncovered_aspects]
        return [a for a in self.rounds[-1].uncovered_aspects if not any(a == b or overlap(a, b) > 0.7 for b in tried)]

    @property
    def unrepaired(self) -> list[Task]:
        """The unfinished tasks that have never been sent back."""
        retried = {id_ for earlier in self.rounds for id_ in earlier.retried}
        return [task for task in self.tasks if task.status in UNFINISHED and task.id not in retried]

    @property
    def untried_repairs(self) -> bool:
        essential = [task for task in self.unrepaired if task.priority >= ESSENTIAL]
        return bool(essential or self.new_aspects or any(task.disputed for task in self.tasks))

    def stalled(self, least_gain: float) -> bool:
        """Whether the last round raised the mean score by less than `least_gain`, and completed nothing new."""
        if len(self.rounds) < 2:
            return False
        before, now = self.rounds[-2].scores, self.rounds[-1].scores
        gains = [now[id_] - score for id_, score in before.items() if id_ in now]
        newly_complete = any(task.status == "complete" and task.id not in before for task in self.tasks)
        return fmean(gains or [0]) < least_gain - _ROUNDING and not newly_complete


def stop_reason(progress: Progress, settings: Settings, *, settled: bool = False) -> StopReason | None:
    """Return the first stop condition that holds, or None to go another round.

    `settled` says that no repair is left.
    """
    last = progress.rounds[-1]
    may_go_on = progress.affordable and len(progress.rounds) < settings.max_iterations
    unanswered = settings.repair_unanswered and any(not task.claims for task in progress.unrepaired)
    if may_go_on and not settled and (unanswered or progress.has_open_rows):
        return None
    settled = settled or not progress.untried_repairs
    conditions: dict[StopReason, bool] = {
        "ready": settled and last.completeness >= settings.ready_completeness,
        "high_confidence": settled
        and last.confidence >= settings.high_confidence - _ROUNDING
        and last.completeness >= settings.high_confidence_completeness,
        "token_budget": not progress.affordable,
        "max_iterations": len(progress.rounds) >= settings.max_iterations,
        "diminishing_returns": progress.stalled(settings.min_improvement),
        "no_work": settled and not any(task.status in UNFINISHED for task in progress.tasks),
    }
    return next((reason for reason, holds in conditions.items() if holds), None)


def rows_stop_reason(progress: Progress, settings: Settings) -> StopReason | None:
    """Return why a grid or an audit stops, or None while a row can still be repaired."""
    conditions: dict[StopReason, bool] = {
        "ready": progress.rounds[-1].completeness == 1,
        "no_work": not progress.has_open_rows,
        "token_budget": not progress.affordable,
        "max_iterations": len(progress.rounds) >= settings.max_iterations,
    }
    return next((reason for reason, holds in conditions.items() if holds), None)
