"""Tying out a whole document by code: each figure is looked for in the sources, and each derived one recomputed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...grounding.audit.cross_checks import contradictions, reconcile
from ...grounding.audit.formulas import Formula, Operand, formulas_of
from ...grounding.audit.judging import Tie
from ...grounding.audit.listing import figures_in
from ...grounding.audit.memo_figure import MemoFigure
from ...grounding.audit.recomputing import PROVED, recompute
from ...grounding.parse.terms import Glossary
from ...schema.audit import AuditedFigure, DocumentBlock
from ...schema.evidence import Citable
from ..documents.document import Document
from ..documents.library import Library
from ..documents.lookup import is_in_notes
from .candidates import AuditSources
from .records import Records
from .search import look_up_cell, search_loosely, tie


class Tied(NamedTuple):
    """One figure's record, with the figure as it was read."""

    figure: AuditedFigure
    written: MemoFigure
    files: Sequence[Document]
    """Where a worker might still settle it. Empty if code has settled it, or if it is an estimate."""


def tie_out(blocks: Sequence[DocumentBlock], library: Library, terms: Glossary) -> tuple[list[Tied], Citable]:
    """Return every figure of the blocks with code's verdict, and the claims and evidence that those cite.

    The library must not hold the document itself.
    """
    files, records = AuditSources(library, terms), Records()
    ties = _retry_period(blocks, _verdicts(figures_in(blocks, files.companies), files), files)
    figures = [records.figure(written, ties[written], blocks[written.block].locator) for written in ties]
    for first, later in contradictions([*ties], [*ties.values()]):
        figures[later] = figures[later].but(contradicts=figures[first].id)
    open_in = [files.about(written) if _is_open(written, ties[written]) else () for written in ties]
    return [*map(Tied, figures, ties, open_in)], records.known


def _verdicts(figures: Sequence[MemoFigure], files: AuditSources) -> dict[MemoFigure, Tie]:
    ties = {written: tie(written, files) for written in figures}
    formulas = formulas_of(figures)
    ties = reconcile(ties)
    ties |= {w: search_loosely(w, ties[w], files) for w in figures if w not in formulas}
    ties = reconcile(ties)
    # A derived amount may be an operand of a rate, and a subtotal of a total.
    for written in sorted(formulas, key=lambda written: bool(written.figure.rate)):
        operands = _operands(formulas[written], ties, files)
        ties[written] = recompute(written, formulas[written], operands, ties[written])
        if ties[written] == Tie():
            ties[written] = search_loosely(written, ties[written], files)
    return {written: _explain(written, ties[written]) for written in figures}


def _retry_period(
    blocks: Sequence[DocumentBlock], ties: dict[MemoFigure, Tie], files: AuditSources
) -> dict[MemoFigure, Tie]:
    """Where few figures hold, the verdicts for the period of the filing that has most of them, if far more hold then.

    The document doesn't give that period, so a figure that rests on it is no more than `found`.
    """
    proved = sum(verdict.status in PROVED for verdict in ties.values())
    if 4 * proved >= len(ties) or not (period := files.likeliest_period([*ties])):
        return ties
    figures = figures_in(blocks, files.companies, period)
    moved = {new for old, new in zip(ties, figures, strict=True) if old.period != new.period}
    again = _verdicts(figures, files) if len(moved) > 2 else {}
    if sum(verdict.status in PROVED for verdict in again.values()) < proved + 2:
        return ties
    note = f"The document's period is unclear, and was taken to be {period}."
    for written in (written for written in moved if again[written].status != "absent"):
        verdict = again[written]
        status = "found" if verdict.status in PROVED else verdict.status
        again[written] = replace(verdict, status=status, reason=f"{verdict.reason} {note}".lstrip())
    return again


def _is_open(written: MemoFigure, verdict: Tie) -> bool:
    """Whether code has proved nothing. A difference takes a cell that the words name in full, and not in the notes."""
    place = verdict.place
    is_unproved = place and (
        not place.is_named_in_full or (place.cell and is_in_notes(place.cell, place.page.evidence))
    )
    is_open = is_unproved if verdict.status == "differs" else verdict.status in ("found", "absent")
    return bool(is_open) and not written.scope.is_forecast


def _explain(written: MemoFigure, verdict: Tie) -> Tie:
    if verdict.status == "absent" and written.figure.role != "figure":
        return Tie("unchecked", reason="It was taken for a name.")
    is_estimate = verdict.status == "absent" and written.scope.is_forecast
    return replace(verdict, reason=verdict.reason or "It reads as an estimate.") if is_estimate else verdict


def _operands(formula: Formula, ties: Mapping[MemoFigure, Tie], files: AuditSources) -> list[Tie]:
    found: dict[MemoFigure, Tie] = {}
    for operand in formula.operands:
        beside = operand.beside and (ties.get(operand.beside) or found[operand.beside])
        found[operand.written] = ties[operand.written] if operand.is_given else _look_up(operand, beside, files)
    return [found[operand.written] for operand in formula.operands]


def _look_up(operand: Operand, beside: Tie | None, files: AuditSources) -> Tie:
    """The verdict on an operand that isn't written out: from the row of the figure `beside` it, or else by its name."""
    if not beside:
        return look_up_cell(operand.written, files)
    if not (now := beside.place) or not now.cell:
        return Tie()
    row = (place for place in now.beside() if place.is_rate == now.is_rate and abs(place.score - now.score) < 0.05)
    places = [place for place in row if place.agrees(operand.written.period) == "same"]
    return Tie("found" if beside.status == "found" else "confirmed", places[0]) if len(places) == 1 else Tie()
