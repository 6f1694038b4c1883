"""Taking secrets out of text that will be shown, logged or stored."""

import os
import re
from collections.abc import Callable, Iterator
from typing import Any, cast

from pydantic import BaseModel, SecretStr

_SECRET_VARIABLE = re.compile(r"(^|_)(KEY|TOKEN|SECRET|PASSWORD)(_|$)", re.IGNORECASE)
_SHORTEST = 8
"""A shorter value would match ordinary words and figures."""
_SHAPES = (
    r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"\b(?:sk-|tvly-|ABSK|bedrock-api-key-)[\w*+/=-]{16,}",
    r"(?<=Bearer )[\w.~+/=-]{16,}",
    r"(?<=(?i:x-amz-security-token)[:=])[\w%+/=-]+",
    r"(?<=://)[^\s/:@]+:[^\s/@]+(?=@)",
    r"(?<=:)\d{12}(?=:)",  # The account in an ARN.
)
_LONGEST_QUOTE = 500


def redactor(*holders: object) -> Callable[[str], str]:
    """Return a function that hides secrets: the environment's, each `SecretStr` in `holders`, and any likely key."""
    known = {value for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)} | set(_secrets(holders))
    values = sorted((value.strip() for value in known if len(value.strip()) >= _SHORTEST), key=len, reverse=True)
    pattern = re.compile("|".join([*map(re.escape, values), *_SHAPES]))
    return lambda text: pattern.sub("[secret]", text)


def quotable(message: str, *holders: object) -> str:
    """Return a service's own message as one short line, with no secret and no final full stop."""
    return " ".join(redactor(*holders)(message).split())[:_LONGEST_QUOTE].rstrip(". ")


def _secrets(value: object) -> Iterator[str]:
    if isinstance(value, SecretStr):
        yield value.get_secret_value()
    elif isinstance(value, BaseModel):
        yield from _secrets(vars(value))
    elif isinstance(value, dict | tuple):
        for member in cast(Any, value.values() if isinstance(value, dict) else value):
            yield from _secrets(member)
