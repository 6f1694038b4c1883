"""The parts that every kind of report is laid out from: statements, figures, the status line and the caveats."""

from collections.abc import Iterator
from dataclasses import replace

from ...grounding.parse.figures import numbers
from ...grounding.prose import check_statement
from ...schema.audit import AuditedFigure
from ...schema.cells import FigureCheck
from ...schema.evidence import Claim, Statement
from ...schema.grid import GridCell
from ...schema.signoffs import figure_id
from ..caveats import caveats_of
from ..content import ReportContent
from ..phrases import phrases
from ..provenance.locations import locate_figure
from .blocks import Block, Bullets, Group, Paragraph, Sides
from .lines import BREAK, SETTLED, SPACE, Line, Reviewable, ReviewStatus, Span, Style
from .signoffs import signoff_mark
from .source_notes import SourceNotes


class OutlineBuilder:
    """Lays out the parts of one report. It numbers the notes and lists the figures in the order of the calls."""

    def __init__(self, report: ReportContent) -> None:
        self.report, self.words, self.caveats = report, phrases(report.language), caveats_of(report)
        self.notes = SourceNotes(report, self.words)
        self.figures: list[Reviewable] = []
        self.signoffs = {signoff.target: signoff for signoff in report.signoffs}
        self._listed: dict[tuple[str, tuple[str, ...]], Reviewable] = {}

    def add_figure(
        self,
        id_: str,
        text: str,
        where: str,
        status: ReviewStatus,
        *,
        doubtful: bool,
        claims: tuple[str, ...],
        check: FigureCheck | None,
        record: GridCell | AuditedFigure | None = None,
    ) -> Reviewable:
        """Add a figure or cell to `figures`, and return it with its number and its sign-off."""
        signoff = self.signoffs.get(id_)
        figure = Reviewable(len(self.figures), id_, text, where, status, doubtful, claims, check, record, signoff)
        self.figures.append(figure)
        return figure

    def status_line(self, status: Span, *facts: str) -> Paragraph:
        """Return the line under the title: the status, any `facts`, and the date."""
        rest = (Span(f" · {fact}", "quiet") for fact in (*facts, self.report.created[:10]) if fact)
        return Paragraph((status, *rest), "about")

    def statement(self, statement: Statement, *, judged: bool = False, label: str = "") -> Line:
        """Return a statement with its citations, and a tag if it is a judgement. `label` is a cell's row and column."""
        kinds = {claim.kind for claim in self.notes.claims(statement.claims)}
        tag = "reasoned" if "reasoned" in kinds else "inferred" if judged or "inferred" in kinds else None
        said = self._with_figures(statement, "judgement" if tag else "plain", label)
        tags = (SPACE, Span(self.words[f"kind_{tag}"], "tag")) if tag else ()
        return (*said, *self.notes.cite(statement.claims), *tags)

    def source_lines(self, claim: Claim) -> Line:
        """Return the files and pages that a claim rests on, each after a line break."""
        places = dict.fromkeys(self.notes.place(e) for e in self.notes.evidence_of(claim.id) if not e.inputs)
        return tuple(span for place in places for span in (BREAK, Span("— ", "quiet"), *map(_as_quiet, place)))

    def before_use(self, *, with_sides: bool = True) -> Iterator[Block]:
        """Yield the callout of contradictions, gaps, assumptions and warnings, if there are any."""
        words = self.words
        blocks: list[Block] = []
        for dispute in self.report.contradictions:
            sides = tuple(map(self._side, self.notes.claims(dispute.claims if with_sides else ())))
            blocks.append(Sides((Span(words["contradiction"], "strong"), SPACE, Span(dispute.text)), sides))
        if items := [(Span(words[kind], "strong"), SPACE, Span(text)) for kind, text in self.caveats.by_kind()]:
            blocks.append(Bullets(tuple(items)))
        if blocks:
            yield Group("callout", words["before_use"], tuple(blocks))

    def _side(self, claim: Claim) -> Line:
        said = self._with_figures(Statement(text=claim.text, claims=(claim.id,)))
        return (*said, *self.notes.cite([claim.id]), *self.source_lines(claim))

    def _status(self, check: FigureCheck, claim: Claim | None) -> ReviewStatus:
        if not self.report.checked or (claim and claim.kind == "reasoned"):
            return "unchecked"
        # A claim of an earlier version has no verdicts, but its calculation shows where a result came from.
        if claim and not claim.figures and claim.kind == "calculated":
            location = locate_figure(check, (), self.notes.known)
            if location and location.evidence.kind == "calculation":
                return "calculated"
        return check.status

    def _with_figures(self, statement: Statement, style: Style = "plain", label: str = "") -> Line:
        """A statement's text, with each figure leading to the one note that gives it."""
        text, cited = statement.text, {claim.id: claim for claim in self.notes.claims(statement.claims)}
        self.notes.numbers(cited)  # In the order in which they are cited, whichever figure comes first.
        checked = check_statement(statement.but(claims=(*cited,)), cited, query=self.report.query, label=label)
        spans: list[Span] = []
        done = 0
        for check in (f for f in checked.figures if _is_amount(f) and f.start >= done):
            claim = cited.get(check.cites or "")
            id_, claims = figure_id(text, check.start, label), (claim.id,) if claim else (*cited,)
            if not (repeat := (id_, claims) in self._listed):
                status = self._status(check, claim)
                self._listed[id_, claims] = self.add_figure(
                    id_, check.text, label or text, status, doubtful=status not in SETTLED, claims=claims, check=check
                )
            figure = self._listed[id_, claims]
            span = Span(check.text, style, self.notes.numbers(claims), check=check, figure=figure, repeat=repeat)
            spans += [Span(text[done : check.start], style), span, *signoff_mark(figure, self.words)]
            done = check.start + len(check.text)
        return tuple(span for span in (*spans, Span(text[done:], style)) if span.text)


def _is_amount(check: FigureCheck) -> bool:
    """Whether a reader would take it for a figure, and not for a date or a name such as 10-K or lease_3.txt."""
    is_code = any(number.role == "code" for number in numbers(check.text))
    return not (check.is_date or is_code or check.status == "unchecked")


def _as_quiet(span: Span) -> Span:
    return replace(span, style="quiet") if span.style == "plain" else span
