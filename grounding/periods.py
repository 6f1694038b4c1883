"""Which year a table gives a figure, by its column or its row."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from .figures import Figure, numbers, years

SPAN = re.compile(r"(?i)\b(?:(?:\d\d?|[a-z-]+) (?:weeks|months)|years?|quarters?) ended\b")
"""What stands above a table's years, and alone tells a quarter's figures from a year's."""

_LONGEST_ROW, _TALLEST_TABLE = 1_000, 80
_CELL = re.compile(r"[|\t]")
_HAS_YEAR = re.compile(r"(?<![\d,.])(?:19|20)\d\d|,(?:19|20)\d\d|F(?:Y|iscal)? ?'?\d\d")
_COMPARISON = re.compile(r"(?i)%|change|\bvs\b|versus|increase|decrease|growth|variance|veränderung|増減")
_JOINED = re.compile(r"(?i)\b(?:and|or|to|vs|versus|with|through|from|in|und|bis)\b|[·;]|\A,|\A\s?[-–/]\s?\Z")
_BLANK = re.compile(r"(?<!\S)\$?(?:[-–—]+|[Nn]/?[AaMm]|\*)(?!\S)")
_EARLY = re.compile(r"\b(?:Jan|Feb)")


class Period(NamedTuple):
    """The years that a source gives a figure."""

    own: set[int]
    others: set[int]
    """Those of the figures beside it."""
    fiscal: set[int]
    """A year that ends in January or February often takes the name of the year before."""


def column_period(text: str, figure: Figure, marks: str) -> Period | None:
    """The year that a table gives `figure`, where its layout leaves no doubt."""
    start = text.rfind("\n", max(0, figure.start - _LONGEST_ROW), figure.digits[0]) + 1
    row = text[start : start + _LONGEST_ROW].partition("\n")[0]
    if (at := figure.digits[0] - start) >= len(row):
        return None
    cells = _CELL.split(row.strip("\r"))
    if len(cells) > 1:
        header = _ruled_header(cells, len(_CELL.findall(row, 0, at)), _lines_above(text, start))
    else:
        header = _spaced_header(row, at, marks, _lines_above(text, start))
    label = next((cell for cell in cells if cell.strip()), "")
    if header is None:  # Perhaps each row is a year.
        named = re.match(
            r"\s*(?:Fiscal |FY ?)?((?:19|20)\d\d)(?:\s*\Z|[\s$(]+[\d,.]+\)?(?:[\s$(]+[\d,.]+\)?)*\s*\Z)", label
        )
        return Period({int(named[1])}, set(), set()) if named and len(row) < 200 else None
    own, whole = header
    if not (dated := years(numbers(own))) or _COMPARISON.search(own):
        return None
    if len(dated) == 2:
        dated = set(range(min(dated), max(dated) + 1))
    fiscal = {year - 1 for year in dated if _EARLY.search(own) or (_EARLY.search(whole) and len(own.strip()) == 4)}
    others = years(numbers(whole)) - dated
    return Period(dated | (fiscal - others), others, fiscal)


def _lines_above(text: str, start: int) -> Iterator[str]:
    lines = text[max(0, start - 200 * _TALLEST_TABLE) : start].splitlines()
    return islice((line for line in reversed(lines) if line.strip()), _TALLEST_TABLE)


def _ruled_header(cells: list[str], column: int, above: Iterator[str]) -> tuple[str, str] | None:
    """The header cell over `column`, and its whole line, in a table with marks between its cells."""
    for line in above:
        heads = _CELL.split(line)
        if len(heads) == 1 and _is_prose(line):
            return None
        if sum(bool(_HAS_YEAR.search(head)) for head in heads) < 2 or _has_amounts(" ".join(heads[1:])):
            continue
        if len(heads) == len(cells) - 1 and _HAS_YEAR.search(heads[0]):  # Nothing stands over the rows' labels.
            heads.insert(0, "")
        if len(heads) != len(cells):  # Empty cells at the end may have been trimmed, or cells may span.
            dated = [n for n, head in enumerate(heads) if _HAS_YEAR.search(head)]
            spanning = len(heads) < len(cells) and dated == list(range(dated[0], len(heads)))
            if spanning or column >= len(heads):
                return None
        return (heads[column], line) if column else None
    return None


def _spaced_header(row: str, at: int, marks: str, above: Iterator[str]) -> tuple[str, str] | None:
    """The same where only spaces part the cells, as in a PDF. A blank cell leaves the columns unknown."""
    label_end = max((word.end() for word in re.finditer(r"[^\W\d_]{2,}", _BLANK.sub(_blanked, row))), default=0)
    found = [cell for n in numbers(row, label_end, marks=marks) for cell in _cells(n) if n.role != "code"]
    starts = sorted([*(n.digits[0] for n in found), *(blank.start() for blank in _BLANK.finditer(row, label_end))])
    if at not in starts or _is_prose(row):
        return None
    stacked: list[str] = []
    for line in above:
        dated = [n for n in numbers(line) if n.role == "year"] if _HAS_YEAR.search(line) else []
        if len(dated) == 1 and re.fullmatch(r"(?:[A-Z][a-z]+\.? \d\d?, )?\d{4}", line.strip()):
            stacked.insert(0, line)
        elif len(stacked) > 1 and not re.fullmatch(r"[A-Z][a-z]+\.? \d\d?,", line.strip()):
            return (stacked[starts.index(at)], " ".join(stacked)) if len(stacked) == len(starts) else None
        elif len(dated) > 1 and not _has_amounts(line) and not _is_prose(line):
            return _under(line, dated, starts.index(at), len(starts))
        elif _is_prose(line):
            return None
    return (stacked[starts.index(at)], " ".join(stacked)) if len(stacked) == len(starts) > 1 else None


def _under(line: str, dated: list[Figure], column: int, count: int) -> tuple[str, str] | None:
    edges = [0, *(year.end for year in dated)]
    heads = [line[low:high] for low, high in pairwise(edges)]
    if any(_JOINED.search(head) or _COMPARISON.search(head) for head in heads[1:]):
        return None
    extra, trailing = count - len(heads), line[edges[-1] :]
    if extra == 1 and re.search(r"(?i)\b(?:notes?|anhang)\b", heads[0]):
        column -= 1
    elif extra and not (0 < extra <= 2 and re.search(r"(?i)change|%|total|thereafter|veränderung", trailing)):
        return None
    return (heads[column], line) if 0 <= column < len(heads) else None


def _blanked(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _cells(number: Figure) -> list[Figure]:
    parts = [other for other in number.others if " " not in other.text.strip("$€£ %")]
    return parts or [number]


def _is_prose(line: str) -> bool:
    words = len(re.findall(r"\b[a-z]{2,}\b", line))
    return (words > 5 and line.rstrip().endswith(".")) or words > 14 or bool(re.search(r"\bfollow(?:s|ing)\b", line))


def _has_amounts(line: str) -> bool:
    return bool(re.search(r"\d[,.]\d{3}(?!\d)|\d\.\d\d?(?![\d.])|\$\s?\(?[1-9]", line))
