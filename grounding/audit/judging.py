"""The verdict on a document's figure, from the places in the sources that hold its digits or fit its words.

A figure is confirmed only by the check. It differs only if a place fits its words clearly better than any that holds
its value, and either a copying mistake explains the difference or the words name that place in full.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from ...schema.cells import FigureStatus
from ..match.figures import check_figure
from ..match.support import Support
from ..parse.calendars import agreement
from ..parse.terms import CHANGE, glossary
from .memo_figure import PROFITS, MemoFigure
from .source_places import Place
from .value_match import digits_of, holds, is_consistent, is_kind, is_same, lacks_unit, miscopy_cause, ratio

_LIKELY = {1: 0.9, 2: 0.45, 3: 0.1, 4: -0.4, 5: -0.9}
"""The score that a place needs, by the figure's significant digits. A long number is seldom a coincidence."""
_ANOTHER_ROW = {1: 1.4, 2: 0.65, 3: 0.45, 4: 0.25, 5: 0.1}
"""The same, for a row to show that the figure was taken from its neighbour."""
_CLEARLY = 0.3
_LOOKS_AHEAD = re.compile(r"(?i)\b(?:expect|estimat|anticipat|guidance|outlook|forecast|will\b|plan to|target)")
_LOSS = re.compile(r"(?i)\blos[st]|negative|deficit|\bred\b|minus")


@dataclass(frozen=True)
class Tie:
    """The verdict on one figure of the document, with the place or the formula that it is tied to."""

    status: FigureStatus = "absent"
    place: Place | None = None
    """Where the source gives it, or gives the right value."""
    reason: str = ""
    taken_from: Place | None = None
    """The cell or number that a wrong figure seems to have been taken from."""
    formula: str = ""
    operands: tuple["Tie", ...] = ()
    """For a figure that was recomputed: arithmetic with `{0}`, `{1}` and so on for these."""
    amount: Decimal | None = None
    result: str = ""
    """What the formula gives, written like the figure. `amount` is its size in whole units."""

    @property
    def score(self) -> float:
        return self.place.score if self.place else 0


def judge(written: MemoFigure, places: Sequence[Place], *, may_confirm: bool, may_differ: bool) -> Tie:
    """Return the verdict on a figure, given the places whose digits are like its own."""
    equal = [place for place in places if holds(written.figure, place)]
    likely = [place for place in equal if _is_likely(written, place) and not is_other_period(written, place)]
    likely.sort(key=lambda place: -_merit(written, place))
    confirmed = next((place for place in likely[:4] if may_confirm and _confirms(written, place)), None)
    copied = (place for place in equal if place.is_copied_by(written) and not is_other_period(written, place))
    if not confirmed and (original := next(copied, None)):
        return Tie("found", original)
    differences = [tie for tie in _differences(written, places, equal) if may_differ and _may_be_right(written, tie)]
    if any(map(_is_named_line, likely)):
        differences = [tie for tie in differences if tie.place and tie.place.is_named_in_full]
    rival = max(differences, key=lambda tie: _merit(written, tie.place), default=None)
    if rival and (not likely or _merit(written, rival.place) > _merit(written, likely[0]) + _margin(likely[0], rival)):
        return Tie("found", confirmed) if confirmed else rival
    if confirmed:
        return Tie("confirmed", confirmed)
    return _found(written, likely[0], may_differ=may_differ) if likely else Tie()


def weigh_against(written: MemoFigure, fitting: Place, found: Tie, elsewhere: Sequence[Place]) -> Tie:
    """Return the verdict, given the place that the words fit best, and what was `found` by the figure's digits.

    The places `elsewhere` have digits like the figure's.
    """
    if holds(written.figure, fitting):
        if _confirms(written, fitting):
            return Tie("confirmed", fitting)
        return found if found.status == "confirmed" else _found(written, fitting, may_differ=True)
    is_the_whole = fitting.is_rate and fitting.number.values[0] == 100  # Any share "of sales" fits that row.
    if is_the_whole or is_consistent(written.figure, fitting):
        return found if found.status in ("confirmed", "found") else Tie()
    differing = Tie("differs", fitting, miscopy_cause(written.figure, fitting) or _where_it_stands(written, elsewhere))
    doubted = Tie("found", found.place) if found.status == "confirmed" and fitting.is_in_statement else found
    if found.place and found.status == "differs":
        if is_same(found.place, fitting) and fitting.is_in_statement:
            return Tie("differs", fitting, found.reason)
        return differing if fitting.score > found.score + _CLEARLY and _is_plausible(written, differing) else found
    if found.place and found.status == "found" and _has_every_word(written, found.place, fitting):
        return found
    is_better = not found.place or fitting.score >= found.score + 2 * _margin(found.place, differing)
    return differing if found.status != "confirmed" and is_better and _is_plausible(written, differing) else doubted


def best_fitting(written: MemoFigure, places: Iterable[Place]) -> Place | None:
    """Return the place that has all the figure's key words and its period, if no other value fits as well."""
    fitting = [p for p in places if is_kind(written.figure, p) and p.agrees(written.period) == "same" and p.score > 0.6]
    fitting = [place for place in fitting if place.cell or place.is_change == (CHANGE in written.said.own.needed)]
    if not (best := max(fitting, key=lambda place: _merit(written, place), default=None)):
        return None
    near = best.match
    is_full = near.score >= 1 and near.lacking < 0.2 and near.shared - near.score < 0.35 and not near.is_other_part
    return best if is_full and all(p.score < best.score - 0.15 or is_same(p, best) for p in fitting) else None


def _has_every_word(written: MemoFigure, holding: Place, fitting: Place) -> bool:
    """Whether the value's place only has a longer name than the writer's, as "Intelligent Cloud" is for "Cloud"."""
    is_specific = written.said.own.needed - glossary().measures - {CHANGE} and digits_of(written.figure) > 2
    return bool(is_specific) and holding.match.own >= fitting.match.own and holding.match.lacking < 0.2


def _found(written: MemoFigure, place: Place, *, may_differ: bool) -> Tie:
    """The verdict where the value stands: `found`, unless the document calls it a profit and the source a loss."""
    said = written.said
    is_profit = said.own.needed & PROFITS and CHANGE not in said.own.needed and not said.negative
    if may_differ and is_profit and place.is_loss and not _LOSS.search(written.context) and place.score >= 1:
        return Tie("differs", place, "The source gives a loss.")
    note = f"It lacks its unit: the source gives {place.stated}." if lacks_unit(written.figure, place) else ""
    return Tie("found", place, note)


def _margin(holding: Place, differing: Tie) -> float:
    """By how much another place must fit better than the one that holds the value."""
    if holding.scale is None and differing.place and holding.number.values == differing.place.number.values:
        return -_CLEARLY  # Only the other gives its unit.
    if differing.taken_from and not (holding.cell and holding.is_dated) and is_same(holding, differing.taken_from):
        return 0  # Prose, or a table with no dates, often repeats the cell that the figure was taken from.
    near, other = holding.match, differing.place and differing.place.cell
    is_another = near.lacking >= 0.5 or (holding.cell and near.is_other_part)
    if holding.cell and other and "total" in holding.reader.fitter.said.own.optional:
        is_another = is_another or (other.label[:5].lower() == "total" != holding.cell.label[:5].lower())
    is_plain = holding.reader.is_whole_company and holding.cell and differing.place and differing.place.is_in_statement
    return 0.05 if is_another else 0.1 if is_plain else _CLEARLY


def _is_named_line(place: Place) -> bool:
    """Whether it is a statement's line whose whole label is in the figure's words, which name nothing else."""
    near = place.match
    return place.is_in_statement and near.own >= 1 and near.is_plain and near.extra < 0.05


def _is_plausible(written: MemoFigure, differing: Tie) -> bool:
    """A value of quite another size is likelier of another thing than wrong, unless the cause is known."""
    assert differing.place
    most = 2_000 if miscopy_cause(written.figure, differing.place) else 30 if differing.reason else Decimal("2.5")
    return 1 / Decimal(most) < ratio(written.figure, differing.place) < most


def _where_it_stands(written: MemoFigure, places: Iterable[Place]) -> str:
    """Where the figure's value does stand, if that is among words like its own."""
    taken = (place for place in places if place.match.shared >= 0.7 and holds(written.figure, place))
    if not (place := max(taken, key=lambda place: place.score, default=None)):
        return ""
    if is_other_period(written, place):
        return f"The document's figure is {place.when}'s."
    where = ", ".join((place.page.evidence.source, place.page.evidence.locator))
    if not (cell := place.cell):
        return f"The document's figure is something else in {where}."
    title = cell.title.partition(" · ")[0].rstrip(":") if place.match.is_other_part and len(cell.title) < 120 else ""
    return (
        f"The document's figure is from the row “{cell.label or cell.row}”{title and f' under “{title}”'} in {where}."
    )


def _is_likely(written: MemoFigure, place: Place) -> bool:
    digits, near = digits_of(written.figure), place.match
    if written.scope.is_forecast and written.scope.is_own_view and not _LOOKS_AHEAD.search(place.quote):
        return False  # A reported figure is no source for the writer's own estimate.
    more = 0.6 * (written.figure.bare and not written.is_measure and digits < 3)
    needed = _LIKELY[digits] + more + 0.6 * written.scope.is_forecast - 0.4 * (digits > 2 and near.shared >= 0.7)
    return near.shared > 0 and near.is_named and near.score >= needed


def _may_be_right(written: MemoFigure, difference: Tie) -> bool:
    """Whether the place can hold the right value. Someone else's forecast can only have been miscopied."""
    assert difference.place
    if written.scope.is_forecast:
        is_likely = not written.scope.is_own_view and difference.score >= 1
        return is_likely and bool(miscopy_cause(written.figure, difference.place))
    is_its_value = holds(written.figure, difference.place) or is_consistent(written.figure, difference.place)
    return not is_its_value and not is_other_period(written, difference.place)


def _merit(written: MemoFigure, place: Place | None) -> float:
    assert place
    return place.score + 0.1 * (place.agrees(written.period) == "same" and place.is_dated) + 0.05 * bool(place.cell)


def is_other_period(written: MemoFigure, place: Place) -> bool:
    """Return whether the place is for none of the periods that the figure may be for."""
    periods, calendar = written.scope.periods, place.page.calendar
    outcomes = {place.agrees(period) for period in periods}
    if "same" in outcomes or not outcomes:
        return False
    if written.scope.is_forecast and not place.cell and _LOOKS_AHEAD.search(place.quote):
        return False  # Guidance is not for the period that its filing reports on.
    # People call a year that ends in January 2020 "2019", whatever the company calls it.
    early = {f"{p.year + 1}-0{month}" for p in periods if p.year and not p.months for month in (1, 2)}
    if any(own.end[:7] in early and own.months in (None, 12) for own in place.periods):
        return False
    is_of_filing = any(agreement(period, calendar.but(end=""), calendar) != "other" for period in periods)
    if outcomes == {"other"} and (place.is_dated or not is_of_filing):
        return True
    return bool(place.cell or outcomes == {"other"}) and any(in_period(written, place))


def in_period(written: MemoFigure, place: Place) -> Iterator[Place]:
    """Yield the values beside the place that give its measure for the figure's own period."""
    for other in place.beside() if written.period and place.agrees(written.period) != "same" else ():
        if not is_kind(written.figure, other) or other.agrees(written.period) != "same":
            continue
        if other.cell or other.is_listed_with(place):
            is_same_measure = not other.cell or other.score >= place.score - 0.05
        else:
            is_alike = other.score >= place.score - 0.2 and other.is_change == (CHANGE in written.said.own.needed)
            is_same_measure = is_alike and Decimal("0.1") < ratio(written.figure, other) < 10
        if is_same_measure:
            yield other


def _confirms(written: MemoFigure, place: Place) -> bool:
    if not place.cell or written.scope.is_forecast or not place.match.is_plain:
        return False
    # A segment's name alone doesn't say which of its figures is meant.
    if not place.reader.fitter.said.own.needed - place.reader.parts or not place.reader.fitter.fit(place.cell).is_whole:
        return False
    cited = [Support.of(place.page.evidence, place.quote)]
    return check_figure(written.figure, place.reader.fitter.said, cited).status == "confirmed"


def _differences(written: MemoFigure, places: Iterable[Place], equal: Sequence[Place]) -> Iterator[Tie]:
    """A `differs` verdict for each place that would be the right one, had the writer made a common mistake."""

    def is_likely(place: Place) -> bool:
        shared = place.match.shared if digits_of(written.figure) > 2 else place.match.own
        is_chance = place.cell and place.match.is_other_part and digits_of(written.figure) < 3
        return shared >= 0.45 and not is_chance and _is_likely(written, place)

    # A long figure was not miscopied if it stands, as it is, among more of its words.
    in_time = (p for p in equal if digits_of(written.figure) > 2 and p.scale is not None and p.is_dated)
    most = max((p.match.shared for p in in_time if not is_other_period(written, p)), default=0)
    for place in (place for place in places if place not in equal and is_kind(written.figure, place)):
        if is_likely(place) and place.match.shared >= most and (cause := miscopy_cause(written.figure, place)):
            yield Tie("differs", place, cause)
    for place in equal:
        if is_other_period(written, place):
            cause = f"The document's figure is {place.when}'s."
            yield from (Tie("differs", other, cause, place) for other in in_period(written, place) if is_likely(other))
        elif place.cell and written.said.own.needed and not written.is_derived:
            rows = (
                (other, f"The document's figure is from the row “{place.cell.label or place.cell.row}”.")
                for other in place.in_column()
            )
            columns = (
                (other, f"The document's figure is from the column “{place.cell.column}”.") for other in place.beside()
            )
            # The words of another clause may tip the balance only where they name a part of the business.
            least = max(p.match.by_own_words for p in equal if p.cell and not is_other_period(written, p)) + 0.2
            for other, cause in (*rows, *columns):
                if _is_meant(written, other, place) and (place.reader.parts or other.match.by_own_words > least):
                    yield Tie("differs", other, cause, place)


def _is_meant(written: MemoFigure, other: Place, place: Place) -> bool:
    """Whether the words clearly mean the `other` cell of its table."""
    theirs, ours, digits = other.match, place.match, digits_of(written.figure)
    is_enough = theirs.score >= _ANOTHER_ROW[digits] and theirs.shared >= 0.5 and theirs.lacking < 0.5
    is_clear = theirs.score > ours.score + _CLEARLY and theirs.shared > ours.shared - 0.1
    # One plain word doesn't name a row that says more, as "goods" doesn't name "Cost of goods sold".
    is_clear = is_clear and (theirs.own >= 1 or theirs.extra < 0.3 or bool(place.reader.parts))
    is_clear = is_clear and not (theirs.is_other_part and digits < 3)
    # A short figure stands in many tables by chance, and a writer would notice one of quite another size.
    most = {1: 2, 2: 5, 3: 12}.get(digits, 1_000)
    is_near = other.cell and other.cell.column and 1 / Decimal(most) < ratio(written.figure, other) < most
    return bool(is_enough and is_clear and is_near and theirs.is_named and is_kind(written.figure, other))
