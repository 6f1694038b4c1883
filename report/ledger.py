"""CSV: a row for each figure in the report and each source that it rests on."""

from collections.abc import Iterable, Iterator

from ..grounding.figures import figures
from ..schema.evidence import Claim, Evidence, behind, cited_by
from .blocks import Block, Bullets, Callout, Grid, Heading, Line, Paragraph, Sides, text_of
from .notes import link_to
from .outline import Outline
from .spreadsheet import csv_text

_ABOUT = ("figure", "statement", "section", "note", "kind", "figures_match", "meaning_reviewed")
_SOURCE = ("source", "locator", "page", "quote", "formula", "caution", "link")


def render(outline: Outline) -> bytes:
    found = [
        (span.text, label + text_of(line), section, number)
        for section, label, line in _lines(outline.blocks, outline.title)
        for span in line
        for number in span.notes
        if span.style != "citation"
    ]
    told = {(figure, number) for figure, _, _, number in found}
    for number, item in enumerate(outline.notes.numbered, 1):
        untold = [f.text for f in figures(item.text) if (f.text, number) not in told] if isinstance(item, Claim) else []
        found += [(figure, item.text, outline.words["sources"], number) for figure in untold]
    rows = [(*place, *trail) for place in dict.fromkeys(found) for trail in _trail(place[-1], outline)]
    return csv_text([_ABOUT + _SOURCE, *rows]).encode()


def _lines(blocks: Iterable[Block], section: str) -> Iterator[tuple[str, str, Line]]:
    """Each line with its section, and for a cell its row and column."""
    for block in blocks:
        match block:
            case Heading(text):
                section = text
            case Paragraph(line):
                yield section, "", line
            case Bullets(lines) | Sides(_, lines):
                yield from ((section, "", line) for line in lines)
            case Grid(title, columns, rows):
                for row in rows:
                    yield from ((title, f"{text_of(row[0])}, {c}: ", x) for c, x in zip(columns, row, strict=False))
            case Callout(title, inner):
                yield from _lines(inner, title)
            case _:
                pass


def _trail(number: int, outline: Outline) -> Iterator[tuple[object, ...]]:
    """A note's marks, with each source behind it and the calculations in between."""
    notes, words = outline.notes, outline.words
    item = notes.numbered[number - 1]
    chain = behind([item.id], notes.known)
    citations = [c for link in chain for c in cited_by(link)]
    evidence = [link for link in chain if isinstance(link, Evidence)]
    matched = outline.report.checked and item.kind != "reasoned"
    marks = (item.kind, "yes" if matched else "no", "yes" if isinstance(item, Claim) and item.reviewed else "no")
    formula = "\n".join(e.expression for e in evidence if e.expression)
    cautions = {"ocr": any(e.ocr for e in evidence), "evidence_python": any(e.kind == "python" for e in evidence)}
    caution = "; ".join(words[key] for key, holds in cautions.items() if holds)
    sources = [e for e in evidence if e.kind != "calculation"]
    for e in sources:
        quote = " … ".join(dict.fromkeys(c.quote for c in citations if c.id == e.id and c.quote))
        yield (*marks, e.source, e.locator, e.page or "", quote, formula, caution, link_to(e) or "")
    if not sources:
        yield (*marks, "", "", "", "", formula, caution, "")
