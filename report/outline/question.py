"""The body of a question's report: the answer, what to know before using it, and the detail."""

from collections.abc import Iterable, Iterator

from ...grounding.parse.figures import figures
from ...schema.artifacts import Chart, Table, labelled
from ...schema.cells import FigureCheck
from ...schema.evidence import Statement
from ...schema.signoffs import figure_id
from ..content import ReportContent
from ..phrases import Words
from .blocks import Block, Bullets, Heading, OutlineTable, Paragraph
from .builder import OutlineBuilder
from .grid import grid_blocks
from .lines import SPACE, Line, Span, plain
from .signoffs import signoff_mark

LONGEST_NUMERIC_CELL = 24


def question_body(builder: OutlineBuilder) -> Iterator[Block]:
    """Yield the blocks of a report that answers a question."""
    report, words = builder.report, builder.words
    yield builder.status_line(question_status(report, words), *_coverage(report, words))
    if report.status == "failed":
        yield Paragraph(plain(words["no_answer"]), "lead")
    if report.answer:
        answer = builder.statement(report.answer, judged=True)
        yield Paragraph((Span(words["answer"], "strong"), SPACE, *answer), "answer")
    if report.engine == "extractive":
        yield Paragraph(plain(words["extractive"], "quiet"))
        yield from _bullets(report.summary, builder)
    else:
        yield from (Paragraph(builder.statement(statement), "lead") for statement in report.summary)
    yield from (_table(table, builder) for table in report.tables[:1])
    yield from builder.before_use()
    yield from _detail(builder)
    if report.grid:
        yield Heading(words["each_file"])
        yield from grid_blocks(report.grid, builder)


def question_status(report: ReportContent, words: Words) -> Span:
    """Return the status under a question's title."""
    if report.engine != "extractive":
        return Span(words[f"report_{report.status}"], "passed" if report.status == "complete" else "open")
    # Matching words is not answering, so an extractive report claims no more, and gets no tick.
    is_only_related = report.status == "partial" and not any(entry.status == "complete" for entry in report.plan)
    return Span(words["extractive_related" if is_only_related else f"extractive_{report.status}"], "open")


def _coverage(report: ReportContent, words: Words) -> Iterator[str]:
    if asked := [entry.status for entry in report.plan if entry.status != "split"]:
        phrase = words["extractive_coverage" if report.engine == "extractive" else "coverage"]
        yield phrase.format(done=asked.count("complete"), total=len(asked))
    if any(claim.reviewed for claim in report.claims):
        yield words["confidence_of"].format(share=f"{report.confidence:.0%}")


def _detail(builder: OutlineBuilder) -> Iterator[Block]:
    report, words = builder.report, builder.words
    if report.findings:
        yield Heading(words["findings"])
        yield from _bullets(report.findings, builder)
    if report.analysis or report.charts or report.tables[1:]:
        yield Heading(words["analysis"])
    # Sections without a heading go first, or they would read as part of the one before.
    for section in sorted(report.analysis, key=lambda section: bool(section.heading)):
        yield from [Heading(section.heading, 3)] if section.heading else []
        if section.heading and report.engine != "extractive":
            yield Paragraph(tuple(span for s in section.statements for span in (SPACE, *builder.statement(s)))[1:])
        else:
            yield from _bullets(section.statements, builder)
    yield from (_table(table, builder) for table in report.tables[1:])
    yield from (_chart(chart, builder) for chart in report.charts)
    if report.conclusions:
        yield Heading(words["conclusions"])
        yield Bullets(tuple(builder.statement(statement, judged=True) for statement in report.conclusions))


def _bullets(statements: Iterable[Statement], builder: OutlineBuilder) -> list[Block]:
    extractive = builder.report.engine == "extractive"
    items = tuple(_with_sources(s, builder) if extractive else builder.statement(s) for s in statements)
    return [Bullets(items)] if items else []


def _with_sources(statement: Statement, builder: OutlineBuilder) -> Line:
    """A statement of the extractive engine, with its sources: a bare quote means little without them."""
    claims, said = builder.notes.claims(statement.claims), " ".join(statement.text.split())
    quotes = [" ".join(citation.quote.split()) for claim in claims for citation in claim.citations]
    line = builder.statement(statement.but(text=f"“{said}”") if said in quotes else statement)
    return (*line, *(span for claim in claims for span in builder.source_lines(claim)))


def _table(table: Table, builder: OutlineBuilder) -> OutlineTable:
    def numeric(column: int) -> bool:
        texts = [row[column].text for row in table.rows if row[column].claims]
        return all(len(text) <= LONGEST_NUMERIC_CELL and figures(text) for text in texts)

    rows = tuple(
        tuple(builder.statement(c, label=at) if c.text else plain("–", "quiet") for c, at in labelled(table, row))
        for row in table.rows
    )
    return OutlineTable(table.title, table.columns, rows, numeric=tuple(filter(numeric, range(1, len(table.columns)))))


def _chart(chart: Chart, builder: OutlineBuilder) -> OutlineTable:
    """The points as a table: a column for each series, unless one has two values at the same place."""
    words = builder.words
    places = {(point.x, point.series) for point in chart.points}
    wide = chart.kind in ("line", "bar") and len(places) == len(chart.points)
    series = list(dict.fromkeys(point.series for point in chart.points)) if wide else [""]
    rows: dict[object, list[Line]] = {}
    across = list(dict.fromkeys(point.x for point in chart.points))
    # In reading order, which is the order in which their notes must be numbered.
    points = sorted(chart.points, key=lambda p: (across.index(p.x), series.index(p.series)) if wide else (0, 0))
    for index, point in enumerate(points):
        label = point.x if isinstance(point.x, str) else f"{point.x:.15g}"
        label += f" ({point.series})" if point.series and not wide and chart.kind != "waterfall" else ""
        step = chart.kind == "waterfall" and point.series != "total"
        where = ", ".join(filter(None, (chart.title, label, point.series if wide else "")))
        row = rows.setdefault(point.x if wide else index, [plain(label), *[plain("–", "quiet")] * len(series)])
        value = f"{point.y:{'+' if step else ''},.15g}"
        row[1 + (series.index(point.series) if wide else 0)] = _point(value, point.cites, where, builder)
    unit = chart.y_label
    names = [f"{name}, {unit}" if name and unit else name or unit or words["value"] for name in series]
    numeric = tuple(range(1, len(series) + 1))
    return OutlineTable(chart.title, (chart.x_label, *names), tuple(map(tuple, rows.values())), chart, numeric)


def _point(value: str, cites: str, where: str, builder: OutlineBuilder) -> Line:
    """Code copied a chart's point from what it cites, so it isn't among the doubtful figures."""
    text = value.translate(str.maketrans(",.", ".,")) if builder.words["decimal_mark"] == "," else value
    check = FigureCheck(text=value.lstrip("+-"), status="found", cites=cites)
    id_ = figure_id(value, 0, where)
    figure = builder.add_figure(id_, text, where, "found", doubtful=False, claims=(cites,), check=check)
    span = Span(text, notes=builder.notes.numbers([cites]), figure=figure)
    return (span, *signoff_mark(figure, builder.words), *builder.notes.cite([cites]))
