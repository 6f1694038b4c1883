"""Comparing a document's figures with each other: what its neighbours show of one, and where two contradict."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence

from ..parse.terms import CHANGE, glossary
from .judging import Tie
from .memo_figure import MemoFigure, groups_of
from .scopes import PART
from .source_places import Place
from .value_match import digits_of, holds, is_same


def reconcile(ties: Mapping[MemoFigure, Tie]) -> dict[MemoFigure, Tie]:
    """Return the verdicts, after each that is absent or differs is compared with its neighbours that have a source."""
    mended = dict(ties)
    for group in groups_of(ties):
        tied = [(w, place) for w in group if (place := ties[w].place) and ties[w].status in ("confirmed", "found")]
        for written in (w for w in group if ties[w].status in ("absent", "differs")):
            mended[written] = _in_neighbours_row(written, tied) or _unless_a_neighbours(ties[written], tied)
    return mended


def _in_neighbours_row(written: MemoFigure, tied: Sequence[tuple[MemoFigure, Place]]) -> Tie | None:
    """A comparative, as in "up from 5", is likeliest to stand in the row of the figure that it goes with."""
    own = written.said.own.needed
    if written.position or (own and not written.is_base):
        return None
    row = (place for w, now in tied if now.cell and own <= w.said.own.needed for place in now.beside())
    held = (p for p in row if holds(written.figure, p) and (not written.is_base or p.agrees(written.period) == "same"))
    return next((Tie("found", place) for place in held), None)


def _unless_a_neighbours(verdict: Tie, tied: Sequence[tuple[MemoFigure, Place]]) -> Tie:
    """A figure doesn't differ from a value that a neighbour gives rightly: it is of something else."""
    if not (right := verdict.place) or not any(holds(written.figure, right) for written, _ in tied):
        return verdict
    return Tie("found", verdict.taken_from) if verdict.taken_from else Tie()


def contradictions(figures: Sequence[MemoFigure], ties: Sequence[Tie]) -> list[tuple[int, int]]:
    """Return the positions of each two figures that measure the same thing, and differ by more than rounding."""
    alike: defaultdict[Hashable, list[int]] = defaultdict(list)
    for n, (written, tie) in enumerate(zip(figures, ties, strict=True)):
        for key in _keys(written, tie) if written.is_measure and not written.scope.is_forecast else ():
            alike[key].append(n)
    pairs: dict[int, int] = {}
    for first, *later in alike.values():
        for n in later:
            # Two figures that each have a source are of two things, however alike their words.
            are_sourced = all(ties[k].status in ("confirmed", "calculated", "found") for k in (first, n))
            one, other = ties[first].place, ties[n].place
            are_two = are_sourced or (one and other and not is_same(one, other))
            # In one sentence or table, a writer sees both, and means two things.
            if not are_two and figures[first].group != figures[n].group and _disagree(figures[first], figures[n]):
                pairs.setdefault(n, first)
    return sorted((first, n) for n, first in pairs.items())


def _keys(written: MemoFigure, tie: Tie) -> Iterator[Hashable]:
    """What a figure measures: by its place in the sources, and by its words."""
    said = written.said
    if tie.place:
        yield tie.place.page.evidence.id, tie.place.number.start
    if said.own.needed - {CHANGE} and (CHANGE not in said.own.needed or digits_of(written.figure) > 1):
        period = written.period
        when = period and (period.any_year, period.quarter if period.months not in (None, 12) else None)
        kind = (written.figure.rate, bool(written.figure.currency), written.is_base and not period)
        yield written.company, said.own.needed - _company_terms(written), _parts(written), when, kind


def _company_terms(written: MemoFigure) -> frozenset[str]:
    return glossary().read(" , ".join(written.scope.companies)).terms - glossary().measures


def _parts(written: MemoFigure) -> frozenset[str]:
    """The names in its sentence, and its sub-heading, which may make it a segment's."""
    proper = [name for name in written.said.names if " " in name or not written.sentence.lstrip().startswith(name)]
    proper += PART.findall(written.sentence, 0, written.figure.start)
    names = glossary().read(" , ".join(proper)).needed | (written.said.background if written.label else set[str]())
    return names - written.said.own.terms - glossary().measures - glossary().grouping - _company_terms(written)


def _disagree(one: MemoFigure, other: MemoFigure) -> bool:
    if one.figure.is_bound or other.figure.is_bound:
        return False
    unitless = any(written.label and written.figure.scale is None for written in (one, other))
    shifts = range(-9, 10, 3) if unitless else (0,)
    return all(abs(one.amount.scaleb(n) - other.amount) > max(one.step.scaleb(n), other.step) / 2 for n in shifts)
