"""What the app calls: sets of sources, and runs that are started in the background and then watched."""

import os
import shutil
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, PositiveFloat, PositiveInt

from ..agents.calls.models import Models
from ..config.context import source_names
from ..config.settings import Settings, with_changes
from ..schema.errors import InputError, VmaoError
from ..schema.grid import Column
from ..schema.record import Json
from . import api
from .background import RunProcesses
from .databases import open_runs
from .execution import new_run
from .indexing import SetIndex
from .source_sets import SourceSet, SourceSets
from .status import RunStatus, status_of, with_checkpoint
from .store import SavedRun, audited_folder
from .uploads import save_upload

_FIRST_EVENT_SECONDS = 15
"""How long starting a run waits for its first event, so that a refusal goes straight back to whoever asked."""


class Choices(BaseModel):
    """What a person chooses for one run. What is left out stays as it is in the settings."""

    sources: str = ""
    """The id of a set."""
    engine: Literal["model", "extractive"] | None = None
    approve: bool | None = None
    web: bool | None = None
    max_cost: PositiveFloat | None = None
    max_total_tokens: PositiveInt | None = None


class Backend:
    """Safe to share between threads. A method that starts a run raises `InputError` if the run is refused at once."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.sets = settings, SourceSets(settings)
        self.model_problem = ""
        """Why no client can be made for the model, in which case runs use the extractive engine."""
        try:
            if settings.engine == "model":
                Models(settings.worker_timeout).for_role(settings, "worker")
        except VmaoError as error:
            self.settings, self.model_problem = with_changes(settings, engine="extractive"), str(error)
        self._processes = RunProcesses()
        self._indexes: dict[str, SetIndex] = {}
        self._lock = threading.Lock()

    def prepare(self) -> None:
        """Begin now what the first run would wait for. Raises `StorageError` if runs can't be kept."""
        self._processes.prepare()
        self.history()
        for first in self.sets.all()[:1]:
            self.index(first)

    def index(self, sources: SourceSet) -> SetIndex:
        """Return the index of a set's files. It is built again once the last has ended, if the files have changed."""
        with self._lock:
            last = self._indexes.get(sources.id)
            if last is None or (last.ended.is_set() and not last.is_current(sources)):
                self._indexes[sources.id] = SetIndex(sources, self.settings)
            return self._indexes[sources.id]

    def settings_for(self, choices: Choices, earlier: str | None = None) -> Settings:
        """Return the settings of a new run. One that builds on the run `earlier` reads that run's set as it is now."""
        keys = choices.model_dump(exclude={"sources"}, exclude_none=True)
        if earlier:
            run = self.status(earlier).run
            sources = self.sets.holding(run.docs)
            return self._restored(run, {"approve": False} | ({"docs": sources.docs} if sources else {}) | keys)
        settings = with_changes(
            self.settings, docs=self.sets.get(choices.sources).docs if choices.sources else (), **keys
        )
        if not source_names(settings):
            raise InputError("There are no files to read yet. Add some under Sources, or choose another set.")
        return settings

    def ask(self, query: str, choices: Choices, follow_up: str | None = None) -> str:
        """Start a question, and return its run's id."""
        run = new_run(None, query, settings := self.settings_for(choices, follow_up))
        return self._start(run, partial(api.ask, query, follow_up=follow_up, run_id=run.id, settings=settings))

    def grid(self, columns: Sequence[Column], rows: Sequence[str], choices: Choices, start_from: str | None) -> str:
        """Start a grid, and return its run's id."""
        if not columns and not start_from:
            raise InputError("A grid needs a column. Name one, or add a saved set.")
        settings = self.settings_for(choices, start_from)
        run = new_run(None, ", ".join(column.name for column in columns), settings, kind="grid")
        return self._start(run, partial(api.grid, columns, None, rows, start_from, run_id=run.id, settings=settings))

    def audit(self, name: str, chunks: Iterable[bytes], choices: Choices) -> str:
        """Start an audit of an uploaded document, which is kept for as long as its run, and return the run's id."""
        run = new_run(None, Path(name).name, settings := self.settings_for(choices), kind="audit")
        folder = audited_folder(settings, run.id)
        try:
            path = save_upload(folder, Path(name).name, chunks, settings)
            return self._start(run, partial(api.audit, path, run_id=run.id, settings=settings))
        except VmaoError as error:
            shutil.rmtree(folder, ignore_errors=True)
            raise InputError(str(error).replace(f"{folder}{os.sep}", "")) from None

    def resume(self, run_id: str, reply: Json | None = None) -> None:
        """Go on with a stopped run, or answer its plan with `reply`."""
        run = self.status(run_id).run
        if reply and run.status != "waiting":
            raise InputError("No plan waits for an answer. It may have been answered in another tab.")
        self._start(run, partial(api.resume, run.id, reply=reply, settings=self._restored(run, {})))

    def stop(self, run_id: str) -> None:
        if not (process := self._processes.get(run_id)):
            raise InputError("This run was not started here. Stop it where it runs, with Ctrl-C.")
        process.stop()

    def delete(self, run_id: str) -> None:
        """Stop a run if it is going here, and delete it. Raises `InputError` if it is running elsewhere."""
        self._processes.forget(run_id)
        with open_runs(self.settings) as runs, runs.lease(run_id):
            runs.delete(run_id)

    def history(self) -> list[RunStatus]:
        """Return every saved run with its stage, newest first."""
        with open_runs(self.settings) as runs:
            return [status_of(run, self._processes.get(run.id), runs) for run in runs.all()]

    def status(self, run_id: str, *, detailed: bool = False) -> RunStatus:
        """Return a run's stage, and with `detailed` its saved state. Raises `InputError` if there is no such run."""
        process = self._processes.get(run_id)
        with open_runs(self.settings) as runs:
            status = status_of(process.run if process and run_id not in runs else runs.get(run_id), process, runs)
            return with_checkpoint(status, runs) if detailed else status

    def _restored(self, run: SavedRun, keys: Json) -> Settings:
        return run.restored({"home": self.settings.home, "database_url": self.settings.database_url} | keys)

    def _start(self, run: SavedRun, call: Callable[..., object]) -> str:
        process = self._processes.start(run, call)
        process.began_or_ended.wait(_FIRST_EVENT_SECONDS)
        if process.error and not process.progress.has_events:
            if self.status(run.id).stage == "refused":
                self._processes.forget(run.id)
            raise InputError(process.error)
        return run.id
