"""A passage cut down to its quotes, under the header and unit lines that are needed to read them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from ...grounding.match.support import Support
from ...grounding.parse.quotes import Span, places
from ...schema.cells import Cell
from ...schema.evidence import Evidence
from ..phrases import Words

UNQUOTED_LINES = 12
"""Lines shown of evidence that is cited whole, such as a query's result behind a chart."""
LONGEST_HEADER, TALLEST_HEADER = 160, 30
ELLIPSIS = "…"
_WORD = re.compile(r"\w+")


def excerpt(evidence: Evidence, quotes: Iterable[str], words: Words) -> Iterator[tuple[str, bool]]:
    """Yield the lines in the page's order, each with whether it is quoted. An ellipsis marks what is left out."""
    text = evidence.text
    quoted = merged(quote_spans(quotes, text)) or opening_lines(text)
    # Cells that were laid out on their page know their own headers, which its text may have wrapped or scattered.
    placed = [cell for cell in evidence.cells if cell.box]
    headers = [] if placed else [line for start, _ in quoted for line in header_lines(start, evidence)]
    headers = [line for line in set(headers) if not any(low < line[1] and line[0] < high for low, high in quoted)]
    yield from ((line.strip(), False) for line in evidence.heading.splitlines() if line.strip())
    done, columns = None, ""
    for start, end in sorted([*headers, *quoted]):
        if done is not None and _WORD.search(text, done, start):
            yield ELLIPSIS, False
        if (own := _columns([cell for cell in placed if start <= cell.span[0] < end], words)) not in ("", columns):
            yield (columns := own), False
        yield from ((line.strip(), (start, end) in quoted) for line in text[start:end].splitlines() if line.strip())
        done = end


def quote_spans(quotes: Iterable[str], text: str, values: Sequence[Span] = ()) -> list[Span]:
    """Return where each quote stands. Of several places, it is the one that holds a value, or the nearest above it."""
    found: list[Span] = []
    for quote in filter(str.strip, quotes):
        whole = places(quote, text)
        holding = [(low, high) for low, high in whole if any(low <= start < high for start, _ in values)]
        above = [place for place in whole if (values or found) and place < (values or found)[0]]
        found += holding[:1] or above[-1:] or whole[:1]
    return found


def opening_lines(text: str) -> list[Span]:
    """Return the span of the first lines of a text, to show when it is cited whole."""
    lines = [line.end() for line in re.finditer(r".+", text)]
    return [(0, end) for end in lines[:UNQUOTED_LINES][-1:]]


def merged(spans: Iterable[Span], slack: int = 0) -> list[Span]:
    """Return the spans in order, with those joined that overlap or lie within `slack` of each other."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1] + slack:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def header_lines(at: int, evidence: Evidence) -> Iterator[Span]:
    """Yield the lines that hold the title and the headers of a table, given an offset in one of its rows."""
    text = evidence.text
    start, end = text.rfind("\n", 0, at), f"{text}\n".find("\n", at)
    if not any(map(str.isdigit, text[start + 1 : end])):
        return
    cells = Support.of(evidence.but(cells=())).cells
    if not (row := next((cell for cell in cells if start < cell.span[0] < end), None)):
        return
    table = [cell for cell in cells if cell.position[0] == row.position[0]]
    words = set(_WORD.findall(" ".join([row.title, *(cell.column or "" for cell in table)])))
    before = max((cell.span[1] for cell in cells if cell.position[0] < row.position[0]), default=0)
    first = min(cell.span[0] for cell in table)
    above = [line.span() for line in re.finditer(r".+", text) if before <= line.start() and line.end() < first]
    for low, high in above[-TALLEST_HEADER:]:
        own = _WORD.findall(text, low, high)
        if own and high - low <= LONGEST_HEADER and 2 * sum(word in words for word in own) > len(own):
            yield low, high


def _columns(cells: Sequence[Cell], words: Words) -> str:
    """The headers of the first row among `cells`, and its unit."""
    row = [cell for cell in cells if cell.position[:2] == cells[0].position[:2]]
    columns = [(cell.column or "–").split() for cell in row]
    # What all the headers open with, such as "Year ended December 31,", is said once.
    shared = len(list(takewhile(lambda same: len(set(same)) == 1, zip(*(c[:-1] for c in columns), strict=False))))
    said = (" ".join(column[shared if n else 0 :]) for n, column in enumerate(columns))
    heads = " | ".join(said) if any(cell.column for cell in row) else ""
    scales = dict.fromkeys(words[key] for cell in row if (key := f"scale_{cell.scale}") in words)
    return " · ".join(filter(None, (heads, *scales)))
