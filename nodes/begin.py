"""Begin a turn: read the question, refuse what can't work, and forget the last turn."""

from langchain_core.messages import AnyMessage, HumanMessage

from ..config.context import source_names
from ..report.report import Report
from ..schema.dag import read_plan
from ..schema.errors import InputError
from ..schema.events import Began, Indexing
from ..schema.state import LONGEST_QUERY, Exchange, State, Turn, Update
from ..schema.usage import Usage
from ..sources.documents.folders import require_paths
from .budget import Budget
from .reuse import still_sound
from .run import Run

REMEMBERED = 6
"""Messages of the conversation that the planner sees."""


def begin(state: State, run: Run) -> Update:
    earlier, query = _question(state)
    given = None if state.plan is None else read_plan(state.plan)
    require_paths(run.settings.docs)
    run.engine.prepare()
    warnings = run.toolbox.refresh(lambda done, total: run.emit(Indexing(done=done, total=total)))
    if given and (faults := run.faults_in(given)):
        raise InputError(f"The plan can't be run. {' '.join(faults)}")
    if isinstance(state.plan, dict) and state.plan.get("query", query) != query:
        warnings.append("The plan was saved for another question, so check that its sub-questions answer this one.")
    if not source_names(run.settings) and not run.settings.agents:
        warnings.append("No sources were given, so only logic and mathematics can be answered: give --docs or --web.")
    if off := run.settings.ablate:
        warnings.append(f"This run was made for a study, without: {', '.join(off).replace('_', ' ')}.")
    run.emit(Began(run_id=run.id, query=query, budget=Budget(run.settings, Usage()).total))
    reused, evidence = (
        still_sound(Report.model_validate(state.report), run.toolbox.library) if state.report else ([], {})
    )
    conversation = tuple(
        Exchange(role="user" if m.type == "human" else "report", text=m.text[:800]) for m in earlier[-REMEMBERED:]
    )
    return {
        "turn": Turn(run_id=run.id, query=query, overrides=run.overrides, conversation=conversation, given_plan=given),
        "messages": [HumanMessage(query)] if state.query.strip() else [],
        "reused": reused,
        "evidence": evidence,
        "warnings": warnings,
        "report": None,
        "tasks": {},
        "withdrawn": [],
        "rounds": [],
        "stop_reason": None,
        "usage": Usage(),
    }


def _question(state: State) -> tuple[list[AnyMessage], str]:
    earlier, query = state.messages, state.query
    if not query.strip() and earlier and earlier[-1].type == "human":
        earlier, query = earlier[:-1], earlier[-1].text
    if not (query := query.replace("\0", "").strip()):
        raise InputError("The question is empty.")
    if len(query) > LONGEST_QUERY:
        raise InputError(f"The question is over {LONGEST_QUERY:,} characters: put its background in a document.")
    return earlier, query
