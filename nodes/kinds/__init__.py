"""The three kinds of plan: `question`, `grid` and `audit`.

Each is one `Kind` in `KINDS`. The nodes ask it for all that differs between them, and never test its name.
"""

from ...schema.task import KindName
from .audit import AUDIT
from .grid import GRID
from .kind import Kind
from .question import QUESTION

KINDS: dict[KindName, Kind] = {"audit": AUDIT, "grid": GRID, "question": QUESTION}
"""In the order in which they are offered an input. A question takes whatever is left."""
