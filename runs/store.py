"""Saved runs: their checkpoints, and for each a record, a report and its sign-offs."""

import shutil
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.store.base import BaseStore, Item
from pydantic import SecretStr
from pydantic_core import to_jsonable_python

from ..agents.calls.transcript import delete_transcript
from ..config.roster import Agent
from ..config.settings import Settings
from ..graph.spending import clear_spending
from ..report.report import Report
from ..schema.errors import InputError, SettingsError
from ..schema.record import Json, Record, content_id
from ..schema.task import KindName
from .signoffs import SignOffLog, signed

_RUNS, _REPORTS = ("vmao", "runs"), ("vmao", "reports")
_READ_AGAIN = {"home", "database_url", "mcp_servers"}
"""Settings that may hold a secret, or belong to the machine. A resumed run reads them afresh."""
_PLAIN = (str, int, float, Path, type(None))
_LEASE_TEST = threading.Lock()


class SavedRun(Record):
    """What is kept of a run beside its checkpoints and its report."""

    format: Literal[1] = 1
    id: str
    kind: KindName = "question"
    query: str
    created: str
    status: Literal["unfinished", "waiting", "complete", "partial", "failed"] = "unfinished"
    settings: dict[str, Any] = {}
    unsaved: tuple[str, ...] = ()
    """Settings that were Python objects, which a resume must be given again."""
    start: Json | None = None
    """The graph's input, for a run that is stopped before its first checkpoint. A question's is its query."""
    earlier: str | None = None
    """The run that it follows, or starts from."""
    document: str | None = None
    """Where an audit's file is. The graph is given only its text."""

    @property
    def finished(self) -> bool:
        return self.status not in ("unfinished", "waiting")

    @property
    def docs(self) -> tuple[str, ...]:
        return tuple(self.settings.get("docs", ()))

    def restored(self, keys: Json) -> Settings:
        """Return its settings with `keys` changed. Raises `SettingsError` if one that wasn't saved isn't given."""
        if missing := [key for key in self.unsaved if key not in keys]:
            raise SettingsError(
                f"Run {self.id} used Python objects, which aren't saved: pass {', '.join(missing)} again."
            )
        saved = {key: value for key, value in self.settings.items() if key in Settings.model_fields}
        if "config" in saved and not Path(saved["config"]).exists():
            del saved["config"]
        return Settings(**saved | keys)


def saveable(settings: Settings) -> tuple[Json, tuple[str, ...]]:
    """Return the given settings that hold no secret: as JSON, and by name those that are Python objects."""
    chosen = {key: value for key, value in settings if key in settings.model_fields_set - _READ_AGAIN}
    leaves = {key: list(_leaves(value)) for key, value in chosen.items()}
    public = [key for key in chosen if not any(isinstance(leaf, SecretStr) for leaf in leaves[key])]
    plain = [key for key in public if all(isinstance(leaf, _PLAIN) for leaf in leaves[key])]
    return {key: to_jsonable_python(chosen[key]) for key in plain}, tuple(key for key in public if key not in plain)


def _leaves(value: Any) -> Iterator[object]:
    if isinstance(value, Agent):
        value = None if _importable(value.worker) else value.worker
    if type(value) in (dict, tuple, list):
        for member in value.values() if hasattr(value, "values") else value:
            yield from _leaves(member)
    else:
        yield value


def _importable(function: Any) -> bool:
    module, name = getattr(function, "__module__", "__main__"), getattr(function, "__name__", "")
    return module != "__main__" and getattr(sys.modules.get(module), name, None) is function


def audited_folder(settings: Settings, run_id: str) -> Path:
    """Return where the document that was uploaded for this run's audit is kept."""
    return settings.home / "audited" / content_id("", run_id)


@dataclass(frozen=True)
class Runs:
    """The saved runs in one database. `open_runs` makes it."""

    settings: Settings
    checkpointer: BaseCheckpointSaver[Any]
    store: BaseStore
    lease: Callable[[str], AbstractContextManager[None]]
    """Holds the run of this id until it is left or the process dies, and refuses if another holds it."""

    def __contains__(self, run_id: str) -> bool:
        return self.store.get(_RUNS, run_id) is not None

    def get(self, run_id: str) -> SavedRun:
        """Return the run with this id, or else the only one whose id starts with it. Raises `InputError` if none."""
        item = self.store.get(_RUNS, run_id) or self._by_prefix(run_id)
        if item.value["format"] != 1:
            raise InputError(f"Run {item.key} was saved by a newer vmao: upgrade to open it.")
        return SavedRun.model_validate(item.value)

    def all(self) -> list[SavedRun]:
        """Return every run, newest first."""
        found = [SavedRun.model_validate(item.value) for item in self._items() if item.value["format"] == 1]
        return sorted(found, key=lambda run: run.created, reverse=True)

    def report(self, run_id: str) -> Report:
        """Return a finished run's report with its sign-offs. Raises `InputError` if it has none yet."""
        report = self.unsigned_report(run_id)
        return signed(report, self.signoffs(report.run_id).latest())

    def unsigned_report(self, run_id: str) -> Report:
        run_id = self.get(run_id).id
        if (item := self.store.get(_REPORTS, run_id)) is None:
            raise InputError(f"Run {run_id} has no report yet. Finish it with `vmao resume {run_id}`.")
        return Report.model_validate(item.value)

    def signoffs(self, run_id: str) -> SignOffLog:
        return SignOffLog(self.store, run_id)

    def is_running(self, run_id: str) -> bool:
        """Whether some process holds the run's lease."""
        # Testing takes the lease for a moment, so two tests at once would mistake each other for the run.
        with _LEASE_TEST:
            try:
                with self.lease(run_id):
                    return False
            except InputError:
                return True

    def save(self, run: SavedRun) -> None:
        self.store.put(_RUNS, run.id, run.model_dump(mode="json"))

    def finish(self, run: SavedRun, report: Report) -> None:
        self.store.put(_REPORTS, run.id, report.model_dump(mode="json"))
        # Its input may be a whole document, which every list of runs would have to read.
        self.save(run.but(status=report.status, start=None))

    def delete(self, run_id: str) -> None:
        """Delete the run of this whole id, with its sign-offs and its files. The caller holds its lease."""
        self.checkpointer.delete_thread(run_id)
        clear_spending(self.store, run_id)
        self.signoffs(run_id).clear()
        self.store.delete(_REPORTS, run_id)
        self.store.delete(_RUNS, run_id)
        delete_transcript(self.settings, run_id)
        shutil.rmtree(audited_folder(self.settings, run_id), ignore_errors=True)

    def _items(self) -> Sequence[Item]:
        return self.store.search(_RUNS, limit=1_000_000)

    def _by_prefix(self, prefix: str) -> Item:
        found = [item for item in self._items() if prefix and item.key.startswith(prefix)]
        if not found:
            raise InputError(f"There is no run {prefix!r}. `vmao runs` lists the saved ones.")
        if len(found) > 1:
            some = ", ".join(sorted(item.key for item in found)[:5])
            raise InputError(
                f"{len(found)} runs have an id that starts with {prefix!r}, such as {some}. Give more of it."
            )
        return found[0]
