"""A PDF's pages as headings, paragraphs and tables, from where their words stand."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import median
from typing import NamedTuple

from ...grounding.layout import Word, cells_in
from ...schema.cells import Cell
from ..passage import Passage
from ..readers.pdf import page_words
from ..readers.sections import Block, HeadingText, TableText, table_of

_MARKER = re.compile(r"[•▪◦‣–*-]\s|\(?\d+(?:\.\d+)*[.)]\s")
_LARGER = 1.15


class _PdfLine(NamedTuple):
    text: str
    words: Sequence[Word]
    cells: Sequence[Cell]

    @property
    def height(self) -> float:
        return median(word.bottom - word.top for word in self.words) if self.words else 0


def pages_of(data: bytes, passages: Sequence[Passage]) -> Iterator[tuple[str, list[Block]]]:
    """Yield each page's name and blocks. `passages` are what the PDF reader made of the file."""
    pages: dict[int, list[_PdfLine]] = {}
    before: list[Cell] = []
    for number, group in groupby(passages, key=lambda passage: passage.page or 1):
        parts = list(group)
        text, placing = "\n".join(part.text for part in parts), parts[0].placing or page_words(data, number)
        words = [Word(*word) for word in placing.located(text)]
        before = cells_in(text, words, placing.size, before=before)
        lines = [_line(found, words, before) for found in re.finditer(r"(?m)^.*\S.*", text)]
        pages[number] = [line for line in lines if line.text != str(number) or line not in (lines[0], lines[-1])]
    usual = median([line.height for lines in pages.values() for line in lines for _ in line.words] or [0])
    for number, lines in pages.items():
        yield f"page {number}", list(_blocks(lines, usual))


def _line(found: re.Match[str], words: Sequence[Word], cells: Sequence[Cell]) -> _PdfLine:
    inside = range(*found.span())
    return _PdfLine(
        found[0].strip(), [w for w in words if w.start in inside], [c for c in cells if c.span[0] in inside]
    )


def _blocks(lines: Sequence[_PdfLine], usual: float) -> Iterator[Block]:
    right = max((word.right for line in lines for word in line.words), default=0)
    runs: list[list[_PdfLine]] = []
    for line in lines:
        if runs and _is_same_block(runs[-1][-1], line, right):
            runs[-1].append(line)
        else:
            runs.append([line])
    for run, following in zip(runs, [*runs[1:], None], strict=False):
        text = " ".join(line.text for line in run)
        if run[0].cells:
            yield _table(run)
        elif following and _is_header(text, following[0].cells):
            continue
        elif usual and run[0].height > _LARGER * usual:
            yield HeadingText(1 if run[0].height > 1.5 * usual else 2, text)
        else:
            yield text


def _is_same_block(above: _PdfLine, line: _PdfLine, right: float) -> bool:
    if above.cells or line.cells:
        return bool(above.cells and line.cells) and above.cells[0].position[0] == line.cells[0].position[0]
    if not above.words or not line.words or _MARKER.match(line.text):
        return False
    first, last = line.words[0], above.words[-1]
    is_full = last.right + (first.right - first.left) + 3 * above.height > right
    is_near = first.top - last.bottom < 0.8 * above.height and abs(line.height - above.height) < 0.1 * above.height
    return line.text[0].islower() or (is_near and (is_full or above.text[-1] in ",&"))


def _is_header(text: str, cells: Sequence[Cell]) -> bool:
    """Whether a line holds only the heads of these cells' columns, and the corner that their title ends with."""
    heads = " ".join(cell.column or "" for cell in cells).split()
    corner = cells[0].title.rpartition(" · ")[2].split() if cells else []
    return bool({*text.split()} & {*heads}) and {*text.split()} <= {*heads, *corner}


def _table(rows: Sequence[_PdfLine]) -> TableText:
    heads = dict(sorted((cell.position[2], cell.column or "") for row in rows for cell in row.cells))
    texts = [{cell.position[2]: cell.text for cell in row.cells} for row in rows]
    body = ([row.cells[0].label, *(own.get(n, "") for n in heads)] for row, own in zip(rows, texts, strict=True))
    return table_of([[rows[0].cells[0].title.rpartition(" · ")[2], *heads.values()], *body])
