"""What readers give, and the files that they give it from."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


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


@dataclass(frozen=True)
class SourceFile:
    path: Path
    source: str
    """The path relative to `folder`, by which evidence names the file."""
    folder: str
    hash: str
    """SHA-256 of its bytes."""


@dataclass(frozen=True)
class Unread:
    """A part of a file that a reader had to leave out."""

    cause: str


Contents = Iterable[Passage | Unread]
