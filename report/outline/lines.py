"""The lines of text in an outline. Every string is plain text, which each format escapes in its own way."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ...schema.audit import AuditedFigure
from ...schema.cells import FigureCheck, FigureStatus
from ...schema.grid import GridCell
from ...schema.signoffs import SignOff

Style = Literal[
    "plain",
    "strong",
    "quiet",
    "judgement",
    "empty",  # stands where a cell has no value
    "tag",
    "passed",
    "open",
    "failed",
    "remark",  # code's aside on the value before it
    "signed",  # a person's mark on the value before it
    "corrected",  # a person's value, beside the source's
    "citation",
    "break",
]
_IN_BRACKETS: dict[Style, str] = dict.fromkeys(("tag", "remark", "signed", "corrected"), "({})")
WRAPS: dict[Style, str] = {"passed": "✓ {}", "open": "○ {}", "failed": "✗ {}", **_IN_BRACKETS}
"""How a format that has only text sets these styles apart."""
ReviewStatus = FigureStatus | Literal["quoted", "unreviewed", "not_stated", "failed"]
"""A figure's status, or that of a cell which holds no figure."""
SETTLED = ("confirmed", "calculated")


@dataclass(frozen=True, slots=True)
class Reviewable:
    """A figure or cell that a reader can open, and a reviewer sign off."""

    number: int
    """Its place in reading order, from 0."""
    id: str
    """The `target` of a sign-off on it."""
    text: str
    where: str
    """Its sentence, or its row and column."""
    status: ReviewStatus
    doubtful: bool
    """Whether a reviewer should look at it before the others."""
    claims: tuple[str, ...] = ()
    check: FigureCheck | None = None
    record: GridCell | AuditedFigure | None = None
    signoff: SignOff | None = None


@dataclass(frozen=True, slots=True)
class Span:
    """A run of text in one style."""

    text: str
    style: Style = "plain"
    notes: tuple[int, ...] = ()
    """The numbers of the notes that a citation or a figure leads to."""
    link: str | None = None
    check: FigureCheck | None = None
    """Code's verdict, if it is a figure."""
    figure: Reviewable | None = None
    status: ReviewStatus | None = None
    """The status that the text names, so that a screen can give it the same sign as the figures that have it."""
    repeat: bool = False
    """Whether the figure has its own place elsewhere in the report."""


Line = tuple[Span, ...]
SPACE, BREAK = Span(" "), Span(" ", "break")


def plain(text: str, style: Style = "plain") -> Line:
    """Return a line of one span."""
    return (Span(text, style),)


def stacked(lines: Iterable[Line]) -> Line:
    """Join lines, with a line break between them."""
    return tuple(span for line in lines for span in (BREAK, *line))[1:]


def spaced(spans: Iterable[Span]) -> Line:
    """Join spans, with a space between them."""
    return tuple(part for span in spans for part in (SPACE, span))[1:]


def text_of(line: Line) -> str:
    """Return a line's text, without its citations, tags and sign-offs."""
    return "".join(span.text for span in line if span.style not in ("citation", "tag", "signed", "corrected")).strip()
