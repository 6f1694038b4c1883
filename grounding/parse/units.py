"""Unit lines: `(In millions)`, `$'000`, `in Mio. €`, `単位:百万円`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .vocabulary import CURRENCIES, CURRENCY, LETTER, LETTER_SCALES, SCALES, either, meaning

_SCALE = either(word for word, scale in SCALES.items() if scale > 0)
_MONEY = either(CURRENCIES)
_UNIT = re.compile(
    rf"""(?:\b(?:in|en)\s?(?:{_MONEY}\s?)?|単位\s?:?\s?)(?P<after_in>{_SCALE})(?![{LETTER}])
        (?!\sof\s(?!(?:\S+\s){{0,2}}(?:{_MONEY}|shares|units|square|tons|tonnes)))
    |(?:[(|]\s?|^(?={_SCALE}(?:,\sexcept|$)))(?P<bracketed>{_SCALE})\s?(?:[)|,]|of\s|{_MONEY}|(?<=ns|ds)$)
    |(?<![\d.,])(?:(?<![\d.]\ )(?<!\d,\ )|(?<=(?:19|20)\d\d\ ))
        (?:(?P<before_money>{_SCALE})\.?\s?(?:of\s)?{_MONEY}\s?(?:[)|]|$)
        |{CURRENCY}\s?(?:(?P<after_money>{_SCALE})|(?P<letter>mm|[mk]))(?![{LETTER}\d]))
    |(?:{CURRENCY}\s?'?|(?<![\w'])'|\bin\s|\()000(?:s|'s)?(?![\d,.]\d|\d)|(?<!\d\ )\bT(?:EUR\b|€)(?!\ ?\d)""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_ABBREVIATED = [f"{money} {letter}" for money in ("$", "€", "£", "usd", "eur", "gbp", "chf", "sek") for letter in "mk"]
_HINT = re.compile(either([*(w for w, scale in SCALES.items() if scale > 0), *_ABBREVIATED, "000", "teur", "t€"]))
_OWNED = re.compile(r"\d[ ,.]?\Z(?<!(?:19|20)\d\d )")
_OF_COUNTS = re.compile(
    r"(?i)\b(?:shares|(?<!per[ -])share (?:amounts|data|counts?)|units|employees|headcount|stück|aktien)"
    r"(?:,? (?:which|that|are|is|shown|stated|reflected|presented|outstanding))*\W{0,3}\Z"
)
_AND_MONEY = re.compile(r"(?i)(?:dollars|amounts|[$€£]) and")
_EXCEPT_SHARES = re.compile(r"(?i)\bexcept\b[^)]*?(?<!per[ -])(?<!per common )\bshares?\b")
_UNIT_PHRASE = re.compile(r"(?i)\([^()]*\)|(?:\b(?:dollars|amounts|shares) |[$€£] ?)?\bin \w+(?:, except.*)?")
_PARTIAL = re.compile(rf"(?i)except|unless|außer|ausgenommen|{CURRENCY}")
_FOOTNOTE = re.compile(r"\s*(?:\(\w\)|\w\)|\*|Note:)")
_NAMED = re.compile(rf"(?<![a-z]){_MONEY}(?![a-z])|[$€£¥₹₩円]")


class UnitLine(NamedTuple):
    """A statement of scale, such as `(In millions)`, and where it stands."""

    at: int
    scale: int
    of_counts: bool
    """Whether it speaks only of shares or the like, and so not of money."""
    partial: bool
    """Whether it leaves some figures unscaled, as `Dollars in millions` does a count."""
    footnote: bool


def unit_lines(text: str) -> list[UnitLine]:
    """Return each statement of a scale in a plain `text`."""
    found: list[UnitLine] = []
    offset = 0
    for line in text.splitlines(keepends=True):
        for match in _unit_matches(line.rstrip()):
            word = match[match.lastgroup] if match.lastgroup else "k"
            before, after = line[max(0, match.start() - 50) : match.start()], line[match.start() : match.end() + 40]
            found.append(
                UnitLine(
                    offset + match.start(),
                    LETTER_SCALES.get(word.lower()) or meaning(SCALES, word),
                    of_counts=bool(
                        (_OF_COUNTS.search(before) and not _AND_MONEY.search(before)) or " of shares" in after[:25]
                    ),
                    partial=bool(_PARTIAL.search(before[-30:] + after)),
                    footnote=bool(_FOOTNOTE.match(line)),
                )
            )
        offset += len(line)
    return found


class Scales(NamedTuple):
    """The powers of ten that a table's unit lines give. None where they give none, or several."""

    amounts: int | None = None
    shares: int | None = None


def scales_in(text: str, *, footnotes: bool = True) -> Scales:
    """Return the scales that the unit lines of a plain `text` give to amounts, and to numbers of shares."""
    found = [unit for unit in unit_lines(text) if footnotes or not unit.footnote]
    amounts, shares = ({unit.scale for unit in found if unit.of_counts is counts} for counts in (False, True))
    if not shares and _EXCEPT_SHARES.search(text):
        shares = {0}
    elif not shares and (_AND_MONEY.search(text) or not currencies(text)):
        shares = amounts
    return Scales(*(min(scales) if len(scales) == 1 else None for scales in (amounts, shares)))


def without_units(text: str) -> str:
    """Return `text` without phrases such as "(in millions, except per share data)"."""
    if not _HINT.search(text.lower()):
        return text
    return _UNIT_PHRASE.sub(lambda phrase: " " if unit_lines(phrase[0]) else phrase[0], text)


def _unit_matches(line: str) -> Iterator[re.Match[str]]:
    # The full pattern is slow, so it is tried only around a scale word that no number owns.
    done = 0
    for hint in _HINT.finditer(line.lower()):
        if _OWNED.search(line, max(0, hint.start() - 2), hint.start()):
            continue
        for at in range(max(done, hint.start() - 16), hint.start() + 1):
            if match := _UNIT.match(line, at):
                done = match.end()
                yield match
                break


def currencies(text: str) -> frozenset[str]:
    """Return the codes of all the currencies that a plain `text` may be naming."""
    return frozenset[str]().union(*(meaning(CURRENCIES, word) for word in set(_NAMED.findall(text.lower()))))
