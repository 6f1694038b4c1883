"""The body of an audit's report: the count by status, what differs, the marked document, and every figure."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...schema.audit import Audit, AuditedFigure, DocumentBlock
from ...schema.cells import FigureStatus
from ..phrases import Words
from .blocks import Block, Heading, MarkedDocument, OutlineTable, Paragraph
from .builder import OutlineBuilder
from .lines import SETTLED, SPACE, Line, Reviewable, Span, Style, plain, spaced, stacked
from .signoffs import signoff_mark

_STYLES: dict[FigureStatus, Style] = {
    "differs": "failed",
    "confirmed": "passed",
    "calculated": "passed",
    "found": "open",
    "absent": "open",
    "unchecked": "tag",
}
_Listed = tuple[AuditedFigure, Reviewable]


def audit_body(builder: OutlineBuilder) -> Iterator[Block]:
    """Yield the blocks of a report that is an audit."""
    words, audit = builder.words, builder.report.audit or Audit(document="")
    listed = [(figure, _add_figure(figure, builder)) for figure in audit.figures]
    counts = Counter(figure.status for figure in audit.figures)
    yield builder.status_line(Span(words["audit_size"].format(figures=len(listed)), "quiet"))
    totals = [
        Span(f"{words[f'figure_{status}']}: {counts[status]:,}", style, status=status)
        for status, style in _STYLES.items()
        if counts[status]
    ]
    yield Paragraph(spaced(totals), "lead")
    if differing := tuple(_difference_row(*pair, words) for pair in listed if pair[0].status == "differs"):
        columns = tuple(words[key] for key in ("as_written", "source_gives", "likely_cause", "where"))
        yield from (Heading(words["what_differs"]), OutlineTable("", columns, differing))
    elif listed:
        unsettled = sum(figure.status not in SETTLED for figure in audit.figures)
        yield Paragraph(plain(words["none_differs" if unsettled else "all_tied"].format(count=unsettled)))
    yield from builder.before_use(with_sides=False)  # An audit's contradictions are within the document.
    if audit.blocks:
        yield MarkedDocument(words["document"], tuple(_marked_blocks(audit.blocks, listed, words)))
    if rows := tuple(_figure_row(*pair, builder, repeat=bool(audit.blocks)) for pair in listed):
        columns = tuple(words[key] for key in ("as_written", "status", "where", "source"))
        yield from (Heading(words["all_figures"]), OutlineTable("", columns, rows, browsable=True))


def finding_on(figure: AuditedFigure, words: Words) -> str:
    """Return the source's own value, if it differs, and the likely cause or whatever else the reader should know."""
    told = not figure.expected or figure.expected in figure.reason
    return figure.reason if told else f"{words['gives'].format(value=figure.expected)} {figure.reason}".strip()


def _add_figure(figure: AuditedFigure, builder: OutlineBuilder) -> Reviewable:
    doubtful = figure.status not in (*SETTLED, "unchecked") or bool(figure.contradicts)
    said = (figure.id, figure.text, figure.context, figure.status)
    return builder.add_figure(*said, doubtful=doubtful, claims=figure.claims, check=figure.check, record=figure)


def _source(figure: AuditedFigure, words: Words) -> str:
    page = words["page"].format(page=figure.page) if figure.page else ""
    return ", ".join(filter(None, (figure.source, page)))


def _with_aside(text: str, aside: str) -> Line:
    return stacked(line for line in (plain(text), plain(aside, "quiet")) if line[0].text)


def _difference_row(figure: AuditedFigure, reviewable: Reviewable, words: Words) -> tuple[Line, ...]:
    return (
        (Span(figure.text, "strong", figure=reviewable, repeat=True), *signoff_mark(reviewable, words)),
        _with_aside(figure.expected or "", _source(figure, words)),
        plain(figure.reason),
        _with_aside(figure.context, figure.locator),
    )


def _figure_row(
    figure: AuditedFigure, reviewable: Reviewable, builder: OutlineBuilder, *, repeat: bool
) -> tuple[Line, ...]:
    words, notes = builder.words, builder.notes
    cited = notes.cite(figure.claims) if notes.complete else ()
    return (
        (Span(figure.text, figure=reviewable, repeat=repeat), *signoff_mark(reviewable, words)),
        (Span(words[f"figure_{figure.status}"], _STYLES[figure.status], status=figure.status),),
        _with_aside(figure.context, figure.locator),
        (*_with_aside(_source(figure, words), finding_on(figure, words)), *cited),
    )


def _marked_blocks(
    blocks: Sequence[DocumentBlock], listed: Sequence[_Listed], words: Words
) -> Iterator[tuple[DocumentBlock, Line]]:
    by_block: dict[int, list[_Listed]] = {}
    for pair in sorted(listed, key=lambda pair: pair[0].start):
        by_block.setdefault(pair[0].block, []).append(pair)
    for number, block in enumerate(blocks):
        spans: list[Span] = []
        done = 0
        for figure, reviewable in by_block.get(number, ()):
            spans += [Span(block.text[done : figure.start]), Span(figure.text, figure=reviewable)]
            if figure.status == "differs" and figure.expected:
                spans += [SPACE, Span(words["source_has"].format(value=figure.expected), "remark")]
            spans += signoff_mark(reviewable, words)
            done = figure.start + len(figure.text)
        yield block, tuple(span for span in (*spans, Span(block.text[done:])) if span.text)
