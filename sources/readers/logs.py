"""Logs: a digest of their lines as templates with counts, then the lines themselves."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ...config.settings import Settings
from ..cutting import brief
from ..passage import Passage
from .plain import lines_of, numbered
from .sections import TableBlock, sections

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


def read_log(data: bytes, name: str, settings: Settings) -> Iterator[Passage]:
    lines = lines_of(_COLOUR.sub(b"", data), settings)
    places: defaultdict[str, list[int]] = defaultdict(list)
    for index, event in enumerate(map(_event, lines)):
        if event:
            template = _VARIABLE.sub(lambda match: match[1] or "<*>", _TIME.sub("", event))
            places[template.strip()].append(index)

    def when(index: int) -> str:
        return time[0] if (time := _TIME.search(_event(lines[index]))) else f"line {index + 1}"

    commonest = sorted(places.items(), key=lambda item: -len(item[1]))[:MOST_TEMPLATES]
    if commonest and len(commonest[0][1]) > 1:
        rows = [f"{len(at)} | {brief(template, 200)} | {when(at[0])} | {when(at[-1])}" for template, at in commonest]
        summary = f"Log of {len(lines)} lines in {len(places)} templates, commonest first. <*> stands for what varies."
        table = TableBlock(["count | template | first | last"], rows)
        yield from sections([summary, table], title="Counted by vmao from the log's lines", place="digest")
    yield from numbered(lines)


def _event(line: str) -> str:
    return " ".join(line[:500].split())
