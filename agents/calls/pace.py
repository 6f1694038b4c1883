"""How fast one model may be called. Every worker shares it, since they share the quota."""

import threading
from math import inf
from time import monotonic

from .failures import CallFailure

QUOTA_SECONDS = 60
"""Providers refill their quotas by the minute."""
LONGEST_GAP = 8
"""The widest gap between calls, in first delays."""


class Pace:
    """Calls go freely until one is throttled. Each throttle doubles the gap between them, and a reply halves it."""

    def __init__(self) -> None:
        self.throttle: CallFailure | None = None
        """The last that was seen."""
        self._lock = threading.Lock()
        self._gap = self._next = self._last = 0.0
        self._unanswered_since = inf

    def take_turn(self) -> float:
        """Return 0 if a call may go now, and count it as gone. Otherwise return the seconds to wait."""
        with self._lock:
            if (now := monotonic()) < self._next:
                return self._next - now
            if now > self._last + 2 * QUOTA_SECONDS:
                self._gap, self._unanswered_since = 0.0, inf
            self._next = now + self._gap
            return 0

    def slow_down(self, throttle: CallFailure, first_delay: float) -> None:
        with self._lock:
            self.throttle, self._last, least = throttle, monotonic(), max(first_delay, 0.01)
            self._unanswered_since = min(self._unanswered_since, self._last)
            self._gap = min(max(2 * self._gap, least), LONGEST_GAP * least)
            self._next = self._last + self._gap

    def speed_up(self) -> None:
        with self._lock:
            self._gap, self._unanswered_since = self._gap / 2, inf

    @property
    def is_stalled(self) -> bool:
        """Whether the throttle has outlasted a refill of the quota, so that its next turn isn't worth waiting for."""
        with self._lock:
            return self._unanswered_since + QUOTA_SECONDS < monotonic() < self._next
