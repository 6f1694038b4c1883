"""Runs in processes of their own, so that they can't slow their starter, and stopping one is immediate.

These are plain subprocesses, each of which ends when its starter does. A run that ends so can be resumed.
"""

import json
import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, cast

from ..config.redaction import quotable
from ..schema.errors import ApprovalNeeded, InputError, VmaoError
from ..schema.record import Json
from .progress import RunProgress, read_event
from .store import SavedRun

MOST_AT_ONCE = 12
_NICENESS = 12
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class RunProcess:
    """One run's process, and its progress so far. `run` stands in for its record until that is saved."""

    def __init__(self, process: subprocess.Popen[bytes], run: SavedRun) -> None:
        self.run, self.progress, self.error = run, RunProgress(), ""
        self.began_or_ended, self.ended = threading.Event(), threading.Event()
        self._process, self._stopped = process, False
        threading.Thread(target=self._listen, daemon=True).start()

    def stop(self) -> None:
        """End it now. Each finished step is saved already."""
        self._stopped = True
        self._process.kill()
        self.ended.wait()

    def lower_priority(self) -> None:
        with suppress(OSError, AttributeError):  # Windows has no such priorities.
            os.setpriority(os.PRIO_PGRP, self._process.pid, _NICENESS)

    def _listen(self) -> None:
        try:
            for line in cast(IO[bytes], self._process.stdout):
                if not line.endswith(b"\n"):  # It was killed in the middle of this one.
                    break
                if (event := json.loads(line))["type"] == "error":
                    self.error = event["message"]
                else:
                    self.progress.take(read_event(event))
                    self.began_or_ended.set()
        finally:
            with suppress(OSError), self._process:  # Leaving this closes its pipes.
                pass
            if self._process.wait() and not self._stopped:
                self.error = self.error or f"Its process ended with the code {self._process.returncode}."
            self.ended.set()
            self.began_or_ended.set()


class RunProcesses:
    """Starts runs, and remembers each until it is forgotten. Safe to share between threads."""

    def __init__(self) -> None:
        self._runs: dict[str, RunProcess] = {}
        self._lock = threading.Lock()
        self._ready: subprocess.Popen[bytes] | None = None

    def prepare(self) -> None:
        """Have a process ready for the first run, as one is for each later run. Importing LangGraph takes seconds."""
        self._ready = self._ready or _spawn()

    def start(self, run: SavedRun, call: Callable[..., object]) -> RunProcess:
        """Call `call(on_event=...)` in a new process. Raises `InputError` if this run, or too many, are running."""
        with self._lock:
            running = {id_: each for id_, each in self._runs.items() if not each.ended.is_set()}
            if run.id in running:
                raise InputError("This run is running already.")
            if len(running) >= MOST_AT_ONCE:
                raise InputError(f"{MOST_AT_ONCE} runs are going already. Wait for one to end, or stop one.")
            process = self._ready if self._ready and self._ready.poll() is None else _spawn()
            self._ready = _spawn()
            self._runs[run.id] = started = RunProcess(process, run)
            # Runs that would leave no core free must not slow the app that started them.
            if len(running) + 1 >= (os.cpu_count() or 1):
                for each in (started, *running.values()):
                    each.lower_priority()
        with suppress(OSError):  # If it has died, its listener says so.
            pickle.dump(call, pipe := cast(IO[bytes], process.stdin))
            pipe.flush()
        return started

    def get(self, run_id: str) -> RunProcess | None:
        return self._runs.get(run_id)

    def forget(self, run_id: str) -> None:
        """Stop the run if it is going, and drop its progress."""
        if run := self._runs.pop(run_id, None):
            run.stop()


def _spawn() -> subprocess.Popen[bytes]:
    # A process group of its own gets no Ctrl-C, and can be given a priority as a whole.
    command = [sys.executable, "-c", _START, *map(str, sys.path)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0)


def serve() -> None:
    """Make the one call that arrives on standard input, and write its events to standard output."""
    from . import api as api  # Imported now, while nobody waits for it.

    events, lock = os.fdopen(os.dup(1), "w"), threading.Lock()
    os.dup2(2, 1)  # What a library prints mustn't pass for an event.

    def send(event: Json) -> None:
        with lock:
            print(json.dumps(event), file=events, flush=True)

    def end_with_starter() -> None:
        os.read(0, 1)
        os._exit(1)

    try:
        call: Any = pickle.load(sys.stdin.buffer)
    except EOFError:
        return
    threading.Thread(target=end_with_starter, daemon=True).start()
    try:
        call(on_event=send)
    except ApprovalNeeded:
        pass
    except VmaoError as error:
        send({"type": "error", "message": str(error)})
    except Exception as error:
        logging.getLogger().exception("A run failed.")
        send({"type": "error", "message": f"vmao met an unexpected error: {quotable(repr(error))}."})
    os._exit(0)  # Without waiting for a call that was abandoned at its deadline.
