"""Finding the tables among a page's lines, and giving each row its label and the sub-headings above it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..parse.periods import mentions, without_periods
from ..parse.terms import CHANGE, glossary
from ..parse.units import without_units
from .lines import PageLine, Piece

_MOST_BETWEEN_ROWS, _TALLEST_HEADER, _LONGEST_TITLE = 6, 14, 300
_OPEN_ENDED = re.compile(r"(?i)(?:[,&/-]|\b(?:and|or|of|for|from|to|in|on|by|with|before|the|per|less|including))\Z")
_INTRODUCES = re.compile(r"(?i):\Z|\bfollow(?:s|ing)\b|\btables? below\b")
_SENTENCE_END = re.compile(r"(?<![A-Z])(?<!\b(?:Inc|Ltd|Cos))(?<!\b(?:Co|No|vs))\.(?:\s+|\Z)")
_CASH_SUBTOTAL = re.compile(r"(?i)(?:net|total) cash\b.*\b(?:operat|invest|financ)")
_CASH_FLOWS = re.compile(r"(?i)activities|change|adjust|operations|investing|financing")
_DERIVED = re.compile(r"(?i)%|percent|growth|change")
_EMPTY_ROW = re.compile(
    r"(?i)\$ ?[\d.]|par value|\bshares\b.*\d,\d{3}|\d,\d{3}\D*\bshares\b|shares\W+\d|commitments and conting"
)
_RUNNING_HEAD = re.compile(r"(?i)table of contents|part [ivx]+|item \d+[a-z]?|page \d+.*|\d+|\(?unaudited\)?")


@dataclass
class PageTable:
    above: list[PageLine]
    """All that stands between it and the table before."""
    body: list[PageLine]
    header: list[PageLine] = field(default_factory=list[PageLine])
    edge: float = 0
    """Where its values begin, from the left."""

    @property
    def rows(self) -> list[PageLine]:
        return [line for line in self.body if line.values]

    def heads(self, line: PageLine) -> list[Piece]:
        """Return the pieces of a line that stand over the values."""
        if line.kind == "ruled":
            return [piece for piece in line.pieces if piece.word.left or _lacks_corner_cell(line, self.body)]
        margin = min(other.pieces[0].word.left for other in self.body[:6])
        if (
            line.pieces[2:]
            and all(piece.text.isdecimal() for piece in line.pieces[1:])
            and not line.pieces[0].text.isdecimal()
        ):
            return [*line.pieces[1:]]  # Years are heads wherever they stand.
        over = (piece for piece in line.pieces if piece.middle > min(self.edge - _reach(piece), self.gutter))
        return [
            piece
            for piece in over
            if piece.word.left > margin + _reach(piece) or piece.word.left >= self.edge - _reach(piece)
        ]

    @property
    def gutter(self) -> float:
        """Where the first column would begin, were it as wide as the second. A head may be wider than its values."""
        values = max((line.values for line in self.body[:6]), key=len)
        return 2 * values[0].word.right - values[1].word.right if values[1:] else self.edge


class BodyRow(NamedTuple):
    line: PageLine
    label: str
    headings: tuple[str, ...]
    band: str
    """A line above it that only states a period, as in a table that stacks its years."""


def tables(lines: Iterable[PageLine]) -> list[PageTable]:
    """Return the tables among a page's lines, each with its header and the lines above it."""
    found: list[PageTable] = []
    between: list[PageLine] = []
    for line in (lines := list(lines)):
        is_footer = line is lines[-1] and line.kind == "placed" and [v.text.isdecimal() for v in line.values] == [True]
        if not line.values or (is_footer and found and len(found[-1].body[-1].values) != 1):
            between.append(line)
            continue
        if found and _continues(found[-1], between, line):
            found[-1].body += [*(other for other in between if other.pieces), line]
            found[-1].edge = min(found[-1].edge, line.values[0].lead)
        else:
            found.append(PageTable([other for other in between if other.pieces], [line], edge=line.values[0].lead))
        between = []
    for table in found:
        _take_header(table)
    return found


def _continues(table: PageTable, between: Sequence[PageLine], row: PageLine) -> bool:
    if (row.kind == "ruled") != (table.body[-1].kind == "ruled") or len(between) > _MOST_BETWEEN_ROWS:
        return False
    if row.kind == "ruled" and any(not line.pieces and line.kind != "ruled" for line in between):
        return False
    return not any(is_prose(line) or (_is_header(line, table) and not _is_band(line)) for line in between)


def is_prose(line: PageLine) -> bool:
    if line.kind == "ruled" or len(line.pieces) > 2:
        return False
    words = len(re.findall(r"\b[a-z]{2,}\b", line.text))
    closed = line.text.endswith(".") and bool(_SENTENCE_END.search(line.text, len(line.text) - 1))
    return (words > 1 and closed) or words > 19 or bool(re.search(r"\bfollow(?:s|ing)\b", line.text))


def _is_header(line: PageLine, table: PageTable, *, opening: bool = False) -> bool:
    if line.kind == "spaced" and table.body[-1].kind != "ruled":
        stated = mentions(line.text)
        return bool(stated) and (len(stated) > 1 or is_period(line.text))
    if line.kind == "ruled":  # A row of text, such as "Audited | Yes", is no header.
        dated = sum(bool(mentions(piece.text)) for piece in table.heads(line))
        corner = line.pieces[0].text if line.pieces and line.pieces[0].word.left == 0 else ""
        has_heads = bool(table.heads(line)) and not line.text.endswith(":")
        return has_heads and (opening or dated > 1 or not without_units(corner).strip())
    if table.body[-1].kind == "ruled":
        return False
    # A long label reaches over the values too, but it starts at the margin.
    margin = min(row.pieces[0].word.left for row in table.body[-5:])
    return any(piece.word.left > (margin + table.edge) / 2 for piece in table.heads(line))


def _is_band(line: PageLine) -> bool:
    return len(line.pieces) == 1 and is_period(line.text) and len(mentions(line.text)) == 1


def is_period(text: str) -> bool:
    """Return whether `text` states a period and nothing else."""
    return bool(mentions(text)) and not glossary().read(text, label=True).needed


def _take_header(table: PageTable) -> None:
    """Split the lines above the first row into the page's own text, the header and the first sub-headings."""
    above = table.above
    start = len(above)
    while start and len(above) - start < _TALLEST_HEADER and not _ends_header(above[start - 1], table):
        start -= 1
    while 0 < start < len(above) and _is_subtitle(above[start], above[start - 1]):
        start += 1
    heading = [n for n in range(start, len(above)) if _is_header(above[n], table, opening=n == start)]
    if heading:
        last = heading[-1] + 1
        last -= len(heading) > 1 and _is_band(above[last - 1]) and not any(map(_has_year, above[start : last - 1]))
        table.above, table.header, table.body = above[: heading[0]], above[heading[0] : last], above[last:] + table.body
    elif start < len(above) and (table.body[0].kind == "ruled" or above[-1].text.endswith(":")):
        kept = start if table.body[0].kind == "ruled" else len(above) - 1
        table.above, table.body = above[:kept], above[kept:] + table.body


def _is_subtitle(line: PageLine, title: PageLine) -> bool:
    centred = line.kind == title.kind == "placed" and abs(line.pieces[0].middle - title.pieces[0].middle) < 3
    return centred and len(line.pieces) == len(title.pieces) == 1 and not mentions(line.text) and not is_prose(title)


def _has_year(line: PageLine) -> bool:
    return any(mention.period.any_year or mention.period.end for mention in mentions(line.text))


def _ends_header(line: PageLine, table: PageTable) -> bool:
    if table.body[0].kind == "ruled":  # A sub-heading across the table may have no bars.
        return line.kind != "ruled" and (line is not table.above[-1] or table.above[-2:][0].kind != "ruled")
    if is_prose(line) or line.kind == "ruled":
        return True
    if line.kind != "placed" or len(line.pieces) > 1 or _is_band(line):
        return False
    if re.search(r"\b(?:Inc|Corporation|plc|Ltd)\b", line.text):
        return True
    # A title is centred on the page, and a header on its columns.
    left, right = min(r.pieces[0].word.left for r in table.rows), max(r.pieces[-1].word.right for r in table.rows)
    return abs(line.pieces[0].middle - (left + right) / 2) < 0.03 * (right - left) and bool(table.heads(line))


def _reach(piece: Piece) -> float:
    return 1.5 * (piece.word.bottom - piece.word.top)


def _lacks_corner_cell(line: PageLine, body: Sequence[PageLine]) -> bool:
    row = next(other for other in body if other.values)
    return line.width == row.width - 1 and line.pieces[0].word.left == 0 and is_period(line.pieces[0].text)


def title_of(table: PageTable) -> str:
    """Return what introduces the table: the nearest heading, the sentence that points to it, and its corner cell."""
    lines = [line for line in table.above[-25:] if not _RUNNING_HEAD.fullmatch(line.text)]
    end = max((n + 1 for n, line in enumerate(lines) if is_prose(line) or len(line.text) > 110), default=0)
    end += 0 < end < len(lines) and lines[end].text[:1].islower()
    parts = [line.text for line in lines[end:][-5:]]
    start = end
    while start and (is_prose(lines[start - 1]) or len(lines[start - 1].text) > 70 or start == end):
        start -= 1
    *_, sentence = _SENTENCE_END.split(" ".join(line.text for line in lines[start:end]).rstrip("."))
    has_own_title = any(without_units(part).strip() and not is_period(part) for part in parts)
    if _INTRODUCES.search(sentence):
        parts.insert(0, sentence)
    if start and not has_own_title and not lines[start - 1].text.endswith("."):
        parts.insert(0, lines[start - 1].text)
    corner = (
        p.text for line in table.header if line.kind != "spaced" for p in line.pieces if p not in table.heads(line)
    )
    title = " · ".join(filter(None, [*parts, " ".join(corner)]))
    return title if len(title) <= _LONGEST_TITLE else "… " + title[-_LONGEST_TITLE:].partition(" ")[2]


def rows_of(table: PageTable) -> Iterator[BodyRow]:
    """Yield each row with its whole label, even if that wraps, and the sub-headings above it."""
    open_headings: list[tuple[float, str, bool]] = []
    band = base = ""
    for above, line, label in _labelled_rows(table):
        indent = line.pieces[0].word.left if line.kind == "placed" and line.label else 0
        headings = [(n, text) for n, text in above if not is_period(text) and _may_head(text)]
        band = next((text for _, text in reversed(above) if is_period(text)), band)
        if headings:
            outermost = min(headings[0][0], indent) + 1
            closing = [n for n, (left, _, _) in enumerate(open_headings) if left > outermost - 2]
            # One new heading replaces the innermost of its peers. Several replace them all.
            peers = [n for n in closing if open_headings[n][0] < outermost + 1]
            keep = (
                peers[-1] if peers and len(headings) == 1 and not headings[0][0] > indent else min(closing, default=99)
            )
            open_headings[keep:] = [(min(left, indent), text, indent > left + 1) for left, text in headings]
        total = re.match(r"(?i)total\b", label)
        if _CASH_SUBTOTAL.match(label):
            open_headings = [heading for heading in open_headings[:1] if not _CASH_FLOWS.search(heading[1])]
        while line.label and open_headings and open_headings[-1][2] and indent <= open_headings[-1][0] + 1:
            if _closes(label, open_headings[-1][1]):
                break
            open_headings.pop()
        # "Percent change" and "% of sales" speak of the row above.
        derived = _DERIVED.search(label) and glossary().read(label, label=True).needed <= {CHANGE}
        base = base if derived else label
        own = (*(text.rstrip(": ") for _, text, _ in open_headings), *([base] if derived and base else ()))
        yield BodyRow(line, label, own, band)
        outdented = open_headings and open_headings[-1][2] and indent <= open_headings[-1][0] + 1
        if open_headings and (not label or total or outdented) and _closes(label, open_headings[-1][1]):
            open_headings.pop()


def _may_head(text: str) -> bool:
    """A row with no values, such as an unissued class of shares, heads nothing."""
    return bool(without_units(text).strip()) and not _EMPTY_ROW.search(text)


def _closes(total: str, heading: str) -> bool:
    return glossary().read(total, label=True).needed <= glossary().read(heading, label=True).terms


def _labelled_rows(table: PageTable) -> Iterator[tuple[list[tuple[float, str]], PageLine, str]]:
    """Each row, with the sub-headings that come just before it, by their indents, and its whole label."""
    above: list[PageLine] = []
    rest = iter(range(len(table.body)))
    for n in rest:
        line = table.body[n]
        if not line.values:
            above += [line] if line.kind != "ruled" or len(line.pieces) == 1 else []
            continue
        texts: list[tuple[PageLine, str]] = []
        for part in (*above, line):
            words = part.label
            if texts and line.kind != "ruled" and _wraps(texts[-1], part, table):
                first, before = texts.pop()
                texts.append((first, f"{before} {words}".strip()))
            else:
                texts.append((part, words))
        label, following = texts.pop()[1], table.body[n + 1 : n + 2]
        if following and not following[0].values and label and _label_runs_below(line, label, following[0]):
            label += f" {table.body[next(rest)].text}"
        yield [(p.pieces[0].word.left if p.kind == "placed" else 0, words) for p, words in texts], line, label
        above = []


def _wraps(before: tuple[PageLine, str], line: PageLine, table: PageTable) -> bool:
    first, text = before
    if text.endswith(":") or not without_periods(text).strip():
        return not line.label and text.endswith(":")
    if not line.label or line.label[0].islower() or _OPEN_ENDED.search(text) or text.count("(") > text.count(")"):
        return True
    # The next word would not have fitted.
    piece, word = first.pieces[-1], line.label.split()[0]
    letter = (piece.word.right - piece.word.left) / len(piece.text)
    return first.kind == "placed" and piece.word.right < table.edge < piece.word.right + letter * (len(word) + 3)


def _label_runs_below(row: PageLine, label: str, below: PageLine) -> bool:
    straddles = not row.label and below.pieces[0].word.top < row.pieces[0].word.bottom
    return row.kind != "ruled" and (straddles or below.text[0].islower() or bool(_OPEN_ENDED.search(label)))
