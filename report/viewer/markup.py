"""An outline's blocks as HTML. Without the script, citations are plain links to their notes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from html import escape
from itertools import groupby

from ...schema.artifacts import Chart
from ...schema.audit import DocumentBlock
from ...schema.grid import GridCell
from ..outline import Outline
from ..outline.blocks import Block, Bullets, Code, Group, Heading, OutlineTable, Paragraph, Sides, SourceNote
from ..outline.grid_cells import current_value, is_date
from ..outline.lines import Line, Reviewable, Span
from ..renderers.drawings import drawing

ROWS_AT_ONCE, CELLS_AT_ONCE = 100, 1_400
"""How much of a long table is on the page at one time. The rest waits in a template, which costs no layout."""
_BRIEF_LABEL = 18
_NUMERIC = ' class="numeric"'
_SHEET = re.compile(r"(?:slide|page) \d+")
Part = tuple[DocumentBlock, Line]


def anchor(title: str) -> str:
    """Return the id of the heading with this title."""
    return "part-" + sha256(title.encode()).hexdigest()[:6]


class Markup:
    """Turns the blocks and lines of one outline into HTML, with all their text escaped."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._words = {key: escape(text) for key, text in outline.words.items()}

    def blocks(self, blocks: Iterable[Block]) -> str:
        return "\n".join(map(self._block, blocks))

    def line(self, line: Line, *, in_cell: bool = False) -> str:
        """In a table's cell, citations and tags are drawn by the stylesheet, so that they are never copied."""
        return "".join(self._span(span, in_cell) for span in line)

    def _block(self, block: Block) -> str:
        match block:
            case Heading(text, level):
                id_ = f' id="{anchor(text)}"' if level == 2 else ""
                return f"<h{level}{id_}>{escape(text)}</h{level}>"
            case Paragraph(line, "quote"):
                return f"<blockquote>{self.line(line)}</blockquote>"
            case Paragraph(line, role):
                return f'<p class="{role}">{self.line(line)}</p>'
            case Bullets(items):
                return f"<ul>{''.join(f'<li>{self.line(item)}</li>' for item in items)}</ul>"
            case OutlineTable():
                return self._table(block)
            case Sides(line, sides):
                both = "".join(f"<p>{self.line(side)}</p>" for side in sides)
                return f"<p>{self.line(line)}</p>" + (f'<div class="sides">{both}</div>' if sides else "")
            case Code(text):
                return f"<pre>{escape(text)}</pre>"
            case Group("callout", title, blocks):
                return f'<section class="callout">{self.blocks((Heading(title), *blocks))}</section>'
            case Group(_, title, blocks):
                summary = f"<summary>{self._block(Heading(title))}</summary>"
                return f'<details class="appendix">{summary}{self.blocks(blocks)}</details>'
            case SourceNote(number, line, blocks):
                claim = f'<p class="claim"><b class="number">{number}</b> {self.line(line)}</p>'
                return f'<section class="note" id="note-{number}">{claim}{self.blocks(blocks)}</section>'
            case _:
                document = "".join(self._document(block.parts))
                return f'{self._block(Heading(block.title))}<article class="document">{document}</article>'

    def _span(self, span: Span, in_cell: bool) -> str:
        text = escape(span.text)
        if span.figure:
            return self._figure_link(span, span.figure)
        if span.style == "citation":
            link = f'<a class="citation" href="#note-{text}" data-panel="note-{text}"'
            if in_cell:
                return f'{link} data-text="{text}" aria-label="{self._words["source"]} {text}"></a>'
            return f"&#8288;{link}>{text}</a>"  # A word joiner keeps it on the line of the word before it.
        if span.link:
            return f'<a class="source" href="{escape(span.link)}" target="_blank" rel="noopener noreferrer">{text}</a>'
        if span.status:
            return f'<span class="status is-{span.status}">{text}</span>'
        if span.style == "tag" and in_cell:
            return f'<span class="tag" data-text="{text}"></span>'
        return {"plain": text, "break": "<br>"}.get(span.style, f'<span class="{span.style}">{text}</span>')

    def _figure_link(self, span: Span, figure: Reviewable) -> str:
        classes = f"figure is-{figure.status}" + (f" {span.style}" if span.style != "plain" else "")
        target = "" if span.repeat else f' data-target="{figure.number if self._outline.client else escape(figure.id)}"'
        signed = f' data-signed="{figure.signoff.state}"' if figure.signoff else ""
        marks = " data-doubtful" * figure.doubtful + signed
        href = f"#note-{span.notes[0]}" if span.notes else "#panel"
        return (
            f'<a class="{classes}" href="{href}" data-panel="figure-{figure.number}"{target}{marks} '
            f'title="{self._words[f"figure_{figure.status}"]}">{escape(span.text)}</a>'
        )

    def _table(self, table: OutlineTable) -> str:
        words, title = self._words, escape(table.title)
        name = title or escape(", ".join(table.columns[:4]))
        rows = [self._row(row, table.numeric) for row in table.rows]
        at_once = min(ROWS_AT_ONCE, CELLS_AT_ONCE // len(table.columns) // 5 * 5) if table.browsable else len(rows)
        groups = ";".join(",".join(map(str, group)) for group in table.column_groups)
        content = (
            f'<div class="scroll" tabindex="0" role="group" aria-label="{name}"><table data-groups="{groups}">'
            f"<thead><tr>{self._head(table)}</tr></thead><tbody>{''.join(rows[:at_once])}</tbody></table></div>"
        )
        copy = f'<button type="button" data-action="copy">{words["copy"]}</button>'
        if table.browsable:
            waiting = f"<template>{''.join(rows[at_once:])}</template>"
            content = f'<div class="tools">{self._filters(table)}{copy}</div>{content}{waiting}'
            brief = " brief" * all(len(row[0][0].text) <= _BRIEF_LABEL for row in table.rows)
            return f'<figure class="browser{brief}" data-rows="{at_once}">{content}</figure>'
        if svg := drawing(table, self._outline.words):
            if isinstance(table.drawn, Chart):
                content = f"<details><summary>{words['data']}</summary>{content}</details>"
            drawn = f'<div aria-hidden="true">{svg}</div>'  # Its table says the same.
            content = f'<div class="scroll" tabindex="0" role="img" aria-label="{name}">{drawn}</div>{content}'
        return f"<figure>{f'<figcaption><span>{title}</span>{copy}</figcaption>' if title else ''}{content}</figure>"

    def _head(self, table: OutlineTable) -> str:
        def head(n: int, name: str) -> str:
            text = f'<button type="button" data-sort="{n}">{escape(name)}</button>' if table.browsable else escape(name)
            return f'<th scope="col"{_NUMERIC * (n in table.numeric)}>{text}</th>' if name else "<td></td>"

        return "".join(head(n, name) for n, name in enumerate(table.columns))

    def _row(self, cells: Sequence[Line], numeric: Sequence[int] = ()) -> str:
        row = f'<th scope="row"{_stacked_class(cells[0])}>{self.line(cells[0], in_cell=True)}</th>'
        for n, cell in enumerate(cells[1:], 1):
            attributes = (_NUMERIC if n in numeric else _stacked_class(cell)) + _grid_cell_attributes(cell)
            row += f"<td{attributes}>{self.line(cell, in_cell=True)}</td>"
        return f"<tr>{row}</tr>"

    def _filters(self, table: OutlineTable) -> str:
        words = self._words
        figures = [s.figure for row in table.rows for cell in row for s in cell[:1] if s.figure]
        statuses = {f".is-{status}": words[f"figure_{status}"] for status in {f.status: None for f in figures}}
        shown = {"": words["any_status"]}
        shown |= {"[data-doubtful]": words["doubtful"]} if any(figure.doubtful for figure in figures) else {}
        columns = {"": words["any_column"]} | {str(n): escape(name) for n, name in enumerate(table.columns)}
        return (
            f'<input type="search" name="text" placeholder="{words["filter"]}" aria-label="{words["filter"]}">'
            + _select("column", words["column"], columns)
            + (_select("status", words["status"], shown | statuses) if figures else "")
            + f'<output data-text="{words["rows_shown"]}" data-none="{words["no_rows"]}"></output>'
            + f'<button type="button" data-turn="-1" aria-label="{words["earlier_rows"]}">‹</button>'
            + f'<button type="button" data-turn="1" aria-label="{words["later_rows"]}">›</button>'
        )

    def _document(self, parts: Sequence[Part]) -> Iterator[str]:
        """An audited document, with each slide or page named where it begins."""
        for sheet, on_sheet in groupby(parts, lambda part: (found := _SHEET.match(part[0].locator)) and found[0]):
            yield f'<p class="sheet-name">{sheet}</p>' if sheet else ""
            for (kind, _), run in groupby(on_sheet, lambda part: (part[0].kind, (part[0].position or (0,))[0])):
                if kind == "cell":
                    yield self._document_table(list(run))
                elif kind == "item":
                    yield self._block(Bullets(tuple(line for _, line in run)))
                else:
                    for block, line in run:
                        tag = f"h{min(max(block.level, 1) + 2, 6)}" if kind == "heading" else "p"
                        yield f'<{tag} class="part-{kind}">{self.line(line)}</{tag}>'

    def _document_table(self, cells: Sequence[Part]) -> str:
        placed = {(block.position or (0, 0, 0))[1:]: line for block, line in cells}
        rows, columns = (sorted({place[axis] for place in placed}) for axis in (0, 1))
        body = ""
        for row in rows:
            tag = "td" if row else "th"
            lines = (self.line(placed.get((row, column), ()), in_cell=True) for column in columns)
            body += f"<tr>{''.join(f'<{tag}>{line}</{tag}>' if line else '<td></td>' for line in lines)}</tr>"
        return f'<div class="scroll" tabindex="0"><table>{body}</table></div>'


def _stacked_class(cell: Line) -> str:
    return ' class="stacked"' if any(span.style == "break" for span in cell) else ""


def _grid_cell_attributes(cell: Line) -> str:
    """A grid cell's status, and the value by which it sorts unless that is its text. An empty value sorts last."""
    record = cell[0].figure.record if cell and cell[0].figure else None
    if not isinstance(record, GridCell):
        return ""
    value = current_value(record)
    key = "" if isinstance(value, str) and not is_date(value) else f' data-value="{"" if value is None else value}"'
    return f' data-status="{record.status}"{key}'


def _select(name: str, label: str, options: dict[str, str]) -> str:
    choices = "".join(f'<option value="{value}">{text}</option>' for value, text in options.items())
    return f'<select name="{name}" aria-label="{label}">{choices}</select>'
