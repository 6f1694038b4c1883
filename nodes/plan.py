"""Plan: turn the query into a graph of sub-questions."""

from ..schema.errors import ModelFailure
from ..schema.events import Planned
from ..schema.evidence import lineage
from ..schema.state import State, Update
from ..schema.submissions import Plan, SubQuestion
from ..schema.task import as_tasks, entries
from .budget import Budget
from .run import Run


def plan(state: State, run: Run) -> Update:
    def check(plan: Plan) -> list[str]:
        return run.faults_in(plan, may_be_empty=bool(state.reused) and plan.reuse != ())

    meter = run.start("plan", Budget(run.settings, state.usage).for_work)
    try:
        chosen = state.turn.given_plan or run.engine.plan(state, check, meter)
        if check(chosen):
            raise ModelFailure("its plans were not valid")
    except ModelFailure as failure:
        meter.warnings.append(f"The planner failed ({failure}), so the question was researched as one piece.")
        agent = next(iter(run.toolbox.offered_agents()))
        chosen = Plan(sub_questions=(SubQuestion(id="sq_001", question=state.turn.query[:2000], agent_type=agent),))
    tasks = as_tasks(chosen.sub_questions)
    run.emit(Planned(plan=entries(tasks)))
    wanted = set(state.claims if chosen.reuse is None else lineage(chosen.reuse, state.citable))
    turn = state.turn.but(
        language=chosen.language,
        assumptions=chosen.assumptions,
        clarification=chosen.clarification,
        approved=not run.settings.approve,
    )
    return {
        "turn": turn,
        "tasks": tasks,
        "reused": [claim for claim in state.reused if claim.id in wanted],
        "usage": meter.usage,
        "warnings": meter.warnings,
    }
