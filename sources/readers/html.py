"""Reads HTML as a browser shows it, without scripts or what is hidden or struck out."""

import re
from collections.abc import Iterator
from itertools import chain, dropwhile
from typing import Any

import lxml.html

from ...config.settings import Settings
from ..cutting import brief
from ..passage import Passage
from ..text import decode
from .sections import Block, HeadingText, numeral, sections, superscript, table_of, tick

_UNSEEN = {"head", "script", "style", "template", "noscript", "svg", "ix:header"}
_BREAKS = set(
    "address article aside blockquote br caption dd details div dl dt figcaption figure footer form header hr li main"
    " nav ol p pre section summary table td th tr ul".split()
)
_STRUCK = {"del", "s", "strike"}
_UNSEEN_STYLE = re.compile(r"(?i)display\s*:\s*none|text-decoration(?:-line)?\s*:[^;]*line-through")
_RAISED = re.compile(r"(?i)vertical-align\s*:\s*(?:super|\.?\d*\.?[1-9])|(?<![\w-])top\s*:\s*-\.?\d")
_SMALL_AT_TOP = re.compile(
    r"(?is)(?=.*font-size\s*:\s*(?:\d\d%|[4-7](?:\.\d+)?pt))(?=.*vertical-align\s*:\s*(?:text-)?top)"
)
_MARK = re.compile(r"[(\[]?\w{1,2}[)\]]?(?:, ?\w{1,2}|\(\w\))*")
_LISTS = {"a": "alpha", "A": "upper alpha", "i": "roman", "I": "upper roman"}
_BREAK: Any = object()


def read_html(data: bytes, name: str, settings: Settings) -> Iterator[Passage]:
    root = _inline_styles(parsed_html(decode(data, settings)))
    stamps = root.xpath("//meta[@name='date' or @property='article:published_time']/@content")
    date = re.match(r"\d{4}-\d\d-\d\d", stamps[0]) if stamps else None
    return sections(_blocks(root), title=brief(root.findtext("head/title") or ""), date=date[0] if date else None)


def html_blocks(text: str) -> Iterator[Block]:
    """Yield a page's headings, paragraphs and tables, in order."""
    return _blocks(_inline_styles(parsed_html(text)))


def parsed_html(text: str) -> Any:
    html: Any = lxml.html
    # The empty paragraph gives even a blank page a root.
    return html.document_fromstring(
        f"{text}<p>".encode(errors="replace"), html.HTMLParser(encoding="utf-8", huge_tree=True)
    )


def _inline_styles(root: Any) -> Any:
    """Copy the rules that strike or raise a whole class into the styles of its elements, and return `root`."""
    sheets = re.sub(r"(?s)/\*.*?\*/|<!--|-->", "", " ".join(sheet.text or "" for sheet in root.iter("style")))
    rules = [rule.rpartition("{")[::2] for rule in sheets.split("}") if re.search("line-through|super", rule)]
    looks = {name.strip(): look for names, look in rules for name in names.split(",")}
    for element in root.iterfind(".//*[@class]") if looks else ():
        names = (f"{tag}.{name}" for name in element.get("class").split() for tag in ("", element.tag))
        element.set("style", ";".join([*(looks.get(name, "") for name in names), element.get("style", "")]))
    return root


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
    if not isinstance(tag, str) or tag in _UNSEEN or _is_hidden_or_struck(element):
        return
    if re.fullmatch("h[1-6]", tag):
        yield HeadingText(int(tag[1]), _text(element))
    elif tag == "table" and element.find(".//table") is None and len(element.xpath(".//td|.//th")) > 1:
        yield from (*map(_text, element.iter("caption")), table_of(_grid(element)))
    elif tag == "input":
        kind = element.get("type", "text").lower()
        typed = element.get("value", "") if kind in ("text", "number", "date", "email") else ""
        yield f" {tick('checked' in element.attrib) if kind in ('checkbox', 'radio') else typed} "
    elif tag == "select":
        options = element.xpath(".//option[@selected]") or element.xpath(".//option")[:1]
        yield f" {', '.join(map(_text, options))} "
    elif tag not in _BREAKS and _is_mark(element):
        yield superscript(_text(element)) + " " * element.text_content()[-1:].isspace()
    else:
        edge = _BREAK if tag in _BREAKS else ""
        yield edge
        yield from _inside(element, verbatim or tag == "pre")
        yield edge


def _is_hidden_or_struck(element: Any) -> bool:
    return element.tag in _STRUCK or "hidden" in element.attrib or bool(_UNSEEN_STYLE.search(element.get("style", "")))


def _is_mark(element: Any) -> bool:
    """Whether it is a superscript. Styles raise text for other reasons too, so theirs must look like a mark."""
    style = element.get("style", "")
    lifted = style and (_RAISED.search(style) or _SMALL_AT_TOP.match(style))
    return element.tag == "sup" or bool(lifted and _MARK.fullmatch(_text(element)))


def _inside(element: Any, verbatim: bool = False) -> Iterator[Any]:
    def run(text: str | None) -> str:
        return (text or "") if verbatim else (text or "").replace("\n", " ")

    yield run(element.text)
    number = int(start) if (start := element.get("start", "")).isdecimal() else 1
    for child in element:
        items = _walk(child, verbatim)
        if element.tag == "ol" and child.tag == "li" and not _is_hidden_or_struck(child):
            number = int(own) if (own := child.get("value", "")).isdecimal() else number
            items = dropwhile(lambda item: item is _BREAK or not str(item).strip(), items)
            yield f"{numeral(number, _LISTS.get(element.get('type'), ''))}. "
            number, items = number + 1, chain(items, [_BREAK])
        yield from items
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
            if re.search(r"(?i)display\s*:\s*none", cell.get("style", "")):
                continue
            text = "" if _is_hidden_or_struck(cell) or _is_hidden_or_struck(row) else _text(cell)
            across, down = (_span(cell.get(side, "")) for side in ("colspan", "rowspan"))
            for below in grid[top : top + down]:
                below |= dict.fromkeys(range(left, left + across), text if cell.tag == "th" else "") | {left: text}
    used = sorted({column for row in grid for column, text in row.items() if text})
    return [[row.get(column, "") for column in used] for row in grid]


def _span(value: str) -> int:
    return min(max(int(value), 1), 100) if value.isdecimal() else 1
