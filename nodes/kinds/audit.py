"""An audit: code ties out a document's figures, workers take what it leaves, and code assembles the verdicts."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from ...agents.meter import Meter
from ...agents.rows.part_attempt import PartAttempt
from ...grounding.audit.answers import column_for, column_name, with_answer
from ...grounding.audit.listing import require_figures
from ...grounding.claims import with_quoted_cells
from ...grounding.parse.terms import glossary
from ...schema.audit import Audit, AuditedFigure
from ...schema.errors import InputError
from ...schema.evidence import Citable, Claim, Evidence, Statement, cited_records
from ...schema.record import Json
from ...schema.rows import RowTask
from ...schema.state import State, Turn, Update
from ...schema.task import Job, Task
from ...sources.audit.copies import copies_of
from ...sources.audit.reading import read_request
from ...sources.audit.tie_out import Tied, tie_out
from ...sources.documents.rows import row_files
from ..rows.tasks import after_review, attempt_row
from ..rules.stopping import rows_stop_reason
from ..run import Run
from .kind import Kind

MOST_OPEN = 12
"""The figures that one worker is asked about."""


def request(state: State, run: Run) -> Turn | None:
    """Return the turn for the input's audit, if it has one. Raises `InputError` if it has no figures or no sources."""
    if state.audit is None:
        return None
    audit = read_request(state.audit)
    require_figures(audit)
    if not run.settings.docs:
        raise InputError("An audit ties figures to your files, and none were given: give --docs.")
    return Turn(kind="audit", query=audit.title, audit=audit, approved=True)


def plan(state: State, run: Run) -> Update:
    """Tie the document's figures to the sources in code, and make a task for each part of it."""
    audit, library = state.turn.audit, run.toolbox.library
    assert audit, "`request` has read it"
    copies = copies_of(audit, library)
    if not (sources := [document for document in library.documents() if document not in copies]):
        raise InputError(f"{audit.document} can't be its own source, and --docs has no other file that can be read.")
    tied, known = tie_out(audit.blocks, library.within(sources), glossary(run.settings.synonyms))
    tasks: dict[str, Task] = {}
    for part in _parts(tied):
        task = _part_task(f"part_{len(tasks) + 1:04}", part, known, run)
        tasks[task.id] = task
    cited = cited_records((claim.id for task in tasks.values() for claim in task.claims), known)
    left_out = [d.source for d in copies if d.entry.hash != audit.hash]
    return {
        "turn": state.turn.but(audit=audit.but(figures=[each.figure for each in tied])),
        "tasks": tasks,
        "evidence": {item.id: item for item in cited_records(_evidence_ids(tied), known) if isinstance(item, Evidence)}
        | with_quoted_cells(cited),
        "reused": [],
        "warnings": [
            f"{name} is nearly the same as {audit.document}, so it was not used as a source." for name in left_out
        ],
    }


def _evidence_ids(tied: Sequence[Tied]) -> list[str]:
    return [each.figure.check.cites for each in tied if each.figure.check and each.figure.check.cites]


def _parts(tied: Sequence[Tied]) -> Iterator[list[tuple[int, Tied]]]:
    """Yield the numbered figures in parts, each about one company and with few enough open ones for one worker."""
    part: list[tuple[int, Tied]] = []
    waiting: list[Tied] = []
    for number, each in enumerate(tied, 1):
        is_other = waiting and waiting[-1].written.company != each.written.company
        if each.files and (
            len(waiting) == MOST_OPEN or (is_other and waiting[-1].figure.locator != each.figure.locator)
        ):
            yield part
            part, waiting = [], []
        part.append((number, each))
        waiting += [each] if each.files else []
    yield part


def _part_task(id_: str, part: Sequence[tuple[int, Tied]], known: Citable, run: Run) -> Task:
    """Return a part as a row, whose columns are its open figures. With no model, code's verdicts are final."""
    waiting = [(number, each) for number, each in part if each.files and run.has_model]
    columns = [column_for(number, each.figure, each.written) for number, each in waiting]
    files = dict.fromkeys(document for _, each in waiting for document in each.files)
    row = RowTask(
        label=" to ".join(dict.fromkeys((part[0][1].figure.locator, part[-1][1].figure.locator))),
        files=row_files(files, run.toolbox.library.sizes() if files else {}),
        columns=tuple(columns),
        open=tuple(column.name for column in columns),
        leads=tuple(dict.fromkeys(_evidence_ids([each for _, each in waiting]))),
    )
    claims = (known[claim] for claim in dict.fromkeys(claim for _, each in part for claim in each.figure.claims))
    return Task(
        id=id_,
        question=f"The figures of {row.label}"[:2000],
        agent_type="rag",
        kind="audit",
        row=row,
        needs=run.engine.needs(row),
        claims=tuple(claim.but(sub_question=id_) for claim in claims if isinstance(claim, Claim)),
        status="pending" if columns else "complete",
    )


def attempt(job: Job, run: Run, meter: Meter) -> tuple[Task, Citable]:
    return attempt_row(job, run, meter, by=PartAttempt)


def assemble(state: State, run: Run, meter: Meter) -> Json:
    """Return the fields of an audit's report, with the workers' answers in place of code's open verdicts."""
    audit = state.turn.audit or Audit(document="")
    cells = {name: cell for task in state.tasks.values() if task.row for name, cell in task.row.cells.items()}
    numbered = [(figure, cells.get(column_name(n, figure))) for n, figure in enumerate(audit.figures, 1)]
    figures = {
        f.id: _unless_withdrawn(with_answer(f, cell, state.citable) if cell else f, state) for f, cell in numbered
    }
    unsettled = sum(c.status == "failed" or (c.status == "answered" and not c.reviewed) for c in cells.values())
    sourced = [figure.status not in ("absent", "unchecked") for figure in figures.values()]
    gaps = [
        *audit.unread,
        *["No figure was found in the sources. Check that they are the right files."] * (not any(sourced)),
        *[f"Figures that keep code's verdict, since a model's was not had: {unsettled:,}."] * bool(unsettled),
    ]
    clashes = [_contradiction(figures[f.contradicts], f) for f in figures.values() if f.contradicts in figures]
    ids = [id_ for f in figures.values() for id_ in (*f.claims, (f.check and f.check.cites) or "")]
    cited = cited_records(ids, state.citable)
    names = {item.source for item in cited if isinstance(item, Evidence)}
    about = " ".join(block.text for block in audit.blocks if block.kind == "heading")[:1_000] or audit.document
    return {
        "title": audit.title,
        "status": "failed" if not any(sourced) else "partial" if gaps else "complete",
        # Only `vmao.audit` knows where the file is. A server's caller could write any path into the state.
        "audit": audit.but(figures=[*figures.values()], path=None),
        "contradictions": clashes,
        "gaps": gaps,
        "confidence": fmean(sourced or [0]),
        "warnings": run.toolbox.library.report_warnings(
            dict.fromkeys([*state.warnings, *meter.warnings]), about, names
        ),
        "claims": [item for item in cited if isinstance(item, Claim)],
        "evidence": [item for item in cited if isinstance(item, Evidence)],
    }


def _unless_withdrawn(figure: AuditedFigure, state: State) -> AuditedFigure:
    """Return the figure, as `absent` if the verifier withdrew a claim that it was tied to."""
    if all(claim in state.claims for claim in figure.claims):
        return figure
    cleared = {"expected": None, "source": None, "page": None, "check": None, "claims": ()}
    return figure.but(status="absent", reason="The verifier withdrew the claim that it was tied to.", **cleared)


def _contradiction(first: AuditedFigure, later: AuditedFigure) -> Statement:
    one, other = (f"{figure.text} in {figure.locator} (“{figure.context}”)" for figure in (first, later))
    text = f"The document gives two values for one thing: {one}, and {other}."
    return Statement(text=text, claims=tuple(dict.fromkeys((*first.claims, *later.claims))))


AUDIT = Kind(request, plan, attempt, rows_stop_reason, assemble, after_review)
