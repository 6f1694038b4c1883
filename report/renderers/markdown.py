"""Markdown, which is also a run's chat message. So it imports nothing heavy, and shows a chart as its table."""

import re
from collections.abc import Iterable
from itertools import groupby
from urllib.parse import quote

from ...sources.documents.reports import MARKDOWN_MARK
from ..outline import Outline
from ..outline.blocks import Block, Bullets, Code, Group, Heading, OutlineTable, Paragraph, Sides, SourceNote
from ..outline.lines import WRAPS, Line, Span, plain

# Only what Markdown would act on, so that the text stays readable unrendered: region_3.txt keeps its underscore.
_ACTIVE = re.compile(r"[\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_])|#(?=#*\s*$)")
_OPENS_A_BLOCK = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[#>=]|[-+](?![\d$])))")
_WRAPS = WRAPS | {"strong": "**{}**", "judgement": "*{}*", "empty": "*{}*", "corrected": "**({})**"}
_NEEDS_ESCAPING = re.compile(r"[\\`*\[\]|~_#&<]|\s\s|[^\S ]")


def render(outline: Outline) -> bytes:
    """Return the report as the bytes of a .md file."""
    return page(outline).encode()


def page(outline: Outline) -> str:
    """Return the whole report, with the closing comment by which vmao knows its own."""
    return f"{as_text(outline.blocks)}\n\n{MARKDOWN_MARK}\n"


def as_text(blocks: Iterable[Block]) -> str:
    """Return some blocks as Markdown."""
    return "\n\n".join(filter(None, map(_block, blocks)))


def _block(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_line(plain(text))}"
        case Paragraph(line, "quote"):
            return "> " + _line(line, "  \n> ")
        case Paragraph(line):
            return _line(line)
        case Bullets(items):
            return "\n".join("- " + _line(item, "  \n  ") for item in items)
        case OutlineTable():
            return "\n\n".join(filter(None, (_line(plain(block.title, "strong")), as_table(block))))
        case Sides(line, sides):
            columns = tuple(chr(ord("A") + n % 26) for n in range(len(sides)))
            return _line(line) + (f"\n\n{as_table(OutlineTable('', columns, (sides,)))}" if sides else "")
        case Code(text):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return f"{fence}\n{text}\n{fence}"
        case Group(_, title, blocks):
            return as_text((Heading(title), *blocks))
        case SourceNote(number, line, blocks):
            return f"**[{number}]** {_line(line)}\n\n{as_text(blocks)}"
        case _:
            return ""


def as_table(table: OutlineTable) -> str:
    """Return a table without its title."""
    rule = ["---:" if n in table.numeric else "---" for n in range(len(table.columns))]
    head, *rows = (
        [_line(cell, " · ").replace(" · — ", " — ") for cell in row] for row in (map(plain, table.columns), *table.rows)
    )
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (head, rule, *rows))


def _line(line: Line, newline: str = "  \n") -> str:
    parts = (_run(spans) for broken, spans in groupby(line, lambda span: span.style == "break") if not broken)
    return newline.join(_OPENS_A_BLOCK.sub(r"\1\\", part.strip()) for part in parts)


def _run(spans: Iterable[Span]) -> str:
    written = ""
    for (style, link), group in groupby(spans, lambda span: (span.style, span.link)):
        texts = [span.text for span in group]
        text = escaped("".join(texts))
        if style == "citation":
            written += f" [{', '.join(texts)}]"
        elif link:
            written = re.sub("!$", "! ", written) + f"[{text}]({quote(link, safe=':/?#@&=+%,;')})"
        else:
            written += _WRAPS[style].format(text.strip()) if style in _WRAPS and text.strip() else text
    return written


def escaped(text: str) -> str:
    """Return text on one line, with all that Markdown would act on escaped."""
    if not _NEEDS_ESCAPING.search(text):
        return text
    text = re.sub(r"&(?=#?\w+;)", "&amp;", re.sub(r"\s+", " ", text)).replace("<", "&lt;")
    return _ACTIVE.sub(r"\\\g<0>", text)
