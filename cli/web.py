"""`vmao app`."""

from typing import Annotated

from typer import Option, Typer

from .options import Given, flags
from .terminal import show, tell

commands = Typer()


@commands.command()
@flags(keys=("docs", "engine", "config"))
def app(
    keys: Given,
    port: Annotated[int | None, Option(metavar="N", min=0, max=65_535, help="The port. 0 takes any free one.")] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Open all of vmao in a browser: sources, questions, grids, audits and review."""
    import os
    import threading
    import webbrowser

    from ..config.settings import Settings
    from ..web.server import serve

    def announce(url: str, model_problem: str) -> None:
        if model_problem:
            tell("No model is connected, so runs use the extractive engine. The app says how to connect one.")
        tell("vmao is at this address, for this machine only. Press Ctrl-C to stop it.")
        show(url)
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    try:
        serve(Settings(**keys), port, announce)
    except KeyboardInterrupt:
        tell("\nStopped. Runs that were going can be resumed.")
        os._exit(130)  # Without waiting for the files that are being read.
