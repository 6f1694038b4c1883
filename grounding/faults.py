"""What code can prove wrong in a text's numbers, given what it cites. Claims and statements share this."""

import re
from collections.abc import Sequence

from .echoes import typed
from .figures import Figure, numbers, years
from .matching import Fit, fit, scales
from .notation import plain
from .periods import Period
from .sentences import RELATIVE, sentence_years
from .support import Support
from .units import unit_lines

SCALE_NAMES = {3: "thousands", 6: "millions", 9: "billions", 12: "trillions"}
_MOST_MATCHES = 50
_MISSES = {
    Fit.SCALE: "{said} has the wrong scale: the source has {source}{unit}.",
    Fit.RATE: "{said} has the wrong unit: the source has {source}.",
    Fit.CURRENCY: "{said} has the wrong currency: keep the one that the source has for {source}.",
    Fit.PRECISION: "{said} is more precise than the source's {source}. Write it as the source does, or calculate it.",
    Fit.SIGN: "{said} has the opposite sign to {source}. Give the direction in words, or mend the sign.",
}


def number_fault(text: str, cited: Sequence[Support], *, query: str = "", label: str = "") -> str | None:
    """The first of `text`'s figures or dates that `cited` disproves or lacks. `label` is a cell's row and column."""
    text, label = plain(text), plain(label)
    found = numbers(text)
    said_of = sentence_years(text, found)
    context = Support("claim", f"{query}\n{label}")
    labelled = years(numbers(label))
    for number in found:
        if number.role == "label" and any(set(number.values) & s.mentioned for s in (*cited, context)):
            continue
        if number.role in ("figure", "label"):
            said = said_of.get(number.start) or (set[int]() if years(found) or RELATIVE.search(text) else labelled)
            fiscal = bool(re.search(r"(?i)fiscal|\bFY|geschäftsjahr|年度", f"{text} {label}"))
            faults = [_figure_fault(reading, said, fiscal, cited) for reading in _readings(number, text, label)]
            if all(faults) and not _holds_as_cells(number, cited):
                return faults[0]
    return _date_fault(found, cited)


def is_supported(number: Figure, cited: Sequence[Support]) -> bool:
    return not _figure_fault(number, set(), False, cited) or _holds_as_cells(number, cited)


def _readings(number: Figure, text: str, label: str) -> list[Figure]:
    """A figure with no unit of its own may take one from its sentence, or a cell from its row and column."""
    if number.scale is not None or number.rate:
        return [number]
    stated = {unit.scale for unit in unit_lines(f"{label}\n{text}")}
    # With none in its label, a cell's unit may be in the table's title.
    implied = [number._replace(scale=scale) for scale in stated or (SCALE_NAMES if label else ())]
    if label and number.bare:
        implied += [number._replace(rate=rate) for rate in ("percent", "points", "basis points")]
    return [*implied, number] if stated else [number, *implied]


def _holds_as_cells(number: Figure, cited: Sequence[Support]) -> bool:
    """Whether the other way to read it holds: `199 272` as two numbers, or the start of a range as it stands."""
    parts = [other for other in number.others if not re.search(r"\d \d", other.text)]
    digits = [len(re.findall(r"\d", "".join(n.text for n in group))) for group in (parts, [number])]
    return digits[0] == digits[1] and bool(parts) and all(is_supported(part, cited) for part in parts)


def _figure_fault(said: Figure, said_of: set[int], fiscal: bool, cited: Sequence[Support]) -> str | None:
    best, miss = Fit.NONE, ""
    periods: list[Period] = []
    for source in cited:
        if said.hedge in ("over", "under") and _is_threshold(said, source):
            return None
        for number in source.near(said.values[0]):
            if (outcome := fit(said, number, source)) == Fit.FITS:
                period = source.period(number) if said_of and len(periods) < _MOST_MATCHES else None
                if period is None or not _disproves(period, said_of, fiscal, source, number):
                    return None
                periods.append(period)
            elif outcome > best:
                best, miss = outcome, _miss(outcome, said, number, source)
    if periods:
        return (
            f"The source gives {said.text} for {_listed(periods[0].own)}, not {_listed(said_of)}. "
            "Take that year's figure, or put each figure's own year beside it."
        )
    return miss or _absence(said, cited)


def _is_threshold(said: Figure, source: Support) -> bool:
    thresholds = typed(source.expression).thresholds if source.kind in ("query", "python") else frozenset[object]()
    shifts = (0, -2) if said.rate else (said.scale or 0,)
    return any(value.scaleb(shift) in thresholds for value in said.values for shift in shifts)


def _disproves(period: Period, said_of: set[int], fiscal: bool, source: Support, number: Figure) -> bool:
    if said_of & period.own or (fiscal and said_of & period.fiscal):
        return False
    if source.kind != "claim":  # A row's label may name a year of its own: `Notes due 2030`.
        said_of = said_of - years(numbers(source.line(number)))
    # A year from elsewhere in the passage may date something else in the sentence. A row's own year leaves no doubt.
    return bool(said_of) and (bool(said_of & period.others) or not said_of & source.years or not period.others)


def _miss(outcome: Fit, said: Figure, number: Figure, source: Support) -> str:
    stated = scales(number, source, money=bool(said.currency)) if number.scale is None else None
    names = " or ".join(SCALE_NAMES[scale] for scale in sorted(stated or ()) if scale in SCALE_NAMES)
    return _MISSES[outcome].format(said=said.text, source=number.text, unit=f", in {names}" if names else "")


def _absence(said: Figure, cited: Sequence[Support]) -> str:
    for source in cited:
        if source.kind in ("query", "python") and typed(source.expression).echoes(said):
            return f"{said.text} was typed into the code, so its output is no evidence for it. Cite where it came from."
        if source.kind == "passage" and source.quote and len(source.text) < 20_000:
            whole = Support(source.kind, source.text, heading=source.heading)
            if any(said.values == number.values for number in whole.near(said.values[0])) and is_supported(
                said, [whole]
            ):
                return f"{said.text} is in the evidence but not in the quote. Quote the words that hold it too."
    if all(source.kind == "claim" for source in cited):
        return f"{said.text} is not in the claims cited. Give a figure as they do, or honestly rounded."
    return (
        f"{said.text} is not in what the claim cites. Copy the source's figure or round it honestly; "
        "if it is derived, get it from calculate and cite the result."
    )


def _date_fault(found: list[Figure], cited: Sequence[Support]) -> str | None:
    """A date that the sources lack is disproved only if the quotes give another in its place."""
    said, read = years(found), [source for source in cited if not source.computed]
    if said and any(number.role == "figure" for number in found) and not any(said & s.years for s in cited):
        given = years([number for source in read for number in source.quoted])
        # "Up on the prior year" speaks of a year that it doesn't name, and so does a year that ends in January.
        implied = any(RELATIVE.search(source.page) or re.search(r"\b(?:Jan|Feb)", source.page) for source in cited)
        if given and not (implied and any(abs(a - b) == 1 for a in said for b in given)):
            return f"{_listed(said)} is nowhere in what is cited, which speaks of {_listed(given)}."
    for day in (number for number in found if number.role == "day" and number.values[0] > 12):
        unknown = not any(day.values[0] in source.mentioned for source in cited)
        if unknown and any(number.role == "day" for source in read for number in source.quoted):
            return f"The day {day.text} is nowhere in what is cited. Give the date as the source does."
    return None


def _listed(found: set[int]) -> str:
    return " and ".join(map(str, sorted(found)[:6]))
