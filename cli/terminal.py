"""Writing to the terminal. Results go to stdout, and all else to stderr."""

import os
import sys
from io import TextIOWrapper
from typing import TextIO

from ..schema.text import CONTROL


def inert(text: str) -> str:
    """`text` without the control characters by which a source or a model could drive the terminal."""
    return CONTROL.sub("", text)


def show(text: str) -> None:
    print(inert(text))


def tell(text: str) -> None:
    print(inert(text), file=sys.stderr)


def outlast_readers() -> None:
    """Let a command finish though stdout or stderr is closed, or its reader, such as `head`, has seen enough."""
    sys.stdout, sys.stderr = _outlet(sys.stdout, "utf-8"), _outlet(sys.stderr)


def _outlet(stream: TextIO | None, encoding: str | None = None) -> TextIO:
    if stream is None:
        return open(os.devnull, "w", encoding="utf-8", errors="replace")
    return _Outlet(stream.buffer, encoding or stream.encoding, "replace")


class _Outlet(TextIOWrapper):
    def write(self, text: str, /) -> int:
        try:
            super().write(text)
            self.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
        return len(text)
