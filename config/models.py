"""Settings for the models: which one plays each role, how hard it thinks and what it costs."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, NonNegativeFloat
from pydantic_settings import NoDecode

Role = Literal["worker", "fallback", "verifier"]
Effort = Literal["low", "medium", "high", "xhigh", "max"]
Price = dict[Literal["input", "output", "cache_read", "cache_write"], NonNegativeFloat]
"""US dollars for a million tokens."""

_BEDROCK_CLAUDE = re.compile(r"(?:bedrock(?:_converse)?:)?(([\w-]+\.)?anthropic\.claude)-")
_DEFAULT_MODELS: dict[str | None, dict[Role, str]] = {
    **{
        geography: {"verifier": "opus-5-5", "fallback": "haiku-5-5"}
        for geography in (None, "global.", "us.", "eu.", "au.", "jp.")
    },
    "ca.": {"fallback": "haiku-5-5"},
    "in.": {"verifier": "opus-5", "fallback": "haiku-4-5-20251001-v1:0"},
}
"""The newest Opus and Haiku that each of Bedrock's geographies has."""


def _chat_model(value: object) -> object:
    if value is None or (isinstance(value, str) and value.strip()) or hasattr(value, "bind_tools"):
        return value
    raise ValueError("must be a model's name or a LangChain chat model")


def _whole_price(price: Price) -> Price:
    if not price.keys() >= {"input", "output"}:
        raise ValueError("needs both `input` and `output`, in dollars for a million tokens")
    return price


Choice = Annotated[Any, NoDecode, AfterValidator(_chat_model)]


class ModelSettings(BaseModel):
    engine: Literal["model", "extractive"] = Field(default="model", description="`extractive` needs no model or key.")
    model: Choice = Field(default="global.anthropic.claude-sonnet-5-5", description="Plans, researches and writes.")
    verifier_model: Choice = Field(default=None, description="Verifies. Opus beside Claude on Bedrock, else `model`.")
    fallback_model: Choice = Field(default=None, description="Stands in for `model`. Haiku beside Claude on Bedrock.")
    caller_models: tuple[str, ...] = Field(default=(), description="More models that a run's context may pick.")
    effort: Effort = Field(default="medium", description="How hard Claude thinks as `model`.")
    verifier_effort: Effort = Field(default="medium", description="How hard Claude thinks when it verifies.")
    fallback_effort: Effort = Field(default="medium", description="How hard Claude thinks as `fallback_model`.")
    base_models: dict[str, str] = Field(
        default={}, description="For a Bedrock ARN or an id too new to be known, the id of the model to treat it as."
    )
    prices: dict[str, Annotated[Price, AfterValidator(_whole_price)]] = Field(
        default={}, description="A model's dollars for a million tokens, in place of its list price."
    )
    retry_delay: float = Field(default=1.0, ge=0, description="Seconds before a failed call's first retry; doubles.")
    transcript: bool = Field(default=False, description="Keep each request to a model, and its reply, under `home`.")


def model_for(settings: ModelSettings, role: Role) -> Any:
    """Return the name or chat model in `role`. Only the fallback can be None."""
    chosen = {"worker": settings.model, "verifier": settings.verifier_model, "fallback": settings.fallback_model}[role]
    if chosen is not None:
        return chosen
    # The same inference profile as `model`, so that choosing `eu.` keeps every call in Europe.
    family = _BEDROCK_CLAUDE.match(settings.model) if isinstance(settings.model, str) else None
    if family and (name := _DEFAULT_MODELS.get(family[2], {}).get(role)):
        return f"{family[1]}-{name}"
    return settings.model if role == "verifier" else None


def effort_for(settings: ModelSettings, role: Role) -> Effort:
    efforts: dict[Role, Effort] = {
        "worker": settings.effort,
        "verifier": settings.verifier_effort,
        "fallback": settings.fallback_effort,
    }
    return efforts[role]
