"""`vmao doctor`."""

from typing import Annotated

from typer import Exit, Option, Typer

from .options import Given, flags, given
from .terminal import show

commands = Typer()


@commands.command()
@flags(keys=("docs", "web", "config"))
def doctor(
    keys: Given,
    engine: Annotated[str | None, Option(metavar="model|extractive", help="The engine to check for.")] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="The model to check.")] = None,
    live: Annotated[
        bool, Option("--live", help="Also put one tiny question through every role, and show what it cost.")
    ] = False,
) -> None:
    """Check credentials, models, sources, servers and storage. Makes one tiny call to each model."""
    from ..config.settings import Settings
    from ..runs.doctor import check_setup

    failed = False
    for check in check_setup(Settings(**keys, **given(engine=engine, model=model)), live=live):
        show(f"{check.state:4}  {check.subject}: {check.finding}")
        failed |= check.state == "FAIL"
    raise Exit(failed)
