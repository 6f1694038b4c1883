"""Keeping text from users, sources and models harmless wherever it is shown, and wording a count."""

import json
import re
from collections.abc import Callable
from typing import Any

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
"""These drive a terminal, reorder a line, or can't stand in XML."""


def json_text(value: object) -> str:
    """Return indented JSON that is safe to print, with each control character written as an escape."""
    return CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False, indent=2))


def counted(count: int, noun: str) -> str:
    """Return a number with its noun, as in "1 file" or "2,000 files"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def with_text(value: Any, change: Callable[[str], str]) -> Any:
    """Return a JSON value with `change` applied to each of its strings."""
    if isinstance(value, str):
        return change(value)
    if hasattr(value, "items"):
        return {with_text(key, change): with_text(member, change) for key, member in value.items()}
    return [with_text(member, change) for member in value] if type(value) in (list, tuple) else value
