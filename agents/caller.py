"""One model call: inside its allowance, retried with jitter, and passed to the fallback if it must be."""

import json
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count

from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessage

from ..schema.errors import AccessError, ModelFailure
from ..schema.record import Json
from ..schema.usage import Usage
from .faults import diagnose, unreachable
from .meter import Meter
from .models import Model
from .prices import cost
from .transcript import Transcript, estimate_tokens

MOST_OUTPUT = 16_000
"""Thinking counts as output."""
LEAST_OUTPUT = 400
ATTEMPTS = 3
PATIENT = 5
"""Attempts when the last model is throttled: a quota frees up in time, and nothing else is left to try."""


class OverBudget(ModelFailure):
    def __init__(self) -> None:
        super().__init__("its share of the budget ran out")


@dataclass(frozen=True)
class Caller:
    models: Sequence[Model]
    """In order of preference."""
    meter: Meter
    retry_delay: float

    def room(self, tokens_in: int, model: Model | None = None) -> int:
        """The output that the allowance leaves after `tokens_in` of input."""
        model, left = model or self.models[0], self.meter.left
        room = left.tokens - tokens_in
        if left.usd is not None:
            # Priced as a cache write, the dearest that input can be.
            reading, both = (cost(model, tokens_in, out, cache_write=tokens_in) or 0 for out in (0, MOST_OUTPUT))
            if both > reading:
                room = min(room, int((left.usd - reading) / (both - reading) * MOST_OUTPUT))
        return room

    def call(self, transcript: Transcript, tools: list[Json], *, most: int = MOST_OUTPUT, cache: bool) -> AIMessage:
        failure, stop = "", None
        for model in self.models:
            for attempt in count():
                if attempt:
                    pause = self.retry_delay * 2 ** (attempt - 1) * random.uniform(0.5, 1.5)
                    self.meter.in_time(partial(time.sleep, pause))
                try:
                    reply = self._once(model, transcript, tools, most, cache)
                except (ModelFailure, ContextOverflowError):
                    raise
                except Exception as error:
                    try:
                        fault, stop = diagnose(error, model.name), unreachable(error)
                    except AccessError:
                        if model is self.models[0]:
                            raise
                        # Other steps may never need the fallback, so its refusal needn't stop the run.
                        raise ModelFailure(f"{failure}, and access to {model.name} was refused") from None
                    failure = failure or f"{model.name} failed with {fault.name}"
                    attempts = PATIENT if fault.throttled and model is self.models[-1] else ATTEMPTS
                    if fault.passing and attempt + 1 < attempts:
                        continue
                    break
                if model is not self.models[0]:
                    self.meter.warnings.append(f"{failure}, so the fallback model {model.name} stood in.")
                return reply
        raise stop or ModelFailure(failure)

    def _once(self, model: Model, transcript: Transcript, tools: list[Json], most: int, cache: bool) -> AIMessage:
        expected = transcript.tokens(tools)
        if (max_tokens := min(most, self.room(expected, model))) < LEAST_OUTPUT:
            raise OverBudget
        bound = model.chat.bind_tools(tools)  # pyright: ignore[reportUnknownMemberType]
        options = model.options(max_tokens, cache=cache)
        # `nostream` keeps unchecked drafts off the `messages` stream.
        reply = self.meter.in_time(partial(bound.invoke, list(transcript.messages), {"tags": ["nostream"]}, **options))
        self.meter.usage += self._usage(model, reply, expected)
        if reply.usage_metadata:
            transcript.calibrate(reply.usage_metadata["input_tokens"], expected)
        return reply

    def _usage(self, model: Model, reply: AIMessage, expected: int) -> Usage:
        if used := reply.usage_metadata:
            tokens_in, tokens_out = used["input_tokens"], used["output_tokens"]
        else:
            tokens_in, tokens_out = expected, estimate_tokens(reply.text + json.dumps(reply.tool_calls))
        details: Json = dict(used.get("input_token_details", {})) if used else {}
        read = details.get("cache_read", 0)
        written = sum(n for key, n in details.items() if key == "cache_creation" or key.startswith("ephemeral_"))
        return Usage(
            total_tokens=tokens_in + tokens_out,
            output_tokens=tokens_out,
            cached_tokens=read,
            cost_usd=cost(model, tokens_in, tokens_out, cache_read=read, cache_write=min(written, tokens_in - read)),
            by_phase={self.meter.phase: tokens_in + tokens_out},
            model_calls=1,
        )
