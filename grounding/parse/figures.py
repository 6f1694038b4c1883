"""Reading the numbers in a text, and telling figures from years, dates and names."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Literal, NamedTuple

from .notation import AND_A_HALF, FRACTION, MIXED, decimal_marks, mixed_number, myriads, plain, spelled_number, values
from .periods import DATE, YEAR
from .terms import is_measure
from .vocabulary import (
    CURRENCIES,
    CURRENCY,
    DESIGNATORS,
    HEDGES,
    LETTER,
    LETTER_SCALES,
    NUMBER_WORDS,
    OPENERS,
    RATES,
    SCALES,
    Hedge,
    Rate,
    either,
    meaning,
)

Role = Literal[
    "figure",
    "label",  # may be a name or a count (Boeing 737), so it must be somewhere in the source
    "name",  # Note 14, top 3: in a source it may still be a count
    "code",  # 10-K, Q3, 53rd: never a quantity
    "year",
    "day",
]


class Figure(NamedTuple):
    """A number in a text, with its unit and the words beside it. `role` tells an amount from a year or a name."""

    text: str
    """As written, with its sign, currency and unit."""
    start: int
    end: int
    digits: tuple[int, int]
    """Where the number itself starts and ends."""
    values: tuple[Decimal, ...]
    """Without sign or scale. Two where the text doesn't show how to read `1.234`."""
    role: Role = "figure"
    scale: int | None = None
    """The power of ten that a word beside it gives."""
    rate: Rate | None = None
    currency: frozenset[str] = frozenset()
    sign: int = 0
    hedge: Hedge | None = None
    time: str = ""
    """The unit, if it is a length of time: `day`, `week`, `month`, `quarter` or `year`."""
    others: tuple["Figure", ...] = ()
    """Other ways to read it: `199 272` may be two cells, and the 5 of `5 to 6 million` may be a plain 5."""

    @property
    def bare(self) -> bool:
        return self.scale is None and not self.rate and not self.currency

    @property
    def is_bound(self) -> bool:
        return self.hedge in ("over", "under")

    @property
    def is_count(self) -> bool:
        """Whether it is a whole length of time or a small number in words, which needn't measure anything."""
        whole_time = bool(self.time) and self.text.replace("-", "").isalnum()
        return whole_time or (self.bare and self.text.isalpha() and self.values[0] <= 12)


_END = rf"(?:(?![{LETTER}])|(?<![{LETTER}]))"
_WHOLE = r"(?![.,]?\d)"
_WORD = either(NUMBER_WORDS)
_MYRIAD = r"(?:\d[\d,]{0,9}(?:\.\d{1,6})?|[一二三四五六七八九十])(?:[〇一二三四五六七八九十百千]\d{0,3}){0,7}"
_NUMBER = re.compile(
    rf"""(?=[\d.一二三四五六七八九十]|{FRACTION}|\b[adefnostvzADEFJMNOSTVZ])(?:
    (?P<date>{DATE}|\d\d?:\d\d(?::\d\d)?(?!\d))
    |(?P<mixed>{MIXED})
    |(?P<years>{YEAR}[/–-]\d\d(?![\d%]|[.,]\d))
    |(?P<model>(?<![$€£])[1-9]\d\d-\d\d?(?![\d%]|[.,]\d))
    |(?P<myriads>(?![\d,.]{{1,20}}(?:[百千]万|十億))(?:{_MYRIAD}[兆億亿万]){{1,3}}(?:\d[\d,]{{0,4}}(?:千|(?=[円人件個台株]|ドル)))?)
    |(?P<spaced>[1-9]\d{{0,2}}(?:\ \d{{3}}){{1,7}}(?:[.,]\d\d?)?{_WHOLE})
    |(?P<digits>(?:\d{{1,40}}|(?<![\w.)])\.\d{{1,40}})(?:[.,]\d{{1,40}}|['\xa0]\d{{3}}(?!\d)){{0,12}}(?:[eE][-+]\d\d?\b|e\d\d?\b)?)
    |(?P<words>(?i:{_WORD}(?:\shundred(?:\s(?:and\s)?{_WORD})?)?(?:(?<=ty)[\s-]{_WORD})?(?:{AND_A_HALF})?)\b))""",
    re.VERBOSE,
)
_BEFORE = re.compile(
    rf"""(?:(?<![{LETTER}])(?P<denied>(?:no|(?:can)?not|never|nicht|[a-z]+n't)\s(?:be\s)?)?(?P<hedge>{either(HEDGES)})\s?)?
    (?P<own>(?P<sign>(?<![\w%)])[-+–▲△])?
    (?:(?<!mio\.\ )(?<!mrd\.\ )(?P<currency>(?=[$€£¥₹₩]|[a-z.\ ]{{1,5}}\$|(?-i:[A-Z]{{3}})){CURRENCY})
       \s{{0,3}}(?:\(\s?)?(?P<late_sign>-)?)?)\Z""",
    re.VERBOSE | re.IGNORECASE,
)
_AFTER = re.compile(
    rf"""(?:\s?\)(?=\s?(?:%|[mb]illion|bps|pts)))?
    (?:[\s-]{{0,3}}(?P<rate>{either(RATES)}){_END}
    |(?:[\s-]{{0,3}}(?P<scale>{either(SCALES)}){_END}(?:(?<=mio|mrd|tsd)\.)?
        |(?P<gap>\ )?(?P<letter>mm|[kmbt])(?![\w&²³-])|\ (?P<thousands>t)(?=eur|€))?
     (?:\ ?(?P<currency>{either(CURRENCIES)}){_END}
        (?:(?<=\.\ €)|(?-i:(?<=[a-z円ルロ元]))|(?=\ \({YEAR})|(?!\s{{0,3}}\(?-?\d)))?)""",
    re.VERBOSE | re.IGNORECASE,
)
_RANGE = re.compile(r"\s?(?:[-–—~〜]|to|and|or|bis|und|から)\s?")
_GLUED_BEFORE = re.compile(rf"(?:[{LETTER}]_?|\d_|[A-Z][a-z]*-)\Z")
_GLUED_AFTER = re.compile(r"(?:st|nd|rd|th|s)\b|_|-?(?![KMGT](?:B|Wh?|Hz)\b|X\b)[A-Z]|[a-z]+\d|\([a-z]\)")
_FISCAL = re.compile(r"\b(?:FY|CY|GJ|F|[Ff]iscal)\s?'?\Z")
_PREVIOUS_WORD = re.compile(rf"(?P<earlier>[\w,]\s)?(?P<word>(?<![{LETTER}&])[{LETTER}&]+|[#第])(?P<stop>\.)?\s?\Z")
_NEXT_WORD = re.compile(rf"\s([{LETTER}]+)")
_HEADCOUNT = re.compile(r"\s(?:users|customers|subscribers|people|employees|units|shares|stores|tons|tonnes)\b")
_TIME = re.compile(
    r"(?i)(?:\s\(\d+)?\)?[\s-](?:(?:fiscal|calendar|business|consecutive)\s)?(day|week|month|quarter|year)s?\b(?![\s-]o\w+[\s-]y)"
)
_COUNTS = re.compile(
    r"\b(?:was|were|sold|shipped|totall?ed|reached|about|approximately|has|have|had|with|runs?|ran|operate[sd]?"
    r"|open(?:s|ed)|own(?:s|ed)|employ(?:s|ed)) \Z"
)
_VALUES = re.compile(r"\b(?:worth|was|were|is|are|reached|hit|totall?ed|about|around|nearly|over|raised) \Z")
_PRODUCT = re.compile(r"\s(?:[A-Z]{3,}\b|(?:program|programme|model|series|family|fleet)\b)")
_WORDED = re.compile(r"[^\W\d]")
_DENIED: dict[Hedge | None, Hedge] = {"over": "under", "under": "over"}
_NEAR = 40


def figures(text: str) -> list[Figure]:
    """Return the figures in `text`, in order, without dates, names, lengths of time and small counts in words."""
    return [number for number in numbers(text) if number.role == "figure" and not number.is_count]


def numbers(text: str, start: int = 0, end: int | None = None, marks: str = "") -> list[Figure]:
    """Return every number from `start` to `end`, whatever its role. `marks` is the decimal mark, if it is known."""
    return read(numerals(plain(text), start, len(text) if end is None else end), marks or decimal_marks(text))


def numerals(text: str, start: int, end: int) -> list[re.Match[str]]:
    """Return where a plain `text` has numbers, for `read`. Finding them is quick, and reading them is not."""
    return list(_NUMBER.finditer(text, start, end))


def read(matches: list[re.Match[str]], marks: str) -> list[Figure]:
    """Return the `numerals` as figures, each with the unit, sign and hedge that stand beside it."""
    found: list[Figure] = []
    for match in matches:
        for number in _readings(match.string, match, marks):
            if found and not number.bare and _RANGE.fullmatch(match.string, found[-1].end, number.start):
                found[-1] = _as_low_end(found[-1], number)
            found.append(number)
    return found


def _readings(text: str, match: re.Match[str], marks: str) -> Iterator[Figure]:
    start, end = span = match.span()
    written = match[0]
    match match.lastgroup:
        case "date":
            for part in re.finditer(r"\d+", written):
                place = (start + part.start(), start + part.end())
                yield Figure(part[0], *place, place, (Decimal(part[0]),), "year" if len(part[0]) == 4 else "day")
        case "years":
            yield Figure(written, *span, span, (Decimal(written[:4]), Decimal(written[:2] + written[-2:])), "year")
        case "model":  # 787-9 can't be a range.
            yield Figure(written, *span, span, (), "code")
        case "myriads":
            value, scale = myriads(written)
            yield _with_units(text, span, (value,))._replace(scale=scale or None)
        case "mixed":
            number = _with_time_unit(text, _with_units(text, span, (mixed_number(written),)))
            # With no unit, `120 3/4` may be a count and then a date.
            whole = re.match(r"[\d,]+(?=\s\d)", written) if number.bare and not number.time else None
            yield number._replace(others=(_number(text, (start, start + whole.end()), marks),) if whole else ())
        case "words":
            number = _with_units(text, span, (spelled_number(written),))
            spoken = number.values[0] <= 12 and text[end : number.end].endswith(("point", "points"))
            spoken = spoken and "cent" not in number.text and "basis" not in number.text
            yield _with_time_unit(text, Figure(written, *span, span, number.values) if spoken else number)
        case "spaced" if "," not in written:
            groups = [(start + group.start(), start + group.end()) for group in re.finditer(r"\S+", written)]
            runs = [(low, high) for n, (low, _) in enumerate(groups) for _, high in groups[n : n + 3]]
            cells = [
                _number(text, run, marks) for run in runs if run != span and not re.match(r"0\d", text[run[0] :][:2])
            ]
            yield _number(text, span, marks)._replace(others=tuple(cells))
        case _ if values(written, marks):
            yield _number(text, span, marks)
        case _ if "," in written:  # A list with no spaces, such as a line of CSV.
            for part in re.finditer(r"\d+(?:\.\d+)?", written):
                yield _number(text, (start + part.start(), start + part.end()), ".")
        case _:
            yield Figure(written, *span, span, (), "code")


def _number(text: str, span: tuple[int, int], marks: str) -> Figure:
    start, end = span
    digits, before, after = text[start:end], text[max(0, start - _NEAR) : start], text[end : end + _NEAR]
    number = _with_time_unit(text, _with_units(text, span, values(digits, marks)))
    if not digits.isdecimal() or (number.time and len(digits) < 4 and not _GLUED_BEFORE.search(before)):
        return number
    if (
        number.bare
        and len(digits) == 2
        and (fiscal := _FISCAL.search(before, max(0, len(before) - 9)))
        and fiscal[0] != "fiscal "
    ):
        return number._replace(role="year", values=(Decimal(f"20{digits}"),))
    if re.fullmatch(YEAR, digits) and _is_year(number, before, after):
        return Figure(digits, *span, span, number.values, "year")
    return number._replace(role=_role(number, digits, before, after, marks))


def _with_time_unit(text: str, number: Figure) -> Figure:
    unit = _TIME.match(text, number.end) if number.bare else None
    return number._replace(time=unit[1].lower()) if unit else number


def _is_year(number: Figure, before: str, after: str) -> bool:
    if number.rate or number.scale is not None:  # A header runs `2022 % Change`.
        return bool(re.match(r"\s%\s[A-Z]|\s%\s?\|", after))
    if number.currency:  # And `2019 £m`, and a comparison `5 € (2021: 4 €)`.
        return before.endswith(" (") or (
            number.start == number.digits[0] and bool(re.match(r"\s[$€£]['m0]", after, re.IGNORECASE))
        )
    if _COUNTS.search(before):
        return not re.match(r" [a-z]+s\b", after)
    return not _HEADCOUNT.match(after) or bool(re.search(r"(?i)\b(?:in|its|the|for|of|fiscal)\s\Z|'s\s\Z", before))


def _role(number: Figure, digits: str, before: str, after: str, marks: str) -> Role:
    if number.currency or number.rate:
        return "figure"
    if not before[-1:].isspace() and _GLUED_BEFORE.search(before):
        return "code"
    if number.scale is not None:
        named = re.fullmatch(r"\d[MKB]|10K|401[kK]", digits + after[: number.end - number.digits[1]])
        valued = _VALUES.search(before) and not re.match(r".['’]s", after)
        return "code" if named and not valued and not _HEADCOUNT.match(after, 1) else "figure"
    if _GLUED_AFTER.match(after):
        return "code"
    if re.match(r"\.\s(?:Quartal|Halbjahr|Woche)", after):
        return "name"
    if len(digits) == 1 and re.match(r"\)|\.\s", after) and re.search(r"\A\s*\Z|[\w:]\s?\(\Z", before):
        return "name"  # The mark of a footnote or of an item in a list.
    return _role_by_neighbours(digits, before, after, marks) if len(digits) <= 5 and not number.sign else "figure"


def _role_by_neighbours(digits: str, before: str, after: str, marks: str) -> Role:
    """Whether a whole number with no unit counts things or names one."""
    if _PRODUCT.match(after):
        return "label" if after[1].isupper() and not re.search(r"[A-Z][a-z]{3,} \Z", before) else "name"
    if not (previous := _PREVIOUS_WORD.search(before)) or (previous["stop"] and len(previous["word"]) > 2):
        return "figure"
    word, following = previous["word"], _NEXT_WORD.match(after)
    if word.lower() in DESIGNATORS and (not word.islower() or len(digits) <= 2 or word in ("top", "bottom")):
        return "name"
    if word in ("per", "pro", "je") and digits.rstrip("0") == "1":
        return "name"
    if len(digits) > 3 or previous["stop"] or _HEADCOUNT.match(after) or is_measure(word):
        return "figure"
    counts = bool(following and following[1].endswith("s"))
    if word.lower() == "the" or before.endswith("'s "):
        return "figure" if counts else "label"
    if not word[0].isupper() or word.lower() in OPENERS or not (following or previous["earlier"]):
        return "figure"
    # In German a capital marks every noun, and so no name.
    return "name" if marks != "," and following and following[1] not in OPENERS and not counts else "label"


def _with_units(text: str, span: tuple[int, int], meanings: tuple[Decimal, ...]) -> Figure:
    """The number at `span`, with the hedge, sign, currency, scale and rate that stand beside it."""
    reach = 32 if _WORDED.search(text, max(0, span[0] - 5), span[0]) else 5
    before, after = _BEFORE.search(text, max(0, span[0] - reach), span[0]), _AFTER.match(text, span[1])
    assert before  # Every part of both patterns is optional.
    assert after
    start, end = before.start("own"), after.end()
    currency = before["currency"] or after["currency"]
    scale = meaning(SCALES, after["scale"]) if after["scale"] else 3 if after["thousands"] else None
    if letter := after["letter"]:
        if currency or (not after["gap"] and letter not in ("mm", "t", "T", "b")):
            scale = LETTER_SCALES[letter.lower()]
        else:  # Metres or tonnes.
            end = span[1]
    sign = before["sign"] or before["late_sign"]
    hedge = meaning(HEDGES, before["hedge"]) if before["hedge"] else None
    return Figure(
        text[start:end],
        start,
        end,
        span,
        meanings,
        scale=scale,
        rate=meaning(RATES, after["rate"]) if after["rate"] else None,
        currency=meaning(CURRENCIES, currency) if currency else frozenset(),
        sign=0 if not sign else 1 if sign == "+" else -1,
        hedge=_DENIED.get(hedge) if before["denied"] else hedge,
    )


def _as_low_end(low: Figure, high: Figure) -> Figure:
    """In `$5 to 6 million` and `3-4%`, the second number's unit is the first's too."""
    if low.role not in ("figure", "label") or low.scale is not None or low.rate or (low.currency and high.rate):
        return low
    if high.scale is None and not high.rate:
        return low
    # `$900 to $1.2 billion` doesn't start at 900 billion, and `fell by 5 to 60%` is no range at all.
    return low._replace(role="figure", scale=high.scale, rate=high.rate, others=(low,))
