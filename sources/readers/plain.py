"""Text and Markdown. Passages keep the file's own words, but for those that Markdown strikes out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...config.settings import Settings
from ..cutting import batches, cut
from ..passage import Passage
from ..text import decode
from .labels import first_line
from .sections import SIZE, Block, HeadingBlock, TableBlock, raised, sections

_STRUCK = re.compile(r"(?is)(`[^`]*`)|~~(?=\S)[^~|]*?(?<=\S)~~|<(del|s|strike)>.*?</\2>")
_FRONT_MATTER = re.compile(r"---\n(.*?)\n---\n", re.S)


def lines_of(data: bytes, settings: Settings) -> list[str]:
    """The lines as an editor numbers them."""
    return re.split(r"\r\n?|\n", decode(data, settings).rstrip())


def read_text(data: bytes, name: str, settings: Settings) -> Iterator[Passage]:
    lines = lines_of(data, settings)
    title = first_line("\n".join(lines[:40]))
    for number, passage in enumerate(numbered(lines)):
        yield replace(passage, heading=title) if number else passage


def numbered(lines: Sequence[str]) -> Iterator[Passage]:
    for start, end in batches(map(len, lines), SIZE):
        locator = f"line {end}" if end - start == 1 else f"lines {start + 1}-{end}"
        yield from (Passage(piece, locator) for piece in cut("\n".join(lines[start:end]), 2 * SIZE))


def read_markdown(data: bytes, name: str, settings: Settings) -> Iterator[Passage]:
    from markdown_it import MarkdownIt

    text = "\n".join(lines_of(data, settings))
    front = match[0] if (match := _FRONT_MATTER.match(text)) else ""
    date = re.search(r"(?m)^date: *[\"']?(\d{4}-\d\d-\d\d)", front)
    lines = text[len(front) :].split("\n")
    blocks: list[Block] = [front]
    done = 0
    for token in MarkdownIt().enable("table").disable("inline").parse("\n".join(lines)):
        if token.level == 0 and token.map:
            own, done = "\n".join(lines[done : token.map[1]]).strip("\n"), token.map[1]
            own = own if token.type in ("fence", "code_block") else _in_force(own)
            if token.type == "heading_open":
                blocks.append(HeadingBlock(int(token.tag[1]), re.sub(r"\n[=-]+ *$", "", own)))
            elif token.type == "table_open":
                blocks.append(TableBlock(own.split("\n")[:2], own.split("\n")[2:]))
            else:
                blocks.append(own)
    blocks.append("\n".join(lines[done:]))
    return (replace(passage, date=date[1] if date else None) for passage in sections(blocks))


def _in_force(markdown: str) -> str:
    """Without what is struck out, and with `^` for a raised footnote mark. Code stays as it is."""
    kept = _STRUCK.sub(lambda found: found[1] or "", markdown)
    return re.sub(r"(?i)<sup>([^<]*)</sup>", lambda mark: raised(mark[1]), kept)
