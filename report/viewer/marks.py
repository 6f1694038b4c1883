"""Where to mark a page's picture: on a figure, its row's label, its column's header, and the quotes."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from ...grounding.parse.quotes import Span
from ...schema.cells import Box, Cell
from ...sources.passage import Placing
from ..provenance.excerpts import quote_spans
from ..provenance.locations import Location

Kind = Literal["quoted", "label", "head", "here"]
_ABOVE, _SPANNING = 0.06, 0.35
"""How far to the side of a cell its lowest head may stand, and a head that spans columns, in widths of the page."""
_LONGEST_PERIOD = 8
_HEADER_GAP = 4
"""Lines that may lie between two parts of one header."""


class Mark(NamedTuple):
    kind: Kind
    box: Box


class _PageWord(NamedTuple):
    key: str
    box: Box


class PageWords:
    """The words of a page with their boxes, matched up with the text that a report stored of that page."""

    def __init__(self, placing: Placing, text: str) -> None:
        self.size = width, height = placing.size
        boxes = [(w[1] / width, w[2] / height, w[3] / width, w[4] / height) for w in placing.words]
        stored, printed = list(re.finditer(r"\S+", text)), [word[0] for word in placing.words]
        # The stored text may be a part of the page, or another version's reading of it.
        matcher = SequenceMatcher(None, [_key(token[0]) for token in stored], list(map(_key, printed)), autojunk=False)
        self._placed = [
            (stored[mine + n].span(), boxes[theirs + n])
            for mine, theirs, length in matcher.get_matching_blocks()
            for n in range(length)
        ]
        self._lines = _group_in_lines(
            [_PageWord(key, box) for word, box in zip(printed, boxes, strict=True) if (key := _key(word))]
        )
        self.margin = min([0.1, *(min(box[0], 1 - box[2]) for box in boxes)]) if boxes else 0.0
        """How much of the page's width is blank on each side."""

    def marks(self, location: Location) -> list[Mark]:
        """Return the boxes of the quotes, of the row's label and the column's header, and last of the figure."""
        quotes = quote_spans(location.quotes, location.evidence.text, location.values)
        marks = [Mark("quoted", box) for span in quotes for box in self._boxes(span)]
        boxed = {cell.span: [cell.box] for cell in location.evidence.cells if cell.box}
        values = [box for span in location.values for box in boxed.get(span) or self._boxes(span)]
        if location.cell and values:
            marks += [Mark("label", box) for box in self._label(location.cell, values[0])]
            marks += [
                Mark("head", box) for find in (self._header, self._period) for box in find(location.cell, values[0])
            ]
        return [*marks, *(Mark("here", box) for box in values)]

    def _boxes(self, span: Span) -> list[Box]:
        """One box for each line of the words in `span`."""
        words = [_PageWord("", box) for (start, end), box in self._placed if start < span[1] and span[0] < end]
        return [_box_around(line) for line in _group_in_lines(words)]

    def _line_of(self, box: Box) -> int:
        return min(range(len(self._lines)), key=lambda n: abs(_middle(self._lines[n][0].box) - _middle(box)), default=0)

    def _label(self, cell: Cell, value: Box) -> Iterator[Box]:
        """The label's words to the left of a value: on its own line, and on those that the label wraps onto."""
        wanted, own = _keys(cell.label), self._line_of(value)
        for n in (n for n in (own, own - 1, own - 2, own + 1) if 0 <= n < len(self._lines)):
            left = [word for word in self._lines[n] if word.box[2] <= value[0]]
            found = [word for word in left if word.key in wanted]
            if found and (n == own or found == self._lines[n]):
                yield _box_around(found)
                wanted = [key for key in wanted if all(key != word.key for word in found)]

    def _header(self, cell: Cell, value: Box) -> Iterator[Box]:
        """The header's words, sought from its last one upwards. Of several copies, it is the nearest to the cell."""
        wanted, reach, since = _keys(cell.column or ""), _ABOVE, None
        for n in reversed(range(self._line_of(value))):
            if not wanted or (since is not None and since - n > _HEADER_GAP):
                return
            runs = [
                run for run in _runs_ending(self._lines[n], wanted) if _gap_between(_box_around(run), value) <= reach
            ]
            if run := min(runs, key=lambda run: (-len(run), _gap_between(_box_around(run), value)), default=None):
                yield _box_around(run)
                wanted, reach, since = wanted[: -len(run)], _SPANNING, n

    def _period(self, cell: Cell, value: Box) -> Iterator[Box]:
        """Where neither the row nor the column gives a cell's year: the nearest short line above that does."""
        if (year := cell.period.any_year) and str(year)[2:] not in f"{cell.label} {cell.column}":
            above = reversed(self._lines[: self._line_of(value)])
            if line := next((line for line in above if any(word.key == str(year) for word in line)), None):
                yield from [_box_around(line)] if len(line) <= _LONGEST_PERIOD else []


def _runs_ending(line: Sequence[_PageWord], keys: Sequence[str]) -> Iterator[Sequence[_PageWord]]:
    """Each run of words in a line that `keys` ends with, at its longest."""
    for end in range(1, len(line) + 1):
        length = 0
        while length < min(end, len(keys)) and line[end - 1 - length].key == keys[-1 - length]:
            length += 1
        if length:
            yield line[end - length : end]


def _group_in_lines(words: Sequence[_PageWord]) -> list[list[_PageWord]]:
    lines: list[list[_PageWord]] = []
    for word in sorted(words, key=lambda word: _middle(word.box)):
        if not lines or _middle(word.box) > lines[-1][0].box[3]:
            lines.append([])
        lines[-1].append(word)
    return [sorted(line, key=lambda word: word.box[0]) for line in lines]


def _key(word: str) -> str:
    """A word's letters and digits, without a footnote's mark."""
    return re.sub(r"(?<=.)\(\w\)$|\^.*|[\W_]", "", word).casefold()


def _keys(text: str) -> list[str]:
    return [key for word in text.split() if (key := _key(word))]


def _middle(box: Box) -> float:
    return (box[1] + box[3]) / 2


def _box_around(words: Sequence[_PageWord]) -> Box:
    left, top, right, bottom = zip(*(word.box for word in words), strict=True)
    return min(left), min(top), max(right), max(bottom)


def _gap_between(one: Box, other: Box) -> float:
    """The gap between two boxes across the page. It is negative by as much as they overlap."""
    return max(one[0], other[0]) - min(one[2], other[2])
