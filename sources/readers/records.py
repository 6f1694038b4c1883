"""JSON and JSON Lines, as one line for each value or flat record, after its path."""

import json
from collections.abc import Iterator
from typing import Any, cast

from ...config.settings import Settings
from ..cutting import batches, brief, cut
from ..json_lines import values_in
from ..passage import Passage
from ..text import decode
from .sections import SIZE


def read_json(data: bytes, name: str, settings: Settings) -> Iterator[Passage]:
    # Numbers stay as they were typed: 1.10 isn't 1.1 to a person who looks for it.
    found = values_in(decode(data, settings), parse_float=str, parse_int=str, parse_constant=str, strict=False)
    values = [value for _, value in found]
    entries = list(_entries(values[0] if len(values) == 1 else values, "$"))
    lines = [f"{path}: {text}" for path, text in entries]
    for start, end in batches(map(len, lines), SIZE) if lines else ():
        locator = " to ".join(dict.fromkeys(brief(entries[n][0]) for n in (start, end - 1)))
        yield from (Passage(piece, locator) for piece in cut("\n".join(lines[start:end]), 2 * SIZE))


def _entries(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        fields = cast(dict[str, Any], value)
        if flat := [f"{key}: {_plain(item)}" for key, item in fields.items() if not isinstance(item, dict | list)]:
            yield path, " | ".join(flat)
        for key, item in fields.items():
            if isinstance(item, dict | list):
                yield from _entries(item, f"{path}.{key}")
    elif isinstance(value, list):
        for index, item in enumerate(cast(list[Any], value)):
            yield from _entries(item, f"{path}[{index}]")
    else:
        yield path, _plain(value)


def _plain(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
