"""The record of one verification, and why a run stops."""

from typing import Literal

from .record import Record

StopReason = Literal["ready", "high_confidence", "token_budget", "max_iterations", "diminishing_returns", "no_work"]


class Round(Record):
    completeness: float
    confidence: float
    scores: dict[str, float] = {}
    uncovered_aspects: tuple[str, ...] = ()
    retried: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    """The ids of the tasks that were sent back, and of those that were added, after this round."""
