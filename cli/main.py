"""The `vmao` program: how it starts, and how it ends."""

import gc
import sys

from ..schema.errors import VmaoError


def main() -> None:
    # Importing LangGraph makes many objects and no garbage, so frequent collections only slow start-up.
    gc.set_threshold(1_000_000)
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(130)


def _run() -> None:
    # Imported here, so that Ctrl-C is quiet from the first moment.
    from .app import app
    from .terminal import outlast_readers, tell

    outlast_readers()
    try:
        app()
    except VmaoError as error:
        tell(f"vmao: {error}")
        sys.exit(2)
