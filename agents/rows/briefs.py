"""What a row's worker, and the verifier of many rows, are shown."""

from collections.abc import Mapping, Sequence

from ...config.terms import terms_in
from ...prompts import Prompt, render
from ...schema.evidence import Evidence
from ...schema.grid import NUMERIC
from ...schema.state import State
from ...schema.task import Task
from ...sources.documents.library import Library
from ..briefs import excerpt, quoted_evidence
from .attempt import RowAttempt

AROUND = 250
"""Characters of prose that the verifier reads on each side of a quote."""
Excerpts = list[tuple[Evidence, str]]


def row_prompt(attempt: RowAttempt) -> Prompt:
    """Return a row worker's prompt: the open columns, with the row's text or the passages found for them."""
    job, evidence = attempt.workspace.job, attempt.evidence()
    instructions, brief = render(
        attempt.prompt,
        job=job,
        row=attempt.row,
        columns=attempt.waiting,
        terms=attempt.terms,
        given=[claim for dependency in job.dependencies for claim in dependency.claims],
        is_whole=attempt.is_whole,
        numeric=any(column.type in NUMERIC for column in attempt.waiting),
    )
    return Prompt(instructions, "\n".join([brief, *map(attempt.workspace.show, evidence)]))


def rows_verifier_prompt(tasks: Sequence[Task], shown: Mapping[str, Excerpts], terms: Mapping[str, str]) -> Prompt:
    """Return the verifier's prompt for a batch of rows. `shown` has each one's `row_evidence`, by its id."""
    columns = dict.fromkeys(c for task in tasks if task.row for c in task.row.columns if not c.formula)
    return render(
        "row_verifier",
        columns=columns,
        terms=terms_in(terms, *(text for column in columns for text in (column.name, column.question))),
        results=[(task, shown[task.id]) for task in tasks],
    )


def row_evidence(task: Task, state: State, library: Library) -> Excerpts:
    """Return the evidence behind a row's new claims, each with the excerpt that the verifier reads."""
    quoted = sorted(quoted_evidence(task.unjudged, state), key=lambda pair: (pair[0].source, pair[0].page or 0))
    return [
        (item, excerpt(item, quotes) if item.cells else _quotes_in_context(item.text, quotes))
        for item, quotes in quoted
    ] + _pages_of_looked_up(task, state, library)


def _pages_of_looked_up(task: Task, state: State, library: Library) -> Excerpts:
    """A looked-up cell cites only its row, and it takes the page to see whose figure that is, and on what basis."""
    cells = task.row.cells.values() if task.row else ()
    looked_up = {id_ for cell in cells if cell.is_looked_up for id_ in cell.claims}
    pages: dict[str, tuple[Evidence, list[str]]] = {}
    for row, _ in quoted_evidence((claim for claim in task.unjudged if claim.id in looked_up), state):
        if page := library.around(row):
            pages.setdefault(page.id, (page, []))[1].append(row.text)
    return [(page, excerpt(page, rows)) for page, rows in pages.values()]


def _quotes_in_context(text: str, quotes: Sequence[str]) -> str:
    """The quotes, each marked, in the words around them."""
    spans: list[tuple[int, int]] = []
    for start, end in sorted((at, at + len(quote)) for quote in quotes if (at := text.find(quote)) >= 0):
        if spans and start <= spans[-1][1]:
            start, end = spans[-1][0], max(end, spans.pop()[1])
        spans.append((start, end))
    edges = [0, *(at for span in spans for at in span), len(text)]
    gaps = [text[low:high] for low, high in zip(edges[::2], edges[1::2], strict=True)]
    for number, gap in enumerate(gaps):
        head, tail = AROUND * (number > 0), AROUND * (number < len(spans))
        if spans and len(gap) > head + tail + 20:
            gaps[number] = f"{gap[:head]}[…]{gap[len(gap) - tail :]}"
    return "".join(f"{gap}«{text[low:high]}»" for gap, (low, high) in zip(gaps, spans, strict=False)) + gaps[-1]
