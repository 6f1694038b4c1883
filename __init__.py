"""vmao: a research agent whose every figure leads to the words of a source, or to a calculation over them.

`ask` researches a question, `grid` asks the same questions of every file, and `audit` checks the figures of a document.
Each saves a run, which `resume` can finish, and returns a `Report`. `Settings` lists the keywords that they take.
`check_claim` checks one claim with no model, and `build_graph` gives the LangGraph graph itself.
"""

import logging
from importlib import import_module
from typing import TYPE_CHECKING

from .schema.errors import ApprovalNeeded, VmaoError

if TYPE_CHECKING:
    from .config.settings import Settings
    from .graph.builder import build_graph
    from .grounding.check import check_claim
    from .report.report import Report
    from .runs.api import ask, audit, grid, resume

__all__ = [
    "ApprovalNeeded",
    "Report",
    "Settings",
    "VmaoError",
    "ask",
    "audit",
    "build_graph",
    "check_claim",
    "grid",
    "resume",
]

logging.getLogger(__name__).addHandler(logging.NullHandler())

# Loaded on first use, so that `import vmao` and `vmao --help` don't wait for LangGraph.
_MODULES = {
    "Report": ".report.report",
    "Settings": ".config.settings",
    "ask": ".runs.api",
    "audit": ".runs.api",
    "build_graph": ".graph.builder",
    "check_claim": ".grounding.check",
    "grid": ".runs.api",
    "resume": ".runs.api",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'vmao' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
