"""Runs readers in processes of their own, so that they use every core and a crash costs one file.

These are plain subprocesses. `multiprocessing` would import the caller's script again, or fork its threads.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

from ....config.documents import DocumentSettings
from ....config.settings import Settings
from ....config.tables import TableSettings
from ....schema.errors import InputError
from ...passage import Passage
from ...readers import RetryableError, format_of, read_file

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_READERS_SETTINGS = {*DocumentSettings.model_fields, *TableSettings.model_fields} - {"retrievers"}


class Parsers:
    """Keeps one process for each thread that asks for a file."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self._closed = False
        self._lock = threading.Lock()

    def read(self, data: bytes, name: str) -> tuple[list[Passage], list[str]]:
        """As `read_file`, but a reader that crashes raises `RetryableError`, and a slow one `InputError`."""
        if not format_of(name).native:
            return read_file(data, name, self._settings)
        process: Any = self._process()
        late = threading.Event()
        timer = threading.Timer(seconds := self._settings.read_timeout, lambda: (late.set(), process.kill()))
        timer.start()
        try:
            _send((data, name, {key: getattr(self._settings, key) for key in _READERS_SETTINGS}), process.stdin)
            reply = pickle.load(process.stdout)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            _end(process)
            if late.is_set():
                raise InputError(f"reading it took longer than the limit `read_timeout`, {seconds:g} s") from None
            raise RetryableError(f"it crashed its parser (exit code {process.returncode})") from None
        finally:
            timer.cancel()
        if isinstance(reply, InputError):
            raise reply
        return reply

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for process in self._processes.values():
            _end(process)

    def _process(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise RetryableError("indexing was stopped")
            if (process := self._processes.get(threading.get_ident())) is None or process.poll() is not None:
                command, pipe = [sys.executable, "-c", _START, *map(str, sys.path)], subprocess.PIPE
                process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
                self._processes[threading.get_ident()] = process
            return process


def serve() -> None:
    """Answer requests on standard input until it closes, as it does when the parent dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints mustn't pass for a reply.
    requests = os.fdopen(0, "rb")
    while requests.peek():
        data, name, values = pickle.load(requests)
        try:
            _send(read_file(data, name, Settings.model_construct(**values)), replies)
        except InputError as error:
            _send(error, replies)


def _send(message: Any, pipe: Any) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:
        process.kill()
    process.wait()
