"""A question: the model plans sub-questions, workers answer them, and the model writes the report."""

from langchain_core.messages import AnyMessage

from ...agents.custom import run_worker
from ...agents.meter import Meter
from ...schema.dag import read_plan
from ...schema.errors import InputError, ModelFailure, ToolError
from ...schema.evidence import Citable, lineage
from ...schema.state import LONGEST_QUERY, Exchange, State, Turn, Update
from ...schema.submissions import Plan, SubQuestion
from ...schema.task import Job, Task, as_tasks
from ...schema.warning_forms import WarningForm
from ..rules.stopping import stop_reason
from ..run import Run
from ..writing.question_report import question_report
from .kind import Kind

MOST_MESSAGES = 6
"""Messages of the conversation that the planner sees."""


def request(state: State, run: Run) -> Turn:
    """Return the turn for the input's question. Raises `InputError` if that is empty or too long."""
    earlier, query = _question(state)
    conversation = tuple(
        Exchange(role="user" if m.type == "human" else "report", text=m.text[:800]) for m in earlier[-MOST_MESSAGES:]
    )
    last = state.report or {}
    return Turn(
        query=query,
        conversation=conversation,
        given_plan=None if state.plan is None else read_plan(state.plan),
        # A title that only repeats its question would misname the next.
        title=last["title"]
        if last.get("kind", "question") == "question" and last.get("title") != last.get("query")
        else "",
        kept_assumptions=last.get("assumptions", ()),
    )


def _question(state: State) -> tuple[list[AnyMessage], str]:
    earlier, query = state.messages, state.query
    if not query.strip() and earlier and earlier[-1].type == "human":
        earlier, query = earlier[:-1], earlier[-1].text
    if not (query := query.replace("\0", "").strip()):
        raise InputError("The question is empty.")
    if len(query) > LONGEST_QUERY:
        raise InputError(f"The question is over {LONGEST_QUERY:,} characters: put its background in a document.")
    return earlier, query


def plan(state: State, run: Run) -> Update:
    """Use the caller's plan or the planner's. If the planner fails, the question is the one sub-question."""

    def check(plan: Plan) -> list[str]:
        return run.problems_in(plan, may_be_empty=bool(state.reused) and plan.reuse != ())

    meter = run.start("plan", QUESTION.budget(run, state.usage).for_work)
    try:
        chosen = state.turn.given_plan or run.engine.plan(state, check, meter)
        if check(chosen):
            raise ModelFailure("its plans were not valid")
    except ModelFailure as failure:
        meter.warnings.append(WarningForm.PLANNER_FAILED.format(cause=failure))
        agent = next(iter(run.toolbox.offered_agents()))
        chosen = Plan(sub_questions=(SubQuestion(id="sq_001", question=state.turn.query[:2000], agent_type=agent),))
    wanted = set(state.claims if chosen.reuse is None else lineage(chosen.reuse, state.citable))
    is_new_topic = bool(state.reused) and not wanted
    turn = state.turn.but(
        language=chosen.language,
        title="" if is_new_topic else state.turn.title,
        assumptions=tuple(dict.fromkeys((*state.turn.kept_assumptions, *chosen.assumptions))),
        gaps=chosen.gaps,
        clarification=chosen.clarification,
        approved=not run.settings.approve,
    )
    return {
        "turn": turn,
        "tasks": as_tasks(chosen.sub_questions),
        "reused": [claim for claim in state.reused if claim.id in wanted],
        "usage": meter.usage,
        "warnings": meter.warnings,
    }


def attempt(job: Job, run: Run, meter: Meter) -> tuple[Task, Citable]:
    """Have a worker answer a sub-question. Claims that were accepted before a failure are kept."""
    task = job.task
    tools = run.toolbox.tools_for(task.agent_type, widened=task.escalated)
    workspace = run.new_workspace(job, tools, meter, run.settings)
    meter.warnings += run.toolbox.outages(task.agent_type)
    answer = run_worker if workspace.agent.worker else run.engine.answer
    try:
        gaps = answer(workspace).gaps or workspace.gaps
    except (ModelFailure, ToolError) as failure:
        error = str(failure).rstrip(".")
        meter.warnings.append(WarningForm.ATTEMPT_FAILED.format(task=task.id, cause=error))
        return workspace.task.but(status="answered" if workspace.claims else "failed", error=error), workspace.shown
    return workspace.task.but(status="answered", error="", gaps=gaps), workspace.shown


QUESTION = Kind(request, plan, attempt, stop_reason, question_report, is_written=True)
