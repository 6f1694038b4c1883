"""A sub-question that is asked of each file: code makes its rows, and then counts their answers."""

import operator
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from statistics import fmean

from ...grounding.claims import as_claim, check_text
from ...grounding.flags import currency_of
from ...grounding.formulas import LONGEST_NAME, validate_columns
from ...grounding.parse.figures import figures
from ...grounding.parse.units import currencies
from ...grounding.values import number_text, typed_value, yes_or_no
from ...schema.errors import InputError
from ...schema.evidence import Citation, Claim, Evidence, Rejection, Tally, lineage
from ...schema.grid import NUMERIC, Column, Grid, GridCell, Row
from ...schema.state import State
from ...schema.submissions import Verdict
from ...schema.task import Task
from ...schema.text import counted
from ...sources.documents.indexing.folders import a_few
from ...sources.documents.rows import rows_of
from ..run import Run
from .tasks import as_grid, require_rows_within_limit, row_task

MOST_NAMED, MOST_RANKED, MOST_GROUPS = 30, 10, 12
"""How many files a count names, how many values it ranks, and how many different answers it tells apart."""
MOST_THRESHOLDS = 4
_YES_OR_NO = re.compile(r"(?i)\s*(?:do|does|did|is|are|was|were|has|have|had|can|may|must|will|which of|how many of)\b")
_OF_ONE = {"give": "gives", "say": "says", "don't": "doesn't", "have": "has", "are": "is", "were": "was"}

LabelledCells = Sequence[tuple[str, GridCell]]


def make_rows(task: Task, run: Run) -> dict[str, Task]:
    """Return a row's task for each file, by id. If the rows can't be made, return the sub-question as failed."""
    name = task.question if len(task.question) <= LONGEST_NAME else "Answer"
    own = Column(name=name, type="yes/no" if _YES_OR_NO.match(task.question) else "text")
    try:
        columns = validate_columns(task.columns or [own.but(question="" if name == task.question else task.question)])
        if not (rows := rows_of(run.toolbox.library, only=task.files)):
            raise InputError(f"No file has “{task.files}” in its name." if task.files else "There are no files.")
        require_rows_within_limit(len(rows), run)
    except InputError as error:
        return {task.id: task.but(status="failed", attempts=task.attempts + 1, error=str(error).rstrip("."))}
    ids = (f"{task.id[:28].rstrip('.')}_row_{number:04}" for number in range(1, len(rows) + 1))
    return {id_: row_task(id_, row.but(parent=task.id), columns, run) for id_, row in zip(ids, rows, strict=True)}


def count_rows(task: Task, rows: Sequence[Task], offered: Sequence[str], query: str) -> tuple[Task, list[Evidence]]:
    """Return the sub-question with the counts of its finished rows as its claims, and the evidence that they cite."""
    grid = as_grid([row.row for row in rows if row.row])
    known = {claim.id: claim for row in rows for claim in row.claims}
    claims: list[Claim] = []
    evidence: list[Evidence] = []
    for number, column in enumerate(grid.columns):
        cells = [(row.label, row.cells[number]) for row in grid.rows]
        inputs = tuple(Citation(id=id_) for id_ in dict.fromkeys(id_ for _, cell in cells for id_ in cell.claims))
        is_reviewed = all(known[citation.id].reviewed for citation in inputs)
        for text, tally in _column_summary(column, cells, f"{task.question}\n{query}"):
            evidence.append(count := Evidence(kind="count", source="the files", text=text, inputs=inputs))
            citations, shown = [Citation(id=count.id, quote=text)], {count.id: count}
            figures = [f.but(status="calculated") for f in check_text(text, citations, shown).figures if not f.is_date]
            claim = as_claim(text, citations, shown)
            claims.append(claim.but(sub_question=task.id, figures=figures, reviewed=is_reviewed, tally=tally))
    failed = [row.label for row in grid.rows if any(cell.status == "failed" for cell in row.cells)]
    share = 1 - len(failed) / len(rows)
    confidence = fmean([row.verdict.confidence for row in rows if row.verdict] or [share])
    return task.but(
        status="failed" if not share else "partial" if failed else "complete",
        error="" if share else next(cell.reason for cell in grid.rows[0].cells if cell.status == "failed").rstrip("."),
        attempts=task.attempts + 1,
        basis=offered,
        claims=claims if share else (),
        verdict=Verdict(id=task.id, score=share, confidence=confidence),
    ), evidence


def without_stale_claims(task: Task, gone: set[str], state: State) -> Task:
    """Return the task without the claims that rest on any of the counts that are `gone`."""
    stale = [claim for claim in task.claims if gone.intersection(lineage([claim.id], state.citable)[1:])]
    lost = (Rejection(text=claim.text, reason="It rests on a count that has changed since.") for claim in stale)
    kept = [claim for claim in task.claims if claim not in stale]
    return task.but(claims=kept, rejections=(*task.rejections, *lost)) if stale else task


def grid_of(state: State) -> Grid | None:
    """Return the rows of all the sub-questions as one grid, or None if none was asked of each file."""
    by_parent = defaultdict[str, list[Task]](list)
    for task in (task for task in state.tasks.values() if task.parent):
        by_parent[task.parent].append(task)
    grids = [as_grid([task.row for task in tasks if task.row]) for tasks in by_parent.values()]
    if not grids:
        return None
    columns = tuple({column.name: column for grid in grids for column in grid.columns}.values())
    rows = {row.label: row for grid in grids for row in grid.rows}
    cells = {(row.label, cell.column): cell for grid in grids for row in grid.rows for cell in row.cells}

    def joined(row: Row) -> Row:
        unasked = (GridCell(column=c.name, status="failed", reason="It wasn't asked of this file.") for c in columns)
        return row.but(cells=[cells.get((row.label, cell.column)) or cell.identified(row.label) for cell in unasked])

    return Grid(columns=columns, rows=tuple(map(joined, rows.values())))


def _column_summary(column: Column, cells: LabelledCells, asked: str) -> Iterator[tuple[str, Tally | None]]:
    """Yield sentences that sum up a column, each with its tally. The first accounts for every file."""
    answered = [(label, cell) for label, cell in cells if cell.value is not None]
    groups = defaultdict[str, list[str]](list)
    for label, cell in answered if column.type not in NUMERIC else ():
        answer = yes_or_no(cell.text)
        groups[f"“{cell.text[:80]}”" if answer is None else "yes" if answer else "no"].append(label)
    parts = [_so_many(len(answered), "give a value")] if column.type in NUMERIC else []
    parts += ["0 say yes"] if column.type == "yes/no" and "yes" not in groups else []
    largest = sorted(groups.items(), key=lambda group: (group[0] != "yes", -len(group[1])))
    for answer, labels in largest[:MOST_GROUPS]:
        parts.append(f"{_so_many(len(labels), 'say')} {answer} ({_name_some(labels, len(largest))})")
    if others := sum(len(labels) for _, labels in largest[MOST_GROUPS:]):
        parts.append(_so_many(others, "give other answers"))
    empty = [(label, cell) for label, cell in cells if cell.status == "not_stated"]
    if whole := sum(cell.coverage == "whole" for _, cell in empty):
        parts.append(_so_many(whole, "don't state it, and were read whole"))
    rest = {
        "don't state it in the pages searched": [label for label, cell in empty if cell.coverage != "whole"],
        "have a passage that no model has read": [x for x, c in cells if c.status == "answered" and c.value is None],
        "could not be settled": [label for label, cell in cells if cell.status == "failed"],
    }
    parts += [f"{_so_many(len(labels), what)} ({_name_some(labels, 3)})" for what, labels in rest.items() if labels]
    notes = {
        "Words that only come near it are in": [label for label, c in empty if c.reason and not column.formula],
        "A doubt is flagged on": [label for label, cell in answered if cell.flags],
    }
    noted = "".join(f" {what} {_name_some(labels, 3)}." for what, labels in notes.items() if labels)
    sizes = [*(len(labels) for answer, labels in largest[:MOST_GROUPS] if answer != "yes"), whole, len(empty) - whole]
    yes = len(groups["yes"]) if column.type == "yes/no" or "yes" in groups else None
    tally = Tally(files=len(cells), yes=yes, others=tuple(filter(None, sizes)))
    yield f"Of the {counted(len(cells), 'file')} asked “{column.name}”, {'; '.join(parts)}.{noted}", tally
    if column.type in NUMERIC and answered:
        yield from _numeric_summary(column, answered, asked)


def _numeric_summary(column: Column, cells: LabelledCells, asked: str) -> Iterator[tuple[str, Tally | None]]:
    values = {label: cell.value for label, cell in cells if isinstance(cell.value, int | float)}
    ranked = sorted(cells, key=lambda pair: -values[pair[0]])
    about = f"Of the {counted(len(cells), 'file')} with a value for “{column.name}”"
    if len({currency_of(cell) for _, cell in cells} - {None}) > 1:
        yield f"{about}, the currencies differ, so they are neither ranked nor added up.", None
        return

    def listed(some: LabelledCells) -> str:
        return "; ".join(f"{label} with {cell.text}" for label, cell in some)

    most = MOST_NAMED if len(ranked) <= MOST_NAMED else MOST_RANKED
    lowest = f" The lowest are, from the lowest: {listed(ranked[: -MOST_RANKED - 1 : -1])}." if ranked[most:] else ""
    yield f"{about}, from the highest: {listed(ranked[:most])}.{lowest}", None
    currency = next((cell.currency for _, cell in cells if cell.currency), "")
    for written, bound in dict.fromkeys(_thresholds(column, asked, values.values(), currency)):
        sides = {"above": operator.gt, "exactly at": operator.eq, "below": operator.lt}
        found = {side: [label for label, _ in ranked if is_so(values[label], bound)] for side, is_so in sides.items()}
        found = {side: labels for side, labels in found.items() if labels or side != "exactly at"}
        told = (
            f"{_so_many(len(labels), 'are')} {side} {written}" + f" ({_name_some(labels, 2)})" * bool(labels)
            for side, labels in found.items()
        )
        yield f"{about}, {'; '.join(told)}.", Tally(files=len(cells), others=tuple(map(len, found.values())))
    total = sum(values.values())
    mean = f"the mean is {number_text(total / len(values), column.type, currency)}"
    exact = f"{'-' * (total < 0)}{currency}{abs(total):,.{2 * isinstance(total, float)}f}"
    yield f"{about}, {mean}." if column.type == "percent" else f"{about}, the total is {exact} and {mean}.", None


def _thresholds(column: Column, asked: str, values: Collection[float], currency: str) -> Iterator[tuple[str, float]]:
    """Yield the question's figures that are of the column's kind, and zero if the values have both signs."""
    for figure in figures(asked)[:MOST_THRESHOLDS]:
        is_alike = not (figure.currency and currency) or figure.currency & currencies(currency)
        if is_alike and bool(figure.rate) == (column.type == "percent"):
            with suppress(InputError):
                yield figure.text, float(typed_value(figure.text, column.type)[0] or 0)
    if min(values) < 0 < max(values) or (column.formula and "-" in column.formula):
        yield "zero", 0


def _so_many(files: int, predicate: str) -> str:
    """Return a number of files and what they do, with verbs that agree: "2 say", but "1 says"."""
    return " ".join([str(files), *(_OF_ONE.get(word, word) if files == 1 else word for word in predicate.split())])


def _name_some(labels: Sequence[str], lists: int) -> str:
    return a_few(labels, MOST_NAMED if lists < 3 else 5)
