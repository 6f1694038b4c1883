"""The rows of a table that only add up others, and which a sum would count twice."""

import math
import re

from .cells import as_number, is_label
from .grids import Row
from .layout import SAMPLE, TOTAL, TOTAL_WORD, Block

_NAMED_TOTAL = re.compile(r"(sub-?)?total\b.+|.+\b(sub-?)?total", re.I)


def totals(block: Block) -> tuple[list[Row], list[Row]]:
    """The rows that only add up others, and those that may: "Total revenue" is a line item, and Total a company."""
    sure: list[Row] = []
    possible: list[Row] = []
    items: list[Row] = []
    since = 0
    for row in block.rows:
        last = row is block.rows[-1]
        if not (last or TOTAL_WORD.search(" ".join(row.cells[:3]).lower())):
            items.append(row)
            continue
        labels = [cell.rstrip(":") for cell in row.cells[:3]]
        named = any(map(TOTAL.fullmatch, labels))
        gappy = bool(items) and any(
            not cell and is_label(first) and is_label(previous)
            for cell, first, previous in zip(row.cells, items[0].cells, items[-1].cells, strict=True)
        )
        unnamed = last and gappy and len(items) > 2 and not any(map(is_label, row.cells))
        itemised = any(map(_NAMED_TOTAL.fullmatch, labels))
        if (named and gappy) or (
            (named or unnamed or (itemised and gappy))
            and (last or len(possible) < SAMPLE)
            and (_adds_up(row, items[since:]) or (last and _adds_up(row, items)))
        ):
            sure.append(row)
            since = len(items)
            continue
        if named or (itemised and any(map(_NAMED_TOTAL.fullmatch, labels[:1]))):
            possible.append(row)
        items.append(row)
    return sure, possible


def _adds_up(total: Row, rows: list[Row]) -> bool:
    """Whether at least half of the row's numbers are their columns' sums. Rates and years won't be."""

    def is_sum(column: int, mark: str) -> bool:
        stated = as_number(total.cells[column], mark)
        found = sum(number[0] for row in rows if (number := as_number(row.cells[column], mark)))
        return stated is not None and math.isclose(stated[0], found, rel_tol=0.002)

    columns = [n for n, cell in enumerate(total.cells) if as_number(cell, ".") or as_number(cell, ",")]
    return len(rows) > 1 and 2 * sum(is_sum(n, ".") or is_sum(n, ",") for n in columns) >= max(len(columns), 1)
