"""What each step has spent so far, kept in the graph's store. A checkpoint knows only of the steps that ended."""

from langgraph.store.base import BaseStore, Item, PutOp

from ..agents.meter import Meter
from ..schema.usage import Allowance, Phase, Usage


class StepSpending:
    """One step's spending. `step` is the same when a resumed run does that step again."""

    def __init__(self, store: BaseStore | None, run_id: str, step: str) -> None:
        self._store, self._run, self._step = store, _namespace(run_id), step
        self._failure: Exception | None = None

    def meter(self, phase: Phase, allowance: Allowance, seconds: float) -> Meter:
        """A meter that starts at what the step had spent when it was stopped, and saves its total after each call."""
        item = self._store.get(self._run, self._step) if self._store else None
        return Meter(phase, allowance, seconds, spent=item and Usage.model_validate(item.value), on_spend=self._save)

    def check(self) -> None:
        """Raise the error that kept a total from being saved, if there was one."""
        if self._failure:
            raise self._failure

    def _save(self, usage: Usage) -> None:
        try:
            if self._store:
                self._store.put(self._run, self._step, usage.model_dump(mode="json"), index=False)
        except Exception as error:  # Raised inside a model call, it would pass for the model's and be retried.
            self._failure = error


def clear_spending(store: BaseStore, run_id: str) -> None:
    """Delete what the store holds of a run's spending."""
    store.batch([PutOp(item.namespace, item.key, None) for item in _saved_items(store, run_id)])


def saved_spending(store: BaseStore, run_id: str) -> Usage:
    """Return all that an unfinished run has spent, in its finished steps and the others."""
    return sum((Usage.model_validate(item.value) for item in _saved_items(store, run_id)), Usage())


def _saved_items(store: BaseStore, run_id: str) -> list[Item]:
    return [*store.search(_namespace(run_id), limit=1_000_000)]


def _namespace(run_id: str) -> tuple[str, ...]:
    # A run's id may hold a dot, and a namespace may not.
    return ("vmao", "spent", run_id.encode().hex())
