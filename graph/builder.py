"""The graph. Read this, then `nodes/`, and you know the whole system."""

from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.store.base import BaseStore

from ..agents.calls.models import Models
from ..agents.engine import Engine
from ..agents.model_engine import ModelEngine
from ..config.context import Context, settings_for_run, source_names
from ..config.settings import Settings
from ..nodes.approve import approve
from ..nodes.begin import begin
from ..nodes.dispatch import dispatch, jobs
from ..nodes.execute import execute
from ..nodes.plan import plan
from ..nodes.replan import replan
from ..nodes.run import Run
from ..nodes.synthesize import synthesize
from ..nodes.verify import verify
from ..schema.state import Input, Output, State
from ..tools.toolbox import Toolbox
from . import edges
from .ablations import ablated
from .binding import event_writer, first_node, node
from .waves import parallel_node

Graph = CompiledStateGraph[Any, Any, Any, Any]


def build_graph(
    settings: Settings | None = None,
    checkpointer: BaseCheckpointSaver[Any] | None = None,
    *,
    store: BaseStore | None = None,
) -> Graph:
    """Return vmao's LangGraph graph. Building it reads no source and needs no credentials.

    Invoke it with a `query`, a `grid` or an `audit`, and its output holds the `report`. With a `checkpointer`, a run
    can be resumed. With a `store` as well, a resumed run counts what its unfinished steps had spent.
    """
    settings = settings or Settings()
    # Model clients, indexes and connections are slow to make, so every run of this graph shares them.
    models, toolboxes = Models(settings.worker_timeout), dict[tuple[str, ...], Toolbox]()

    def make_run(run_id: str, context: dict[str, object]) -> Run:
        """Each node is called as `node(state, run)`, with this `run`. `execute` gets one job in place of the state."""
        own = settings_for_run(settings, context)
        sources = tuple(source_names(own))
        toolbox = toolboxes.get(sources) or toolboxes.setdefault(sources, Toolbox(own))
        engine, emit = _engine(own, toolbox, models), event_writer()
        return ablated(Run(id=run_id, overrides=context, settings=own, engine=engine, toolbox=toolbox, emit=emit))

    graph: Any = StateGraph(State, context_schema=Context, input_schema=Input, output_schema=Output)
    graph.add_node("begin", first_node(begin, make_run), input_schema=State)
    graph.add_node("plan", node(plan, make_run))
    graph.add_node("approve", node(approve, make_run))
    graph.add_node("dispatch", node(dispatch, make_run))
    graph.add_node("execute", parallel_node(execute, make_run, for_each=jobs))
    graph.add_node("verify", node(verify, make_run))
    graph.add_node("replan", node(replan, make_run))
    graph.add_node("synthesize", node(synthesize, make_run))

    graph.add_edge(START, "begin")
    graph.add_edge("begin", "plan")
    graph.add_conditional_edges("plan", edges.after_plan, ["approve", "dispatch"])
    graph.add_conditional_edges("approve", edges.after_approve, ["plan", "dispatch"])
    graph.add_conditional_edges("dispatch", edges.after_dispatch, ["execute", "verify"])
    graph.add_edge("execute", "dispatch")
    graph.add_conditional_edges("verify", edges.after_verify, ["dispatch", "replan", "synthesize"])
    graph.add_conditional_edges("replan", edges.after_replan, ["dispatch", "synthesize"])
    graph.add_edge("synthesize", END)

    # A round takes two steps a wave, two more to review a wave of rows, and three at its end. LangGraph's pool runs
    # the workers, and needs extra threads for the checkpoint writes that save them.
    steps = settings.max_iterations * (2 * settings.max_sub_questions + 4 * settings.max_rows + 3) + 10
    return graph.compile(checkpointer, store=store, name="vmao").with_config(
        recursion_limit=steps, max_concurrency=settings.max_concurrent + 8
    )


def _engine(settings: Settings, toolbox: Toolbox, models: Models) -> Engine:
    if settings.engine == "model":
        return ModelEngine(settings, toolbox, models)
    from ..agents.extractive.engine import ExtractiveEngine

    return ExtractiveEngine(settings, toolbox)
