"""A passage's prose as whole sentences, each with the heading above it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...grounding.match.support import Support
from ...grounding.parse.periods import years_in
from ...grounding.parse.units import unit_lines
from ...schema.evidence import Evidence

LONGEST = 700
_SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\b(?:Inc|Ltd))(?<!\b(?:Co|No|Mr|Ms|vs|St))[.!?][\"”)*]*\s+(?![a-z])|。")
_CLOSED = re.compile(r"[.!?:。][\"”)*]*$")
_BULLET = re.compile(r"^(?:[•▪●]\s*|(?:[-*]|\d{1,2}\.)\s+)")
_NO_HEADING = re.compile(r"(?i)table of contents|part [ivx]+|item \d+|.{0,2}|(?:\W*\w\b)+\W*|[\d\W]+|.*ended.*|.*:")


@dataclass(frozen=True)
class Quote:
    evidence: Evidence
    text: str
    caption: str = ""
    """The heading above it."""
    years: tuple[int, ...] = ()
    """Those that it is about: its own, or else those of the sentence before it."""
    following: tuple[str, ...] = ()
    """The rest of its paragraph."""


def quotes(evidence: Evidence) -> Iterator[Quote]:
    """Yield the whole sentences of a passage. Its tables are left to lookup."""
    text = evidence.text
    rows = {text.count("\n", 0, cell.span[0]) for cell in Support.of(evidence).cells if not cell.text.isalpha()}
    # A sheet's profile is its reader's, and not the user's words.
    lines = [
        "" if n in rows or re.search(r"\||^Profile: \d|^Note: \d+ (?:hidden|struck)", x) else x.strip()
        for n, x in enumerate(text.split("\n"))
    ]
    full = max(60, 0.75 * min(160, max(map(len, lines), default=0)))
    caption, paragraph = "", list[str]()
    for line, below in zip(lines, [*lines[1:], ""], strict=False):
        wraps = bool(line and below) and (below[0].islower() or len(line) > full) and not _BULLET.match(below)
        wraps = wraps and not (_CLOSED.search(line) and _is_heading(below))
        if not paragraph and not wraps and _is_heading(line):
            caption = caption if _NO_HEADING.fullmatch(line) or unit_lines(line) else line.lstrip("# ")
        elif line:
            paragraph.append(line if paragraph else _BULLET.sub("", line))
        if paragraph and not wraps:
            yield from _sentences(evidence, " ".join(paragraph), caption)
            paragraph = []


def _is_heading(line: str) -> bool:
    short = 0 < len(line) < 80 and len(line.split()) < 10 and not _BULLET.match(line)
    return line.startswith("#") or (short and not re.search(r"[:$€£=].*\d|\d ?%|\d[.,]\d|[.!。,;]$", line))


def _sentences(evidence: Evidence, paragraph: str, caption: str) -> Iterator[Quote]:
    ends = [end.end() for end in _SENTENCE_END.finditer(paragraph)]
    found = [paragraph[start:end].strip() for start, end in zip([0, *ends], [*ends, None], strict=True)]
    about: tuple[int, ...] = ()
    for number, sentence in enumerate(found, 1):
        about = years_in(sentence) or about
        # A page may begin or end in the middle of a sentence.
        whole = evidence.page is None or (not sentence[:1].islower() and _CLOSED.search(sentence))
        if whole and 10 < len(sentence) <= LONGEST and not sentence.endswith((":", "?")):
            following = tuple(s for s in found[number:] if _CLOSED.search(s) and not s.endswith(":"))
            yield Quote(evidence, sentence, caption, about, following)
