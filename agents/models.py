"""Chat models by name, built once."""

import os
import re
import threading
from dataclasses import dataclass
from typing import Any

from langchain_core.language_models import BaseChatModel

from ..schema.errors import AccessError, SettingsError

BEDROCK = "bedrock"
_PROVIDER = re.compile(r"(?!arn:)([a-z_]+):(.+)")
_NO_MODEL = "or use --engine extractive, which needs no model"


@dataclass(frozen=True)
class Model:
    name: str
    provider: str | None
    chat: BaseChatModel

    def options(self, max_tokens: int, *, cache: bool) -> dict[str, Any]:
        """Call arguments. A cache write costs extra, so only a conversation that may go on asks for one."""
        profile = self.chat.profile or {}
        limit = min(max_tokens, profile.get("max_output_tokens") or max_tokens)
        if self.provider == "aws":
            cached = cache and "anthropic" in self.name
            return {"max_tokens": limit} | ({"cache_control": {"type": "ephemeral"}} if cached else {})
        if "num_predict" in type(self.chat).model_fields:
            return {"options": {"num_predict": limit}}
        return {"max_output_tokens" if "max_output_tokens" in type(self.chat).model_fields else "max_tokens": limit}


class Models:
    """Shared by every run of a graph, because a client is slow to build."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._built: dict[str, Model] = {}
        self._client: Any = None
        self._lock = threading.Lock()

    def get(self, choice: str | BaseChatModel) -> Model:
        if not isinstance(choice, str):
            names = (getattr(choice, key, None) for key in ("model_id", "model_name", "model"))
            name = next((name for name in names if isinstance(name, str)), type(choice).__name__)
            return Model(name, "aws" if type(choice).__name__ == "ChatBedrockConverse" else None, choice)
        with self._lock:
            if choice not in self._built:
                provider, name = provider_of(choice)
                self._built[choice] = self._bedrock(name) if provider == BEDROCK else _by_provider(provider, name)
            return self._built[choice]

    def _bedrock(self, name: str) -> Model:
        from langchain_aws import ChatBedrockConverse

        self._client = self._client or bedrock_client(self._timeout)
        # The control-plane client serves only to look up an application profile, which would need
        # one more permission. Taking any ARN for Claude skips that, and the second client with it.
        arn: dict[str, Any] = {"provider": "anthropic", "base_model": name.rpartition("/")[2]}
        chat = ChatBedrockConverse(
            model=name,
            client=self._client,
            bedrock_client=self._client,
            disable_streaming=True,
            **(arn if name.startswith("arn:") else {}),
        )
        return Model(name.rpartition("/")[2], "aws", chat)


def provider_of(choice: str) -> tuple[str, str]:
    """The provider that a model's name gives, which is Bedrock if it gives none, and the rest of the name."""
    named = _PROVIDER.fullmatch(choice)
    return (named[1].replace("bedrock_converse", BEDROCK), named[2]) if named else (BEDROCK, choice)


def aws_session() -> Any:
    """A session in which AWS_REGION wins over a profile's region."""
    import boto3

    return boto3.Session(region_name=os.environ.get("AWS_REGION") or None)


def bedrock_client(timeout: float) -> Any:
    """A runtime client from AWS's usual chain: API key, keys, profile, SSO or role."""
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
        raise AccessError(f"AWS isn't set up ({error}): mend that, {_NO_MODEL}.") from None


def _by_provider(provider: str, name: str) -> Model:
    from langchain.chat_models import init_chat_model

    try:
        return Model(name, provider, init_chat_model(name, model_provider=provider, disable_streaming=True))
    except Exception as error:  # Each provider has its own errors for a missing package or key.
        raise SettingsError(
            f"Can't set up {provider}:{name} ({str(error).splitlines()[0]}): mend that, {_NO_MODEL}."
        ) from None
