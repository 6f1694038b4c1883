"""The verdict on a figure whose own words led nowhere, from its digits and any words of its sentence.

It needs no understanding of the sentence, so it holds up under unfamiliar wording. It never confirms a figure.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..parse.terms import CHANGE, Glossary, Wording
from .judging import Tie, in_period, is_other_period
from .memo_figure import MemoFigure
from .source_places import Place
from .value_match import digits_of, holds, is_consistent, is_kind, miscopy_cause

_TO_FIND = {1: 1.4, 2: 0.5, 3: 0.3, 4: 0.1, 5: 0.1}
"""What a place must share with the sentence, by the figure's significant digits. A key word counts about 1."""
_TO_DIFFER = {1: 2.0, 2: 1.0, 3: 0.7, 4: 0.5, 5: 0.3}
"""The same, for a place to show that the figure was miscopied from it."""


def with_whole_sentence(written: MemoFigure, terms: Glossary) -> MemoFigure:
    """Return the figure, described by all the words of its sentence, or of its row and column."""
    own, words = written.said.own, terms.read(written.context.replace("(", ", "))
    needed = own.needed | {term for term in words.needed - {CHANGE} if not term[0].isdigit()}
    wording = Wording(needed, (own.optional | words.optional) - needed, own.stems)
    return replace(written, said=written.said._replace(own=wording))


def judge_loosely(written: MemoFigure, places: Sequence[Place], *, may_differ: bool) -> Tie:
    """Return the verdict on a figure `with_whole_sentence`, given the places whose digits are like its own."""
    digits = digits_of(written.figure)
    equal = [place for place in places if holds(written.figure, place) and not is_other_period(written, place)]
    if likely := [place for place in equal if place.in_common >= _TO_FIND[digits]]:
        return Tie("found", max(likely, key=lambda place: place.in_common + place.score))
    if not may_differ or (equal and digits > 3):
        return Tie()
    # Nor is it miscopied from a place with fewer of its words than one that has it as it is.
    least = max([_TO_DIFFER[digits], *(place.in_common for place in places if holds(written.figure, place))])
    suspects = _miscopy_verdicts(written, [place for place in places if place.in_common >= least])
    return max(suspects, key=lambda tie: tie.score, default=Tie())


def _miscopy_verdicts(written: MemoFigure, places: Sequence[Place]) -> Iterator[Tie]:
    """The places that it may have been miscopied from. Short numbers are often swapped or adjacent by chance."""
    figure = written.figure
    is_long = digits_of(figure) > (3 if figure.rate else 2)
    for place in (place for place in places if is_kind(figure, place)):
        if holds(figure, place):
            others = in_period(written, place) if place.cell and is_long else ()
            yield from (Tie("differs", other, f"The document's figure is {place.when}'s.", place) for other in others)
        elif _is_in_period(written, place) and not is_consistent(figure, place):
            is_telling = is_long or (not figure.rate and figure.values[0] == place.number.values[0])
            yield from [Tie("differs", place, cause)] if is_telling and (cause := miscopy_cause(figure, place)) else ()


def _is_in_period(written: MemoFigure, place: Place) -> bool:
    """If the figure has a period, a cell must state its own to count."""
    is_undated = written.period and place.cell and not place.is_dated
    return not is_undated and not is_other_period(written, place)
