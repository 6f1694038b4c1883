"""From the way a number is written to its value. A `Decimal` keeps the precision that was written."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

from .vocabulary import NUMBER_WORDS, SCALES

FRACTION, AND_A_HALF = "[¼-¾⅐-⅞]", r"\sand\s(?:a|one)[\s-]half(?![\w-])"
_SLASHED = r"(?:1[/⁄][2348]|2[/⁄]3|3[/⁄][48]|[57][/⁄]8|(?:1[135]?|[3579])[/⁄]16)(?![\d/]|[.,]\d)"
MIXED = (
    rf"(?<![A-Za-z])(?<!\d/)(?:\d{{1,3}}(?:,\d{{3}})?(?:[ \xa0]?{FRACTION}|[ \xa0-]{_SLASHED}|{AND_A_HALF})"
    rf"|\d{{4,9}}{FRACTION}|(?:{FRACTION}|{_SLASHED})(?=\s?%))"
)
_PLAIN = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},  # Full-width forms.
    **dict.fromkeys(map(ord, "−‐‑‒\ufffe\u00ad"), ord("-")),
    **dict.fromkeys(map(ord, "\u2007\u2009\u202f"), 0xA0),
    **{ord(odd): ord(usual) for odd, usual in zip("’￥￡\u3000İı", "'¥£ Ii", strict=True)},
}
_GROUPED = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[,'\s]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?(?:[eE][-+]?\d+)?"),
    ",": re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[.'\s]\d{3})+)(?:,\d+)?"),
}
_ODD = re.compile(f"[{''.join(map(chr, _PLAIN))}]")
_NUMBERS_OF = {
    ".": re.compile(r"\.(?<=\d\.)\d\d?(?!\.?\d)|,(?<=\d,)\d{3}[.,]\d|\$ ?\d{1,3},\d{3}|の|は|億|万|円"),
    ",": re.compile(r",(?<=\d,)\d\d?(?!,?\d)|\.(?<=\d\.)\d{3}(?:,\d|\.\d{3})"),
}
_WORDS_OF = {
    ".": frozenset("the of and was were is are had has for to from by with revenue revenues sales millions".split()),
    ",": frozenset(
        "der die das und von im auf mit betrug betrugen lag stieg sank hatte umsatz mio mio. mrd mrd. tsd. teur "
        "millionen milliarden prozent les des du et los las del het een".split()
    ),
}
_SAMPLE = 2_000
_KANJI = {digit: value for value, digit in enumerate("〇一二三四五六七八九")}
_KANJI_PLACES = {"十": 10, "百": 100, "千": 1000}


def plain(text: str) -> str:
    """Return `text` with ordinary digits, signs and hyphens. Every character keeps its position."""
    return text if text.isascii() else _ODD.sub(lambda odd: odd[0].translate(_PLAIN), text)


def blank_out(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Return `text` with spaces in place of `spans`, so that every other character keeps its position."""
    letters = list(text)
    for start, end in spans:
        letters[start:end] = " " * (end - start)
    return "".join(letters)


def decimal_marks(text: str) -> str:
    """Return the decimal mark that `text` uses, judged by its numbers and language, or both if that is unclear."""
    words = text[:_SAMPLE].lower().split()
    point, comma = (
        len(_NUMBERS_OF[mark].findall(text, 0, _SAMPLE)) + sum(map(_WORDS_OF[mark].__contains__, words))
        for mark in ".,"
    )
    return "." if point > 2 * comma else "," if comma > 2 * point else ".,"


@lru_cache(maxsize=64)
def values(digits: str, marks: str) -> tuple[Decimal, ...]:
    """Return what `digits` may mean. Only forms like `1,234` and `1.234` have two meanings, and `marks` chooses."""
    if digits.isdecimal():
        return (Decimal(digits),)
    read = {
        mark: Decimal(re.sub(rf"[^\deE+{mark}-]", "", digits).replace(mark, "."))
        for mark, form in _GROUPED.items()
        if form.fullmatch(digits)
    }
    return tuple(dict.fromkeys([read[mark] for mark in marks if mark in read] or read.values()))


def step_of(value: Decimal) -> Decimal:
    """Return what the last written digit of `value` is worth: 0.1 for 23.6."""
    return Decimal(1).scaleb(int(value.as_tuple().exponent))


def spelled_number(words: str) -> Decimal:
    """Return the value of a number in words, such as `two hundred and forty-one` or `one and a half`."""
    total, whole = 0, re.sub(AND_A_HALF, "", words.lower())
    for word in re.findall(r"\w+", whole):
        total = total * 100 if word == "hundred" else total + NUMBER_WORDS.get(word, 0)
    return Decimal(total) if whole == words.lower() else total + Decimal("0.5")


def mixed_number(written: str) -> Decimal:
    """Return the value of `6½`, `6 1/2`, `6 and a half` or a fraction alone."""
    parts = [*map(int, re.findall(r"\d+", written.replace(",", "")))]
    whole = parts.pop(0) if len(parts) % 2 else 0
    fraction = parts[0] / parts[1] if parts else unicodedata.numeric(written[-1], 0.5)
    return whole + Decimal(f"{fraction:.6g}")


def myriads(written: str) -> tuple[Decimal, int]:
    """Return the value and scale of a number such as `1兆2,345億` or `三千五百万`, in the smallest unit written."""
    total, scale = Decimal(0), 0
    for group, unit in re.findall(r"([^万億亿兆]+)(.?)", written.replace(",", "")):
        last, scale = scale, SCALES.get(unit, 0)
        amount = digit = Decimal(0)
        for part in re.findall(r"[\d.]+|.", group):
            if part in _KANJI_PLACES:
                amount, digit = amount + (digit or 1) * _KANJI_PLACES[part], Decimal(0)
            else:
                digit = digit * 10 + (_KANJI[part] if part in _KANJI else Decimal(part))
        total = total * 10 ** max(last - scale, 0) + amount + digit
    return total, scale
