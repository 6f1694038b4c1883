"""The commands on runs: `vmao ask`, `grid`, `audit`, `resume`, `runs` and `show`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from ..schema.errors import InputError
from ..schema.text import json_text
from .options import OUTPUT, RUN_SETTINGS, AsJson, Given, flags
from .terminal import one_line, show, tell

commands = Typer()

Run = Annotated[str, Argument(metavar="RUN", help="A run's id, as `vmao runs` lists it, or a unique start of it.")]
RunId = Annotated[str | None, Option(metavar="ID", help="The name to save this run under.")]
_TYPES = "text, number, money, percent, date or yes/no"
_SHEET = "A sheet of columns: name, and optionally type, question and formula."
_ROW = 'A row such as "Nike FY2021", in place of one a file. Repeatable.'
_FROM = "Add to an earlier grid, or refresh it."


@commands.command()
@flags(keys=("docs", "web", "approve", *RUN_SETTINGS), output=OUTPUT)
def ask(
    question: Annotated[str, Argument(metavar="QUESTION", help="What to research, in any language.")],
    *,
    keys: Given,
    plan: Annotated[Path | None, Option(metavar="FILE", help="Run a saved plan, or a JSON report's, again.")] = None,
    follow_up: Annotated[str | None, Option(metavar="RUN", help="Build on an earlier run's claims.")] = None,
    run_id: RunId = None,
    output: Given,
) -> None:
    """Research a question and print the report."""
    from ..runs import api
    from .delivery import Delivery
    from .foreground import run_new

    start = partial(api.ask, question, plan=plan, follow_up=follow_up)
    run_new(start, run_id, keys, Delivery(**output), follow_up)


@commands.command()
@flags(keys=("docs", "max_rows", *RUN_SETTINGS), output=OUTPUT)
def grid(
    *,
    column: Annotated[list[str] | None, Option(metavar="NAME[:TYPE]", help=f"A column: {_TYPES}. Repeatable.")] = None,
    columns: Annotated[Path | None, Option(metavar="FILE", help=_SHEET)] = None,
    row: Annotated[list[str] | None, Option(metavar="NAME", help=_ROW)] = None,
    start_from: Annotated[str | None, Option("--from", metavar="RUN", help=_FROM)] = None,
    keys: Given,
    output: Given,
    run_id: RunId = None,
) -> None:
    """Ask the same questions of every file, and print the table."""
    if column and columns:
        raise InputError("Give the columns in one way: --column for each, or --columns FILE.")
    from ..runs import api
    from .delivery import Delivery
    from .foreground import run_new

    (delivery := Delivery(**output)).refuse_overwriting([columns] if columns else [])
    start = partial(api.grid, columns or column or (), rows=row, start_from=start_from)
    run_new(start, run_id, keys, delivery, start_from)


@commands.command()
@flags(keys=("docs", *RUN_SETTINGS), output=OUTPUT)
def audit(
    file: Annotated[Path, Argument(help="A Word, PowerPoint, PDF, Markdown or HTML file.")],
    keys: Given,
    output: Given,
    run_id: RunId = None,
) -> None:
    """Tie every figure of a memo or deck to its sources. Exits 1 if one differs, or none is found."""
    from ..report.formats import refuse_original
    from ..runs import api
    from .delivery import Delivery
    from .foreground import run_new

    for path in (delivery := Delivery(**output)).out:
        refuse_original(path, file.expanduser())
    run_new(partial(api.audit, file), run_id, keys, delivery)


@commands.command()
@flags(keys=["config"], output=OUTPUT)
def resume(
    run: Run,
    *,
    accept: Annotated[bool, Option("--accept", help="Accept the plan that waits.")] = False,
    edit: Annotated[Path | None, Option(metavar="FILE", help="Replace the plan that waits with this JSON.")] = None,
    redirect: Annotated[str | None, Option(metavar="TEXT", help="Have the plan made again, with this advice.")] = None,
    keys: Given,
    output: Given,
) -> None:
    """Finish a saved run, or answer a plan that waits for approval."""
    if accept + (edit is not None) + (redirect is not None) > 1:
        raise InputError("Choose one of --accept, --edit and --redirect.")
    from .approval import ACCEPT, edit_reply, redirect_reply
    from .delivery import Delivery
    from .foreground import run_saved

    reply = ACCEPT if accept else edit_reply(edit) if edit else None if redirect is None else redirect_reply(redirect)
    run_saved(run, reply, keys, Delivery(**output))


@commands.command("runs")
@flags(keys=["config"])
def list_runs(
    keys: Given,
    delete: Annotated[list[str] | None, Option(metavar="RUN", help="Delete a run and its report. Repeatable.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the saved runs, newest first, or delete some."""
    from ..config.settings import Settings
    from ..runs.databases import open_runs

    with open_runs(Settings(**keys)) as saved:
        # All are looked up first, so that one mistyped id deletes nothing.
        for id_ in dict.fromkeys([saved.get(start).id for start in delete or ()]):
            with saved.lease(id_):
                saved.delete(id_)
            tell(f"Deleted run {id_}")
        found = saved.all()
    if as_json:
        show(json_text([run.model_dump(include={"id", "query", "created", "status"}) for run in found]))
    elif not delete:
        width = max((len(run.id) for run in found), default=0)
        for run in found:
            query, when = one_line(run.query), run.created[:16].replace("T", " ")
            show(f"{run.id:{width}}  {when} UTC  {run.status:10}  {query[:79]}{'…' * (len(query) > 79)}")
        if not found:
            tell("No runs are saved yet. Start one with `vmao ask`.")


@commands.command("show")
@flags(keys=["config"], output=OUTPUT)
def show_run(
    run: Run,
    keys: Given,
    output: Given,
    transcript: Annotated[bool, Option("--transcript", help="Print its requests to models and their replies.")] = False,
) -> None:
    """Print a saved run's report, or save it in another format."""
    from ..agents.calls.transcript import read_transcript
    from ..config.settings import Settings
    from ..runs.databases import open_runs
    from .delivery import Delivery

    with open_runs(settings := Settings(**keys)) as saved:
        if transcript:
            return show(read_transcript(settings, saved.get(run).id))
        report = saved.report(run)
        (delivery := Delivery(**output)).refuse_overwriting(saved.get(run).docs)
    delivery.deliver(report)
