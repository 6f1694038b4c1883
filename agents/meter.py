"""One step's allowance of tokens, dollars and time, and the record of what it used."""

import contextvars
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from ..schema.errors import ModelFailure
from ..schema.usage import Allowance, Phase, Usage

T = TypeVar("T")

cancelled: contextvars.ContextVar[threading.Event | None] = contextvars.ContextVar("cancelled", default=None)
"""Set when the run's caller has gone, so that no more is spent on it."""


class Meter:
    """Holds one step to its allowance and deadline. Each step has its own, so workers share no counter."""

    def __init__(
        self,
        phase: Phase,
        allowance: Allowance,
        seconds: float,
        *,
        spent: Usage | None = None,
        on_spend: Callable[[Usage], None] = lambda total: None,
    ) -> None:
        """It starts at `spent`. After each model call, its own or a part's, `on_spend` is given the total."""
        self.phase: Phase = phase
        self.allowance = allowance
        self.seconds = seconds
        self.deadline = time.monotonic() + seconds
        self.warnings: list[str] = []
        self._usage, self._on_spend = spent or Usage(), on_spend
        self._parts: set[Meter] = set()
        self._lock = threading.Lock()

    @property
    def usage(self) -> Usage:
        return self._usage

    @usage.setter
    def usage(self, usage: Usage) -> None:
        before, self._usage = self._usage, usage
        if usage.model_calls != before.model_calls:
            self._tell()

    @property
    def left(self) -> Allowance:
        return self.allowance - self.usage

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def share(self, fraction: float) -> "Meter":
        """Return a meter with a `fraction` of what is left, for a part of this step. `absorb` it afterwards."""
        part = Meter(self.phase, self.left * fraction, self.seconds_left, on_spend=lambda total: self._tell())
        self._parts.add(part)
        return part

    def absorb(self, part: "Meter") -> None:
        """Add a finished part's spending and warnings to this meter's."""
        with self._lock:
            self._parts.discard(part)
            self._usage += part.usage
        self.warnings += part.warnings

    def in_time(self, work: Callable[[], T]) -> T:
        """Return the result of `work`. Raises `ModelFailure` if the deadline passes first, or the run is cancelled."""
        future: Future[T] = Future()

        def attempt() -> None:
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)

        self._check()
        # A daemon, so that a call which never returns can't keep the process alive.
        threading.Thread(target=contextvars.copy_context().run, args=(attempt,), daemon=True).start()
        while not wait([future], timeout=min(0.25, max(0, self.seconds_left))).done:
            self._check()
        return future.result()

    def _tell(self) -> None:
        with self._lock:
            self._on_spend(self._total())

    def _total(self) -> Usage:
        return sum((part._total() for part in self._parts.copy()), self._usage)

    def _check(self) -> None:
        if (event := cancelled.get()) and event.is_set():
            raise ModelFailure("the run was cancelled")
        if self.seconds_left <= 0:
            raise ModelFailure("it timed out")
