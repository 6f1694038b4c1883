"""A source's stored text as HTML, for what has no page to draw: its table or paragraph, with the same marks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import groupby, pairwise, takewhile

from ...grounding.parse.quotes import Span
from ...sources.readers.sections import is_figure
from ..provenance.excerpts import ELLIPSIS, header_lines, merged, opening_lines, quote_spans
from ..provenance.locations import Location

REACH, SHORT_REACH = 700, 100
"""Characters shown on either side of a quote, and of a value that has no quote where there is to be no context."""
TALLEST_HEADER = 4
_RULE = re.compile(r"[\s|:+=-]*")
_GAP = f'<span class="gap">{ELLIPSIS}</span>'
Layers = Mapping[str, Sequence[Span]]


def passage(location: Location, *, context: bool) -> str:
    """Return the marked text. Without `context` it has only the quotes or the value's row, and a table's header."""
    text = location.evidence.text
    quotes = quote_spans(location.quotes, text, location.values)
    focus = [*quotes, *location.values] or opening_lines(text)
    reach = REACH if context else 0 if quotes else SHORT_REACH
    windows = merged(_widened(span, reach, text) for span in focus)
    layers = {"here": location.values, "label": _label(location), "quoted": quotes}
    parts: list[str] = []
    done = 0
    for ruled, group in groupby(re.finditer(r"(?m)^.*", text), lambda line: "|" in line[0]):
        lines = [line.span() for line in group]
        low, high = lines[0][0], lines[-1][1]
        shown = [(max(low, start), min(high, end)) for start, end in windows if start < high and low < end]
        if ruled and shown:
            parts.append(_table(lines, shown if context else focus, location, layers))
            done = high
            if all(end <= high for _, end in focus):  # What follows a table says nothing of it.
                break
        elif shown:
            inside = [start for start, _ in focus if low <= start < high]
            heads = (
                [] if location.cell is None else [line for at in inside for line in header_lines(at, location.evidence)]
            )
            prose = ""
            for start, end in merged([*shown, *heads]):
                prose += _GAP * bool(text[done:start].strip()) + _marked(text, (start, end), layers | {"head": heads})
                done = end
            parts.append(f"<div>{prose.strip()}</div>" if prose.strip() else "")
    heading = f'<p class="quiet">{escape(location.evidence.heading)}</p>' if location.evidence.heading else ""
    return f'<div class="passage">{heading}{"".join(parts)}{_GAP * bool(text[done:].strip())}</div>'


def _widened(span: Span, reach: int, text: str) -> Span:
    """`span` with `reach` characters either side, to the end of a line if one is near, and else of a word."""
    if not reach:
        return span
    low, high = max(0, span[0] - reach), min(len(text), span[1] + reach)
    start, end = text.rfind("\n", 0, low) + 1, f"{text}\n".find("\n", high)
    start = start if low - start < reach / 2 else text.rfind(" ", 0, low) + 1 or low
    return start, end if end - high < reach / 2 else max(high, text.find(" ", high, end))


def _label(location: Location) -> list[Span]:
    if not location.cell or not (label := location.cell.label.partition(" · ")[0]):
        return []
    text, at = location.evidence.text, location.cell.span[0]
    start = text.rfind(label, text.rfind("\n", 0, at) + 1, at)
    return [(start, start + len(label))] if start >= 0 else []


def _marked(text: str, span: Span, layers: Layers) -> str:
    """A part of `text`, with each piece in a mark that names the layers that it lies in."""
    inner = (edge for spans in layers.values() for pair in spans for edge in pair if span[0] < edge < span[1])
    marked = ""
    for low, high in pairwise(sorted({*span, *inner})):
        kinds = " ".join(kind for kind, spans in layers.items() if any(start <= low < end for start, end in spans))
        marked += f'<mark class="{kinds}">{escape(text[low:high])}</mark>' if kinds else escape(text[low:high])
    return marked


def _table(lines: Sequence[Span], shown: Sequence[Span], location: Location, layers: Layers) -> str:
    """Lines with bars between their cells, as a table: its header, and the rows that are to be shown."""
    text = location.evidence.text
    rows = [list(_cells(text, line)) for line in lines if not _RULE.fullmatch(text, *line)]
    if not _overlaps(lines, shown):
        return _GAP
    above = takewhile(lambda row: not any(is_figure(text[slice(*cell)]) for cell in row), rows[: TALLEST_HEADER + 1])
    depth = count if (count := len(list(above))) < min(TALLEST_HEADER + 1, len(rows)) else 1
    layers = {**layers, "head": list(_heads(rows[:depth], rows[depth:], location)), "quoted": []}
    quotes = quote_spans(location.quotes, text, location.values)
    body = ""
    wanted = [n < depth or _overlaps(row, shown) for n, row in enumerate(rows)]
    for kept, run in groupby(enumerate(rows), lambda pair: wanted[pair[0]]):
        for n, row in run if kept else ():
            tag = "th" if n < depth else "td"
            quoted = ' class="quoted"' * (n >= depth and _overlaps(row, quotes))
            cells = (
                f"<{tag}>{_marked(text, cell, layers)}</{tag}>" if cell[0] < cell[1] else "<td></td>" for cell in row
            )
            body += f"<tr{quoted}>{''.join(cells)}</tr>"
        body += "" if kept else f"<tr><td>{_GAP}</td></tr>"
    return f"<table>{body}</table>"


def _overlaps(run: Sequence[Span], others: Sequence[Span]) -> bool:
    return any(start < run[-1][1] and run[0][0] < end for start, end in others)


def _cells(text: str, line: Span) -> Iterator[Span]:
    """Where each cell of a ruled line stands, without the spaces around it."""
    start, end = line
    if text[start] == text[end - 1] == "|" and end - start > 1:  # Markdown frames its rows.
        start, end = start + 1, end - 1
    for cell in text[start:end].split("|"):
        lead = start + len(cell) - len(cell.lstrip())
        yield lead, lead + len(cell.strip())
        start += len(cell) + 1


def _heads(header: Sequence[Sequence[Span]], rows: Sequence[Sequence[Span]], location: Location) -> Iterator[Span]:
    """In each row of the header, the cell of the value's own header that is nearest to its column."""
    if not (cell := location.cell) or not cell.column:
        return
    text = location.evidence.text
    for column in (n for row in rows for n, (start, end) in enumerate(row) if start <= cell.span[0] < end):
        for row in header:
            own = [n for n, (start, end) in enumerate(row) if start < end and text[start:end].strip("*") in cell.column]
            if own:
                yield row[min(own, key=lambda n: (n > column, abs(n - column)))]
