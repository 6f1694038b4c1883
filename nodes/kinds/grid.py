"""A grid: code plans a row for each file, workers fill the cells that lookup can't, and code assembles them."""

from collections.abc import Sequence
from statistics import fmean

from ...agents.meter import Meter
from ...config.terms import terms_in
from ...grounding.claims import with_quoted_cells
from ...report.report import Report
from ...schema.errors import InputError
from ...schema.events import Filled
from ...schema.evidence import Claim, Evidence, cited_records
from ...schema.record import Json
from ...schema.rows import RowTask
from ...schema.state import State, Turn, Update
from ...schema.task import Job, Task
from ...schema.text import counted
from ...schema.usage import FREE
from ...sources.columns import read_request
from ...sources.documents.indexing.folders import a_few, list_files
from ...sources.documents.rows import rows_of
from ..rows.refresh import EarlierGrid, changes_in
from ..rows.tasks import after_review, announce, as_grid, as_row, attempt_row, require_rows_within_limit, row_task
from ..rules.budget import estimated_cost
from ..rules.stopping import rows_stop_reason
from ..run import Run
from ..writing.caveats import definitions
from .kind import Kind

MOST_GAPS = 20


def request(state: State, run: Run) -> Turn | None:
    """Return the turn for the input's grid, if it has one. Raises `InputError` for bad columns or too many rows."""
    if not state.grid:
        return None
    grid = read_request(state.grid, run.settings)
    if not run.settings.docs:
        raise InputError("A grid is filled from your files: give --docs.")
    files = list_files(run.settings.docs, run.settings.home)[0] if grid.every_file else ()
    require_rows_within_limit(len(files) + len(grid.rows or ()), run)
    return Turn(kind="grid", query=grid.query, grid=grid, approved=True)


def plan(state: State, run: Run) -> Update:
    """Make a task for each row, keeping what holds of the thread's last grid.

    Raises `InputError`, with the estimate, if the budget can't reach every row.
    """
    asked, last = state.turn.grid, Report.model_validate(state.report) if state.report else None
    assert asked, "`request` has read it"
    files = rows_of(run.toolbox.library) if asked.every_file else []
    labels = {row.label for row in files}
    names = [name for name in asked.rows or () if name not in labels]
    found = [*files, *(rows_of(run.toolbox.library, names) if names else ())]
    require_rows_within_limit(len(found), run)
    earlier = EarlierGrid(last, asked.columns, run) if last and last.kind == "grid" else None
    tasks: dict[str, Task] = {}
    kept: dict[str, Evidence] = {}
    for number, row in enumerate(found, 1):
        id_ = f"row_{number:04}"
        row, records = earlier.carry_over(row) if earlier else (row, [])
        claims = [record.but(sub_question=id_) for record in records if isinstance(record, Claim)]
        tasks[id_] = row_task(id_, row, asked.columns, run).but(claims=claims)
        kept |= {record.id: record for record in records if isinstance(record, Evidence)}
    budget = GRID.budget(run, state.usage)
    if budget.shortfall(estimated_cost(tasks.values())):
        # Lookup is free, so only what it leaves counts against the budget.
        for task in [task for task in tasks.values() if task.is_open]:
            job = Job(run_id=run.id, query=state.turn.query, overrides=run.overrides, task=task, allowance=FREE)
            task, shown = attempt_row(job, run, Meter("plan", FREE, run.settings.worker_timeout), only_lookup=True)
            tasks[task.id] = task.but(status="pending") if task.is_open else task
            kept |= with_quoted_cells(cited_records((claim.id for claim in task.claims), shown))
    filled = tuple(as_row(task.row) for task in tasks.values() if task.row)
    run.emit(Filled(columns=asked.columns, rows=filled, estimate=(needed := estimated_cost(tasks.values()))))
    if shortfall := budget.shortfall(needed):
        unfinished = sum(task.has_work_left for task in tasks.values())
        raise InputError(f"Filling {counted(unfinished, 'row')} {shortfall}")
    dropped = tuple(earlier.dropped({row.label for row in found})) if earlier else ()
    return {"turn": state.turn.but(dropped=dropped), "tasks": tasks, "evidence": kept, "reused": []}


def assemble(state: State, run: Run, meter: Meter) -> Json:
    """Return the fields of a grid's report."""
    found = [task.row for task in state.tasks.values() if task.row]
    grid = as_grid(found, named_rows=(state.turn.grid and state.turn.grid.rows) or ())
    changes = [c for row, now in zip(found, grid.rows, strict=True) for c in changes_in(row.before, now, state.citable)]
    terms = terms_in(run.settings.terms, *(text for column in grid.columns for text in (column.name, column.question)))
    gaps, cells = _gaps(found), [cell for row in found for cell in row.cells.values()]
    unreviewed = sum(cell.lacks_review for cell in cells) if run.has_model else 0
    if unreviewed:
        meter.warnings.append(f"Cells that need the verifier's review, and have not passed it: {unreviewed:,}.")
    is_failed = all(cell.status == "failed" for cell in cells)
    names, sources = [column.name for column in grid.columns], {name for row in grid.rows for name in row.sources}
    return {
        "title": a_few(names, 3),
        "status": "failed" if is_failed else "partial" if gaps or unreviewed else "complete",
        "grid": grid.but(
            changes=(*changes, *state.turn.dropped),
            terms=terms,
            every_file=bool(state.turn.grid and state.turn.grid.every_file),
        ),
        "gaps": gaps,
        "assumptions": definitions(terms),
        "confidence": fmean([task.verdict.confidence for task in state.tasks.values() if task.verdict] or [0]),
        "warnings": run.toolbox.library.report_warnings(dict.fromkeys([*state.warnings, *meter.warnings]), "", sources),
        "claims": list(state.claims.values()),
        "evidence": [item for item in cited_records(state.claims, state.citable) if isinstance(item, Evidence)],
    }


def _gaps(found: Sequence[RowTask]) -> list[str]:
    failed = (f"{row.label}: {cell.reason}" for row in found for cell in row.cells.values() if cell.status == "failed")
    gaps = list(dict.fromkeys(failed))
    rest = [f"{len(gaps) - MOST_GAPS:,} more failures stand in their cells."] if gaps[MOST_GAPS:] else []
    return gaps[:MOST_GAPS] + rest


GRID = Kind(request, plan, attempt_row, rows_stop_reason, assemble, after_review, announce)
