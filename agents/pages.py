"""Cutting a tool's result down to what a model should read at once."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from ..schema.evidence import Evidence, derive_evidence
from ..sources.cutting import cut
from .similarity import terms

PAGE = 14_000
"""Bytes of evidence in one tool result."""
PIECE = 6_000
EXCERPT = 1_100
"""Characters that are shown of each search hit after the first."""


def split_long(evidence: Iterable[Evidence]) -> Iterator[Evidence]:
    """Yield the evidence, with any that is too long cut at line ends into parts that can be cited alone."""
    for item in evidence:
        if len(item.text) <= PIECE:
            yield item
            continue
        for number, text in enumerate(cut(item.text, PIECE), 1):
            locator = ", ".join(filter(None, (item.locator, f"part {number}")))
            yield derive_evidence(item, text=text, locator=locator)


def best_excerpt(evidence: Evidence, query: str) -> str | None:
    """Return the lines of a page that best match the query, or None if the page is short or holds a table."""
    if evidence.page is None or len(evidence.text) < 1.5 * EXCERPT or len(evidence.cells) > 5:
        return None
    lines, wanted = evidence.text.split("\n"), terms(query)
    found = [wanted & terms(line) for line in lines]
    # A word that is all over the page tells nothing of where to look.
    weights = {term: 1 / sum(term in line for line in found) ** 0.5 for line in found for term in line}
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))

    def end_of(start: int) -> int:
        return max(start + 1, bisect_right(starts, starts[start] + EXCERPT) - 1)

    def merit(start: int) -> float:
        # The best lines belong early in the run, since what follows a match usually explains it.
        near = found[start + 1 : end_of(start)] if start else found[: end_of(0)]
        return sum(weights[term] * 0.9**n for n, line in enumerate(near) for term in line)

    start = max(range(len(lines)), key=merit)
    shown = [*["[…]"] * (start > 0), *lines[start : end_of(start)], *["[…]"] * (end_of(start) < len(lines))]
    return "\n".join(shown) if weights else None


def first_page(evidence: list[Evidence], size: int) -> tuple[list[Evidence], list[Evidence]]:
    """Return the evidence that fits in `size` bytes, which is at least one piece, and the rest."""
    for count, item in enumerate(evidence):
        size -= len(item.text.encode(errors="replace")) + 100
        if size < 0 and count:
            return evidence[:count], evidence[count:]
    return evidence, []
