"""Tool results in pages of bounded size."""

from collections.abc import Iterable, Iterator

from ..schema.evidence import Evidence, derived
from ..sources.cutting import cut

PAGE = 14_000
"""Bytes of evidence in one tool result."""
PIECE = 6_000


def pieces(evidence: Iterable[Evidence]) -> Iterator[Evidence]:
    """The evidence, with any that is too long cut at line ends into parts that are citable alone."""
    for item in evidence:
        if len(item.text) <= PIECE:
            yield item
            continue
        for number, text in enumerate(cut(item.text, PIECE), 1):
            locator = ", ".join(filter(None, (item.locator, f"part {number}")))
            yield derived(item, text=text, locator=locator)


def first_page(evidence: list[Evidence], size: int) -> tuple[list[Evidence], list[Evidence]]:
    """What fits in `size` bytes, which is at least one, and the rest."""
    for count, item in enumerate(evidence):
        size -= len(item.text.encode(errors="replace")) + 100
        if size < 0 and count:
            return evidence[:count], evidence[count:]
    return evidence, []
