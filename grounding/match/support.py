"""What a citation offers in support: its numbers, and the page around them that says how to read each."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import NamedTuple

from ...schema.cells import Cell, FigureCheck, Period
from ...schema.evidence import Claim, Evidence
from ..layout import cells_in
from ..parse.figures import Figure, figures, numbers, numerals, read
from ..parse.notation import decimal_marks, plain
from ..parse.periods import mentions
from ..parse.quotes import places
from ..parse.sentences import Description, descriptions
from ..parse.units import UnitLine, currencies, unit_lines

IN_PERCENT = "in percent"
"""How the unit line of a result that is a percent ends. Saved reports hold it, so it can't change."""
_COMPUTED = ("calculation", "query", "python")
_IN_PROSE = re.compile(r",? ?[a-zäöü]{2}|\.(?:\s|\Z)|[ぁ-ん人件台個。]")
_RATE = re.compile(r"(?i)%|per ?cent|prozent|pct|point|rate|margin|ratio|growth|share|quote|anteil|率")
_SIMPLE = re.compile(r"(?:[0-9]+|[0-9]{1,3}(?:,[0-9]{3})+)(?:\.[0-9]+)?")
_FULL_STOP = re.compile(r"(?<![A-Z])[.!?]\s+(?=[A-Z])|\n\n")
_REACH = 1_000
_LARGEST_PAGE = 30_000
"""Characters. A longer text is no page: its tables aren't read, and its figures can only be found."""
_NUMBER = r"(?:\d[\d_]{0,40}(?:\.\d{0,40})?|\.\d{1,40})(?:[eE][-+]?\d\d?)?"
_LITERAL = re.compile(rf"(?<![\w.]){_NUMBER}")
_THRESHOLD = re.compile(rf"(?i)(?:[<>]=?|[=!]=|\bbetween\s+(?:{_NUMBER})\s+and|\bbetween)\s*({_NUMBER})")
# Where a number picks, orders, rounds or rescales the data, and so can't be the output.
_STEERING = re.compile(
    rf"(?i)\b(?:limit|offset|(?:group|order)\s+by|interval)\s+\d+|\b(?:head|tail|nlargest|nsmallest|round)\(\d+\)"
    rf"|,\s*\d\s*\)|\w\[\d+\]|\.\d[f%]|[*/]\s*10*(?:\.0)?\b(?!\.)|\b10*(?:\.0)?\s*\*|\b(?:where|and|or|when)\s+[a-z_\"][\w.\"()]*\s*=\s*'?{_NUMBER}"
    r"|\b(?:then|else)\s+[01]\b(?!\.)|\d{4}-\d\d-\d\d"
)


class TypedNumbers(NamedTuple):
    """The numbers that a model typed into its own SQL, Python or tool call. Given back, they are not evidence."""

    literals: frozenset[Decimal] = frozenset()
    thresholds: frozenset[Decimal] = frozenset()
    """Those that the data was compared with. A claim may repeat one as a bound."""

    def holds(self, number: Figure) -> bool:
        shifts = (0, -2) if number.rate else (0, number.scale or 0)
        return number.role != "year" and any(v.scaleb(s) in self.literals for v in number.values for s in shifts)


@dataclass(frozen=True)
class Support:
    """One cited passage, result or claim, as the check reads it. Its numbers' positions are in `page`."""

    kind: str
    """An evidence's kind, or `claim` for a text that has passed the check already."""
    text: str
    quote: str = ""
    """A span of `text`. Empty for all of it."""
    heading: str = ""
    name: str = ""
    origin: str = ""
    """The source's name, place and date."""
    expression: str = ""
    id: str | None = None
    page_number: int | None = None
    page_cells: tuple[Cell, ...] = field(default=(), hash=False)
    verdicts: tuple[FigureCheck, ...] = field(default=(), hash=False)

    @classmethod
    def of(cls, item: Evidence | Claim, quote: str = "") -> "Support":
        """Return the support that `item` gives, limited to `quote` if there is one."""
        if isinstance(item, Claim):
            return cls("claim", item.text, id=item.id, verdicts=item.figures)
        origin = " ".join(filter(None, (item.source, item.date, item.url)))
        place = (item.source, origin, item.expression or "", item.id, item.page)
        return _already_read(cls(item.kind, item.text, quote, item.heading, *place, item.cells))

    def unquoted(self) -> "Support":
        """Return the same support with all of its text counting as quoted."""
        return _already_read(replace(self, quote="")) if self.quote else self

    @property
    def computed(self) -> bool:
        return self.kind in _COMPUTED

    @property
    def in_percent(self) -> bool:
        """Whether it is a result that is a percent already."""
        return self.computed and self.heading.endswith(IN_PERCENT)

    @cached_property
    def typed(self) -> TypedNumbers:
        if self.kind == "tool":
            return _typed_in_arguments(self.expression)
        return _typed_in_code(self.expression) if self.kind in ("query", "python") else TypedNumbers()

    @cached_property
    def page(self) -> str:
        return plain(f"{self.heading}\n{self.text}")

    @cached_property
    def marks(self) -> str:
        return "." if self.computed else decimal_marks(self.page)

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        """Each place where the quote stands in `text`."""
        if self.kind == "calculation":  # Its name is the model's.
            return [(self.text.rfind("=") + 1, len(self.text))]
        return places(self.quote, self.text) if self.quote else [(0, len(self.text))]

    @cached_property
    def cells(self) -> Sequence[Cell]:
        if self.page_cells or self.kind in ("claim", "user", "calculation") or len(self.text) > _LARGEST_PAGE:
            return self.page_cells
        return _cells_in(self.text, self.heading)

    def cell_of(self, number: Figure) -> Cell | None:
        """Return the table cell in which `number` stands, if any."""
        start, end = (at - len(self.heading) - 1 for at in number.digits)
        n = bisect_right(self._in_text_order, start, key=lambda cell: cell.span[0]) - 1
        return self._in_text_order[n] if n >= 0 and end <= self._in_text_order[n].span[1] else None

    @cached_property
    def _in_text_order(self) -> list[Cell]:
        return sorted(self.cells, key=lambda cell: cell.span)

    def verdict_on(self, number: Figure) -> FigureCheck | None:
        return next((v for v in self.verdicts if v.start == number.start - 1 and not v.is_date), None)

    def description(self, number: Figure) -> Description:
        """Return what the sentence around `number` says of it."""
        low = max(len(self.heading) + 1, number.start - _REACH // 2)
        start = max((stop.end() for stop in _FULL_STOP.finditer(self.page, low, number.start + 1)), default=low)
        stop = _FULL_STOP.search(self.page, number.end, number.end + _REACH // 2)
        end = stop.start() if stop else number.end + _REACH // 2
        start, end = (low, None) if self.kind == "claim" else (start, end)
        sentence = self.page[start:end].replace("\n", " ")
        return _descriptions(sentence, self.marks).get(number.start - start, Description())

    @cached_property
    def _numerals(self) -> list[re.Match[str]]:
        shift = len(self.heading) + 1
        return [match for low, high in self.spans for match in numerals(self.page, low + shift, high + shift)]

    @cached_property
    def _leads(self) -> list[int | None]:
        """Each numeral's first three digits, where that is all it takes to rule it out."""
        return [_leading_digits(match[0]) if _SIMPLE.fullmatch(match[0]) else None for match in self._numerals]

    @cached_property
    def quoted(self) -> list[Figure]:
        return read(self._numerals, self.marks)

    def near(self, value: Decimal, *, exactly: bool = False) -> Iterator[Figure]:
        """Yield the quoted numbers that `value` might be a rounding of, at any scale, unless a model typed them."""
        digits = f"{value.normalize():f}".replace(".", "").strip("0")
        lead, slack = _leading_digits(digits), 0 if exactly else 10 ** max(0, 3 - len(digits))
        for n, (match, other) in enumerate(zip(self._numerals, self._leads, strict=True)):
            close = lead is None or other is None or abs(lead - other) <= slack or (digits == "1" and not exactly)
            if close and match.lastgroup != "date":
                # With the next, which may end a range and give it its unit.
                pair = [m for m in self._numerals[n : n + 2] if 0 <= m.start() - match.start() < len(match[0]) + 16]
                for number in read(pair, self.marks):
                    if number.digits[0] < match.end():
                        yield from map(self._as_in_its_cell, filter(self._is_evidence, (number, *number.others)))

    def _is_evidence(self, number: Figure) -> bool:
        joined = re.search(r"\d \d", number.text) and self._spaces_split_cells
        return number.role not in ("code", "day") and not joined and not self.typed.holds(number)

    def _as_in_its_cell(self, number: Figure) -> Figure:
        """In `5,144 $ 20.1`, the sign belongs to the cell before."""
        cell = self.cell_of(number) if number.currency else None
        trailing = number.text[1:2] == " " and self.page[number.start - 2 : number.start - 1].isdigit()
        may_be_share = trailing and re.search(r"\.\d\Z", number.text) and re.search(r"(?i)percent (?:to|of)", self.page)
        return number._replace(currency=frozenset()) if may_be_share or (cell and not currencies(cell.text)) else number

    @cached_property
    def _spaces_split_cells(self) -> bool:
        """Among numbers grouped by commas, a space can only separate two cells."""
        return self.computed or (self.marks == "." and bool(re.search(r"\d,\d{3}", self.page)))

    @cached_property
    def quoted_periods(self) -> list[Period]:
        return [m.period for low, high in self.spans for m in mentions(plain(self.text[low:high]))]

    @cached_property
    def own_periods(self) -> list[Period]:
        """Those of its heading, its name and its quoted cells."""
        said = f"{self.heading} ; {self.origin} ; {'' if self.kind == 'calculation' else self.expression}"
        cells = (c for c in self.cells if any(low <= c.span[0] < high for low, high in self.spans))
        return [*(mention.period for mention in mentions(plain(said))), *{cell.period for cell in cells}]

    @cached_property
    def periods(self) -> list[Period]:
        """All that the passage names, in the quote or not."""
        return [*self.own_periods, *self.unquoted().quoted_periods, *{cell.period for cell in self.cells}]

    @cached_property
    def years(self) -> set[int]:
        return {year for period in self.periods for year in (period.year, period.end_year) if year}

    @cached_property
    def currencies(self) -> frozenset[str]:
        return currencies(self.page)

    @cached_property
    def speaks_of_rates(self) -> bool:
        return bool(_RATE.search(self.page))

    def in_prose(self, number: Figure) -> bool:
        """Return whether `number` stands in a sentence, and not in a table's row."""
        return not self.computed and bool(_IN_PROSE.match(self.page, number.end)) and "|" not in self.line(number)

    def line(self, number: Figure) -> str:
        before = self.page[max(0, number.start - _REACH) : number.start].rpartition("\n")[2]
        return before + self.page[number.start : number.start + _REACH].partition("\n")[0]

    @cached_property
    def units(self) -> list[UnitLine]:
        """The unit lines of the page, any of which may govern a number whose cell doesn't say."""
        found = unit_lines(self.page)
        # A book's worth of unit lines says no more than one of each kind.
        return found if len(found) < 50 else list({unit._replace(at=0) for unit in found})


@lru_cache(maxsize=8)
def _already_read(support: Support) -> Support:
    """An equal one whose properties are cached already, as when a calculation and its claim cite one passage."""
    return support


@lru_cache(maxsize=64)
def _descriptions(sentence: str, marks: str) -> dict[int, Description]:
    amounts = [number for number in numbers(sentence, marks=marks) if number.role == "figure" and not number.time]
    return descriptions(sentence, amounts[:100])


@lru_cache(maxsize=32)
def _cells_in(text: str, heading: str) -> list[Cell]:
    return cells_in(text, heading=heading)


def _leading_digits(written: str) -> int | None:
    digits = written.replace(",", "").replace(".", "").lstrip("0")
    return int(digits[:3].ljust(3, "0")) if digits else None


@lru_cache(maxsize=64)
def _typed_in_code(code: str) -> TypedNumbers:
    rest = _STEERING.sub(" ", _THRESHOLD.sub(" ", code))
    strings = re.findall(r"'[^'\n]*'|\"[^\"\n]*\"", rest)
    in_strings = [value for string in strings for figure in figures(string) for value in figure.values]
    literals = frozenset([*map(_literal_value, _LITERAL.findall(rest)), *in_strings])
    return TypedNumbers(literals, frozenset(map(_literal_value, _THRESHOLD.findall(code))))


@lru_cache(maxsize=64)
def _typed_in_arguments(call: str) -> TypedNumbers:
    """The numbers in the arguments of a call that is written as `name({...})`."""
    found = [number for number in numbers(call.partition("(")[2], marks=".") if number.role not in ("year", "day")]
    return TypedNumbers(frozenset(value.scaleb(s) for n in found for value in n.values for s in (0, n.scale or 0)))


def _literal_value(literal: str) -> Decimal:
    return Decimal(literal.replace("_", ""))
