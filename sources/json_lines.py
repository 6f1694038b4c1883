"""Parses JSON and JSON Lines, keeping the line on which each value starts."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..config.documents import DocumentSettings
from ..schema.errors import InputError
from ..schema.record import Json
from .text import read_text

# Files that were joined keep each one's byte order mark.
_START = re.compile(r"[^\s\ufeff]")


def values_in(text: str, **decoding: Any) -> Iterator[tuple[int, Any]]:
    """Yield each value with its line. `decoding` is for `json.JSONDecoder`. Raises `InputError` on invalid JSON."""
    decoder, line, start, end = json.JSONDecoder(**decoding), 1, 0, 0
    while found := _START.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            cause = error if isinstance(error, json.JSONDecodeError) else "it is too large or too deeply nested"
            raise InputError(f"what starts on line {line} isn't valid JSON ({cause})") from None
        yield line, value


def objects_in(path: Path, settings: DocumentSettings, **decoding: Any) -> list[tuple[int, Json]]:
    """Return a file's objects, each with its line. Raises `InputError` if it is empty or holds anything else."""
    text = read_text(path, settings)
    try:
        found = list(values_in(text, **decoding))
    except InputError as error:
        raise InputError(f"Can't read {path}: {error}. It must be JSON, or JSON Lines.") from None
    if stray := [line for line, value in found if not isinstance(value, dict)]:
        raise InputError(f"Can't read {path}: line {stray[0]} isn't a JSON object. Put one on each line.")
    if not found:
        raise InputError(f"{path} is empty.")
    return found
