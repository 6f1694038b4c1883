"""Asking the user about a plan. Answers are read from stdin, so they can be typed or piped."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from ..runs.execution import read_plan_file
from ..schema.dag import read_plan
from ..schema.errors import InputError
from ..schema.record import Json
from ..schema.text import json_text
from .terminal import one_line, tell

ACCEPT: Json = {"action": "accept"}


def redirect_reply(feedback: str) -> Json:
    return {"action": "redirect", "feedback": feedback}


def edit_reply(path: Path) -> Json:
    """Return the reply that puts a file's plan in place of the one that waits."""
    plan = read_plan(read_plan_file(path))
    return {"action": "edit", "sub_questions": [q.model_dump(mode="json") for q in plan.sub_questions]}


def ask_about(request: Json) -> Json | None:
    """Show the plan and return the user's reply, or None to leave it waiting."""
    tell(_plan_text(request))
    while (answer := _read("[a]ccept, [e]dit, [q]uit for now, or say what to change: ")) is not None:
        try:
            match answer.lower().split():
                case []:
                    continue
                case ["a" | "accept" | "y" | "yes" | "ok"]:
                    return ACCEPT
                case ["q" | "quit" | "n" | "no"]:
                    return None
                case ["e" | "edit"]:
                    return _from_editor(request)
                case ["e" | "edit", *_] if answer.lower().endswith(".json"):
                    return edit_reply(Path(answer.split(maxsplit=1)[1]))
                case ["r" | "redirect"]:
                    return redirect_reply(feedback) if (feedback := _read("What should change? ")) else None
                case _:
                    return json.loads(answer) if answer.startswith("{") else redirect_reply(answer)
        except (InputError, ValueError) as error:
            tell(f"vmao: {error}")
    return None


def _plan_text(request: Json) -> str:
    def entry(q: Any) -> str:
        after = f", after {', '.join(q['dependencies'])}" if q["dependencies"] else ""
        return f"  {q['id']}  {one_line(q['question'])} ({q['agent_type']}{after})"

    lines = ["", f"Plan for: {request['query']}", *map(entry, request["sub_questions"])]
    lines += [f"Assumption: {assumption}" for assumption in request["assumptions"]]
    lines += [f"The planner asks: {request['clarification']}"] if request["clarification"] else []
    lines += [f"Your last answer was refused. {request['error']}"] if request["error"] else []
    return "\n".join(lines) + "\n"


def _read(prompt: str) -> str | None:
    if not sys.stdin:
        return None
    if sys.stdin.isatty():
        print(prompt, end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    return line.strip() if line else None


def _from_editor(request: Json) -> Json:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not editor and not sys.stdin.isatty():
        raise InputError("There is no terminal to edit in. Answer `edit FILE.json`.")
    handle, name = tempfile.mkstemp(".json", "vmao-plan-")
    with open(handle, "w", encoding="utf-8") as file:
        file.write(json_text({"agents": request["agents"], "sub_questions": request["sub_questions"]}))
    # The file outlives a mistake, so that `edit FILE` can take it up again.
    tell(f"Editing {name}")
    try:
        command = shlex.split(editor or ("notepad" if os.name == "nt" else "vi"), posix=os.name != "nt")
        subprocess.run([*command, name], check=True, stdout=sys.__stderr__)
    except (OSError, subprocess.CalledProcessError) as error:
        raise InputError(
            f"The editor failed ({error}). Set EDITOR, or change the file and answer `edit {name}`."
        ) from None
    return edit_reply(Path(name))
