"""The messages of one conversation with a model, and how they shrink.

Claude signs each thinking block over the instructions, the tools and every earlier message, and refuses a request in
which any of those has changed. So a conversation only grows, until it must shrink, and then all its thinking goes too.
"""

import json
import logging
import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, cast

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from ...prompts import Prompt
from ...schema.record import Json

logger = logging.getLogger(__name__)

CUT = "[cut for length]"
_EVIDENCE = re.compile(r'(<evidence id="(?P<id>\w+)"[^>]*?)(?P<part> part="\w+")?>\n(.*?)\n</evidence>', re.DOTALL)
_SPOKEN = ("text", "tool_use", "tool_call", "function_call")
"""The kinds of block that a reply's text and tool calls stand for. Any other is a provider's form of thinking."""
_IMAGE_TOKENS = 2_000
_STUB = 400
_TOOL_PREAMBLE = 350
"""Providers add their own instructions to a request that has tools."""


class Conversation:
    def __init__(self, prompt: Prompt, tools: Sequence[Json]) -> None:
        self.messages: list[BaseMessage] = [SystemMessage(prompt.instructions), HumanMessage(prompt.brief)]
        self.tools = tuple(tools)
        self._fixed = estimate_tokens(json.dumps(self.tools)) + _TOOL_PREAMBLE
        self._correction = 1.0

    @property
    def tokens(self) -> int:
        """A cautious estimate of the next request's input."""
        return int((self._fixed + size_of(self.messages)) * self._correction)

    @property
    def turns(self) -> int:
        return sum(isinstance(message, AIMessage) for message in self.messages)

    def calibrate(self, counted: int, expected: int) -> None:
        """Raise later estimates if the provider `counted` more input tokens than were `expected`."""
        self._correction *= max(1.0, counted / expected)

    def in_view(self) -> set[str]:
        """Return the ids of the evidence that the model can still read whole."""
        texts = (m.text for m in self.messages if not isinstance(m, AIMessage))
        return {tag["id"] for text in texts for tag in _EVIDENCE.finditer(text) if not tag["part"]}

    def drop_thinking(self) -> bool:
        """Keep only the text and tool calls of each reply. Returns False if there was no thinking."""
        thought = {n: m for n, m in enumerate(self.messages) if isinstance(m, AIMessage) and _has_thinking(m)}
        for n, m in thought.items():
            self.messages[n] = AIMessage(m.text, tool_calls=m.tool_calls, invalid_tool_calls=m.invalid_tool_calls)
        if thought:
            logger.info("Dropped the thinking of %d replies", len(thought))
        return bool(thought)

    def cap_results(self, most: int) -> None:
        """If tool results pass `most` tokens, drop the oldest that were read until half of that is left."""
        if self._results_size() > most:
            while self._results_size() > most // 2 and self._drop_oldest_result():
                pass

    def shrink(self) -> bool:
        """Drop the thinking, or else the oldest result, or else halve the longest. Returns False if nothing can go."""
        if self.drop_thinking() or self._drop_oldest_result():
            return True
        places = [1, *(n for n, message in enumerate(self.messages) if isinstance(message, ToolMessage))]
        for n in sorted(places, key=lambda n: -len(self.messages[n].text)):
            if len(shorter := _halved(self.messages[n].text, plain=n != 1)) < len(self.messages[n].text):
                self._rewrite(n, shorter)
                return True
        return False

    def _results_size(self) -> int:
        return size_of(message for message in self.messages if isinstance(message, ToolMessage))

    def _drop_oldest_result(self) -> bool:
        last_reply = max((n for n, message in enumerate(self.messages) if isinstance(message, AIMessage)), default=0)
        for n, message in enumerate(self.messages[:last_reply]):
            if isinstance(message, ToolMessage) and (len(message.text) > _STUB or _images(message)):
                self._rewrite(n, CUT)
                return True
        return False

    def _rewrite(self, place: int, text: str) -> None:
        self.drop_thinking()
        self.messages[place] = self.messages[place].model_copy(update={"content": text})


def images_apart(messages: Sequence[BaseMessage], *, shown: bool) -> list[BaseMessage]:
    """Return the messages with no image inside a tool's result, which many providers refuse.

    If `shown`, the images follow the results in a message of their own.
    """
    sent: list[BaseMessage] = []
    for _, group in groupby(messages, type):
        images: list[str | Json] = []
        for message in group:
            if isinstance(message, ToolMessage) and (own := _images(message)):
                images += own
                where = "follows these results" if shown else "can't be shown to this model"
                message = message.model_copy(update={"content": f"{message.text}\n[Its image {where}.]"})
            sent.append(message)
        if images and shown:
            sent.append(HumanMessage([{"type": "text", "text": "The images of the tool results above:"}, *images]))
    return sent


def size_of(messages: Iterable[BaseMessage]) -> int:
    """Return a cautious estimate of the tokens that these messages take as input."""
    size = 0
    for message in messages:
        size += estimate_tokens(message.text) + len(_images(message)) * _IMAGE_TOKENS
        if isinstance(message, AIMessage):
            size += estimate_tokens(json.dumps([message.tool_calls, message.invalid_tool_calls], ensure_ascii=False))
            # Thinking comes back hidden or summarised, and is billed in full when it is sent again.
            size += message.usage_metadata["output_tokens"] if message.usage_metadata and _has_thinking(message) else 0
    return size


def estimate_tokens(text: str) -> int:
    """Return a high estimate of a text's tokens. Prose takes about four bytes a token, and figures far fewer."""
    data = text.encode(errors="replace")
    digits = len(data) - len(data.translate(None, b"0123456789"))
    return (len(data) + digits) // 3


def _blocks(message: BaseMessage) -> list[Json]:
    content = cast(Any, message).content
    return [] if isinstance(content, str) else [block for block in content if not isinstance(block, str)]


def _images(message: BaseMessage) -> list[Json]:
    return [block for block in _blocks(message) if block.get("type") == "image"]


def _has_thinking(reply: AIMessage) -> bool:
    return any(block.get("type") not in _SPOKEN for block in _blocks(reply))


def _halved(text: str, *, plain: bool) -> str:
    def half(body: str) -> str:
        return body[: len(body) // 2] + CUT

    def half_tag(tag: re.Match[str]) -> str:
        return f'{tag[1]} part="first">\n{half(tag[4])}\n</evidence>' if len(tag[4]) > _STUB else tag[0]

    if plain and len(text) > _STUB and not _EVIDENCE.search(text):
        return half(text)
    return _EVIDENCE.sub(half_tag, text)
