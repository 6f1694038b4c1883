"""A saved report, checked against its sources as they are now. No model is called."""

import math
from collections import ChainMap
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from ..config.settings import Settings
from ..grounding.calculate.calculations import calculations
from ..grounding.claims import Ungrounded, as_claim, check_text, resolve
from ..grounding.match.support import Support
from ..grounding.parse.figures import numbers
from ..grounding.parse.units import unit_lines
from ..grounding.prose import check_statement, redactor
from ..schema.artifacts import Point, statements_in
from ..schema.cells import FigureCheck
from ..schema.evidence import Citable, Citation, Claim, Evidence, by_id, cited_records, derive_evidence, lineage
from ..schema.record import Record
from ..sources.documents.document import FORMAT as READER
from ..sources.documents.indexing.folders import require_paths
from .content import ReportContent
from .source_files import SourceFiles


class RecheckResult(Record):
    """One line of `vmao check`: whether a claim or a statement holds, and why not."""

    ok: bool
    reason: str = ""
    id: str = ""
    """The claim's. Empty for the report's own wording."""
    text: str
    note: str = ""
    """How the check of a claim that holds fell short of reading its sources again."""
    figures: tuple[FigureCheck, ...] = ()


def recheck(report: ReportContent, settings: Settings, docs: Sequence[Path] = ()) -> list[RecheckResult]:
    """Return a result for each claim, then one for each statement that fails.

    `docs` is where the files are now, if they have moved. Raises `InputError` if one of those paths doesn't exist.
    """
    require_paths(docs)
    # A home of its own, so that every file is read afresh, whatever an index remembers.
    with TemporaryDirectory() as home:
        rechecker = _Rechecker(report, SourceFiles(settings.model_copy(update={"home": Path(home)}), docs))
        results = [rechecker.result(claim) for claim in report.claims]
        failed = ((text, problem) for text, problem in rechecker.wording_problems() if problem)
        return [*results, *(RecheckResult(ok=False, reason=problem, text=text) for text, problem in failed)]


class _Rechecker:
    def __init__(self, report: ReportContent, files: SourceFiles) -> None:
        self._report, self._files = report, files
        self._claims = {claim.id: claim for claim in report.claims}
        self._known = by_id(report.evidence, report.claims)
        self._problems: dict[str, str] = {}
        self._figures: dict[str, tuple[FigureCheck, ...]] = {}

    def result(self, claim: Claim) -> RecheckResult:
        reason = self._problem_with_lineage(claim)
        support = [] if reason else cited_records([claim.id], self._known)
        notes = dict.fromkeys(note for item in support if (note := self._note(item)))
        said = RecheckResult(ok=not reason, reason=reason, id=claim.id, text=claim.text, note=" ".join(notes))
        return said.but(figures=self._figures.get(claim.id, ()))

    def wording_problems(self) -> Iterator[tuple[str, str]]:
        """Each statement, cell, title and chart, with its problem or an empty string."""
        report = self._report
        redact = redactor([report.query, *(claim.text for claim in report.claims)])
        said = [(s, label or "") for s, label in statements_in(report) if s.claims or label is None]
        titles = [report.title] if report.kind == "question" else []  # Code writes any other's.
        titles += [*(s.heading for s in report.analysis), *(s.text for s in report.contradictions)]
        for table in report.tables:
            titles += [table.title, *table.columns, *(c.text for row in table.rows for c in row if not c.claims)]
        # One that rests on a failed claim isn't listed again: the claim is what has to be mended.
        for statement, label in said:
            yield statement.text, check_statement(statement, self._claims, query=report.query, label=label).reason
        yield from ((text, "It holds a figure or source that no claim has.") for text in titles if redact(text) != text)
        for row in report.grid.rows if report.grid else ():
            edited = (cell for cell in row.cells if cell.identified(row.label).id != cell.id)
            yield from ((f"{row.label}, {c.column}", "It was edited after the report was written.") for c in edited)
        for chart in report.charts:
            cited = lineage((point.cites for point in chart.points), self._known)
            problems = chain(map(self._problem, cited), map(self._point_problem, chart.points))
            yield chart.title, next((problem for problem in problems if problem), "")

    def _point_problem(self, point: Point) -> str:
        given = numbers(self._known[point.cites].text)
        values = (float(value.scaleb(scale)) for n in given for value in n.values for scale in (0, n.scale or 0))
        drawn = any(math.isclose(abs(point.y), value) for value in values)
        return "" if drawn else f"Its point {point.y:g} is not in {point.cites}."

    def _problem_with_lineage(self, claim: Claim) -> str:
        for id_ in lineage([claim.id], self._known):
            if problem := self._own_problem(claim) if id_ == claim.id else self._problem(id_):
                resting = id_ != claim.id and id_ in self._claims
                return f"It rests on {id_}, which no longer holds. {problem}" if resting else problem
        return ""

    def _problem(self, id_: str) -> str:
        if id_ not in self._problems:
            item = self._known.get(id_)
            self._problems[id_] = self._own_problem(item) if item else f"{id_} is not in the report."
        return self._problems[id_]

    def _own_problem(self, item: Evidence | Claim) -> str:
        try:
            return self._claim_problem(item) if isinstance(item, Claim) else self._evidence_problem(item)
        except Ungrounded as error:
            return str(error)
        except OSError as error:
            return f"{error.filename} can't be read: {error.strerror}."

    def _claim_problem(self, claim: Claim) -> str:
        now = self._with_passages_reread(claim.citations)
        check = check_text(claim.text, resolve(claim.citations, now), now, query=self._report.query)
        problem, self._figures[claim.id] = check.reason, check.figures
        # An id is a hash of the content, so it also shows an edit that touches no figure.
        edited = as_claim(claim.text, list(claim.citations), now).id != claim.id
        return " ".join(filter(None, ("It was edited after the report was written." if edited else "", problem)))

    def _evidence_problem(self, evidence: Evidence) -> str:
        if evidence.kind == "calculation":
            name = evidence.text.rpartition(" = ")[0]
            formula = f"{name} = {evidence.expression}"
            again = calculations(formula, evidence.inputs, self._with_passages_reread(evidence.inputs))[-1]
            if again.text != evidence.text:
                return f"The calculation gives {again.text}, not {evidence.text}."
            read_now = all(getattr(self._known.get(c.id), "reader", READER) == READER for c in evidence.inputs)
            if _unit(again) != _unit(evidence) and read_now:
                return f"The inputs of the calculation {name} no longer have the same unit."
        if derive_evidence(evidence).id != evidence.id:
            return f"Its evidence from {evidence.source} was edited after the report was written."
        if evidence.kind != "passage" and evidence.folder and self._files.has_changed(evidence):
            return f"{evidence.source} has changed since the figures were computed from it. Run the question again."
        return ""

    def _with_passages_reread(self, citations: Sequence[Citation]) -> Citable:
        """All that the report holds, with the cited passages as their files have them now."""
        now = ChainMap[str, Evidence | Claim]({}, self._known)  # A copy for each claim would make a large grid slow.
        for id_ in dict.fromkeys(citation.id for citation in citations):
            if (item := self._known.get(id_)) is None:
                raise Ungrounded(f"{id_} is not in the report.")
            if isinstance(item, Evidence) and self._needs_rereading(item):
                now[id_] = self._files.passage(item, [c.quote for c in citations if c.id == id_])
        return now

    def _needs_rereading(self, evidence: Evidence) -> bool:
        """An earlier version may have read an unchanged file into other text, which mustn't fail its report."""
        is_from_a_file = evidence.kind == "passage" and bool(evidence.folder)
        return is_from_a_file and (evidence.reader == READER or self._files.has_changed(evidence))

    def _note(self, item: Evidence | Claim) -> str:
        if isinstance(item, Claim):
            return "" if item.citations else "It is reasoned, with no source to check."
        if item.folder:
            if item.kind != "passage":
                return f"{item.source} is unchanged; what was computed from it was not run again."
            if not self._needs_rereading(item):
                return f"{item.source} is unchanged, but another version read it: its stored text was checked."
            return f"{item.source} has changed, but the quote still stands." if self._files.has_changed(item) else ""
        if item.kind in ("passage", "tool"):
            return f"{item.source} was not fetched again: the claim was checked against its stored text."
        return ""


def _unit(result: Evidence) -> tuple[bool, set[int]]:
    """What its unit line means, since a later version may word that differently."""
    return Support.of(result).in_percent, {line.scale for line in unit_lines(result.heading)}
