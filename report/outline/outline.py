"""The order of a report's parts: its title, its kind's body, the sign-offs, the sources and the method."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from ...schema.task import KindName
from ..content import ReportContent
from ..redaction import Audience, redacted
from .audit import audit_body
from .blocks import Block, Bullets, Group, Heading, OutlineTable, Paragraph, on_paper
from .builder import OutlineBuilder
from .grid import grid_body
from .lines import SPACE, Line, Reviewable, Span, plain
from .method import method_blocks
from .question import question_body
from .signoffs import signoff_table

ROWS_ON_SCREEN = 50
_BODIES: dict[KindName, Callable[[OutlineBuilder], Iterator[Block]]] = {
    "question": question_body,
    "grid": grid_body,
    "audit": audit_body,
}


class _Body(NamedTuple):
    blocks: list[Block]
    figures: list[Reviewable]
    notes_cited: int


class Outline:
    """A report laid out for one audience. `report` is the copy that they may see, and `original` the one given."""

    def __init__(self, report: ReportContent, audience: Audience = "author") -> None:
        self.original, self.report = report, redacted(report, audience)
        self.client = audience == "client"
        self.language = report.language[:2].lower() if re.match(r"[a-zA-Z]{2}\b", report.language) else "en"
        self.title = " ".join(self.report.title.split())
        self._builder = builder = OutlineBuilder(self.report)
        self.words, self.caveats = builder.words, builder.caveats
        self.notes, self.signoffs = builder.notes, builder.signoffs

    @cached_property
    def blocks(self) -> list[Block]:
        """The whole report. It is laid out when first asked for, which is also when the notes get their numbers."""
        return [*self._body.blocks, *self._appendices()]

    @property
    def figures(self) -> list[Reviewable]:
        """All that can be opened and signed off, in reading order."""
        return self._body.figures

    def abridged(self) -> list[Block]:
        """Return the blocks for a terminal: short tables, no method, and one line for each note of a question."""
        blocks: list[Block] = []
        has_notes = self.report.kind == "question"
        # An audit's list of every figure would push what differs off the screen.
        end = Heading(self.words["all_figures"]) if self.report.kind == "audit" else None
        for block in takewhile(lambda block: block != end, on_paper(self._body.blocks)):
            if not isinstance(block, OutlineTable):
                blocks.append(block)
                continue
            rows = (row if has_notes else tuple(map(_without_citations, row)) for row in block.rows[:ROWS_ON_SCREEN])
            blocks.append(replace(block, rows=tuple(rows)))
            if more := len(block.rows[ROWS_ON_SCREEN:]):
                blocks.append(Paragraph(plain(self.words["more_rows"].format(count=more), "quiet")))
        cited = range(1, self._body.notes_cited + 1) if has_notes else ()
        notes = tuple((Span(f"[{n}]", "strong"), SPACE, Span(self.notes.one_line(n))) for n in cited)
        return [*blocks, Heading(self.words["sources"]), Bullets(notes)] if notes else blocks

    @cached_property
    def _body(self) -> _Body:
        report, figures = self.report, self._builder.figures
        blocks: list[Block] = [Heading(self.title, 1)]
        if report.kind == "question" and report.title != report.query:
            blocks.append(Paragraph(plain(report.query, "quiet")))
        blocks += _BODIES[report.kind](self._builder)
        blocks += signoff_table(figures, self.words, longest_unfiltered=ROWS_ON_SCREEN)
        return _Body(blocks, figures, len(self.notes.numbered))

    def _appendices(self) -> Iterator[Block]:
        """A question's sources are part of its text. A grid or an audit has so many that a screen folds them."""
        words = self.words
        if notes := tuple(self.notes.all()):
            sources = (Paragraph(plain(words["marks"], "quiet"), "about"), *notes)
            if self.report.kind == "question":
                yield from (Heading(words["sources"]), *sources)
            else:
                yield Group("appendix", words["sources"], sources)
        if not self.client:
            yield Group("appendix", words["method"], tuple(method_blocks(self.report, self.caveats.routine, words)))


def _without_citations(line: Line) -> Line:
    return tuple(span for span in line if span.style != "citation")
