"""The tool loop: talk to a model until it makes a valid call to the phase's `submit_*` tool."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessage, HumanMessage, ToolCall, ToolMessage

from ..config.redaction import quotable
from ..prompts import Prompt, escape
from ..schema.arguments import parse, schema_of
from ..schema.errors import ModelFailure, ToolError
from ..schema.record import Json
from ..schema.submissions import Submission
from .calls.caller import LEAST_OUTPUT, Caller
from .calls.conversation import CUT, Conversation, size_of
from .calls.failures import cut_off
from .calls.tool_schemas import plain_object
from .workspace import Workspace

logger = logging.getLogger(__name__)

S = TypeVar("S", bound=Submission)

ALL_RESULTS, ONE_TURNS_RESULTS = 30_000, 24_000
"""Tokens of tool results that a conversation keeps, and that one reply's calls may bring."""
TURN = 3_000
"""Tokens that a tool call and its result need at the least."""


@dataclass
class Dialogue(Generic[S]):
    """One conversation that ends in a submission of the type `submit`. With a `workspace`, the model has tools."""

    caller: Caller
    prompt: Prompt
    submit: type[S]
    check: Callable[[S], Sequence[str]] = lambda submission: ()
    """Returns a submission's problems, which go back to the model."""
    workspace: Workspace | None = None
    repairs: int = 2
    """How many times a reply may be sent back."""
    rewrites: int = 2
    """How many of the repairs may go to problems that `check` found."""
    was_shortened: bool = field(default=False, init=False)
    """Whether the brief's evidence had to be cut for the model to take it."""
    _last: S | None = field(default=None, init=False)
    _must_submit: bool = field(default=False, init=False)

    def run(self) -> S:
        """Return the first submission that passes `check`, or else the last that parsed.

        The caller must drop what is still wrong with it. Raises `ModelFailure` if none parsed.
        """
        try:
            return self.until_sound()
        except ModelFailure:
            if self._last is None:
                raise
            return self._last

    def until_sound(self) -> S:
        """Return the first submission that passes `check`. Raises `ModelFailure` if there is none."""
        conversation = Conversation(self.prompt, self._tools())
        while self.repairs >= 0 and self.rewrites >= 0:
            if sound := self._respond(self._ask(conversation), conversation):
                return sound
        raise ModelFailure(f"the model made no valid {self.submit.tool} call")

    def _tools(self) -> list[Json]:
        tools = [(t.name, t.description, t.parameters) for t in self.workspace.tools.values()] if self.workspace else []
        tools.append((self.submit.tool, self.submit.__doc__ or "", schema_of(self.submit)))
        return [
            {"type": "function", "function": {"name": name, "description": text, "parameters": plain_object(schema)}}
            for name, text, schema in tools
        ]

    def _ask(self, conversation: Conversation) -> AIMessage:
        caller, most = self.caller, None
        if self.workspace:
            conversation.cap_results(ALL_RESULTS)
            if not self._must_submit and self._at_a_limit(self.workspace, conversation):
                logger.info("%s is at a limit, and is asked to submit", self.workspace.job.task.id)
                self._must_submit = True
                conversation.messages.append(HumanMessage(self._submit_now))
            most = None if self._must_submit else self._output_left(conversation) // 2
        if caller.room(conversation.tokens) < caller.models[0].reply_room:
            conversation.drop_thinking()
        while self.workspace and caller.room(conversation.tokens) < 2 * LEAST_OUTPUT and conversation.shrink():
            pass
        # A cache write costs extra, so it is asked for only where a later call may read it, or this one can.
        cache = bool(self.workspace) and (not self._must_submit or conversation.turns > 0)
        words = ""
        for _ in range(4):
            try:
                return caller.call(conversation, most=most, cache=cache)
            except ContextOverflowError as error:
                words = quotable(str(error))
                if not self._shrink_to_fit(conversation):
                    break
        raise ModelFailure(f"the input was too long for the model ({words})")

    def _output_left(self, conversation: Conversation) -> int:
        """Return the output tokens that are left if the next call and a last one both read the conversation."""
        return self.caller.room(2 * conversation.tokens + TURN)

    def _at_a_limit(self, workspace: Workspace, conversation: Conversation) -> bool:
        meter, two_replies = self.caller.meter, 2 * self.caller.models[0].reply_room
        return (
            self._output_left(conversation) < two_replies
            or workspace.is_at_call_limit
            or meter.seconds_left < meter.seconds / 5
        )

    def _shrink_to_fit(self, conversation: Conversation) -> bool:
        size, brief = conversation.tokens, conversation.messages[1]
        while conversation.tokens > size * 0.7 and conversation.shrink():
            pass
        self.was_shortened |= conversation.messages[1] is not brief
        # A worker can search for a passage again, and no other role can.
        if self.workspace is None and self.was_shortened:
            meter = self.caller.meter
            meter.warnings.append(f"The model of the {meter.phase} phase was shown shortened passages, to fit it.")
        return conversation.tokens < size

    @property
    def _submit_now(self) -> str:
        rest = ", and name the rest in gaps" * ("gaps" in self.submit.model_fields)
        return f"You are at a limit. Call {self.submit.tool} now with what you have{rest}."

    def _respond(self, reply: AIMessage, conversation: Conversation) -> S | None:
        """Answer each of the reply's calls, or return its submission if that is sound."""
        problem = ""
        if cut_off(reply):
            self.caller.meter.warnings.append(
                f"A reply in the {self.caller.meter.phase} phase was cut off at its token limit and not used."
            )
            # It may end in the middle of a thought or a call, which no provider takes back.
            reply, problem = AIMessage(CUT), "Your reply was cut off at the token limit. Send it again, shorter."
            self.caller.thinks_least = True
        elif reply.invalid_tool_calls:
            problem = "The arguments were not valid JSON."
        elif not reply.tool_calls:
            reply = reply if reply.text.strip() else AIMessage("[empty]")
            problem = f"Prose is not read. Call {self.submit.tool}."
        conversation.messages.append(reply)
        if problem:
            logger.info("%s: a reply was sent back: %s", self.caller.meter.phase, problem)
            self.repairs -= 1
            calls = [*reply.tool_calls, *reply.invalid_tool_calls]
            conversation.messages += [_error(call["id"], problem) for call in calls] or [HumanMessage(problem)]
            return None
        sound, wasted, first = None, False, len(conversation.messages)
        for call in reply.tool_calls:
            try:
                if call["name"] == self.submit.tool:
                    sound, message = self._accept(call), ToolMessage("Accepted.", tool_call_id=call["id"])
                else:
                    message = self._run_tool(call, conversation, size_of(conversation.messages[first:]))
            except ToolError as error:
                message = _error(call["id"], str(error))
                wasted |= call["name"] == self.submit.tool or not (sound or (self.workspace and not self._must_submit))
            conversation.messages.append(message)
        self.repairs -= wasted
        return None if wasted else sound

    def _accept(self, call: ToolCall) -> S:
        try:
            self._last = parse(self.submit, call["args"])
        except ToolError:
            if self.workspace:
                self.workspace.salvage(call["args"])
            raise
        if problems := self.check(self._last):
            self.rewrites -= 1
            raise ToolError("\n".join(problems))
        return self._last

    def _run_tool(self, call: ToolCall, conversation: Conversation, tokens_so_far: int) -> ToolMessage:
        """Run a tool call, unless the results of its reply's earlier calls leave no room to read another."""
        if self.workspace is None:
            raise ToolError(f"There is no tool {call['name']}. Call {self.submit.tool}.")
        if self._must_submit:
            raise ToolError(self._submit_now)
        room = self.caller.room(conversation.tokens + TURN) - self.caller.models[0].reply_room
        if tokens_so_far > ONE_TURNS_RESULTS or (tokens_so_far and room < 0):
            # This gives no advice, because only the next turn knows whether the worker may go on.
            raise ToolError("Not run: this turn has no room for more results.")
        text, image = self.workspace.use(call["name"], call["args"], conversation.in_view())
        if image:
            blocks: list[str | Json] = [
                {"type": "text", "text": text},
                {"type": "image", "base64": image, "mime_type": "image/png"},
            ]
            return ToolMessage(blocks, tool_call_id=call["id"])
        return ToolMessage(text, tool_call_id=call["id"])


def _error(call_id: str | None, message: str) -> ToolMessage:
    return ToolMessage(escape(message[:6000]), tool_call_id=call_id, status="error")
