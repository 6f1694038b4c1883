"""The warnings whose wording is part of the stored format.

A report stores its warnings as plain sentences, so only a sentence's form can say what kind it is. Code makes these
warnings with `format`, and `report/` knows them again with `fields_in`. Stored reports hold the present wording, so to
reword one, add a form and keep the old one. Any other warning is free text, and is always shown to the reader.
"""

import re
from enum import Enum
from functools import cached_property
from string import Formatter


class WarningForm(Enum):
    CLAIMS_LEFT_OUT = "Claims that failed a check and were left out: {count}."
    STATEMENTS_REPLACED = "Statements that failed a check, and gave way to their claims' own words: {count}."
    ATTEMPT_FAILED = "An attempt at {task} failed: {cause}."
    PLANNER_FAILED = "The planner failed ({cause}), so the question was researched as one piece."
    REPLANNER_FAILED = "The replanner failed ({cause}), so unfinished work was only retried."
    WRITER_FAILED = "The writer failed ({cause}), so code assembled this report from the claims."
    MODEL_STOOD_IN = "{cause}, so {model} stood in.{remedy}"
    TRANSCRIPT_INCOMPLETE = "The transcript is incomplete, as it couldn't be written: {cause}."
    WORKER_WITHOUT_COST = "The {agent} worker reported no cost, so max_cost does not cover it."
    WORKER_OVER_BUDGET = "The {agent} worker used more tokens than it was allowed."
    OTHER_FILES_UNREAD = (
        "Files that seem not to bear on the question and weren't read in full: {count}. `vmao index` names them."
    )
    REPORTS_SKIPPED = "vmao's own reports were skipped: {files}. To use one as a source, give its own path."
    LINKS_SKIPPED = "Links that leave the folder were skipped: {files}. To use one, give its own path."
    UNREAD = "{files} can't be read: {cause}."
    PARTLY_READ = "{files} was read only in part: {cause}."
    MANY_FILES = "Each of {count} files ({names})"
    """Not a warning itself: the `files` of `UNREAD` or `PARTLY_READ`, where many share a cause."""

    def format(self, **fields: object) -> str:
        """Return the warning with its fields filled in."""
        return self.value.format(**fields)

    def fields_in(self, warning: str) -> dict[str, str] | None:
        """Return the fields of a warning that has this form, or None if it has another."""
        found = self._pattern.fullmatch(warning)
        return found.groupdict() if found else None

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        pieces = Formatter().parse(self.value)
        parts = (re.escape(text) + (f"(?P<{name}>.*?)" if name else "") for text, name, _, _ in pieces)
        return re.compile("".join(parts), re.DOTALL)
