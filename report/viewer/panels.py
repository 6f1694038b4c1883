"""What the panel shows for a figure, a cell or a note: its status in words, and then its source."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import count, islice
from textwrap import shorten
from urllib.parse import urlencode

from ...grounding.formulas import name_key
from ...schema.audit import AuditedFigure
from ...schema.evidence import Evidence
from ...schema.grid import GridCell
from ..outline import Outline
from ..outline.audit import finding_on
from ..outline.grid_cells import explanation_of
from ..outline.lines import Line, Reviewable, Span, spaced
from ..outline.signoffs import signoff_mark, signoff_sentence
from ..provenance.calculations import Term, readable_formula, result_text, terms_of
from ..provenance.excerpts import quote_spans
from ..provenance.locations import Location, cell_meaning, locate_figure, quoted_locations, verdicts_of
from .markup import Markup
from .passages import passage
from .pictures import PagePictures

BATCH = 500
MOST_SOURCES = 6
MOST_WITH_CONTEXT = 3_000
"""Figures. A report with more shows each one's quote or row without its surroundings, and packs its panels."""
_KEY = re.compile(r"(figure|note)-(\d{1,9})((?:-\d{1,4}){0,8})")
_INPUT = re.compile(r'data-panel="((?:figure|note)-\d+(?:-\d+)+)"')
_COLUMN = re.compile(r"\[([^\[\]]+)\]")


class Panels:
    """A report's panels. A key is `figure-N` or `note-N`, and then `-N` for each step into a calculation's input."""

    def __init__(self, outline: Outline, pictures: PagePictures, reader: str = "") -> None:
        self._reader = reader
        self._outline, self._pictures, self._markup = outline, pictures, Markup(outline)
        self._notes, self._known, self._words = outline.notes, outline.notes.known, outline.words
        _ = outline.blocks  # Laying them out gives the notes their numbers.
        self._context = not outline.client and len(outline.figures) <= MOST_WITH_CONTEXT
        columns = outline.report.grid.columns if outline.report.grid else ()
        self._columns = {name_key(column.name): (n, column) for n, column in enumerate(columns)}
        rows = outline.original.grid.rows if reader and outline.original.grid else ()
        self._files = {cell.id: row.sources for row in rows for cell in row.cells if cell.pages and row.sources}
        self._audited = {figure.id: figure for figure in outline.report.audit.figures} if outline.report.audit else {}

    def batches(self) -> Iterator[dict[str, str]]:
        """Yield every panel by its key, with the figures and notes of each `BATCH` numbers together."""
        figures, notes = range(len(self._outline.figures)), range(len(self._notes.numbered) + 1)
        for first in range(0, max(len(figures), len(notes)), BATCH):
            keys = [f"figure-{number}" for number in figures[first : first + BATCH]]
            keys += [f"note-{number}" for number in notes[first : first + BATCH] if number]
            panels: dict[str, str] = {}
            for key in keys:
                panels[key] = self.panel(key) or ""
                keys += dict.fromkeys(_INPUT.findall(panels[key]))
            yield panels

    def panel(self, key: str) -> str | None:
        """Return a panel's HTML, or None if the key names none."""
        if not (parts := _KEY.fullmatch(key)) or (parts[1] == "note" and not int(parts[2])):
            return None
        try:
            number = int(parts[2])
            summary, locations = (
                self._figure(self._outline.figures[number]) if parts[1] == "figure" else self._note(number)
            )
            for step in parts[3].split("-")[1:]:
                summary, locations = self._input(self._inputs(locations)[int(step)])
        except IndexError:
            return None
        exhibits = "".join(self._sources(locations, key))
        shown = (
            f'<div class="exhibits" tabindex="0" role="group" aria-label="{self._phrase("source")}">{exhibits}</div>'
        )
        return f'<div class="summary" tabindex="0">{summary}</div>{shown if exhibits else ""}'

    def _figure(self, figure: Reviewable) -> tuple[str, list[Location]]:
        record, words = figure.record, self._words
        location = figure.check and locate_figure(figure.check, figure.claims, self._known)
        formula = self._formula(figure)
        locations = [location] if location else [] if formula else self._quoted_locations(figure.claims)
        status = f'<span class="status is-{figure.status}">{self._phrase(f"figure_{figure.status}")}</span>'
        head = f'<p class="headline"><b>{escape(figure.text)}</b> {status}</p>' + self._meaning(location)
        if isinstance(record, GridCell):
            head = _paragraph(figure.where, "where") + (head if _is_brief(record) else f"<p>{status}</p>")
        doubts, remarks = self._remarks(figure, bool(formula))
        claims = self._notes.claims(figure.claims)
        if isinstance(record, GridCell) and record.correction:
            head += _paragraph(signoff_mark(figure, words)[-1].text, "corrected")
        doubt = "doubt is-differs" if figure.status == "differs" else "doubt"
        parts = [head, formula, *(_paragraph(text, doubt) for text in doubts)]
        parts.append(_paragraph(signoff_sentence(figure.signoff, figure.status), "signed"))
        pages = self._pages_read(record) if isinstance(record, GridCell) else ""
        if told := " ".join(filter(None, (*map(escape, remarks), pages))):
            parts.append(f'<p class="quiet">{told}</p>')
        if not location and locations and locations[0].evidence.page:
            parts.append(_paragraph(" … ".join(locations[0].quotes), "quotation"))
        if claims and not formula and figure.status != "unreviewed" and not isinstance(record, AuditedFigure):
            reviewed = record.reviewed if isinstance(record, GridCell) else all(claim.reviewed for claim in claims)
            mark = Span(words["reviewed"], "passed") if reviewed else Span(words["not_reviewed"], "open")
            parts.append(self._about(spaced([mark, *(Span(claim.text, "quiet") for claim in claims[:1])])))
        return "".join(parts), locations

    def _remarks(self, figure: Reviewable, computed: bool) -> tuple[Sequence[str], Sequence[str]]:
        """What should make a reader doubt a figure, and what else explains its status."""
        record, words = figure.record, self._words
        explained = figure.status == "not_stated" or (figure.status == "unreviewed" and record and record.reason)
        meaning = [] if explained else [words[f"means_{figure.status}"]]
        if isinstance(record, GridCell):
            coverage = [words[f"means_{record.coverage}"]] if figure.status == "not_stated" and not computed else []
            return record.flags, [*meaning, *coverage, *explanation_of(record.but(pages=()), words)]
        if isinstance(record, AuditedFigure):
            other = self._audited.get(record.contradicts or "")
            against = words["contradicts"].format(value=other.text, context=other.context) if other else ""
            reviewed = [f"{words['reviewed']}."] if record.reviewed else []
            return [finding_on(record, words), against], [*([] if record.expected else meaning), *reviewed]
        return [], meaning

    def _pages_read(self, cell: GridCell) -> str:
        """The pages that were looked at for an empty cell, as links if a server can show them."""
        files = self._files.get(cell.id, ())

        def linked(place: str) -> str:
            if not files:
                return escape(place)
            name = next((file for file in files if f"{place}, ".startswith(f"{file}, ")), files[0])
            part = place.removeprefix(name).removeprefix(", ")
            query = urlencode({"name": name, "part": part, "q": cell.column})
            return f'<a href="{escape(f"{self._reader}?{query}")}#found" target="_blank">{escape(place)}</a>'

        pages = "; ".join(map(linked, cell.pages))
        return self._phrase("pages_read").format(pages=pages) if pages else ""

    def _formula(self, figure: Reviewable) -> str:
        """A formula cell's formula, with each column leading to the cell of the same row."""
        if not isinstance(figure.record, GridCell):
            return ""
        own, column = self._columns.get(name_key(figure.record.column), (0, None))
        if not column or not column.formula:
            return ""
        named = valued = ""
        for n, part in enumerate(_COLUMN.split(column.formula)):
            if n % 2 and (place := self._columns.get(name_key(part))):
                cell = self._outline.figures[figure.number - own + place[0]]
                correction = cell.record.correction if isinstance(cell.record, GridCell) else None
                named += f'<a href="#panel" data-panel="figure-{cell.number}">{escape(place[1].name)}</a>'
                valued += escape(correction.text if correction else cell.text)
            else:
                signs = escape(readable_formula(f"0{part}")[1:] if n else readable_formula(part))
                named, valued = named + signs, valued + signs
        return f'<div class="formula"><p>{named}</p><p class="quiet">{valued}</p></div>'

    def _note(self, number: int) -> tuple[str, list[Location]]:
        item = self._notes.numbered[number - 1]
        head = f'<p class="headline claim"><b class="number">{number}</b> '
        if isinstance(item, Evidence):
            return f"{head}{self._markup.line(self._notes.place(item))}</p>", self._quoted_locations([item.id])
        summary = f"{head}{escape(item.text)}</p>{self._about(self._notes.marks(item))}"
        for claim in self._notes.claims(citation.id for citation in item.citations):
            line = spaced([Span(self._words["rests_on"], "strong"), Span(claim.text)])
            summary += self._about((*line, *self._notes.cite([claim.id])))
        verdicts = (verdict for verdict in verdicts_of(item, self._known) if not verdict.is_date)
        marked = [location for verdict in verdicts if (location := locate_figure(verdict, [item.id], self._known))]
        locations = [
            Location(s.evidence, s.quotes, tuple(v for m in marked if m.evidence is s.evidence for v in m.values))
            for s in self._quoted_locations([item.id])
        ]
        return summary, locations

    def _input(self, term: Term) -> tuple[str, list[Location]]:
        head = _paragraph(self._words["an_input"], "where") + f'<p class="headline"><b>{escape(term.text)}</b></p>'
        return head + self._meaning(term.location), [term.location] if term.location else []

    def _inputs(self, locations: Iterable[Location]) -> list[Term]:
        calculations = (location.evidence for location in locations if location.evidence.kind == "calculation")
        return [term for evidence in calculations for term in terms_of(evidence, self._known) if term.location]

    def _quoted_locations(self, ids: Iterable[str]) -> list[Location]:
        return list(islice(quoted_locations(ids, self._known), MOST_SOURCES))

    def _sources(self, locations: Iterable[Location], key: str) -> Iterator[str]:
        steps = (f"{key}-{n}" for n in count())
        for location in locations:
            evidence = location.evidence
            yield f'<p class="caption">{self._markup.line(self._notes.place(evidence))}</p>'
            if evidence.kind == "calculation":
                yield self._calculation(evidence, steps)
                continue
            shown = self._pictures.shown(location, self._words)
            yield _paragraph(self._words[shown.notice], "notice") if shown.notice else ""
            yield shown.markup
            yield f"<pre>{escape(evidence.expression)}</pre>" if evidence.expression else ""
            # What OCR read stands beside its page, since the two may differ.
            if not shown.marked or evidence.ocr:
                yield passage(location, context=self._context)

    def _calculation(self, evidence: Evidence, steps: Iterator[str]) -> str:
        """The formula in words, the same in numbers, and where each input was read."""
        terms = terms_of(evidence, self._known)
        named = rows = ""
        for term in terms:
            if not term.location:
                named += escape(term.text)
                continue
            link = f'<a href="#panel" data-panel="{next(steps)}">'
            named += f"{link}{escape(term.name)}</a>"
            meaning = escape(
                cell_meaning(cell, self._words) if (cell := term.location.cell) else _operand_quote(term.location)
            )
            place = self._markup.line(self._notes.place(term.location.evidence))
            rows += f'<tr><th scope="row">{link}{term.text}</a></th><td>{meaning} <small>{place}</small></td></tr>'
        numbers = escape("".join(term.text for term in terms)) if any(t.name != t.text for t in terms) else ""
        return (
            f'<div class="formula"><p>{named}</p><p><span class="quiet">{numbers}</span> '
            f'= <b>{escape(result_text(evidence))}</b></p></div><table class="inputs">{rows}</table>'
        )

    def _meaning(self, location: Location | None) -> str:
        if location and location.cell:
            return _paragraph(cell_meaning(location.cell, self._words), "meaning")
        return _paragraph(self._words["several_places"], "meaning") if location and location.values[1:] else ""

    def _about(self, line: Line) -> str:
        return f'<p class="about">{self._markup.line(line)}</p>'

    def _phrase(self, key: str) -> str:
        return escape(self._words[key])


def _operand_quote(location: Location) -> str:
    """The words that hold an operand which isn't a cell of a table."""
    if location.evidence.kind == "calculation":
        return readable_formula(location.evidence.expression or "")
    holding = quote_spans(location.quotes, location.evidence.text, location.values)
    own = next((span for span in holding if any(span[0] <= start < span[1] for start, _ in location.values)), None)
    return f"“{shorten(location.evidence.text[own[0] : own[1]], 200, placeholder=' …')}”" if own else ""


def _is_brief(cell: GridCell) -> bool:
    """Whether it has a value that can head its panel. A long quote is left to its passage."""
    return cell.status == "answered" and len(cell.text) <= 80


def _paragraph(text: str, kind: str) -> str:
    return f'<p class="{kind}">{escape(text)}</p>' if text else ""
