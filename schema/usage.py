"""What a run has spent, and what it may spend."""

from collections import Counter
from typing import Literal

from pydantic import NonNegativeFloat, NonNegativeInt

from .record import Record

Phase = Literal["plan", "execute", "verify", "replan", "synthesize"]


class Usage(Record):
    total_tokens: NonNegativeInt = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    cost_usd: NonNegativeFloat | None = 0.0
    """None once a model with no known price has been called."""
    by_phase: dict[str, int] = {}
    model_calls: int = 0
    tool_calls: int = 0
    tool_errors: dict[str, int] = {}

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            total_tokens=self.total_tokens + other.total_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cached_tokens=self.cached_tokens + other.cached_tokens,
            cost_usd=None if self.cost_usd is None or other.cost_usd is None else self.cost_usd + other.cost_usd,
            by_phase=Counter(self.by_phase) + Counter(other.by_phase),
            model_calls=self.model_calls + other.model_calls,
            tool_calls=self.tool_calls + other.tool_calls,
            tool_errors=Counter(self.tool_errors) + Counter(other.tool_errors),
        )


class Allowance(Record):
    tokens: int
    usd: float | None = None
    """None where cost isn't limited."""

    def __add__(self, other: "Allowance") -> "Allowance":
        usd = None if self.usd is None or other.usd is None else self.usd + other.usd
        return Allowance(tokens=self.tokens + other.tokens, usd=usd)

    def __mul__(self, share: float) -> "Allowance":
        return Allowance(tokens=int(self.tokens * share), usd=None if self.usd is None else self.usd * share)

    def __truediv__(self, parts: int) -> "Allowance":
        return Allowance(tokens=self.tokens // parts, usd=None if self.usd is None else self.usd / parts)

    def __sub__(self, other: "Allowance | Usage") -> "Allowance":
        tokens, usd = (
            (other.tokens, other.usd) if isinstance(other, Allowance) else (other.total_tokens, other.cost_usd)
        )
        return Allowance(tokens=self.tokens - tokens, usd=None if self.usd is None else self.usd - (usd or 0))

    def covers(self, unit: "Allowance") -> int:
        """Return how many times `unit` fits in this allowance."""
        times = self.tokens / max(unit.tokens, 1)
        if self.usd is not None and unit.usd:
            times = min(times, self.usd / unit.usd)
        return max(0, int(times))


FREE = Allowance(tokens=0, usd=0)


class Needs(Record):
    """What one attempt at a row takes. Its dollars are None if a model has no known price."""

    likely: Allowance = FREE
    least: Allowance = FREE
    """With less, its first call couldn't be made."""
    ample: Allowance = FREE
    review: Allowance = FREE
    """What the verifier will take for it."""
