"""The tool loop: talk to a model until it makes a sound call to the phase's `submit_*` tool."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessage, HumanMessage, ToolCall, ToolMessage

from ..prompts import Prompt, escape
from ..schema.arguments import parse, schema_of
from ..schema.errors import ModelFailure, ToolError
from ..schema.record import Json
from ..schema.submissions import Submission
from .caller import LEAST_OUTPUT, MOST_OUTPUT, Caller
from .transcript import Transcript
from .workspace import Workspace

S = TypeVar("S", bound=Submission)

LARGEST_REQUEST = 30_000
TURN = 3_000
"""Tokens that a tool call and its result need at the least."""


@dataclass
class Dialogue(Generic[S]):
    caller: Caller
    prompt: Prompt
    submit: type[S]
    check: Callable[[S], Sequence[str]] = lambda submission: ()
    """Names a submission's faults, which go back to the model."""
    workspace: Workspace | None = None
    repairs: int = 2
    rewrites: int = 2
    """How many of the repairs may go to faults that `check` found."""
    _last: S | None = field(default=None, init=False)
    _closing: bool = field(default=False, init=False)

    def run(self) -> S:
        """The first sound submission, or else the last that parsed: the caller drops what is still wrong."""
        transcript = Transcript(self.prompt)
        try:
            while self.repairs >= 0 and self.rewrites >= 0:
                reply = self._ask(transcript)
                transcript.add_reply(reply)
                if sound := self._respond(reply, transcript):
                    return sound
            raise ModelFailure(f"the model made no valid {self.submit.tool} call")
        except ModelFailure:
            if self._last is None:
                raise
            return self._last

    def _tools(self) -> list[Json]:
        tools = [(t.name, t.description, t.parameters) for t in self.workspace.tools.values()] if self.workspace else []
        tools.append((self.submit.tool, self.submit.__doc__ or "", schema_of(self.submit)))
        return [{"type": "function", "function": {"name": n, "description": d, "parameters": p}} for n, d, p in tools]

    def _ask(self, transcript: Transcript) -> AIMessage:
        tools, most = self._tools(), MOST_OUTPUT
        if self.workspace:
            while transcript.tokens(tools) > LARGEST_REQUEST and transcript.shrink():
                pass
            # What is left if this call and a last one to submit both read the transcript.
            spare = self.caller.room(2 * transcript.tokens(tools) + TURN)
            meter = self.caller.meter
            if not self._closing and (spare < TURN or self.workspace.spent or meter.seconds_left < meter.seconds / 5):
                self._closing = True
                transcript.messages.append(HumanMessage(self._submit_now))
            if not self._closing:
                most = min(most, spare // 2)
            while self.caller.room(transcript.tokens(tools)) < 2 * LEAST_OUTPUT and transcript.shrink():
                pass
        for _ in range(4):
            try:
                return self.caller.call(transcript, tools, most=most, cache=bool(self.workspace) and not self._closing)
            except ContextOverflowError:
                if self.workspace is None and "<evidence" in self.prompt.brief:
                    self.caller.meter.warnings.append("The verifier's model was shown shortened passages, to fit it.")
                size = transcript.tokens(tools)
                while transcript.tokens(tools) > size * 0.7 and transcript.shrink():
                    pass
        raise ModelFailure("the input was too long for the model")

    @property
    def _submit_now(self) -> str:
        return f"You are at a limit. Call {self.submit.tool} now with what you have, and name the rest in gaps."

    def _respond(self, reply: AIMessage, transcript: Transcript) -> S | None:
        """Answer each of the reply's calls, or return its submission if that is sound."""
        fault = ""
        if _cut_off(reply):
            self.caller.meter.warnings.append(
                f"A reply in the {self.caller.meter.phase} phase was cut off at its token limit and not used."
            )
            fault = "Your reply was cut off at the token limit. Send it again, shorter."
        elif reply.invalid_tool_calls:
            fault = "The arguments were not valid JSON."
        elif not reply.tool_calls:
            fault = f"Prose is not read. Call {self.submit.tool}."
        if fault:
            self.repairs -= 1
            calls = [*reply.tool_calls, *reply.invalid_tool_calls]
            transcript.messages += [_error(call["id"], fault) for call in calls] or [HumanMessage(fault)]
            return None
        sound, wasted = None, False
        for call in reply.tool_calls:
            try:
                if call["name"] == self.submit.tool:
                    sound, message = self._accept(call), ToolMessage("Accepted.", tool_call_id=call["id"])
                else:
                    message = self._use(call, transcript)
            except ToolError as error:
                message = _error(call["id"], str(error))
                wasted |= call["name"] == self.submit.tool or not (sound or (self.workspace and not self._closing))
            transcript.messages.append(message)
        self.repairs -= wasted
        return None if wasted else sound

    def _accept(self, call: ToolCall) -> S:
        try:
            self._last = parse(self.submit, call["args"])
        except ToolError:
            if self.workspace:
                self.workspace.salvage(call["args"])
            raise
        if faults := self.check(self._last):
            self.rewrites -= 1
            raise ToolError("\n".join(faults))
        return self._last

    def _use(self, call: ToolCall, transcript: Transcript) -> ToolMessage:
        if self.workspace is None:
            raise ToolError(f"There is no tool {call['name']}. Call {self.submit.tool}.")
        if self._closing:
            raise ToolError(self._submit_now)
        text, image = self.workspace.use(call["name"], call["args"], transcript.in_view())
        if image:
            blocks: list[str | Json] = [
                {"type": "text", "text": text},
                {"type": "image", "base64": image, "mime_type": "image/png"},
            ]
            return ToolMessage(blocks, tool_call_id=call["id"])
        return ToolMessage(text, tool_call_id=call["id"])


def _error(call_id: str | None, message: str) -> ToolMessage:
    return ToolMessage(escape(message[:6000]), tool_call_id=call_id, status="error")


def _cut_off(reply: AIMessage) -> bool:
    reasons = (reply.response_metadata.get(key) for key in ("stopReason", "stop_reason", "finish_reason"))
    return any(str(reason).lower() in ("max_tokens", "length", "model_context_window_exceeded") for reason in reasons)
