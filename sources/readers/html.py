"""HTML, without its scripts and styles."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import lxml.html

from ...config.settings import Settings
from ..cutting import brief
from ..passage import Passage
from ..text import decode
from .sections import Block, Heading, sections, table_of

_UNSEEN = {"head", "script", "style", "template", "noscript", "svg", "ix:header"}
_BREAKS = set(
    "address article aside blockquote br caption dd details div dl dt figcaption figure footer form header hr li main"
    " nav ol p pre section summary table td th tr ul".split()
)
_HIDDEN = re.compile(r"(?i)display\s*:\s*none")
_BREAK: Any = object()


def read_html(data: bytes, name: str, settings: Settings) -> Iterator[Passage]:
    root = parsed_html(decode(data, settings))
    stamps = root.xpath("//meta[@name='date' or @property='article:published_time']/@content")
    date = re.match(r"\d{4}-\d\d-\d\d", stamps[0]) if stamps else None
    for passage in sections(_blocks(root), title=brief(root.findtext("head/title") or "")):
        yield replace(passage, date=date[0] if date else None)


def html_blocks(text: str) -> Iterator[Block]:
    return _blocks(parsed_html(text))


def parsed_html(text: str) -> Any:
    html: Any = lxml.html
    # The empty paragraph gives even a blank page a root.
    return html.document_fromstring(
        f"{text}<p>".encode(errors="replace"), html.HTMLParser(encoding="utf-8", huge_tree=True)
    )


def _blocks(element: Any) -> Iterator[Block]:
    words: list[str] = []
    for item in (*_walk(element), _BREAK):
        if isinstance(item, str):
            words.append(item)
            continue
        yield "\n".join(" ".join(line.split()) for line in "".join(words).split("\n")).strip()
        words = []
        if item is not _BREAK:
            yield item


def _walk(element: Any, verbatim: bool = False) -> Iterator[Any]:
    """An element's runs of text, headings and tables, with `_BREAK` between paragraphs."""
    tag = element.tag
    if (
        not isinstance(tag, str)
        or tag in _UNSEEN
        or "hidden" in element.attrib
        or _HIDDEN.search(element.get("style", ""))
    ):
        return
    if re.fullmatch("h[1-6]", tag):
        yield Heading(int(tag[1]), _text(element))
    elif tag == "table" and element.find(".//table") is None and len(element.xpath(".//td|.//th")) > 1:
        yield from (*map(_text, element.iter("caption")), table_of(_grid(element)))
    else:
        edge = _BREAK if tag in _BREAKS else ""
        # Run together, 12<sup>1</sup> would read as 121.
        yield "^" if tag == "sup" and (element.text or "")[:1].isdigit() else edge
        yield from _inside(element, verbatim or tag == "pre")
        yield edge


def _inside(element: Any, verbatim: bool = False) -> Iterator[Any]:
    def run(text: str | None) -> str:
        return (text or "") if verbatim else (text or "").replace("\n", " ")

    yield run(element.text)
    for child in element:
        yield from _walk(child, verbatim)
        yield run(child.tail)


def _text(element: Any) -> str:
    runs = (item if isinstance(item, str) else f" {getattr(item, 'text', '')} " for item in _inside(element))
    return " ".join("".join(runs).split())


def _grid(table: Any) -> list[list[str]]:
    """The cells by row and column. A label that spans several is repeated in each, so that columns line up."""
    grid: list[dict[int, str]] = [{} for _ in table.iter("tr")]
    for top, row in enumerate(table.iter("tr")):
        left = 0
        for cell in row.xpath("td|th"):
            while left in grid[top]:
                left += 1
            text = _text(cell)
            across, down = (_span(cell.get(side, "")) for side in ("colspan", "rowspan"))
            for below in grid[top : top + down]:
                below |= dict.fromkeys(range(left, left + across), text if cell.tag == "th" else "") | {left: text}
    used = sorted({column for row in grid for column, text in row.items() if text})
    return [[row.get(column, "") for column in used] for row in grid]


def _span(value: str) -> int:
    return min(max(int(value), 1), 100) if value.isdecimal() else 1
