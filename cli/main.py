"""The `vmao` program: how it starts, and how it ends."""

import gc
import sys

from ..schema.errors import VmaoError
from .terminal import ignore_closed_pipes, tell


def main() -> None:
    # Importing LangGraph makes many objects and no garbage, so frequent collections only slow start-up.
    gc.set_threshold(1_000_000)
    try:
        # Imported here, so that Ctrl-C is quiet from the first moment.
        from .app import app

        ignore_closed_pipes()
        app()
    except VmaoError as error:
        tell(f"vmao: {error}")
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
