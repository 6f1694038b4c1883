"""The command line as a whole: its commands, `--version`, and advice for a mistyped command."""

import re
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from ..schema.errors import InputError
from . import check, doctor, documents, evaluate, runs, tools, web
from .options import flags
from .terminal import show


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:  # Typer keeps the class of its usage errors private.
            if re.match(r"No such command '\S+ ", str(error)):
                raise InputError('To research a question, put `ask` before it: vmao ask "QUESTION".') from None
            if not str(error).startswith("Got unexpected extra argument"):
                raise
            advice = "Put the question in quotes, and repeat an option for each value: --docs a --docs b."
            raise InputError(f"{error}. {advice}") from None


app = typer.Typer(
    help="A research agent whose every figure leads to a source.",
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (web, runs, documents, check, doctor, tools, evaluate):
    app.add_typer(module.commands)


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        show(f"vmao {version('vmao')}")
        raise typer.Exit


@app.callback()
@flags()
def _load_environment(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Show the version and exit.")] = False,
) -> None:
    from ..config.env_file import load_env_file

    load_env_file()
