"""Writing a question's report from its accepted claims."""

from functools import reduce

from ...agents.meter import Meter
from ...agents.similarity import terms as content_words
from ...config.terms import terms_in
from ...schema.artifacts import Artifacts, Chart, Point, Section, statements_in
from ...schema.errors import ModelFailure
from ...schema.evidence import Evidence, Statement, cited_records, lineage
from ...schema.record import Json
from ...schema.state import State
from ...schema.submissions import Draft
from ...schema.task import PlanEntry, Task
from ...schema.warning_forms import WarningForm
from ..rows.each_file import grid_of
from ..rules.draft_check import DraftCheck
from ..run import Run
from .caveats import Redact, contradictions, definitions, gaps, question_text
from .language import language_warnings

_PLAIN_TITLE = "found findings answer result summary"


def question_report(state: State, run: Run, meter: Meter) -> Json:
    """Have the report written and checked, and return its fields, with every gap, contradiction and warning."""
    check = run.draft_check(state, _file_counts(state, run))
    redact = check.redact
    missing = gaps(state, redact, expects_verdicts=run.has_verifier)
    disputed = contradictions(state, redact)
    made = reduce(Artifacts.__or__, (task.artifacts for task in state.tasks.values()), Artifacts())
    draft = Draft(summary=())
    # An earlier query's claims don't answer one for which all the research came to nothing.
    answered = any(task.claims for task in state.planned) or bool(state.reused and not state.tasks)
    if answered:
        caveats = [*missing, *(statement.text for statement in disputed)]
        draft = _write_and_check(state, run, check, caveats, made, meter)
        meter.warnings += language_warnings(state.turn, draft)
    if refused := sum(len(task.rejections) for task in state.tasks.values()):
        meter.warnings.append(WarningForm.CLAIMS_LEFT_OUT.format(count=refused))

    charts = [_checked_chart(chart, state, redact) for chart in made.charts if answered and _is_supported(chart, state)]
    said = [*(statement for statement, _ in statements_in(draft)), *disputed]
    told = [*(id_ for statement in said for id_ in statement.claims), *(p.cites for c in charts for p in c.points)]
    kept = set(lineage([*told, *(c.id for task in state.tasks.values() for c in task.claims)], state.citable))
    cited = {evidence.source for id_, evidence in state.evidence.items() if id_ in kept}
    warnings = dict.fromkeys([*state.warnings, *meter.warnings])
    last = state.rounds[-1]
    whole = last.completeness == 1 and not (last.uncovered_aspects or state.turn.gaps)
    earlier = state.turn.title if redact(state.turn.title) == state.turn.title else ""
    kept_as_is = set(state.turn.kept_assumptions)
    assumptions = [text if text in kept_as_is else redact(text) for text in state.turn.assumptions]
    terms = terms_in(run.settings.terms, state.turn.query, *(task.question for task in state.planned))
    return dict(draft) | {
        "status": "failed" if not answered else "complete" if whole else "partial",
        "title": earlier or draft.title or state.turn.query,
        "charts": charts,
        "grid": grid_of(state),
        "confidence": last.confidence,
        "assumptions": list(dict.fromkeys([*assumptions, *definitions(terms)])),
        "gaps": missing,
        "contradictions": disputed,
        "warnings": run.toolbox.library.report_warnings(warnings, state.turn.query, cited),
        "claims": [claim for id_, claim in state.claims.items() if id_ in kept],
        "evidence": [evidence for id_, evidence in state.evidence.items() if id_ in kept],
        "plan": [_checked_entry(task, redact) for task in state.planned],
        "rounds": [r.but(uncovered_aspects=tuple(map(redact, r.uncovered_aspects))) for r in state.rounds],
    }


def _file_counts(state: State, run: Run) -> set[int]:
    """Return the numbers of files that a report may mention: all, those cited, and those not cited."""
    total = len(run.toolbox.library.documents())
    groups = [state.claims.values(), *(task.claims for task in state.planned)]
    cited = (cited_records((claim.id for claim in claims), state.citable) for claims in groups)
    counts = {len({e.hash for e in items if isinstance(e, Evidence) and e.hash}) for items in cited}
    return {total, *counts, *(total - count for count in counts)}


def _write_and_check(
    state: State, run: Run, check: DraftCheck, caveats: list[str], made: Artifacts, meter: Meter
) -> Draft:
    writing, draft = meter.share(0.75), Draft(summary=())
    try:
        draft = run.engine.write(state, caveats, check.problems, writing)
    except ModelFailure as failure:
        writing.warnings.append(WarningForm.WRITER_FAILED.format(cause=failure))
    meter.absorb(writing)
    tables = (Artifacts(tables=draft.tables) | made).tables
    draft = draft.but(analysis=draft.analysis + made.sections, tables=tables)
    unsupported: set[Statement] = set()
    if not _only_repeats_claims(draft, state) and (statements := check.statements_to_review(draft)):
        try:
            unsupported = run.engine.review(state, statements, meter)
        except ModelFailure as failure:
            meter.warnings.append(f"The verifier could not review the report's wording: {failure}.")
    draft, failed = check.without_failures(draft, unsupported)
    if failed:
        meter.warnings.append(WarningForm.STATEMENTS_REPLACED.format(count=failed))
    return draft if draft.summary else _draft_from_claims(state, draft, check.redact)


def _only_repeats_claims(draft: Draft, state: State) -> bool:
    """Whether it is one result's reviewed claims word for word, under a title that adds nothing to them."""
    claims = {(claim.text, (claim.id,)) for claim in state.claims.values() if claim.reviewed}
    said = [statement for statement, _ in statements_in(draft)]
    known = content_words(" ".join([state.turn.query, _PLAIN_TITLE, *(statement.text for statement in said)]))
    is_plain = len(state.planned) == 1 and not (draft.tables or draft.analysis or draft.conclusions)
    return is_plain and content_words(draft.title) <= known and all((s.text, s.claims) in claims for s in said)


def _draft_from_claims(state: State, draft: Draft, redact: Redact) -> Draft:
    """Fill a draft with the claims' own words. Each sub-question's first claim goes in the summary."""
    tasks = sorted((task for task in state.planned if task.claims), key=lambda task: -task.priority)
    topics = [(question_text(task.question, redact), task.claims) for task in tasks] or [("", tuple(state.reused))]
    said = [(name, tuple(Statement(text=c.text, claims=(c.id,)) for c in claims)) for name, claims in topics]
    sections = tuple(Section(heading=name, statements=statements[1:]) for name, statements in said if statements[1:])
    return draft.but(summary=tuple(statements[0] for _, statements in said), analysis=draft.analysis + sections)


def _is_supported(chart: Chart, state: State) -> bool:
    return all(id_ in state.citable for id_ in lineage((point.cites for point in chart.points), state.citable))


def _checked_chart(chart: Chart, state: State, redact: Redact) -> Chart:
    def label(text: str, point: Point) -> str:
        """A label that a query read from the user's data stands. One that a model may have typed is checked."""
        evidence, blanked = state.evidence.get(point.cites), set(text.split()) - set(redact(text).split())
        read = evidence and text in evidence.text and not any(word in (evidence.expression or "") for word in blanked)
        return text if read else redact(text)

    points = (p.but(x=label(p.x, p) if isinstance(p.x, str) else p.x, series=label(p.series, p)) for p in chart.points)
    return chart.but(
        title=redact(chart.title), x_label=redact(chart.x_label), y_label=redact(chart.y_label), points=tuple(points)
    )


def _checked_entry(task: Task, redact: Redact) -> PlanEntry:
    written = {
        key: question_text(getattr(task, key), redact) for key in ("question", "verification_criteria", "search")
    }
    return task.entry().but(**written, lookups=[question_text(line, redact) for line in task.lookups])
