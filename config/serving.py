"""Settings for serving the graph and the tool groups."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, SecretStr


def _check_keys(keys: dict[str, SecretStr]) -> dict[str, SecretStr]:
    for name, key in keys.items():
        if not re.fullmatch(r"[!-~]{16,}", key.get_secret_value()):
            raise ValueError(f"the key of {name!r} must be 16 or more ASCII characters with no spaces")
    if len(set(keys.values())) < len(keys):
        raise ValueError("two callers have the same key")
    return keys


class ServingSettings(BaseModel):
    api_keys: Annotated[dict[str, SecretStr], AfterValidator(_check_keys)] = Field(
        default={}, description="A server's callers, as name and key. With none, it serves its own machine alone."
    )
    tools_token: SecretStr | None = Field(
        default=None, description="The bearer token that `vmao tools serve` requires."
    )
