"""Writing to the terminal. Results go to stdout, and all else to stderr."""

import logging
import os
import sys
from io import TextIOWrapper
from typing import TextIO

from ..schema.text import CONTROL


def inert(text: str) -> str:
    """Return `text` without the control characters by which a source or a model could drive the terminal."""
    return CONTROL.sub("", text)


def one_line(text: str) -> str:
    return " ".join(inert(text).split())


def show(text: str) -> None:
    print(inert(text))


def tell(text: str) -> None:
    print(inert(text), file=sys.stderr)


class _LogHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Through whatever stderr is now, which the live display replaces so as to print above itself.
        tell(self.format(record))


LOG_HANDLER = _LogHandler()
LOG_HANDLER.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s", "%H:%M:%S"))


def ignore_closed_pipes() -> None:
    """Let a command finish though stdout or stderr is closed, or its reader, such as `head`, has seen enough."""
    sys.stdout, sys.stderr = _pipe_safe(sys.stdout, "utf-8"), _pipe_safe(sys.stderr)


def _pipe_safe(stream: TextIO | None, encoding: str | None = None) -> TextIO:
    if stream is None:
        return open(os.devnull, "w", encoding="utf-8", errors="replace")
    return _PipeSafeStream(stream.buffer, encoding or stream.encoding, "replace")


class _PipeSafeStream(TextIOWrapper):
    def write(self, text: str, /) -> int:
        try:
            super().write(text)
            self.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
        return len(text)
