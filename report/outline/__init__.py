"""A report laid out once, so that every format says the same.

`Outline` is the entry point. `question`, `grid` and `audit` each lay out one kind of report with the parts in
`builder`. The result is made of `blocks`, which hold `lines` of styled text.
"""

from .outline import Outline

__all__ = ["Outline"]
