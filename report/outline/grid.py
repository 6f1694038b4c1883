"""The body of a grid's report: the table, its counts, what changed, what code doubts, and why any cell is empty."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...schema.evidence import Claim, Evidence
from ...schema.grid import NUMERIC, Column, Grid, GridCell, Row, Value
from ..content import ReportContent
from ..phrases import Words
from .blocks import Block, Group, Heading, OutlineTable, Paragraph
from .builder import OutlineBuilder
from .grid_cells import cell_verdict, count_cells, explanation_of, is_unreviewed
from .lines import BREAK, SETTLED, SPACE, Line, ReviewStatus, Span, Style, plain, spaced, stacked, text_of
from .signoffs import signoff_mark

_COUNTED: dict[str, Style] = {"answered": "passed", "unreviewed": "open", "not_stated": "tag", "failed": "failed"}


def grid_body(builder: OutlineBuilder) -> Iterator[Block]:
    """Yield the blocks of a report that is a grid."""
    report, words = builder.report, builder.words
    grid = report.grid or Grid(columns=())
    size = words["grid_size"].format(rows=len(grid.rows), columns=len(grid.columns))
    yield builder.status_line(grid_status(report, grid, words), size)
    if report.engine == "extractive":
        yield Paragraph(plain(words["extractive"], "quiet"), "about")
    if _has_keyword_gaps(grid, report.engine):
        yield Paragraph(plain(words["only_keywords"], "strong"), "about")
    yield from builder.before_use()
    yield from grid_blocks(grid, builder)


def grid_status(report: ReportContent, grid: Grid, words: Words) -> Span:
    """Return the status under a grid's title. A grid that needed a model's reading and had none is not complete."""
    is_vouched = not any(is_unreviewed(cell) for row in grid.rows for cell in row.cells)
    is_complete = report.status == "complete"
    if is_complete and report.engine == "extractive" and (not is_vouched or _has_keyword_gaps(grid, report.engine)):
        return Span(words["grid_unread"], "open")
    return Span(words[f"report_{report.status}"], "passed" if is_complete and is_vouched else "open")


def grid_blocks(grid: Grid, builder: OutlineBuilder) -> Iterator[Block]:
    """Yield a grid's table and the sections about it. A question that was asked of each file has these too."""
    words, first = builder.words, len(builder.figures)
    rows = tuple(
        (plain(row.label), *(_cell(*pair, row, builder) for pair in zip(row.cells, grid.columns, strict=False)))
        for row in grid.rows
    )
    flags = tuple(
        (plain(f.where), (Span(f.text, figure=f, repeat=True),), stacked(map(plain, f.record.flags)))
        for f in builder.figures[first:]
        if isinstance(f.record, GridCell) and f.record.flags
    )
    counts = [count_cells(row.cells[n] for row in grid.rows if row.cells[n:]) for n in range(len(grid.columns))]
    yield Paragraph(_totals(sum(counts, Counter[str]()), len(grid.changes), words), "about")
    head = words["row" if grid.named_rows else "file"]
    numeric = tuple(n for n, column in enumerate(grid.columns, 1) if column.type in NUMERIC)
    yield OutlineTable("", (head, *(column.name for column in grid.columns)), rows, numeric=numeric, browsable=True)
    if not builder.notes.complete:
        yield Paragraph(plain(words["no_notes"], "quiet"), "about")
    if grid.changes:
        yield from (Heading(words["changes"]), _changes(grid, head, words))
    if flags:
        yield Heading(words["flags"])
        yield OutlineTable("", (words["cell"], words["value"], words["flag"]), flags, browsable=True)
    yield from (Heading(words["columns"]), _columns(grid.columns, counts, words))
    if empty := tuple(line for row in grid.rows for line in _empty_cells(row, words)):
        columns = (head, words["columns"], words["why_empty"])
        yield Group("appendix", words["empty_cells"], (OutlineTable("", columns, empty, browsable=True),))


def _cell(cell: GridCell, column: Column, row: Row, builder: OutlineBuilder) -> Line:
    words, notes, claims = builder.words, builder.notes, builder.notes.claims(cell.claims)
    status, check = cell_verdict(cell, column, claims)
    text = cell.text if cell.status == "answered" else words[f"figure_{cell.status}"]
    is_surely_empty = status == "not_stated" and (cell.coverage == "whole" or bool(column.formula))
    doubtful = bool(cell.flags) or not (status in (*SETTLED, "quoted") or is_surely_empty)
    where = f"{row.label} · {column.name}"
    figure = builder.add_figure(
        cell.id, text, where, status, doubtful=doubtful, claims=cell.claims, check=check, record=cell
    )
    style = "plain" if cell.status == "answered" else "failed" if cell.status == "failed" else "empty"
    line = [Span(text, style, check=check, figure=figure)]
    if cell.status == "not_stated" and not column.formula:
        coverage = "keywords" if _is_keyword_gap(cell, column, builder.report.engine) else cell.coverage
        line += [SPACE, Span(words[f"coverage_{coverage}"], "remark")]
    elif claims and not column.formula:
        line += notes.cite(cell.claims) if notes.complete else _place(claims[0], status, len(row.sources), builder)
    line += [SPACE, Span(words["figure_unreviewed"], "open")] if status == "unreviewed" else []
    line += [SPACE, Span(words["doubted"], "open")] if cell.flags else []
    return (*line, *signoff_mark(figure, words))


def _is_keyword_gap(cell: GridCell, column: Column, engine: str) -> bool:
    """Whether it is empty only because no keyword matched, with no model to read what the search found."""
    return engine == "extractive" and cell.status == "not_stated" and cell.coverage == "searched" and not column.formula


def _has_keyword_gaps(grid: Grid, engine: str) -> bool:
    cells = (pair for row in grid.rows for pair in zip(row.cells, grid.columns, strict=False))
    return any(_is_keyword_gap(cell, column, engine) for cell, column in cells)


def _place(claim: Claim, status: ReviewStatus, files: int, builder: OutlineBuilder) -> Line:
    """Where a cell was read, for a grid that has too many cells to give each a note."""
    notes, words = builder.notes, builder.words
    cited = (notes.known.get(citation.id) for citation in claim.citations)
    evidence = [item for item in cited if isinstance(item, Evidence)][:1]
    said = [item.locator if files == 1 and item.locator else text_of(notes.place(item)) for item in evidence]
    said += [words["figure_found"]] if status == "found" else []
    return (SPACE, Span("; ".join(said), "remark")) if said else ()


def _totals(counts: Counter[str], changed: int, words: Words) -> Line:
    spans = [Span(f"{words[f'count_{key}']}: {counts[key]:,}", style) for key, style in _COUNTED.items() if counts[key]]
    spans += [Span(f"{words['flags']}: {counts['flagged']:,}", "open")] if counts["flagged"] else []
    spans += [Span(f"{words['changes']}: {changed:,}", "tag")] if changed else []
    return spaced(spans)


def _columns(columns: Sequence[Column], counts: Sequence[Counter[str]], words: Words) -> OutlineTable:
    """What each column asks, and its cells by status."""
    answers = ("yes", "no") if any(column.type == "yes/no" for column in columns) else ()
    unreviewed = ("unreviewed",) if any(count["unreviewed"] for count in counts) else ()
    keys = ("answered", *answers, *unreviewed, "not_stated", "failed")

    def row(column: Column, count: Counter[str]) -> tuple[Line, ...]:
        asks = f"= {column.formula}" if column.formula else column.question
        numbers = ("–" if key in answers and column.type != "yes/no" else f"{count[key]:,}" for key in keys)
        return ((Span(column.name), *((BREAK, Span(asks, "quiet")) if asks else ())), *map(plain, numbers))

    names = (words["column"], *(words[f"count_{key}"] for key in keys))
    return OutlineTable("", names, tuple(map(row, columns, counts)), numeric=tuple(range(1, len(names))))


def _changes(grid: Grid, head: str, words: Words) -> OutlineTable:
    def side(value: Value, text: str, sources: Sequence[str]) -> Line:
        said = plain(text or str(value)) if text or value is not None else plain(words["no_value"], "empty")
        return stacked([said, *(plain(source, "quiet") for source in sources)])

    rows = tuple(
        (
            plain(change.row),
            plain(change.column),
            side(change.before, change.before_text, change.before_sources),
            side(change.after, change.after_text, change.after_sources),
        )
        for change in grid.changes
    )
    return OutlineTable("", (head, words["column"], words["before"], words["now"]), rows, browsable=True)


def _empty_cells(row: Row, words: Words) -> Iterator[tuple[Line, ...]]:
    """A row's empty and failed cells, with those that have the same explanation on one line."""
    alike: dict[tuple[str, ...], list[str]] = {}
    for cell in (cell for cell in row.cells if cell.status != "answered"):
        looked = cell.status == "not_stated" and (cell.coverage == "whole" or cell.searches or cell.pages)
        coverage = [words[f"means_{cell.coverage}"]] if looked else []
        alike.setdefault((cell.status, *coverage, *explanation_of(cell, words)), []).append(cell.column)
    for (status, *explanation), columns in alike.items():
        mark = Span(words[f"figure_{status}"], "failed" if status == "failed" else "empty")
        yield plain(row.label), plain("; ".join(columns)), (mark, BREAK, Span(" ".join(explanation)))
