"""The flags that commands share, each declared once, and the decorator that gives them to a command."""

import logging
from collections.abc import Callable, Sequence
from functools import partial, wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Context, Option

from .terminal import LOG_HANDLER

Command = Callable[..., None]
Given = dict[str, Any]
"""The flags that were set, by name."""


def nonempty_path(text: str) -> Path:
    """An unset shell variable would otherwise mean the current folder."""
    if not text.strip():
        raise BadParameter("the path is empty. For the current folder, give a dot.")
    return Path(text)


def _writable_path(text: str) -> Path:
    """Checked as the flag is read, so that a path which can't be written is refused before anything is spent."""
    from ..report.formats import writable

    return writable(text)


def _start_log(context: Context, wanted: bool) -> None:
    if wanted:
        # Only vmao's logger: the libraries under it log requests whole, with their keys.
        logger = logging.getLogger("vmao")
        context.call_on_close(partial(logger.removeHandler, LOG_HANDLER))
        context.call_on_close(partial(logger.setLevel, logger.level))
        logger.addHandler(LOG_HANDLER)
        logger.setLevel(logging.DEBUG)


AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
_DOCS = "A folder or file to research. Repeatable."
_OUT = "Save as .md, .html, .json, .docx, .pdf, .xlsx or .csv. Repeatable."
_CLIENT = "Make the report a copy for outsiders, with no paths, plan, searches, cost or ids."
_FLAGS: dict[str, Any] = {
    "docs": Annotated[list[Path] | None, Option(metavar="PATH", parser=nonempty_path, help=_DOCS)],
    "web": Annotated[bool | None, Option("--web/--no-web", help="Use the web and market data too.")],
    "approve": Annotated[bool | None, Option("--approve", help="Show the plan first, to accept, edit or redirect.")],
    "engine": Annotated[str | None, Option(metavar="model|extractive", help="`extractive` needs no key.")],
    "model": Annotated[str | None, Option(metavar="NAME", help="A Bedrock model's id, or provider:model.")],
    "max_total_tokens": Annotated[int | None, Option(metavar="N", help="Tokens for the whole run.")],
    "max_cost": Annotated[float | None, Option(metavar="USD", help="US dollars for the whole run.")],
    "max_rows": Annotated[int | None, Option(metavar="N", help="Rows that the grid may have.")],
    "max_iterations": Annotated[int | None, Option(metavar="N", help="Rounds of work and verification.")],
    "max_concurrent": Annotated[int | None, Option(metavar="N", help="Workers that run at once.")],
    "worker_timeout": Annotated[float | None, Option(metavar="SECONDS", help="Time for one attempt.")],
    "transcript": Annotated[bool | None, Option("--transcript", help="Keep each request to a model, and its reply.")],
    "config": Annotated[Path | None, Option(metavar="FILE", help="A settings file, in place of ./vmao.toml.")],
    "out": Annotated[list[Path] | None, Option(metavar="FILE", parser=_writable_path, help=_OUT)],
    "client": Annotated[bool | None, Option("--client", help=_CLIENT)],
    "as_json": Annotated[bool | None, Option("--json", help="Print JSON.")],
    "verbose": Annotated[bool | None, Option("--verbose", callback=_start_log, help="Log each step to stderr.")],
}
_LIMITS = ("max_total_tokens", "max_cost", "max_iterations", "max_concurrent", "worker_timeout")
RUN_SETTINGS = ("engine", "model", *_LIMITS, "transcript", "config")
OUTPUT = ("out", "client", "as_json")


def flags(**groups: Sequence[str]) -> Callable[[Command], Command]:
    """Give a command `--verbose`, and each group of shared flags in place of its parameter of that name.

    That parameter gets a dict of the flags that were set, so the rest fall to the environment and the settings file.
    """

    def shared(name: str) -> Parameter:
        return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=_FLAGS[name])

    def decorate(command: Command) -> Command:
        @wraps(command)
        def call(verbose: bool | None, **values: Any) -> None:
            for group, names in groups.items():
                values[group] = given(**{name: values.pop(name) for name in names})
            command(**values)

        parameters: list[Parameter] = []
        for own in signature(command).parameters.values():
            parameters += map(shared, groups[own.name]) if own.name in groups else [own.replace(kind=own.KEYWORD_ONLY)]
        # Typer makes a command's flags from its signature.
        call.__dict__["__signature__"] = Signature([*parameters, shared("verbose")])
        return call

    return decorate


def given(**values: Any) -> Given:
    return {name: value for name, value in values.items() if value not in (None, [])}
