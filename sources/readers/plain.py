"""Reads the formats that are text already: plain text, Markdown, JSON and logs."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

from ...config.settings import Settings
from ..cutting import batches, brief, cut
from ..json_lines import values_in
from ..passage import Passage
from ..text import decode
from .labels import first_line
from .sections import SIZE, Block, HeadingText, TableText, sections, superscript

_STRUCK = re.compile(r"(?is)(`[^`]*`)|~~(?=\S)[^~|]*?(?<=\S)~~|<(del|s|strike)>.*?</\2>")
_FRONT_MATTER = re.compile(r"---\n(.*?)\n---\n", re.S)
MOST_TEMPLATES = 200
_COLOUR = re.compile(rb"\x1b\[[\d;]*m")
_TIME = re.compile(
    r"\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d(?::\d\d)?(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
    r"|\d\d/[A-Z][a-z]{2}/\d{4}:\d\d:\d\d:\d\d(?: [+-]\d{4})?|\b[A-Z][a-z]{2} +\d+ \d\d:\d\d:\d\d"
)
# A status code tells one event from another, so it stays in the template.
_VARIABLE = re.compile(
    r"(?i)((?:status|code|http(?:/[\d.]+\"?)?)[ =:]+\d{3}\b)|\b[a-f]*\d[\da-f]*(?:[.:-][\da-f]+)*\b|\d+"
)


def read_text(data: bytes, name: str, settings: Settings) -> Iterator[Passage]:
    lines = _lines(data, settings)
    title = first_line("\n".join(lines[:40]))
    for number, passage in enumerate(_passages(lines, _line_numbers)):
        yield replace(passage, heading=title) if number else passage


def read_markdown(data: bytes, name: str, settings: Settings) -> Iterator[Passage]:
    """Keep the file's own Markdown, split at its headings."""
    from markdown_it import MarkdownIt

    text = "\n".join(_lines(data, settings))
    front = match[0] if (match := _FRONT_MATTER.match(text)) else ""
    date = re.search(r"(?m)^date: *[\"']?(\d{4}-\d\d-\d\d)", front)
    lines = text[len(front) :].split("\n")
    blocks: list[Block] = [front]
    done = 0
    for token in MarkdownIt().enable("table").disable("inline").parse("\n".join(lines)):
        if token.level == 0 and token.map:
            own, done = "\n".join(lines[done : token.map[1]]).strip("\n"), token.map[1]
            own = own if token.type in ("fence", "code_block") else _as_displayed(own)
            if token.type == "heading_open":
                blocks.append(HeadingText(int(token.tag[1]), re.sub(r"\n[=-]+ *$", "", own)))
            elif token.type == "table_open":
                blocks.append(TableText(own.split("\n")[:2], own.split("\n")[2:]))
            else:
                blocks.append(own)
    blocks.append("\n".join(lines[done:]))
    return sections(blocks, date=date[1] if date else None)


def _as_displayed(markdown: str) -> str:
    """Drop what is struck out, and write `^` for a raised footnote mark. Code stays as it is."""
    kept = _STRUCK.sub(lambda found: found[1] or "", markdown)
    return re.sub(r"(?i)<sup>([^<]*)</sup>", lambda mark: superscript(mark[1]), kept)


def read_json(data: bytes, name: str, settings: Settings) -> Iterator[Passage]:
    """Write a line for each value or flat record, after its path."""
    # Numbers stay as they were typed: 1.10 isn't 1.1 to a person who looks for it.
    found = values_in(decode(data, settings), parse_float=str, parse_int=str, parse_constant=str, strict=False)
    values = [value for _, value in found]
    entries = list(_json_entries(values[0] if len(values) == 1 else values, "$"))

    def paths(start: int, end: int) -> str:
        return " to ".join(dict.fromkeys(brief(entries[n][0]) for n in (start, end - 1)))

    return _passages([f"{path}: {text}" for path, text in entries], paths)


def _json_entries(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        fields = cast(dict[str, Any], value)
        if flat := [f"{key}: {_json_text(item)}" for key, item in fields.items() if not isinstance(item, dict | list)]:
            yield path, " | ".join(flat)
        for key, item in fields.items():
            if isinstance(item, dict | list):
                yield from _json_entries(item, f"{path}.{key}")
    elif isinstance(value, list):
        for index, item in enumerate(cast(list[Any], value)):
            yield from _json_entries(item, f"{path}[{index}]")
    else:
        yield path, _json_text(value)


def _json_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def read_log(data: bytes, name: str, settings: Settings) -> Iterator[Passage]:
    """Yield a digest of the lines, as templates with counts, and then the lines themselves."""
    lines = _lines(_COLOUR.sub(b"", data), settings)
    places: defaultdict[str, list[int]] = defaultdict(list)
    for index, event in enumerate(map(_log_event, lines)):
        if event:
            template = _VARIABLE.sub(lambda match: match[1] or "<*>", _TIME.sub("", event))
            places[template.strip()].append(index)

    def when(index: int) -> str:
        return time[0] if (time := _TIME.search(_log_event(lines[index]))) else f"line {index + 1}"

    commonest = sorted(places.items(), key=lambda item: -len(item[1]))[:MOST_TEMPLATES]
    if commonest and len(commonest[0][1]) > 1:
        rows = [f"{len(at)} | {brief(template, 200)} | {when(at[0])} | {when(at[-1])}" for template, at in commonest]
        summary = f"Log of {len(lines)} lines in {len(places)} templates, commonest first. <*> stands for what varies."
        table = TableText(["count | template | first | last"], rows)
        yield from sections([summary, table], title="Counted by vmao from the log's lines", place="digest")
    yield from _passages(lines, _line_numbers)


def _log_event(line: str) -> str:
    return " ".join(line[:500].split())


def _lines(data: bytes, settings: Settings) -> list[str]:
    return re.split(r"\r\n?|\n", decode(data, settings).rstrip())


def _line_numbers(start: int, end: int) -> str:
    return f"line {end}" if end - start == 1 else f"lines {start + 1}-{end}"


def _passages(lines: Sequence[str], locator: Callable[[int, int], str]) -> Iterator[Passage]:
    for start, end in batches(map(len, lines), SIZE) if lines else ():
        yield from (Passage(piece, locator(start, end)) for piece in cut("\n".join(lines[start:end]), 2 * SIZE))
