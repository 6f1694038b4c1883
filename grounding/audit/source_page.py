"""A page of a source, read once for all the figures of a document."""

import re
from functools import cache

from ...schema.evidence import Evidence
from ..match.support import Support
from ..parse.figures import Figure, numbers
from ..parse.filings import calendar_in

_SENTENCE_END = re.compile(r"(?<![A-Z])[.!?]\s+(?=[A-Z•])|\n\n|\n(?=[•▪])")
_REACH = 500


class SourcePage:
    """A passage with its cells. What is read from it is kept for the document's other figures."""

    def __init__(self, evidence: Evidence, has_units: bool) -> None:
        self.has_units = has_units
        """Whether its file says anywhere that amounts are in thousands or the like."""
        self.evidence, self.support = evidence, Support.of(evidence)
        self.calendar = calendar_in(evidence.heading)
        self.shift = len(evidence.heading) + 1
        """Added to a position in the evidence's text, it gives that position in the support's page."""
        self.numbers, self.description = cache(self._numbers), cache(self.support.description)

    def _numbers(self, start: int, end: int) -> list[Figure]:
        found = numbers(self.support.page, start + self.shift, end + self.shift, self.support.marks)
        return [number for number in found if number.role in ("figure", "label", "name")]

    def sentence(self, number: Figure) -> tuple[int, int]:
        """Return where in the text the sentence around `number` begins and ends."""
        text, at = self.evidence.text, number.start - self.shift
        low, high = max(0, at - _REACH), min(len(text), at + _REACH)
        low, high = text.rfind("\n", 0, low) + 1 or low, text.find("\n", high) % (len(text) + 1)
        start = max((stop.end() for stop in _SENTENCE_END.finditer(text, low, at + 1)), default=low)
        return start, stop.start() + 1 if (stop := _SENTENCE_END.search(text, at, high)) else high
