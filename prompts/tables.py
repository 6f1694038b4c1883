"""Showing a page's tables to a model so that each value stays under its header."""

import re
from collections.abc import Sequence
from itertools import groupby

from ..schema.cells import Cell

HEADS = "[columns] | "
_BLANK = re.compile(r"(?:[$€£] ?)?(?:[-–—]+|N/?[AM]\b)(?: ?%)?(?= |\Z)")
_SIGN = re.compile(r"\(?[$€£¥] ?\Z")


def with_columns(text: str, cells: Sequence[Cell]) -> str:
    """Return `text` with bars between the values of each table that its lines alone would leave unclear.

    Such a table also gets a line that starts `[columns]`, with each column's whole header. Nothing is taken out, so a
    quote of a row is still found in `text`.
    """
    additions: list[tuple[int, str]] = []
    for _, group in groupby(cells, lambda cell: cell.position[0]):
        table = list(group)
        heads = dict(sorted({cell.position[2]: cell.column or "" for cell in table}.items()))
        rows = [list(row) for _, row in groupby(table, lambda cell: cell.position[1])]
        start = text.rfind("\n", 0, min(cell.span[0] for cell in table)) + 1
        if any(cell.column is None for cell in table) or _is_clear(text, start, heads, rows):
            continue
        columns = range(max(heads) + 1)
        if any(heads.values()):
            additions.append((start, f"{HEADS}{' | '.join(heads.get(n, '') for n in columns)}\n"))
        additions += [bar for row in rows if "|" not in text for bar in _bars(text, row, len(columns))]
    for at, added in sorted(additions, key=lambda addition: -addition[0]):
        text = text[:at] + added + text[at:]
    return text


def _is_clear(text: str, start: int, heads: dict[int, str], rows: Sequence[Sequence[Cell]]) -> bool:
    """Whether one line above gives distinct heads in order, and no row has an empty cell that doesn't show."""
    last_words = [head.rpartition(" ")[2] for head in heads.values()]
    one_line = re.search(r".{1,24}".join(map(re.escape, last_words)), text[max(0, start - 600) : start])
    lines = (text[text.rfind("\n", 0, row[0].span[0]) + 1 :].partition("\n")[0] for row in rows)
    full = all(len(row) + len(_BLANK.findall(line)) >= len(heads) for row, line in zip(rows, lines, strict=True))
    return full and (not any(last_words) or (len(set(last_words)) == len(heads) and one_line is not None))


def _bars(text: str, row: Sequence[Cell], width: int) -> list[tuple[int, str]]:
    """Where bars go in a row whose values stand in order on one line."""
    if [cell.span for cell in row] != sorted(cell.span for cell in row) or "\n" in text[
        row[0].span[0] : row[-1].span[1]
    ]:
        return []
    bars: list[tuple[int, str]] = []
    done, column = text.rfind("\n", 0, row[0].span[0]) + 1, -1
    for cell in row:
        sign = _SIGN.search(text, max(done, cell.span[0] - 3), cell.span[0])
        start, skipped = sign.start() if sign else cell.span[0], cell.position[2] - column - 1
        blanks = [blank.start() for blank in _BLANK.finditer(text, done, start)][-skipped:] if skipped else []
        bars += [*((at, "| ") for at in blanks), (start, "| " * (1 + skipped - len(blanks)))]
        done, column = cell.span[1], cell.position[2]
    end = f"{text}\n".index("\n", done)
    blanks = [blank.start() for blank in _BLANK.finditer(text, done, end)][: width - column - 1]
    return [*bars, *((at, "| ") for at in blanks), (end, " |" * (width - column - 1 - len(blanks)))]
