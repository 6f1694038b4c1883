"""A run's transcript: each request to a model with its reply, as one line of JSON, for a person to read afterwards."""

import json
import os
import uuid
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from textwrap import indent
from urllib.parse import quote

from langchain_core.messages import AIMessage, BaseMessage

from ...config.redaction import redactor
from ...config.settings import Settings
from ...schema.errors import InputError
from ...schema.record import Json
from ...schema.text import CONTROL, with_text
from .conversation import Conversation
from .failures import stop_reason

_ROLES = {"system": "instructions", "human": "vmao", "ai": "model", "tool": "result"}


class Transcript:
    """Records one conversation of a run. A line holds only the messages that are new or have changed."""

    def __init__(self, settings: Settings, run_id: str, task: str | None = None) -> None:
        self._path, self._redact = transcript_path(settings, run_id), redactor(settings)
        self._about = {"conversation": uuid.uuid4().hex[:8], "task": task}
        self._written: dict[int, BaseMessage] = {}

    def add(self, call: Json, conversation: Conversation, outcome: AIMessage | str) -> None:
        """Append a call: what `call` says of it, the request, and the reply or the words of its failure."""
        sent = dict(enumerate(conversation.messages))
        line: Json = {"time": datetime.now(UTC).isoformat(timespec="seconds"), **self._about, **call}
        if not self._written:
            line["tools"] = [tool["function"] for tool in conversation.tools]
        line["messages"] = [{"number": n} | _message(m) for n, m in sent.items() if self._written.get(n) is not m]
        if isinstance(outcome, str):
            line["error"] = outcome
        else:
            line["reply"] = _message(outcome) | {"stop": stop_reason(outcome), "usage": outcome.usage_metadata}
            sent[len(sent)] = outcome
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # One unbuffered write, so that the lines of parallel workers don't mix.
        with open(self._path, "ab", buffering=0, opener=partial(os.open, mode=0o600)) as file:
            file.write(f"{json.dumps(with_text(line, self._redact))}\n".encode())
        self._written = sent


def _message(message: BaseMessage) -> Json:
    blocks = message.content_blocks
    calls = [*message.tool_calls, *message.invalid_tool_calls] if isinstance(message, AIMessage) else []
    parts = {
        "thinking": [block.get("reasoning", "") for block in blocks if block["type"] == "reasoning"],
        "text": str(message.text),
        "images": sum(block["type"] == "image" for block in blocks),
        "calls": [{"name": call["name"], "arguments": call["args"]} for call in calls],
    }
    return {"role": _ROLES[message.type]} | {key: part for key, part in parts.items() if part}


def transcript_path(settings: Settings, run_id: str) -> Path:
    return settings.home / "transcripts" / f"{quote(run_id, safe='', errors='replace')}.jsonl"


def delete_transcript(settings: Settings, run_id: str) -> None:
    """Delete the run's transcript, if it has one."""
    transcript_path(settings, run_id).unlink(missing_ok=True)


def read_transcript(settings: Settings, run_id: str) -> str:
    """The run's transcript as text that is safe to print, one conversation after another.

    Raises `InputError` if the run has none.
    """
    path = transcript_path(settings, run_id)
    try:
        lines = path.read_bytes().splitlines()
    except FileNotFoundError:
        raise InputError(
            f"Run {run_id} has no transcript. One is kept of model calls while `transcript` is on: "
            "set VMAO_TRANSCRIPT=true, and ask again."
        ) from None
    except OSError as error:
        raise InputError(f"Can't read the transcript {path}: {error.strerror}.") from None
    conversations: dict[str, list[str]] = defaultdict(list)
    for number, line in enumerate(lines, 1):
        try:
            call = json.loads(line)
            conversations[call["conversation"]].append("\n".join(_call_lines(call)))
        except (ValueError, LookupError, TypeError):
            conversations[""].append(f"Line {number} of {path} is damaged, and was left out.")
    return CONTROL.sub("\ufffd", "\n\n".join(call for calls in conversations.values() for call in calls))


def _call_lines(call: Json) -> Iterator[str]:
    step = " ".join(filter(None, (call["phase"], call["task"])))
    effort = f", effort {call['effort']}" if call["effort"] else ""
    yield f"=== {step}: {call['model']}{effort}, at most {call['max_tokens']:,} tokens out, {call['time']}"
    if "tools" in call:
        yield f"Tools: {', '.join(tool['name'] for tool in call['tools'])}"
    for message in call["messages"]:
        yield from _message_lines(f"{message['role']} (message {message['number']})", message)
    if reply := call.get("reply"):
        used = reply["usage"]
        tokens = f", {used['input_tokens']:,} tokens in and {used['output_tokens']:,} out" if used else ""
        yield from _message_lines(
            f"reply after {call['seconds']} s ({reply['stop'] or 'no stop reason'}{tokens})", reply
        )
    else:
        yield f"--- no reply after {call['seconds']} s: {call['error']}"


def _message_lines(heading: str, message: Json) -> Iterator[str]:
    parts = [f"Thinking: {thought or '(not shown by the provider)'}" for thought in message.get("thinking", ())]
    parts += [message.get("text", ""), *["(an image)"] * message.get("images", 0)]
    parts += [f"{c['name']} {json.dumps(c['arguments'], ensure_ascii=False)}" for c in message.get("calls", ())]
    yield f"--- {heading}"
    # Indented, so that no source can pass its text off as a heading.
    yield from (indent(part, "    ") for part in parts if part)
