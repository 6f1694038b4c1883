"""The `approve` node: let the user accept, edit or redirect the plan.

It is apart from `plan`, since LangGraph runs an interrupted node again when the run resumes.
"""

from typing import Any

from langgraph.types import interrupt

from ..schema.dag import read_plan
from ..schema.errors import InputError
from ..schema.events import Planned
from ..schema.record import Json
from ..schema.state import State, Update
from ..schema.submissions import SubQuestion
from ..schema.task import as_tasks, entries
from .run import Run

REPLIES = (
    'Reply "accept"; or {"action": "edit", "sub_questions": [...]}; '
    'or {"action": "redirect", "feedback": "..."}, for which any other text is short.'
)


def approve(state: State, run: Run) -> Update:
    """Interrupt the run with its plan, and apply the user's reply. A reply that can't be used is asked for again."""
    request: Json = {
        "query": state.turn.query,
        "sub_questions": [t.model_dump(mode="json", include=set(SubQuestion.model_fields)) for t in state.live],
        "assumptions": list(state.turn.assumptions),
        "clarification": state.turn.clarification or None,
        "agents": list(run.toolbox.offered_agents()),
        "replies": REPLIES,
        "error": None,
    }
    while True:
        try:
            return {**_apply(interrupt(request), state, run), "replaces": ("tasks",)}
        except InputError as error:
            request = request | {"error": str(error)}


def _apply(reply: Any, state: State, run: Run) -> Update:
    turn = state.turn
    if isinstance(reply, str) and reply.strip().lower() in ("accept", "yes", "y", "ok"):
        reply = True
    match reply:
        case True | {"action": "accept"}:
            return {"turn": turn.but(approved=True), "tasks": state.tasks}
        case {"action": "edit", "sub_questions": edited}:
            if problems := run.problems_in(plan := read_plan(edited)):
                raise InputError(" ".join(problems))
            tasks = as_tasks(plan.sub_questions)
            run.emit(Planned(plan=entries(tasks)))
            return {"turn": turn.but(approved=True), "tasks": tasks}
        case str(feedback) | {"action": "redirect", "feedback": str(feedback)} if feedback.strip():
            asked = f" You asked: {turn.clarification}" if turn.clarification else ""
            planned = "; ".join(task.question for task in state.live)
            said = f"You planned: {planned}{asked}\nThe user replied: {feedback[:2000]}"
            return {"turn": turn.but(feedback=(*turn.feedback, said), given_plan=None), "tasks": {}}
        case _:
            raise InputError(f"That reply can't be read. {REPLIES}")
