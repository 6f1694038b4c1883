"""What a citation offers in support: its numbers, and the page around them that says how to read each."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache

from ..schema.evidence import Claim, Evidence
from .echoes import typed
from .figures import Figure, numerals, read, years
from .notation import decimal_marks, plain
from .periods import Period, column_period
from .quotes import places
from .sentences import sentence_years
from .units import UnitLine, currencies, unit_lines

_COMPUTED = ("calculation", "query", "python")
_IN_PROSE = re.compile(r",? ?[a-zäöü]{2}|\.(?:\s|\Z)|[ぁ-ん人件台個。]")
_RATE = re.compile(r"(?i)%|per ?cent|prozent|pct|point|rate|margin|ratio|growth|share|quote|anteil|率")
_SIMPLE = re.compile(r"(?:[0-9]+|[0-9]{1,3}(?:,[0-9]{3})+)(?:\.[0-9]+)?")
_REACH = 1_000


@dataclass(frozen=True)
class Support:
    kind: str
    """An evidence's kind, or `claim` for a text that has passed the check already."""
    text: str
    quote: str = ""
    """A span of `text`. Empty for all of it."""
    heading: str = ""
    origin: str = ""
    """The source's name, place and date."""
    expression: str = ""

    @classmethod
    def of(cls, item: Evidence | Claim, quote: str = "") -> "Support":
        if isinstance(item, Claim):
            return cls("claim", item.text)
        origin = " ".join(filter(None, (item.source, item.date, item.url)))
        return _shared(cls(item.kind, item.text, quote, item.heading, origin, item.expression or ""))

    @property
    def computed(self) -> bool:
        return self.kind in _COMPUTED

    @property
    def in_percent(self) -> bool:
        """Whether it is a result that is a percent already."""
        return self.computed and self.heading.endswith("in percent")

    @cached_property
    def page(self) -> str:
        return plain(f"{self.heading}\n{self.text}")

    @cached_property
    def marks(self) -> str:
        return "." if self.computed else decimal_marks(self.page)

    @cached_property
    def _numerals(self) -> list[re.Match[str]]:
        """Those in the quote, in each place where it stands."""
        shift = len(self.heading) + 1
        spans = places(self.quote, self.text) if self.quote else [(0, len(self.text))]
        if self.kind == "calculation":  # Its name is the model's.
            spans = [(self.text.rfind("=") + 1, len(self.text))]
        return [match for low, high in spans for match in numerals(self.page, low + shift, high + shift)]

    @cached_property
    def _leads(self) -> list[int | None]:
        """Each numeral's first three digits, where that is all it takes to rule it out."""
        return [_lead(match[0]) if _SIMPLE.fullmatch(match[0]) else None for match in self._numerals]

    @cached_property
    def quoted(self) -> list[Figure]:
        return read(self._numerals, self.marks)

    def near(self, value: Decimal, *, exactly: bool = False) -> Iterator[Figure]:
        """Each reading of the quoted numbers that `value` might be a rounding of, less any that a model typed."""
        digits = f"{value.normalize():f}".replace(".", "").strip("0")
        lead, slack = _lead(digits), 0 if exactly else 10 ** max(0, 3 - len(digits))
        for n, (match, other) in enumerate(zip(self._numerals, self._leads, strict=True)):
            close = lead is None or other is None or abs(lead - other) <= slack or (digits == "1" and not exactly)
            if close and match.lastgroup != "date":
                # With the next, which may end a range and give it its unit.
                pair = [m for m in self._numerals[n : n + 2] if 0 <= m.start() - match.start() < len(match[0]) + 16]
                for number in read(pair, self.marks):
                    if number.digits[0] < match.end():
                        yield from filter(self._counts, (number, *number.others))

    def _counts(self, number: Figure) -> bool:
        if self.kind in ("query", "python") and typed(self.expression).echoes(number):
            return False
        joined = re.search(r"\d \d", number.text) and self._parted
        return number.role not in ("code", "day") and not joined

    @cached_property
    def _parted(self) -> bool:
        """Among numbers grouped by commas, a space can only part two cells."""
        return self.computed or (self.marks == "." and bool(re.search(r"\d,\d{3}", self.page)))

    @cached_property
    def mentioned(self) -> set[Decimal]:
        """Every run of digits in the passage, its heading or its source's name: where dates and names may come from."""
        return set(map(Decimal, set(re.findall(r"\d{1,9}", f"{self.page} {self.origin}"))))

    @cached_property
    def years(self) -> set[int]:
        """The years that the passage names or spans."""
        text = f"{self.page} {self.origin} {'' if self.kind == 'calculation' else self.expression}"
        named = {int(year) for year in re.findall(r"(?<!\d)(?:19|20)\d\d", text)}
        named |= {2000 + int(year) for year in re.findall(r"(?:\bFY?|[Ff]iscal|'|\b20\d\d[-–/]) ?(\d\d)(?!\d\d)", text)}
        for low, high in re.findall(r"\b(20\d\d) ?(?:[-–]|to|through|bis) ?(20\d\d)\b", text):
            named.update(range(int(low), int(high)))
        return named

    @cached_property
    def currencies(self) -> frozenset[str]:
        return currencies(self.page)

    @cached_property
    def speaks_of_rates(self) -> bool:
        return bool(_RATE.search(self.page))

    def in_prose(self, number: Figure) -> bool:
        return not self.computed and bool(_IN_PROSE.match(self.page, number.end)) and "|" not in self.line(number)

    def line(self, number: Figure) -> str:
        before = self.page[max(0, number.start - _REACH) : number.start].rpartition("\n")[2]
        return before + self.page[number.start : number.start + _REACH].partition("\n")[0]

    def units(self, number: Figure, *, money: bool) -> list[UnitLine]:
        """The unit lines that may govern `number`: those of its own table if that shows, or else all."""
        stated = [unit for unit in self._units if not (money and unit.of_counts)]
        if len({unit.scale for unit in self._units}) < 2:
            return stated
        start = self._table_starts[max(0, bisect_left(self._table_starts, number.start) - 1)]
        own = [unit for unit in self._units if start <= unit.at < number.start]
        if any(not unit.of_counts for unit in own):
            return [unit for unit in stated if unit in own or unit.footnote or unit.of_counts]
        return own + stated

    @cached_property
    def _units(self) -> list[UnitLine]:
        found = unit_lines(self.page)
        # A book's worth of unit lines says no more than one of each kind.
        return found if len(found) < 50 else list({unit._replace(at=0) for unit in found})

    @cached_property
    def _table_starts(self) -> list[int]:
        """The sentences that introduce a table."""
        introduction = r"(?m)^(?=[^\n]{0,400}\bfollow(?:s|ing)\b)|(?<=\n\n)"
        return [0, *(match.start() for match in re.finditer(introduction, self.page))]

    def period(self, number: Figure) -> Period | None:
        """The year that this source gives `number`, if it leaves no doubt."""
        if self.kind == "claim" and len(self.quoted) < 100:
            own = self._said_of.get(number.start)
            return Period(own, years(self.quoted) - own, set()) if own else None
        return column_period(self.page, number, self.marks)

    @cached_property
    def _said_of(self) -> dict[int, set[int]]:
        return sentence_years(self.page, self.quoted)


@lru_cache(maxsize=8)
def _shared(support: Support) -> Support:
    """An equal one that has been read already, as when a calculation and its claim cite one passage."""
    return support


def _lead(written: str) -> int | None:
    digits = written.replace(",", "").replace(".", "").lstrip("0")
    return int(digits[:3].ljust(3, "0")) if digits else None
