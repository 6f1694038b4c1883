"""A passage as quotable pieces: whole sentences, and table rows with the lines that make them readable."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ...grounding.figures import figures
from ...grounding.periods import SPAN
from ...schema.evidence import Evidence
from ...sources.readers.sections import UNIT_LINE
from .questions import years

_Kind = Literal["prose", "heading", "group", "header", "row", "cells", "other"]
"""A group labels some rows of a table, and cells are a row written with bars."""

LONGEST = 700
TOTAL = re.compile(r"(?i)\b(?:total|consolidated)\b")
_COSTS = re.compile(r"(?i)\b(?:expenses?|costs)\b")
_PROFIT = re.compile(r"(?i)(?:(?:net|operating|gross) )?\(?(?:income|earnings|profit|loss)\b(?! tax)")
_NO_HEADER = re.compile(r"\d[,.]\d|\$ ?\d|\.$|(?: [a-z]+\b.*?){7}|\d (?:compared|to|and) ")
_CELL = r"(?:[$€£(−-]*\s?\(?\d[\d,.]*\s?[)%\s]*|[$\s]*[—–-]+\s*)"
_ROW = re.compile(rf"(?P<label>.*?[^\W\d_].*?)[\s.]*\s(?P<cells>(?>{_CELL}){{2,}})(?:ppts?|pts?)?")
_CURRENCY_LINE = re.compile(r"(?i)^\(?(?:amounts |figures )?in (?:\w+ )?(?:dollars|euros|pounds|usd|eur|gbp)\b")
_STACKED_DATES = re.compile(r"(?m)^(?:[A-Z][a-z]+\.? \d\d?,\s+\d{4}\s+)+[A-Z][a-z]+\.? \d\d?,\s+\d{4}$")
_SHARES = re.compile(r"(?i)\b(?:shares|(?<!per[ -])share (?:amounts|data|counts?)|units|options|[RP]SUs)\b")
_MONEY = re.compile(r"(?i)[$€£¥]|\b(?:dollars|euros|pounds|usd|eur|gbp|amounts and)\b")
_SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\b(?:Inc|Ltd))(?<!\b(?:Co|No|Mr|Ms|vs|St))[.!?][\"”)*]*\s+(?![a-z])|。")
_CLOSED = re.compile(r"[.!?:。][\"”)*]*$")
_BULLET = re.compile(r"^(?:[•▪●]\s*|(?:[-*]|\d{1,2}\.)\s+)")
_DAYS = re.compile(r"(?:[A-Z][a-z]+\.? \d\d?, ?)+")
_UNAUDITED = re.compile(r"(?i)(?:\(?unaudited\)? ?)+")
_NO_HEADING = re.compile(r"(?i)table of contents|part [ivx]+|item \d+|.{0,2}|(?:\W*\w\b)+\W*|\d+|.*ended.*")


@dataclass(frozen=True)
class Quote:
    evidence: Evidence
    text: str
    caption: str = ""
    """The heading above it."""
    header: tuple[str, ...] = ()
    """A row's span of time, column header and unit line."""
    label: str | None = None
    """A row's words, without its figures. None for a sentence."""
    years: tuple[str, ...] = ()
    """Those that it is about: its own, or else those of its header or of the sentence before it."""
    following: tuple[str, ...] = ()
    """The rest of its paragraph."""

    @property
    def is_row(self) -> bool:
        """Whether it is one line item with its figures by period, as in a financial statement."""
        return self.label is not None and "|" not in self.text

    @property
    def is_interim(self) -> bool:
        """Whether its table covers only parts of a year."""
        spans = SPAN.findall(" ".join(self.header))
        return bool(spans) and not any(
            re.search(r"(?i)year|twelve|fifty|\b(?:12 months|5[23])\b", span) for span in spans
        )


def quotes(evidence: Evidence) -> Iterator[Quote]:
    caption = group = columns = unit = span = ""
    previous: _Kind = "prose"
    for kind, text in _blocks(evidence.text):
        if stated := _unit(text):
            unit = stated
        if _is_span(text):
            span = "" if kind in ("header", "cells") else text
            if span:
                continue
        elif span and _DAYS.fullmatch(text):
            span += f" {text}"
            continue
        if kind == "prose":
            yield from _sentences(evidence, text, caption)
            columns, group, span = ("", "", "") if _CLOSED.search(text) else (columns, group, span)
        elif kind == "header" or (kind == "cells" and previous != "cells"):
            columns = text
        elif kind == "cells" and (label := " ".join(c for c in text.split("|") if re.search(r"[^\W\d_]", c))):
            yield Quote(evidence, text, caption, _header(columns, unit, text), label, years(text) or years(columns))
        elif kind == "row" and columns and (row := _ROW.fullmatch(text)):  # Figures under no header can't be read.
            # A PDF's text has no indents to show where a group ends, but a profit is in no group of costs.
            group = "" if _COSTS.search(group) and _PROFIT.match(text) else group
            yield Quote(
                evidence,
                text,
                group or caption,
                (*filter(None, [span]), *_header(columns, unit, f"{group} {text}")),
                row["label"],
                years(columns),
            )
            group = "" if TOTAL.match(text) else group
        elif kind == "group" and not stated and not _UNAUDITED.fullmatch(text):
            group = text
        elif kind == "heading" and not stated and not _NO_HEADING.fullmatch(text):
            unit, span = ("", "") if columns else (unit, span)
            caption, group, columns = text.lstrip("# "), "", ""
        previous = kind


def _blocks(text: str) -> Iterator[tuple[_Kind, str]]:
    """Each line with what it is, but for the lines of a paragraph, which are joined."""
    text = _STACKED_DATES.sub(lambda dates: " ".join(dates[0].split()), text)  # A PDF breaks a header at every cell.
    lines = [line.strip() for line in text.splitlines()]
    full = max(60, 0.75 * min(160, max(map(len, lines), default=0)))
    paragraph: list[str] = []
    in_header = False
    for line, below in zip(lines, [*lines[1:], ""], strict=False):
        wraps = bool(below) and (below[0].islower() or len(line) > full)
        kind = _kind(line)
        if kind in ("heading", "group") and (wraps or (paragraph and not _CLOSED.search(paragraph[-1]))):
            kind = "prose"
        if kind == "heading" and not line.startswith("#") and (in_header or _kind(below) == "row"):
            kind = "other" if in_header and _kind(below) != "row" else "group"
        in_header = kind == "header" or bool(_unit(line)) or (in_header and kind == "other" and bool(line))
        if kind == "prose":
            paragraph.append(line if paragraph else _BULLET.sub("", line))
            if wraps and not _BULLET.match(below) and not (line[0].isdigit() and below[0].isdigit()):
                continue
        if paragraph:
            yield "prose", " ".join(paragraph)
            paragraph = []
        if kind != "prose":
            yield kind, line


def _kind(line: str) -> _Kind:
    """The first thing that a line looks like, taken alone."""
    periods = re.findall(r"\b(?:(?:FY ?)?(?:19|20)\d\d|Q[1-4])\b", line)
    short = len(line) < 80 and len(line.split()) < 10 and not _BULLET.match(line)
    label = short and not re.search(r"[:$€£=].*\d|\d ?%|\d[.,]\d|[.!。,;]$", line)
    looks: dict[_Kind, object] = {
        "other": not line or re.match(r"Profile: \d+ rows", line),  # The reader's summary of a sheet.
        "cells": " | " in line or line.startswith("|"),
        "header": len(periods) > 1 and len(line) < 130 and not _NO_HEADER.search(line),
        "row": len(line) < 200 and not line.endswith((".", ",")) and _ROW.fullmatch(line),
        "group": label and line.endswith(":"),
        "heading": label or line.startswith("#"),
        "prose": True,
    }
    return max(looks, key=lambda kind: bool(looks[kind]))


def _sentences(evidence: Evidence, paragraph: str, caption: str) -> Iterator[Quote]:
    ends = [end.end() for end in _SENTENCE_END.finditer(paragraph)]
    found = [paragraph[start:end].strip() for start, end in zip([0, *ends], [*ends, None], strict=True)]
    about: tuple[str, ...] = ()
    for number, sentence in enumerate(found, 1):
        about = years(sentence) or about
        # A page may begin or end in the middle of a sentence.
        whole = evidence.page is None or (not sentence[:1].islower() and _CLOSED.search(sentence))
        table = len(re.findall(r"\d[\d,.]*", sentence)) > max(8, len(sentence.split()) / 4)
        if whole and not table and 10 < len(sentence) <= LONGEST and not sentence.endswith((":", "?")):
            following = tuple(s for s in found[number:] if _CLOSED.search(s) and not s.endswith(":"))
            yield Quote(evidence, sentence, caption, years=about, following=following)


def _is_span(text: str) -> bool:
    """Whether it gives a table's span of time, as "13 Weeks Ended" does and a sentence about those weeks doesn't."""
    rest, spans = SPAN.subn("", text)
    return bool(spans) and len(text) < 130 and not _CLOSED.search(text) and not figures(rest)


def _unit(text: str) -> str:
    """The words that give a table's unit, as "in millions" does and "$3 million" doesn't."""
    for words in re.findall(r"\(([^()]*)\)", text) + ([text] if len(text) < 80 else []):
        if (UNIT_LINE.search(f"({words}") or _CURRENCY_LINE.search(words)) and not re.search(r"\d \w+llion", words):
            return words.strip(" .")
    return ""


def _header(columns: str, unit: str, row: str) -> tuple[str, ...]:
    """The lines that make `row` readable. A scale that is only for shares would misstate a sum of money."""
    scales = [clause for clause in re.split(r"(?i)[,;]|\bexcept\b", unit) if _unit(clause.strip())]
    for_shares = scales and all(_SHARES.search(scale) and not _MONEY.search(scale) for scale in scales)
    if for_shares and (_MONEY.search(row) or not _SHARES.search(f"{columns.replace(unit, '')} {row}")):
        columns, unit = max(columns.split(unit), key=lambda part: len(years(part))).strip("() "), ""
    return tuple(dict.fromkeys(filter(None, (columns, unit))))
