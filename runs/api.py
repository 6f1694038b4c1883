"""The public functions that start and finish saved runs: `ask`, `grid`, `audit` and `resume`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..config.settings import Settings
from ..report.report import Report
from ..schema.record import Json
from ..sources.audit.reading import read_document
from ..sources.columns import GivenColumns
from .databases import open_runs, saved_report
from .execution import OnEvent, continue_run, new_run, read_plan_file, settings_for, start_run
from .grids import grid_request


def ask(
    query: str,
    *,
    plan: str | Path | list[Any] | Json | None = None,
    follow_up: str | None = None,
    run_id: str | None = None,
    on_event: OnEvent | None = None,
    settings: Settings | None = None,
    **keys: Any,
) -> Report:
    """Research a question, and return a `Report` whose figures have been checked against their sources.

        report = vmao.ask("Why did profit fall in 2025?", docs=["data_room"])
        report.save("report.html")

    Any other keyword is a setting, and wins over `settings`, the `VMAO_*` variables and vmao.toml. The usual ones are
    `docs` (folders and files), `web=True`, `max_cost` (US dollars) and `engine="extractive"`, which needs no model.

    `follow_up` is the id of an earlier run, whose claims and settings this one starts from. `plan` takes the place of
    the planner: a list of sub-questions, or the path of a plan or report saved as JSON. `run_id` is the name to save
    the run under. `on_event` is called with a dict at each step.

    A run that answers only in part, or not at all, still returns a report: read its `status` and `gaps`. With
    `approve=True` this raises `ApprovalNeeded` once the plan is made, and `resume` answers it. Bad input, or a model
    that can't be reached with your credentials, raises a `VmaoError` that says what to do.
    """
    given = read_plan_file(Path(plan)) if isinstance(plan, str | Path) else plan
    settings = settings_for(keys, settings, follow_up)
    run = new_run(run_id, query, settings)
    earlier = saved_report(follow_up, settings) if follow_up else None
    return start_run(run, {"query": run.query, "plan": given}, settings, on_event, earlier)


def grid(
    columns: GivenColumns = (),
    docs: Any = None,
    rows: Iterable[str] | None = None,
    start_from: str | None = None,
    *,
    run_id: str | None = None,
    on_event: OnEvent | None = None,
    settings: Settings | None = None,
    **keys: Any,
) -> Report:
    """Ask the same questions of every file in `docs`, and return a `Report` whose `grid` holds the table.

        report = vmao.grid(["Revenue:money", "Net income:money", "Auditor"], docs=["filings"])
        report.save("peers.xlsx")

    A column is `"NAME"`, `"NAME:TYPE"`, or a dict with `name` and any of `type`, `question` and `formula`. `columns`
    may instead be the path of a sheet with those headings. The types are text (the default), number, money, percent,
    date and yes/no. A formula names other columns, as in `"Margin:percent=[Net income] / [Revenue]"`.

    Each file is a row, unless `rows` names your own, such as `["Nike FY2021", "Nike FY2022"]`. Each of a row's `cells`
    has a `value` and a `status`: `answered`, `not_stated` or `failed`.

    `start_from` is the id of an earlier grid, whose settings, columns and rows this one adds to. Cells whose column
    and files are unchanged are kept at no cost, with their sign-offs. The other keywords are those of `ask`.

    Raises a `VmaoError`, before any model is called, if a column is malformed or the budget can't reach every row.
    """
    settings = settings_for(keys if docs is None else keys | {"docs": docs}, settings, start_from)
    request, earlier = grid_request(columns, rows, start_from, settings)
    start = {"grid": request.model_dump(mode="json")}
    run = new_run(run_id, request.query, settings, kind="grid", start=start)
    return start_run(run, start, settings, on_event, earlier)


def audit(
    path: str | Path,
    docs: Any = None,
    *,
    run_id: str | None = None,
    on_event: OnEvent | None = None,
    settings: Settings | None = None,
    **keys: Any,
) -> Report:
    """Check every figure in a document against the files in `docs`, and return a `Report` of the verdicts.

        report = vmao.audit("memo.docx", docs=["data_room"])
        wrong = [figure for figure in report.audit.figures if figure.status == "differs"]
        report.save("memo_with_comments.docx")

    `path` is a Word, PowerPoint, PDF, Markdown or HTML file. It is never changed, and never counts as its own source.
    The other keywords are those of `ask`.

    `report.audit.figures` is in reading order. A figure's `status` is `confirmed` or `calculated` if code has shown
    it to be right, `differs` if a source gives another value (which is in `expected`), `found` if the value is in a
    likely place but its meaning wasn't proved, `absent` if no source was found, and `unchecked` for a name or label.

    Raises a `VmaoError` if the file can't be read, has no figures or more than 5,000, or has no sources but itself.
    """
    settings, path = settings_for(keys if docs is None else keys | {"docs": docs}, settings), Path(path).expanduser()
    document = read_document(path, settings)
    start = {"audit": document.model_dump(mode="json")}
    run = new_run(run_id, document.title, settings, kind="audit", start=start, document=str(path.resolve()))
    return start_run(run, start, settings, on_event)


def resume(
    run_id: str, *, reply: Any = None, on_event: OnEvent | None = None, settings: Settings | None = None, **keys: Any
) -> Report:
    """Finish a saved run without repeating its finished steps, and return its `Report`.

    `run_id` is an id that `vmao runs` lists, or a unique start of one. For a run that has finished, this returns the
    saved report with its sign-offs, and calls no model.

    `reply` answers a plan that waits for approval. It is `"accept"`, a sentence that says what to change, or
    `{"action": "edit", "sub_questions": [...]}`. While a plan still waits, this raises `ApprovalNeeded` again.

        try:
            report = vmao.ask("Why did profit fall?", docs=["data_room"], approve=True)
        except vmao.ApprovalNeeded as waiting:
            print(waiting.request["sub_questions"])
            report = vmao.resume(waiting.run_id, reply="accept")

    The run keeps the settings that it began with, unless you give `settings`, or keywords such as `max_cost=10`.
    Raises a `VmaoError` if there is no such run, or if it is running elsewhere.
    """
    with open_runs(given := settings_for(keys, settings)) as runs:
        if not (run := runs.get(run_id)).finished:
            with runs.lease(run.id):
                # Whoever held the lease last may have finished it since.
                if not (run := runs.get(run.id)).finished:
                    return continue_run(run, given if settings else run.restored(keys), reply, runs, on_event)
        return runs.report(run.id)
