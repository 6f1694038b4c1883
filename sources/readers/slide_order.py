"""The order in which a person reads the boxes on a slide."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .sections import Block, is_figure, table_of


class TextBox(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    blocks: Sequence[Block]

    @property
    def line(self) -> str:
        """Its text, if that is one short line."""
        text = self.blocks[0] if len(self.blocks) == 1 and type(self.blocks[0]) is str else ""
        return text.strip() if len(text) < 60 and "\n" not in text.strip() else ""


def in_reading_order(boxes: Sequence[TextBox]) -> Iterator[Block]:
    """Yield the boxes' blocks from the top down, but each column whole, so that it keeps its heading."""
    rows = _group(boxes, across=False)
    while rows:
        # The rows below go with this one for as long as the gaps between its columns stay open.
        count, width = 1, len(_columns(rows[:1]))
        while rows[count:] and len(_columns(rows[: count + 1])) >= width > 1:
            count += 1
        band, rows = rows[:count], rows[count:]
        columns = _columns(band)
        if len(columns) == 1:
            yield from (block for box in sorted(band[0], key=lambda box: (box.top, box.left)) for block in box.blocks)
        elif _is_table(band, columns):
            yield table_of([" ".join(box.line for box in row if box in column) for column in columns] for row in band)
        elif _is_labelled(band, columns):
            yield from (block for row in band for block in in_reading_order(row))
        else:
            yield from (block for column in columns for block in in_reading_order(column))


def _is_table(rows: Sequence[Sequence[TextBox]], columns: Sequence[Sequence[TextBox]]) -> bool:
    """Whether boxes of one line each are set out as a table: words down the left, and figures beside them."""
    if len(rows) < 2 or not all(box.line for column in columns for box in column):
        return False
    beside = [box for column in columns[1:] for box in column]
    figures = sum(is_figure(box.line) for box in beside)
    return not any(is_figure(box.line) for box in columns[0]) and 2 * figures >= len(beside)


def _is_labelled(rows: Sequence[Sequence[TextBox]], columns: Sequence[Sequence[TextBox]]) -> bool:
    """Whether each row has its heading at its left, in a box much narrower than the one beside it."""
    first, second = (max(box.right - box.left for box in column) for column in columns[:2])
    paired = len(rows) == len(columns[0]) == len(columns[1]) > 1 and all(box.line for box in columns[0])
    return paired and (3 * first < second or not any(box.line for box in columns[1]))


def _columns(rows: Sequence[Sequence[TextBox]]) -> list[list[TextBox]]:
    return _group([box for row in rows for box in row], across=True)


def _group(boxes: Sequence[TextBox], *, across: bool) -> list[list[TextBox]]:
    """Group the boxes in columns, or else in rows. Neighbours may overlap by a tenth of their size."""
    groups: list[list[TextBox]] = []
    reach = float("-inf")
    for box in sorted(boxes, key=lambda box: box.left if across else box.top):
        start, end = (box.left, box.right) if across else (box.top, box.bottom)
        if start + (end - start) / 10 > reach:
            groups.append([])
        groups[-1].append(box)
        reach = max(reach, end - (end - start) / 10)
    return groups
