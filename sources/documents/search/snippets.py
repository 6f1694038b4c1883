"""Picks and marks the lines of a search result that a person is shown."""

import re
from collections.abc import Sequence

from ...cutting import cut
from .terms import stems, terms_of

_LINES = 4


def snippet(text: str, query: str) -> list[str]:
    """Return the lines that have most of the query's words, in their own order, with … where lines are left out."""
    lines = [piece.strip() for line in text.splitlines() for piece in cut(line, 200) if piece.strip()]
    shown = sorted(best_lines(lines, query)[:_LINES])
    return [lines[n] if n == shown[0] or n - 1 in shown else f"… {lines[n]}" for n in shown]


def best_lines(lines: Sequence[str], query: str) -> list[int]:
    """Return the lines' indexes, from the one with most of the query's words. Among equals the shorter is first."""
    words = terms_of(query).words.keys()
    found = [len(words & set(stems(line))) for line in lines]
    return sorted(range(len(lines)), key=lambda n: (-found[n], len(lines[n]) if found[n] else 0))


def mark_query_words(text: str, query: str) -> list[tuple[str, bool]]:
    """Return `text` in pieces, each with whether it is a word of the query."""
    if not (words := terms_of(query).words.keys()):
        return [(text, False)]
    return [(piece, not words.isdisjoint(stems(piece))) for piece in re.split(r"(\w+)", text) if piece]
