"""Chat models by name, built once, and what each provider needs in a request."""

import os
import re
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage

from ...config.models import Effort, ModelSettings, Price, Role, effort_for, model_for
from ...config.redaction import quotable
from ...schema.errors import AccessError, SettingsError
from ...schema.record import Json
from .conversation import images_apart
from .pace import Pace

BEDROCK = "bedrock"
REPLY_ROOM: dict[Effort, int] = {"low": 2_000, "medium": 4_000, "high": 8_000, "xhigh": 16_000, "max": 32_000}
"""Output tokens to keep for one reply with its thinking. These are allowances, not measurements."""
PLAIN_REPLY_ROOM = 1_500
_STAND_INS: dict[Role, tuple[Role, ...]] = {"worker": ("fallback",), "verifier": ("worker", "fallback"), "fallback": ()}
_CLASSES = {"ChatBedrockConverse": "aws", "ChatAnthropic": "anthropic"}
_PROVIDER = re.compile(r"(?!arn:)([a-z_]+):(.+)")
_NO_MODEL = "or use --engine extractive, which needs no model"


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    provider: str | None
    chat: BaseChatModel
    pace: Pace = field(default_factory=Pace)
    base: str | None = None
    """The id of the model that it is treated as, where its own name is unknown."""
    price: Price | None = None
    effort: Effort | None = None
    """None leaves thinking to the model."""
    essential: bool = True
    """Whether a run must stop if it has no access to this model."""

    @property
    def claude(self) -> bool:
        return "anthropic" in (self.provider, getattr(self.chat, "provider", None))

    @property
    def reply_room(self) -> int:
        """The output tokens that one reply needs. A model that may think needs room for it, asked to or not."""
        thinks = (self.chat.profile or {}).get("reasoning_output", self.claude)
        return REPLY_ROOM[self.effort or "medium"] if thinks else PLAIN_REPLY_ROOM

    def effort_within(self, max_tokens: int) -> Effort | None:
        """Return the model's effort, lowered until its thinking leaves room for an answer.

        None if it takes no effort.
        """
        offered = (self.chat.profile or {}).get("reasoning_effort_levels", ())
        # LangChain sends an effort as adaptive thinking, which Claude has had since it had `max`.
        if not (self.effort and self.claude and "max" in offered):
            return None
        room = min(max_tokens, REPLY_ROOM[self.effort])
        fitting: list[Effort] = [level for level, need in REPLY_ROOM.items() if need <= room and level in offered]
        return fitting[-1] if fitting else "low"

    def ask(
        self,
        messages: Sequence[BaseMessage],
        tools: Sequence[Json],
        max_tokens: int,
        *,
        effort: Effort | None = None,
        cache: bool = False,
    ) -> AIMessage:
        """Make one call, with the model's own options kept. It raises whatever the provider's client does."""
        chat, profile, options = self.chat, self.chat.profile or {}, dict[str, Any]()
        key = next((k for k in ("num_predict", "max_output_tokens") if k in type(chat).model_fields), "max_tokens")
        limit = min(n for n in (max_tokens, profile.get("max_output_tokens"), getattr(chat, key, None)) if n and n > 0)
        if key == "num_predict":
            # Ollama takes a call's limit only among `options`, which would replace all of the user's.
            chat = chat.model_copy(update={key: limit})
        else:
            options[key] = limit
        if effort:
            options["reasoning_effort"] = effort
        if cache and self.claude:
            options["cache_control"] = {"type": "ephemeral"}
        if not self.claude:
            messages = images_apart(messages, shown=profile.get("image_inputs", True))
        bound = chat.bind_tools(tools) if tools else chat  # pyright: ignore[reportUnknownMemberType]
        # `nostream` keeps unchecked drafts off the `messages` stream.
        return bound.invoke(list(messages), {"tags": ["nostream"]}, **options)


class Models:
    """Shared by every run of a graph, because a client is slow to build and a quota is the whole account's."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._built: dict[str, Model] = {}
        self._paces: dict[str, Pace] = defaultdict(Pace)
        self._client: Any = None
        self._lock = threading.Lock()

    def for_role(self, settings: ModelSettings, role: Role) -> list[Model]:
        """Return the model in `role`, then each that may stand in for it, best first."""
        working, models = self.get(settings.model, settings), dict[int, Model]()
        for part in (role, *_STAND_INS[role]):
            if (choice := model_for(settings, part)) is not None:
                model = self.get(choice, settings)
                # A chat model that the user built keeps the thinking that it was built with.
                effort = effort_for(settings, role if role == "verifier" else part) if isinstance(choice, str) else None
                models.setdefault(id(model.chat), replace(model, effort=effort, essential=model.chat is working.chat))
        return list(models.values())

    def get(self, choice: str | BaseChatModel, settings: ModelSettings | None = None) -> Model:
        """Return the model that a name or chat model stands for, with its base model and price from `settings`.

        Raises `AccessError` or `SettingsError` if its provider isn't set up.
        """
        bases, prices = (settings.base_models, settings.prices) if settings else ({}, {})
        key = choice if isinstance(choice, str) else _name_of(choice)
        with self._lock:
            if not isinstance(choice, str):
                base = bases.get(key, getattr(choice, "base_model_id", None))
                return Model(key, _CLASSES.get(type(choice).__name__), choice, self._paces[key], base, prices.get(key))
            if key not in self._built:
                provider, name = provider_of(key)
                on_bedrock = provider == BEDROCK
                self._built[key] = self._bedrock(name, bases.get(key)) if on_bedrock else self._other(provider, name)
            return replace(self._built[key], price=prices.get(key))

    def _bedrock(self, name: str, base: str | None) -> Model:
        from langchain_aws import ChatBedrockConverse
        from langchain_aws.utils import parse_model_provider

        self._client = self._client or bedrock_client(self._timeout)
        short = name.rpartition("/")[2]
        # The control-plane client serves only to look up an application profile, which would need
        # one more permission. Taking an opaque ARN for Claude skips that, and the second client with it.
        known = base or short
        maker = parse_model_provider(known) if "." in known else "anthropic"
        told: Json = {"provider": maker, "base_model": known} if known != name else {}
        chat = ChatBedrockConverse(
            model=name, client=self._client, bedrock_client=self._client, disable_streaming=True, **told
        )
        return Model(short, "aws", chat, base=base)

    def _other(self, provider: str, name: str) -> Model:
        from langchain.chat_models import init_chat_model

        # As with Bedrock, retries are ours.
        ours: Json = {"max_retries": 0, "timeout": self._timeout} if provider in ("anthropic", "openai") else {}
        try:
            chat = cast(BaseChatModel, init_chat_model(name, model_provider=provider, disable_streaming=True, **ours))
            return Model(name, provider, chat)
        except Exception as error:  # Each provider has its own errors for a missing package or key.
            reason = quotable(str(error).partition("\n")[0])
            raise SettingsError(f"Can't set up {provider}:{name} ({reason}): mend that, {_NO_MODEL}.") from None


def _name_of(chat: BaseChatModel) -> str:
    names = (getattr(chat, key, None) for key in ("model_id", "model_name", "model"))
    return next((name for name in names if isinstance(name, str)), type(chat).__name__)


def provider_of(choice: str) -> tuple[str, str]:
    """Split a model's name into its provider, which is Bedrock if it names none, and the rest."""
    named = _PROVIDER.fullmatch(choice)
    return (named[1].replace("bedrock_converse", BEDROCK), named[2]) if named else (BEDROCK, choice)


def aws_session() -> Any:
    """Return a boto3 session in which AWS_REGION wins over a profile's region."""
    import boto3

    return boto3.Session(region_name=os.environ.get("AWS_REGION") or None)


def bedrock_client(timeout: float) -> Any:
    """Return a runtime client from AWS's usual chain: API key, keys, profile, SSO or role. Raises `AccessError`."""
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError

    try:
        session = aws_session()
        if not os.environ.get("AWS_BEARER_TOKEN_BEDROCK") and session.get_credentials() is None:
            raise AccessError(
                "No AWS credentials were found: set AWS_PROFILE, access keys or AWS_BEARER_TOKEN_BEDROCK "
                f"(the command reads .env in the current folder), {_NO_MODEL}."
            )
        if not session.region_name:
            raise AccessError(f"No AWS region is set: set AWS_REGION (such as us-east-1), {_NO_MODEL}.")
        # Retries are ours, so that they end at the worker's deadline and can change model.
        config = Config(
            read_timeout=timeout, connect_timeout=10, retries={"total_max_attempts": 1}, max_pool_connections=256
        )
        return session.client("bedrock-runtime", config=config)
    except (BotoCoreError, ValueError) as error:
        raise AccessError(f"AWS isn't set up ({quotable(str(error))}): mend that, {_NO_MODEL}.") from None
