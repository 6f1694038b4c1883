"""How far a finished grid or audit agrees with a person's labels."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path, PurePath

from ..config.settings import Settings
from ..grounding.parse.figures import numbers
from ..report.report import Report
from ..schema.audit import AuditedFigure
from ..schema.errors import InputError
from ..schema.grid import GridCell, Value
from ..schema.record import Record
from .facts import rounds
from .labels import CellLabel, FigureLabel, read_labels

_PROVED = ("confirmed", "calculated")


class Share(Record):
    count: int
    of: int

    def __str__(self) -> str:
        return f"{self.count} of {self.of} ({self.count / self.of:.1%})"


class Agreement(Record):
    measures: dict[str, Share]
    misses: list[str]
    """A line for each cell or figure that isn't as labelled."""
    unused_labels: int
    """Those for a row, column or document that the reports don't have. They count in no measure."""

    def lines(self, *, misses: bool = True) -> list[str]:
        unused = [f"Labels for something that no report has: {self.unused_labels}"] if self.unused_labels else []
        return [*(self.misses if misses else ()), *(f"{name}: {it}" for name, it in self.measures.items()), *unused]


def agreement(labels: Path, reports: Sequence[Report], settings: Settings) -> Agreement:
    """Score grids against a file of cell labels, or audits against a file of figure labels.

    Raises `InputError` if the reports are neither all grids nor all audits, or if no label is about them.
    """
    if all(report.audit for report in reports):
        return _score_audits(read_labels(FigureLabel, labels, settings), reports)
    if all(report.grid for report in reports):
        return _score_grids(read_labels(CellLabel, labels, settings), reports)
    raise InputError("Labels can score the reports of grids or of audits, one kind at a time.")


def _tally(held: dict[str, list[bool]], misses: list[str], used: int, labels: int) -> Agreement:
    if not used:
        raise InputError("No label names a row and column, or a document, that the reports have.")
    measures = {name: Share(count=sum(each), of=len(each)) for name, each in held.items() if each}
    return Agreement(measures=measures, misses=misses, unused_labels=labels - used)


def _score_grids(labels: Sequence[CellLabel], reports: Sequence[Report]) -> Agreement:
    rows = [row for report in reports if report.grid for row in report.grid.rows]
    names = [PurePath(row.label).name for row in rows]
    # A label may give a file's name without its folder, if that is enough to tell which is meant.
    by_name = {name: row for name, row in zip(names, rows, strict=True) if names.count(name) == 1}
    by_label = [*by_name.items(), *((row.label, row) for row in rows)]
    cells = {(name, cell.column.casefold()): cell for name, row in by_label for cell in row.cells}
    pairs = [(label, cell) for label in labels if (cell := cells.get((label.source, label.column.casefold())))]
    outcomes = [_outcome(label, cell) for label, cell in pairs]
    judged = list(zip(pairs, outcomes, strict=True))
    held = {name.capitalize(): [outcome == name for outcome in outcomes] for name in ("right", "wrong", "empty")} | {
        "Yes/no cells right": [outcome == "right" for (label, _), outcome in judged if isinstance(label.value, bool)],
        "Precision of yes": [label.value is True for label, cell in pairs if cell.value is True],
        "Recall of yes": [cell.value is True for label, cell in pairs if label.value is True],
    }
    misses = [
        f"{label.source}, {label.column}: labelled {' or '.join(map(str, label.accepted))}, but {cell.status} "
        f"{cell.text or cell.reason}".rstrip()
        for (label, cell), outcome in judged
        if outcome != "right"
    ]
    return _tally(held, misses, len(pairs), len(labels))


def _outcome(label: CellLabel, cell: GridCell) -> str:
    """`not_stated` is right for a label of false or null. A failed cell is never right."""
    if cell.value is None:
        is_silent = any(value is None or value is False for value in label.accepted)
        return "right" if is_silent and cell.status == "not_stated" else "empty"
    return "right" if any(_is_same(cell.value, value) for value in label.accepted) else "wrong"


def _is_same(found: Value, labelled: Value) -> bool:
    """A number may have more decimals than its label, and a text more words."""
    if isinstance(found, bool) or isinstance(labelled, bool) or labelled is None or found is None:
        return found is labelled
    if isinstance(found, str) or isinstance(labelled, str):
        said, wanted = (" ".join(re.findall(r"\w+", str(value).casefold())) for value in (found, labelled))
        return f" {wanted} " in f" {said} "
    places = -int(Decimal(str(labelled)).normalize().as_tuple().exponent)
    return math.isclose(round(found, places) if places > 0 else found, labelled)


def _score_audits(labels: Sequence[FigureLabel], reports: Sequence[Report]) -> Agreement:
    held, misses, used = defaultdict[str, list[bool]](list), list[str](), 0
    for audit in (report.audit for report in reports if report.audit):
        own = [label for label in labels if PurePath(label.file).name == audit.document]
        used += len(own)
        for label, figure in _pair_up(own, audit.figures):
            judged = dict(_measures(label, figure))
            for measure, holds in judged.items():
                held[measure].append(holds)
            if not all(holds for measure, holds in judged.items() if measure != "Right, and confirmed or calculated"):
                got = f"{figure.status} {figure.expected or ''} in “{figure.context}”" if figure else "not listed"
                misses.append(f"{label.file}, {label.figure}: labelled {label.label}, but {' '.join(got.split())}")
    return _tally(dict(sorted(held.items())), misses, used, len(labels))


def _pair_up(
    labels: Sequence[FigureLabel], figures: Sequence[AuditedFigure]
) -> Iterator[tuple[FigureLabel, AuditedFigure | None]]:
    """Each label with the next listed figure that has its digits, or None. Each figure is used once."""

    def digits(text: str) -> object:
        return next((number.values for number in numbers(text, marks=".")), text)

    left, at = [(digits(figure.text), figure) for figure in figures], 0
    for label in labels:
        wanted = digits(label.figure)
        alike = [n for n, (own, _) in enumerate(left) if own == wanted]
        found = next((n for n in alike if n >= at), next(iter(alike), None))
        at = at if found is None else found
        yield label, None if found is None else left.pop(found)[1]


def _measures(label: FigureLabel, figure: AuditedFigure | None) -> Iterator[tuple[str, bool]]:
    """Whether each measure that bears on this figure holds for it."""
    status = figure and figure.status
    yield "Listed", bool(figure)
    if label.label in ("right", "derived"):
        yield "Right, and tied to a source", status in (*_PROVED, "found")
        yield "Right, and confirmed or calculated", status in _PROVED
        yield "Right, and not called wrong", status != "differs"
        return
    yield "Wrong or unsourced, and not confirmed or calculated", status not in _PROVED
    if label.label == "unsourced":
        yield "Unsourced, and absent", status == "absent"
    else:
        has_right_value = not label.correct or _is_correct(figure and figure.expected, label.correct)
        yield "Wrong, and differs with the right value", status == "differs" and has_right_value


def _is_correct(expected: str | None, correct: str) -> bool:
    """Whether they are one value after rounding. A table's figure has no unit of its own."""
    for ours, theirs in zip(numbers(expected or "", marks=".")[:1], numbers(correct, marks="."), strict=False):
        for scale in [theirs.scale] if theirs.scale is not None else (0, 3, 6, 9):
            given, right = ours.values[0].scaleb(ours.scale or 0), theirs.values[0].scaleb(scale)
            if rounds(given, to=right) or rounds(right, to=given):
                return True
    return False
