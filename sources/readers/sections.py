"""The blocks that readers yield (headings, paragraphs and tables), and how they are packed into passages."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from ...grounding.layout import Word, cells_in
from ...grounding.parse.notation import plain
from ...grounding.parse.units import unit_lines
from ...prompts.tables import with_columns
from ..cutting import batches, brief, cut
from ..passage import Passage, Placing

SIZE = 2_800
"""The most characters in a passage, unless one table row is longer."""
PAGE_SIZE = 6_000
_ROMAN = dict(
    zip((1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1), "m cm d cd c xc l xl x ix v iv i".split(), strict=True)
)
_FIGURE = re.compile(r"[-−($€£¥\s]*(?!(?:19|20)\d\d$)\d[\d,.\s]*[%)\s]*(?:[kmx]|bn)?(?:\^\S+)?")


@dataclass(frozen=True)
class HeadingText:
    level: int
    text: str


@dataclass(frozen=True)
class TableText:
    header: Sequence[str]
    rows: Sequence[str]


class OcrText(str):
    """Text that OCR read in a picture."""


Block = HeadingText | TableText | str


def superscript(text: str) -> str:
    """Write superscript text with `^` before a footnote's mark. Run together, 12 and its mark 1 would read as 121."""
    return re.sub(r"^\s*(?=[(\[]?(?:\d|[a-z]\b))(.*\S)", r"^\1", text)


def struck_out(text: str) -> str:
    """Return what is left of struck or hidden text: a space if it stood between two words."""
    return " " * (text[:1].isspace() and text[-1:].isspace())


def tick(ticked: object) -> str:
    return "☒" if ticked else "☐"


def numeral(number: int, style: str) -> str:
    """Write a list item's number in any format's style, such as `lowerRoman`, `upper_alpha` or `alphaLcPeriod`."""
    style, text = style.lower(), str(number)
    if "roman" in style and 0 < number < 4_000:
        text = ""
        for amount, letters in _ROMAN.items():
            text, number = text + letters * (number // amount), number % amount
    elif re.search("alpha|letter", style) and 0 < number < 800:
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    text = text.upper() if re.search("upper|uc", style) else text.zfill(2 * ("zero" in style))
    return "" if style == "none" else text


def is_figure(text: str) -> bool:
    """Whether a cell's text is a number, with any sign or unit, and not a year."""
    return bool(_FIGURE.fullmatch(text))


def with_column_bars(text: str, placing: Placing) -> str:
    """Return a page's text with bars between its columns, for when the places of its words can't be kept."""
    return with_columns(text, cells_in(text, [Word(*word) for word in placing.located(text)], placing.size))


def page_passages(text: str, locator: str, page: int | None, heading: str, ocr: Placing | None) -> Iterator[Passage]:
    """Yield a page whole, or in even parts. `ocr` is where its words stand, if OCR read any of them."""
    parts = math.ceil(len(text) / PAGE_SIZE)
    for number, piece in enumerate(cut(text, PAGE_SIZE if parts < 2 else min(PAGE_SIZE, len(text) // parts + 400))):
        yield Passage(piece, locator, page, heading, ocr=ocr is not None, placing=None if number else ocr)


def table_of(cells: Iterable[Iterable[str]]) -> TableText:
    """Make a table from its cells. The header is the first row, or the few above the first that holds a figure."""
    grid = [row for row in ([" ".join(cell.replace("|", "¦").split()) for cell in row] for row in cells) if any(row)]
    above = len(list(takewhile(lambda row: not any(map(is_figure, row)), grid[:5])))
    depth = above if 0 < above < min(5, len(grid)) else 1
    width = max(map(len, grid), default=0)
    lines = [" | ".join(row + [""] * (width - len(row))) for row in grid]
    return TableText(lines[:depth], lines[depth:])


def sections(blocks: Iterable[Block], title: str = "", place: str = "", date: str | None = None) -> Iterator[Passage]:
    """Pack blocks into passages. Their locator is `place`, or else the heading that they stand under."""
    path: list[HeadingText] = []
    body: list[TableText | str] = []
    only_headings = True
    for block in (*blocks, None):
        if isinstance(block, TableText) or (isinstance(block, str) and block.strip()):
            body.append(block)
            only_headings = False
        elif block is None or (isinstance(block, HeadingText) and block.text.strip()):
            if block is None or not only_headings:
                names = [brief(heading.text.strip("# ")) for heading in path]
                locator = place or (f"section “{names[-1]}”" if names else "start")
                above = [name for name in dict.fromkeys((title, *names)) if name and name not in locator]
                for text, unit, ocr in _pack(body):
                    heading = " › ".join(filter(None, (*above[:1], *above[1:][-2:], unit)))
                    yield Passage(text, locator, heading=heading, date=date, ocr=ocr)
                body, only_headings = [], True
            if block:
                title = title or ("" if path else brief(block.text.strip("# ")))
                path = [*(heading for heading in path if heading.level < block.level), block]
                body.append(block.text)


def _pack(body: Iterable[TableText | str]) -> Iterator[tuple[str, str, bool]]:
    """Each passage's text, the unit line of its table if that is in an earlier passage, and whether OCR read any."""
    parts: list[tuple[str, str]] = []
    unit = ""
    for block in body:
        if isinstance(block, str):
            if len(block) < 200 and unit_lines(plain(block)):
                unit = block.strip()
            parts += [(type(block)(piece), "") for piece in cut(block, SIZE)]
        else:
            for start, end in batches(map(len, block.rows), SIZE - 400):
                parts.append(("\n".join((*block.header, *block.rows[start:end])), unit))
            unit = ""
    for start, end in batches((len(text) for text, _ in parts), SIZE):
        text = "\n\n".join(text for text, _ in parts[start:end])
        unit = next((unit for _, unit in parts[start:end] if unit not in text), "")
        yield text, unit, any(isinstance(piece, OcrText) for piece, _ in parts[start:end])
