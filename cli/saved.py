"""`vmao runs` and `vmao show`."""

from typing import Annotated

from typer import Option, Typer

from ..schema.text import json_text
from . import terminal
from .options import OUTPUT, AsJson, Given, Run, flags

commands = Typer()


@commands.command()
@flags(keys=["config"])
def runs(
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
            terminal.tell(f"Deleted run {id_}")
        found = saved.all()
    if as_json:
        terminal.show(json_text([run.model_dump(include={"id", "query", "created", "status"}) for run in found]))
    elif not delete:
        width = max((len(run.id) for run in found), default=0)
        for run in found:
            query, when = terminal.one_line(run.query), run.created[:16].replace("T", " ")
            terminal.show(f"{run.id:{width}}  {when} UTC  {run.status:10}  {query[:79]}{'…' * (len(query) > 79)}")
        if not found:
            terminal.tell("No runs are saved yet. Start one with `vmao ask`.")


@commands.command()
@flags(keys=["config"], output=OUTPUT)
def show(
    run: Run,
    keys: Given,
    output: Given,
    transcript: Annotated[bool, Option("--transcript", help="Print its requests to models and their replies.")] = False,
) -> None:
    """Print a saved run's report, or save it in another format."""
    from ..agents.transcript import read_transcript
    from ..config.settings import Settings
    from ..runs.databases import open_runs
    from .delivery import Delivery

    delivery = Delivery(**output)
    with open_runs(settings := Settings(**keys)) as saved:
        if transcript:
            return terminal.show(read_transcript(settings, saved.get(run).id))
        report = saved.report(run)
        delivery.refuse_overwriting(saved.get(run).docs)
    delivery.deliver(report)
