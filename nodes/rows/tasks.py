"""A row as a task: making it, attempting it, and applying the verifier's verdict to its cells."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from ...agents.meter import Meter
from ...agents.rows.attempt import RowAttempt, documents_of
from ...grounding.flags import with_flags
from ...grounding.formulas import name_key, with_formulas
from ...grounding.prose import redactor
from ...schema.errors import InputError, ModelFailure, ToolError
from ...schema.events import Filled
from ...schema.evidence import Citable, without_ids
from ...schema.grid import Column, Grid, GridCell, Row
from ...schema.rows import RowTask
from ...schema.task import Job, Status, Task
from ...schema.warning_forms import WarningForm
from ...tools import documents
from ..run import Run

TOOLS = ("search_documents", "look_up", "read_document")
"""What the worker of a long file may use, on that row's files alone."""


def require_rows_within_limit(count: int, run: Run) -> None:
    """Raise `InputError` if `count` rows are more than `max_rows`."""
    if count > (limit := run.settings.max_rows):
        raise InputError(f"That makes {count:,} rows, and the limit is {limit:,} (max_rows). Take the files in parts.")


def row_task(id_: str, row: RowTask, columns: Sequence[Column], run: Run) -> Task:
    """Return the task of filling each column for which `row` has no cell. It has failed already if it has no text."""
    wanted = [column.name for column in columns if not column.formula and column.name not in row.cells]
    row = row.but(columns=columns, open=wanted if row.size else ())
    if not row.files:
        row = row.failing(wanted, "Its name matches none of the files. Name a company and period, or a file.")
    elif not row.size:
        causes = (WarningForm.UNREAD.format(files=file.source, cause=file.problem) for file in row.files)
        row = row.failing(wanted, " ".join(causes))
    task = Task(id=id_, question=row.label[:2000], agent_type="rag", kind="grid", row=row, needs=run.engine.needs(row))
    return task if row.open else task.but(status="answered" if row.unreviewed else _status(row))


def attempt_row(
    job: Job, run: Run, meter: Meter, *, only_lookup: bool = False, by: type[RowAttempt] = RowAttempt
) -> tuple[Task, Citable]:
    """Fill a row's open cells by lookup, and then by the engine unless `only_lookup` is set.

    Returns the task as it then stands, and all that its claims may cite. A failure is recorded in the cells.
    """
    row, library = job.task.row, run.toolbox.library
    if row is None:
        raise InputError(f"The task {job.task.id} is no row.")
    own = library.within(documents_of(row.files, library))
    # A file may have changed since a stopped run was planned.
    hashes = {(d.source, d.listed.folder): d.entry.hash for d in own.documents()}
    row = row.but(files=[f.but(hash=hashes.get((f.source, f.folder), f.hash)) for f in row.files])
    tools = [] if row.is_shown_whole else [t for t in documents.tools(run.settings, own) if t.name in TOOLS]
    work, error = by(run.new_workspace(job, tools, meter, run.settings), row, library, own), ""
    try:
        if not hashes:
            raise ModelFailure("its files are no longer there")
        if not job.task.attempts:
            work.look_up()
            work.row = with_reviews_due(work.row, run)
        if work.waiting and not only_lookup:
            run.engine.fill(work)
            work.row = work.row.but(was_read=True)
    except (ModelFailure, ToolError) as failure:
        error = str(failure).rstrip(".")
        work.row = work.row.failing((column.name for column in work.waiting), f"The attempt failed: {error}.")
    task = work.workspace.task.but(row=work.row, error=error, needs=run.engine.needs(work.row))
    return task.but(status="answered" if work.row.unreviewed else _status(work.row)), work.workspace.shown


def with_reviews_due(row: RowTask, run: Run) -> RowTask:
    """Return the row with each cell that lacks a review waiting for the verifier, if there is a model to give one."""
    return row.but(unreviewed=[name for name, cell in row.cells.items() if run.has_model and cell.lacks_review])


def after_review(task: Task, run: Run) -> Task:
    """Return a row's task with its passed cells marked as reviewed, and its withdrawn or missed cells open again."""
    row, verdict = task.row, task.verdict if task.status != "unverified" else None
    assert row, "only a row is of this kind"
    claims, reasons = {claim.id: claim for claim in task.claims}, {r.id: r.reason for r in task.rejections}
    cells, reopened, judged = dict(row.cells), list[str](), list[str]()
    is_explained = bool(verdict and (verdict.unsupported_claims or verdict.contradictions or verdict.missing_aspects))
    is_doubted = (
        bool(verdict) and min(task.score, task.confidence) < run.settings.partial_threshold and not is_explained
    )
    redact = redactor(claim.text for claim in task.claims) if task.contradictions else str
    missed = name_key(" ".join(verdict.missing_aspects)) if verdict else ""
    for name, cell in row.cells.items():
        if lost := [id_ for id_ in cell.claims if id_ not in claims]:
            reason = without_ids(reasons.get(lost[0], "").replace(f"{lost[0]}: ", ""))
            cells[name] = GridCell(column=name, status="failed", reason=f"Its answer was withdrawn. {reason}")
            reopened.append(name)
        elif name in row.unreviewed and all(claims[id_].reviewed for id_ in cell.claims):
            about = (text for text in task.contradictions if any(id_ in text for id_ in cell.claims))
            doubts = [f"The verifier has a doubt: {redact(without_ids(text).rstrip('.'))}." for text in about]
            doubts += ["The verifier scored this row low, and didn't say which cell it doubts."] * is_doubted
            own = (flag for flag in cell.flags if flag not in cell.review_flags)
            cells[name] = cell.but(reviewed=not is_doubted, flags=(*own, *doubts), review_flags=doubts)
            judged.append(name)
        elif cell.status == "not_stated" and name_key(name) in missed and task.attempts == 1:
            reopened.append(name)
    unreviewed = tuple(name for name in row.unreviewed if cells[name].claims and name not in judged)
    row = row.but(cells=cells, unreviewed=unreviewed, open=tuple(dict.fromkeys((*row.open, *reopened))))
    return task.but(row=row, needs=run.engine.needs(row), status="unverified" if unreviewed else _status(row))


def mark_unfunded(task: Task) -> Task:
    """Fail the untried cells of a row that the budget doesn't reach. A cell that had failed keeps its own cause."""
    assert task.row, "only a row is funded by its needs"
    untried = (name for name in task.row.open if name not in task.row.cells)
    row = task.row.failing(untried, "The budget ran out before it was reached.")
    return task.but(row=row, status=_status(row) if task.attempts else "skipped")


def _status(row: RowTask) -> Status:
    failed = [cell.status == "failed" for cell in row.cells.values()]
    return "failed" if failed and all(failed) else "partial" if any(failed) or row.open else "complete"


def as_row(row: RowTask) -> Row:
    """Return the cells that a row has so far, with its formulas computed."""
    return Row(
        label=row.label,
        sources=tuple(file.source for file in row.files),
        hashes=tuple(file.hash for file in row.files),
        cells=tuple(with_formulas(row.columns, row.cells.values())),
    )


def as_grid(rows: Sequence[RowTask], *, named_rows: Sequence[str] = ()) -> Grid:
    """Return finished rows of the same columns as a grid, flagging the cells that stand out in their column."""
    columns = rows[0].columns
    read = [[row.cells[column.name] for row in rows] for column in columns if not column.formula]
    checked = zip(*(with_flags(cells, dated_rows=bool(named_rows)) for cells in read), strict=True)
    finished = (as_row(row.but(cells={c.column: c for c in cells})) for row, cells in zip(rows, checked, strict=True))
    return Grid(
        columns=columns,
        rows=tuple(row.but(cells=[cell.identified(row.label) for cell in row.cells]) for row in finished),
        named_rows=tuple(named_rows),
    )


def filled_events(tasks: Iterable[Task]) -> list[Filled]:
    """Return the events that show these tasks' rows as they stand."""
    groups = groupby((task.row for task in tasks if task.row), lambda row: row.columns)
    return [Filled(columns=columns, rows=tuple(map(as_row, rows))) for columns, rows in groups]


def announce(tasks: Iterable[Task], run: Run) -> None:
    for event in filled_events(tasks):
        run.emit(event)
