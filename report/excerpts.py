"""Marking up a passage: its quotes, the header and unit lines needed to read them, and what stands near."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice, pairwise, takewhile

from ..grounding.figures import figures, numbers
from ..grounding.notation import plain
from ..grounding.periods import SPAN
from ..grounding.quotes import places
from ..grounding.units import currencies, unit_lines
from .blocks import Part

NEAR = 240
"""Characters around a quote that are shown without being asked for."""
UNQUOTED_LINES = 12
"""Lines shown of evidence that is cited whole, such as a query's result behind a chart."""
LONGEST_HEADER, TALLEST_TABLE = 160, 80
_AMOUNT = re.compile(r"\d[.,]\d{1,3}(?!\d)")

Range = tuple[int, int]


def excerpt(text: str, quotes: Iterable[str]) -> tuple[tuple[str, Part], ...]:
    """All of `text`, in parts."""
    lines = [line.span() for line in re.finditer(r".+", text)]
    quoted = _located(quotes, text)
    if not quoted and lines:
        quoted = [(0, lines[:UNQUOTED_LINES][-1][1])]
    layers: dict[Part, list[Range]] = {
        "quoted": quoted,
        "header": [header for start, _ in quoted for header in _headers(start, lines, text)],
        "near": [_around(start, end, text) for start, end in quoted],
    }
    edges = sorted({0, len(text), *(edge for ranges in layers.values() for pair in ranges for edge in pair)})

    def role_of(piece: Range) -> Part:
        for role, ranges in layers.items():
            if any(low <= piece[0] < high for low, high in ranges):
                return role
        return "far"

    runs = groupby(pairwise(edges), role_of)
    joined: list[tuple[str, Part]] = [("".join(text[low:high] for low, high in run), role) for role, run in runs]
    # Folding away a few words would save nothing.
    return tuple((part, "near" if role == "far" and len(part) < NEAR / 2 else role) for part, role in joined)


def _located(quotes: Iterable[str], text: str) -> list[Range]:
    """Where each quote stands. Of a header that several tables repeat, it is the one above the first quote."""
    found: list[Range] = []
    for quote in filter(str.strip, quotes):
        whole = places(quote, text)
        above = [place for place in whole if found and place < found[0]]
        found += above[-1:] or whole[:1]
    return found


def _around(start: int, end: int, text: str) -> Range:
    """Whole lines, where lines are short."""
    low, high = max(0, start - NEAR), min(len(text), end + NEAR)
    opening, closing = text.rfind("\n", 0, low) + 1, f"{text}\n".find("\n", high)
    return opening if low - opening < NEAR else low, closing if closing - high < NEAR else high


def _headers(at: int, lines: list[Range], text: str) -> Iterator[Range]:
    """For a table's row, the nearest lines above it that name its unit, its span of time and its columns."""
    *above, (start, end) = [line for line in lines if line[0] <= at] or [(0, 0)]
    row = text[start:end]
    if "|" not in row and not re.search(r"\d[)%]?\s*\Z", row):
        return
    short = [(low, high) for low, high in reversed(above[-TALLEST_TABLE:]) if high - low <= LONGEST_HEADER]
    candidates = [line for line in short if not _AMOUNT.search(text, *line)]
    yield from islice((line for line in candidates if _names_unit(text[line[0] : line[1]])), 1)
    yield from islice((line for line in candidates if SPAN.search(text, *line)), 1)
    if "|" in row:
        yield from list(takewhile(lambda line: "|" in text[line[0] : line[1]], reversed(above)))[-1:]
    else:
        yield from islice((line for line in candidates if _names_years(text[line[0] : line[1]])), 1)


def _names_unit(line: str) -> bool:
    return not figures(line) and bool(unit_lines(plain(line)) or (line.startswith("In ") and currencies(line)))


def _names_years(line: str) -> bool:
    found = [number.role for number in numbers(line)]
    return found.count("year") > 1 and "figure" not in found and not line.rstrip().endswith(".")
