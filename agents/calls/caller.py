"""One model call: inside its allowance, at the model's pace, retried, and passed to a stand-in if it must be."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NoReturn

from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessage
from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_exponential, wait_random

from ...schema.errors import AccessError, ModelFailure
from ...schema.record import Json
from ...schema.usage import Usage
from ...schema.warning_forms import WarningForm
from ..meter import Meter
from .conversation import Conversation, size_of
from .failures import CallFailure, FailureKind, diagnose, failure_in, stop_reason
from .models import Model
from .pace import LONGEST_GAP
from .prices import cost, highest_cost
from .transcript import Transcript

logger = logging.getLogger(__name__)

MOST_OUTPUT = 16_000
"""For one reply with its thinking, unless the effort needs more."""
LEAST_OUTPUT = 400
ATTEMPTS = 3
"""Tries of one model before the next has its turn. A throttled one then has more turns, until the deadline."""
_LASTING: tuple[FailureKind, ...] = ("denied", "exhausted", "declined")
"""After one of these, a model isn't asked again in the same conversation."""
_NEEDS_OPERATOR: tuple[FailureKind, ...] = ("denied", "exhausted", "unreachable")


class OverBudget(ModelFailure):
    def __init__(self) -> None:
        super().__init__("its share of the budget ran out")


@dataclass
class Caller:
    """Makes the calls of one conversation."""

    models: Sequence[Model]
    """In order of preference."""
    meter: Meter
    retry_delay: float
    transcript: Transcript | None = None
    thinks_least: bool = False
    """Whether to ask for the least thinking, as after a reply that ran out of tokens."""
    _failures: list[tuple[Model, CallFailure]] = field(default_factory=list[tuple[Model, CallFailure]], init=False)
    _last_model: Model | None = field(default=None, init=False)

    def room(self, tokens_in: int, model: Model | None = None) -> int:
        """Return how many output tokens the allowance leaves after `tokens_in` of input."""
        model, left = model or self.models[0], self.meter.left
        room = left.tokens - tokens_in
        if left.usd is not None:
            reading, both = (highest_cost(model, tokens_in, out) or 0 for out in (0, MOST_OUTPUT))
            if both > reading:
                room = min(room, int((left.usd - reading) / (both - reading) * MOST_OUTPUT))
            elif reading > left.usd:
                room = 0
        return room

    def call(self, conversation: Conversation, *, most: int | None = None, cache: bool) -> AIMessage:
        """Return the reply of the best model that answers, in at most `most` tokens.

        Raises `AccessError` if the run can't go on until the operator acts, `ContextOverflowError` if the conversation
        is too long, and otherwise `ModelFailure`.
        """
        self._failures = [(model, failed) for model, failed in self._failures if failed.kind in _LASTING]
        retrying = Retrying(
            retry=retry_if_exception_type(CallFailure),
            stop=lambda _: not self._worth_asking(),
            wait=self._pause,
            sleep=self._sleep,
            retry_error_callback=lambda _: None,
        )
        try:
            reply: AIMessage | None = retrying(self._attempt, conversation, most, cache)
        except ModelFailure as failure:
            if not self._latest_failures():
                raise
            raise ModelFailure(f"{failure}, after {self._describe_failures()}") from None
        return reply or self._give_up()

    def _attempt(self, conversation: Conversation, most: int | None, cache: bool) -> AIMessage:
        while pause := (model := self._worth_asking()[0]).pace.take_turn():
            self._sleep(pause)
        if self._last_model and type(self._last_model.chat) is not type(model.chat):
            conversation.drop_thinking()  # One provider can't read another's.
        try:
            reply = self._call_once(model, conversation, most, cache)
        except CallFailure as failed:
            logger.info("%s: %s", self.meter.phase, failed)
            if failed.kind == "throttled":
                model.pace.slow_down(failed, self.retry_delay)
            # A library or gateway on the way may have altered what the thinking is signed over.
            if not (failed.kind == "invalid" and conversation.drop_thinking()):
                self._failures.append((model, failed))
            raise
        model.pace.speed_up()
        self._last_model, best = model, self.models[0]
        if model is not best and (failed := dict(self._failures).get(best) or best.pace.throttle):
            self.meter.warnings.append(
                WarningForm.MODEL_STOOD_IN.format(cause=failed.headline, model=model.name, remedy=failed.advice)
            )
        return reply

    def _worth_asking(self) -> list[Model]:
        """The models that may yet answer, the one to try next first."""
        if any(f.kind == "blocked" or (f.kind == "denied" and model.essential) for model, f in self._failures):
            return []  # Another model is no way round a guardrail, nor round a setup that needs mending.
        met = {model: [failed.kind for other, failed in self._failures if other is model] for model in self.models}
        remaining = [
            model
            for model, kinds in met.items()
            if not {"invalid", *_LASTING} & set(kinds) and len(kinds) - kinds.count("throttled") < ATTEMPTS
        ]
        return sorted(remaining, key=lambda model: (model.pace.is_stalled, len(met[model]) // ATTEMPTS))

    def _pause(self, state: RetryCallState) -> float:
        again = self._failures and self._worth_asking()[:1] == [self._failures[-1][0]]
        delay = self.retry_delay
        return (wait_exponential(delay / 2, max=LONGEST_GAP * delay) + wait_random(0, delay))(state) if again else 0

    def _sleep(self, seconds: float) -> None:
        self.meter.in_time(partial(time.sleep, seconds))

    def _latest_failures(self) -> dict[Model, CallFailure]:
        """Return each model's last failure in this call, or else the throttle for which it was passed over."""
        stalled = {model: model.pace.throttle for model in self.models if model.pace.is_stalled and model.pace.throttle}
        return stalled | dict(self._failures)

    def _describe_failures(self) -> str:
        return ", and ".join(map(str, self._latest_failures().values()))

    def _give_up(self) -> NoReturn:
        for model, failed in self._latest_failures().items():
            if model.essential and failed.kind in _NEEDS_OPERATOR:
                raise AccessError(failed.explained())
        raise ModelFailure(self._describe_failures())

    def _call_once(self, model: Model, conversation: Conversation, most: int | None, cache: bool) -> AIMessage:
        expected, ample = conversation.tokens, max(MOST_OUTPUT, 2 * model.reply_room)
        if (max_tokens := min(most or ample, ample, self.room(expected, model))) < LEAST_OUTPUT:
            raise OverBudget
        options: Json = {"effort": model.effort_within(0 if self.thinks_least else max_tokens), "cache": cache}
        ask = partial(model.ask, list(conversation.messages), conversation.tools, max_tokens, **options)
        record = partial(self._record, model, conversation, options | {"max_tokens": max_tokens}, time.monotonic())
        try:
            reply = self.meter.in_time(ask)
        except ModelFailure as failure:
            record(str(failure))
            raise
        except Exception as error:
            record(str(failed := diagnose(error, model.name, model.chat)))
            raise (error if isinstance(error, ContextOverflowError) else failed) from None
        self.meter.usage += (usage := self._usage(model, reply, expected))
        record(reply)
        logger.info(
            "%s: %s used %d tokens (%d out, %d from the cache) at effort %s, and ended with %s",
            *(self.meter.phase, model.name, usage.total_tokens, usage.output_tokens, usage.cached_tokens),
            *(options["effort"] or "unset", stop_reason(reply) or "no stated reason"),
        )
        if reply.usage_metadata:
            conversation.calibrate(reply.usage_metadata["input_tokens"], expected)
        if failed := failure_in(reply, model.name):
            raise failed
        return reply

    def _record(
        self, model: Model, conversation: Conversation, options: Json, began: float, outcome: AIMessage | str
    ) -> None:
        if self.transcript is None:
            return
        call = {"phase": self.meter.phase, "model": model.name, "seconds": round(time.monotonic() - began, 2)}
        try:
            self.transcript.add(call | options, conversation, outcome)
        except OSError as error:
            self.meter.warnings.append(WarningForm.TRANSCRIPT_INCOMPLETE.format(cause=error.strerror))

    def _usage(self, model: Model, reply: AIMessage, expected: int) -> Usage:
        if used := reply.usage_metadata:
            tokens_in, tokens_out = used["input_tokens"], used["output_tokens"]
        else:
            tokens_in, tokens_out = expected, size_of([reply])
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
