"""The `begin` node: read what is asked, refuse what can't work, and clear the thread's last turn."""

from langchain_core.messages import HumanMessage

from ..config.context import source_names
from ..report.report import Report
from ..schema.errors import InputError
from ..schema.events import Began, Indexing
from ..schema.state import State, Update
from ..schema.usage import Usage
from ..sources.documents.indexing.folders import require_paths
from .kinds import KINDS
from .rules.budget import Budget
from .rules.reuse import reusable_claims
from .run import Run


def begin(state: State, run: Run) -> Update:
    """Start a turn, with the index up to date and the last report's claims ready for reuse.

    Raises a `VmaoError` if the input, the sources or the model can't be used. Nothing has been spent by then.
    """
    turn = next(turn for kind in KINDS.values() if (turn := kind.request(state, run)))
    query, given = turn.query, turn.given_plan
    require_paths(run.settings.docs)
    run.engine.prepare()
    warnings = run.toolbox.refresh(lambda done, total: run.emit(Indexing(done=done, total=total)))
    if given and (problems := run.problems_in(given)):
        raise InputError(f"The plan can't be run. {' '.join(problems)}")
    if isinstance(state.plan, dict) and state.plan.get("query", query) != query:
        warnings.append("The plan was saved for another question, so check that its sub-questions answer this one.")
    if not source_names(run.settings) and not run.settings.agents:
        warnings.append("No sources were given, so only logic and mathematics can be answered: give --docs or --web.")
    warnings += run.warnings
    run.emit(Began(run_id=run.id, kind=turn.kind, query=query, budget=Budget(run.settings, Usage()).total))
    reused, evidence = (
        reusable_claims(Report.model_validate(state.report), run.toolbox.library) if state.report else ([], {})
    )
    is_said = not state.query.strip() and bool(state.messages) and state.messages[-1].type == "human"
    return {
        "turn": turn.but(run_id=run.id, overrides=run.overrides),
        "messages": [] if is_said else [HumanMessage(query)],
        "reused": reused,
        "evidence": evidence,
        "warnings": warnings,
        "tasks": {},
        "withdrawn": [],
        "rounds": [],
        "stop_reason": None,
        "usage": Usage(),
        "replaces": ("tasks", "evidence", "usage", "warnings"),
    }
