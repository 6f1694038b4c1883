"""The numbered notes behind a report's citations. Code builds them all: no model writes a source's name."""

from collections.abc import Iterable, Iterator

from ...grounding.parse.figures import figures
from ...schema.cells import FigureCheck, weakest
from ...schema.evidence import Citation, Claim, Evidence, by_id, cited_records
from ..content import ReportContent
from ..phrases import Words
from ..provenance.calculations import result_text, terms_of
from ..provenance.excerpts import excerpt
from ..provenance.locations import quotes_by_id
from ..provenance.quotes import link_to, with_page
from .blocks import Block, Code, Paragraph, SourceNote
from .lines import SPACE, Line, Span, plain, spaced, stacked, text_of

MOST_PLACES = 6
MOST_NOTES = 300
"""Past this many claims, only those that statements cite get a note. A grid's cells then give their pages."""


class SourceNotes:
    """A report's notes. A claim or a piece of evidence gets its number when it is first cited."""

    def __init__(self, report: ReportContent, words: Words) -> None:
        self.known = by_id(report.evidence, report.claims)
        self.numbered: list[Evidence | Claim] = []
        self.complete = len(report.claims) <= MOST_NOTES or not (report.grid or report.audit)
        """Whether every claim gets a note."""
        self._numbers: dict[str, int] = {}
        self._report, self._words = report, words

    def claims(self, ids: Iterable[str]) -> list[Claim]:
        """Return the report's claims that have these ids. Any other id is skipped."""
        return [item for id_ in ids if isinstance(item := self.known.get(id_), Claim)]

    def numbers(self, ids: Iterable[str]) -> tuple[int, ...]:
        """Return the numbers of the notes for these ids, and give one to each that has none yet."""
        ids = [id_ for id_ in dict.fromkeys(ids) if id_ in self.known]
        for id_ in ids:
            if id_ not in self._numbers:
                self.numbered.append(self.known[id_])
                self._numbers[id_] = len(self.numbered)
        return tuple(self._numbers[id_] for id_ in ids)

    def cite(self, ids: Iterable[str]) -> Line:
        """Return a citation of the note for each id."""
        return tuple(Span(str(number), "citation", (number,)) for number in sorted(self.numbers(ids)))

    def all(self) -> Iterator[SourceNote]:
        """Yield the notes cited so far, then those of the accepted claims that no statement cites."""
        self.numbers(claim.id for claim in self._report.claims if self.complete)
        for number, item in enumerate(self.numbered, 1):
            if isinstance(item, Evidence):
                yield SourceNote(number, self.place(item), tuple(self._contents(item, (), set())))
            else:
                marks, support = Paragraph(self.marks(item), "about"), self._support(item.citations, set())
                yield SourceNote(number, plain(item.text), (marks, *self._cells(item), *support))

    def marks(self, claim: Claim) -> Line:
        """Return a claim's kind, the marks from code's check, and whether the verifier has reviewed it."""
        words, marks = self._words, [Span(self._words[f"kind_{claim.kind}"], "tag")]
        if claim.kind != "reasoned":
            marks += self._figure_marks(claim) if self._report.checked else [Span(words["not_checked"], "open")]
        marks.append(Span(words["reviewed"], "passed") if claim.reviewed else Span(words["not_reviewed"], "open"))
        return spaced(marks)

    def _figure_marks(self, claim: Claim) -> Iterator[Span]:
        """A mark says no more than the weakest figure. What was taken for a name is said apart."""
        words, status = self._words, weakest(figure.status for figure in _amounts(claim))
        # A report of an earlier version has no verdicts, and its check could only find a figure.
        if status := status or ("found" if not claim.figures and figures(claim.text) else None):
            yield Span(words[f"figures_{status}"], "open" if status == "found" else "passed")
        elif claim.kind == "quoted":
            yield Span(words["quote_found"], "passed")
        if unchecked := [figure.text for figure in claim.figures if figure.status == "unchecked"]:
            yield Span(words["figures_unchecked"].format(numbers=", ".join(unchecked)), "open")

    def _cells(self, claim: Claim) -> Iterator[Paragraph]:
        """Each figure's status, with the row and column that code read it from."""
        amounts = _amounts(claim) if self._report.checked else []
        mixed = len({figure.status for figure in amounts}) > 1
        for figure in (figure for figure in amounts if figure.row or mixed):
            place = " · ".join(filter(None, (figure.row, figure.column, self._words[f"figure_{figure.status}"])))
            yield Paragraph((Span(figure.text, "strong"), SPACE, Span(place, "quiet")), "about")

    def evidence_of(self, id_: str) -> list[Evidence]:
        """Return all the evidence that `id_` rests on, however indirectly."""
        return [item for item in cited_records([id_], self.known) if isinstance(item, Evidence)]

    def one_line(self, number: int) -> str:
        """Return a note's sources and marks in one line, for a footnote or a terminal."""
        item = self.numbered[number - 1]
        places = dict.fromkeys(text_of(self.place(evidence)) for evidence in self.evidence_of(item.id))
        marks = [span.text for span in self.marks(item) if span != SPACE] if isinstance(item, Claim) else []
        named = [*places][:MOST_PLACES] + ["…"] * (len(places) > MOST_PLACES)
        return " · ".join(filter(None, ("; ".join(named), *marks)))

    def place(self, evidence: Evidence) -> Line:
        """Return a source's name and page, with its link, its date and a mark for OCR where it has them."""
        words = self._words
        # The source of a calculation, or of the user's words, is only its kind again.
        named = evidence.source if evidence.kind not in ("calculation", "count", "user") else ""
        name = ": ".join(filter(None, (words.get(f"evidence_{evidence.kind}"), named)))
        line = [Span(with_page(name, evidence, words), link=link_to(evidence) if evidence.url else None)]
        line += [Span(f" ({evidence.date})", "quiet")] if evidence.date else []
        line += [SPACE, Span(words["ocr"], "open")] if evidence.ocr else []
        return tuple(line)

    def _support(self, citations: Iterable[Citation], seen: set[tuple[str, ...]], prefix: Line = ()) -> Iterator[Block]:
        for id_, quoted in quotes_by_id(citations).items():
            match self.known.get(id_):
                case Claim() as claim:
                    rests = prefix or (Span(self._words["rests_on"], "strong"), SPACE)
                    yield Paragraph((*rests, Span(claim.text, "quiet"), *self.cite([id_])))
                case Evidence() as evidence if (id_, *quoted) not in seen:
                    seen.add((id_, *quoted))
                    yield Paragraph((*prefix, *self.place(evidence)))
                    yield from self._contents(evidence, quoted, seen)
                case _:
                    pass

    def _contents(self, evidence: Evidence, quotes: Iterable[str], seen: set[tuple[str, ...]]) -> Iterator[Block]:
        if evidence.kind == "calculation":
            terms = terms_of(evidence, self.known)
            if any(term.name != term.text for term in terms):
                yield Paragraph(plain("".join(term.name for term in terms)))
            yield Code(f"{evidence.expression}\n= {result_text(evidence)}")
        else:
            yield from [Code(evidence.expression)] if evidence.expression else []
            lines = excerpt(evidence, quotes, self._words)
            yield Paragraph(stacked(plain(text, "plain" if quoted else "quiet") for text, quoted in lines), "quote")
        if evidence.kind != "count":  # Its inputs are the cells of the report's grid.
            yield from self._support(evidence.inputs, seen, (Span(self._words["input"], "strong"), SPACE))


def _amounts(claim: Claim) -> list[FigureCheck]:
    return [figure for figure in claim.figures if not figure.is_date and figure.status != "unchecked"]
