"""The records that readers return: passages, the places of a page's words, and the parts left out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
PlacedWord = tuple[str, float, float, float, float]
"""A word, and its left, top, right and bottom."""


class Placing(NamedTuple):
    """Where a page's words stand, from its top left, in the order of its text."""

    size: tuple[float, float]
    words: Sequence[PlacedWord]

    def located(self, text: str) -> Iterator[tuple[int, int, float, float, float, float]]:
        """Yield the start and end in `text` of each word that it has, with the word's box."""
        at = 0
        for word, left, top, right, bottom in self.words:
            if (start := text.find(word, at, at + len(word) + 40)) >= 0:
                at = start + len(word)
                yield start, at, left, top, right, bottom


@dataclass(frozen=True)
class Passage:
    """A piece of a file, at a place that a person can go to."""

    text: str
    locator: str
    page: int | None = None
    """The PDF page, from 1."""
    heading: str = ""
    """What is needed to read `text` but stands outside it. Brief: it is sent with every passage."""
    date: str | None = None
    """When it was written, as YYYY-MM-DD, if the file says so."""
    ocr: bool = False
    placing: Placing | None = None
    """Kept for a page that OCR has read, since reading it again is slow."""


@dataclass(frozen=True)
class SourceFile:
    path: Path
    source: str
    """The path relative to `folder`, by which evidence names the file."""
    folder: str
    hash: str
    """SHA-256 of its bytes."""


@dataclass(frozen=True)
class UnreadPart:
    """A part of a file that a reader had to leave out."""

    cause: str


Contents = Iterable[Passage | UnreadPart]
