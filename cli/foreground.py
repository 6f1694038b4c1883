"""Doing a run while the terminal waits: showing its progress, asking about its plan, and stopping at Ctrl-C."""

import os
import shlex
import signal
import sys
from collections.abc import Callable, Generator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NoReturn

from typer import Exit

from ..graph.binding import new_run_id
from ..report.report import Report
from ..runs import api
from ..runs.databases import open_runs
from ..runs.execution import settings_for
from ..schema.errors import AccessError, ApprovalNeeded, InputError, StorageError
from ..schema.record import Json
from ..schema.text import json_text
from .approval import ask_about
from .delivery import Delivery
from .options import Given, given
from .progress import ProgressDisplay
from .terminal import show, tell

_SHOW_CURSOR = "\x1b[?25h"


def run_new(
    start: Callable[..., Report], run_id: str | None, keys: Given, delivery: Delivery, earlier: str | None = None
) -> NoReturn:
    """Do a new run, and exit. `start` is `ask`, `grid` or `audit` with its own arguments, and `keys` are settings."""
    run_id, settings = run_id or new_run_id(), settings_for(keys, earlier=earlier)
    delivery.refuse_overwriting(settings.docs)
    _run(run_id, partial(start, run_id=run_id, settings=settings), delivery, keys.get("config"), is_saved=False)


def run_saved(run_id: str, reply: Json | None, keys: Given, delivery: Delivery) -> NoReturn:
    """Finish a saved run, answering its plan with `reply`, and exit."""
    with open_runs(settings_for(keys)) as runs:
        run = runs.get(run_id)
    delivery.refuse_overwriting(run.docs)
    if reply and run.status != "waiting":
        raise InputError(f"Run {run.id} is {run.status}, so no plan waits for an answer. Resume it without one.")
    _run(run.id, partial(api.resume, run.id, reply=reply, **keys), delivery, keys.get("config"), is_saved=True)


def _run(
    run_id: str, start: Callable[..., Report], delivery: Delivery, config: Path | None, is_saved: bool
) -> NoReturn:
    display = ProgressDisplay(run_id)
    command = shlex.join(["vmao", "resume", run_id, *(["--config", str(config)] if config else [])])
    command += "".join(f" --out {shlex.quote(str(path))}" for path in delivery.out) + " --client" * delivery.client

    def hint() -> str:
        can_resume = is_saved or display.progress.has_events  # A new run is saved by its first event.
        return f"Finished steps are saved. Go on with `{command}`." if can_resume else ""

    with _exiting_on_signal(hint):
        while True:
            try:
                with display:
                    report = start(on_event=display.on_event)
                break
            except (AccessError, StorageError) as error:
                tell(f"vmao: {error}\n{hint()}".strip())
                raise Exit(2) from None
            except ApprovalNeeded as waiting:
                if (reply := ask_about(waiting.request)) is None:
                    if delivery.as_json:
                        show(json_text({"run_id": run_id, "status": "waiting"} | waiting.request))
                    tell(f"The plan waits. Answer with `{command}` and --accept, --edit FILE or --redirect TEXT.")
                    raise Exit(2) from None
                start = partial(api.resume, run_id, reply=reply, **given(config=config))
    display.close(report)
    delivery.deliver(report)


@contextmanager
def _exiting_on_signal(hint: Callable[[], str]) -> Generator[None]:
    """Workers block in threads that nothing can interrupt, and each finished step is saved. So don't unwind."""

    def end(number: int, frame: object) -> NoReturn:
        try:
            os.write(2, f"{_SHOW_CURSOR if sys.stderr.isatty() else ''}\nStopped. {hint()}\n".encode(errors="replace"))
        finally:
            os._exit(128 + number)

    before = {number: signal.signal(number, end) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
