"""The messages of one conversation with a model, and how they shrink."""

import json
import re
from typing import Any, cast

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from ..prompts import Prompt
from ..schema.record import Json

CUT = "[cut for length]"
_EVIDENCE = re.compile(r'(<evidence id="(\w+)"[^>]*>\n)(.*?)(\n</evidence>)', re.DOTALL)
_IMAGE_TOKENS = 2_000
_STUB = 400
_TOOL_PREAMBLE = 350
"""Providers add their own instructions to a request that has tools."""


class Transcript:
    def __init__(self, prompt: Prompt) -> None:
        self.messages: list[BaseMessage] = [SystemMessage(prompt.instructions), HumanMessage(prompt.brief)]
        self._correction = 1.0

    def tokens(self, tools: list[Json]) -> int:
        """A cautious estimate of the next request's input."""
        parts, images = [json.dumps(tools)], 0
        for message in self.messages:
            if isinstance(message, AIMessage):
                parts.append(json.dumps([message.content or "", message.tool_calls], ensure_ascii=False))
            else:
                parts.append(message.text)
                images += isinstance(message.content, list)
        return int((estimate_tokens("".join(parts)) + images * _IMAGE_TOKENS) * self._correction)

    def calibrate(self, counted: int, expected: int) -> None:
        """Learn from a provider that counted more than was expected."""
        self._correction *= max(1.0, counted / expected)

    def add_reply(self, reply: AIMessage) -> None:
        if isinstance(reply.content, list):
            # Tool calls are rebuilt from `tool_calls`, and would otherwise be estimated twice.
            blocks = [b for b in cast(list[Any], reply.content) if isinstance(b, str) or b.get("type") != "tool_use"]
            reply = reply.model_copy(update={"content": blocks})
        self.messages.append(reply)

    def in_view(self) -> set[str]:
        """Ids of the evidence that the model can still read whole."""
        texts = (m.text for m in self.messages if not isinstance(m, AIMessage))
        return {tag[2] for text in texts for tag in _EVIDENCE.finditer(text) if not tag[3].endswith(CUT)}

    def shrink(self) -> bool:
        """Drop the oldest tool result or, failing that, halve what is left. False if nothing can go."""
        results = [m for m in self.messages if isinstance(m, ToolMessage)]
        for message in results[:-1]:
            if len(message.text) > _STUB or isinstance(message.content, list):
                message.content = f"{CUT} Call the tool again if you need this."
                return True
        for message in sorted([*results[-1:], self.messages[1]], key=lambda m: -len(m.text)):
            if len(shorter := _halved(message.text, plain=isinstance(message, ToolMessage))) < len(message.text):
                message.content = shorter
                return True
        return False


def _halved(text: str, *, plain: bool) -> str:
    def half(body: str) -> str:
        return body[: len(body) // 2] + CUT if len(body) > _STUB else body

    if plain and not _EVIDENCE.search(text):
        return half(text)
    return _EVIDENCE.sub(lambda tag: tag[1] + half(tag[3]) + tag[4], text)


def estimate_tokens(text: str) -> int:
    """On the high side: prose takes about four bytes a token, and figures far fewer."""
    data = text.encode(errors="replace")
    digits = len(data) - len(data.translate(None, b"0123456789"))
    return (len(data) + digits) // 3 + _TOOL_PREAMBLE
