"""Makes a LangGraph node of a plain function: injects its `Run`, and gives it an async twin."""

import asyncio
import contextvars
import threading
import uuid
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from weakref import WeakValueDictionary

from langchain_core.runnables import RunnableLambda
from langgraph.config import get_config, get_stream_writer
from langgraph.runtime import get_runtime
from pydantic_core import to_jsonable_python

from ..agents.engine import Engine
from ..agents.meter import cancelled
from ..agents.model_engine import ModelEngine
from ..agents.models import Models
from ..config.context import narrowed, source_names
from ..config.settings import Settings
from ..nodes.run import Run
from ..schema.events import Spent, Warned
from ..schema.record import Json
from ..schema.state import State, Update
from ..schema.task import Job
from ..schema.text import with_text
from ..tools.toolbox import Toolbox
from .slots import Slots

Node = RunnableLambda[Any, Json]
RUN_ID = "vmao_run_id"

# The event loop's own pool has a few threads per core, and a worker holds one for minutes.
_THREADS = ThreadPoolExecutor(1024, thread_name_prefix="vmao")


class Binder:
    """Holds what the runs of one graph share: model clients, indexes and connections."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._models = Models(settings.worker_timeout)
        self._toolboxes: dict[tuple[str, ...], Toolbox] = {}
        self._slots: WeakValueDictionary[str, Slots] = WeakValueDictionary()
        self._lock = threading.Lock()

    def opening(self, node: Callable[[State, Run], Update], anew: Collection[str]) -> Node:
        """The first node, which alone sees the caller's context: that is gone on resume."""

        def call(state: State) -> Json:
            context: Any = get_runtime().context
            overrides = {key: value for key, value in dict(context or {}).items() if value is not None}
            run = self._run(get_config().get("configurable", {}).get(RUN_ID) or new_run_id(), overrides)
            return _stored(node(state, run), run, anew)

        return _twinned(call, node.__name__)

    def step(self, node: Callable[[State, Run], Update], anew: Collection[str] = ()) -> Node:
        """`anew` names the channels that the node's update replaces, where others' are merged in."""

        def call(state: State) -> Json:
            run = self._run(state.turn.run_id, state.turn.overrides)
            return _stored(node(state, run), run, anew)

        return _twinned(call, node.__name__)

    def worker(self, node: Callable[[Job, Run], Update]) -> Node:
        def call(sent: Json) -> Json:
            job = Job.model_validate(sent)
            run = self._run(job.run_id, job.overrides)
            with self._lock:
                slots = self._slots.setdefault(job.run_id, Slots())
            with slots.take(job.rank, run.settings.max_concurrent):
                return _stored(node(job, run), run, ())

        return _twinned(call, node.__name__)

    def _run(self, run_id: str, overrides: dict[str, object]) -> Run:
        settings = narrowed(self._settings, overrides)
        with self._lock:
            if (sources := tuple(source_names(settings))) not in self._toolboxes:
                self._toolboxes[sources] = Toolbox(settings)
        toolbox = self._toolboxes[sources]
        engine, write = self._engine(settings, toolbox), get_stream_writer()
        return Run(run_id, overrides, settings, engine, toolbox, lambda event: write(event.model_dump(mode="json")))

    def _engine(self, settings: Settings, toolbox: Toolbox) -> Engine:
        if settings.engine == "model":
            return ModelEngine(settings, toolbox, self._models)
        from ..agents.extractive.engine import ExtractiveEngine

        return ExtractiveEngine(settings, toolbox)


def new_run_id() -> str:
    return uuid.uuid4().hex[:12]


def _stored(update: Update, run: Run, anew: Collection[str]) -> Json:
    """Announce an update's spending and warnings, and make it the plain JSON that channels hold."""
    if (usage := update.get("usage")) and (usage.model_calls or usage.tool_calls):
        run.emit(Spent(usage=usage))
    for message in dict.fromkeys(update.get("warnings", ())):
        run.emit(Warned(message=message))
    plain = {key: value if key == "messages" else _storable(value) for key, value in update.items()}
    return {key: {"__overwrite__": value} if key in anew else value for key, value in plain.items()}


def _storable(value: object) -> Any:
    """Postgres refuses a NUL in JSON."""
    return with_text(to_jsonable_python(value), lambda text: text.replace("\0", ""))


def _twinned(call: Callable[[Any], Json], name: str) -> Node:
    async def acall(value: Any) -> Json:
        context, gone = contextvars.copy_context(), threading.Event()
        context.run(cancelled.set, gone)
        try:
            return await asyncio.get_running_loop().run_in_executor(_THREADS, lambda: context.run(call, value))
        except asyncio.CancelledError:
            gone.set()
            raise

    node = RunnableLambda(call, acall, name=name)
    # LangGraph would otherwise parse each function's source, in search of subgraphs.
    node.deps = []
    return node
